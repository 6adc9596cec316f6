//! When each piece of text was written into a document.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::query::{Commit, GitQuery};
use crate::observed::Partial;

/// The patches of so many documents are in memory together.
const DOCUMENTS_AT_A_TIME: usize = 100;

/// Stands for a line's text, whatever its indentation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LineKey(u64);

impl LineKey {
    pub fn of(line: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        line.trim().trim_start_matches('\u{feff}').hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// What the commits added to one document.
#[derive(Debug, Default)]
pub struct Additions {
    /// Each commit with the lines that no earlier one had added, the oldest first.
    commits: Vec<(Commit, String)>,
    /// For each line, the position in `commits` of the newest one that added it.
    last_written: HashMap<LineKey, usize>,
}

impl Additions {
    /// Call this with the oldest commit first.
    pub fn add<'a>(&mut self, commit: &Commit, lines: impl IntoIterator<Item = &'a str>) {
        let mut new_lines = String::new();
        for line in lines {
            if self
                .last_written
                .insert(LineKey::of(line), self.commits.len())
                .is_none()
            {
                new_lines.extend([line, "\n"]);
            }
        }
        self.commits.push((commit.clone(), new_lines));
    }

    /// The commit that first wrote this text, other than inside a longer word.
    pub fn first_with(&self, text: &str) -> Option<&Commit> {
        let is_in_word = |char: char| char.is_ascii_alphanumeric() || char == '_';
        let has_text = |added: &str| {
            added.match_indices(text).any(|(start, _)| {
                !added[..start].ends_with(is_in_word)
                    && !added[start + text.len()..].starts_with(is_in_word)
            })
        };
        let (commit, _) = self.commits.iter().find(|(_, added)| has_text(added))?;
        Some(commit)
    }

    /// The commit that last wrote this line.
    pub fn last_with(&self, line: LineKey) -> Option<&Commit> {
        let (commit, _) = &self.commits[*self.last_written.get(&line)?];
        Some(commit)
    }
}

/// The documents are paths from the root.
pub fn additions(git: GitQuery, documents: &[String]) -> Vec<Partial<Additions>> {
    let options = [
        "-p",
        "-U0",
        "--no-renames",
        "--src-prefix=a/",
        "--dst-prefix=b/",
    ];
    let mut by_document: HashMap<String, Additions> = HashMap::new();
    for chunk in documents.chunks(DOCUMENTS_AT_A_TIME) {
        let paths: Vec<&str> = chunk.iter().map(String::as_str).collect();
        let log = git.log(&options, &paths);
        for (commit, patches) in git.commits(&log).rev() {
            for (document, lines) in patches.split("\ndiff --git ").filter_map(added_lines) {
                by_document
                    .entry(document.to_owned())
                    .or_default()
                    .add(&commit, lines);
            }
        }
    }
    let answer = |document| git.answer(by_document.remove(document).unwrap_or_default());
    documents.iter().map(answer).collect()
}

/// The file that a patch is for, and the lines that it adds.
fn added_lines(patch: &str) -> Option<(&str, impl Iterator<Item = &str>)> {
    let (_, from_name) = patch.split_once("\n+++ b/")?;
    let (name, hunks) = from_name.split_once('\n')?;
    let lines = hunks.lines().filter_map(|line| line.strip_prefix('+'));
    // git puts a tab after a name that has a space in it.
    Some((name.trim_end_matches('\t'), lines))
}
