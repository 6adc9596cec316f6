//! Whether a symbol or a flag is in the code.

use super::{Gone, MemoryKind, Presence, Proof, Reference};
use crate::observe::search::{Found, Place, Search, Term};
use crate::observe::{Observations, Pending};
use crate::words;

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|char: char| char.is_alphabetic() || "_$".contains(char))
        && text
            .chars()
            .all(|char| char.is_alphanumeric() || "_$".contains(char))
}

/// A symbol without its call's parentheses.
pub fn bare(text: &str) -> &str {
    text.split_once('(')
        .filter(|(name, rest)| !name.is_empty() && rest.ends_with(')'))
        .map_or(text, |(name, _)| name)
}

/// The owner and the name in `Foo::bar`, `foo.bar` or `Foo#bar`.
pub fn qualified(symbol: &str) -> Option<(&str, &str)> {
    let parts: Vec<&str> = symbol
        .split("::")
        .flat_map(|it| it.split("->"))
        .flat_map(|it| it.split(['.', '#']))
        .collect();
    match parts.as_slice() {
        [.., owner, name] if parts.iter().all(|part| is_identifier(part)) => Some((owner, name)),
        _ => None,
    }
}

impl Reference {
    pub(super) fn search(&self, term: Term) -> Search {
        Search {
            term,
            reach: self.reach.clone(),
            exhaustive: self.exhaustive,
        }
    }

    pub(super) fn term(&self) -> Term {
        if self.kind == MemoryKind::Flag {
            return Term::Flag(self.text.split('=').next().unwrap_or_default().to_owned());
        }
        let symbol = bare(&self.text);
        let (owner, name) = qualified(symbol).map_or((None, symbol), |(owner, name)| {
            (Some(owner.to_owned()), name)
        });
        Term::Symbol {
            name: name.to_owned(),
            owner,
            defined: self.defined,
        }
    }
}

pub fn look(reference: &Reference, seen: &Observations) -> Result<Presence, Pending> {
    let term = reference.term();
    let owner = match &term {
        Term::Symbol {
            owner: Some(owner), ..
        } => {
            let search = reference.search(Term::Symbol {
                name: owner.clone(),
                owner: None,
                defined: false,
            });
            Some(
                seen.searches
                    .get(&search)
                    .map(|found| (owner.clone(), found)),
            )
        }
        _ => None,
    };
    let found = seen.searches.get(&reference.search(term))?;
    let missing_owner = owner
        .transpose()?
        .filter(|(_, found)| found.proofs.is_empty())
        .map(|(owner, _)| owner);
    Ok(presence(found, missing_owner, reference.defined, seen))
}

fn presence(
    found: &Found,
    missing_owner: Option<String>,
    defined: bool,
    seen: &Observations,
) -> Presence {
    let name = |place: &Place| seen.project.name_from_root(&place.file);
    let show = |place: &Place| format!("{}:{}", name(place), place.line);
    if let Some(first) = found.proofs.first() {
        let (files, matches) = (
            found.proofs.iter().map(name).collect(),
            found.proofs.iter().map(|it| it.hits).sum(),
        );
        return Presence::There(Proof {
            files,
            line: Some(first.line),
            matches,
            modified: None,
        });
    }
    let undecided = |why, help| Presence::Undecided { why, help };
    if let Some(why) = &found.cut_short {
        return undecided(
            format!("the search was cut short, as {why}"),
            "narrow the search with `in` or `ignore`",
        );
    }
    if found.files_searched == 0 {
        return undecided(
            "there is no code to search".to_owned(),
            "check `in`, `ignore` and `extensions`",
        );
    }
    let searched = format!("in none of {}", words::count(found.files_searched, "file"));
    let (how, label) = match (
        &found.perhaps,
        &found.other_use,
        &found.comment,
        missing_owner,
    ) {
        (Some(_), .., Some(owner)) => (
            format!("is not in the code: nothing is named `{owner}`"),
            searched,
        ),
        (Some(place), ..) if defined => {
            return undecided(
                format!("{} may or may not define it", show(place)),
                "drop `defined` to claim that it occurs",
            );
        }
        (Some(place), ..) => {
            let why = format!(
                "the name is at {}, but in no file with its owner",
                show(place)
            );
            return undecided(why, "claim the name without its owner");
        }
        (_, Some(place), ..) => (
            "is used, but defined nowhere".to_owned(),
            format!("only used, as at {}", show(place)),
        ),
        (_, _, Some(place), _) => (
            "is not in the code".to_owned(),
            format!("only in comments, as at {}", show(place)),
        ),
        _ => ("is not in the code".to_owned(), searched),
    };
    let lead = found
        .longer
        .as_ref()
        .map(|place| format!("did you mean `{}`, at {}?", place.word, show(place)));
    Presence::Gone(Gone::new(how, label, lead))
}
