//! What the claims of one manifest share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use truth_model::attachment::Attachment;
use truth_model::claim::ClaimId;
use truth_model::finding::Finding;
use truth_observe::workspace::Project;
use truth_syntax::document::Table;

use super::Draft;

pub struct Scope {
    /// The manifest's folder, to which its paths are relative.
    pub folder: PathBuf,
    pub project: Arc<Project>,
    /// The prefix of its claims' ids.
    pub prefix: String,
    /// The files that `--env-file` and `env_files` name.
    pub env_files: Vec<PathBuf>,
    /// The entries of each `Support` table, by the table's name.
    pub support: HashMap<&'static str, Arc<SupportEntries>>,
    /// For each kind, the keys that its claims inherit.
    pub defaults: Table,
    pub drafts: IndexMap<ClaimId, Draft>,
}

pub type SupportEntries = IndexMap<String, SupportEntry>;

pub struct SupportEntry {
    pub value: Attachment,
    /// The variables that it needs and that are not set. They put each claim that uses it in error.
    pub unset: Vec<Finding>,
}

impl Scope {
    /// The scope of a manifest in this folder that declares nothing.
    pub fn empty(project: Arc<Project>, folder: PathBuf) -> Self {
        Self {
            prefix: project.id_prefix(&folder),
            folder,
            project,
            env_files: Vec::new(),
            support: HashMap::new(),
            defaults: Table::new(),
            drafts: IndexMap::new(),
        }
    }

    /// Another claim of the same manifest.
    pub fn sibling(&self, kind: &'static str, key: &str) -> Option<&Draft> {
        self.drafts
            .get(&ClaimId::new(kind, key).with_prefix(&self.prefix))
    }

    /// The entries of a `Support` table, in the order written.
    pub fn support_entries(&self, section: &str) -> Arc<SupportEntries> {
        self.support.get(section).cloned().unwrap_or_default()
    }
}
