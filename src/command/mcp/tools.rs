//! The tools as a client is told of them.

use std::sync::Arc;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

pub fn all() -> Vec<Tool> {
    vec![
        drift(),
        verify_memory_reference(),
        check_markdown(),
        check(),
    ]
}

fn drift() -> Tool {
    let about = "List what the project says about itself that is not true: stale references, and processes, \
                 routes or variables that differ. Use it before diagnosing, and with `since` after a change.";
    let mut input = check_input();
    input["since"] =
        text("A git revision, such as HEAD: list only the stale lines that are new since then");
    input["docs"] =
        json!({ "type": "boolean", "description": "Also check the README and the docs" });
    let output = json!({
        "verdict": { "enum": ["pass", "drift", "error"] },
        "summary": { "type": "object" },
        "findings": { "type": "array", "items": { "type": "object" } },
        "omitted": { "type": "integer", "description": "How many findings did not fit" },
        "known": { "type": "integer", "description": "How many are accepted, or older than `since`" },
    });
    Tool::new("drift", about, object(input, &[]))
        .with_raw_output_schema(object(
            output,
            &["verdict", "summary", "findings", "omitted", "known"],
        ))
        .with_annotations(reads_only().open_world(true))
}

fn verify_memory_reference() -> Tool {
    let about =
        "Check that a remembered path, symbol, flag or command still exists, before relying on it.";
    let input = json!({
        "kind": { "type": "string", "enum": ["path", "symbol", "flag", "command"] },
        "value": text("Such as src/a.ts, loadAll, --dry-run or `make test`"),
        "repoRoot": repo_root(),
    });
    let output = json!({
        "exists": { "type": "boolean" },
        "status": { "enum": ["pass", "fail", "unknown", "error"] },
        "foundIn": texts("Where it is"),
        "matchCount": { "type": "integer" },
        "lastModified": { "type": ["string", "null"] },
        "summary": { "type": "string" },
    });
    Tool::new(
        "verify_memory_reference",
        about,
        object(input, &["kind", "value"]),
    )
    .with_raw_output_schema(object(
        output,
        &["exists", "status", "foundIn", "matchCount", "summary"],
    ))
    .with_annotations(reads_only().open_world(false))
}

fn check_markdown() -> Tool {
    let about = "Check all that a piece of Markdown, such as a memory, cites in this project.";
    let input = json!({ "text": text("The Markdown"), "repoRoot": repo_root() });
    Tool::new("check_markdown", about, object(input, &["text"]))
        .with_raw_output_schema(report())
        .with_annotations(reads_only().open_world(false))
}

fn check() -> Tool {
    let about =
        "The full report on every claim, with its evidence. It can be very long: prefer `drift`.";
    Tool::new("check", about, object(check_input(), &[]))
        .with_raw_output_schema(report())
        .with_annotations(reads_only().open_world(true))
}

fn check_input() -> Value {
    json!({
        "repoRoot": repo_root(),
        "manifest": text("Another manifest than truth.toml"),
        "profile": text("A profile of the manifest"),
        "only": texts("Claim ids to judge, such as process.*"),
        "skip": texts("Claim ids to leave out"),
    })
}

fn report() -> Arc<JsonObject> {
    let objects = json!({ "type": "array", "items": { "type": "object" } });
    let fields = json!({
        "verdict": { "enum": ["pass", "drift", "error"] },
        "score": { "type": "integer" },
        "ready_for_diagnosis": { "type": "boolean" },
        "summary": { "type": "object" },
        "problems": objects,
        "claims": objects,
    });
    object(
        fields,
        &[
            "verdict",
            "score",
            "ready_for_diagnosis",
            "summary",
            "problems",
            "claims",
        ],
    )
}

fn reads_only() -> ToolAnnotations {
    ToolAnnotations::new().read_only(true).idempotent(true)
}

fn repo_root() -> Value {
    text("The project's folder; by default the one that the server was started in")
}

fn text(about: &str) -> Value {
    json!({ "type": "string", "description": about })
}

fn texts(about: &str) -> Value {
    json!({ "type": "array", "items": { "type": "string" }, "description": about })
}

fn object(properties: Value, required: &[&str]) -> Arc<JsonObject> {
    let schema = [
        ("type", json!("object")),
        ("properties", properties),
        ("required", json!(required)),
    ];
    Arc::new(
        schema
            .into_iter()
            .map(|(key, value)| (key.to_owned(), value))
            .collect(),
    )
}
