//! The scripts and dependencies of a `package.json`.

use indexmap::IndexSet;

use crate::document::{Node, Syntax, SyntaxError};

#[derive(Debug)]
pub struct Package {
    pub name: String,
    pub scripts: IndexSet<String>,
    /// The names under `dependencies` and `devDependencies`.
    pub dependencies: Vec<String>,
}

impl Package {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let root = Syntax::Json.parse(text, 0)?;
        let keys_of = |table| root.entries_of(table).map(|(key, _)| key.clone());
        let dependencies = keys_of("dependencies").chain(keys_of("devDependencies"));
        Ok(Self {
            name: root.get("name").and_then(Node::scalar).unwrap_or_default(),
            scripts: keys_of("scripts").collect(),
            dependencies: dependencies.collect(),
        })
    }

    /// Returns the first dependency that may install this program, judging by its name.
    pub fn provider_of(&self, program: &str) -> Option<&str> {
        let mut dependencies = self.dependencies.iter().map(String::as_str);
        dependencies.find(|dependency| is_named_like(dependency, program))
    }
}

/// For example, `@changesets/cli` is named like `changeset`.
fn is_named_like(dependency: &str, program: &str) -> bool {
    let name = match dependency {
        "typescript" => "tsc",
        other => other,
    };
    let singular = program.trim_end_matches('s');
    let mut parts = name.trim_start_matches('@').split(['/', '-']);
    name == program || parts.any(|part| part.trim_end_matches('s') == singular)
}

#[cfg(test)]
mod tests {
    use super::Package;

    #[test]
    fn a_program_may_come_from_a_dependency_named_like_it() {
        let text = r#"{"devDependencies": {"@changesets/cli": "2", "typescript": "5"}}"#;
        let package = Package::parse(text).unwrap();
        for (program, expected) in [
            ("changeset", Some("@changesets/cli")),
            ("tsc", Some("typescript")),
            ("deploy", None),
        ] {
            assert_eq!(package.provider_of(program), expected);
        }
    }
}
