//! The world that a test describes: its files, variables, processes, listeners and other claims.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use truth_checks::claim::{Keys, Setting};
use truth_checks::process::inventory::{ListenerRecord, ProcessRecord};
use truth_model::report::Status;
use truth_model::secret::Secret;
use truth_observe::Observed;
use truth_observe::search::is_code;
use truth_observe::workspace::Workspace;

use crate::world::lists::{HostList, array_of, array_of_listeners};
use crate::world::{ProjectFiles, Variables, World};

/// This folder exists only in memory.
const ROOT: &str = "/made-up project";

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct OtherClaim {
    id: String,
    status: Status,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    codes: Vec<String>,
    #[serde(default)]
    evidence: serde_json::Map<String, serde_json::Value>,
}

impl OtherClaim {
    /// A test gives only an id such as `api:env.PORT`, so the kind and the subject come from that.
    fn record(&self) -> serde_json::Value {
        let (prefixed_kind, subject) = self.id.split_once('.').unwrap_or_default();
        let mut record = json!(self);
        record["kind"] = json!(prefixed_kind.rsplit(':').next());
        record["subject"] = json!(subject);
        record
    }
}

pub fn read(keys: &mut Keys) -> World {
    let files: IndexMap<String, String> = take(keys, "files").unwrap_or_default();
    let variables: IndexMap<String, String> = take(keys, "env").unwrap_or_default();
    let tracked: Vec<String> =
        take(keys, "tracked").unwrap_or_else(|| files.keys().cloned().collect());
    let processes: Vec<ProcessRecord> = take(keys, "processes").unwrap_or_default();
    let listeners: Vec<ListenerRecord> = take(keys, "listeners").unwrap_or_default();
    let claims: Vec<OtherClaim> = take(keys, "claims").unwrap_or_default();

    let source_files = files.keys().filter(|file| is_code(file));
    let lists = [
        (HostList::Processes, array_of(processes)),
        (HostList::Listeners, array_of_listeners(listeners)),
        (
            HostList::Claims,
            array_of(claims.iter().map(OtherClaim::record)),
        ),
        (HostList::TrackedFiles, array_of(tracked)),
        (HostList::SourceFiles, array_of(source_files)),
    ];
    let root = PathBuf::from(ROOT);
    let workspace = Workspace::in_memory(&root, files);
    let variables = variables
        .into_iter()
        .map(|(name, value)| (name, Secret::new(value)));
    World {
        files: Arc::new(ProjectFiles::new(workspace, root.clone())),
        folder: root,
        variables: Variables::Given(variables.collect()),
        lists: lists
            .map(|(list, array)| (list, Observed::Seen(array)))
            .into(),
    }
}

fn take<T: DeserializeOwned>(keys: &mut Keys, key: &'static str) -> Option<T> {
    let node = keys.node(key)?;
    keys.read_data(key, node).map(Setting::into_value)
}
