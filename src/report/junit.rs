//! JUnit XML: a test case for each claim.

use truth::{Finding, Outcome, Report, Status, Verdict};

use super::{place, plain, sentence};

fn escape(text: &str) -> String {
    let text = plain(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Passed,
    Failure,
    Error,
    Skipped,
}

struct Case<'a> {
    class: &'a str,
    name: &'a str,
    ending: Ending,
    message: String,
    findings: &'a [Finding],
    claim: Option<&'a Outcome>,
}

impl<'a> Case<'a> {
    fn of_claim(claim: &'a Outcome, strict: bool) -> Self {
        let ending = match claim.status {
            Status::Pass => Ending::Passed,
            Status::Fail => Ending::Failure,
            Status::Error => Ending::Error,
            Status::Unknown if strict => Ending::Error,
            Status::Unknown | Status::Skip => Ending::Skipped,
        };
        let message = claim
            .findings
            .first()
            .map(|finding| &finding.message)
            .or(claim.skipped_because.as_ref());
        let message = message.cloned().unwrap_or_default();
        Self {
            class: claim.kind,
            name: &claim.id,
            ending,
            message,
            findings: &claim.findings,
            claim: Some(claim),
        }
    }

    fn of_problem(problem: &'a Finding) -> Self {
        let (message, findings) = (problem.message.clone(), std::slice::from_ref(problem));
        Self {
            class: "manifest",
            name: problem.code.name(),
            ending: Ending::Error,
            message,
            findings,
            claim: None,
        }
    }

    /// A reader of the file alone must not take a run that fell short of its score for a pass.
    fn of_score(report: &Report) -> Option<Self> {
        let message = format!(
            "the score is {}, under {}",
            report.score, report.gate.min_score
        );
        let case = Self {
            class: "gate",
            name: "min_score",
            ending: Ending::Failure,
            message,
            findings: &[],
            claim: None,
        };
        (report.verdict == Verdict::Drift && report.summary.fail == 0).then_some(case)
    }

    fn render(&self) -> String {
        let head = format!(
            "    <testcase classname=\"truth.{}\" name=\"{}\"",
            self.class,
            escape(self.name)
        );
        let element = match self.ending {
            Ending::Passed => return format!("{head}/>\n"),
            Ending::Failure => "failure",
            Ending::Error => "error",
            Ending::Skipped => "skipped",
        };
        let line = |it: &Finding| {
            escape(&format!(
                "{} {} {}",
                it.code.name(),
                place(it),
                sentence(it, self.claim)
            ))
        };
        let (message, text) = (
            escape(&self.message),
            self.findings
                .iter()
                .map(line)
                .collect::<Vec<_>>()
                .join("\n"),
        );
        format!(
            "{head}>\n      <{element} message=\"{message}\">{text}</{element}>\n    </testcase>\n"
        )
    }
}

pub fn render(report: &Report) -> String {
    let of_claims = report
        .claims
        .iter()
        .map(|claim| Case::of_claim(claim, report.gate.strict));
    let cases: Vec<_> = of_claims
        .chain(report.problems.iter().map(Case::of_problem))
        .chain(Case::of_score(report))
        .collect();
    let count = |ending| cases.iter().filter(|case| case.ending == ending).count();
    let [failures, errors, skipped] = [Ending::Failure, Ending::Error, Ending::Skipped].map(count);
    let totals = format!(
        "name=\"truth\" tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\"",
        cases.len()
    );
    let body: String = cases.iter().map(Case::render).collect();
    let suite = format!("  <testsuite {totals} skipped=\"{skipped}\">\n{body}  </testsuite>\n");
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n{suite}</testsuites>\n"
    )
}
