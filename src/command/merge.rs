//! `truth merge`: one verdict from many hosts' JSON reports. They are read one at a time.

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::json;
use truth::{Status, Verdict};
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
    let report: HostReport =
        serde_json::from_str(&text).map_err(|error| format!("it is not a JSON report (line {})", error.line()))?;
    if report.schema_version == 1 {
        Ok(report)
    } else {
        Err(format!("it has schema_version {}", report.schema_version))
    }
}

/// Each file's name without its ending, or its path where two have the same.
fn host_names(merge: &Merge) -> Vec<String> {
    let stems: Vec<_> =
        merge.reports.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned()).collect();
    let are_distinct = stems.iter().collect::<std::collections::HashSet<_>>().len() == stems.len();
    if are_distinct { stems } else { merge.reports.iter().map(|path| path.display().to_string()).collect() }
}

pub fn run(merge: &Merge, color: Color) -> Ending {
    let hosts = host_names(merge);
    let mut claims: IndexMap<String, BTreeMap<&str, Vec<&str>>> = IndexMap::new();
    let (mut verdicts, mut problems) = (Vec::new(), Vec::new());
    for (host, path) in hosts.iter().zip(&merge.reports) {
        let report = read(path).inspect_err(|why| problems.push((host, format!("no report: {why}")))).ok();
        verdicts.push(report.as_ref().map_or(Verdict::Error, |report| report.verdict));
        let Some(report) = report else { continue };
        problems.extend(report.problems.into_iter().take(1).map(|problem| (host, problem.message)));
        for claim in report.claims {
            claims.entry(claim.id).or_default().entry(claim.status.name()).or_default().push(host);
        }
    }
    claims.retain(|_, by_status| by_status.keys().any(|status| !["pass", "skip"].contains(status)));
    let count = |verdict| verdicts.iter().filter(|own| **own == verdict).count();
    let verdict =
        [Verdict::Drift, Verdict::Error].into_iter().find(|verdict| count(*verdict) > 0).unwrap_or(Verdict::Pass);
    if merge.format == Format::Json {
        let hosts: Vec<_> =
            hosts.iter().zip(&verdicts).map(|(host, verdict)| json!({ "host": host, "verdict": verdict })).collect();
        let claims: Vec<_> = claims.iter().map(|(id, hosts)| json!({ "id": id, "hosts": hosts })).collect();
        let problems: Vec<_> =
            problems.iter().map(|(host, message)| json!({ "host": host, "message": message })).collect();
        let merged =
            json!({ "schema_version": 1, "verdict": verdict, "hosts": hosts, "claims": claims, "problems": problems });
        return terminal::print(&report::json(&merged)).map(|()| verdict);
    }
    let mut out = String::new();
    for (id, by_status) in &claims {
        out.push_str(&format!("{}\n", plain(id)));
        out.extend(by_status.iter().map(|(status, hosts)| format!("  {status:7} {}\n", plain(&words::all_of(hosts)))));
    }
    out.extend(problems.iter().map(|(host, message)| plain(&format!("{host}: {message}")) + "\n"));
    let word = Human::plain(terminal::use_color(color)).word(verdict);
    let [pass, drift, error] = [Verdict::Pass, Verdict::Drift, Verdict::Error].map(count);
    terminal::print(&format!(
        "{out}{word}  {} · {pass} pass · {drift} drift · {error} error\n",
        words::count(hosts.len(), "host")
    ))
    .map(|()| verdict)
}
