//! A symbol or a flag. Today any use in code shows it. At an earlier commit only a declaration
//! does, because that is what shows it to have been this project's own.

use truth_model::words;
use truth_observe::history::{CommitId, Item};
use truth_observe::search::{HitLocation, Term};
use truth_syntax::document::Syntax;
use truth_syntax::markdown::{Interface, Mentioned, Wording};
use truth_syntax::origin::Origin;
use truth_syntax::source_code::symbol::{differs_in_ending, halves};
use truth_syntax::text::whole_matches;

use super::path::CitedPath;
use super::prefixed;
use crate::references::citation::DocumentKind;
use crate::references::code::missing_owner;
use crate::references::decide::Clues;
use crate::references::keys::SearchKeys;
use crate::references::look::{Look, complete};
use crate::references::presence::Gone;
use crate::references::reason::{Doubt, Reason};
use crate::references::target::{Citing, Fit, Held, Resolution, Target};
use crate::references::view::View;
use crate::references::{MemoryKind, Presence, Reference};

pub struct Symbol<'a> {
    citing: Citing<'a>,
    reference: Reference,
}

impl<'a> Symbol<'a> {
    pub fn new(citing: Citing<'a>, name: &str, keys: &SearchKeys) -> Self {
        let kind = match citing.mention.what {
            Mentioned::Flag { .. } => MemoryKind::Flag,
            _ => MemoryKind::Symbol,
        };
        Self {
            citing,
            reference: keys.reference(kind, name),
        }
    }

    /// What the code has lost. Of `Owner.name`, that is the owner if only the name is still there.
    fn deleted_term(&self) -> Look<Term> {
        let term = self.reference.term();
        let context = self.citing.today.context;
        let has_name = self
            .reference
            .search(term.clone(), context)?
            .perhaps
            .is_some();
        let owner = missing_owner(&self.reference, &term, context)?;
        Ok(match (term, owner) {
            (_, Some(owner)) if has_name => Term::definition_of(owner),
            (Term::Symbol { name, owner, .. }, _) => Term::Symbol {
                name,
                owner,
                defined: true,
            },
            (flag, _) => flag,
        })
    }

    /// For one that the code does not spell out.
    fn resolve_as_variable(&self, view: &View) -> Look<Resolution> {
        match self.may_be_variable() {
            true => prefixed::resolve(&self.reference.text, view, self.citing.today),
            false => Ok(Resolution::Missing),
        }
    }

    fn may_be_variable(&self) -> bool {
        let name = &self.reference.text;
        name.contains('_') && !name.contains(char::is_lowercase)
    }

    fn near_miss(&self) -> Look<Option<&'a HitLocation>> {
        let Term::Symbol {
            name, owner: None, ..
        } = self.reference.term()
        else {
            return Ok(None);
        };
        let is_worth_a_search = !self.citing.may_be_copy()
            && self.citing.mention.wording < Wording::Example
            && words::in_name(&name).len() > 1
            && halves(&name).is_some();
        if !is_worth_a_search {
            return Ok(None);
        }
        let search = self
            .reference
            .search(Term::NearMiss(name.clone()), self.citing.today.context)?;
        // Prose often uses a form of its own. An agent takes it at its word.
        let is_slip = |near: &&HitLocation| {
            self.citing.kind() == DocumentKind::Instructions
                || !differs_in_ending(&name, &near.word)
        };
        Ok(search.proofs.first().filter(is_slip))
    }
}

impl Target for Symbol<'_> {
    fn resolve(&self, view: &View) -> Look<Resolution> {
        // Any program may have a flag of one word, and a skill tells of many programs.
        if let Mentioned::Flag {
            name,
            program: None,
        } = &self.citing.mention.what
            && self.citing.kind() == DocumentKind::Skill
            && words::in_name(name).len() == 1
        {
            return Ok(Resolution::NoClaim(Reason::OtherProgram));
        }
        if view.past.is_some() {
            let as_variable = self.resolve_as_variable(view);
            return match declared(Item::Declared(self.deleted_term()?), self.citing, view)? {
                Resolution::Missing => as_variable,
                resolution => Ok(resolution),
            };
        }
        if self.may_be_variable() {
            let _pending = prefixed::settings_files(view);
        }
        Ok(match self.reference.look(view.context)? {
            Presence::There(sighting) => Resolution::at(
                sighting
                    .files
                    .first()
                    .map(|file| view.path_of(file))
                    .unwrap_or_default(),
                Fit::Exact,
            ),
            Presence::Gone(_) => self.resolve_as_variable(view)?,
            Presence::Unseen(error) => return Err(error.into()),
            // With no code at all, there is still history to ask.
            Presence::Ambiguous { .. }
                if self
                    .reference
                    .search(self.reference.term(), view.context)?
                    .files_searched
                    == 0 =>
            {
                Resolution::Missing
            }
            Presence::Ambiguous { why, .. } => Resolution::NoClaim(Reason::Ambiguous(why)),
            Presence::OutsideRoot => Resolution::NoClaim(Reason::OutsideProject),
        })
    }

    fn clues(&self, held: Option<&Held>) -> Look<Clues> {
        let is_key_of_service = held.is_some()
            && !self.citing.is_about_project()
            && self.reference.text.ends_with("_API_KEY");
        Ok(Clues {
            doubt: is_key_of_service
                .then(|| Doubt::Ambiguous("a service's own library may read its key".to_owned())),
            is_near_miss: held.is_none() && self.near_miss()?.is_some(),
            ..Clues::default()
        })
    }

    fn describe(&self, held: Option<&Held>) -> Look<Gone> {
        let today = self.citing.today;
        let mut gone = match self.reference.look(today.context)? {
            Presence::Gone(gone) => gone,
            _ => Gone::new("is not in the code", "there is no code", None),
        };
        match held {
            Some(held)
                if self.may_be_variable()
                    && let Some(field) =
                        prefixed::field_in(&self.reference.text, held.file(), &held.view)? =>
            {
                let file = held.view.name(held.file());
                gone.help = Some(format!("the field `{field}` in `{file}` used to give it"));
            }
            Some(held) => note_deletion(&mut gone, Item::Declared(self.deleted_term()?), held)?,
            None => {
                let suggest = |near: &HitLocation| {
                    format!(
                        "did you mean `{}`, at {}:{}?",
                        near.word,
                        today.name(&near.file),
                        near.line
                    )
                };
                gone.help = self.near_miss()?.map(suggest).or(gone.help);
            }
        }
        Ok(gone)
    }
}

/// Where the project's own files declared the item.
pub fn declared(item: Item, citing: Citing, view: &View) -> Look<Resolution> {
    let is_key = matches!(
        citing.mention.what,
        Mentioned::Interface {
            part: Interface::Key(_),
            ..
        }
    );
    let declaring = view.declaring(item)?;
    let (files, gap) = declaring.with_gap();
    let own = files
        .iter()
        .copied()
        .filter(|file| citing.may_mean(file, view) && (!is_key || defines_settings(file)));
    match Resolution::among(own, Fit::Likely) {
        Resolution::Missing => complete(Resolution::Missing, gap),
        found => Ok(found),
    }
}

/// A block may be any program's, and a key's name is in much other code by chance.
fn defines_settings(file: &str) -> bool {
    let path = file.to_lowercase();
    let is_data = Syntax::of_file(file).is_some()
        && Origin::of(file) == Origin::Own
        && !file.starts_with('.');
    (is_data || truth_code::is_searched(file))
        && ["config", "setting", "option", "schema"]
            .iter()
            .any(|word| path.contains(word))
}

pub fn note_deletion(gone: &mut Gone, item: Item, held: &Held) -> Look<()> {
    let file = held.view.name(held.file());
    let deletion = held.deletion(item.clone())?;
    let hint = match deletion {
        Some(deletion) => format!("removed from `{file}` {}", CommitId::when(deletion.commit)),
        None => format!("it used to be in `{file}`"),
    };
    gone.help = Some(match gone.help.take() {
        Some(suggestion) => format!("{hint}; {suggestion}"),
        None => hint,
    });
    gone.note_rename(item.name(), deletion);
    Ok(())
}

/// A name in a given file, as in `test_cart.py::test_total`.
pub struct NameInFile<'a> {
    pub file: &'a CitedPath<'a>,
    pub name: &'a str,
}

impl Target for NameInFile<'_> {
    fn resolve(&self, view: &View) -> Look<Resolution> {
        let Resolution::Found(found) = self.file.resolve(view)? else {
            return Ok(Resolution::Missing);
        };
        let text = view.text(&found.files[0])?.unwrap_or_default();
        Ok(Resolution::among(
            whole_matches(text, self.name)
                .take(1)
                .map(|_| &*found.files[0]),
            Fit::Exact,
        ))
    }

    fn clues(&self, _: Option<&Held>) -> Look<Clues> {
        Ok(Clues {
            is_in_real_folder: self.file.citing.kind() == DocumentKind::Instructions,
            is_placeholder: super::path_clues::is_made_up(self.name),
            ..Clues::default()
        })
    }

    fn describe(&self, held: Option<&Held>) -> Look<Gone> {
        let mut gone = Gone::new(
            format!("is gone: the file has no `{}`", self.name),
            "no such name",
            None,
        );
        if let Some(held) = held {
            note_deletion(
                &mut gone,
                Item::Declared(Term::definition_of(self.name)),
                held,
            )?;
        }
        Ok(gone)
    }
}
