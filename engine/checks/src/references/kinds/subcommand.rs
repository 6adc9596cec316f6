//! A subcommand of one of the project's own programs.

use std::sync::Arc;

use truth_observe::history::Item;
use truth_observe::search::{Search, SearchResult, SearchScope, Term};
use truth_observe::{Partial, Pending, ask_all};
use truth_syntax::paths;
use truth_syntax::source_code::subcommand::{is_only_renamed, parser_marks, spellings};

use super::symbol::{declared, note_deletion};
use crate::references::decide::Clues;
use crate::references::presence::Gone;
use crate::references::reason::Reason;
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

    fn search(&self, term: Term) -> Result<&'a SearchResult, Pending> {
        let context = self.citing.today.context;
        let scope = SearchScope {
            only_own: true,
            ..SearchScope::all_in(context.project.root.clone())
        };
        context.files.searches.get(&Search {
            term,
            scope: Arc::new(scope),
            exhaustive: false,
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

    /// Whether the parser that declared it is used no more, while the code still has its name.
    fn may_have_other_parser(&self, held: &Held) -> Result<bool, Pending> {
        let has_any = |names: Vec<String>| {
            let search = |name| {
                self.search(Term::Symbol {
                    name,
                    owner: None,
                    defined: false,
                })
            };
            Ok(ask_all(names.into_iter().map(search))?
                .iter()
                .any(|result| !result.proofs.is_empty()))
        };
        let old_text = held.view.text(held.file())?;
        let parsers = parser_marks(old_text.for_hint().copied().flatten().unwrap_or_default());
        let had_parser = !parsers.is_empty();
        let (has_parser, has_name) = (has_any(parsers), has_any(spellings(self.name)));
        Ok(had_parser && !has_parser? && has_name?)
    }
}

impl Target for Subcommand<'_> {
    fn resolve(&self, view: &View) -> Result<Resolution, Pending> {
        if view.past.is_some() {
            return declared(Item::Declared(self.term()), self.citing, view);
        }
        let search = self.search(self.term())?;
        Ok(
            match (search.proofs.first(), &search.perhaps, &search.cut_short) {
                (Some(proof), ..) => Resolution::at(&proof.file, Fit::Exact),
                (_, Some(hit), _) => Resolution::NoClaim(Reason::Ambiguous(format!(
                    "`{}` may declare it in a way that is not read",
                    view.name(&hit.file)
                ))),
                (.., Some(gap)) => Resolution::Unseen(gap.clone()),
                _ => Resolution::Missing,
            },
        )
    }

    fn clues(&self, held: Option<&Held>) -> Result<Partial<Clues>, Pending> {
        let mut clues = Clues::default();
        if let Some(held) = held
            && (self.has_new_module(held) || self.may_have_other_parser(held)?)
        {
            let why = "another parser or a new module may declare it, in a way that is not read";
            clues.excuse = Some(Reason::Ambiguous(why.to_owned()));
        }
        Ok(Partial::complete(clues))
    }

    fn describe(&self, held: Option<&Held>) -> Result<Gone, Pending> {
        let mut gone = Gone::new(
            format!("names the subcommand `{}`, which is gone", self.name),
            "no such subcommand",
            None,
        );
        if let Some(held) = held {
            note_deletion(&mut gone, Item::Declared(self.term()), held)?;
            if held.found.files.len() > 1 || !self.is_only_renamed(held)? {
                gone.edits.clear();
            }
        }
        Ok(gone)
    }
}
