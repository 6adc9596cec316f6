//! A cited symbol or flag. One that the code lacks is stale if the code once declared it.

use super::{CitedClaim, Reading, no_claim, unclaimed};
use crate::check::memory::{Gone, MemoryKind, Presence, Reference, code};
use crate::observe::history::Lost;
use crate::observe::search::{Found, Term};
use crate::observe::{Observations, Pending};

impl CitedClaim {
    pub(super) fn read_name(
        &self,
        kind: MemoryKind,
        name: &str,
        excuse: Option<&str>,
        is_example: bool,
        seen: &Observations,
    ) -> Result<Reading, Pending> {
        let reference = |text: &str, defined| Reference {
            kind,
            text: text.to_owned(),
            defined,
            reach: self.reach.clone(),
            exhaustive: false,
        };
        let whole = reference(name, self.defined);
        let gone = match (whole.look(seen)?, excuse) {
            (there @ Presence::There(_), _) => return Ok(Ok(there)),
            (_, Some(why)) => return no_claim(why),
            (Presence::Gone(gone), _) => gone,
            (Presence::Undecided { why, .. } | Presence::Failed(why), _) => return no_claim(why),
            (Presence::OutsideRoot, _) => return no_claim("it is outside the project"),
        };
        // Of `Owner.name`, either part may be the one that went.
        let owner = code::qualified(name).map(|(owner, _)| reference(owner, true));
        let found = seen.searches.get(&whole.search(whole.term()))?;
        let term = match owner
            .as_ref()
            .filter(|_| found.perhaps.is_some())
            .unwrap_or(&whole)
            .term()
        {
            Term::Symbol { name, .. } => Term::Symbol {
                name,
                owner: None,
                defined: true,
            },
            flag => flag,
        };
        if let Some(fate) = fate(&term, seen)? {
            let lead = gone
                .lead
                .as_ref()
                .map_or(fate.clone(), |near| format!("{fate}; {near}"));
            return Ok(Ok(Presence::Gone(Gone {
                lead: Some(lead),
                ..gone
            })));
        }
        if !is_example && is_own_without_history(term.word(), found, owner.as_ref(), seen)? {
            return Ok(Ok(Presence::Gone(gone)));
        }
        no_claim("nothing shows that this project ever declared it")
    }
}

/// Where the code declared it and when that ended, if history shows that it did.
fn fate(term: &Term, seen: &Observations) -> Result<Option<String>, Pending> {
    let lost = Lost {
        term: term.clone(),
        cited_in: CitedClaim::first_cited(term.word(), seen)?.cloned(),
    };
    let Some(file) = seen.history.former_homes.get(&lost)? else {
        return Ok(None);
    };
    let name = seen.project.name_from_root(file);
    Ok(Some(
        match seen
            .history
            .name_removals
            .get(&(term.word().to_owned(), file.clone()))?
        {
            Some(commit) => format!("removed from `{name}` {}", commit.when()),
            None => format!("it used to be in `{name}`"),
        },
    ))
}

/// With no history to ask: whether the project defines nearly this name, or the type that it is a member of.
fn is_own_without_history(
    word: &str,
    found: &Found,
    owner: Option<&Reference>,
    seen: &Observations,
) -> Result<bool, Pending> {
    let is_coined = |name: &str| unclaimed::words(name).len() > 1;
    let is_near_miss = found
        .longer
        .as_ref()
        .is_some_and(|it| it.word.len() <= word.len() + 2 && it.word.contains(word));
    let owner = owner.filter(|owner| is_coined(&owner.text) && found.comment.is_none());
    if !is_coined(word)
        || (!is_near_miss && owner.is_none())
        || seen.history.removals.get(&())?.is_deep
    {
        return Ok(false);
    }
    Ok(is_near_miss
        || matches!(
            owner.map(|owner| owner.look(seen)).transpose()?,
            Some(Presence::There(_))
        ))
}
