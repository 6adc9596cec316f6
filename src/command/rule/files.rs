//! Where a project keeps its rules' scripts and tests.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use truth_observe::workspace::Project;
use truth_rules::testing::ENDING;
use truth_syntax::document::Node;
use truth_syntax::glob::FileGlob;
use truth_syntax::paths;

use crate::command::error::CommandError;

pub const FOLDER: &str = "rules";
pub const SCRIPT_ENDING: &str = ".rhai";
pub const TESTS_ENDING: &str = ENDING;

/// The files with this ending that go with the manifest's scripts, and those under `rules/`.
pub fn with_ending(
    ending: &str,
    manifest: &Node,
    project: &Project,
) -> Result<IndexSet<PathBuf>, CommandError> {
    let mut files = IndexSet::new();
    for (_, rule) in manifest.entries_of("rule") {
        let Some(script) = rule.get("script").unwrap_or(rule).as_str() else {
            continue;
        };
        let stem = script.trim_end_matches(SCRIPT_ENDING);
        let path = paths::resolve(&project.folder, &format!("{stem}{ending}"));
        if project.workspace.exists(&path) {
            files.insert(path);
        }
    }
    if let Ok(glob) = FileGlob::new(&project.folder, &format!("{FOLDER}/**/*{ending}")) {
        let matching = project.workspace.project_files(&glob);
        files.extend(matching.map_err(|unlisted| project.explain(&unlisted))?);
    }
    Ok(files)
}

/// The name of the rule that a script or a file of tests belongs to.
pub fn rule_name(path: &Path) -> String {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    without_ending(&file_name).to_owned()
}

pub fn without_ending(file: &str) -> &str {
    file.trim_end_matches(TESTS_ENDING)
        .trim_end_matches(SCRIPT_ENDING)
}
