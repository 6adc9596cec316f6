//! The tasks of poe, Task, mise, cargo, Composer and Deno.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use truth_observe::{ObserveError, Observed, Pending};
use truth_syntax::document::SyntaxError;
use truth_syntax::paths;
use truth_syntax::tasks::{
    Invocation, MISE_TASK_FOLDERS, Runner, TaskInclude, TaskList, mise_script_aliases,
};

use super::offer::{Offer, unreadable_without_running};
use super::task_file::{self, Found, MAX_FILES};
use crate::claim::Context;
use crate::references::Presence;

pub fn look(
    invocation: &Invocation,
    runner: Runner,
    folder: &Path,
    context: &Context,
) -> Result<Found<Presence>, Pending> {
    let names = invocation.names.iter().map(String::as_str);
    let look_in = |offer: Arc<Offer>| offer.look(names, invocation.tool, false, context.project);
    Ok(offer(runner, folder, context)?.map(|offer| offer.map(look_in)))
}

/// The tasks that the runner finds when it starts in this folder.
pub fn offer(
    runner: Runner,
    folder: &Path,
    context: &Context,
) -> Result<Found<Arc<Offer>>, Pending> {
    context.cached((runner, folder.to_owned()), || {
        let mut collector = Collector {
            runner,
            context,
            files: Vec::new(),
            names: Vec::new(),
            offer: Offer::default(),
        };
        collector.read_from(folder)?;
        Ok(collector.finish())
    })
}

struct Collector<'a> {
    runner: Runner,
    context: &'a Context<'a>,
    /// The files that were read, in order.
    files: Vec<PathBuf>,
    names: Vec<String>,
    offer: Offer,
}

impl Collector<'_> {
    fn read_from(&mut self, start: &Path) -> Result<(), Pending> {
        let habits = self.runner.habits();
        let folders = task_file::upwards(start, self.context);
        let candidates = folders.iter().flat_map(|folder| {
            habits
                .files
                .iter()
                .map(move |name| (*folder, folder.join(name)))
        });
        // All are asked for first, so that they share one round.
        self.context
            .files
            .texts
            .get_all(candidates.clone().map(|(_, file)| file))?;
        for (folder, file) in candidates {
            if self.read_file(&file, folder, "", false)? && !habits.reads_all {
                break;
            }
        }
        if self.runner == Runner::Mise {
            for folder in folders {
                for name in MISE_TASK_FOLDERS {
                    self.read_scripts(&folder.join(name))?;
                }
            }
        }
        Ok(())
    }

    /// Returns whether it is a file of this runner. Its includes start from `folder`.
    fn read_file(
        &mut self,
        file: &Path,
        folder: &Path,
        prefix: &str,
        is_included: bool,
    ) -> Result<bool, Pending> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let invalid = |error: SyntaxError| {
            ObserveError::failed(error.message).reading(self.context.project.name(file))
        };
        let root = match task_file::read(file, self.context)? {
            Observed::Seen(None) => return Ok(false),
            Observed::Seen(Some(text)) => Runner::parse(&name, text).map_err(invalid),
            Observed::Unseen(error) => Err(error),
        };
        let list = match root {
            Ok(root) if is_included && self.runner == Runner::Mise => {
                Some(TaskList::of_mise_include(&root))
            }
            Ok(root) => self.runner.tasks_in(&name, &root),
            Err(error) => {
                self.offer.extras.add_gap(error);
                Some(TaskList::default())
            }
        };
        let Some(list) = list else {
            return Ok(false);
        };
        self.files.push(file.to_owned());
        self.add(&list.names, prefix);
        if list.is_open || self.files.len() > MAX_FILES {
            let cause = format!(
                "`{}` includes tasks that only its runner can find",
                self.context.project.name(file)
            );
            self.offer.extras.add_gap(unreadable_without_running(cause));
        }
        for include in &list.includes {
            if self.files.len() <= MAX_FILES {
                self.read_include(include, folder, prefix)?;
            }
        }
        Ok(true)
    }

    fn read_include(
        &mut self,
        include: &TaskInclude,
        from: &Path,
        outer_prefix: &str,
    ) -> Result<(), Pending> {
        let path = paths::resolve(from, &include.path);
        let info = self.context.files.paths.get(&path)?;
        let is_folder = matches!(info, Observed::Seen(Some(info)) if info.is_folder);
        let candidates = match self.runner {
            Runner::Mise if is_folder => return self.read_scripts(&path),
            _ if is_folder => self
                .runner
                .habits()
                .files
                .iter()
                .map(|name| path.join(name))
                .collect(),
            _ => vec![path],
        };
        for prefix in &include.prefixes {
            let prefix = format!("{outer_prefix}{prefix}");
            for file in &candidates {
                if self.read_file(file, file.parent().unwrap_or(from), &prefix, true)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// mise names a script by its path, with `:` for `/`, and with or without its extension.
    fn read_scripts(&mut self, folder: &Path) -> Result<(), Pending> {
        let root = &self.context.project.root;
        let from_root = paths::relative(folder, root);
        let scripts = self.context.files.tree.get(&())?.under(&from_root);
        let texts = self
            .context
            .files
            .texts
            .get_all(scripts.iter().map(|script| root.join(script)))?;
        for (script, text) in scripts.iter().zip(texts) {
            let name = script[from_root.len()..]
                .trim_start_matches('/')
                .replace('/', ":");
            let stem = name
                .rsplit_once('.')
                .map_or(name.as_str(), |(stem, _)| stem);
            self.names
                .extend([stem.trim_end_matches(":_default"), &name].map(str::to_owned));
            match text {
                Observed::Seen(text) => {
                    let aliases = mise_script_aliases(text.as_deref().unwrap_or_default());
                    self.names.extend(aliases.map(str::to_owned));
                }
                Observed::Unseen(error) => self.offer.extras.add_gap(error.reading(script)),
            }
        }
        if !scripts.is_empty() {
            self.files.push(folder.to_owned());
        }
        Ok(())
    }

    fn add(&mut self, names: &[String], prefix: &str) {
        for name in names {
            let full_name = format!("{prefix}{name}");
            // A namespace alone runs its default task.
            self.names
                .extend(full_name.strip_suffix(":default").map(str::to_owned));
            if name.contains('*') {
                self.offer.extras.patterns.insert(full_name);
            } else {
                self.names.push(full_name);
            }
        }
    }

    fn finish(self) -> Found<Arc<Offer>> {
        let offer = |file| Offer {
            file,
            names: self.names.into_iter().collect(),
            ..self.offer
        };
        Observed::Seen(self.files.into_iter().next().map(offer).map(Arc::new))
    }
}
