//! Fills a script's lists from the evidence of the run.

use std::path::Path;

use rhai::Dynamic;
use serde_json::json;
use truth_checks::claim::Context;
use truth_checks::process::inventory;
use truth_checks::route::Answered;
use truth_model::report::Outcome;
use truth_observe::search::is_source;
use truth_observe::{Observed, Pending};
use truth_syntax::paths;

use crate::world::lists::{HostList, array_of, array_of_listeners};

/// The list for the rules of the manifest in `folder`. It is built once for all of them.
pub fn observe(
    list: HostList,
    folder: &Path,
    context: &Context,
) -> Result<Observed<Dynamic>, Pending> {
    context.cached((list, folder.to_owned()), || match list {
        HostList::Processes => Ok(inventory::processes(context)?.map(array_of)),
        HostList::Listeners => Ok(inventory::listeners(context)?.map(array_of_listeners)),
        HostList::Claims => Ok(Observed::Seen(array_of(
            context.outcomes.iter().map(claim_record),
        ))),
        HostList::TrackedFiles => tracked_files(folder, context),
        HostList::SourceFiles => source_files(folder, context),
    })
}

fn tracked_files(folder: &Path, context: &Context) -> Result<Observed<Dynamic>, Pending> {
    let prefix = prefix_from_root(folder, context);
    let tracked = context.files.tree.get(&())?.tracked.as_ref();
    Ok(tracked.map(|files| paths_after(&prefix, files)))
}

fn source_files(folder: &Path, context: &Context) -> Result<Observed<Dynamic>, Pending> {
    let prefix = prefix_from_root(folder, context);
    let tree = context.files.tree.get(&())?;
    let in_folder = tree.under(prefix.trim_end_matches('/'));
    let unlisted = tree
        .unlisted
        .iter()
        .filter(|unlisted| unlisted.folder.starts_with(folder));
    if let Some(gap) = context
        .project
        .gap_in(unlisted)
        .or_else(|| tree.tracked_gap())
    {
        return Ok(Observed::Unseen(gap));
    }
    let sources = in_folder.iter().filter(|file| is_source(file, tree));
    Ok(Observed::Seen(paths_after(&prefix, sources)))
}

/// The folder's path from the root with a `/` at its end, or nothing for the root itself.
fn prefix_from_root(folder: &Path, context: &Context) -> String {
    match folder.strip_prefix(&context.project.root) {
        Ok(from_root) => paths::with_slashes(&from_root.join("")),
        Err(_) => String::new(),
    }
}

/// The paths that start with the prefix, without it.
fn paths_after<'a>(prefix: &str, paths: impl IntoIterator<Item = &'a String>) -> Dynamic {
    array_of(
        paths
            .into_iter()
            .filter_map(|path| path.strip_prefix(prefix)),
    )
}

fn claim_record(outcome: &Outcome) -> serde_json::Value {
    let codes: Vec<_> = outcome
        .findings
        .iter()
        .map(|finding| finding.code)
        .collect();
    let mut evidence = outcome
        .evidence
        .first()
        .map_or(json!({}), |evidence| evidence.data.clone());
    if let Some(answered) = outcome.internal.facts.get::<Answered>() {
        evidence["body"] = json!(answered.body);
    }
    json!({
        "id": outcome.id,
        "kind": outcome.kind,
        "subject": outcome.subject,
        "status": outcome.status,
        "tags": outcome.tags,
        "codes": codes,
        "evidence": evidence,
    })
}
