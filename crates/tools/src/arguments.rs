//! Tool specs, and checking a model's arguments against them.

use ingrain_model::ToolSpec;
use serde_json::{Map, Value, json};

use crate::ToolError;

/// A spec whose parameters are `(name, type)`; a name that ends in `?` is optional.
pub fn spec(name: &str, description: &str, parameters: &[(&str, &str)]) -> ToolSpec {
    let property =
        |(name, kind): &(&str, &str)| (name.trim_end_matches('?').to_owned(), json!({ "type": kind }));
    let properties: Map<String, Value> = parameters.iter().map(property).collect();
    let required: Vec<&str> =
        parameters.iter().map(|(name, _)| *name).filter(|name| !name.ends_with('?')).collect();
    let mut parameters = json!({ "type": "object", "properties": properties });
    if !required.is_empty() {
        parameters["required"] = json!(required);
    }
    ToolSpec::new(name, description, parameters)
}

/// The arguments as an object that fits the top level of `spec`. Forgives what small models do
/// without ambiguity: no text for no arguments, `null` for an absent field, `"5"` for `5`.
pub fn parse(written: &str, spec: &ToolSpec) -> Result<Value, ToolError> {
    let wrong =
        |cause: String| ToolError::Arguments(format!("{cause}. {} takes {}", spec.name, signature(spec)));
    let written = if written.trim().is_empty() { "{}" } else { written };
    let mut fields: Map<String, Value> = serde_json::from_str(written)
        .map_err(|error| wrong(format!("they are not one JSON object ({error})")))?;
    for (name, schema) in properties(spec) {
        let Some(value) = fields.get_mut(name) else { continue };
        let kind = schema["type"].as_str().unwrap_or_default();
        if let ("integer" | "number" | "boolean", Some(Ok(meant))) =
            (kind, value.as_str().map(serde_json::from_str))
        {
            *value = meant;
        }
        if value.is_null() && !kind.is_empty() {
            fields.remove(name);
        } else if !fits(value, kind) {
            return Err(wrong(format!("`{name}` must be of type {kind}")));
        }
    }
    match required(spec).find(|name| !fields.contains_key(*name)) {
        Some(name) => Err(wrong(format!("`{name}` is missing"))),
        None => Ok(Value::Object(fields)),
    }
}

/// A checked text argument; empty if it is optional and absent.
pub fn text<'a>(arguments: &'a Value, name: &str) -> &'a str {
    arguments[name].as_str().unwrap_or_default()
}

fn fits(value: &Value, kind: &str) -> bool {
    match kind {
        "string" => value.is_string(),
        "integer" => value.is_i64() || value.is_u64(),
        "number" => value.is_number(),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => true,
    }
}

fn properties(spec: &ToolSpec) -> impl Iterator<Item = (&String, &Value)> {
    spec.parameters["properties"].as_object().into_iter().flatten()
}

fn required(spec: &ToolSpec) -> impl Iterator<Item = &str> {
    spec.parameters["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn signature(spec: &ToolSpec) -> String {
    let mark = |name: &str| if required(spec).any(|needed| needed == name) { "" } else { "?" };
    let names: Vec<String> = properties(spec).map(|(name, _)| format!("{name}{}", mark(name))).collect();
    format!("{{{}}}", names.join(", "))
}
