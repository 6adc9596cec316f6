//! When each piece of text was written into the documents.

use std::collections::BTreeSet;

use super::query::{Commit, GitQuery, commits};
use crate::observed::Partial;

/// The lines that each commit added to some documents, the oldest commit first.
#[derive(Debug, Default)]
pub struct Additions(pub Vec<(Commit, String)>);

impl Additions {
    /// The commit that first wrote this text.
    pub fn first_with(&self, text: &str) -> Option<&Commit> {
        let (commit, _) = self.0.iter().find(|(_, added)| added.contains(text))?;
        Some(commit)
    }
}

pub fn additions(git: GitQuery, documents: &BTreeSet<String>) -> Partial<Additions> {
    // With no path, git would print every change to every file.
    if documents.is_empty() {
        return git.answer(Additions::default());
    }
    let paths: Vec<&str> = documents.iter().map(String::as_str).collect();
    let log = git.log(&["-p", "-U0", "--no-renames"], &paths);
    let mut additions: Vec<_> = commits(&log)
        .map(|(commit, patch)| (commit, added_lines(patch)))
        .collect();
    additions.reverse();
    git.answer(Additions(additions))
}

fn added_lines(patch: &str) -> String {
    let added: Vec<&str> = patch.lines().filter(|line| line.starts_with('+')).collect();
    added.join("\n")
}
