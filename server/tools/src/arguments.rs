//! A tool's input schema, in the plain form that every host accepts, and a model's arguments brought in line with it.

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};
use tacit_model::{Error, Result};
use tacit_text::one_line;

pub type JsonObject = serde_json::Map<String, Value>;

/// Every tool takes it.
pub const PROJECT: &str = "project";
/// All else costs the model's context and tells it nothing, and some hosts refuse a `format` that they do not know.
const KEPT_KEYS: [&str; 6] = ["description", "type", "items", "enum", "default", "required"];

pub fn schema<T: JsonSchema>() -> JsonObject {
    let generated = SchemaGenerator::default().into_root_schema_for::<T>().to_value();
    let fields = generated["properties"].as_object().into_iter().flatten();
    let mut properties: JsonObject = fields.map(|(name, field)| (name.clone(), Value::Object(plain(field)))).collect();
    properties.insert(PROJECT.to_owned(), json!({"type": "string"}));
    let mut schema = plain(&generated);
    schema.insert("properties".to_owned(), Value::Object(properties));
    schema
}

fn plain(schema: &Value) -> JsonObject {
    let kept = |key: &str| match (key, schema.get(key)?) {
        ("description", Value::String(text)) => Some(one_line(text).into()),
        (_, value) => Some(value.clone()),
    };
    KEPT_KEYS.into_iter().filter_map(|key| Some((key.to_owned(), kept(key)?))).collect()
}

/// Models send null for what they leave out, numbers in quotes and one tag without its list. Anything else is refused.
pub fn fitted(schema: &JsonObject, given: JsonObject) -> Result<JsonObject> {
    let known = schema.get("properties").and_then(Value::as_object);
    let hint = || {
        format!(
            "The arguments are: {}.",
            known.into_iter().flat_map(JsonObject::keys).cloned().collect::<Vec<_>>().join(", ")
        )
    };
    let fit = |(name, value): (String, Value)| {
        let field = known.and_then(|known| known.get(&name));
        let field = field.ok_or_else(|| Error::invalid(format!("there is no argument {name:?}"), hint()))?;
        let wanted = field["type"].as_str().unwrap_or_default();
        let described =
            if wanted == "integer" { "a whole number from 0".to_owned() } else { format!("of type {wanted}") };
        let value =
            converted(value, wanted).ok_or_else(|| Error::invalid(format!("{name} must be {described}"), hint()))?;
        Ok((name, value))
    };
    given.into_iter().filter(|(_, value)| !value.is_null()).map(fit).collect()
}

fn converted(value: Value, wanted: &str) -> Option<Value> {
    let fits = |value: &Value| match wanted {
        "string" => value.is_string(),
        "integer" => value.is_u64(),
        "number" => value.is_number(),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        _ => true,
    };
    match value {
        value if fits(&value) => Some(value),
        Value::Number(number) if wanted == "integer" => {
            number.to_string().strip_suffix(".0")?.parse::<u64>().ok().map(Value::from)
        }
        Value::String(text) => serde_json::from_str(&text)
            .ok()
            .filter(fits)
            .or_else(|| (wanted == "array").then(|| if text.is_empty() { json!([]) } else { json!([text]) })),
        _ => None,
    }
}
