//! The paths from the root that a cited path may mean.

use indexmap::IndexSet;
use truth_observe::{ObserveError, Observed, Partial, Pending};
use truth_syntax::agents::{self, PLUGIN_MARK};
use truth_syntax::markdown::{PathForm, Start};
use truth_syntax::{glob, paths};

use super::path::CitedPath;
use super::tail::join;
use super::{Genre, drawing};

impl CitedPath<'_> {
    /// The most likely first.
    pub fn places(&self, bases: &[String]) -> Vec<String> {
        let starts = match self.form {
            PathForm::Drawn(entries) => {
                let place = drawing::place(self.tail(), entries, bases, self.tree, self.context);
                return Vec::from_iter(place);
            }
            PathForm::Url(_) => vec![String::new()],
            PathForm::Link if self.path.starts_with('/') => vec![String::new()],
            PathForm::Link => bases.iter().take(1).cloned().collect(),
            PathForm::Behind(start) => self.folders_behind(*start, bases),
            _ => self.folders_after_cd(bases),
        };
        let root = paths::with_slashes(&self.context.project.root);
        let path = self.path.strip_prefix(&root).unwrap_or(self.path);
        let places: IndexSet<String> = starts
            .iter()
            .filter_map(|start| join(start, path))
            .collect();
        places.into_iter().collect()
    }

    fn folders_after_cd(&self, bases: &[String]) -> Vec<String> {
        let mut starts = Vec::new();
        let cd = paths::with_slashes(self.folder);
        if !cd.is_empty() {
            let after_cd = bases.iter().filter_map(|base| join(base, &cd));
            starts.extend(after_cd.filter(|folder| self.tree.has(folder)));
        }
        starts.extend_from_slice(bases);
        starts
    }

    /// There is none where the variable stands for a folder of the reader's.
    fn folders_behind(&self, start: Start, bases: &[String]) -> Vec<String> {
        let document = self
            .claim
            .document(self.context.project)
            .unwrap_or_default();
        match start {
            Start::Plugin => Vec::from_iter(self.nearest_with(PLUGIN_MARK, bases).cloned()),
            Start::Skill => Vec::from_iter(self.skill_folder(bases).cloned()),
            Start::Project => match agents::loaded_as(&document) {
                Some((_, folder)) if !document.contains(PLUGIN_MARK) => {
                    vec![folder.to_owned(), String::new()]
                }
                _ if self.nearest_with(PLUGIN_MARK, bases).is_some() => Vec::new(),
                _ if self.citation.genre == Genre::Guide => Vec::new(),
                _ => vec![String::new()],
            },
        }
    }

    pub fn skill_folder<'b>(&self, bases: &'b [String]) -> Option<&'b String> {
        self.nearest_with("SKILL.md", bases)
    }

    fn nearest_with<'b>(&self, name: &str, bases: &'b [String]) -> Option<&'b String> {
        bases
            .iter()
            .find(|base| self.tree.has(&paths::inside(base, name)))
    }

    pub fn first_that_exists<'p>(
        &self,
        places: &'p [String],
    ) -> Result<Partial<Option<&'p String>>, Pending> {
        if let Some(place) = places.iter().find(|place| self.tree.has(place)) {
            return Ok(Partial::complete(Some(place)));
        }
        // What git ignores is not in the tree, nor is what lies behind a link.
        let root = &self.context.project.root;
        let infos = self
            .context
            .files
            .paths
            .get_all(places.iter().map(|place| root.join(place)))?;
        let mut gaps = Vec::new();
        for (place, info) in places.iter().zip(infos) {
            match info {
                Observed::Seen(Some(_)) => return Ok(Partial::complete(Some(place))),
                Observed::Seen(None) => {}
                Observed::Unseen(error) => gaps.push(error.clone()),
            }
        }
        Ok(Partial::new(None, ObserveError::worst(gaps)))
    }

    /// A pattern with no folder in it, such as `*.rs`, is about no place in particular.
    pub fn first_match(&self, pattern: &str) -> Option<&String> {
        if !pattern.contains('/') {
            return None;
        }
        let first_wildcard = pattern.find(['*', '{', '['])?;
        let files = self.tree.under(paths::parent(&pattern[..=first_wildcard]));
        let needed = glob::longest_literal(pattern);
        let mut candidates = files.iter().filter(|file| file.contains(needed)).peekable();
        candidates.peek()?;
        let matcher = glob::compile(pattern).ok()?;
        candidates.find(|file| matcher.is_match(file) || matcher.is_match(paths::parent(file)))
    }
}
