//! The one table that decides a cited reference. It reads facts, and nothing else.

use truth_observe::ObserveError;
use truth_syntax::markdown::Wording;

use super::reason::{Doubt, Reason};

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub now: Now,
    /// It resolved to something of this project's own while its line stood, and that is gone.
    pub held: bool,
    /// It was there only before the commit that wrote its line.
    pub went_as_written: bool,
    pub wording: Wording,
    /// Words such as "not" or "old" came after the last commit at which it held.
    pub is_negated_since: bool,
    pub clues: Clues,
    /// Why history may not have shown that it held.
    pub gap: Option<ObserveError>,
}

/// What the reference resolves to today.
#[derive(Clone, Debug, Default)]
pub enum Now {
    Found,
    /// What it resolves to may well be another thing than it meant.
    Doubtful,
    /// It is not found, and for this reason it may be there all the same.
    Ambiguous(String),
    #[default]
    Missing,
    /// It says nothing about this project, whatever is there.
    NoClaim(Reason),
}

/// What today's files and the reference's own text show about one that is missing.
#[derive(Clone, Debug, Default)]
pub struct Clues {
    /// Why it is right although it is missing, as a file that git ignores is.
    pub excuse: Option<Reason>,
    /// Why it may be right although it held and is gone.
    pub doubt: Option<Doubt>,
    /// A program follows it: a link, an import, a script that is run.
    pub is_followed: bool,
    /// It is one slip away from a real name beside it.
    pub is_near_miss: bool,
    /// It is a path in a real folder, in an agent's instructions or deep in the project.
    pub is_in_real_folder: bool,
    /// Its own name reads as an example, as `myFeature.ts` does.
    pub is_placeholder: bool,
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    Pass,
    Stale,
    /// An observation failed, or was not possible.
    Unseen(ObserveError),
    Undecided(Doubt),
    LeftOut(Reason),
}

/// The first row that applies decides.
pub fn decide(facts: &Facts) -> Decision {
    let Facts {
        now,
        wording,
        clues,
        ..
    } = facts;
    let is_missing = matches!(now, Now::Missing);
    // The less there is to go by, the less it takes to make it an example.
    let is_likely_meant = !clues.is_placeholder
        && ((clues.is_near_miss && *wording < Wording::Example)
            || (clues.is_in_real_folder && *wording == Wording::Plain));
    match (now, &clues.excuse, &facts.gap) {
        (Now::NoClaim(reason), ..) => Decision::LeftOut(reason.clone()),
        (Now::Ambiguous(why), ..) if facts.held => {
            Decision::Undecided(Doubt::Ambiguous(why.clone()))
        }
        (Now::Ambiguous(why), ..) => Decision::LeftOut(Reason::Ambiguous(why.clone())),

        // 1. It resolves to what it meant, or to where that moved.
        (Now::Found, ..) | (Now::Doubtful, _, None) if !facts.held => Decision::Pass,
        (_, Some(reason), _) => Decision::LeftOut(reason.clone()),

        // 2. It held, and that thing is gone. Words count only if they are about it, or are new.
        _ if facts.held && facts.is_negated_since => Decision::LeftOut(Reason::WrittenAsItWent),
        _ if facts.held && *wording == Wording::Old => Decision::Undecided(Doubt::CalledOld),
        _ if facts.held => clues
            .doubt
            .clone()
            .map_or(Decision::Stale, Decision::Undecided),

        // 3. A program follows it, and it leads nowhere.
        _ if is_missing && clues.is_followed => Decision::Stale,

        // 4. It never held, but was most likely meant to.
        _ if is_missing && is_likely_meant => Decision::Stale,

        // 5. Only history could tell.
        (.., Some(gap)) => Decision::Unseen(gap.clone()),

        // 6. Anything else. After a squash, one commit may both write a line and remove what it cites.
        _ if is_missing && facts.went_as_written && *wording == Wording::Plain => {
            Decision::Undecided(Doubt::WentAsWritten)
        }
        _ if clues.is_placeholder || *wording == Wording::Example => {
            Decision::LeftOut(Reason::Example)
        }
        _ => Decision::LeftOut(Reason::NeverHeld),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every combination of facts about a reference that is missing and has no excuse.
    fn all_missing() -> impl Iterator<Item = Facts> {
        let wordings = [
            Wording::Plain,
            Wording::Tentative,
            Wording::Example,
            Wording::Negated,
            Wording::Old,
        ];
        wordings.into_iter().flat_map(|wording| {
            (0..64).map(move |bits| {
                let bit = |nth: u8| bits & (1 << nth) != 0;
                Facts {
                    wording,
                    held: bit(0),
                    gap: bit(1).then(|| ObserveError::unavailable("shallow")),
                    clues: Clues {
                        excuse: None,
                        doubt: None,
                        is_followed: bit(2),
                        is_near_miss: bit(3),
                        is_in_real_folder: bit(4),
                        is_placeholder: bit(5),
                    },
                    ..Facts::default()
                }
            })
        })
    }

    #[test]
    fn what_held_or_may_have_held_never_passes_and_never_vanishes() {
        for facts in all_missing() {
            let decision = decide(&facts);
            assert_ne!(decision, Decision::Pass, "{facts:?}");
            if facts.held || facts.gap.is_some() {
                assert!(!matches!(decision, Decision::LeftOut(_)), "{facts:?}");
            }
        }
    }

    #[test]
    fn a_word_that_is_merely_nearby_never_overrules_history_or_a_program() {
        for facts in all_missing().filter(|facts| facts.wording < Wording::Old) {
            if facts.held || facts.clues.is_followed {
                assert_eq!(decide(&facts), Decision::Stale, "{facts:?}");
            }
        }
    }

    #[test]
    fn a_namesake_does_not_save_what_held() {
        for now in [Now::Found, Now::Doubtful] {
            let facts = |held| Facts {
                now: now.clone(),
                held,
                ..Facts::default()
            };
            assert_eq!(decide(&facts(false)), Decision::Pass);
            assert_eq!(decide(&facts(true)), Decision::Stale);
        }
    }
}
