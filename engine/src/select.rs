//! Choosing claims by id or tag.

use crate::claim::Claim;
use crate::code::Code;
use crate::finding::Finding;
use crate::words;

/// Whether the id fits the pattern. Only `*` is special, and it matches any text: ids hold `{id}`, `[id]` and `?`.
pub fn id_matches(pattern: &str, id: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(mut rest) = pieces.next().and_then(|first| id.strip_prefix(first)) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    rest.ends_with(last)
}

fn picks(selector: &str, claim: &Claim) -> bool {
    match selector.strip_prefix("tag:") {
        Some(tag) => claim.tags.iter().any(|own| id_matches(tag, own)),
        // `process.*` also reaches the claims of included manifests, whose ids start with their folder.
        None => {
            let unprefixed = claim.id.find(&format!(":{}.", claim.kind)).map(|colon| &claim.id[colon + 1..]);
            id_matches(selector, &claim.id) || unprefixed.is_some_and(|id| id_matches(selector, id))
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub only: Vec<String>,
    pub skip: Vec<String>,
}

impl Selection {
    /// Why the claim is not to be judged.
    pub(crate) fn skips<'a>(&self, claim: &'a Claim) -> Option<&'a str> {
        if !self.only.is_empty() && !self.only.iter().any(|selector| picks(selector, claim)) {
            Some("not chosen by --only")
        } else if self.skip.iter().any(|selector| picks(selector, claim)) {
            Some("left out by --skip")
        } else {
            claim.skip.as_deref()
        }
    }

    /// A problem for each selector that matches nothing: a slip in one would check less than was meant.
    pub fn problems(&self, claims: &[Claim]) -> Vec<Finding> {
        let flagged = self.only.iter().map(|it| ("--only", it)).chain(self.skip.iter().map(|it| ("--skip", it)));
        flagged
            .filter(|(_, selector)| !claims.iter().any(|claim| picks(selector, claim)))
            .map(|(flag, selector)| {
                let known: indexmap::IndexSet<String> = match selector.starts_with("tag:") {
                    true => claims.iter().flat_map(|claim| &claim.tags).map(|tag| format!("tag:{tag}")).collect(),
                    false if selector.contains('*') || !selector.contains('.') => {
                        claims.iter().map(|claim| format!("{}.*", claim.kind)).collect()
                    }
                    false => claims.iter().map(|claim| claim.id.clone()).collect(),
                };
                Finding::new(Code::Usage, format!("{flag} `{selector}` matches no claim"))
                    .help(words::suggest(selector, known.iter().map(String::as_str)))
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::id_matches;

    #[test]
    fn only_the_star_is_special() {
        assert!(id_matches("route.* /api/*", "route.GET /api/a/b"));
        assert!(id_matches("route.GET /users/{id}", "route.GET /users/{id}"));
        assert!(!id_matches("env.A", "env.AB"));
        assert!(!id_matches("a*a", "a"));
    }
}
