//! The top-level keys of a manifest that belong to no kind.

use truth_checks::claim::About;

pub const NAME: &str = "name";
pub const INCLUDE: &str = "include";
pub const ENV_FILES: &str = "env_files";
pub const VARS: &str = "vars";
pub const IMPORT: &str = "import";
pub const DEFAULTS: &str = "defaults";
pub const GATE: &str = "gate";
pub const HOOK: &str = "hook";
pub const PROFILE: &str = "profile";

pub const ABOUT_IMPORT: About = About {
    table: "Documents that already hold claims, by file, glob or folder. Other keys go to each imported claim",
    keys: &[
        (
            "format",
            "The document's format, where its name and content do not tell",
        ),
        (
            "except",
            "Ids of claims to drop, in which `*` matches any text",
        ),
    ],
};
