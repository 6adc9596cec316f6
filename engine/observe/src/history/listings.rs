//! The tasks or the headings in each version of a file. Many questions share one parse.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use truth_syntax::markdown::Anchors;
use truth_syntax::paths;
use truth_syntax::tasks::Tool;

use super::changes::Version;
use crate::threads::lock;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Listed {
    /// Whose tasks are listed. With none, the headings are.
    pub tool: Option<Tool>,
    pub file: String,
    /// `None` stands for the file as it is today.
    pub version: Option<Version>,
}

pub enum Listing {
    Tasks(HashSet<String>),
    Anchors(Anchors),
}

impl Listing {
    pub fn of(tool: Option<Tool>, file: &str, text: &str) -> Self {
        match tool {
            Some(tool) => Self::Tasks(
                tool.tasks_in(paths::file_name(file), text)
                    .into_iter()
                    .collect(),
            ),
            None => Self::Anchors(Anchors::of(text)),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        match self {
            Self::Tasks(tasks) => tasks.contains(name),
            Self::Anchors(anchors) => anchors.has_on_site(name),
        }
    }
}

#[derive(Default)]
pub struct Listings(Mutex<HashMap<Listed, Arc<Listing>>>);

impl Listings {
    /// A read that fails is not kept, so that each question learns of the failure.
    pub fn get(
        &self,
        listed: Listed,
        read: impl FnOnce() -> Option<String>,
    ) -> Option<Arc<Listing>> {
        if let Some(known) = lock(&self.0).get(&listed) {
            return Some(known.clone());
        }
        let listing = Arc::new(Listing::of(listed.tool, &listed.file, &read()?));
        lock(&self.0).insert(listed, listing.clone());
        Some(listing)
    }
}
