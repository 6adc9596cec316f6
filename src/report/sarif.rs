//! SARIF 2.1.0, for code scanning.

use indexmap::IndexSet;
use serde_json::{Value, json};
use truth::{Finding, Outcome, Report, Severity, Verdict};

use super::{findings, plain, sentence};

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

fn uri(file: &str) -> String {
    let keep = |byte: u8| byte.is_ascii_alphanumeric() || b"/-_.~".contains(&byte);
    file.bytes().map(|byte| if keep(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") }).collect()
}

fn result(finding: &Finding, claim: Option<&Outcome>) -> Value {
    // In a SARIF message, brackets start a link.
    let text = plain(&sentence(finding, claim)).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    let location = |at: &truth::Location| json!({ "physicalLocation": { "artifactLocation": { "uri": uri(&at.file) }, "region": { "startLine": at.line, "startColumn": at.column } } });
    let locations: Vec<_> = finding.location.iter().map(location).collect();
    let properties = json!({ "claim": claim.map(|claim| &claim.id) });
    json!({ "ruleId": finding.code, "level": level(finding.severity), "message": { "text": text }, "locations": locations, "properties": properties })
}

pub fn render(report: &Report) -> String {
    let codes: IndexSet<_> = findings(report).map(|(finding, _)| finding.code).collect();
    let rule = |code: &truth::Code| json!({ "id": code, "shortDescription": { "text": code.meaning() }, "defaultConfiguration": { "level": level(code.default_severity()) } });
    let run = json!({
        "tool": { "driver": { "name": "truth", "version": env!("CARGO_PKG_VERSION"), "rules": codes.iter().map(rule).collect::<Value>() } },
        "invocations": [{ "executionSuccessful": report.verdict != Verdict::Error, "exitCode": report.verdict.exit_code() }],
        "columnKind": "unicodeCodePoints",
        "results": findings(report).map(|(finding, claim)| result(finding, claim)).collect::<Value>(),
    });
    super::json(&json!({ "version": "2.1.0", "runs": [run] }))
}
