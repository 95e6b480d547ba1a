//! Writes `docs/tools.md` from what the gateway lists.

use std::{fmt::Write, fs};

use serde_json::Value;

use super::definitions::{every_tool, parts};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/tools.md");
const OPENING: &str = "\
# Tool reference

This page is generated from the gateway's own tool list: `UPDATE_DOCS=1 cargo test --workspace` rewrites it.

Every tool also takes `reason`, a sentence of up to 1,000 characters for the buyer's audit trail. Any result may carry
`warnings` and `next_actions`, as lists of sentences. A failure is text only: a code, what happened, what to do and the
trace id. `?` marks an argument that is optional, or a result field that may be absent.

A result comes as `structuredContent` and as text. No text is longer than 30,000 characters: see
[long answers](long-answers.md).
";
/// Told once, in the opening.
const COMMON: [&str; 3] = [".reason", ".warnings", ".next_actions"];

fn kind(schema: &Value) -> String {
    let mut kind = match &schema["type"] {
        Value::Array(kinds) => {
            kinds.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" or ")
        }
        one if one == "array" => format!("list of {}", kind(&schema["items"])),
        one => one.as_str().unwrap().into(),
    };
    if let Some(values) = schema["enum"].as_array() {
        kind = values
            .iter()
            .filter_map(Value::as_str)
            .map(|value| format!("`{value}`"))
            .collect::<Vec<_>>()
            .join(", ");
    }
    for (keyword, unit) in [("maximum", ""), ("maxItems", ""), ("maxLength", " characters")] {
        kind.extend(schema.get(keyword).map(|most| format!(", up to {most}{unit}")));
    }
    kind
}

fn table(heading: &str, schema: &Value) -> String {
    let all = parts("", schema);
    let mut table = format!("\n| {heading} | Type | Meaning |\n|---|---|---|\n");
    for (path, field) in
        all.iter().filter(|(path, _)| !path.ends_with("[]") && !COMMON.contains(&path.as_str()))
    {
        // A product report's stock is another tool's whole result.
        let Some((parent, name)) = path.rsplit_once('.').filter(|_| !path.starts_with(".stock."))
        else {
            continue;
        };
        let required = &all.iter().find(|(path, _)| path == parent).unwrap().1["required"];
        let mark = if required.as_array().is_some_and(|names| names.contains(&name.into())) {
            ""
        } else {
            "?"
        };
        let meaning = field["description"].as_str().unwrap().replace('|', "\\|");
        writeln!(table, "| `{}{mark}` | {} | {meaning} |", &path[1..], kind(field)).unwrap();
    }
    table
}

#[tokio::test]
async fn the_tool_reference_is_up_to_date() {
    let mut index = String::from("\n| Tool | Job | Writes |\n|---|---|---|\n");
    let mut sections = String::new();
    for tool in every_tool().await {
        let [name, title, description] =
            ["name", "title", "description"].map(|key| tool[key].as_str().unwrap());
        let writes = if tool["annotations"]["readOnlyHint"] == true { "no" } else { "yes" };
        writeln!(index, "| [`{name}`](#{name}) | {title} | {writes} |").unwrap();
        writeln!(sections, "\n## {name}\n\n{}", textwrap::fill(description, 120)).unwrap();
        sections +=
            &(table("Argument", &tool["inputSchema"]) + &table("Result", &tool["outputSchema"]));
    }
    let page = format!("{OPENING}{index}{sections}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, &page).unwrap();
    }
    let saved = fs::read_to_string(PAGE).unwrap_or_default().replace("\r\n", "\n");
    assert!(saved == page, "docs/tools.md is out of date: run this test with UPDATE_DOCS=1");
}
