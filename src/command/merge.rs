//! `truth merge`: one verdict from many hosts' JSON reports. They are read one at a time.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};
use truth::{Status, Verdict};
use truth_engine::observe::globs;
use truth_engine::paths::{self, FileGlob};
use truth_engine::{file, words};

use super::Ending;
use crate::arguments::{Color, Format, Merge};
use crate::report::{self, Human, plain};
use crate::terminal;

#[derive(Deserialize)]
struct HostReport {
    schema_version: u32,
    verdict: Verdict,
    claims: Vec<HostClaim>,
    #[serde(default)]
    problems: Vec<Problem>,
}

#[derive(Deserialize)]
struct HostClaim {
    id: String,
    status: Status,
}

#[derive(Deserialize)]
struct Problem {
    message: String,
}

fn read(path: &Path) -> Result<HostReport, String> {
    let text = file::read_text(path, file::DOCUMENT_LIMIT).map_err(|error| file::cause(&error))?;
    if text.trim().is_empty() {
        return Err("the file is empty".to_owned());
    }
    let report: HostReport = serde_json::from_str(&text)
        .map_err(|error| format!("it is not a JSON report (line {})", error.line()))?;
    match report.schema_version {
        1 => Ok(report),
        other => Err(format!("it has schema_version {other}")),
    }
}

/// The reports in a folder, or else the path itself: a folder with none is a report that is missing.
fn reports_at(path: &Path) -> Vec<PathBuf> {
    let glob = path
        .is_dir()
        .then(|| FileGlob::new(&paths::real(path), "*.json").ok())
        .flatten();
    let inside = glob
        .map(|glob| globs::project_files(&glob))
        .unwrap_or_default();
    if inside.is_empty() {
        vec![path.to_owned()]
    } else {
        inside
    }
}

/// Each file's name without its ending, or its path where two have the same.
fn host_names(reports: &[PathBuf]) -> Vec<String> {
    let stem = |path: &PathBuf| {
        path.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let stems: Vec<_> = reports.iter().map(stem).collect();
    let are_distinct = stems.iter().collect::<HashSet<_>>().len() == stems.len();
    if are_distinct {
        stems
    } else {
        reports
            .iter()
            .map(|path| path.display().to_string())
            .collect()
    }
}

#[derive(Default)]
struct Fleet<'a> {
    verdicts: Vec<(&'a str, Verdict)>,
    /// For each claim's id, the hosts in each status.
    claims: IndexMap<String, BTreeMap<&'static str, Vec<&'a str>>>,
    /// At most one for each host.
    problems: Vec<(&'a str, String)>,
}

pub fn run(merge: &Merge, color: Color) -> Ending {
    let reports: Vec<_> = merge
        .reports
        .iter()
        .flat_map(|path| reports_at(path))
        .collect();
    let (hosts, mut fleet) = (host_names(&reports), Fleet::default());
    hosts
        .iter()
        .zip(&reports)
        .for_each(|(host, path)| fleet.add(host, read(path)));
    fleet.claims.retain(|_, by_status| {
        by_status
            .keys()
            .any(|status| !["pass", "skip"].contains(status))
    });
    terminal::print(&match merge.format {
        Format::Json => fleet.json(),
        Format::Human => fleet.human(Human::plain(terminal::use_color(color))),
    })?;
    Ok(fleet.verdict())
}

impl<'a> Fleet<'a> {
    fn add(&mut self, host: &'a str, report: Result<HostReport, String>) {
        self.verdicts.push((
            host,
            report
                .as_ref()
                .map_or(Verdict::Error, |report| report.verdict),
        ));
        let report = match report {
            Ok(report) => report,
            Err(why) => return self.problems.push((host, format!("no report: {why}"))),
        };
        self.problems.extend(
            report
                .problems
                .into_iter()
                .next()
                .map(|problem| (host, problem.message)),
        );
        for claim in report.claims {
            self.claims
                .entry(claim.id)
                .or_default()
                .entry(claim.status.name())
                .or_default()
                .push(host);
        }
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.verdicts
            .iter()
            .filter(|(_, own)| *own == verdict)
            .count()
    }

    fn verdict(&self) -> Verdict {
        [Verdict::Drift, Verdict::Error]
            .into_iter()
            .find(|verdict| self.count(*verdict) > 0)
            .unwrap_or(Verdict::Pass)
    }

    fn json(&self) -> String {
        let hosts = self
            .verdicts
            .iter()
            .map(|(host, verdict)| json!({ "host": host, "verdict": verdict }));
        let claims = self
            .claims
            .iter()
            .map(|(id, hosts)| json!({ "id": id, "hosts": hosts }));
        let problems = self
            .problems
            .iter()
            .map(|(host, message)| json!({ "host": host, "message": message }));
        report::json(&json!({
            "schema_version": 1,
            "verdict": self.verdict(),
            "hosts": Value::from_iter(hosts),
            "claims": Value::from_iter(claims),
            "problems": Value::from_iter(problems),
        }))
    }

    fn human(&self, human: Human) -> String {
        let mut out = String::new();
        for (id, by_status) in &self.claims {
            let line = |(status, hosts)| format!("  {status:7} {}\n", plain(&words::all_of(hosts)));
            out.push_str(&format!("{}\n", plain(id)));
            out.extend(by_status.iter().map(line));
        }
        out.extend(
            self.problems
                .iter()
                .map(|(host, message)| plain(&format!("{host}: {message}")) + "\n"),
        );
        let (word, hosts) = (
            human.word(self.verdict()),
            words::count(self.verdicts.len(), "host"),
        );
        let [pass, drift, error] =
            [Verdict::Pass, Verdict::Drift, Verdict::Error].map(|verdict| self.count(verdict));
        format!("{out}{word}  {hosts} · {pass} pass · {drift} drift · {error} error\n")
    }
}
