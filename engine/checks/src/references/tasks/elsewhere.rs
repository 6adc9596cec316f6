//! Whether a command would run in any folder of the project.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use truth_observe::{Observed, Pending, ask_all};
use truth_syntax::paths;
use truth_syntax::tasks::{Invocation, Packages, Tool};

use super::offer::{Extras, Offer};
use super::task_file::{self, Found};
use super::{justfile, makefile, runners, scripts};
use crate::claim::Context;
use crate::references::{Presence, Sighting};

/// All of one tool's task files together, so that no command has to go through each of them.
#[derive(Default)]
struct Index {
    folders_by_task: HashMap<String, Vec<PathBuf>>,
    extras: Extras,
}

/// `None` if the command surely runs nowhere.
pub fn look_elsewhere(
    invocation: &Invocation,
    context: &Context,
) -> Result<Option<Presence>, Pending> {
    // A command that says which packages it means is not moved to another.
    if invocation.packages != Packages::Nearest {
        return Ok(None);
    }
    let tool = invocation.tool;
    let index = context.cached(tool.file_name(), || index_of(tool, context).map(Arc::new))?;
    let folders_with = |name: &String| {
        index
            .folders_by_task
            .get(name)
            .map_or(&[][..], Vec::as_slice)
    };
    let Some(rarest) = invocation
        .names
        .iter()
        .min_by_key(|name| folders_with(name).len())
    else {
        return Ok(None);
    };

    let without_cd = Invocation {
        folder: PathBuf::new(),
        ..invocation.clone()
    };
    let look_in = |folder: &PathBuf| super::look(&without_cd, folder, context);
    let (mut files, mut doubt) = (Vec::new(), None);
    for presence in ask_all(folders_with(rarest).iter().map(look_in))? {
        match presence {
            Presence::There(sighting) => files.extend(sighting.files),
            Presence::Gone(_) | Presence::OutsideRoot => {}
            may_run => doubt = doubt.or(Some(may_run)),
        }
    }
    if !files.is_empty() {
        return Ok(Some(Presence::There(Sighting {
            files,
            ..Sighting::default()
        })));
    }
    Ok(doubt.or_else(|| index.extras.look(rarest, invocation.may_be_program)))
}

fn index_of(tool: Tool, context: &Context) -> Result<Index, Pending> {
    let mut folders = BTreeSet::new();
    for name in tool.file_names() {
        let depth = name.split('/').count();
        for file in task_file::everywhere(paths::file_name(name), context)? {
            let is_task_file = depth == 1 || file.ends_with(name);
            folders.extend(
                file.ancestors()
                    .nth(depth)
                    .filter(|_| is_task_file)
                    .map(Path::to_owned),
            );
        }
    }
    let offers = ask_all(folders.iter().map(|folder| offer_in(folder, tool, context)))?;

    let mut index = Index::default();
    for (folder, offer) in folders.into_iter().zip(offers) {
        match offer {
            Observed::Seen(Some(offer)) => {
                for name in offer.names.iter() {
                    let folders = index.folders_by_task.entry(name.to_owned()).or_default();
                    folders.push(folder.clone());
                }
                index.extras.merge(&offer.extras);
            }
            Observed::Seen(None) => {}
            Observed::Unseen(error) => index.extras.add_gap(error),
        }
    }
    Ok(index)
}

fn offer_in(folder: &Path, tool: Tool, context: &Context) -> Result<Found<Arc<Offer>>, Pending> {
    match tool {
        Tool::Make => makefile::offer(&[], folder, context),
        Tool::Just => justfile::offer(folder, context),
        Tool::Package(_) => scripts::offer(folder, context),
        Tool::Runner(runner) => runners::offer(runner, folder, context),
    }
}
