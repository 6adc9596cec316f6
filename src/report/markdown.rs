//! Markdown, for a pull request or a job's summary.

use truth::Report;

use super::{findings, place, plain, sentence};

/// Escapes text so that it cannot start a link, an HTML tag, a mention or a table cell.
fn escape(text: &str) -> String {
    let escape = |char: char| match char {
        '<' => "&lt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '@' => "@&#8203;".to_owned(),
        _ if "\\`*_[]()|~#!$>".contains(char) => format!("\\{char}"),
        _ => char.to_string(),
    };
    plain(text)
        .chars()
        .map(escape)
        .collect::<String>()
        .replace("://", ":&#8203;//")
        .replace("www.", "www&#8203;.")
}

pub fn render(report: &Report, verdict: &str) -> String {
    let row = |(finding, claim): (&truth::Finding, _)| {
        let place = escape(&place(finding));
        let text = escape(&sentence(finding, claim));
        format!(
            "| {} | `{}` | {place} | {text} |\n",
            finding.severity.name(),
            finding.code.name()
        )
    };
    let rows: String = findings(report).map(row).collect();
    let head = if rows.is_empty() {
        ""
    } else {
        "\n| Severity | Code | Place | Finding |\n| --- | --- | --- | --- |\n"
    };
    format!("### truth: {verdict}{head}{rows}")
}
