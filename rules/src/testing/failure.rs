//! The finding for a test that fails: what it expected, over what the rule gave.

use truth_checks::claim::Setting;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::source_map::SourceMap;
use truth_model::words;

use super::expected::Expected;

pub fn describe(
    message: String,
    expected: &Setting<Vec<Expected>>,
    actual: &[Finding],
    sources: &SourceMap,
) -> Finding {
    let label = format!("the rule gave {}", words::count(actual.len(), "finding"));
    let mut failure = Finding::new(Code::RuleTest, message)
        .at(expected.span)
        .label(label);
    let expected_lines = expected.get().iter().map(Expected::to_string);
    let actual_lines = actual
        .iter()
        .map(|finding| describe_finding(finding, sources));
    failure.details.extend(headed("expected:", expected_lines));
    failure.details.extend(headed("  actual:", actual_lines));
    failure
}

fn headed(heading: &str, lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<_> = lines.map(|line| format!("{heading} {line}")).collect();
    if lines.is_empty() {
        lines.push(format!("{heading} no finding"));
    }
    lines
}

fn describe_finding(finding: &Finding, sources: &SourceMap) -> String {
    let location = finding
        .location
        .clone()
        .or_else(|| sources.locate(finding.span));
    let place = match location {
        Some(location) => format!(" in {} at line {}", location.file, location.line),
        None => String::new(),
    };
    let code = finding.code.name();
    let severity = finding.severity.name();
    format!("{code} ({severity}){place}: {}", finding.message)
}
