//! What a program written against a released JSON Schema would miss in today's.

use serde_json::{Value, json};

/// Whether a program writes the value or reads it.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Arguments,
    Result,
}

/// A line for each break. Arguments may only allow more, and a result's fields keep their types.
pub fn breaks(today: &Value, released: &Value, side: Side, path: &str) -> Vec<String> {
    if today.is_null() {
        return vec![format!("{path} is gone")];
    }
    let (wide, narrow) =
        if side == Side::Arguments { (today, released) } else { (released, today) };
    let mut found = Vec::new();
    let mut check = |holds: bool, what: &str| {
        found.extend((!holds).then(|| format!("{path} has another `{what}`")));
    };
    check(!today["type"].is_null() && within(&narrow["type"], &wide["type"]), "type");
    check(within(&wide["required"], &narrow["required"]), "required");
    check(today["enum"].is_null() || within(&released["enum"], &today["enum"]), "enum");
    if side == Side::Arguments {
        check(today["enum"].is_null() || !released["enum"].is_null(), "enum");
        let limits = [("maximum", 1.0), ("maxLength", 1.0), ("maxItems", 1.0)];
        let floors = [("minimum", -1.0), ("minLength", -1.0), ("minItems", -1.0)];
        for (limit, sign) in limits.into_iter().chain(floors) {
            let room = |schema: &Value| schema[limit].as_f64().map_or(f64::MAX, |at| at * sign);
            check(room(today) >= room(released), limit);
        }
    }
    for (name, field) in released["properties"].as_object().into_iter().flatten() {
        found.extend(breaks(&today["properties"][name], field, side, &format!("{path}.{name}")));
    }
    if let Some(items) = released.get("items") {
        found.extend(breaks(&today["items"], items, side, &format!("{path}[]")));
    }
    found
}

/// Each is a list, one value or absent.
fn within(some: &Value, all: &Value) -> bool {
    let list = |value: &Value| match value {
        Value::Array(items) => items.clone(),
        Value::Null => Vec::new(),
        one => vec![one.clone()],
    };
    list(some).iter().all(|item| list(all).contains(item))
}

#[test]
fn each_kind_of_break_is_found_and_an_addition_is_none() {
    let schema = |sku: Value, required: &[&str]| {
        let line = json!({"type": "object", "properties": {"sku": sku}, "required": required});
        json!({"type": "array", "items": line})
    };
    let text = || json!({"type": "string"});
    let released = schema(text(), &["sku"]);
    for (today, in_arguments, in_a_result) in [
        (released.clone(), 0, 0),
        (schema(Value::Null, &["sku"]), 1, 1),
        (schema(json!({"type": "integer"}), &["sku"]), 1, 1),
        (schema(json!({"type": ["string", "null"]}), &["sku"]), 0, 1),
        (schema(json!({"type": "string", "maxLength": 9}), &["sku"]), 1, 0),
        (schema(text(), &["sku", "store_id"]), 1, 0),
        (schema(text(), &[]), 0, 1),
    ] {
        let count = |side| breaks(&today, &released, side, "lines").len();
        assert_eq!(
            [Side::Arguments, Side::Result].map(count),
            [in_arguments, in_a_result],
            "{today}"
        );
    }
}
