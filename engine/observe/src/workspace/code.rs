//! What the project's source code declares. It is read once, and kept until a file of it changes.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, Mutex};

use truth_code::facts::Facts;
use truth_code::served::Served;
use truth_code::{ParsedFiles, Wanted};
use truth_syntax::paths;

use super::{Project, Tree};
use crate::cache::{Cache, hash_of};
use crate::limits::DOCUMENT_LIMIT;
use crate::observed::ObserveError;
use crate::threads::{lock, map_on_threads};

/// Fewer files are read about as fast as a cache would be.
const MIN_FILES_TO_CACHE: usize = 50;
const CACHE_KEY: &str = "source code";

#[derive(Debug)]
pub struct SourceCode {
    pub served: Served,
    pub(crate) parsed: ParsedFiles,
    pub tree: Arc<Tree>,
    /// Why some of the code was not read. Nothing is then known to be missing from it.
    pub gap: Option<ObserveError>,
}

impl SourceCode {
    pub fn facts(&self) -> &Facts {
        &self.served.facts
    }

    pub(super) fn read(project: &Project, tree: Arc<Tree>, wanted: Wanted) -> Self {
        let paths = tree.files.iter().map(String::as_str);
        let paths =
            Vec::from_iter(paths.filter(|path| truth_code::is_read(path) && !tree.is_link(path)));
        let cache = cache_for(project, &paths);
        let kept = cache.as_ref().and_then(|(cache, state)| {
            let (kept_for, facts): (u64, Facts) = cache.load(&(CACHE_KEY, wanted))?;
            (kept_for == *state).then_some(facts)
        });
        let parsed = ParsedFiles::default();
        let (facts, gap) = kept.map(|facts| (facts, None)).unwrap_or_else(|| {
            let (facts, gap) = read_facts(project, paths, &parsed, wanted);
            if let (Some((cache, state)), None) = (&cache, &gap) {
                cache.save(&(CACHE_KEY, wanted), &(state, &facts));
            }
            (facts, gap)
        });
        // A submodule is another project, unless it lies within a server's own code. A route
        // that it lacks today, it also lacked before a change that left it alone.
        let servers = HashSet::<&str>::from_iter(
            facts
                .routes
                .iter()
                .map(|route| paths::parent(&route.server)),
        );
        let is_in_server = |folder: &Path| {
            servers
                .iter()
                .any(|server| !server.is_empty() && folder.starts_with(project.root.join(server)))
        };
        let unlisted = project.gap_in(tree.unlisted.iter().filter(|unlisted| {
            !unlisted.is_submodule || (is_in_server(&unlisted.folder) && !unlisted.is_unchanged)
        }));
        Self {
            served: Served::new(facts),
            parsed,
            gap: ObserveError::worst(gap.into_iter().chain(unlisted)),
            tree,
        }
    }
}

/// With a number that changes whenever one of the files does.
fn cache_for(project: &Project, paths: &[&str]) -> Option<(Cache, u64)> {
    let is_useful =
        paths.len() >= MIN_FILES_TO_CACHE && Cache::is_wanted() && project.workspace.is_disk();
    let cache = Cache::about(&project.root).filter(|_| is_useful)?;
    let stamp = |path: &&str| project.workspace.stamp(&project.root.join(path));
    let threads = rayon::current_num_threads();
    let parts = Vec::from_iter(paths.chunks(paths.len().div_ceil(threads)));
    let stamps = map_on_threads(&parts, threads, |part| {
        part.iter().map(stamp).collect::<Option<Vec<_>>>()
    });
    let stamps: Vec<_> = stamps.into_iter().collect::<Option<_>>()?;
    Some((cache, hash_of(&(paths, stamps.concat()))))
}

fn read_facts(
    project: &Project,
    paths: Vec<&str>,
    parsed: &ParsedFiles,
    wanted: Wanted,
) -> (Facts, Option<ObserveError>) {
    let gaps = Mutex::new(Vec::new());
    let read = |path: &str| match project
        .workspace
        .read_text(&project.root.join(path), DOCUMENT_LIMIT)
    {
        Ok(text) => text,
        // A video's name may end in `.ts` too.
        Err(error) if error.kind() == ErrorKind::InvalidData => String::new(),
        Err(error) => {
            let error = match error.kind() {
                ErrorKind::FileTooLarge => ObserveError::unavailable(error.to_string()),
                _ => error.into(),
            };
            lock(&gaps).push(error.reading(project.name_from_root(path)));
            String::new()
        }
    };
    let files = truth_code::Files {
        paths,
        read: &read,
        parsed,
        wanted,
    };
    match truth_code::read(&files, &files.paths) {
        Ok(facts) => {
            let mut gaps = std::mem::take(&mut *lock(&gaps));
            gaps.sort_by_key(ObserveError::to_string);
            (facts, ObserveError::worst(gaps))
        }
        Err(error) => (Facts::default(), Some(error.into())),
    }
}
