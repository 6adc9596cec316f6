//! A cited symbol or flag. One that the code lacks is stale if the code once declared it.

use truth_observe::history::{LostName, NameInFile};
use truth_observe::search::{SearchResult, Term};
use truth_observe::{ObserveError, Partial, Pending};
use truth_syntax::markdown::Stance;
use truth_syntax::source_code::symbol::split_owner;

use super::{CitedClaim, Reading, Reason, first_cited, unclaimed};
use crate::claim::Context;
use crate::memory::presence::Gone;
use crate::memory::{MemoryKind, Presence, Reference};

impl CitedClaim {
    pub(super) fn read_name(
        &self,
        kind: MemoryKind,
        name: &str,
        stance: Stance,
        context: &Context,
    ) -> Result<Reading, Pending> {
        let reference = self.reference(kind, name, self.defined);
        let reason = match (reference.look(context)?, Reason::of_stance(stance)) {
            (there @ Presence::There(_), _) => return Ok(Reading::Claimed(there)),
            (_, Some(excuse)) => excuse,
            (Presence::Gone(gone), _) => {
                return self.read_missing_name(&reference, gone, stance, context);
            }
            (unseen @ Presence::Unseen(_), _) => return Ok(Reading::Claimed(unseen)),
            (Presence::Ambiguous { why, .. }, _) => Reason::Ambiguous(why),
            (Presence::OutsideRoot, _) => Reason::OutsideProject,
        };
        Ok(Reading::LeftOut(reason))
    }

    fn reference(&self, kind: MemoryKind, text: &str, defined: bool) -> Reference {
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
        stance: Stance,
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
            Term::Symbol { name, .. } => Term::Symbol {
                name,
                owner: None,
                defined: true,
            },
            flag => flag,
        };
        let removal = removal_hint(&declaration, context)?;
        let (hint, gap) = removal.with_gap();
        if let Some(hint) = hint {
            gone.help = Some(match gone.help {
                Some(suggestion) => format!("{hint}; {suggestion}"),
                None => hint.clone(),
            });
        } else if stance == Stance::Example
            || gap.is_some_and(ObserveError::is_failure)
            || !is_own_without_history(declaration.word(), result, owner.as_ref(), context)?
        {
            return Ok(Reading::left_out_unless(gap, Reason::NeverDeclared));
        }
        Ok(Reading::Claimed(Presence::Gone(gone)))
    }
}

/// Where the code declared it and when that ended, if history shows that it did.
fn removal_hint(term: &Term, context: &Context) -> Result<Partial<Option<String>>, Pending> {
    let (cited_in, citation_gap) = first_cited(term.word(), context)?;
    let lost = LostName {
        term: term.clone(),
        cited_in: cited_in.cloned(),
    };
    let (former_home, code_gap) = context.history.former_homes.get(&lost)?.with_gap();
    let Some(file) = former_home else {
        let gaps = citation_gap.into_iter().chain(code_gap).cloned();
        return Ok(Partial::new(None, ObserveError::worst(gaps)));
    };
    let name_in_file = NameInFile {
        name: term.word().to_owned(),
        file: file.clone(),
    };
    let file = context.project.name_from_root(file);
    let hint = match context.history.name_removals.get(&name_in_file)?.for_hint() {
        Some(commit) => format!("removed from `{file}` {}", commit.when()),
        None => format!("it used to be in `{file}`"),
    };
    Ok(Partial::complete(Some(hint)))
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
    let is_compound = |name: &str| unclaimed::words(name).len() > 1;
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
