//! Anchors as an editor meets them: unsaved text, local names, links, calls and re-anchoring.

use serde_json::{Value, json};

use crate::{
    harness::{Checkout, field},
    lsp_client::Editor,
};

const TOTAL: &str = "def order_total(items):\n    return sum(item.cents for item in items)\n";
const USES: &str = "from pay import order_total\n\n\ndef show(items):\n    print(order_total(items))\n\n\n\
                    def guess():\n    order_total = 3\n    return order_total\n";

fn noted() -> (Checkout, Editor, Value) {
    let shop = Checkout::lexical(&[("pay.py", TOTAL), ("use.py", USES)]);
    let note = shop.ask(&["remember", "--anchor", "order_total", "Totals are whole cents."]);
    let editor = Editor::start(&shop);
    (shop, editor, json!({"address": note["address"]}))
}

fn form(editor: &mut Editor, action: &str, target: &Value) -> Value {
    editor.ask("tacit/ui/form", json!({"action": action, "target": target}))["inputs"].take()
}

#[test]
fn a_card_and_its_confirmation_go_by_the_unsaved_text_as_the_hover_does() {
    let (_shop, mut editor, note) = noted();
    editor.open("pay.py", TOTAL);
    let document = json!({"uri": editor.document("pay.py")["uri"], "version": 2});
    let changes = json!([{"text": TOTAL.replace("sum", "max")}]);
    editor.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    assert!(editor.hover("pay.py", 0, 6).contains("stale"));
    let card = editor.ask("tacit/ui/card", note.clone()).to_string();
    assert!(card.contains("(changed)") && card.contains("return max("), "{card}");
    editor.ask("tacit/ui/run", json!({"invocation": {"action": "anchor.confirm", "target": note}}));
    assert!(!editor.hover("pay.py", 0, 6).contains("stale"));
}

#[test]
fn a_call_has_its_functions_note_and_offers_it_and_a_variable_of_that_name_does_not() {
    let (shop, mut editor, _) = noted();
    editor.open("use.py", USES);
    assert!(editor.hover("use.py", 4, 12).contains("whole cents"));
    assert_eq!([editor.hover("use.py", 8, 6), editor.hover("use.py", 9, 13)], ["", ""]);
    let mut offered = |line: &str| {
        let target = json!({"file": shop.root.join("use.py"), "lines": line});
        form(&mut editor, "memory.remember-this", &target)[1].to_string().contains("pay.py#order_total")
    };
    assert_eq!([offered("5"), offered("10")], [true, false]);
}

#[test]
fn re_anchoring_offers_where_the_code_is_now_and_never_a_dead_anchor() {
    let (shop, mut editor, note) = noted();
    shop.write("pay.py", "");
    shop.write("sums.py", TOTAL.replace("order_total", "cart_sum").replace("cents", "cent"));
    shop.write("use.py", USES.replace("order_total", "cart_sum"));
    assert_eq!(form(&mut editor, "anchor.move", &note)[0]["default"], "sums.py#cart_sum");
    shop.write("sums.py", "");
    assert!(!form(&mut editor, "anchor.move", &note).to_string().contains("order_total"));
}

#[test]
fn a_fix_repairs_both_halves_of_a_link_and_no_longer_name() {
    let rules = "Read [docs/a.md](docs/a.md) first, not old-docs/a.md or docs/a.md.txt.\n";
    let shop = Checkout::lexical(&[("AGENTS.md", rules), ("docs/a.md", "# Money\n")]);
    shop.git(&["mv", "docs/a.md", "docs/money.md"]);
    shop.commit("Rename");
    let mut editor = Editor::start(&shop);
    editor.open("AGENTS.md", rules);
    editor.idle();
    let published = editor.heard("textDocument/publishDiagnostics").pop().unwrap();
    let context = json!({"diagnostics": published["diagnostics"], "only": ["quickfix"]});
    let (document, range) = (editor.document("AGENTS.md"), &published["diagnostics"][0]["range"]);
    let fixes =
        editor.ask("textDocument/codeAction", json!({"textDocument": document, "range": range, "context": context}));
    let edits = fixes[0]["edit"]["changes"][field(&document, "uri")].as_array().unwrap();
    let edits: Vec<Value> =
        edits.iter().map(|edit| json!([edit["range"]["start"]["character"], edit["newText"]])).collect();
    assert_eq!(edits, [json!([6, "docs/money.md"]), json!([17, "docs/money.md"])]);
}
