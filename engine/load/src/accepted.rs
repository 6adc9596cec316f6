//! `truth.accepted.toml`: the findings that somebody has chosen to put up with.

use std::collections::HashSet;

use indexmap::IndexMap;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use truth_checks::claim::unknown_key;
use truth_model::code::Code;
use truth_model::finding::{Finding, Known};
use truth_model::report::{Report, Status};
use truth_model::span::Span;
use truth_observe::io_error::{ReadError, if_present};
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::workspace::Project;
use truth_syntax::document::Node;

use crate::notes::Notes;
use crate::options::Options;
use crate::parse::parse_toml;

pub const FILE_NAME: &str = "truth.accepted.toml";
pub const SECTION: &str = "accepted";
const KEYS: [&str; 7] = [
    "file", "claim", "code", "profile", "reason", "added", "until",
];

pub fn today() -> Date {
    TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date()
}

/// An entry's key. Each profile has its own, as one claim may mean another thing in each.
pub fn key(fingerprint: &str, profile: Option<&str>) -> String {
    match profile {
        Some(profile) => format!("{fingerprint}-{profile}"),
        None => fingerprint.to_owned(),
    }
}

/// The entries, by their `key`.
#[derive(Debug, Default)]
pub struct Accepted {
    pub entries: IndexMap<String, AcceptedFinding>,
    /// The profile of this run.
    profile: Option<String>,
}

#[derive(Debug)]
pub struct AcceptedFinding {
    pub span: Span,
    /// The file that makes the claim.
    file: Option<String>,
    /// The claim's id, without any prefix.
    claim: Option<String>,
    profile: Option<String>,
    /// The last day on which it counts.
    until: Option<Date>,
}

impl AcceptedFinding {
    fn read(fingerprint: &str, node: Node, notes: &mut Notes) -> Self {
        let span = node.span;
        let table = notes.expect_table(node, fingerprint);
        for (key, value) in &table {
            if !KEYS.contains(&key.as_str()) {
                notes
                    .problems
                    .push(unknown_key(key, value, "an accepted finding", false, &KEYS));
            }
        }
        let text = |key: &str| table.get(key).and_then(Node::scalar);
        let until = text("until").and_then(|date| date.parse().ok());
        if let Some(written) = table.get("until").filter(|_| until.is_none()) {
            notes.invalid(
                written.span,
                "`until` is not a date".to_owned(),
                "write it as 2030-12-31",
            );
        }
        Self {
            span,
            file: text("file"),
            claim: text("claim"),
            profile: text("profile"),
            until,
        }
    }

    pub fn has_run_out(&self) -> bool {
        self.until.is_some_and(|until| until < today())
    }
}

impl Accepted {
    pub(crate) fn read(options: &Options, project: &Project, notes: &mut Notes) -> Self {
        let mut accepted = Self {
            entries: IndexMap::new(),
            profile: options
                .profile
                .clone()
                .filter(|profile| !profile.is_empty()),
        };
        if options.no_accepted {
            return accepted;
        }
        let text = match if_present(
            project
                .workspace
                .read_text(&project.folder.join(FILE_NAME), MANIFEST_LIMIT),
        ) {
            Ok(Some(text)) => text,
            Ok(None) => return accepted,
            Err(error) => {
                let message = ReadError::new(FILE_NAME, error).to_string();
                notes.invalid(
                    Span::NOWHERE,
                    message,
                    "make it readable, or pass --no-accepted",
                );
                return accepted;
            }
        };
        let mut sections = parse_toml(FILE_NAME, text, notes).unwrap_or_default();
        for (fingerprint, node) in notes.take_section(&mut sections, SECTION) {
            let entry = AcceptedFinding::read(&fingerprint, node, notes);
            accepted.entries.insert(fingerprint, entry);
        }
        for (key, node) in sections {
            notes
                .problems
                .push(unknown_key(&key, &node, FILE_NAME, false, &[SECTION]));
        }
        accepted
    }

    /// An entry with no profile counts in all of them.
    fn entry_for(&self, finding: &Finding) -> Option<&AcceptedFinding> {
        let profiles = [self.profile.as_deref(), None].into_iter();
        let entries =
            profiles.filter_map(|profile| self.entries.get(&key(&finding.fingerprint, profile)));
        entries
            .filter(|entry| entry.profile.is_none() || entry.profile == self.profile)
            .min_by_key(|entry| entry.has_run_out())
    }

    pub(crate) fn mark_known(&self, report: &mut Report) {
        if self.entries.is_empty() {
            return;
        }
        let findings = report
            .claims
            .iter_mut()
            .flat_map(|claim| &mut claim.findings);
        for finding in findings.filter(|finding| finding.can_be_known()) {
            match self.entry_for(finding) {
                Some(
                    entry @ AcceptedFinding {
                        until: Some(until), ..
                    },
                ) if entry.has_run_out() => {
                    finding
                        .details
                        .push(format!("it was accepted until {until}"));
                }
                Some(_) => finding.known = Some(Known::Accepted),
                None => {}
            }
        }
        report.decide();
    }

    /// The entries that match nothing. One is kept if this run could not have shown its finding.
    pub fn unused(&self, report: &Report, project: &Project) -> Vec<(&String, &AcceptedFinding)> {
        if self.entries.is_empty() {
            return Vec::new();
        }
        let found: HashSet<String> = report
            .all_findings()
            .flat_map(|(finding, _)| {
                [self.profile.as_deref(), None].map(|profile| key(&finding.fingerprint, profile))
            })
            .collect();
        let unsettled = report.claims.iter().filter(|claim| {
            matches!(claim.status, Status::Skip | Status::Unknown)
                || claim.findings.iter().any(Finding::is_error)
        });
        let unsettled: HashSet<String> = unsettled.map(|claim| claim.short_id()).collect();
        let files_read: HashSet<&str> = report.sources.names().collect();
        let was_judged = |entry: &AcceptedFinding| {
            let is_read_or_gone = |file: &String| {
                files_read.contains(file.as_str())
                    || !project.workspace.exists(&project.folder.join(file))
            };
            entry.profile == self.profile
                && entry.file.as_ref().is_none_or(is_read_or_gone)
                && entry
                    .claim
                    .as_ref()
                    .is_none_or(|claim| !unsettled.contains(claim))
        };
        let entries = self.entries.iter();
        entries
            .filter(|(fingerprint, entry)| !found.contains(*fingerprint) && was_judged(entry))
            .collect()
    }

    pub(crate) fn note_unused(&self, report: &mut Report, project: &Project) {
        let note = |(fingerprint, entry): (&String, &AcceptedFinding)| {
            let message = format!("the accepted finding {fingerprint} is gone");
            let of_claim = entry.claim.as_ref().map(|claim| format!(" from `{claim}`"));
            Finding::new(
                Code::AcceptedUnused,
                message + &of_claim.unwrap_or_default(),
            )
            .at(entry.span)
            .usual_help()
        };
        let notes: Vec<Finding> = self.unused(report, project).into_iter().map(note).collect();
        for note in notes {
            report.add_problem(note);
        }
    }
}
