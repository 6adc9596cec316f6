//! A cited symbol or flag. One that the code lacks is stale if the code once declared it.

use truth_model::words;
use truth_observe::history::{self, Commit, Item, ItemInFile, LostName};
use truth_observe::search::{SearchResult, Term};
use truth_observe::{ObserveError, Partial, Pending};
use truth_syntax::markdown::Stance;
use truth_syntax::source_code::symbol::split_owner;

use super::written::Written;
use super::{Citation, CitedClaim, Genre, Reading, Reason};
use crate::claim::Context;
use crate::memory::presence::Gone;
use crate::memory::{MemoryKind, Presence, Reference};

/// Where the code declared a name, and the commit that ended that.
struct Loss {
    declaration: ItemInFile,
    end: Option<history::Loss>,
}

impl Loss {
    fn hint(&self, context: &Context) -> String {
        let file = context.project.name_from_root(&self.declaration.file);
        match &self.end {
            Some(end) => format!("removed from `{file}` {}", end.commit.when()),
            None => format!("it used to be in `{file}`"),
        }
    }

    /// `None` if one of the two commits is not known.
    fn came_after(&self, written: Option<&Commit>) -> Option<bool> {
        Some(*written? < self.end.as_ref()?.commit)
    }
}

impl CitedClaim {
    pub(super) fn read_name(
        &self,
        name: &str,
        citation: &Citation,
        context: &Context,
    ) -> Result<Reading, Pending> {
        let reference = self.reference(MemoryKind::of(&citation.what), name, self.defined);
        let reason = match (
            reference.look(context)?,
            Reason::of_statement(citation.stance),
        ) {
            (there @ Presence::There(_), _) => return Ok(Reading::Claimed(there)),
            (_, Some(excuse)) => excuse,
            (Presence::Gone(gone), _) => {
                return self.read_missing_name(&reference, gone, citation, context);
            }
            (unseen @ Presence::Unseen(_), _) => return Ok(Reading::Claimed(unseen)),
            (Presence::Ambiguous { why, .. }, _) => Reason::Ambiguous(why),
            (Presence::OutsideRoot, _) => Reason::OutsideProject,
        };
        Ok(Reading::LeftOut(reason))
    }

    pub(super) fn reference(&self, kind: MemoryKind, text: &str, defined: bool) -> Reference {
        Reference {
            kind,
            text: text.to_owned(),
            defined,
            scope: self.scope.clone(),
            exhaustive: false,
        }
    }

    fn read_missing_name(
        &self,
        reference: &Reference,
        mut gone: Gone,
        citation: &Citation,
        context: &Context,
    ) -> Result<Reading, Pending> {
        let result = reference.search(reference.term(), context)?;
        let owner = split_owner(&reference.text)
            .map(|(owner, _)| self.reference(reference.kind, owner, true));
        // Of `Owner.name`, it is the owner that went if the name is still there.
        let lost_part = owner
            .as_ref()
            .filter(|_| result.perhaps.is_some())
            .unwrap_or(reference);
        let declaration = match lost_part.term() {
            Term::Symbol { name, .. } => Term::definition_of(name),
            flag => flag,
        };
        let word = declaration.word();
        let written = self.written(word, citation, context)?;
        let loss = loss_of(&declaration, &written, citation, context)?;
        let (loss, gap) = loss.with_gap();
        let is_instruction = citation.genre == Genre::Instructions;

        let was_there_for_line = loss.as_ref().and_then(|loss| loss.came_after(written.line));
        if citation.stance == Stance::Discouraged && was_there_for_line != Some(true) {
            let failure = gap.filter(|gap| gap.is_failure());
            return Ok(Reading::left_out_unless(failure, Reason::Discouraged));
        }
        let Some(loss) = loss else {
            let is_own = is_instruction
                && citation.stance != Stance::Example
                && !gap.is_some_and(ObserveError::is_failure)
                && is_own_without_history(word, result, owner.as_ref(), context)?;
            if is_own {
                return Ok(Reading::Claimed(Presence::Gone(gone)));
            }
            return Ok(Reading::left_out_unless(gap, Reason::NeverDeclared));
        };
        if !is_instruction {
            // Docs name much that a library or a generator provides. Whoever wrote the line after
            // the code lost the name most likely knew that.
            if was_there_for_line == Some(false) {
                return Ok(Reading::LeftOut(Reason::WrittenAfterRemoval));
            }
            if self.is_in_other_sample(&loss.declaration.file, citation, context) {
                return Ok(Reading::left_out_unless(gap, Reason::NeverDeclared));
            }
            if let Some(reading) = self.unless_borrowed(word, citation, context)? {
                return Ok(reading);
            }
        }
        gone.help = Some(match gone.help {
            Some(suggestion) => format!("{}; {suggestion}", loss.hint(context)),
            None => loss.hint(context),
        });
        gone.note_rename(&loss.declaration, loss.end.as_ref());
        Ok(Reading::Claimed(Presence::Gone(gone)))
    }
}

/// `None` unless history shows that the code declared it.
fn loss_of(
    term: &Term,
    written: &Written,
    citation: &Citation,
    context: &Context,
) -> Result<Partial<Option<Loss>>, Pending> {
    let lost = LostName {
        term: term.clone(),
        cited_in: written.first.cloned(),
        counts_tests: !citation.is_for_users,
    };
    let (former_home, code_gap) = context.history.former_homes.get(&lost)?.with_gap();
    let Some(file) = former_home else {
        let gaps = written.gap.into_iter().chain(code_gap).cloned();
        return Ok(Partial::new(None, ObserveError::worst(gaps)));
    };
    let declaration = ItemInFile {
        item: Item::Declared(term.clone()),
        file: file.clone(),
    };
    let end = context.history.losses.get(&declaration)?.for_hint().clone();
    Ok(Partial::complete(Some(Loss { declaration, end })))
}

/// In a clone with no history to ask, a name is the project's own if the project defines nearly
/// this name, or the type that it is a member of.
fn is_own_without_history(
    word: &str,
    result: &SearchResult,
    owner: Option<&Reference>,
    context: &Context,
) -> Result<bool, Pending> {
    // A single word, such as `client`, could be anybody's.
    let is_compound = |name: &str| words::in_name(name).len() > 1;
    let is_near_miss = result
        .longer
        .as_ref()
        .is_some_and(|longer| longer.word.len() <= word.len() + 2 && longer.word.contains(word));
    let telling_owner = owner.filter(|owner| is_compound(&owner.text) && result.comment.is_none());
    if !is_compound(word) || (!is_near_miss && telling_owner.is_none()) {
        return Ok(false);
    }
    let (removals, gap) = context.history.removals.get(&())?.with_gap();
    if removals.has_full_history || gap.is_some_and(ObserveError::is_failure) {
        return Ok(false);
    }
    match telling_owner {
        Some(owner) if !is_near_miss => Ok(owner.look(context)?.is_there()),
        _ => Ok(is_near_miss),
    }
}
