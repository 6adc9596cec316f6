//! Choosing claims by id or tag.

use indexmap::IndexSet;

use crate::claim::Claim;
use crate::code::Code;
use crate::finding::Finding;
use crate::{wildcard, words};

fn picks(selector: &str, claim: &Claim) -> bool {
    match selector.strip_prefix("tag:") {
        Some(tag) => claim.tags.iter().any(|own| wildcard::matches(tag, own)),
        // `process.*` also reaches the claims of included manifests, whose ids start with their folder.
        None => {
            let unprefixed = claim
                .id
                .find(&format!(":{}.", claim.kind))
                .map(|colon| &claim.id[colon + 1..]);
            [&*claim.id]
                .into_iter()
                .chain(unprefixed)
                .any(|id| wildcard::matches(selector, id))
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

    pub(crate) fn problems(&self, claims: &[Claim]) -> Vec<Finding> {
        [
            unmatched("--only", &self.only, claims),
            unmatched("--skip", &self.skip, claims),
        ]
        .concat()
    }
}

/// A problem for each selector that matches nothing: a slip in one would check less than was meant.
pub fn unmatched(given_in: &str, selectors: &[String], claims: &[Claim]) -> Vec<Finding> {
    let problem = |selector: &String| {
        let known = selectors_like(selector, claims);
        Finding::new(
            Code::Usage,
            format!("{given_in} `{selector}` matches no claim"),
        )
        .help(words::suggest(selector, known.iter().map(String::as_str)))
    };
    selectors
        .iter()
        .filter(|selector| !claims.iter().any(|claim| picks(selector, claim)))
        .map(problem)
        .collect()
}

/// The selectors that match something, of the same sort as this one: tags, whole kinds, or ids.
fn selectors_like(selector: &str, claims: &[Claim]) -> IndexSet<String> {
    if selector.starts_with("tag:") {
        return claims
            .iter()
            .flat_map(|claim| &claim.tags)
            .map(|tag| format!("tag:{tag}"))
            .collect();
    }
    let is_id = selector.contains('.') && !selector.contains('*');
    claims
        .iter()
        .map(|claim| {
            if is_id {
                claim.id.clone()
            } else {
                format!("{}.*", claim.kind)
            }
        })
        .collect()
}
