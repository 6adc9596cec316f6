//! A version of a runtime or a dependency, against the floor in the project's manifest.

use std::cmp::Ordering;

use truth_observe::ObserveError;
use truth_syntax::markdown::{Stated, Wording};
use truth_syntax::origin::Origin;
use truth_syntax::{floors, paths};

use super::places;
use crate::references::citation::DocumentKind;
use crate::references::decide::Clues;
use crate::references::edit::Edit;
use crate::references::look::Look;
use crate::references::presence::Gone;
use crate::references::reason::Reason;
use crate::references::target::{Citing, Fit, Held, Resolution, Target};
use crate::references::view::View;

pub struct StatedVersion<'a> {
    pub citing: Citing<'a>,
    pub subject: &'a str,
    pub number: &'a str,
    pub stated: Stated,
}

impl<'a> StatedVersion<'a> {
    /// The nearest manifest above the document that has the subject, or else all that have it.
    fn manifests(&self) -> Vec<&'a str> {
        let all = Vec::from_iter(
            self.citing
                .document
                .own_names
                .versioned
                .get(self.subject)
                .into_iter()
                .flatten()
                .map(String::as_str),
        );
        let nearest = self.nearest(&all);
        // A folder with code in it, and no manifest above it, is another program.
        let (today, folder) = (self.citing.today, paths::parent(self.citing.today.document));
        let is_other_program = || {
            Origin::of(today.document) == Origin::Sample
                || !folder.is_empty() && today.files_under(folder).any(truth_code::is_read)
        };
        match nearest {
            // A guide may be about any package. The nearest may be its site's, or for those who develop them all.
            Some(file) if !self.citing.is_for_users() => vec![file],
            None if is_other_program() => Vec::new(),
            _ => all,
        }
    }

    /// The one in the document's folder, or the nearest above it.
    fn nearest(&self, files: &[&'a str]) -> Option<&'a str> {
        self.citing.today.bases().find_map(|folder| {
            files
                .iter()
                .copied()
                .find(|file| paths::parent(file) == folder)
        })
    }

    fn floors(&self, view: &View) -> Look<Vec<(&'a str, String)>> {
        let floor_in = |(file, text): (&'a str, &str)| {
            let all = view.parsed(text, (), || floors::floors(paths::file_name(file), text));
            let (_, floor) = all.iter().find(|(subject, _)| subject == self.subject)?;
            Some((file, floor.clone()))
        };
        Ok(view
            .texts(self.manifests())?
            .into_iter()
            .filter_map(floor_in)
            .collect())
    }

    /// In a monorepo's guide, or outside all packages, it may be about one that names no floor.
    fn may_be_of_other_package(&self) -> bool {
        let (manifests, today) = (self.manifests(), self.citing.today);
        let packages = self.citing.document.own_names.script_packages.len();
        let is_beside = |file: &&str| {
            paths::file_name(file) == "package.json"
                && !today.bases().any(|folder| folder == paths::parent(file))
        };
        self.citing.is_for_users() && manifests.contains(&"package.json") && packages > 1
            || manifests.iter().all(is_beside) && packages > manifests.len()
    }

    /// A line with another number may be a list, or about an old release. Another subject's does not count.
    fn is_only_version_in_line(&self) -> bool {
        let versioned = &self.citing.document.own_names.versioned;
        let words = self
            .citing
            .line
            .split([' ', '\u{a0}', '|'])
            .map(|word| word.trim_matches(|char: char| !char.is_alphanumeric()));
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        let is_number = |word: &str| {
            word.trim_start_matches('v')
                .starts_with(|char: char| char.is_ascii_digit())
        };
        let is_of_other = |word: &str| {
            let subject = floors::subject(word);
            subject != self.subject
                && (versioned.contains_key(&subject)
                    || floors::RUNTIMES.contains(&subject.as_str()))
        };
        // A name in brackets, as in `20 (Iron)`, is that version's.
        let after = self
            .citing
            .line
            .split_once(self.number)
            .map_or("", |(_, after)| after);
        let in_brackets = after
            .trim_start_matches(['+', ' '])
            .strip_prefix('(')
            .and_then(|rest| rest.split_once(')'));
        if in_brackets
            .is_some_and(|(name, _)| name.starts_with(char::is_uppercase) && !name.contains(' '))
        {
            return false;
        }
        // A link or a command may have it again, as in `python@3.9` and `python-390`.
        let again = [self.number.to_owned(), self.number.replace('.', "")]
            .map(|number| self.citing.line.matches(&number).count());
        if again[0] > 1 || (self.number.contains('.') && again[1] > 0) {
            return false;
        }
        // A line's first word may be a list's number. In a table it is a release, such as `1.x`.
        let is_row = self.citing.line.trim_start().starts_with('|');
        let first = usize::from(is_row && words.first().is_some_and(|word| is_number(word)));
        first
            + words
                .windows(2)
                .filter(|pair| is_number(pair[1]) && !is_of_other(pair[0]))
                .count()
            <= 1
    }

    fn is_below_all(&self) -> Look<bool> {
        let floors = self.floors(self.citing.today)?;
        Ok(!floors.is_empty()
            && floors
                .iter()
                .all(|(_, floor)| floors::compare(self.number, floor).is_lt()))
    }
}

impl Target for StatedVersion<'_> {
    fn resolve(&self, view: &View) -> Look<Resolution> {
        if self.stated == Stated::Installed && view.past.is_some() {
            return Ok(Resolution::Missing);
        }
        if matches!(
            self.citing.kind(),
            DocumentKind::Skill | DocumentKind::Template
        ) || places::skill_folder(self.citing.today).is_some_and(|folder| !folder.is_empty())
        {
            return Ok(Resolution::NoClaim(Reason::ReadersOwn));
        }
        let floors = self.floors(view)?;
        // "Tailwind 4.0" is the name of all of that major version.
        let is_name = self.stated == Stated::Used && !floors::RUNTIMES.contains(&self.subject);
        let number = self
            .number
            .strip_suffix(".0")
            .filter(|_| is_name)
            .unwrap_or(self.number);
        let agrees = |floor: &str| match floors::compare(number, floor) {
            Ordering::Greater => self.stated == Stated::Installed,
            // "Next.js 15+" is true of 16. Only a runtime is for the reader to bring.
            Ordering::Less => {
                self.stated == Stated::Least && !floors::RUNTIMES.contains(&self.subject)
            }
            Ordering::Equal => true,
        };
        let agreeing = Vec::from_iter(
            floors
                .iter()
                .filter(|(_, floor)| agrees(floor))
                .map(|(file, _)| *file),
        );
        if let Some((other, nearest)) = agreeing
            .first()
            .zip(self.nearest(&Vec::from_iter(floors.iter().map(|(file, _)| *file))))
            && view.past.is_none()
            && !agreeing.contains(&nearest)
        {
            let why = format!(
                "`{}` agrees with it, and `{}` does not",
                view.name(other),
                view.name(nearest)
            );
            return Err(ObserveError::unavailable(why)
                .with_remedy("tie it to the one that it means, with `truth: same-as`")
                .into());
        }
        Ok(Resolution::among(agreeing, Fit::Exact))
    }

    fn clues(&self, _: Option<&Held>) -> Look<Clues> {
        let is_below = self.is_below_all()?;
        let is_requirement = self.stated != Stated::Used
            && floors::RUNTIMES.contains(&self.subject)
            && self.citing.mention.wording == Wording::Plain
            // A guide also tells what other programs need.
            && (!self.citing.is_for_users() || self.citing.is_in_readme())
            && !self.may_be_of_other_package();
        // A project that has come to allow older versions may well go on using this one.
        let excuse = (!is_below && self.stated == Stated::Used).then_some(Reason::AllowedVersion);
        Ok(Clues {
            is_followed: is_requirement && is_below,
            excuse,
            ..Clues::default()
        })
    }

    fn describe(&self, _: Option<&Held>) -> Look<Gone> {
        let today = self.citing.today;
        let floors = self.floors(today)?;
        let Some((file, floor)) = floors.first() else {
            return Ok(Gone::new("is in no package file", "no such version", None));
        };
        // `22+` would still be below a floor of 22.12.
        let has_minor = floor.split('.').nth(1).is_some_and(|minor| minor != "0");
        let length = self
            .number
            .split('.')
            .count()
            .max(1 + usize::from(has_minor && self.stated == Stated::Least));
        let new = Vec::from_iter(floor.split('.').take(length)).join(".");
        let predicate = format!(
            "does not agree with `{}`, which asks for {} {floor}",
            today.name(file),
            self.subject
        );
        let mut gone = Gone::new(
            predicate,
            format!("the project has {floor}"),
            Some(format!("write {new}, or correct `{}`", today.name(file))),
        );
        // Any other sentence may say more about the old version, and a Dockerfile is run.
        if self.stated == Stated::Least && floors.len() == 1 && self.is_only_version_in_line() {
            gone.edits.push(Edit::Name {
                old: self.number.to_owned(),
                new,
            });
        }
        Ok(gone)
    }
}
