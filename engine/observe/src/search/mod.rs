//! Symbols and flags in the project's code. Each file is read once for all of them.

mod changed;
mod code_files;
mod declarations;
mod own_output;
mod patterns;
mod question;
mod quiet;
mod scope;
mod searcher;

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use rayon::prelude::*;
use truth_syntax::origin::Origin;
use truth_syntax::paths;

pub use self::changed::ChangedCode;
use self::code_files::read_code;
pub use self::code_files::{is_code, is_source};
pub(crate) use self::declarations::Declarations;
pub use self::own_output::is_own_output;
pub use self::question::{HitLocation, Search, SearchResult, Term};
use self::quiet::QuietFiles;
use self::scope::Selection;
pub use self::scope::{Bare, SearchScope};
use self::searcher::{Comments, ScannedFile, Searcher, Sightings};
use crate::cache::hash_of;
use crate::io_error;
use crate::observed::ObserveError;
use crate::workspace::{Project, SMALL_TREE, Tree};

/// Searches a small project before git is asked what it tracks, because starting git takes longer
/// than the search.
///
/// Returns `None` if the tree is large, or if git tracks files that the search left out. If the
/// whole tree had to be listed, it is left in `listed`.
pub(crate) fn search_without_git(
    project: &Project,
    searches: &[Search],
    listed: &OnceLock<Arc<Tree>>,
) -> Option<Vec<SearchResult>> {
    let unignored = project.workspace.unignored_tree(&project.root);
    let unignored_count = unignored.files.len();
    let results = (unignored_count < SMALL_TREE).then(|| search(project, &unignored, searches));
    if let Some(results) = &results
        && searches
            .iter()
            .zip(results)
            .all(|(search, result)| result.settles(search))
    {
        return Some(results.clone());
    }
    let whole =
        listed.get_or_init(|| Arc::new(project.workspace.complete_tree(unignored, &project.root)));
    results.filter(|_| whole.files.len() == unignored_count && whole.tracked_gap().is_none())
}

pub fn search(project: &Project, tree: &Tree, searches: &[Search]) -> Vec<SearchResult> {
    let selections = Selections::new(project, tree, searches);
    let pass = Pass {
        project,
        tree,
        searches,
        selections,
    };
    let Some(cache) = QuietFiles::cache(project, tree.files.len()) else {
        return pass.run(None).0;
    };
    let earlier = QuietFiles::load(&cache, searches).unwrap_or_default();
    let (mut results, mut quiet) = pass.run(Some(&earlier));
    if !quiet.is_within(&earlier) {
        (results, quiet) = pass.run(Some(&QuietFiles::default()));
    }
    if quiet.files != earlier.files && !quiet.files.is_empty() {
        quiet.save(&cache);
    }
    results
}

/// One pass over the files, for all the searches.
struct Pass<'a> {
    project: &'a Project,
    tree: &'a Tree,
    searches: &'a [Search],
    selections: Selections,
}

struct Scan {
    /// The position in the tree.
    file: usize,
    /// What `QuietFiles` knows it by.
    key: Option<u64>,
    sightings: io::Result<Sightings>,
}

impl Pass<'_> {
    /// `to_skip` is `None` if quiet files are neither skipped nor noted.
    fn run(&self, to_skip: Option<&QuietFiles>) -> (Vec<SearchResult>, QuietFiles) {
        let searches = self.searches;
        let searcher = Searcher::new(searches);
        let mut results: Vec<SearchResult> = (0..searches.len())
            .map(|search| self.selections.of(search).empty_result())
            .collect();
        let mut quiet = HashSet::new();
        for scan in self.scan_files(&searcher, to_skip) {
            match scan.sightings {
                Ok(sightings) => {
                    let mut has_added = false;
                    for ((search, sight), place) in sightings {
                        has_added |= results[search].add(sight, place, &searches[search]);
                    }
                    quiet.extend(scan.key.filter(|_| !has_added));
                }
                Err(error) => self.note_unread(scan.file, &error, &mut results),
            }
        }
        let quiet = QuietFiles::new(quiet, searches, &results);
        (results, quiet)
    }

    fn note_unread(&self, file: usize, error: &io::Error, results: &mut [SearchResult]) {
        let gap = unsearched(&self.project.name_from_root(&self.tree.files[file]), error);
        for (search, result) in results.iter_mut().enumerate() {
            if self.selections.of(search).has(file) {
                let gaps = result.cut_short.take().into_iter().chain([gap.clone()]);
                result.cut_short = ObserveError::worst(gaps);
            }
        }
    }

    /// In the order of the tree.
    fn scan_files(&self, searcher: &Searcher, to_skip: Option<&QuietFiles>) -> Vec<Scan> {
        let scan = |buffer: &mut Vec<u8>, file: usize| {
            // The stamp is taken first, so that a write during the read changes it.
            let key = to_skip.and_then(|_| self.key_of(file));
            let is_quiet = key
                .zip(to_skip)
                .is_some_and(|(key, quiet)| quiet.files.contains(&key));
            let sightings = if is_quiet {
                Ok(Sightings::new())
            } else {
                self.read(file, searcher, buffer)
            };
            Scan {
                file,
                key,
                sightings,
            }
        };
        // The files are started in order, so that early proofs spare the later files.
        let files = self.selections.all_files().into_iter();
        let is_near_miss = |search: &Search| matches!(search.term, Term::NearMiss(_));
        // No other file can hold a near miss.
        let reads_only_own = self.searches.iter().all(is_near_miss);
        let mut scans: Vec<Scan> = files
            .filter(|file| !reads_only_own || Origin::of(&self.tree.files[*file]) == Origin::Own)
            .take_while(|file| !searcher.is_settled_before(*file))
            .take_while(|_| !self.project.cancellation.is_cancelled())
            .par_bridge()
            .map_init(Vec::new, scan)
            .collect();
        scans.sort_by_key(|scan| scan.file);
        scans
    }

    fn read(
        &self,
        file: usize,
        searcher: &Searcher,
        buffer: &mut Vec<u8>,
    ) -> io::Result<Sightings> {
        let path = &self.tree.files[file];
        read_code(
            &self.project.workspace,
            &self.project.root.join(path),
            buffer,
        )?;
        let comments = Comments::new();
        let scanned = ScannedFile::new(file, path, buffer, &comments);
        Ok(searcher.scan(&scanned, |search| self.selections.of(search).has(file)))
    }

    fn key_of(&self, file: usize) -> Option<u64> {
        let path = &self.tree.files[file];
        let stamp = self
            .project
            .workspace
            .stamp(&self.project.root.join(path))?;
        let scopes = self.selections.distinct.iter();
        let is_in_scopes: Vec<bool> = scopes.map(|selection| selection.has(file)).collect();
        Some(hash_of(&(path, stamp, is_in_scopes)))
    }
}

fn unsearched(name: &str, error: &io::Error) -> ObserveError {
    let leave_out = "leave it out with `ignore`";
    let gap = match error.kind() {
        io::ErrorKind::FileTooLarge => {
            ObserveError::unavailable(io_error::cause(error)).with_remedy(leave_out)
        }
        io::ErrorKind::Unsupported => error.into(),
        _ => ObserveError::from(error).with_remedy(format!("make it readable, or {leave_out}")),
    };
    gap.reading(name)
}

/// The files that each search reads. Searches with the same scope share one selection.
struct Selections {
    distinct: Vec<Selection>,
    /// For each search, its position in `distinct`.
    by_search: Vec<usize>,
}

impl Selections {
    fn new(project: &Project, tree: &Tree, searches: &[Search]) -> Self {
        let mut scopes: IndexSet<&SearchScope> = IndexSet::new();
        let mut by_search = Vec::new();
        for search in searches {
            let (position, _) = scopes.insert_full(&search.scope);
            by_search.push(position);
        }
        let from_root = |path: &PathBuf| paths::relative(path, &project.root);
        let manifests: HashSet<String> = project.manifests.iter().map(from_root).collect();
        let distinct = scopes
            .iter()
            .map(|scope| scope.select(project, tree, &manifests))
            .collect();
        Self {
            distinct,
            by_search,
        }
    }

    fn of(&self, search: usize) -> &Selection {
        &self.distinct[self.by_search[search]]
    }

    fn all_files(&self) -> BTreeSet<usize> {
        let files = self.distinct.iter().flat_map(|selection| &selection.files);
        files.copied().collect()
    }
}
