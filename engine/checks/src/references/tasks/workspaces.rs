//! The packages of a monorepo, and which of them a command selects.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use truth_observe::{ObserveError, Observed, Pending, ask_all};
use truth_syntax::tasks::{Manager, Members};
use truth_syntax::{paths, wildcard};

use super::scripts::{self, FILE_NAME, PackageFile};
use super::task_file::{self, Found};
use crate::claim::Context;

const PNPM_FILE: &str = "pnpm-workspace.yaml";

pub enum Selection {
    Of(Vec<Arc<PackageFile>>),
    /// No package of the project has this name or folder.
    NoMatch(String),
    /// One has, but it is outside this workspace.
    NoMember(String),
}

pub struct Workspaces {
    pub root: PathBuf,
    members: PackageSet,
    outsiders: PackageSet,
    /// Whether a command for all packages runs in the root's too.
    has_root_among_all: bool,
    /// Why there may be more packages.
    gap: Option<ObserveError>,
}

#[derive(Default)]
struct PackageSet {
    packages: Vec<Arc<PackageFile>>,
    /// By the package's name, with and without its scope.
    by_name: HashMap<String, Vec<Arc<PackageFile>>>,
}

impl Workspaces {
    /// The workspace that a folder is in. Outside one, every package of the project counts.
    pub fn around(
        folder: &Path,
        manager: Manager,
        context: &Context,
    ) -> Result<Observed<Arc<Self>>, Pending> {
        let is_pnpm = manager == Manager::Pnpm;
        let mut root = (folder, None);
        for above in task_file::upwards(folder, context) {
            match declared_members(above, is_pnpm, context)? {
                Observed::Seen(None) => {}
                Observed::Seen(members) => {
                    root = (above, members);
                    break;
                }
                Observed::Unseen(error) => return Ok(Observed::Unseen(error)),
            }
        }
        let (root, members) = root;
        let key = (root.to_owned(), is_pnpm);
        let workspaces =
            context.cached(key, || Self::read(root, members, context).map(Arc::new))?;
        Ok(Observed::Seen(workspaces))
    }

    fn read(root: &Path, members: Option<Members>, context: &Context) -> Result<Self, Pending> {
        let paths = task_file::everywhere(FILE_NAME, context)?;
        let files = ask_all(paths.iter().map(|path| scripts::if_valid(path, context)))?;
        let unlisted = &context.files.tree.get(&())?.unlisted;
        let mut gaps = Vec::from_iter(context.project.gap_in(unlisted));
        let has_root_among_all = members.is_none();
        let is_member = members.map(Members::into_test);
        let mut members = PackageSet::default();
        let mut outsiders = PackageSet::default();
        for file in files {
            match file {
                Observed::Seen(Some(file)) => {
                    let folder = paths::relative(file.folder(), root);
                    let is_inside = file.folder() == root
                        || is_member
                            .as_ref()
                            .is_none_or(|is_member| is_member(&folder));
                    if is_inside {
                        &mut members
                    } else {
                        &mut outsiders
                    }
                    .add(file);
                }
                Observed::Seen(None) => {}
                Observed::Unseen(error) => gaps.push(error),
            }
        }
        Ok(Self {
            root: root.to_owned(),
            members,
            outsiders,
            has_root_among_all,
            gap: ObserveError::worst(gaps),
        })
    }

    pub fn all(&self) -> Observed<Selection> {
        if let Some(gap) = &self.gap {
            return Observed::Unseen(gap.clone());
        }
        let counts =
            |file: &&Arc<PackageFile>| self.has_root_among_all || file.folder() != self.root;
        let packages = self.members.packages.iter().filter(counts);
        Observed::Seen(Selection::Of(packages.cloned().collect()))
    }

    /// A selector is a name, or a path from `folder`.
    pub fn select(&self, selectors: &[String], folder: &Path) -> Observed<Selection> {
        let mut selected = Vec::new();
        for selector in selectors {
            // What an exclusion or a git range leaves is not worked out.
            if selector.starts_with('!') || selector.contains('[') {
                return self.all();
            }
            let matching = self.members.matching(selector, folder);
            if matching.is_empty() {
                return self.without_match(selector, folder);
            }
            selected.extend(matching);
        }
        Observed::Seen(Selection::Of(selected))
    }

    fn without_match(&self, selector: &str, folder: &Path) -> Observed<Selection> {
        match &self.gap {
            Some(gap) => Observed::Unseen(gap.clone()),
            None if self.outsiders.matching(selector, folder).is_empty() => {
                Observed::Seen(Selection::NoMatch(selector.to_owned()))
            }
            None => Observed::Seen(Selection::NoMember(selector.to_owned())),
        }
    }
}

impl PackageSet {
    fn add(&mut self, file: Arc<PackageFile>) {
        let name = file.package.name.as_str();
        for name in [name, paths::file_name(name)] {
            self.by_name
                .entry(name.to_owned())
                .or_default()
                .push(file.clone());
        }
        self.packages.push(file);
    }

    fn matching(&self, selector: &str, folder: &Path) -> Vec<Arc<PackageFile>> {
        let selector = selector
            .trim_start_matches("...")
            .trim_end_matches("...")
            .trim_matches(['^', '{', '}']);
        if let Some(named) = self.by_name.get(selector) {
            return named.clone();
        }
        let path = paths::normalize(&folder.join(selector));
        let path_pattern = paths::with_slashes(&path);
        let is_selected = |file: &&Arc<PackageFile>| {
            if !selector.contains('*') {
                // A folder stands for its own package, or for those directly in it.
                return file.folder() == path || file.folder().parent() == Some(&path);
            }
            wildcard::matches(selector, &file.package.name)
                || wildcard::matches(&path_pattern, &paths::with_slashes(file.folder()))
        };
        self.packages.iter().filter(is_selected).cloned().collect()
    }
}

/// The members that a workspace with its root in this folder declares.
fn declared_members(
    folder: &Path,
    is_pnpm: bool,
    context: &Context,
) -> Result<Found<Members>, Pending> {
    if is_pnpm {
        let text = task_file::read(&folder.join(PNPM_FILE), context)?;
        return Ok(text.map(|text| Members::of_pnpm(text?)));
    }
    let file = scripts::if_valid(&folder.join(FILE_NAME), context)?;
    Ok(file.map(|file| file?.package.members.clone()))
}
