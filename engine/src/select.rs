//! Choosing claims by id or tag.

use crate::claim::Claim;
use crate::code::Code;
use crate::finding::Finding;
use crate::{wildcard, words};

fn picks(selector: &str, claim: &Claim) -> bool {
    match selector.strip_prefix("tag:") {
        Some(tag) => claim.tags.iter().any(|own| wildcard::matches(tag, own)),
        // `process.*` also reaches the claims of included manifests, whose ids start with their folder.
        None => {
            let unprefixed = claim.id.find(&format!(":{}.", claim.kind)).map(|colon| &claim.id[colon + 1..]);
            [&*claim.id].into_iter().chain(unprefixed).any(|id| wildcard::matches(selector, id))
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
