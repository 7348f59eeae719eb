//! The `tacit/ui/*` requests, which are private to our own extension. Its TypeScript types are made from these rows.

use crate::{
    Button, Card, CardParams, Children, ChildrenParams, Form, Found, Invocation, Manner::*, Outcome, RecallParams,
    Recalled, Request, RunParams, SearchParams, Status, Target, ToolParams, assist, browse, card, perform, request,
};

/// A row is the name, the `Manner`, where in the parameters the target lies, their type, the answer's, and the work.
macro_rules! methods {
    ($($name:literal, $manner:expr, $target:literal, $params:ty => $answer:ty, $run:expr;)*) => {
        pub const METHODS: &[Request] = &[$(Request {
            name: $name,
            about: "",
            manner: $manner,
            target: $target,
            read: |given| request::work::<$params, $answer>(given, $run),
        }),*];

        /// Each method's name with the TypeScript names of its parameters and answer.
        #[cfg(test)]
        pub(crate) fn visit(visitor: &mut impl ts_rs::TypeVisitor) -> Vec<(&'static str, String, String)> {
            $(visitor.visit::<$params>(); visitor.visit::<$answer>();)*
            vec![$(($name, <$params as ts_rs::TS>::name(), <$answer as ts_rs::TS>::name())),*]
        }
    };
}

methods! {
    "tacit/ui/children", Query, "", ChildrenParams => Children, |engine, call, it| browse::ui_children(engine, call, &it);
    "tacit/ui/card", Query, "", CardParams => Card, |engine, call, it| card::ui_card(engine, call, &it.address);
    "tacit/ui/page", Query, "/target", Invocation => Card, perform::ui_page;
    "tacit/ui/search", QuickQuery, "/within", SearchParams => Found, |engine, call, it| browse::ui_search(engine, call, &it);
    "tacit/ui/actions", QuickQuery, "", Target => Vec<Button>, |engine, call, it| perform::ui_actions(engine, call, &it);
    "tacit/ui/form", Query, "/target", Invocation => Form, |engine, call, it| perform::ui_form(engine, call, &it);
    "tacit/ui/run", Action, "/invocation/target", RunParams => Outcome, |engine, call, it| perform::ui_run(engine, call, &it.invocation);
    "tacit/ui/status", QuickQuery, "", Target => Status, |engine, call, _| assist::ui_status(engine, call);
    "tacit/ui/recall", ChatPrompt, "", RecallParams => Recalled, |engine, call, it| assist::ui_recall(engine, call, &it);
    "tacit/ui/tool", ChatTool, "", ToolParams => String, assist::ui_tool;
}
