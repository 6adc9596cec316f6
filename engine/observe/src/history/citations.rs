//! When each piece of text was written into a document.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexSet;
use truth_syntax::paths;

use super::query::{Commit, GitQuery};
use crate::observed::Partial;

/// The patches of so many documents are in memory together.
const DOCUMENTS_AT_A_TIME: usize = 100;

const PATCH_OPTIONS: &[&str] = &["-p", "-U0", "--src-prefix=a/", "--dst-prefix=b/"];
const CACHE_KEY: &str = "added lines";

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
    let chunks = documents.chunks(DOCUMENTS_AT_A_TIME);
    let all: Vec<Additions> = chunks
        .flat_map(|some| additions_of_some(&git, some))
        .collect();
    all.into_iter()
        .map(|additions| git.answer(additions))
        .collect()
}

/// The lines that each commit added to one document, by the commit's id.
type AddedLines = HashMap<String, String>;

fn additions_of_some(git: &GitQuery, documents: &[String]) -> Vec<Additions> {
    let changes = git.changes();
    let ids_of = |document: &str| {
        let versions = changes.versions(document).iter();
        versions.map(|version| &changes.ids[version.position])
    };
    // Settings may hold secrets, so only Markdown is kept.
    let cache_for = |document: &str| git.cache().filter(|_| paths::is_markdown(document));
    let mut by_document: HashMap<&str, AddedLines> = HashMap::new();
    let mut incomplete = IndexSet::new();
    let mut unread_ids = IndexSet::new();
    for document in documents {
        let kept = cache_for(document).and_then(|cache| cache.load(&(CACHE_KEY, document)));
        let added = by_document
            .entry(document)
            .or_insert(kept.unwrap_or_default());
        for id in ids_of(document) {
            if !added.contains_key(id) {
                added.insert(id.clone(), String::new());
                incomplete.insert(document.as_str());
                unread_ids.insert(id.clone());
            }
        }
    }

    let incomplete = Vec::from_iter(incomplete);
    let log = git.show(PATCH_OPTIONS, &Vec::from_iter(unread_ids), &incomplete);
    for (id, patches) in GitQuery::entries(&log) {
        for (document, lines) in patches.split("\ndiff --git ").filter_map(added_lines) {
            if let Some(added) = by_document.get_mut(document) {
                added.insert(id.to_owned(), lines.flat_map(|line| [line, "\n"]).collect());
            }
        }
    }
    for document in incomplete {
        if let Some(cache) = cache_for(document).filter(|_| !git.has_failed()) {
            cache.save(&(CACHE_KEY, document), &by_document[document]);
        }
    }

    let additions_to = |document: &String| {
        let mut additions = Additions::default();
        for version in changes.versions(document) {
            let added = &by_document[document.as_str()][&changes.ids[version.position]];
            additions.add(&git.commit_at(version.position), added.lines());
        }
        additions
    };
    documents.iter().map(additions_to).collect()
}

/// The file that a patch is for, and the lines that it adds.
fn added_lines(patch: &str) -> Option<(&str, impl Iterator<Item = &str>)> {
    let (_, from_name) = patch.split_once("\n+++ b/")?;
    let (name, hunks) = from_name.split_once('\n')?;
    let lines = hunks.lines().filter_map(|line| line.strip_prefix('+'));
    // git puts a tab after a name that has a space in it.
    Some((name.trim_end_matches('\t'), lines))
}
