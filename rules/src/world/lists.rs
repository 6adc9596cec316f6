//! The lists that must be observed before a script starts, because a script cannot wait.

use rhai::Dynamic;
use serde::Serialize;
use serde_json::json;
use truth_checks::process::inventory::ListenerRecord;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HostList {
    Processes,
    Listeners,
    Claims,
    TrackedFiles,
    SourceFiles,
}

impl HostList {
    pub const ALL: [Self; 5] = [
        Self::Processes,
        Self::Listeners,
        Self::Claims,
        Self::TrackedFiles,
        Self::SourceFiles,
    ];

    /// The function that gives the list to a script.
    pub fn function(self) -> &'static str {
        match self {
            Self::Processes => "processes",
            Self::Listeners => "listeners",
            Self::Claims => "claims",
            Self::TrackedFiles => "tracked_files",
            Self::SourceFiles => "source_files",
        }
    }

    /// Whether the project's files alone decide the list.
    pub fn is_static(self) -> bool {
        matches!(self, Self::TrackedFiles | Self::SourceFiles)
    }
}

pub fn array_of(items: impl IntoIterator<Item = impl Serialize>) -> Dynamic {
    let values = items
        .into_iter()
        .filter_map(|item| rhai::serde::to_dynamic(item).ok());
    Dynamic::from_array(values.collect())
}

pub fn array_of_listeners(listeners: Vec<ListenerRecord>) -> Dynamic {
    array_of(listeners.iter().map(|listener| {
        let mut record = json!(listener);
        record["public"] = json!(!listener.address.is_loopback());
        record
    }))
}
