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
        (
            format!("{{status=\"{}\"}}", status.name()),
            report
                .claims
                .iter()
                .filter(|claim| claim.status == status)
                .count() as u64,
        )
    };
    let holds = |claim: &truth::Outcome| {
        let id = plain(&claim.id).replace('\\', "\\\\").replace('"', "\\\"");
        (
            format!("{{id=\"{id}\",kind=\"{}\"}}", claim.kind),
            u64::from(claim.status == Status::Pass),
        )
    };
    let statuses = [
        Status::Pass,
        Status::Fail,
        Status::Unknown,
        Status::Error,
        Status::Skip,
    ];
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
            report
                .claims
                .iter()
                .filter(|it| it.status != Status::Skip)
                .map(holds)
                .collect(),
        ),
        gauge(
            "last_run_timestamp_seconds",
            "When the check ended.",
            single(now),
        ),
    ]
    .concat()
}
