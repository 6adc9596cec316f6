//! Judges a rule by running its script on the real project and host.

use std::path::PathBuf;
use std::sync::Arc;

use truth_checks::claim::{Announcements, Check, Context};
use truth_checks::route::BodyNeeds;
use truth_model::judgement::Judgement;
use truth_observe::workspace::Project;
use truth_observe::{Pending, ask_all};

use super::lists;
use crate::rule::Rule;
use crate::world::lists::HostList;
use crate::world::{ProjectFiles, Variables, World};

pub struct RuleClaim {
    pub rule: Rule,
    /// The folder of the manifest that declares it.
    pub folder: PathBuf,
}

/// The files that the rules of one run share, so that each is read and parsed once.
#[derive(Default)]
struct SharedFiles(Option<Arc<ProjectFiles>>);

impl Check for RuleClaim {
    fn announce(&self, announcements: &mut Announcements, project: &Project, is_selected: bool) {
        if is_selected && self.rule.script.mentions(HostList::Claims.function()) {
            announcements.get_or_default::<BodyNeeds>().is_for_rules = true;
        }
        let SharedFiles(files) = announcements.get_or_default();
        files.get_or_insert_with(|| Arc::new(ProjectFiles::of(project)));
    }

    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let is_mentioned = |list: &HostList| self.rule.script.mentions(list.function());
        let observe = |list| Ok((list, lists::observe(list, &self.folder, context)?));
        let lists = ask_all(HostList::ALL.into_iter().filter(is_mentioned).map(observe))?;
        let world = World {
            files: shared_files(context),
            folder: self.folder.clone(),
            variables: Variables::Shell,
            lists: lists.into_iter().collect(),
        };
        let project = context.project;
        Ok(self
            .rule
            .run(&world, &project.folder, &project.cancellation))
    }

    fn is_static(&self) -> bool {
        self.rule.is_static()
    }
}

fn shared_files(context: &Context) -> Arc<ProjectFiles> {
    match context.announcements.get() {
        Some(SharedFiles(Some(files))) => files.clone(),
        _ => Arc::new(ProjectFiles::of(context.project)),
    }
}
