//! What an env claim can say.

use super::origin::Origin;
use super::requirements::Requirements;
use crate::claim::{About, Declaration, Keys, Setting};

pub const ABOUT: About = About {
    table: "Environment variables, by name. No value is ever shown",
    keys: &[
        ("format", "What the value is; a \"path\" must exist"),
        (
            "required",
            "true, the default: set and not blank. false: checked only where it is set",
        ),
        (
            "allow_placeholder",
            "true: `changeme`, `your-key-here` and the like are accepted",
        ),
        (
            "pattern",
            "A regular expression that matches somewhere in the value",
        ),
        ("one_of", "The values that it may have"),
        ("equals", "The value that it has"),
        ("min_length", "The fewest characters that it has"),
        ("forbidden", "true: it is not set"),
        (
            "from",
            "Where to look, the first hit winning: \"shell\" (the default), a dotenv file, \"process:NAME\"",
        ),
        ("same_as", "Another source, in which it has the same value"),
    ],
};

/// The keys that say something of a value, which a forbidden variable does not have.
const VALUE_KEYS: &[&str] = &[
    "format",
    "pattern",
    "one_of",
    "equals",
    "min_length",
    "same_as",
];

pub struct EnvClaim {
    pub name: Setting<String>,
    pub required: bool,
    /// Only `forbidden = true` is kept.
    pub forbidden: Option<Setting<bool>>,
    pub allow_placeholder: bool,
    pub requirements: Requirements,
    pub from: Vec<Origin>,
    pub same_as: Option<Origin>,
}

pub fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<EnvClaim> {
    let scope = declaration.scope;
    let format = keys.take("format");
    let required = keys.plain("required").unwrap_or(true);
    let allow_placeholder = keys.plain("allow_placeholder").unwrap_or(false);
    let requirements = Requirements {
        format,
        pattern: keys.take("pattern"),
        one_of: keys.non_empty_list("one_of"),
        equals: keys.take("equals"),
        min_length: keys.take("min_length"),
        folder: scope.folder.clone(),
    };
    let forbidden = keys
        .take::<bool>("forbidden")
        .filter(|forbidden| *forbidden.get());
    let from = match keys.non_empty_list::<String>("from") {
        Some(list) => list
            .iter()
            .map(|written| Origin::read(written, scope))
            .collect(),
        None => Origin::defaults(scope),
    };
    let same_as = keys
        .take::<String>("same_as")
        .map(|written| Origin::read(&written, scope));
    if forbidden.is_some() {
        keys.refuse("`forbidden = true`", VALUE_KEYS);
    }
    Some(EnvClaim {
        name: declaration.subject.clone(),
        required,
        forbidden,
        allow_placeholder,
        requirements,
        from,
        same_as,
    })
}
