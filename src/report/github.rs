//! GitHub Actions' workflow commands: an annotation for each finding.

use truth::{Report, Severity};

use super::{findings, plain, sentence};

fn escape(text: &str) -> String {
    plain(text).replace('%', "%25")
}

/// `folder` is the root manifest's from the top of the checkout, where GitHub starts its paths.
pub fn render(report: &Report, folder: &std::path::Path) -> String {
    let property = |text: &str| escape(text).replace(':', "%3A").replace(',', "%2C");
    let annotation = |(finding, claim): (&truth::Finding, _)| {
        let command = match finding.severity {
            Severity::Critical => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let place = finding.location.as_ref().map(|at| {
            let file = truth_engine::paths::with_slashes(&truth_engine::paths::normalize(&folder.join(&at.file)));
            format!("file={},line={},col={},", property(&file), at.line, at.column)
        });
        format!(
            "::{command} {}title={}::{}\n",
            place.unwrap_or_default(),
            finding.code.name(),
            escape(&sentence(finding, claim))
        )
    };
    findings(report).map(annotation).collect()
}
