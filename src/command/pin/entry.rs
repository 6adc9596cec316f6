//! One entry of an `[instruction]` table, as it is written.

use std::path::{Path, PathBuf};

use truth_observe::files::FileHashes;
use truth_observe::workspace::Workspace;
use truth_syntax::document::Node;
use truth_syntax::glob::{FileGlob, PathFilter};
use truth_syntax::paths;

const HASH_KEY: &str = "sha256";
const HASH_PREFIX: &str = "sha256:";

pub struct InstructionEntry {
    /// The keys that lead to it from the top of the manifest.
    key_path: Vec<String>,
    pub subject: String,
    node: Node,
}

pub fn as_pin(hashes: &FileHashes) -> String {
    format!("{HASH_PREFIX}{}", hashes.sha256)
}

impl InstructionEntry {
    pub fn new(table_path: &[&str], key: &str, node: &Node) -> Self {
        let subject = node.get("subject").and_then(Node::as_str).unwrap_or(key);
        Self {
            key_path: table_path
                .iter()
                .chain([&key])
                .map(ToString::to_string)
                .collect(),
            subject: subject.to_owned(),
            node: node.clone(),
        }
    }

    pub fn written_hash(&self) -> Option<&str> {
        self.node.get(HASH_KEY).unwrap_or(&self.node).as_str()
    }

    /// The keys that lead to its hash, or to where that will stand.
    pub fn hash_path(&self) -> Vec<&str> {
        let mut path: Vec<&str> = self.key_path.iter().map(String::as_str).collect();
        let is_bare_hash = self.node.as_str().is_some();
        if !is_bare_hash {
            path.push(HASH_KEY);
        }
        path
    }

    /// Its one file if it has a hash, or else the files that it matches.
    pub fn files(&self, workspace: &Workspace, folder: &Path) -> Vec<PathBuf> {
        if self.written_hash().is_some() {
            return vec![paths::resolve(folder, &self.subject)];
        }
        let Ok(mut glob) = FileGlob::new(folder, &self.subject) else {
            return Vec::new();
        };
        if workspace.is_folder(&glob.literal) {
            glob = glob.all_inside();
        }
        let ignore = self.ignore_filter(folder);
        let is_ignored = ignore.compile();
        let matches = workspace.expand_globs(&[glob]).into_iter();
        matches
            .flat_map(|matches| matches.files)
            .filter(|path| !is_ignored(path))
            .collect()
    }

    fn ignore_filter(&self, folder: &Path) -> PathFilter {
        let patterns = self
            .node
            .get("ignore")
            .map(Node::one_or_many)
            .unwrap_or_default();
        patterns
            .iter()
            .filter_map(|pattern| FileGlob::new(folder, pattern.as_str()?).ok())
            .collect()
    }

    /// The text that should replace its hash, or `None` if that still holds.
    pub fn renewal(&self, written: &str, hashes: &FileHashes) -> Option<String> {
        let hex = written.trim_start_matches(HASH_PREFIX);
        let normalizes = self.node.get("normalize").and_then(Node::as_bool) == Some(true);
        let is_only_resaved = normalizes && hashes.resaved_difference(hex).is_some();
        if hex.eq_ignore_ascii_case(&hashes.sha256) || is_only_resaved {
            return None;
        }
        // A real hash keeps its style, with or without the prefix.
        let is_real_hash = hex.len() == hashes.sha256.len();
        Some(if is_real_hash {
            written.replace(hex, &hashes.sha256)
        } else {
            as_pin(hashes)
        })
    }
}
