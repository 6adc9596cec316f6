//! The scripts of a `package.json`, as npm, pnpm, yarn and bun run them.

use std::path::Path;
use std::sync::Arc;

use truth_observe::{ObserveError, Observed, Pending, ask_all};
use truth_syntax::tasks::{Invocation, Manager, Package, Packages};

use super::nothing_to_run;
use super::offer::{Extras, Offer};
use super::task_file::{self, Found};
use super::workspaces::{Selection, Workspaces};
use crate::claim::Context;
use crate::references::Presence;

pub const FILE_NAME: &str = "package.json";

pub struct PackageFile {
    pub package: Package,
    pub offer: Arc<Offer>,
}

impl PackageFile {
    pub fn folder(&self) -> &Path {
        self.offer.file.parent().unwrap_or(&self.offer.file)
    }
}

pub fn look(
    invocation: &Invocation,
    manager: Manager,
    folder: &Path,
    context: &Context,
) -> Result<Found<Presence>, Pending> {
    let packages = match packages_of(invocation, manager, folder, context)? {
        Observed::Seen(Selection::Of(packages)) => packages,
        Observed::Seen(Selection::NoMatch(selector)) => {
            let lack = format!("no workspace package `{selector}`");
            return Ok(Observed::Seen(Some(nothing_to_run(lack))));
        }
        Observed::Seen(Selection::NoMember(selector)) => {
            return Ok(Observed::Seen(Some(Presence::Ambiguous {
                why: format!("the package `{selector}` is not in this folder's workspace"),
                help: "add it to the workspace, or claim the command with the `cd` that it needs",
            })));
        }
        Observed::Unseen(error) => return Ok(Observed::Unseen(error)),
    };
    let look_in = |package: &Arc<PackageFile>| look_in(package, invocation, manager, context);
    let presences = ask_all(packages.iter().map(look_in))?.into_iter();
    // npm fails if any package lacks the script, and the others only if all do.
    let decides = |presence: &Presence| presence.is_there() != (manager == Manager::Npm);
    Ok(Observed::Seen(
        presences.min_by_key(|presence| !decides(presence)),
    ))
}

/// A file that is not valid JSON offers nothing. Templates have many of these.
pub fn offer(folder: &Path, context: &Context) -> Result<Found<Arc<Offer>>, Pending> {
    Ok(if_valid(&folder.join(FILE_NAME), context)?.map(|file| Some(file?.offer.clone())))
}

pub fn if_valid(path: &Path, context: &Context) -> Result<Found<Arc<PackageFile>>, Pending> {
    Ok(task_file::read(path, context)?.map(|text| parse(path, text?, context).ok()))
}

fn packages_of(
    invocation: &Invocation,
    manager: Manager,
    folder: &Path,
    context: &Context,
) -> Result<Observed<Selection>, Pending> {
    if invocation.packages == Packages::Nearest {
        return nearest(folder, context);
    }
    let workspaces = match Workspaces::around(folder, manager, context)? {
        Observed::Seen(workspaces) => workspaces,
        Observed::Unseen(error) => return Ok(Observed::Unseen(error)),
    };
    match &invocation.packages {
        Packages::Selected(selectors) => Ok(workspaces.select(selectors, folder)),
        Packages::All => Ok(workspaces.all()),
        Packages::Root | Packages::Nearest => nearest(&workspaces.root, context),
    }
}

fn nearest(folder: &Path, context: &Context) -> Result<Observed<Selection>, Pending> {
    let file = task_file::first(&task_file::upwards(folder, context), &[FILE_NAME], context)?;
    Ok(file.and_then(|file| {
        let parsed = file.map(|file| parse(&file.path, file.text, context));
        Observed::from(parsed.transpose()).map(|package| Selection::Of(Vec::from_iter(package)))
    }))
}

fn look_in(
    file: &PackageFile,
    invocation: &Invocation,
    manager: Manager,
    context: &Context,
) -> Result<Presence, Pending> {
    let mut missing = Vec::new();
    for name in &invocation.names {
        if !file.offer.names.contains(name) && !is_built_in(name, file, manager, context)? {
            missing.push(name.as_str());
        }
    }
    Ok(file.offer.look(
        missing,
        invocation.tool,
        invocation.may_be_program,
        context.project,
    ))
}

/// Whether the manager has a default for a script that the package lacks.
fn is_built_in(
    name: &str,
    file: &PackageFile,
    manager: Manager,
    context: &Context,
) -> Result<bool, Pending> {
    match (manager, name) {
        (Manager::Npm, "env") => Ok(true),
        (Manager::Npm, "restart") if file.offer.names.contains("start") => Ok(true),
        (Manager::Npm, "start" | "restart") | (Manager::Pnpm, "start") => {
            let server = context.files.paths.get(&file.folder().join("server.js"))?;
            Ok(matches!(server, Observed::Seen(Some(_))))
        }
        _ => Ok(false),
    }
}

fn parse(path: &Path, text: &str, context: &Context) -> Result<Arc<PackageFile>, ObserveError> {
    context.cached(path.to_owned(), || {
        let package = Package::parse(text).map_err(|error| {
            let name = context.project.name(path);
            ObserveError::failed(format!("`{name}` is not valid JSON: {error}"))
        })?;
        let offer = Offer {
            file: path.to_owned(),
            names: package.scripts.iter().cloned().collect(),
            extras: Extras {
                providers: package.providers(),
                ..Extras::default()
            },
            ..Offer::default()
        };
        Ok(Arc::new(PackageFile {
            package,
            offer: Arc::new(offer),
        }))
    })
}
