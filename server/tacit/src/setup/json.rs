//! Adds and removes our entries in a JSON file, keeping its comments and layout.

use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode},
};
use serde_json::Value;

use super::{comments::AsRead, edit::Unfit, entries::NAME, program::Program};
use crate::agent::Agent;

/// Comments and trailing commas, which editors allow, and nothing else that JSON lacks.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};
const HOOKS: &str = "hooks";
const ZED_AGENTS: &str = "agent_servers";

#[derive(Clone, Debug)]
pub enum Entry {
    /// A handler, or a group of one, in the list `hooks.<event>`.
    Hook {
        agent: Agent,
        event: &'static str,
        value: Value,
    },
    /// `<under>.tacit`
    Server {
        under: &'static str,
        value: Value,
    },
    ZedAgent {
        name: String,
        value: Value,
    },
    /// An element of a file that is one list, known by its label.
    Task(Value),
    /// A key that the file needs, whoever wrote it.
    Required {
        key: &'static str,
        value: Value,
    },
}

impl Entry {
    /// The keys that lead to it.
    fn keys(&self) -> Vec<&str> {
        match self {
            Self::Hook { event, .. } => vec![HOOKS, event],
            Self::Server { under, .. } => vec![under, NAME],
            Self::ZedAgent { name, .. } => vec![ZED_AGENTS, name],
            Self::Task(_) | Self::Required { .. } => Vec::new(),
        }
    }
}

/// We would edit the first of two, and the agent would read the last.
fn refuse_twice(object: CstObject, keys: &[&str]) -> Result<(), Unfit> {
    let [key, below @ ..] = keys else { return Ok(()) };
    if object.properties().iter().filter(|field| field.decoded_name().as_deref() == Some(key)).count() > 1 {
        return Err(Unfit(format!("`{key}` stands twice")));
    }
    object.object_value(key).map_or(Ok(()), |inner| refuse_twice(inner, below))
}

pub fn add(text: &str, entries: &[Entry]) -> Result<String, Unfit> {
    let text = without_outdated_hooks(text, entries)?;
    let keys: Vec<&str> = entries.iter().flat_map(Entry::keys).collect();
    let broken: String = parse(&text)?.children().iter().map(|node| with_line_break(node, &keys)).collect();
    let root = parse(&broken)?;
    let top = || root.object_value_or_create().ok_or_else(|| Unfit("it is not a JSON object".to_owned()));
    let object =
        |key: &str| top()?.object_value_or_create(key).ok_or_else(|| Unfit(format!("`{key}` is not an object")));
    for entry in entries {
        root.object_value().map_or(Ok(()), |top| refuse_twice(top, &entry.keys()))?;
        match entry {
            Entry::Hook { event, value, .. } => {
                let list = object(HOOKS)?.array_value_or_create(event);
                let list = list.ok_or_else(|| Unfit(format!("`{HOOKS}.{event}` is not a list")))?;
                if !holds(&list, value) {
                    list.append(input(value));
                }
            }
            Entry::Server { under, value } => merge(&object(under)?, NAME, value),
            Entry::ZedAgent { name, value } => merge(&object(ZED_AGENTS)?, name, value),
            Entry::Task(value) => {
                let list = root.array_value_or_create().ok_or_else(|| Unfit("it is not a JSON list".to_owned()))?;
                match task(&list, value).and_then(|task| task.as_object()) {
                    Some(task) => set_fields(&task, value),
                    None => _ = list.append(input(value)),
                }
            }
            Entry::Required { key, value } if top()?.get(key).is_none() => _ = top()?.append(key, input(value)),
            Entry::Required { .. } => {}
        }
    }
    Ok(Some(root.to_string()).filter(|added| *added != broken).unwrap_or(text))
}

/// Before it appends to a list or an object on one line, the parser puts each part on a line of its own, in time by the
/// square of their number. One line break in the long ones that `keys` lead to spares that.
fn with_line_break(node: &CstNode, keys: &[&str]) -> String {
    const MOST_ON_A_LINE: usize = 256;
    let is_other =
        node.as_object_prop().is_some_and(|field| !keys.contains(&&*field.decoded_name().unwrap_or_default()));
    if is_other || matches!(node, CstNode::Leaf(_)) {
        return node.to_string();
    }
    let children = node.children();
    let mut parts: Vec<String> = children.iter().map(|child| with_line_break(child, keys)).collect();
    if node.as_object_prop().is_none() && children.len() > MOST_ON_A_LINE && !children.iter().any(CstNode::is_newline) {
        parts.insert(1, "\n".to_owned());
    }
    parts.concat()
}

fn holds(list: &CstArray, value: &Value) -> bool {
    list.elements().iter().any(|element| read(element).as_ref() == Some(value))
}

fn without_outdated_hooks(text: &str, entries: &[Entry]) -> Result<String, Unfit> {
    let root = parse(text)?;
    let as_read = AsRead::of(&root);
    for entry in entries {
        if let Entry::Hook { agent, event, value } = entry
            && let Some(list) = root.object_value().and_then(|top| top.object_value(HOOKS)?.array_value(event))
            && !holds(&list, value)
        {
            remove_handlers(&list, *agent);
        }
    }
    Ok(as_read.remaining())
}

/// The text without our entries, nor the lists and objects that held nothing else. Empty if nothing else is left.
pub fn remove(text: &str, entries: &[Entry]) -> Result<String, Unfit> {
    let root = parse(text)?;
    let as_read = AsRead::of(&root);
    for entry in entries {
        match (entry, root.object_value()) {
            (Entry::Hook { agent, event, .. }, Some(top)) => shrink(&top, HOOKS, |hooks| {
                if let Some(list) = hooks.array_value(event)
                    && remove_handlers(&list, *agent)
                    && is_bare(&list)
                    && !is_commented(hooks, event)
                {
                    remove_key(hooks, event);
                }
            }),
            (Entry::Server { under, .. }, Some(top)) => shrink(&top, under, |servers| remove_key(servers, NAME)),
            (Entry::ZedAgent { .. }, Some(top)) => shrink(&top, ZED_AGENTS, |agents| {
                let is_ours = |value: Value| {
                    value["args"]
                        .as_array()
                        .is_some_and(|all| all.windows(2).any(|two| two[0] == "acp" && two[1] == "--"))
                };
                for agent in agents.properties() {
                    let named = agent.decoded_name().is_some_and(|name| name.ends_with(" with Tacit"));
                    if named && agent.value().as_ref().and_then(read).is_some_and(is_ours) {
                        agent.remove();
                    }
                }
            }),
            (Entry::Task(value), _) => {
                root.array_value().and_then(|list| task(&list, value)).into_iter().for_each(CstNode::remove);
            }
            _ => {}
        }
    }
    let left = as_read.remaining();
    if left == text {
        return Ok(left);
    }
    for entry in entries {
        if let (Entry::Required { key, .. }, Some(top)) = (entry, root.object_value())
            && top.properties().len() == 1
        {
            remove_key(&top, key);
        }
    }
    Ok(if is_bare(&as_read.remaining()) { String::new() } else { left })
}

/// Adds what `earlier` had in the places of `entries`.
pub fn put_back(text: &str, earlier: &str, entries: &[Entry]) -> Result<String, Unfit> {
    let earlier = value_of(earlier)?;
    let theirs = |entry: &Entry| match entry {
        Entry::Server { under, .. } => {
            earlier[*under].get(NAME).map(|value| Entry::Server { under, value: value.clone() })
        }
        Entry::Hook { agent, event, .. } => earlier[HOOKS][*event].as_array()?.iter().find_map(|element| {
            let mut value = element.clone();
            let is_found = match value.get_mut(HOOKS).and_then(Value::as_array_mut) {
                Some(handlers) => {
                    handlers.retain(|handler| our_command(handler, *agent).is_some());
                    !handlers.is_empty()
                }
                None => our_command(element, *agent).is_some(),
            };
            is_found.then_some(Entry::Hook { agent: *agent, event, value })
        }),
        Entry::Task(ours) => {
            earlier.as_array()?.iter().find(|task| task["label"] == ours["label"]).cloned().map(Entry::Task)
        }
        Entry::ZedAgent { .. } | Entry::Required { .. } => None,
    };
    add(text, &entries.iter().filter_map(theirs).collect::<Vec<_>>())
}

/// Null for an empty file.
pub fn value_of(text: &str) -> Result<Value, Unfit> {
    Ok(parse(text)?.value().as_ref().and_then(read).unwrap_or_default())
}

/// The commands of our hooks, by event.
pub fn hook_commands(text: &str, agent: Agent) -> Result<Vec<(String, String)>, Unfit> {
    let settings = value_of(text)?;
    let mut commands = Vec::new();
    for (event, list) in settings[HOOKS].as_object().into_iter().flatten() {
        for element in list.as_array().into_iter().flatten() {
            let handlers = element[HOOKS].as_array().map_or(std::slice::from_ref(element), Vec::as_slice);
            let ours = handlers.iter().filter_map(|handler| our_command(handler, agent));
            commands.extend(ours.map(|command| (event.clone(), command.to_owned())));
        }
    }
    Ok(commands)
}

fn parse(text: &str) -> Result<CstRootNode, Unfit> {
    CstRootNode::parse(text, &JSONC).map_err(|cause| Unfit(cause.to_string()))
}

fn read(node: &CstNode) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(&node.to_string(), &JSONC).ok()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

/// Sets `parent.key`. Fields that a person added to it, such as `env`, stay.
fn merge(parent: &CstObject, key: &str, value: &Value) {
    set_fields(&parent.object_value_or_set(key), value);
}

fn set_fields(object: &CstObject, fields: &Value) {
    for (key, value) in fields.as_object().into_iter().flatten() {
        match object.get(key) {
            Some(field) if field.value().as_ref().and_then(read).as_ref() == Some(value) => {}
            Some(field) => field.set_value(input(value)),
            None => _ = object.append(key, input(value)),
        }
    }
}

fn task(list: &CstArray, ours: &Value) -> Option<CstNode> {
    list.elements().into_iter().find(|task| read(task).is_some_and(|task| task["label"] == ours["label"]))
}

fn our_command(handler: &Value, agent: Agent) -> Option<&str> {
    handler["command"].as_str().filter(|command| Program::of_hook(command, agent).is_some())
}

/// Removes our handlers from a list of handlers or groups, and says whether there were any.
fn remove_handlers(list: &CstArray, agent: Agent) -> bool {
    let mut removed = false;
    for element in list.elements() {
        let is_ours = match element.as_object().and_then(|group| group.array_value(HOOKS)) {
            Some(handlers) if remove_handlers(&handlers, agent) => {
                removed = true;
                handlers.elements().is_empty()
            }
            _ => read(&element).is_some_and(|handler| our_command(&handler, agent).is_some()),
        };
        if is_ours {
            element.remove();
            removed = true;
        }
    }
    removed
}

/// Runs `remove` on the object `parent.key`, and drops that object if this emptied it.
fn shrink(parent: &CstObject, key: &str, remove: impl FnOnce(&CstObject)) {
    let Some(object) = parent.object_value(key).filter(|object| !object.properties().is_empty()) else { return };
    remove(&object);
    if is_bare(&object) && !is_commented(parent, key) {
        remove_key(parent, key);
    }
}

fn remove_key(object: &CstObject, key: &str) {
    if let Some(field) = object.get(key) {
        field.remove();
    }
}

/// Whether a key has a comment on its line, which would mean little without it.
fn is_commented(object: &CstObject, key: &str) -> bool {
    let has_comment =
        |field: CstNode| field.leading_comments_same_line().chain(field.trailing_comments_same_line()).count() > 0;
    object.get(key).map(CstNode::from).is_some_and(has_comment)
}

/// Whether it holds no value and no comment.
fn is_bare(container: &impl ToString) -> bool {
    container.to_string().chars().all(|c| c.is_whitespace() || "{}[],".contains(c))
}
