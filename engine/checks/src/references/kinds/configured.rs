//! A path or a pattern in a program's configuration, such as a line of CODEOWNERS.

use std::sync::Arc;

use truth_observe::history::{CommitId, Item};
use truth_syntax::config::pattern::{Matcher, fixed_start};
use truth_syntax::markdown::PatternRules;
use truth_syntax::{glob, paths};

use crate::references::decide::Clues;
use crate::references::edit::Edit;
use crate::references::ignored::is_ignored;
use crate::references::look::Look;
use crate::references::nearest::nearest_path;
use crate::references::presence::Gone;
use crate::references::reason::{Doubt, Reason};
use crate::references::target::{Citing, Fit, Held, Resolution, Target, deletion_of};
use crate::references::view::View;

pub struct Configured<'a> {
    pub citing: Citing<'a>,
    /// From the root.
    pub pattern: &'a str,
    pub rules: PatternRules,
    /// It is of no use unless it matches. Others may be there for what is to come.
    pub must_match: bool,
}

impl Configured<'_> {
    fn start(&self) -> &str {
        fixed_start(self.pattern, self.rules)
    }

    /// A folder that has files of its own would widen the pattern, and give them to another owner.
    fn has_only_moved_files(&self, new: &str, held: &Held) -> bool {
        let (today, old) = (self.citing.today, self.start());
        let was_moved = |file: &&str| held.view.has(&format!("{old}{}", &file[new.len()..]));
        !held.view.has(new)
            && 2 * today.files_under(new).filter(was_moved).count()
                >= today.files_under(new).count()
    }
}

impl Target for Configured<'_> {
    fn resolve(&self, view: &View) -> Look<Resolution> {
        let start = self.start();
        // In a real folder, `app/**/*.js` is there for any such file.
        if self.rules == PatternRules::WorkflowFilter
            && paths::file_name(self.pattern).starts_with("*.")
            && !start.is_empty()
            && view.past.is_some()
            && view.tree.has(start)
        {
            return Ok(Resolution::Missing);
        }
        let rest = self
            .pattern
            .trim_start_matches('/')
            .strip_prefix(start)
            .filter(|_| !start.is_empty());
        let takes_folder = matches!(self.rules, PatternRules::CodeOwners | PatternRules::Path);
        let is_file = || view.files_under(start).next().is_none();
        // Most need no matcher, which takes long to make.
        let file = match rest {
            Some(_) if !view.has(start) => None,
            Some("/**" | "/**/*") => Some(start),
            Some("" | "/") if takes_folder || is_file() => Some(start),
            _ => {
                let make = || Matcher::new(self.pattern, self.rules).map(Arc::new);
                let Some(matcher) = view
                    .context
                    .cached((self.pattern.to_owned(), self.rules), make)
                else {
                    return Ok(Resolution::NoClaim(Reason::Pattern));
                };
                let needed = glob::longest_literal(
                    self.pattern.split(['+', '?']).next().unwrap_or_default(),
                );
                let needed = needed
                    .get(..needed.len().saturating_sub(1))
                    .unwrap_or_default();
                view.files_under(start)
                    .find(|file| file.contains(needed) && matcher.matches(file))
            }
        };
        let project = view.context.project;
        let may_hide_it = view.tree.unlisted.iter().filter(|unlisted| {
            view.past.is_none()
                && (unlisted.folder.starts_with(project.root.join(start))
                    || project.root.join(start).starts_with(&unlisted.folder))
        });
        Ok(match (file, project.gap_in(may_hide_it)) {
            // What became of its start says what to write.
            (Some(file), _) => Resolution::at(
                if start.is_empty() || view.tree.has(start) {
                    file
                } else {
                    start
                },
                Fit::Exact,
            ),
            (None, Some(gap)) => return Err(gap.into()),
            (None, None) => Resolution::Missing,
        })
    }

    fn clues(&self, held: Option<&Held>) -> Look<Clues> {
        let (today, start) = (self.citing.today, self.start());
        // In a real folder, a pattern such as `src/*.css` is there for what may come.
        let is_dead = !start.is_empty() && (!today.has(start) || !glob::is_glob(self.pattern));
        // So is a workflow's filter for one more folder deep in the project, unless that is elsewhere.
        let is_elsewhere = |other: &&str| !paths::is_within(start, other);
        let may_come = self.rules == PatternRules::WorkflowFilter
            && glob::is_glob(self.pattern)
            && start.matches('/').count() >= 2
            && today.has(paths::parent(start))
            && nearest_path(start, today.tree)
                .as_deref()
                .filter(is_elsewhere)
                .is_none();
        // `**/.npmrc` may be there for any such file, unless the one that it matched got another name.
        let is_any_of_name = self
            .pattern
            .strip_prefix("**/")
            .is_some_and(|name| !name.contains('/') && name.contains('.'));
        let is_guard = is_any_of_name
            && deletion_of(held, Item::Path)?.is_none_or(|deletion| deletion.successor.is_none());
        let mut clues = Clues {
            doubt: is_guard.then_some(Doubt::Guard),
            is_followed: self.must_match && is_dead && !may_come,
            ..Clues::default()
        };
        let is_submodule = today
            .context
            .project
            .workspace
            .is_taken(&today.context.project.root.join(start).join(".git"));
        let is_behind_link = paths::folders_above(&paths::inside(start, "_"))
            .any(|folder| today.tree.is_link(folder));
        if !start.is_empty() {
            clues.excuse = match is_submodule || is_behind_link {
                true => Some(Reason::OutsideProject),
                false => is_ignored(&[start.to_owned()], today)?.then_some(Reason::Generated),
            };
        }
        Ok(clues)
    }

    fn describe(&self, held: Option<&Held>) -> Look<Gone> {
        let (today, start) = (self.citing.today, self.start());
        let effect = match self.rules {
            PatternRules::CodeOwners => "matches no file, so it asks nobody for a review",
            PatternRules::WorkflowFilter | PatternRules::FileGlob => "matches no file",
            PatternRules::Path => "does not exist",
        };
        let deletion = deletion_of(held, Item::Path)?;
        let is_of_start = held.is_some_and(|held| held.file() == start);
        let moved_to = deletion
            .and_then(|deletion| deletion.successor.as_ref())
            .filter(|new| is_of_start && !new.is_guess);
        let when = deletion
            .map(|deletion| CommitId::when(deletion.commit))
            .unwrap_or_default();
        let nearest =
            nearest_path(start, today.tree).filter(|_| !start.is_empty() && !today.has(start));
        let help = match (moved_to, held.filter(|_| deletion.is_some()), nearest) {
            (Some(new), ..) => format!("moved to `{}` {when}", new.path),
            (_, Some(held), _) => format!(
                "`{}` went {when}; correct the line, or remove it",
                held.file()
            ),
            (.., Some(nearest)) => format!("did you mean `{nearest}`?"),
            _ if today.has(start) && !glob::is_glob(self.pattern) => {
                format!("for the files in a folder, write `{start}/**`")
            }
            _ => "correct the line, or remove it".to_owned(),
        };
        let mut gone = Gone::new(effect, "no match", Some(help));
        // In a marketplace that is not at the top, a path does not start at the root.
        let written = self
            .citing
            .mention
            .text
            .trim_start_matches(['!', '/'])
            .trim_start_matches("./");
        gone.edits.extend(
            moved_to
                .filter(|new| {
                    written.starts_with(start)
                        && held.is_some_and(|held| self.has_only_moved_files(&new.path, held))
                })
                .map(|new| Edit::Path {
                    old: start.to_owned(),
                    new: new.path.clone(),
                }),
        );
        Ok(gone)
    }
}
