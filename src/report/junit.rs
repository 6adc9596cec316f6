//! JUnit XML: a test case for each claim.

use truth::{Finding, Outcome, Report, Status, Verdict};

use super::{place, plain, sentence};

fn escape(text: &str) -> String {
    let text = plain(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// The element that says how a case did not pass, and its whole text.
fn case(
    class: &str,
    name: &str,
    element: Option<&str>,
    message: &str,
    findings: &[Finding],
    claim: Option<&Outcome>,
) -> String {
    let head = format!("    <testcase classname=\"truth.{class}\" name=\"{}\"", escape(name));
    let Some(element) = element else { return format!("{head}/>\n") };
    let lines: Vec<_> = findings
        .iter()
        .map(|it| escape(&format!("{} {} {}", it.code.name(), place(it), sentence(it, claim))))
        .collect();
    format!(
        "{head}>\n      <{element} message=\"{}\">{}</{element}>\n    </testcase>\n",
        escape(message),
        lines.join("\n")
    )
}

pub fn render(report: &Report) -> String {
    let mut cases: Vec<(Option<&str>, String)> = Vec::new();
    for claim in &report.claims {
        let element = match claim.status {
            Status::Pass => None,
            Status::Fail => Some("failure"),
            Status::Unknown if !report.gate.strict => Some("skipped"),
            Status::Unknown | Status::Error => Some("error"),
            Status::Skip => Some("skipped"),
        };
        let message = claim.findings.first().map(|finding| &finding.message).or(claim.skipped_because.as_ref());
        cases.push((
            element,
            case(claim.kind, &claim.id, element, message.map_or("", String::as_str), &claim.findings, Some(claim)),
        ));
    }
    for problem in &report.problems {
        cases.push((
            Some("error"),
            case("manifest", problem.code.name(), Some("error"), &problem.message, std::slice::from_ref(problem), None),
        ));
    }
    // A reader of the file alone must not take a run that fell short of its score for a pass.
    if report.verdict == Verdict::Drift && report.summary.fail == 0 {
        let message = format!("the score is {}, under {}", report.score, report.gate.min_score);
        cases.push((Some("failure"), case("gate", "min_score", Some("failure"), &message, &[], None)));
    }
    let count = |element| cases.iter().filter(|(own, _)| *own == Some(element)).count();
    let totals = format!(
        "name=\"truth\" tests=\"{}\" failures=\"{}\" errors=\"{}\"",
        cases.len(),
        count("failure"),
        count("error")
    );
    let (skipped, body) = (count("skipped"), cases.iter().map(|(_, text)| text.as_str()).collect::<String>());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals} skipped=\"{skipped}\">\n{body}  </testsuite>\n</testsuites>\n"
    )
}
