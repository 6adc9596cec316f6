//! The tables that say how claims are used: `[gate]` and `[hook]`.

use crate::claim::About;
use crate::manifest::values::Between;
use crate::manifest::{Keys, List};
use crate::report::Gate;

pub const ABOUT_GATE: About = About {
    table: "What makes a run fail",
    keys: &[
        (
            "fail_on",
            "The lowest severity that is DRIFT; \"warning\" by default",
        ),
        ("min_score", "A score under this is DRIFT"),
        ("strict", "true: an undecided claim is an ERROR"),
    ],
};

pub fn read_gate(keys: &mut Keys) -> Gate {
    Gate {
        fail_on: keys.plain("fail_on").unwrap_or_default(),
        min_score: keys
            .plain::<Between<0, 100>>("min_score")
            .map_or(0, |score| score.0 as u8),
        strict: keys.plain("strict").unwrap_or_default(),
    }
}

pub const ABOUT_HOOK: About = About {
    table: "What `truth hook` checks before an agent's risky commands",
    keys: &[(
        "only",
        "Claim ids, in which `*` matches any text, or `tag:NAME`; the process claims by default",
    )],
};

pub fn read_hook(keys: &mut Keys) -> Vec<String> {
    keys.some::<String>("only")
        .iter()
        .flat_map(List::iter)
        .map(|selector| selector.to_string())
        .collect()
}
