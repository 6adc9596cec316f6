//! A command that names a task. A document seldom says where it is run, so any folder will do.

use truth_observe::history::{Item, Version};
use truth_observe::{Pending, ask_all};
use truth_syntax::markdown::Wording;
use truth_syntax::paths;
use truth_syntax::tasks::{Invocation, Packages, Tool};

use super::path_clues::is_made_up;
use super::symbol::declared;
use crate::references::citation::DocumentKind;
use crate::references::decide::Clues;
use crate::references::edit::Edit;
use crate::references::look::{Look, complete};
use crate::references::presence::Gone;
use crate::references::reason::Reason;
use crate::references::target::{Citing, Fit, Held, Resolution, Target};
use crate::references::view::View;
use crate::references::{Presence, tasks};

/// Scripts that any project may have.
#[rustfmt::skip]
const USUAL_SCRIPTS: &[&str] = &[
    "dev", "build", "test", "lint", "start", "format", "typecheck", "check", "clean", "preview",
];

pub struct Task<'a> {
    citing: Citing<'a>,
    invocation: &'a Invocation,
    /// How it fares in the document's folder or one above it, where it comes closest to running.
    nearby: Presence,
}

impl<'a> Task<'a> {
    pub fn new(citing: Citing<'a>, invocation: &'a Invocation) -> Result<Self, Pending> {
        let today = citing.today;
        let root = &today.context.project.root;
        let look_in = |base| tasks::look(invocation, &root.join(base), today.context);
        let nearby = ask_all(today.bases().map(look_in))?
            .into_iter()
            .min_by_key(distance_from_running);
        Ok(Self {
            citing,
            invocation,
            nearby: nearby.unwrap_or(Presence::OutsideRoot),
        })
    }

    /// The task that is missing.
    fn deleted_item(&self) -> Item {
        let name = match &self.nearby {
            Presence::Gone(Gone {
                lacks_task: Some(name),
                ..
            }) => name,
            _ => &self.invocation.names[0],
        };
        Item::Task(self.invocation.tool, name.clone())
    }

    fn resolve_today(&self) -> Look<Resolution> {
        let context = self.citing.today.context;
        let (presence, fit) = match self.nearby.clone() {
            gone @ Presence::Gone(_) => (
                tasks::look_elsewhere(self.invocation, context)?.unwrap_or(gone),
                Fit::Likely,
            ),
            nearby => (nearby, Fit::Exact),
        };
        Ok(match presence {
            Presence::There(sighting) => {
                let files = Vec::from_iter(
                    sighting
                        .files
                        .iter()
                        .map(|file| self.citing.today.path_of(file)),
                );
                let is_named = fit == Fit::Likely && self.names_folder_of(&files)?;
                Resolution::among(
                    files.iter().map(String::as_str),
                    if is_named { Fit::Exact } else { fit },
                )
            }
            Presence::Gone(_) => Resolution::Missing,
            Presence::Unseen(error) if error.is_failure() || self.is_surely_task() => {
                return Err(error.into());
            }
            Presence::Unseen(_) => Resolution::Missing,
            Presence::Ambiguous { why, .. } => Resolution::NoClaim(Reason::Ambiguous(why)),
            Presence::OutsideRoot => Resolution::NoClaim(Reason::OutsideProject),
        })
    }

    fn resolve_in_past(&self, view: &View) -> Look<Resolution> {
        let mut found = match declared(self.deleted_item(), self.citing, view)? {
            Resolution::Found(found) => found,
            other => return Ok(other),
        };
        let cd = paths::with_slashes(&self.invocation.folder);
        let starts: Vec<String> = view
            .bases()
            .filter_map(|base| paths::join(base, &cd))
            .collect();
        let is_nearby = |file: &String| {
            let names = self.invocation.tool.file_names();
            starts
                .iter()
                .any(|start| names.iter().any(|name| *file == paths::inside(start, name)))
        };
        if found.files.iter().any(is_nearby) {
            found.files.retain(is_nearby);
        } else if self.invocation.packages == Packages::Nearest
            && (self.has_usual_names() || !self.citing.is_about_project())
            && !self.names_folder_of(&found.files)?
        {
            // That some package or other had such a script is a coincidence.
            return Ok(Resolution::Missing);
        } else if let Resolution::Found(now) = self.resolve_today()? {
            let is_unchanged = |file: &String| {
                view.snapshot()
                    .is_some_and(|then| then.version(file) == Version::Unchanged)
            };
            found
                .files
                .extend(now.files.into_iter().filter(is_unchanged));
        }
        Ok(Resolution::Found(found))
    }

    fn names_folder_of(&self, files: &[String]) -> Look<bool> {
        self.citing
            .names_any_folder(files.iter().map(|file| paths::parent(file)))
    }

    fn has_usual_names(&self) -> bool {
        self.invocation
            .names
            .iter()
            .all(|name| USUAL_SCRIPTS.contains(&name.as_str()))
    }

    /// Whether the text shows it to be a task of this project, and no program or example.
    fn is_surely_task(&self) -> bool {
        let Self {
            citing, invocation, ..
        } = self;
        let is_script = self.has_usual_names()
            || citing.mention.text.contains(" run ")
            || invocation.names.iter().all(|name| name.contains(':'));
        let is_outside = invocation.folder.has_root() || invocation.folder.starts_with("~");
        citing.is_about_project()
            && !is_outside
            && citing.mention.wording == Wording::Plain
            && !invocation.may_be_plugin()
            && (!invocation.may_be_program || is_script)
            && !invocation
                .names
                .iter()
                .any(|name| is_made_up(name) || name.contains('/'))
    }

    fn no_claim(&self) -> Option<Reason> {
        let is_task_name = |name: &String| {
            let has_plain_characters = name
                .chars()
                .all(|char| char.is_alphanumeric() || "-_:./".contains(char));
            has_plain_characters
                && name.contains(char::is_alphabetic)
                && !name.ends_with([':', '.', '/'])
        };
        let is_variable = |text: &String| text.contains(['<', '{', '$', '[']);
        let has_variable = matches!(&self.invocation.packages, Packages::Selected(selectors) if selectors.iter().any(is_variable));
        let is_anywhere = self.invocation.packages == Packages::Nearest && self.has_usual_names();
        if has_variable || !self.invocation.names.iter().all(is_task_name) {
            Some(Reason::Pattern)
        } else {
            (self.citing.is_for_users() && !self.citing.is_in_readme() && is_anywhere)
                .then_some(Reason::ReadersOwn)
        }
    }
}

impl Target for Task<'_> {
    fn resolve(&self, view: &View) -> Look<Resolution> {
        match self.no_claim() {
            Some(reason) => Ok(Resolution::NoClaim(reason)),
            None if view.past.is_some() => self.resolve_in_past(view),
            None => self.resolve_today(),
        }
    }

    fn clues(&self, held: Option<&Held>) -> Look<Clues> {
        // A pattern rule may make a target that the file no longer names.
        let gap = match &self.nearby {
            Presence::Unseen(error) if held.is_some() => Some(error),
            _ => None,
        };
        let has_task_file = matches!(&self.nearby, Presence::Gone(gone) if !gone.lacks_task_file);
        let is_for_agent = self.citing.kind() == DocumentKind::Instructions;
        let clues = Clues {
            is_followed: (has_task_file || is_for_agent) && self.is_surely_task(),
            ..Clues::default()
        };
        complete(clues, gap)
    }

    fn describe(&self, held: Option<&Held>) -> Look<Gone> {
        let mut gone = match &self.nearby {
            Presence::Gone(gone) => gone.clone(),
            _ => Gone::new("cannot run", "no such task", None),
        };
        if let Some(held) = held {
            let item = self.deleted_item();
            if gone.lacks_task_file {
                gone.help = Some(format!(
                    "it used to be in `{}`",
                    held.view.name(held.file())
                ));
            }
            gone.note_rename(item.name(), held.deletion(item.clone())?);
        }
        // `npm test` is short for `npm run test`. The new name may have no short form, or be the tool's own command.
        if let [Edit::Name { old, new }] = &mut gone.edits[..]
            && matches!(self.invocation.tool, Tool::Package(_))
        {
            let words = self.citing.mention.text.split(' ');
            let words = Vec::from_iter(words.map(|word| {
                if word == old {
                    new.clone()
                } else {
                    word.to_owned()
                }
            }));
            let renamed = Invocation::of(&words, &self.invocation.folder);
            if !renamed.is_some_and(|renamed| renamed.names.contains(new)) {
                *new = format!("run {new}");
            }
        }
        Ok(gone)
    }
}

/// The closest to running says the most: it runs, it may, its file lacks it, there is no file.
fn distance_from_running(presence: &Presence) -> u8 {
    match presence {
        Presence::There(_) => 0,
        Presence::Unseen(error) if error.is_failure() => 1,
        Presence::Unseen(_) | Presence::Ambiguous { .. } => 2,
        Presence::Gone(gone) if !gone.lacks_task_file => 3,
        Presence::Gone(_) | Presence::OutsideRoot => 4,
    }
}
