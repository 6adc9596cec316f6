//! A subcommand of one of the project's own programs.

use truth_observe::history::Item;
use truth_observe::search::{HitLocation, Term};
use truth_syntax::paths;
use truth_syntax::source_code::subcommand::{
    is_only_renamed, parser_marks, spellings, unadded_maker,
};

use super::symbol::{declared, note_deletion};
use crate::references::decide::Clues;
use crate::references::look::{Look, complete};
use crate::references::presence::Gone;
use crate::references::reason::{Doubt, Reason};
use crate::references::target::{Citing, Fit, Held, Resolution, Target};
use crate::references::view::View;

pub struct Subcommand<'a> {
    pub citing: Citing<'a>,
    pub name: &'a str,
}

impl<'a> Subcommand<'a> {
    fn term(&self) -> Term {
        Term::Subcommand(self.name.to_owned())
    }

    fn is_only_renamed(&self, held: &Held) -> Look<bool> {
        let deletion = held.deletion(Item::Declared(self.term()))?;
        let Some(new) = deletion.and_then(|deletion| deletion.successor.as_ref()) else {
            return Ok(false);
        };
        let (before, after) = (
            held.view.text(held.file()),
            self.citing.today.text(&new.path),
        );
        let [before, after] = [before?, after?].map(Option::unwrap_or_default);
        Ok(is_only_renamed(
            [self.name, &new.name],
            [(held.file(), before), (&new.path, after)],
        ))
    }

    /// Whether a module of its name has come since. A program may make a subcommand of each in a folder.
    fn has_new_module(&self, held: &Held) -> bool {
        let extension = paths::extension(held.file()).unwrap_or_default();
        let names = spellings(self.name)
            .into_iter()
            .map(|stem| format!("{stem}.{extension}"));
        let mut files = names.flat_map(|name| self.citing.today.named(&name));
        files.any(|file| !held.view.has(file) && self.citing.may_mean(file, self.citing.today))
    }

    /// Whether the parser that declared it is used no more, while the code still has its name.
    fn may_have_other_parser(&self, held: &Held) -> Look<bool> {
        let parsers = parser_marks(held.view.text(held.file())?.unwrap_or_default());
        if parsers.is_empty() {
            return Ok(false);
        }
        let [has_parser, has_name] =
            [parsers, spellings(self.name)].map(|words| self.citing.today.code_has(words));
        Ok(!has_parser? && has_name?)
    }

    /// The Go variable or function that makes it, if no code hands that on. cobra then never hears of it.
    fn unadded_in(&self, proof: &HitLocation) -> Look<Option<&'a str>> {
        if paths::extension(&proof.file) != Some("go") {
            return Ok(None);
        }
        let text = self.citing.today.text(&proof.file)?.unwrap_or_default();
        let Some(maker) = unadded_maker(text, proof.line) else {
            return Ok(None);
        };
        let uses = self.citing.today.search(Term::use_of(maker), true)?;
        match uses.proofs.iter().any(|found| found.file != proof.file) {
            true => Ok(None),
            false => complete(Some(maker), uses.cut_short.as_ref()),
        }
    }

    /// The file and the name of what makes it, if it is declared and yet not there.
    fn unadded(&self) -> Look<Option<(&'a str, &'a str)>> {
        let Some(proof) = self.citing.today.search(self.term(), false)?.proofs.first() else {
            return Ok(None);
        };
        let maker = self.unadded_in(proof)?;
        Ok(maker.map(|maker| (proof.file.as_str(), maker)))
    }
}

impl Target for Subcommand<'_> {
    fn resolve(&self, view: &View) -> Look<Resolution> {
        if view.past.is_some() {
            return declared(Item::Declared(self.term()), self.citing, view);
        }
        let mut search = self.citing.today.search(self.term(), false)?;
        if self.unadded()?.is_some() {
            // Another command may have the same name.
            search = self.citing.today.search(self.term(), true)?;
        }
        let mut added = None;
        for proof in &search.proofs {
            if self.unadded_in(proof)?.is_none() {
                added = Some(proof);
                break;
            }
        }
        Ok(match (added, &search.perhaps, &search.cut_short) {
            (Some(proof), ..) => Resolution::at(&proof.file, Fit::Exact),
            (_, Some(hit), _) => Resolution::NoClaim(Reason::Ambiguous(format!(
                "`{}` may declare it in a way that is not read",
                view.name(&hit.file)
            ))),
            (.., Some(gap)) => return Err(gap.clone().into()),
            _ => Resolution::Missing,
        })
    }

    fn clues(&self, held: Option<&Held>) -> Look<Clues> {
        let mut clues = Clues {
            is_followed: self.unadded()?.is_some(),
            ..Clues::default()
        };
        if let Some(held) = held
            && (self.has_new_module(held) || self.may_have_other_parser(held)?)
        {
            let why = "another parser or a new module may declare it, in a way that is not read";
            clues.doubt = Some(Doubt::Ambiguous(why.to_owned()));
        }
        Ok(clues)
    }

    fn describe(&self, held: Option<&Held>) -> Look<Gone> {
        let mut gone = Gone::new(
            format!("names the subcommand `{}`, which is gone", self.name),
            "no such subcommand",
            None,
        );
        if let Some((file, maker)) = self.unadded()? {
            let file = self.citing.today.name(file);
            gone.help = Some(format!(
                "`{maker}` in `{file}` makes it, and nothing gives that to `AddCommand`"
            ));
        } else if let Some(held) = held {
            note_deletion(&mut gone, Item::Declared(self.term()), held)?;
            if held.found.files.len() > 1 || !self.is_only_renamed(held)? {
                gone.edits.clear();
            }
        }
        Ok(gone)
    }
}
