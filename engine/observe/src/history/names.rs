//! Where a symbol or a flag that is gone was once declared, and when it went.

use std::collections::BTreeSet;

use super::old_code::{OldFile, batches, old_files};
use super::query::{Commit, GitQuery};
use crate::git;
use crate::observed::{ObserveError, Partial};
use crate::os::child::Input;
use crate::search::{self, Term};
use crate::source::Question;

const TEST_WORDS: [&str; 6] = ["test", "tests", "spec", "e2e", "conftest", "evals"];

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

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameInFile {
    pub name: String,
    /// From the root.
    pub file: String,
}

impl Question for NameInFile {
    fn describe(&self) -> String {
        format!("{} in {}", self.name, self.file)
    }
}

/// For each name, a file that once declared it.
pub fn former_homes(git: GitQuery, names: &[LostName]) -> Vec<Partial<Option<String>>> {
    let mut homes = vec![None; names.len()];
    if let Ok(extent) = git.extent() {
        let citing: BTreeSet<&Commit> = names
            .iter()
            .filter_map(|name| name.cited_in.as_ref())
            .collect();
        let files = old_files(&git, extent, &citing);
        for files in batches(&git, &files) {
            for (home, found) in homes.iter_mut().zip(homes_among(&git, files, names)) {
                *home = home.take().or(found);
            }
            if homes.iter().all(Option::is_some) {
                break;
            }
        }
    }
    homes.into_iter().map(|home| git.answer(home)).collect()
}

fn homes_among(git: &GitQuery, files: &[OldFile], names: &[LostName]) -> Vec<Option<String>> {
    let blob_ids: String = files.iter().flat_map(|file| [&file.blob, "\n"]).collect();
    let output = git.bytes(
        &["cat-file", "--batch", "--buffer"],
        Input::Closed(blob_ids.into_bytes()),
    );
    let mut texts = Vec::new();
    let mut positions = Vec::new();
    for (file, content) in files.iter().zip(git::objects(&output)) {
        if let Some(content) = content {
            texts.push((file.path.as_str(), content));
            positions.push(file.position);
        }
    }
    if texts.len() < files.len() {
        let missing = ObserveError::failed("git lacks the content of an old file");
        git.note_failure(missing.with_remedy("run `git fsck`, or clone the repository again"));
    }

    let is_test = |path: &str| {
        path.split(['/', '.', '_', '-'])
            .any(|word| TEST_WORDS.contains(&word))
    };
    let are_tests: Vec<bool> = texts.iter().map(|(path, _)| is_test(path)).collect();
    // A name that went before it was cited is more likely another thing of the same name.
    let may_declare = |name: usize, file: usize| {
        let cited_in = names[name].cited_in.as_ref();
        (names[name].counts_tests || !are_tests[file])
            && positions[file] >= cited_in.unwrap_or(&Commit::UNCOMMITTED).position
    };
    let terms: Vec<Term> = names.iter().map(|name| name.term.clone()).collect();
    search::declarations(&terms, &texts, may_declare).unwrap_or_else(|error| {
        git.note_failure(error);
        Vec::new()
    })
}

pub fn removal_of(git: GitQuery, lost: &NameInFile) -> Partial<Option<Commit>> {
    let file = lost.file.as_str();
    let whole_word = format!(
        "(^|[^A-Za-z0-9_]){}($|[^A-Za-z0-9_])",
        lost.name.replace('$', "[$]")
    );
    // git fails if it finds nothing. That gap does no harm, as this answer is only for a hint.
    let hits_in_head = git.text(&[
        "grep",
        "-l",
        "-E",
        "-e",
        &whole_word,
        git.head(),
        "--",
        file,
    ]);
    let removal = if hits_in_head.is_empty() {
        let log = git.log(&["-1", "-s", "-G", &whole_word], &[file]);
        git.commits(&log).next().map(|(commit, _)| commit)
    } else {
        let is_edited = !git.uncommitted(&[], &[file]).is_empty();
        is_edited.then_some(Commit::UNCOMMITTED)
    };
    git.answer(removal)
}
