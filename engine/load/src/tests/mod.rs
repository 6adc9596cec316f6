//! Each phase is tested on a project that exists only in memory.

mod phases;
#[cfg(unix)]
mod revision;

use std::path::Path;

use truth_observe::workspace::Workspace;

use crate::Options;

const ROOT: &str = "/project";

fn options_with_files(files: &[(&str, &str)]) -> Options {
    let files = files
        .iter()
        .map(|(path, text)| (path.to_string(), text.to_string()));
    Options {
        workspace: Workspace::in_memory(Path::new(ROOT), files),
        directory: ROOT.into(),
        ..Options::default()
    }
}
