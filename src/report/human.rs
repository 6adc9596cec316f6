//! The report for people: a diagnostic for each finding, then the verdict.

use std::time::Duration;

use indexmap::IndexMap;
use truth_engine::code::{Code, Effect};
use truth_engine::finding::Finding;
use truth_engine::report::{Outcome, Report, Status, Verdict};
use truth_engine::secret::mask_credentials;
use truth_engine::source::{SourceMap, Span};
use truth_engine::words;

use super::{diagnostic, plain};

/// With more findings of one code than this, only the first few get a snippet.
const MANY: usize = 10;
const FEW: usize = 3;
/// The most lines in a list of findings, without `-v`.
const LISTED: usize = 50;

#[derive(Clone, Copy)]
pub struct Human {
    pub color: bool,
    pub verbose: bool,
    pub elapsed: Duration,
}

type Item<'a> = (&'a Finding, Option<&'a Outcome>);

impl Human {
    pub fn plain(color: bool) -> Self {
        Self {
            color,
            verbose: false,
            elapsed: Duration::ZERO,
        }
    }

    fn paint(&self, style: &str, text: &str) -> String {
        if self.color {
            format!("\x1b[{style}m{text}\x1b[0m")
        } else {
            text.to_owned()
        }
    }

    pub fn report(&self, report: &Report) -> String {
        let mut out = String::new();
        if self.verbose {
            self.list_claims(report, &mut out);
        }
        self.findings(super::findings(report), &report.sources, &mut out);
        out + self.verdict(report).as_str()
    }

    pub fn findings<'a>(
        &self,
        items: impl Iterator<Item = Item<'a>>,
        sources: &SourceMap,
        out: &mut String,
    ) {
        let items: Vec<Item> = items.collect();
        let mut by_code: IndexMap<Code, Vec<Item>> = IndexMap::new();
        items
            .iter()
            .for_each(|item| by_code.entry(item.0.code).or_default().push(*item));
        let snippets = |code: Code, all: usize| match code.effect() {
            Effect::Undecided | Effect::Remark if !self.verbose => 0,
            _ if all > MANY && code != Code::RuleTest => FEW,
            _ => all,
        };
        let mut shown: IndexMap<Code, usize> = IndexMap::new();
        for (finding, claim) in &items {
            let count = shown.entry(finding.code).or_default();
            if *count < snippets(finding.code, by_code[&finding.code].len()) {
                self.diagnostic(finding, *claim, sources, out);
                *count += 1;
            }
        }
        for (code, all) in &by_code {
            self.list(*code, &all[shown[code]..], shown[code] > 0, out);
        }
    }

    fn diagnostic(
        &self,
        finding: &Finding,
        claim: Option<&Outcome>,
        sources: &SourceMap,
        out: &mut String,
    ) {
        diagnostic::render(finding, sources, self.color, out);
        let quote = |lead: &str, span: Span| {
            let (place, written) = (sources.locate(span)?, sources.text(span).lines().next()?);
            Some(format!(
                "{lead} {}:{}: {}",
                place.file,
                place.line,
                mask_credentials(written)
            ))
        };
        let in_other_file = |claim: &&Outcome| {
            sources.file(finding.span).map(|it| it.base)
                != sources.file(claim.span).map(|it| it.base)
        };
        let origin = claim.and_then(|claim| quote("imported at", claim.imported_at));
        let origin = origin.or_else(|| {
            claim
                .filter(in_other_file)
                .and_then(|claim| quote("claimed at", claim.span))
        });
        let reason = claim
            .and_then(|claim| claim.reason.as_ref())
            .map(|reason| format!("reason: {reason}"));
        for line in reason.iter().chain(&finding.details).chain(&origin) {
            out.push_str(&format!("  {}\n", self.paint("2", &plain(line))));
        }
        out.push('\n');
    }

    /// Findings as one line each, with their help where it differs from the line before.
    fn list(&self, code: Code, items: &[Item], are_more: bool, out: &mut String) {
        if items.is_empty() {
            return;
        }
        let more = if are_more {
            format!(", {} more", items.len())
        } else {
            String::new()
        };
        out.push_str(&format!("{}{more}\n", self.paint("1", code.name())));
        let listed = &items[..if self.verbose {
            items.len()
        } else {
            items.len().min(LISTED)
        }];
        for (at, (finding, _)) in listed.iter().enumerate() {
            let place = finding
                .location
                .as_ref()
                .map(|place| format!("{place}  "))
                .unwrap_or_default();
            out.push_str(&format!(
                "  {}\n",
                plain(&format!("{place}{}", finding.message))
            ));
            let is_last_with_it = listed
                .get(at + 1)
                .is_none_or(|(next, _)| next.help != finding.help);
            if let Some(help) = finding
                .help
                .as_ref()
                .filter(|_| is_last_with_it && !are_more)
            {
                out.push_str(&format!(
                    "    {} {}\n",
                    self.paint("36", "help:"),
                    plain(help)
                ));
            }
        }
        if listed.len() < items.len() {
            out.push_str(&format!(
                "  and {} more; -v lists them all\n",
                items.len() - listed.len()
            ));
        }
        out.push('\n');
    }

    fn list_claims(&self, report: &Report, out: &mut String) {
        for claim in &report.claims {
            let style = match claim.status {
                Status::Pass => "32",
                Status::Fail | Status::Error => "31",
                Status::Unknown | Status::Skip => "33",
            };
            let evidence = claim
                .evidence
                .iter()
                .map(|evidence| evidence.data.to_string());
            let note = claim
                .skipped_because
                .iter()
                .cloned()
                .chain(evidence)
                .collect::<Vec<_>>()
                .join(" ");
            let status = self.paint(style, &format!("{:7}", claim.status.name()));
            out.push_str(
                format!(
                    "{status} {}  {}",
                    plain(&claim.id),
                    self.paint("2", &plain(&note))
                )
                .trim_end(),
            );
            out.push('\n');
            out.extend(
                claim
                    .log
                    .iter()
                    .map(|line| format!("        print: {}\n", plain(line))),
            );
        }
        for left_out in &report.left_out {
            let place = report
                .sources
                .locate(left_out.span)
                .map(|place| place.to_string())
                .unwrap_or_default();
            let line = format!(
                "left out `{}` at {place}: {}",
                mask_credentials(&left_out.text),
                left_out.why
            );
            out.push_str(&format!("{}\n", self.paint("2", &plain(&line))));
        }
        out.push_str(if out.is_empty() { "" } else { "\n" });
    }

    pub fn word(&self, verdict: Verdict) -> String {
        let (word, style) = match verdict {
            Verdict::Pass => ("PASS", "1;32"),
            Verdict::Drift => ("DRIFT", "1;31"),
            Verdict::Error => ("ERROR", "1;33"),
        };
        self.paint(style, word)
    }

    pub fn verdict(&self, report: &Report) -> String {
        let word = self.word(report.verdict);
        if report.claims.is_empty() {
            return format!(
                "{word}  {} · no claim was judged\n",
                words::count(report.problems.len(), "problem")
            );
        }
        let (summary, gate) = (report.summary, report.gate);
        let judged = words::count(report.claims.len() - summary.skip, "claim");
        let mut parts = vec![match (summary.fail, summary.pass) {
            (0, 1) if summary.unknown + summary.error == 0 => format!("{judged} holds"),
            (0, _) if summary.unknown + summary.error == 0 => format!("{judged} hold"),
            (0, pass) => {
                format!(
                    "{pass} of {judged} {}",
                    if pass == 1 || judged == "1 claim" {
                        "holds"
                    } else {
                        "hold"
                    }
                )
            }
            (fail, _) => format!(
                "{fail} of {judged} {} not hold",
                if fail == 1 { "does" } else { "do" }
            ),
        }];
        let has_imports = report
            .claims
            .iter()
            .any(|claim| claim.imported && claim.kind != "memory");
        let ghosts = [
            (report.ghost_routes(), "ghost route"),
            (report.ghost_variables(), "ghost variable"),
        ];
        parts.extend(
            ghosts
                .iter()
                .filter(|(number, _)| has_imports && *number > 0)
                .map(|(number, noun)| words::count(*number, noun)),
        );
        let undecided = if gate.strict {
            "undecided (strict)"
        } else {
            "undecided"
        };
        let others = [
            (summary.error, "could not be checked"),
            (summary.unknown, undecided),
            (summary.skip, "skipped"),
        ];
        parts.extend(
            others
                .iter()
                .filter(|(number, _)| *number > 0)
                .map(|(number, what)| format!("{number} {what}")),
        );
        parts.extend(
            (report.verdict == Verdict::Pass && summary.fail > 0)
                .then(|| "allowed by the gate".to_owned()),
        );
        let minimum = if report.score < gate.min_score {
            format!(", under {}", gate.min_score)
        } else {
            String::new()
        };
        parts.extend([
            format!("score {}{minimum}", report.score),
            words::duration(self.elapsed),
        ]);
        format!("{word}  {}\n", parts.join(" · "))
    }
}
