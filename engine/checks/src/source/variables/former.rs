//! Which code once read a variable, and what it reads in its place.

use std::collections::HashSet;

use truth_code::facts::Variable;
use truth_model::words;
use truth_observe::history::Item;
use truth_observe::search::Term;
use truth_observe::{ObserveError, Observed, Pending, ask_all};
use truth_syntax::paths;

use super::is_in;
use super::successor::{Likeness, took_its_place};
use super::unread::UnreadClaim;
use crate::references::{Fit, Held, Look, Resolution, View, complete, observed};

impl UnreadClaim {
    /// The field that a class of settings in this file would read the variable by.
    fn field<'n>(&self, name: &'n str, file: &str) -> Option<&'n str> {
        let prefixes = self
            .reads
            .code
            .facts()
            .settings_prefixes
            .iter()
            .filter(|(_, own)| own == file);
        prefixes
            .filter_map(|(prefix, _)| name.strip_prefix(prefix))
            .min_by_key(|field| field.len())
    }

    /// How today's code in this file spells a name.
    pub(super) fn spelling(&self, name: &str, file: &str) -> String {
        match self.field(name, file) {
            Some(field) if field != name => field.to_lowercase(),
            _ => name.to_owned(),
        }
    }

    /// The code that read it at an earlier commit.
    pub(super) fn resolve(&self, view: &View) -> Look<Resolution> {
        let name = self.setter.name.as_str();
        let classes = self.reads.code.facts().settings_prefixes.iter();
        let fields = classes.filter_map(|(_, file)| Some((self.field(name, file)?, file.as_str())));
        let fields = fields.flat_map(|(field, file)| {
            [field.to_lowercase(), field.to_owned()].map(|field| (field, Some(file)))
        });
        let spellings = Vec::from_iter([(name.to_owned(), None)].into_iter().chain(fields));
        let answers =
            ask_all(spellings.iter().map(|(spelling, _)| {
                view.declaring(Item::Declared(Term::definition_of(spelling)))
            }))?;
        let (mut files, mut gaps) = (Vec::new(), Vec::new());
        files.extend(
            self.with_other_prefix(view)?
                .map(|read| read.place.file.as_str()),
        );
        for ((_, only_file), answer) in spellings.iter().zip(&answers) {
            let (declaring, gap) = answer.with_gap();
            files.extend(declaring.iter().copied().filter(|file| {
                truth_code::is_searched(file) && only_file.is_none_or(|only| only == *file)
            }));
            gaps.extend(gap.cloned());
        }
        match Resolution::among(files, Fit::Likely) {
            Resolution::Missing => {
                complete(Resolution::Missing, ObserveError::worst(gaps).as_ref())
            }
            found => Ok(found),
        }
    }

    /// The files that read it then. If some are below its own file, the others are another package's.
    pub(super) fn readers<'h>(&self, held: &'h Held) -> Vec<&'h String> {
        let folder = paths::parent(self.citing.path.as_deref().unwrap_or_default());
        let (below, others): (Vec<_>, _) = held
            .found
            .files
            .iter()
            .partition(|file| is_in(folder, file));
        if below.is_empty() { others } else { below }
    }

    /// The field of a class of settings that had this name at a commit, under the prefix that the class had then.
    fn with_other_prefix(&self, then: &View) -> Result<Option<&Variable>, Pending> {
        for (prefix, file) in &self.reads.code.facts().settings_prefixes {
            for read in self
                .reads
                .all()
                .iter()
                .filter(|read| read.place.file == *file)
            {
                let field = read.name.strip_prefix(prefix);
                if let Some(old) = field
                    .and_then(|field| self.setter.name.strip_suffix(field))
                    .filter(|old| old.is_empty() || old.ends_with('_'))
                    && let Some(Some(text)) = observed(then.text(file))?.for_hint()
                {
                    let text = text.to_uppercase().replace('\'', "\"").replace(' ', "");
                    let had_none = !text.contains("ENV_PREFIX")
                        && text.contains(&format!("\n{}:", self.setter.name));
                    if had_none || text.contains(&format!("ENV_PREFIX=\"{old}\"")) {
                        return Ok(Some(read));
                    }
                }
            }
        }
        Ok(None)
    }

    /// The variables that the code now reads where it read this one. Those with the most of its words win.
    pub(super) fn successors(
        &self,
        held: &Held,
        today: &View,
        likeness: Likeness,
    ) -> Result<Vec<&Variable>, Pending> {
        let name = self.setter.name.as_str();
        let files = self.readers(held);
        let texts = ask_all(
            files
                .iter()
                .flat_map(|file| [held.view.text(file), today.text(file)])
                .map(observed),
        )?;
        let mut found: Vec<&Variable> = self.with_other_prefix(&held.view)?.into_iter().collect();
        for (file, texts) in files.into_iter().zip(texts.chunks(2)) {
            let [Observed::Seen(Some(before)), Observed::Seen(Some(after))] = texts else {
                continue;
            };
            let spellings = |name: &str| {
                let field = self.field(name, file).unwrap_or(name);
                [name.to_owned(), field.to_owned(), field.to_lowercase()]
            };
            let is_successor = |read: &&Variable| {
                spellings(name)
                    .iter()
                    .zip(spellings(&read.name))
                    .any(|(old, new)| took_its_place(old, &new, [before, after], likeness))
            };
            found.extend(
                self.reads
                    .all()
                    .iter()
                    .filter(|read| read.place.file == *file)
                    .filter(is_successor),
            );
        }
        let own = words::in_name(name);
        let shared = |read: &Variable| {
            words::in_name(&read.name)
                .iter()
                .filter(|word| own.contains(word))
                .count()
        };
        let most = found.iter().map(|read| shared(read)).max();
        let mut names = HashSet::new();
        found.retain(|read| Some(shared(read)) == most && names.insert(&read.name));
        Ok(found)
    }
}
