//! Small made-up projects, one for each kind of true and of false finding about a reference.
//!
//! Each table in the files beside this one is a project. Its name says what it shows.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::need;
use crate::support::{Project, REPOSITORY};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// The first commit.
    files: BTreeMap<String, String>,
    /// Shell commands. What each one changes is committed.
    #[serde(default)]
    changes: Vec<String>,
    /// The place of every finding, as `file:line`.
    #[serde(default)]
    findings: Vec<String>,
    #[serde(default)]
    undecided: Vec<String>,
    /// What the verbose report must say. So a reference that nobody read does not count as right.
    #[serde(default)]
    says: Vec<String>,
    /// How many edits `truth fix` makes, where that is the point.
    edits: Option<usize>,
}

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}

/// What is wrong with the report, if anything.
fn fault(case: &Case) -> Option<String> {
    assert!(!case.findings.is_empty() || !case.says.is_empty());
    let project = Project::new();
    // With one claim that holds, there is always a report.
    project.write("GEMINI.md", "[This file](GEMINI.md)\n");
    for (name, text) in &case.files {
        project.write(name, text);
    }
    project.commit();
    project.git(&["branch", "-M", "main"]);
    project.git(&["tag", "start"]);
    let is_one_edit = matches!(&case.changes[..], [only] if !only.contains("git remote"));
    let starts_right = is_one_edit
        && !case.findings.is_empty()
        && project.check(&["--docs"]).new_lines().is_empty();
    for change in &case.changes {
        project.change(change);
    }
    let run = project.check(&["--docs"]);
    let undecided = sorted(run.lines_with("unknown"));
    let mut findings = sorted(run.new_lines());
    findings.retain(|line| !undecided.contains(line));
    // `--since` skips what a change cannot have touched, and that must never be a finding of its making.
    if starts_right {
        let new = project.check(&["--since", "start"]).new_lines();
        if let Some(skipped) = findings.iter().find(|line| !new.contains(line)) {
            return Some(format!("`--since` does not report {skipped}"));
        }
    }
    let report = project.truth(&["check", "--docs", "-v"]).output;
    let is_right = findings == sorted(case.findings.clone())
        && undecided == sorted(case.undecided.clone())
        && case
            .edits
            .is_none_or(|edits| edits == report.matches("  fix: ").count())
        && case.says.iter().all(|text| report.contains(text));
    (!is_right).then(|| format!("findings {findings:?}, undecided {undecided:?}\n{report}"))
}

fn assert_right(topic: &str) {
    need!("git");
    let text = std::fs::read_to_string(format!("{REPOSITORY}/tests/corpus/{topic}.toml")).unwrap();
    let cases: BTreeMap<String, Case> = toml::from_str(&text).unwrap();
    let faults: Vec<String> = cases
        .iter()
        .filter_map(|(name, case)| Some(format!("[{name}] {}", fault(case)?)))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn code() {
    assert_right("code");
}

#[test]
fn paths() {
    assert_right("paths");
}

#[test]
fn names() {
    assert_right("names");
}

#[test]
fn links() {
    assert_right("links");
}

#[test]
fn wording() {
    assert_right("wording");
}

#[test]
fn history() {
    assert_right("history");
}

#[test]
fn agents() {
    assert_right("agents");
}

#[test]
fn config() {
    assert_right("config");
}

#[test]
fn examples() {
    assert_right("examples");
}
