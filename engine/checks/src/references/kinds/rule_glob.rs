//! One of the globs that say which files a rule applies to.

use std::sync::Arc;

use ignore::gitignore::GitignoreBuilder;
use truth_observe::history::{CommitId, Item};
use truth_syntax::agents::{self, Loaded};
use truth_syntax::{glob, paths};

use crate::references::citation::DocumentKind;
use crate::references::decide::Clues;
use crate::references::ignored::is_ignored;
use crate::references::look::Look;
use crate::references::presence::Gone;
use crate::references::reason::Reason;
use crate::references::target::{Citing, Fit, Held, Resolution, Target, deletion_of};
use crate::references::view::View;

type Matcher = Arc<dyn Fn(&str) -> bool + Send + Sync>;

pub struct RuleGlob<'a> {
    citing: Citing<'a>,
    pattern: &'a str,
    /// All of the rule's globs, among them this one.
    all: &'a [String],
    /// Where the agent works to load the rule.
    folder: &'a str,
    is_ignore_pattern: bool,
}

impl<'a> RuleGlob<'a> {
    pub fn new(citing: Citing<'a>, pattern: &'a str, all: &'a [String]) -> Self {
        let loaded = agents::loaded_as(citing.today.document);
        Self {
            citing,
            pattern,
            all,
            folder: loaded.map_or("", |(_, folder)| folder),
            is_ignore_pattern: matches!(loaded, Some((Loaded::Rule(globs), _)) if globs.are_ignore_patterns),
        }
    }

    /// `None` for an invalid glob.
    fn matcher(&self, pattern: &str) -> Option<Matcher> {
        let key = (pattern.to_owned(), self.is_ignore_pattern);
        self.citing
            .today
            .context
            .cached(key, || match self.is_ignore_pattern {
                true => as_ignore_pattern(pattern),
                false => as_glob(pattern),
            })
    }

    /// Agents other than Claude Code differ in whether a glob starts at the rule or at the root.
    fn first_match<'v>(&self, pattern: &str, view: &View<'v>) -> Option<&'v str> {
        let matches = self.matcher(pattern)?;
        let prefix = paths::inside(self.folder, "");
        let needed = glob::longest_literal(pattern.trim_start_matches("./")).trim_matches('/');
        // To match is slow, and at an earlier commit only a file that has gone since is news.
        let is_news = |file: &&str| view.past.is_none() || !view.tree.has_file(file);
        let may_match = |file: &&str| self.is_ignore_pattern || file.contains(needed);
        view.files_under("")
            .filter(may_match)
            .filter(is_news)
            .find(|file| {
                file.strip_prefix(&prefix)
                    .is_some_and(|below| matches(below))
                    || (!self.is_ignore_pattern && !prefix.is_empty() && matches(file))
            })
    }

    fn never_loads(&self) -> bool {
        !self
            .all
            .iter()
            .any(|pattern| self.first_match(pattern, self.citing.today).is_some())
    }
}

impl Target for RuleGlob<'_> {
    fn resolve(&self, view: &View) -> Look<Resolution> {
        let gap = view
            .context
            .project
            .gap_in(&view.tree.unlisted)
            .filter(|_| view.past.is_none());
        Ok(match (self.first_match(self.pattern, view), gap) {
            (Some(file), _) => Resolution::at(file, Fit::Exact),
            (None, _) if self.matcher(self.pattern).is_none() => {
                Resolution::NoClaim(Reason::Pattern)
            }
            (None, Some(gap)) => return Err(gap.into()),
            (None, None) => Resolution::Missing,
        })
    }

    fn clues(&self, _: Option<&Held>) -> Look<Clues> {
        // An agent also opens files that git ignores.
        let samples =
            ["", "x"].map(|filler| paths::inside(self.folder, &sample(self.pattern, filler)));
        Ok(Clues {
            excuse: is_ignored(&samples, self.citing.today)?.then_some(Reason::Generated),
            // A list such as `*.ts, *.tsx` is written to cover what may come.
            is_followed: self.citing.kind() != DocumentKind::Template && self.never_loads(),
            ..Clues::default()
        })
    }

    fn describe(&self, held: Option<&Held>) -> Look<Gone> {
        let advice = match self.is_ignore_pattern && self.pattern.starts_with("./") {
            true => "write it without the `./`",
            false => "point it at the files that the rule is for, or remove it",
        };
        let help = match held.zip(deletion_of(held, Item::Path)?) {
            Some((held, deletion)) => format!(
                "`{}` went {}; {advice}",
                held.view.name(held.file()),
                CommitId::when(deletion.commit)
            ),
            None => advice.to_owned(),
        };
        let predicate = match self.never_loads() {
            true => "matches no file, so the rule never loads",
            false => "no longer matches a file",
        };
        Ok(Gone::new(predicate, "no match", Some(help)))
    }
}

/// As Claude Code reads it: a line of a `.gitignore`, in any letter case, without a last `/**`.
fn as_ignore_pattern(pattern: &str) -> Option<Matcher> {
    let mut builder = GitignoreBuilder::new("");
    builder
        .case_insensitive(true)
        .ok()?
        .add_line(None, pattern.trim_end_matches("/**"))
        .ok()?;
    let lines = builder.build().ok()?;
    Some(Arc::new(move |file| {
        lines.matched_path_or_any_parents(file, false).is_ignore()
    }))
}

/// One without a folder matches at any depth, and a folder matches its files.
fn as_glob(pattern: &str) -> Option<Matcher> {
    let path = pattern.trim_start_matches("./").trim_matches('/');
    let any_depth = if path.contains('/') { "" } else { "**/" };
    let as_class = glob::compile(&format!("{any_depth}{path}{{,/**}}")).ok()?;
    // `[id]` is also a real name in some web frameworks.
    let as_name = path
        .contains('[')
        .then(|| glob::compile(&format!("{any_depth}{}{{,/**}}", path.replace('[', "[[]"))).ok())
        .flatten();
    Some(Arc::new(move |file| {
        as_class.is_match(file) || as_name.as_ref().is_some_and(|glob| glob.is_match(file))
    }))
}

/// A path that the glob matches, with the filler in place of each `*`.
fn sample(pattern: &str, filler: &str) -> String {
    let path = pattern
        .trim_start_matches(['/'])
        .replace("**/", "")
        .replace("**", "x");
    path.replace('*', filler).trim_start_matches('/').to_owned()
}
