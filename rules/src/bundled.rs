//! The rules that come with `truth`. They use the same functions as a project's own rules.

use std::path::Path;

use truth_model::source_map::SourceMap;

use crate::script::ScriptText;

pub struct Bundled {
    pub name: &'static str,
    pub script: &'static str,
    pub tests: &'static str,
}

macro_rules! bundled {
    ($($name:literal)*) => {
        &[$(Bundled {
            name: $name,
            script: include_str!(concat!("../bundled/", $name, ".rhai")),
            tests: include_str!(concat!("../bundled/", $name, ".test.toml")),
        }),*]
    };
}

pub const ALL: &[Bundled] = bundled! {
    "actions-pinned"
    "env-example-complete"
    "images-pinned"
    "lockfiles-present"
    "no-hidden-unicode"
    "no-public-listeners"
    "openapi-auth"
    "secrets-untracked"
    "versions-agree"
};

pub fn named(name: &str) -> Option<&'static Bundled> {
    ALL.iter().find(|bundled| bundled.name == name)
}

impl Bundled {
    /// The name that reports give to its script.
    pub fn file(&self) -> String {
        format!("<bundled>/{}.rhai", self.name)
    }

    pub(crate) fn text(&self, folder: &Path, sources: &mut SourceMap) -> ScriptText {
        ScriptText::new(self.file(), self.script.to_owned(), folder, sources)
    }
}
