//! Where a symbol or a flag that is gone was once declared.

use std::collections::HashMap;

use super::old_code::{CURRENT, OldFile, batches, blob_names, old_files};
use super::query::{Commit, GitQuery};
use super::scans::{Scan, ScanSet, Scans};
use crate::cache::hash_of;
use crate::git;
use crate::observed::{ObserveError, Partial};
use crate::os::child::Input;
use crate::search::{Declarations, Term};
use crate::source::Question;
use crate::threads::map_on_threads;

const TEST_WORDS: [&str; 6] = ["test", "tests", "spec", "e2e", "conftest", "evals"];
const CACHE_KEY: &str = "scans";
/// The contents of so many batches are in memory together.
const MAX_PARALLEL_BATCHES: usize = 4;

/// A name that the code no longer has.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LostName {
    pub term: Term,
    /// The commit that first cited it.
    pub cited_in: Option<Commit>,
    /// Whether it counts that a test declared it.
    pub counts_tests: bool,
}

impl Question for LostName {
    fn describe(&self) -> String {
        self.term.word().to_owned()
    }
}

/// For each name, a file that once declared it.
pub fn former_homes(git: GitQuery, names: &[LostName]) -> Vec<Partial<Option<String>>> {
    let citing = names
        .iter()
        .filter_map(|name| Some(name.cited_in.as_ref()?.position));
    let files = old_files(&git, &citing.collect());
    let mut scans: Scans = git
        .cache()
        .and_then(|cache| cache.load(&CACHE_KEY))
        .unwrap_or_default();
    let mut search = HomeSearch::new(names, &files, &scans);

    let mut scan = Scan::default();
    // A name that has just gone is found in the first part, which spares the long second one.
    let current_count = files.partition_point(|file| file.position == CURRENT);
    for part in [0..current_count, current_count..files.len()] {
        let unread: Vec<OldFile> = part
            .filter(|file| search.needs(*file))
            .map(|file| files[file])
            .collect();
        if let Err(error) = read_into(&mut scan, &git, &unread, names) {
            git.note_failure(error);
        }
        search.note_hits(&scan.hits);
    }
    if let Some(cache) = git.cache().filter(|_| !scan.files.is_empty()) {
        scan.terms = names.iter().map(|name| hash_of(&name.term)).collect();
        scans.add(scan);
        cache.save(&CACHE_KEY, &scans);
    }
    let path_of = |home: Option<usize>| home.map(|file| files[file].path.to_owned());
    search
        .homes
        .into_iter()
        .map(|home| git.answer(path_of(home)))
        .collect()
}

fn key_of(file: &OldFile) -> u64 {
    hash_of(&(file.blob, file.path))
}

/// Names and files are known by their positions.
struct HomeSearch<'a> {
    names: &'a [LostName],
    files: &'a [OldFile<'a>],
    are_tests: Vec<bool>,
    scans_of_names: Vec<ScanSet>,
    scans_of_files: Vec<ScanSet>,
    /// For each name, the first file that is known to declare it.
    homes: Vec<Option<usize>>,
}

impl<'a> HomeSearch<'a> {
    fn new(names: &'a [LostName], files: &'a [OldFile], scans: &Scans) -> Self {
        let is_test = |file: &OldFile| {
            file.path
                .split(['/', '.', '_', '-'])
                .any(|word| TEST_WORDS.contains(&word))
        };
        let term_keys = names.iter().map(|name| hash_of(&name.term));
        let mut search = Self {
            names,
            files,
            are_tests: files.iter().map(is_test).collect(),
            scans_of_names: term_keys
                .map(|key| scans.such_that(|scan| scan.terms.contains(&key)))
                .collect(),
            scans_of_files: files
                .iter()
                .map(key_of)
                .map(|key| scans.such_that(|scan| scan.files.contains(&key)))
                .collect(),
            homes: vec![None; names.len()],
        };
        search.note_hits(scans.hits());
        search
    }

    /// Whether it would count, and would be news, that the file declares the name.
    fn matters(&self, name: usize, file: usize) -> bool {
        let LostName {
            cited_in,
            counts_tests,
            ..
        } = &self.names[name];
        // A name that went before it was cited is more likely another thing of the same name.
        let earliest = cited_in.as_ref().map_or(CURRENT, |commit| commit.position);
        self.files[file].position >= earliest
            && (*counts_tests || !self.are_tests[file])
            && self.homes[name].is_none_or(|home| file < home)
    }

    fn needs(&self, file: usize) -> bool {
        let is_unsearched =
            |name: usize| self.scans_of_names[name] & self.scans_of_files[file] == 0;
        (0..self.names.len()).any(|name| is_unsearched(name) && self.matters(name, file))
    }

    fn note_hits<'h>(&mut self, hits: impl IntoIterator<Item = &'h (u64, u64)>) {
        let positions: HashMap<u64, usize> = self.files.iter().map(key_of).zip(0..).collect();
        let mut files_by_term: HashMap<u64, Vec<usize>> = HashMap::new();
        for (term, file) in hits {
            files_by_term
                .entry(*term)
                .or_default()
                .extend(positions.get(file));
        }
        for (name, lost) in self.names.iter().enumerate() {
            for &file in files_by_term
                .get(&hash_of(&lost.term))
                .into_iter()
                .flatten()
            {
                if self.matters(name, file) {
                    self.homes[name] = Some(file);
                }
            }
        }
    }
}

/// Searches the files for all the names. A file that git cannot give is not noted as searched.
fn read_into(
    scan: &mut Scan,
    git: &GitQuery,
    files: &[OldFile],
    names: &[LostName],
) -> Result<(), ObserveError> {
    if files.is_empty() {
        return Ok(());
    }
    let searches = Declarations::searches_for(names.iter().map(|name| &name.term));
    let declarations = Declarations::new(&searches)?;
    let read_batch = |files: &&[OldFile]| {
        let input = Input::Closed(blob_names(*files).into_bytes());
        let output = git.bytes(&["cat-file", "--batch", "--buffer"], input);
        let contents = files.iter().zip(git::objects(&output));
        let declared = contents.filter_map(|(file, content)| {
            Some((key_of(file), declarations.in_file(file.path, content?)))
        });
        declared.collect::<Vec<_>>()
    };
    let threads = rayon::current_num_threads().min(MAX_PARALLEL_BATCHES);
    let read = map_on_threads(&batches(git, files), threads, read_batch).concat();
    for (file, declared) in &read {
        scan.files.insert(*file);
        scan.hits.extend(
            declared
                .iter()
                .map(|name| (hash_of(&names[*name].term), *file)),
        );
    }
    if read.len() < files.len() {
        let missing = ObserveError::failed("git lacks the content of an old file");
        return Err(missing.with_remedy("run `git fsck`, or clone the repository again"));
    }
    Ok(())
}
