//! The answer of the `drift` tool: only what does not hold, in a size that a model can take in.

use std::cmp::Reverse;

use serde_json::{Value, json};
use truth::{Finding, Report};
use truth_model::words;

/// In bytes, for all the findings. They are sent twice: as data, and as text.
const ROOM: usize = 8_500;
const LONGEST_TEXT: usize = 400;

pub fn answer(report: &Report) -> (String, Value) {
    let mut findings: Vec<&Finding> = crate::report::findings(report)
        .map(|(finding, _)| finding)
        .collect();
    findings
        .sort_by_key(|finding| Reverse((finding.is_drift(), finding.is_error(), finding.severity)));
    let mut room = ROOM;
    let fits = |item: &Value| {
        room.checked_sub(size_when_escaped(item))
            .map(|left| room = left)
            .is_some()
    };
    let shown: Vec<Value> = findings
        .iter()
        .map(|finding| item(finding))
        .take_while(fits)
        .collect();
    let omitted = findings.len() - shown.len();

    let mut lines = vec![
        truth::brief(report)
            .lines()
            .next()
            .unwrap_or_default()
            .to_owned(),
    ];
    for item in &shown {
        let [place, message, help] =
            ["place", "message", "help"].map(|key| item[key].as_str().unwrap_or_default());
        lines.push(format!("- {place} {message}; help: {help}"));
    }
    if omitted > 0 {
        lines.push(format!(
            "{} not shown; narrow the check with `only` or `since`",
            words::count(omitted, "finding")
        ));
    }
    let structured = json!({
        "verdict": report.verdict,
        "summary": report.summary,
        "findings": shown,
        "omitted": omitted,
        "known": report.known_findings().count(),
    });
    (lines.join("\n"), structured)
}

fn item(finding: &Finding) -> Value {
    let short = |text: &str| truth::plain(&text[..text.floor_char_boundary(LONGEST_TEXT)]);
    let mut item = json!({
        "code": finding.code,
        "place": short(&crate::report::place(finding)),
        "message": short(&finding.message),
        "help": finding.help.as_deref().map(short),
    });
    if let Some(fix) = finding
        .fix
        .as_ref()
        .filter(|fix| fix.text.len() <= LONGEST_TEXT)
    {
        item["fix"] = json!(fix.text);
    }
    item
}

/// A client may write each character outside ASCII as one or two `\uXXXX`.
fn size_when_escaped(item: &Value) -> usize {
    let size = |char: char| {
        if char.is_ascii() {
            1
        } else {
            6 * char.len_utf16()
        }
    };
    item.to_string().chars().map(size).sum()
}
