//! A path, in any of its forms: in a code span, a command, a drawn tree, a link or an import.

use std::cell::Cell;
use std::path::Path;

use truth_observe::history::{CommitId, Item, Snapshot};
use truth_syntax::markdown::PathForm;
use truth_syntax::origin::Origin;
use truth_syntax::{agents, glob, paths};

use super::{link, path_clues, places, rewrite};
use crate::references::citation::DocumentKind;
use crate::references::decide::Clues;
use crate::references::look::{Look, yes_or_complete};
use crate::references::nearest::{self, nearest_path};
use crate::references::presence::Gone;
use crate::references::reason::Reason;
use crate::references::site;
use crate::references::target::{Citing, Fit, Found, Held, Resolution, Target};
use crate::references::view::View;

/// An import may leave these out.
#[rustfmt::skip]
const MODULE_EXTENSIONS: &[&str] =
    &["ts", "tsx", "js", "jsx", "py", "rs", "go", "rb", "php", "java", "kt", "lua", "vue", "md", "mdx"];

pub struct CitedPath<'a> {
    pub citing: Citing<'a>,
    pub path: &'a str,
    pub form: &'a PathForm,
    /// Where a `cd` before the path leads.
    pub folder: &'a Path,
    /// The path without what says where it starts.
    pub tail: &'a str,
    /// Whether a file of its name has come or gone, in the last batch of commits that was compared.
    has_changed_name: Cell<Option<(usize, bool)>>,
}

impl<'a> CitedPath<'a> {
    pub fn new(citing: Citing<'a>, path: &'a str, form: &'a PathForm, folder: &'a Path) -> Self {
        let marks = ["@site/", "@", "./", "../"];
        let tail = marks
            .iter()
            .fold(path, |path, mark| path.trim_start_matches(mark));
        let tail = tail.trim_matches('/');
        Self {
            citing,
            path,
            form,
            folder,
            tail,
            has_changed_name: Cell::new(None),
        }
    }

    pub fn is_link(&self) -> bool {
        matches!(self.form, PathForm::Link | PathForm::Url(_))
    }

    /// Whether a program goes to one place for it, and looks nowhere else.
    pub fn has_fixed_start(&self) -> bool {
        match self.form {
            PathForm::Import => self.citing.document.has_strict_imports,
            PathForm::Module => self.path.starts_with('.') || self.path.starts_with("@site/"),
            PathForm::Drawn(_) => true,
            PathForm::Snippet => false,
            form => form.is_followed(),
        }
    }

    /// The ways to write its file, of which only an import of code has several.
    fn spellings(&self, path: &str) -> Vec<String> {
        let is_module = match self.form {
            PathForm::Module => !paths::has_file_extension(path),
            _ => {
                !self.has_fixed_start()
                    && self.tail.contains('/')
                    && paths::extension(path).is_none()
            }
        };
        let extensions = MODULE_EXTENSIONS
            .iter()
            .filter(|_| is_module && !self.path.ends_with('/'));
        let with_extension = extensions.map(|extension| format!("{path}.{extension}"));
        // TypeScript is imported by the name that it is compiled to.
        let stem = path
            .strip_suffix(".js")
            .filter(|_| *self.form == PathForm::Module);
        let sources = stem
            .into_iter()
            .flat_map(|stem| ["ts", "tsx", "jsx"].map(|extension| format!("{stem}.{extension}")));
        std::iter::once(path.to_owned())
            .chain(with_extension)
            .chain(sources)
            .collect()
    }

    pub fn resolve_as_file(&self, view: &View) -> Look<Resolution> {
        let places = places::of(self, view);
        if places.is_empty() && self.has_fixed_start() {
            return Ok(match self.form {
                PathForm::Drawn(_) => Resolution::Missing,
                _ => Resolution::NoClaim(Reason::OutsideProject),
            });
        }
        if self.path.contains('*') {
            return Ok(self.first_match(&places, view));
        }
        let spelt: Vec<String> = places
            .iter()
            .flat_map(|place| self.spellings(place))
            .collect();
        // What a command runs is a file before it is a folder.
        let is_folder = |place: &str| view.files_under(place).next().is_some();
        let listed = spelt
            .iter()
            .filter(|place| view.has(place))
            .min_by_key(|place| *self.form == PathForm::Program && is_folder(place));
        let on_disk = match listed {
            Some(_) => None,
            None => {
                self.citing.ask_history_ahead();
                view.first_of(&places)?
            }
        };
        if let Some(place) = listed.or(on_disk) {
            let is_exact = self.has_fixed_start()
                || listed.is_none()
                || place.starts_with(&places[0])
                || self.is_from_home(place, view);
            return Ok(Resolution::at(
                place,
                if is_exact { Fit::Exact } else { Fit::Likely },
            ));
        }
        Ok(match self.has_fixed_start() {
            true => Resolution::Missing,
            false => self.by_tail(&places, view),
        })
    }

    /// Whether it starts where the document's readers work. The docs and an agent's rules have no
    /// code of their own beside them.
    fn is_from_home(&self, place: &str, view: &View) -> bool {
        let home = match agents::loaded_as(view.document) {
            Some((_, folder)) => folder,
            None if self.citing.kind() == DocumentKind::Guide && self.tail.contains('/') => "",
            None => return false,
        };
        place == paths::inside(home, self.tail)
    }

    /// The paths that end as this one does. Those in the document's own folder come first.
    fn by_tail(&self, places: &[String], view: &View) -> Resolution {
        let own_folder = paths::parent(view.document);
        let own_skill = places::skill_folder(view);
        let is_named = |skill: &str| {
            self.citing
                .line
                .split(['`', '/', '*'])
                .any(|word| word == skill)
        };
        let is_in_other_skill = |path: &str| {
            let skill = paths::folders_above(path)
                .find(|folder| view.has(&paths::inside(folder, "SKILL.md")));
            own_skill.is_some()
                && places::is_skill_resource(self.tail)
                && skill.is_some_and(|skill| !is_named(paths::file_name(skill)))
                && skill != own_skill
        };
        let mut namesakes: Vec<&str> = self
            .spellings(self.tail)
            .iter()
            .flat_map(|tail| view.with_tail(tail))
            .collect();
        // A skill's `src/index.ts` is the reader's, even if a package here has one.
        let is_readers_path = self.citing.kind() == DocumentKind::Skill
            && self.tail.contains('/')
            && path_clues::is_in_any_project(self.tail);
        namesakes.retain(|path| !is_in_other_skill(path) && !is_readers_path);
        // The folders that the reference names itself are no coincidence.
        let head = |path: &str| format!("{}_", &path[..path.len().saturating_sub(self.tail.len())]);
        let is_own = |path: &str| self.citing.may_mean(&head(path), view);
        let rank = |path: &&str| {
            (
                is_own(path),
                paths::is_within(path, own_folder),
                Origin::of(&head(path)) != Origin::Test,
            )
        };
        let Some(best @ (has_own, ..)) = namesakes.iter().map(rank).max() else {
            return Resolution::Missing;
        };
        if view.past.is_some() && !has_own {
            return Resolution::Missing;
        }
        namesakes.retain(|path| rank(path) == best);
        let has_folder =
            self.tail.contains('/') && places.iter().any(|place| view.has(paths::parent(place)));
        let may_have_been_at_place = has_folder && paths::has_file_extension(self.tail);
        Resolution::among(
            namesakes,
            if has_own && !may_have_been_at_place {
                Fit::Likely
            } else {
                Fit::Doubtful
            },
        )
    }

    fn first_match(&self, patterns: &[String], view: &View) -> Resolution {
        let first_match = |pattern: &String| {
            let first_wildcard = pattern.find(['*', '{', '['])?;
            let needed = glob::longest_literal(pattern);
            let files = view.files_under(paths::parent(&pattern[..=first_wildcard]));
            let mut candidates = files.filter(|file| file.contains(needed)).peekable();
            candidates.peek()?;
            let matcher = view
                .context
                .cached(pattern.clone(), || glob::compile(pattern).ok())?;
            candidates.find(|file| matcher.is_match(file) || matcher.is_match(paths::parent(file)))
        };
        let found = patterns.iter().find_map(first_match);
        // A pattern may start anywhere, too.
        let anywhere = || {
            view.past
                .is_none()
                .then(|| first_match(&format!("**/{}", self.tail)))?
        };
        Resolution::among(found.or_else(anywhere), Fit::Exact)
    }

    /// A hook that runs a file by its path fails unless the file is executable.
    fn cannot_run(&self, file: &str) -> Look<bool> {
        if *self.form
            != (PathForm::Hook {
                must_be_executable: true,
            })
        {
            return Ok(false);
        }
        let context = self.citing.today.context;
        let info = context.files.paths.get(&context.project.root.join(file))?;
        Ok(matches!(info.seen()?, Some(info) if info.is_executable == Some(false)))
    }

    fn did_you_mean(&self, place: &str) -> String {
        let today = self.citing.today;
        let name = match self.citing.document.path.parent() {
            // What is to be written in a link is the way from its document.
            Some(folder) if *self.form == PathForm::Link => {
                paths::relative(&today.context.project.root.join(place), folder)
            }
            _ => today.name(place),
        };
        format!("did you mean `{name}`?")
    }

    fn now_at(&self, old_place: &str, new_place: &str, help: String) -> Gone {
        Gone {
            edits: Vec::from_iter(rewrite::edit(self, old_place, new_place)),
            moved_to: Some(new_place.to_owned()),
            ..Gone::path(Some(help))
        }
    }

    fn describe_deletion(&self, held: &Held) -> Look<Gone> {
        let (today, old_place) = (self.citing.today, held.file());
        let Some(deletion) = held.deletion(Item::Path)? else {
            // The file is where it was, so it is the document or its site that has changed.
            let has_moved = held.view.document != today.document && today.has(old_place);
            return Ok(match has_moved {
                true => self.now_at(old_place, old_place, self.did_you_mean(old_place)),
                false if today.has(old_place) => link::not_served(self, old_place),
                false => Gone::path(None),
            });
        };
        let when = CommitId::when(deletion.commit);
        if let Some(new) = deletion.successor.as_ref().filter(|new| !new.is_guess) {
            return Ok(self.now_at(
                old_place,
                &new.path,
                format!("moved to `{}` {when}", today.name(&new.path)),
            ));
        }
        let guess = deletion.successor.iter().map(|new| &new.path);
        let replacement = guess
            .chain(&deletion.replacements)
            .find(|path| today.has(path))
            .cloned();
        Ok(Gone::path(Some(
            match replacement.or_else(|| nearest_path(old_place, today.tree)) {
                Some(nearest) => format!("removed {when}; {}", self.did_you_mean(&nearest)),
                None => format!("removed {when}"),
            },
        )))
    }

    fn describe_never_there(&self) -> Gone {
        let today = self.citing.today;
        let places = places::of(self, today);
        let Some(place) = path_clues::most_likely(&places, today) else {
            return Gone::path(None);
        };
        if self.is_link() && today.has(place) {
            return link::not_served(self, place);
        }
        // These are the same file, spelt in another letter case or from another folder.
        let in_other_case = nearest::in_other_case(place, today.tree).map(String::as_str);
        let is_from_document =
            self.tail.contains('/') && matches!(self.form, PathForm::Link | PathForm::Import);
        let namesake = match today.with_tail(self.tail)[..] {
            [only] if is_from_document => Some(only),
            _ => None,
        };
        let is_from_above = |path: &str| {
            today
                .bases()
                .any(|base| paths::inside(base, self.tail) == path)
        };
        // Only git's evidence may change what a program will run.
        let is_run = matches!(self.form, PathForm::Hook { .. } | PathForm::Program);
        match in_other_case.or(namesake) {
            Some(meant) if !is_run && (in_other_case.is_some() || is_from_above(meant)) => {
                self.now_at(place, meant, self.did_you_mean(meant))
            }
            Some(meant) => Gone::path(Some(self.did_you_mean(meant))),
            None => Gone::path(
                nearest_path(place, today.tree).map(|nearest| self.did_you_mean(&nearest)),
            ),
        }
    }
}

impl Target for CitedPath<'_> {
    fn resolve(&self, view: &View) -> Look<Resolution> {
        if let Some(reason) = path_clues::no_claim(self) {
            return Ok(Resolution::NoClaim(reason));
        }
        let resolution = match self.form {
            PathForm::Link => link::resolve(self, view)?,
            PathForm::Url(url) => link::resolve_url(self, url, view)?,
            _ => self.resolve_as_file(view)?,
        };
        Ok(match resolution {
            Resolution::Found(found)
                if view.past.is_none() && self.cannot_run(&found.files[0])? =>
            {
                Resolution::Missing
            }
            resolution => resolution,
        })
    }

    fn may_differ(&self, then: &View) -> bool {
        let is_address = self.is_link() && site::is_address(self.path);
        let has_moved = then.document != self.citing.today.document;
        let names = || self.spellings(paths::file_name(self.tail));
        // The commits of one batch agree on which names have come or gone.
        let has_changed = |snapshot: &Snapshot| match self.has_changed_name.get() {
            Some((batch, has_changed)) if batch == snapshot.batch() => has_changed,
            _ => {
                let has_changed = names()
                    .iter()
                    .any(|name| !snapshot.changed_named(name, then.tree).is_empty());
                self.has_changed_name
                    .set(Some((snapshot.batch(), has_changed)));
                has_changed
            }
        };
        is_address
            || self.path.contains('*')
            || self.tail.is_empty()
            || then.snapshot().is_some_and(has_changed)
            || (has_moved && names().iter().any(|name| !then.tree.named(name).is_empty()))
    }

    fn clues(&self, held: Option<&Held>) -> Look<Clues> {
        path_clues::of(self, held)
    }

    fn describe(&self, held: Option<&Held>) -> Look<Gone> {
        if let PathForm::Hook { .. } = self.form
            && let Resolution::Found(found) = self.resolve_as_file(self.citing.today)?
        {
            let name = self.citing.today.name(&found.files[0]);
            let help = format!(
                "run `chmod +x {name}` and commit that, or give the file to its interpreter"
            );
            return Ok(Gone::new(
                "is not executable, so it never runs",
                "not executable",
                Some(help),
            ));
        }
        match held {
            _ if self.path.contains('*') => {
                Ok(Gone::new("no longer matches a file", "no match", None))
            }
            Some(held) => {
                let (today, mut gone) = (self.citing.today, self.describe_deletion(held)?);
                if places::of(self, today).iter().any(|place| today.has(place))
                    && !today.has(held.file())
                {
                    gone.predicate =
                        format!("meant `{}`, which does not exist", today.name(held.file()));
                }
                Ok(gone)
            }
            None => Ok(self.describe_never_there()),
        }
    }

    fn means_the_same(&self, held: &Held, now: &Found) -> Look<bool> {
        let today = self.citing.today;
        if held.found.files.iter().any(|file| today.has(file)) {
            return Ok(true);
        }
        // A bare name is as right for a file that took the place of the old one.
        let is_bare = !self.tail.contains('/')
            && !places::of(self, &held.view).contains(&held.found.files[0]);
        let is_later_file =
            |file: &String| !held.view.has(file) && self.citing.may_mean(file, today);
        if is_bare && now.files.iter().any(is_later_file) {
            return Ok(true);
        }
        let (deletion, gap) = held.trace(Item::Path)?;
        let successors = deletion.iter().flat_map(|deletion| {
            deletion
                .successor
                .iter()
                .map(|place| &place.path)
                .chain(&deletion.replacements)
        });
        let starts = successors
            .clone()
            .filter_map(|path| path.strip_suffix(self.tail)?.strip_suffix('/'));
        // A command that worked from the document's folder follows its script only to where the reader is sent.
        let stays = (*self.form == PathForm::Program || self.path.starts_with("./"))
            && held.found.fit == Fit::Exact;
        let is_moved = successors.into_iter().any(|path| {
            now.files
                .iter()
                .any(|file| file == path || file == paths::without_extension(path))
        });
        let is_same = if stays {
            self.citing.names_any_folder(starts)?
        } else {
            is_moved
        };
        yes_or_complete(is_same, gap)
    }
}
