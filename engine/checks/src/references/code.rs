//! Whether a symbol or a flag is in the code.

use truth_model::words;
use truth_observe::Pending;
use truth_observe::search::{HitLocation, Search, SearchResult, Term};
use truth_observe::workspace::Project;
use truth_syntax::source_code::symbol::{split_owner, without_call};

use super::presence::Gone;
use super::{MemoryKind, Presence, Reference, Sighting};
use crate::claim::Context;

impl Reference {
    pub(super) fn term(&self) -> Term {
        if self.kind == MemoryKind::Flag {
            let without_value = self.text.split('=').next().unwrap_or_default();
            return Term::Flag(without_value.to_owned());
        }
        let symbol = without_call(&self.text);
        let (owner, name) = match split_owner(symbol) {
            Some((owner, name)) => (Some(owner.to_owned()), name),
            None => (None, symbol),
        };
        Term::Symbol {
            name: name.to_owned(),
            owner,
            defined: self.defined,
        }
    }

    pub(super) fn search<'a>(
        &self,
        term: Term,
        context: &Context<'a>,
    ) -> Result<&'a SearchResult, Pending> {
        context.files.searches.get(&Search {
            term,
            scope: self.scope.clone(),
            exhaustive: self.exhaustive,
        })
    }
}

pub fn look(reference: &Reference, context: &Context) -> Result<Presence, Pending> {
    let term = reference.term();
    // Both searches are asked for before either is needed, so that they share one pass.
    let missing_owner = missing_owner(reference, &term, context);
    let result = reference.search(term, context)?;
    Ok(presence(
        result,
        missing_owner?,
        reference.defined,
        context.project,
    ))
}

/// The `Owner` of `Owner.name`, if nothing in the code has that name.
pub(super) fn missing_owner(
    reference: &Reference,
    term: &Term,
    context: &Context,
) -> Result<Option<String>, Pending> {
    let Term::Symbol {
        owner: Some(owner), ..
    } = term
    else {
        return Ok(None);
    };
    let owner_alone = Term::use_of(owner.clone());
    let is_missing = reference.search(owner_alone, context)?.proofs.is_empty();
    Ok(is_missing.then(|| owner.clone()))
}

fn presence(
    result: &SearchResult,
    missing_owner: Option<String>,
    needs_definition: bool,
    project: &Project,
) -> Presence {
    let file_of = |place: &HitLocation| project.name_from_root(&place.file);
    let show = |place: &HitLocation| format!("{}:{}", file_of(place), place.line);
    let undecided = |why, help| Presence::Ambiguous { why, help };

    if let Some(first) = result.proofs.first() {
        return Presence::There(Sighting {
            files: result.proofs.iter().map(file_of).collect(),
            line: Some(first.line),
            matches: result.proofs.iter().map(|place| place.hits).sum(),
            modified: None,
        });
    }
    if let Some(gap) = &result.cut_short {
        return Presence::Unseen(gap.clone());
    }
    if result.files_searched == 0 {
        return undecided(
            "there is no code to search".to_owned(),
            "check `in`, `ignore` and `extensions`",
        );
    }

    let help = result
        .longer
        .as_ref()
        .map(|place| format!("did you mean `{}`, at {}?", place.word, show(place)));
    let gone = |predicate: &str, label: String| Presence::Gone(Gone::new(predicate, label, help));
    let in_no_file = format!("in none of {}", words::count(result.files_searched, "file"));
    if let Some(place) = &result.perhaps {
        let place = show(place);
        return match missing_owner {
            Some(owner) => gone(
                &format!("is not in the code: nothing is named `{owner}`"),
                in_no_file,
            ),
            None if needs_definition => undecided(
                format!("{place} may or may not define it"),
                "drop `defined` to claim that it occurs",
            ),
            None => undecided(
                format!("the name is at {place}, but in no file with its owner"),
                "claim the name without its owner",
            ),
        };
    }
    if let Some(place) = &result.other_use {
        gone(
            "is used, but defined nowhere",
            format!("only used, as at {}", show(place)),
        )
    } else if let Some(place) = &result.comment {
        gone(
            "is not in the code",
            format!("only in comments, as at {}", show(place)),
        )
    } else {
        gone("is not in the code", in_no_file)
    }
}
