//! The tasks that one file offers, and whether a name is among them.

use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::IndexSet;
use truth_model::dictionary::Dictionary;
use truth_observe::ObserveError;
use truth_observe::threads::OnceMap;
use truth_observe::workspace::Project;
use truth_syntax::tasks::{Tool, program_stem};
use truth_syntax::wildcard;

use crate::references::Presence;
use crate::references::presence::Gone;

#[derive(Default)]
pub struct Offer {
    pub file: PathBuf,
    pub names: Dictionary,
    pub extras: Extras,
    /// A manual may run one missing task hundreds of times.
    pub suggestions: OnceMap<String, String>,
}

/// What else may run, beside the tasks that are named.
#[derive(Default)]
pub struct Extras {
    /// Make's pattern rules and computed targets, as wildcards.
    pub patterns: IndexSet<String>,
    /// The dependency that may install each program, by the program's stem.
    pub providers: HashMap<String, String>,
    /// Why there may be tasks of any name.
    pub gap: Option<ObserveError>,
}

/// A gap for what only the tool itself could work out.
pub fn unreadable_without_running(cause: impl Into<String>) -> ObserveError {
    ObserveError::unavailable(cause).with_remedy("name it in the file itself, or skip the claim")
}

impl Offer {
    /// The first of the names that is not offered decides.
    pub fn look<'n>(
        &self,
        names: impl IntoIterator<Item = &'n str>,
        tool: Tool,
        may_be_program: bool,
        project: &Project,
    ) -> Presence {
        let file = project.name(&self.file);
        let mut doubt = None;
        for name in names.into_iter().filter(|name| !self.names.contains(name)) {
            match self.extras.look(name, may_be_program) {
                Some(presence) => doubt = doubt.or(Some(presence)),
                None => return self.lacks(name, tool, project),
            }
        }
        doubt.unwrap_or_else(|| Presence::in_file(file))
    }

    fn lacks(&self, name: &str, tool: Tool, project: &Project) -> Presence {
        let noun = tool.noun();
        let gone = Gone::new(
            format!(
                "cannot run: `{}` has no {noun} `{name}`",
                project.name(&self.file)
            ),
            format!("no such {noun}"),
            (!self.names.is_empty()).then(|| {
                self.suggestions
                    .get(name.to_owned(), || self.names.suggest(name))
            }),
        );
        Presence::Gone(Gone {
            lacks_task: Some(name.to_owned()),
            ..gone
        })
    }
}

impl Extras {
    /// Why a name that no task has may run all the same, if it may.
    pub fn look(&self, name: &str, may_be_program: bool) -> Option<Presence> {
        if may_be_program && let Some(dependency) = self.providers.get(program_stem(name)) {
            return Some(Presence::Ambiguous {
                why: format!("it may be a program of the dependency `{dependency}`"),
                help: "give it a script of its own, or skip the claim",
            });
        }
        if let Some(gap) = &self.gap {
            return Some(Presence::Unseen(gap.clone()));
        }
        let mut patterns = self.patterns.iter();
        let is_matched = patterns.any(|pattern| wildcard::matches(pattern, name));
        let cause = "a pattern rule or a computed target may make it";
        is_matched.then(|| Presence::Unseen(unreadable_without_running(cause)))
    }

    pub fn add_gap(&mut self, gap: ObserveError) {
        self.gap = ObserveError::worst(self.gap.take().into_iter().chain([gap]));
    }

    pub fn merge(&mut self, other: &Self) {
        self.patterns.extend(other.patterns.iter().cloned());
        self.providers.extend(other.providers.clone());
        if let Some(gap) = &other.gap {
            self.add_gap(gap.clone());
        }
    }
}
