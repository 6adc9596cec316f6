//! Prometheus's text format, for node_exporter's textfile collector.

use std::time::{SystemTime, UNIX_EPOCH};

use truth::{Report, Status};

use super::plain;

pub fn render(report: &Report) -> String {
    let gauge = |name: &str, help: &str, samples: Vec<(String, u64)>| {
        let samples: String = samples
            .iter()
            .map(|(labels, value)| format!("truth_{name}{labels} {value}\n"))
            .collect();
        format!("# HELP truth_{name} {help}\n# TYPE truth_{name} gauge\n{samples}")
    };
    let single = |value: u64| vec![(String::new(), value)];
    let with_status = |status: Status| {
        let labels = format!("{{status=\"{}\"}}", status.name());
        let count = report
            .claims
            .iter()
            .filter(|claim| claim.status == status)
            .count();
        (labels, count as u64)
    };
    let holds = |claim: &truth::Outcome| {
        let id = plain(&claim.id).replace('\\', "\\\\").replace('"', "\\\"");
        let labels = format!("{{id=\"{id}\",kind=\"{}\"}}", claim.kind);
        (labels, u64::from(claim.status == Status::Pass))
    };
    let statuses = [
        Status::Pass,
        Status::Fail,
        Status::Unknown,
        Status::Error,
        Status::Skip,
    ];
    let judged_claims = report
        .claims
        .iter()
        .filter(|claim| claim.status != Status::Skip);
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs();
    [
        gauge(
            "exit_code",
            "0 for PASS, 1 for DRIFT, 2 for ERROR.",
            single(report.verdict.exit_code().into()),
        ),
        gauge(
            "score",
            "The weight of the passing claims, in percent.",
            single(report.score.into()),
        ),
        gauge(
            "claims",
            "The number of claims in each status.",
            statuses.map(with_status).into(),
        ),
        gauge(
            "claim_holds",
            "1 if the claim passed.",
            judged_claims.map(holds).collect(),
        ),
        gauge(
            "last_run_timestamp_seconds",
            "When the check ended.",
            single(now),
        ),
    ]
    .concat()
}
