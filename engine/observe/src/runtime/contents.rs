//! The files in an agent's folders, such as its skills, by their hashes.

use std::io;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use serde_json::{Map, Value};
use truth_syntax::paths;

use super::json::stored_hash;
use super::{CaptureError, CapturedFolder};
use crate::io_error::is_absent;
use crate::{files, os};

/// Editors and scripts leave files with these endings behind.
const LEFTOVERS: [&str; 4] = ["~", ".swp", ".swo", ".log"];
/// Programs write these by themselves. `.system` has the skills that come with Codex.
#[rustfmt::skip]
const GENERATED: &[&str] = &[
    ".git", "node_modules", "__pycache__", ".venv", ".pytest_cache", ".DS_Store", ".system",
];

impl CapturedFolder {
    /// Every file at or below a path. Links are followed, as agents follow them.
    pub fn files_below(&self, top: &Path) -> Result<Vec<PathBuf>, CaptureError> {
        let mut walk = WalkBuilder::new(top);
        walk.standard_filters(false)
            .follow_links(true)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|entry| {
                let name = entry.file_name().to_string_lossy();
                !GENERATED.contains(&&*name)
                    && !LEFTOVERS.iter().any(|ending| name.ends_with(ending))
            });
        let mut found = Vec::new();
        for entry in walk.build() {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    found.push(entry.into_path());
                }
                Ok(_) => {}
                // Neither a link to nothing nor a loop of links leads to one more file.
                Err(error) => match error.io_error().filter(|error| !is_absent(error)) {
                    Some(error) => return Err(self.unreadable(top, io::Error::from(error.kind()))),
                    None => continue,
                },
            }
        }
        Ok(found)
    }

    /// The hash of every file at or below these paths, by its portable name.
    pub fn contents(
        &self,
        tops: impl IntoIterator<Item = PathBuf>,
    ) -> Result<Map<String, Value>, CaptureError> {
        let mut hashes = Map::new();
        for top in tops {
            for file in self.files_below(&top)? {
                hashes.insert(self.name(&file), self.content(&file)?);
            }
        }
        Ok(hashes)
    }

    /// As `contents`, for a folder whose own path differs between machines.
    pub fn contents_within(&self, top: &Path) -> Result<Value, CaptureError> {
        let named = |file: PathBuf| Ok((paths::relative(&file, top), self.content(&file)?));
        self.files_below(top)?.into_iter().map(named).collect()
    }

    fn content(&self, file: &Path) -> Result<Value, CaptureError> {
        // Its hash would let a short secret be guessed.
        if file.file_name().is_some_and(|name| name == ".env") {
            return Ok("(credentials)".into());
        }
        let hash = files::sha256_of_file(&self.disk, file)
            .map_err(|cause| self.unreadable(file, cause))?;
        // A hook that may not be run guards nothing.
        let ownership = file
            .metadata()
            .ok()
            .and_then(|metadata| os::ownership(&metadata));
        let is_executable = ownership.is_some_and(|ownership| ownership.mode & 0o100 != 0);
        Ok(hash
            .map(|hash| stored_hash(&hash) + if is_executable { " (executable)" } else { "" })
            .into())
    }
}
