//! Checks a call against the Bot API's schema, where `INGRAIN_TEST_TELEGRAM_SPEC` names the
//! `api.json` of the telegram-bot-api-spec project.

use std::sync::LazyLock;

use serde_json::{Value, json};

static SPEC: LazyLock<Option<Value>> = LazyLock::new(|| {
    let path = std::env::var_os("INGRAIN_TEST_TELEGRAM_SPEC")?;
    Some(serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap())
});

pub fn check(method: &str, fields: &Value) -> Result<(), String> {
    let checked = SPEC.as_ref().map_or(Ok(()), |spec| check_fields(spec, &spec["methods"][method], fields));
    checked.map_err(|fault| format!("{method}: {fault}"))
}

fn check_fields(spec: &Value, entry: &Value, value: &Value) -> Result<(), String> {
    let given = value.as_object().filter(|_| entry.is_object()).ok_or("unknown, or not an object")?;
    let known = entry["fields"].as_array().map(Vec::as_slice).unwrap_or_default();
    if let Some(field) =
        known.iter().find(|it| it["required"] == true && value[it["name"].as_str().unwrap()].is_null())
    {
        return Err(format!("{} is missing", field["name"]));
    }
    given.iter().try_for_each(|(name, value)| {
        let field = known.iter().find(|field| field["name"] == *name).ok_or(format!("{name} is unknown"))?;
        fits_any(spec, &field["types"], value)
            .then_some(())
            .ok_or(format!("{name} is not {}", field["types"]))
    })
}

fn fits_any(spec: &Value, types: &Value, value: &Value) -> bool {
    types.as_array().into_iter().flatten().any(|name| fits(spec, name.as_str().unwrap(), value))
}

fn fits(spec: &Value, name: &str, value: &Value) -> bool {
    match (name, name.strip_prefix("Array of ")) {
        (_, Some(item)) => value.as_array().is_some_and(|all| all.iter().all(|one| fits(spec, item, one))),
        ("Integer", _) => value.is_i64(),
        ("String", _) => value.is_string(),
        ("Boolean", _) => value.is_boolean(),
        ("InputFile", _) => value["file_name"].is_string(),
        _ => {
            let entry = &spec["types"][name];
            fits_any(spec, &entry["subtypes"], value) || check_fields(spec, entry, value).is_ok()
        }
    }
}

#[test]
fn a_call_that_strays_from_the_schema_is_caught() {
    let fields = json!([{"name": "ids", "types": ["Array of Integer"], "required": true}]);
    let verdict = |call| check_fields(&Value::Null, &json!({"fields": fields}), &call).is_ok();
    let calls = [json!({"ids": [1]}), json!({}), json!({"ids": ["1"]}), json!({"ids": [], "other": 1})];
    assert_eq!(calls.map(verdict), [true, false, false, false]);
}
