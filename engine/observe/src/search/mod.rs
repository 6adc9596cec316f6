//! Symbols and flags in the project's code. Each file is read once for all of them.

mod code_files;
mod declarations;
mod question;
mod scope;
mod searcher;

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use rayon::prelude::*;
use truth_syntax::paths;

use self::code_files::read_code;
pub use self::code_files::{is_code, is_own_output, is_source};
pub(crate) use self::declarations::Declarations;
pub use self::question::{Place, Search, SearchResult, Term};
use self::scope::Selection;
pub use self::scope::{Bare, SearchScope};
use self::searcher::{ScannedFile, Searcher, Sightings};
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
    let searcher = match Searcher::new(searches) {
        Ok(searcher) => searcher,
        Err(error) => {
            let failed = SearchResult {
                cut_short: Some(ObserveError::failed(error.to_string())),
                ..SearchResult::default()
            };
            return vec![failed; searches.len()];
        }
    };
    let selections = Selections::new(project, tree, searches);
    let mut results: Vec<SearchResult> = (0..searches.len())
        .map(|search| selections.of(search).empty_result())
        .collect();
    for (file, scan) in scan_files(project, tree, &searcher, &selections) {
        match scan {
            Ok(sightings) => {
                for ((search, sight), place) in sightings {
                    results[search].add(sight, place, &searches[search]);
                }
            }
            Err(error) => {
                let gap = unsearched(&project.name_from_root(&tree.files[file]), &error);
                for (search, result) in results.iter_mut().enumerate() {
                    if selections.of(search).has(file) {
                        let gaps = result.cut_short.take().into_iter().chain([gap.clone()]);
                        result.cut_short = ObserveError::worst(gaps);
                    }
                }
            }
        }
    }
    results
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

/// Returns the files that show something or cannot be read, by their position in the tree.
fn scan_files(
    project: &Project,
    tree: &Tree,
    searcher: &Searcher,
    selections: &Selections,
) -> Vec<(usize, io::Result<Sightings>)> {
    let scan = |buffer: &mut Vec<u8>, index: usize| {
        let path = &tree.files[index];
        read_code(&project.workspace, &project.root.join(path), buffer)?;
        let file = ScannedFile::new(index, path, buffer);
        Ok(searcher.scan(&file, |search| selections.of(search).has(index)))
    };
    // The files are started in order, so that early proofs spare the later files.
    let files = selections.all_files().into_iter();
    let mut scans: Vec<_> = files
        .take_while(|index| !searcher.is_settled_before(*index))
        .take_while(|_| !project.cancellation.is_cancelled())
        .par_bridge()
        .map_init(Vec::new, |buffer, index| (index, scan(buffer, index)))
        .filter(|(_, scan)| !scan.as_ref().is_ok_and(Sightings::is_empty))
        .collect();
    scans.sort_by_key(|(index, _)| *index);
    scans
}
