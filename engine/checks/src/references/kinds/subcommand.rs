//! A subcommand of one of the project's own programs.

use std::sync::Arc;

use truth_observe::history::Item;
use truth_observe::search::{HitLocation, Search, SearchResult, SearchScope, Term};
use truth_observe::{ObserveError, Observed, Partial, Pending, ask_all};
use truth_syntax::paths;
use truth_syntax::source_code::subcommand::{
    is_only_renamed, parser_marks, spellings, unadded_maker,
};

use super::symbol::{declared, note_deletion};
use crate::references::decide::Clues;
use crate::references::presence::Gone;
use crate::references::reason::Reason;
use crate::references::target::{Citing, Fit, Held, Resolution, Target, seen};
use crate::references::view::View;

pub struct Subcommand<'a> {
    pub citing: Citing<'a>,
    pub name: &'a str,
}

impl<'a> Subcommand<'a> {
    fn term(&self) -> Term {
        Term::Subcommand(self.name.to_owned())
    }

    fn search(&self, term: Term, exhaustive: bool) -> Result<&'a SearchResult, Pending> {
        let context = self.citing.today.context;
        let scope = SearchScope {
            only_own: true,
            ..SearchScope::all_in(context.project.root.clone())
        };
        context.files.searches.get(&Search {
            term,
            scope: Arc::new(scope),
            exhaustive,
        })
    }

    fn is_only_renamed(&self, held: &Held) -> Result<bool, Pending> {
        let deletion = *held.deletion(Item::Declared(self.term()))?.for_hint();
        let Some(new) = deletion.and_then(|deletion| deletion.successor.as_ref()) else {
            return Ok(false);
        };
        let (before, after) = (
            held.view.text(held.file()),
            self.citing.today.text(&new.path),
        );
        let [before, after] =
            [before?, after?].map(|text| text.for_hint().copied().flatten().unwrap_or_default());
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

    /// Whether the code has one of these words.
    fn has_any(&self, names: Vec<String>) -> Result<Partial<bool>, Pending> {
        let search = |name| self.search(Term::use_of(name), false);
        let results = ask_all(names.into_iter().map(search))?;
        let has_any = results.iter().any(|result| !result.proofs.is_empty());
        let gaps = results.iter().filter_map(|result| result.cut_short.clone());
        Ok(Partial::new(
            has_any,
            ObserveError::worst(gaps).filter(|_| !has_any),
        ))
    }

    /// Whether the parser that declared it is used no more, while the code still has its name.
    fn may_have_other_parser(&self, held: &Held) -> Result<Partial<bool>, Pending> {
        let parsers = match held.view.text(held.file())? {
            Observed::Seen(text) => parser_marks(text.unwrap_or_default()),
            Observed::Unseen(error) => return Ok(Partial::new(false, Some(error))),
        };
        if parsers.is_empty() {
            return Ok(Partial::complete(false));
        }
        let (has_parser, has_name) = (self.has_any(parsers), self.has_any(spellings(self.name)));
        let (has_parser, has_name) = (has_parser?, has_name?);
        let ((has_parser, gap), (has_name, other_gap)) =
            (has_parser.with_gap(), has_name.with_gap());
        Ok(Partial::new(
            !has_parser && *has_name,
            gap.or(other_gap).cloned(),
        ))
    }

    /// The Go variable or function that makes it, if no code hands that on. cobra then never hears of it.
    fn unadded_in(&self, proof: &HitLocation) -> Result<Observed<Option<&'a str>>, Pending> {
        if paths::extension(&proof.file) != Some("go") {
            return Ok(Observed::Seen(None));
        }
        let text = match self.citing.today.text(&proof.file)? {
            Observed::Seen(text) => text.unwrap_or_default(),
            Observed::Unseen(error) => return Ok(Observed::Unseen(error)),
        };
        let Some(maker) = unadded_maker(text, proof.line) else {
            return Ok(Observed::Seen(None));
        };
        let uses = self.search(Term::use_of(maker), true)?;
        let is_used = uses.proofs.iter().any(|found| found.file != proof.file);
        Ok(match &uses.cut_short {
            Some(gap) if !is_used => Observed::Unseen(gap.clone()),
            _ => Observed::Seen((!is_used).then_some(maker)),
        })
    }

    /// The file and the name of what makes it, if it is declared and yet not there.
    fn unadded(&self) -> Result<Option<(&'a str, &'a str)>, Pending> {
        let Some(proof) = self.search(self.term(), false)?.proofs.first() else {
            return Ok(None);
        };
        let maker = self.unadded_in(proof)?.for_hint().copied().flatten();
        Ok(maker.map(|maker| (proof.file.as_str(), maker)))
    }
}

impl Target for Subcommand<'_> {
    fn resolve(&self, view: &View) -> Result<Resolution, Pending> {
        if view.past.is_some() {
            return declared(Item::Declared(self.term()), self.citing, view);
        }
        let mut search = self.search(self.term(), false)?;
        if self.unadded()?.is_some() {
            // Another command may have the same name.
            search = self.search(self.term(), true)?;
        }
        let mut added = None;
        for proof in &search.proofs {
            if seen!(self.unadded_in(proof)?).is_none() {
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
            (.., Some(gap)) => Resolution::Unseen(gap.clone()),
            _ => Resolution::Missing,
        })
    }

    fn clues(&self, held: Option<&Held>) -> Result<Partial<Clues>, Pending> {
        let mut clues = Clues {
            is_followed: self.unadded()?.is_some(),
            ..Clues::default()
        };
        let Some(held) = held else {
            return Ok(Partial::complete(clues));
        };
        let other_parser = self.may_have_other_parser(held)?;
        let (has_other_parser, gap) = other_parser.with_gap();
        if *has_other_parser || self.has_new_module(held) {
            let why = "another parser or a new module may declare it, in a way that is not read";
            clues.excuse = Some(Reason::Ambiguous(why.to_owned()));
        }
        Ok(Partial::new(clues, gap.cloned()))
    }

    fn describe(&self, held: Option<&Held>) -> Result<Gone, Pending> {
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
