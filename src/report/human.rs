//! The report for people: a diagnostic for each finding, then the verdict.

use std::time::Duration;

use indexmap::IndexMap;
use truth_model::code::{Code, Effect};
use truth_model::finding::Finding;
use truth_model::report::{Outcome, Report, Status, Verdict};

use truth_model::source_map::SourceMap;
use truth_model::span::Span;
use truth_model::words;

use super::redact::Redactor;
use super::{Item, diagnostic, plain};

/// With more findings of one code than this, only the first few get a snippet.
const MANY: usize = 10;
/// How many findings get a snippet in that case.
const FEW: usize = 3;
/// The most lines in a list of findings, without `-v`.
const LISTED: usize = 50;

#[derive(Clone, Copy)]
pub struct Human {
    pub color: bool,
    pub verbose: bool,
    pub elapsed: Duration,
}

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
        self.report_with_fix(report, "truth fix")
    }

    /// `fix_command` would make the edits that the report shows.
    pub fn report_with_fix(&self, report: &Report, fix_command: &str) -> String {
        let mut out = String::new();
        if self.verbose {
            self.list_claims(report, &mut out);
            let findings = super::without_duplicates(report.all_findings());
            self.list_known(report, &mut out);
            self.findings(
                findings.filter(|(finding, _)| finding.is_new()),
                &report.sources,
                &mut out,
            );
        } else {
            self.findings(super::findings(report), &report.sources, &mut out);
        }
        let fixable = super::findings(report).flat_map(|(finding, _)| finding.fixes());
        if let count @ 1.. = fixable.count() {
            out.push_str(&plain(&format!(
                "`{fix_command}` would make {}",
                words::count(count, "edit")
            )));
            out.push_str("\n\n");
        }
        if report.verdict == Verdict::Error && report.open_claims().next().is_some() {
            out.push_str(super::WAY_OUT_OF_UNDECIDED);
            out.push_str("\n\n");
        }
        out + self.verdict(report).as_str()
    }

    fn list_known(&self, report: &Report, out: &mut String) {
        let length_before = out.len();
        for (finding, _) in report.known_findings() {
            let why = finding.known.map_or("", super::why_known);
            let line = format!(
                "known   {}  {} ({why})",
                super::place(finding),
                finding.message
            );
            out.extend([&plain(&line), "\n"]);
        }
        out.push_str(if out.len() > length_before { "\n" } else { "" });
    }

    pub fn findings<'a>(
        &self,
        items: impl Iterator<Item = Item<'a>>,
        sources: &SourceMap,
        out: &mut String,
    ) {
        let items: Vec<Item> = items.collect();
        let mut by_code: IndexMap<Code, Vec<Item>> = IndexMap::new();
        for &(finding, claim) in &items {
            by_code
                .entry(finding.code)
                .or_default()
                .push((finding, claim));
        }
        let snippet_limit = |code: Code, total: usize| match code.effect() {
            Effect::Undecided | Effect::Remark if !self.verbose => 0,
            _ if total > MANY && code != Code::RuleTest => FEW,
            _ => total,
        };
        let mut shown: IndexMap<Code, usize> = IndexMap::new();
        for (finding, claim) in &items {
            let count = shown.entry(finding.code).or_default();
            if *count < snippet_limit(finding.code, by_code[&finding.code].len()) {
                self.diagnostic(finding, *claim, sources, out);
                *count += 1;
            }
        }
        for (code, group) in &by_code {
            let snippet_count = shown[code];
            self.list(*code, &group[snippet_count..], snippet_count > 0, out);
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
            let place = sources.locate(span)?;
            let written = sources.text(span).lines().next()?;
            let redactor = Redactor {
                quote: sources.file(span)?.quote,
                said: sources.file(finding.span).map_or("", |file| &file.name),
                mark: 0..0,
            };
            let redacted = redactor.redact(written);
            Some(format!(
                "{lead} {}:{}: {}",
                place.file,
                place.line,
                redacted.trim_end()
            ))
        };
        let in_other_file = |claim: &&Outcome| {
            sources.file(finding.span).map(|file| file.base)
                != sources.file(claim.internal.span).map(|file| file.base)
        };
        let origin = claim.and_then(|claim| quote("imported at", claim.internal.imported_at?));
        let origin = origin.or_else(|| {
            claim
                .filter(in_other_file)
                .and_then(|claim| quote("claimed at", claim.internal.span))
        });
        let reason = claim
            .and_then(|claim| claim.reason.as_ref())
            .map(|reason| format!("reason: {reason}"));
        let fix = finding
            .fix
            .as_ref()
            .map(|fix| format!("fix: {}", super::edit(fix)));
        for line in fix
            .iter()
            .chain(&reason)
            .chain(&finding.details)
            .chain(&origin)
        {
            out.push_str(&format!("  {}\n", self.paint("2", &plain(line))));
        }
        out.push('\n');
    }

    /// Lists findings one to a line. Neighbours with the same help share one help line.
    fn list(&self, code: Code, items: &[Item], follows_snippets: bool, out: &mut String) {
        if items.is_empty() {
            return;
        }
        let more = if follows_snippets {
            format!(", {} more", items.len())
        } else {
            String::new()
        };
        out.push_str(&format!("{}{more}\n", self.paint("1", code.name())));
        let listed_count = if self.verbose {
            items.len()
        } else {
            items.len().min(LISTED)
        };
        let listed = &items[..listed_count];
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
            let is_last_with_this_help = listed
                .get(at + 1)
                .is_none_or(|(next, _)| next.help != finding.help);
            let shows_help = is_last_with_this_help && !follows_snippets;
            if let Some(help) = finding.help.as_ref().filter(|_| shows_help) {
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
            let note = self.paint("2", &plain(&note));
            let heading = format!("{status} {}  {note}", plain(&claim.id));
            out.push_str(heading.trim_end());
            out.push('\n');
            out.extend(
                claim
                    .internal
                    .log
                    .iter()
                    .map(|line| format!("        print: {}\n", plain(line))),
            );
        }
        for left_out in &report.left_out {
            let place = report
                .sources
                .locate(left_out.span)
                .map(|place| format!(" at {place}"))
                .unwrap_or_default();
            let line = format!("left out `{}`{place}: {}", left_out.text, left_out.why);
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
        if report.claims.is_empty() && report.verdict == Verdict::Pass {
            return format!("{word}  there is nothing to check\n");
        }
        if report.claims.is_empty() {
            return format!(
                "{word}  {} · no claim was judged\n",
                words::count(report.problems.len(), "problem")
            );
        }
        let known_claims: Vec<Status> = report
            .claims
            .iter()
            .filter(|claim| claim.is_known())
            .map(|claim| claim.status)
            .collect();
        let mut summary = report.summary;
        summary.fail -= known_claims
            .iter()
            .filter(|status| **status == Status::Fail)
            .count();
        summary.unknown -= known_claims
            .iter()
            .filter(|status| **status == Status::Unknown)
            .count();
        let gate = report.gate;
        let judged = words::count(report.claims.len() - summary.skip, "claim");
        let all_decided = summary.unknown + summary.error + known_claims.len() == 0;
        let headline = match (summary.fail, summary.pass) {
            (0, 1) if all_decided => format!("{judged} holds"),
            (0, _) if all_decided => format!("{judged} hold"),
            (0, pass) => {
                let is_singular = pass == 1 || judged == "1 claim";
                let verb = if is_singular { "holds" } else { "hold" };
                format!("{pass} of {judged} {verb}")
            }
            (fail, _) => {
                let verb = if fail == 1 { "does" } else { "do" };
                format!("{fail} of {judged} {verb} not hold")
            }
        };
        let mut parts = vec![headline];
        let has_imports = report
            .claims
            .iter()
            .any(|claim| claim.internal.imported_at.is_some() && claim.kind != "memory");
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

        let others = [
            (summary.error, "could not be checked"),
            (summary.unknown, "undecided"),
            (summary.skip, "skipped"),
        ];
        parts.extend(
            others
                .iter()
                .filter(|(number, _)| *number > 0)
                .map(|(number, what)| format!("{number} {what}")),
        );
        if let count @ 1.. = report.known_findings().count() {
            parts.push(words::count(count, "known finding"));
        }
        if !report.left_out.is_empty() {
            parts.push(format!("{} left out", report.left_out.len()));
        }
        if report.verdict == Verdict::Pass && summary.fail > 0 {
            parts.push("allowed by the gate".to_owned());
        }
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
