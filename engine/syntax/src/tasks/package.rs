//! The scripts, dependencies and workspaces of a `package.json`.

use std::collections::HashMap;

use indexmap::IndexSet;

use crate::document::{Node, Syntax, SyntaxError};
use crate::glob;

#[derive(Debug)]
pub struct Package {
    pub name: String,
    pub scripts: IndexSet<String>,
    /// The names under `dependencies` and `devDependencies`.
    dependencies: Vec<String>,
    pub members: Option<Members>,
}

impl Package {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let root = Syntax::Json.parse(text, 0)?;
        let keys_of = |table| root.entries_of(table).map(|(key, _)| key.clone());
        let dependencies = keys_of("dependencies").chain(keys_of("devDependencies"));
        let members = root.get("workspaces");
        Ok(Self {
            name: root.get("name").and_then(Node::scalar).unwrap_or_default(),
            scripts: keys_of("scripts").collect(),
            dependencies: dependencies.collect(),
            members: members.map(|node| Members::of(node.get("packages").unwrap_or(node))),
        })
    }

    /// The first dependency that may install each program, judging by its name. For example,
    /// `@changesets/cli` may install `changeset`. The keys are what `program_stem` gives.
    pub fn providers(&self) -> HashMap<String, String> {
        let mut providers = HashMap::new();
        for dependency in self.dependencies.iter().rev() {
            let name = match dependency.as_str() {
                "typescript" => "tsc",
                other => other,
            };
            let parts = name.trim_start_matches('@').split(['/', '-']);
            for program in parts.chain([name]) {
                providers.insert(program_stem(program).to_owned(), dependency.clone());
            }
        }
        providers
    }
}

/// A program's name without a plural's `s`.
pub fn program_stem(program: &str) -> &str {
    program.trim_end_matches('s')
}

/// The globs for the folders of a workspace's packages. One that starts with `!` excludes.
#[derive(Clone, Debug)]
pub struct Members(Vec<String>);

impl Members {
    fn of(list: &Node) -> Self {
        Self(list.items().iter().filter_map(Node::scalar).collect())
    }

    /// Reads `pnpm-workspace.yaml`. Returns `None` if it lists no packages.
    pub fn of_pnpm(text: &str) -> Option<Self> {
        Some(Self::of(Syntax::Yaml.parse(text, 0).ok()?.get("packages")?))
    }

    /// Returns a function that says whether a folder, from the workspace's root, is a member.
    pub fn into_test(self) -> impl Fn(&str) -> bool {
        let compile = |pattern: &str| {
            glob::compile(pattern.trim_start_matches("./").trim_end_matches('/')).ok()
        };
        let included: Vec<_> = self
            .0
            .iter()
            .filter_map(|pattern| compile(pattern))
            .collect();
        let exclusions = self
            .0
            .iter()
            .filter_map(|pattern| pattern.strip_prefix('!'));
        let excluded: Vec<_> = exclusions.filter_map(compile).collect();
        move |folder| {
            included.iter().any(|glob| glob.is_match(folder))
                && !excluded.iter().any(|glob| glob.is_match(folder))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Package, program_stem};

    #[test]
    fn a_program_may_come_from_a_dependency_named_like_it() {
        let text = r#"{"devDependencies": {"@changesets/cli": "2", "typescript": "5"}}"#;
        let providers = Package::parse(text).unwrap().providers();
        for (program, expected) in [
            ("changeset", Some("@changesets/cli")),
            ("tsc", Some("typescript")),
            ("deploy", None),
        ] {
            assert_eq!(
                providers.get(program_stem(program)).map(String::as_str),
                expected
            );
        }
    }
}
