//! GitHub Actions' workflow commands: an annotation for each finding.

use truth::{Location, Report, Severity};

use super::{findings, in_checkout, plain, sentence};

fn escape(text: &str) -> String {
    plain(text).replace('%', "%25")
}

/// `folder` is the root manifest's folder, relative to the top of the checkout. GitHub resolves
/// paths from there.
pub fn render(report: &Report, folder: &std::path::Path) -> String {
    let property = |text: &str| escape(text).replace(':', "%3A").replace(',', "%2C");
    let annotation = |(finding, claim): (&truth::Finding, _)| {
        let command = match finding.severity {
            Severity::Critical => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let place = |at: &Location| {
            format!(
                "file={},line={},col={},",
                property(&in_checkout(at, folder)),
                at.line,
                at.column
            )
        };
        let place = finding.location.as_ref().map(place).unwrap_or_default();
        format!(
            "::{command} {place}title={}::{}\n",
            finding.code.name(),
            escape(&sentence(finding, claim))
        )
    };
    findings(report).map(annotation).collect()
}
