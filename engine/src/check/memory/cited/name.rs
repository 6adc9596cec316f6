//! A cited symbol or flag. One that the code lacks is stale if the code once declared it.

use super::{CitedClaim, Reading};
use crate::check::memory::{Gone, MemoryKind, Presence, Reference, code};
use crate::observe::history::Lost;
use crate::observe::search::Term;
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
        let owner = code::qualified(name).map(|(owner, _)| reference(owner, true));
        let (presence, owner_presence) = (whole.look(seen), owner.as_ref().map(|owner| owner.look(seen)));
        let (presence, owner_presence) = (presence?, owner_presence.transpose()?);
        let gone = match (presence, excuse) {
            (there @ Presence::There(_), _) => return Ok(Ok(there)),
            (_, Some(why)) => return Ok(Err(why.to_owned())),
            (Presence::Gone(gone), _) => gone,
            (Presence::Undecided { why, .. } | Presence::Failed(why), _) => return Ok(Err(why)),
            (Presence::OutsideRoot, _) => return Ok(Err("it is outside the project".to_owned())),
        };
        // Of `Owner.name`, either part may be the one that went.
        let found = seen.searches.get(&whole.search(whole.term()))?;
        let part = if found.perhaps.is_some() { owner.as_ref().unwrap_or(&whole) } else { &whole };
        let term = match part.term() {
            Term::Symbol { name, .. } => Term::Symbol { name, owner: None, defined: true },
            flag => flag,
        };
        let (Term::Symbol { name: word, .. } | Term::Flag(word)) = term.clone();
        let cited_in = Self::first_cited(&word, seen)?.cloned();
        let lost = Lost { term, cited_in };
        if let Some(file) = seen.history.former_homes.get(&lost)? {
            let removal = seen.history.name_removals.get(&(word, file.clone()))?;
            let file = seen.project.name(&seen.project.root.join(file));
            let fate = removal.as_ref().map_or(format!("it used to be in `{file}`"), |commit| {
                format!("removed from `{file}` {}", commit.when())
            });
            let lead = gone.lead.as_ref().map_or(fate.clone(), |near| format!("{fate}; {near}"));
            return Ok(Ok(Presence::Gone(Gone { lead: Some(lead), ..gone })));
        }
        // With no history to ask: the project defines nearly this name, or the type that it is a member of.
        let is_coined = |name: &str| super::unclaimed::words(name).len() > 1;
        let is_near_miss = found
            .longer
            .as_ref()
            .is_some_and(|longer| longer.word.len() <= word.len() + 2 && longer.word.contains(&word));
        let is_member = matches!(owner_presence, Some(Presence::There(_)))
            && owner.is_some_and(|owner| is_coined(&owner.text))
            && found.comment.is_none();
        if !is_example && is_coined(&word) && (is_near_miss || is_member) && !seen.history.removals.get(&())?.is_deep {
            return Ok(Ok(Presence::Gone(gone)));
        }
        Ok(Err("nothing shows that this project ever declared it".to_owned()))
    }
}
