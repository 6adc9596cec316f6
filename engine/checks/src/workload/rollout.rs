//! What `kubectl rollout status` would still wait for.

use truth_observe::cluster::{Object, Resource};

/// Returns `None` if the rollout is complete. The text follows "is not ready:".
pub fn unfinished(resource: Resource, workload: &Object) -> Option<String> {
    let is_observed = workload.status.observed_generation >= workload.metadata.generation.max(1);
    match resource {
        Resource::CronJob => workload.spec.suspend.then(|| "it is suspended".to_owned()),
        _ if !is_observed => Some("its controller has not seen its latest change".to_owned()),
        Resource::StatefulSet => of_stateful_set(workload),
        Resource::DaemonSet => of_daemon_set(workload),
        _ => of_deployment(workload),
    }
}

fn short_of(actual: u32, wanted: u32, what: &str) -> Option<String> {
    (actual < wanted).then(|| format!("{actual} of {wanted} {what}"))
}

fn of_deployment(deployment: &Object) -> Option<String> {
    let status = &deployment.status;
    let mut conditions = deployment.conditions().iter();
    if conditions.any(|condition| {
        condition.r#type == "Progressing" && condition.reason == "ProgressDeadlineExceeded"
    }) {
        return Some("its rollout is past its deadline".to_owned());
    }
    let old = status.replicas.saturating_sub(status.updated_replicas);
    short_of(
        status.updated_replicas,
        deployment.spec.replicas.unwrap_or(0),
        "replicas are updated",
    )
    .or_else(|| (old > 0).then(|| format!("{old} of its old replicas still run")))
    .or_else(|| {
        short_of(
            status.available_replicas,
            status.updated_replicas,
            "replicas are available",
        )
    })
}

/// With `OnDelete`, kubectl has no answer. Pods are then meant to stay old, so only readiness counts.
fn of_stateful_set(set: &Object) -> Option<String> {
    let status = &set.status;
    let wanted = set.spec.replicas.unwrap_or(0);
    let strategy = &set.spec.update_strategy;
    short_of(status.ready_replicas, wanted, "replicas are ready").or_else(|| {
        match &strategy.rolling_update {
            _ if strategy.r#type == "OnDelete" => None,
            Some(rolling) => short_of(
                status.updated_replicas,
                wanted.saturating_sub(rolling.partition?),
                "replicas are updated",
            ),
            None => (status.update_revision != status.current_revision)
                .then(|| "its update is still going on".to_owned()),
        }
    })
}

fn of_daemon_set(set: &Object) -> Option<String> {
    let status = &set.status;
    let wanted = status.desired_number_scheduled;
    short_of(status.updated_number_scheduled, wanted, "pods are updated")
        .filter(|_| set.spec.update_strategy.r#type != "OnDelete")
        .or_else(|| short_of(status.number_available, wanted, "pods are available"))
}
