//! The recipes of one justfile, and the other files that it refers to.

#[derive(Debug, Default)]
pub struct Justfile {
    /// The names of recipes and aliases.
    pub recipes: Vec<String>,
    /// The paths after `import`, without their quotes.
    pub imports: Vec<String>,
    pub modules: Vec<String>,
    /// It has `set fallback`, so a missing recipe is looked for in the folders above.
    pub falls_back: bool,
}

impl Justfile {
    pub fn parse(text: &str) -> Self {
        let mut justfile = Self::default();
        for line in text.lines().filter(|line| is_declaration(line)) {
            justfile.read_declaration(line);
        }
        justfile
    }

    fn read_declaration(&mut self, line: &str) {
        let mut words = line
            .trim_start_matches('@')
            .split([' ', '\t', ':'])
            .filter(|word| !word.is_empty());
        let first_word = words.next().unwrap_or_default();
        match (first_word, words.next()) {
            ("alias", Some(name)) if line.contains(":=") => self.recipes.push(name.to_owned()),
            (name, _) if is_recipe(line) => self.recipes.push(name.to_owned()),
            ("import" | "import?", Some(path)) => {
                self.imports.push(path.trim_matches(['\'', '"']).to_owned());
            }
            ("mod" | "mod?", Some(name)) => self.modules.push(name.to_owned()),
            ("set", Some("fallback")) => self.falls_back = true,
            _ => {}
        }
    }
}

/// Bodies are indented, and comments and attributes start with punctuation.
fn is_declaration(line: &str) -> bool {
    line.starts_with(|char: char| char.is_alphabetic() || matches!(char, '_' | '@'))
}

/// A recipe has a colon that is not part of `:=`.
fn is_recipe(line: &str) -> bool {
    line.split_once(':')
        .is_some_and(|(_, rest)| !rest.starts_with('='))
}

#[cfg(test)]
mod tests {
    use super::Justfile;

    #[test]
    fn recipes_are_told_from_other_declarations() {
        let justfile = Justfile::parse(concat!(
            "set fallback := true\nimport? 'ci.just'\nmod docs\nurl := 'http://x'\n",
            "alias b := build\n[private]\n@build target='all': lint\n    echo no: recipe\n",
        ));
        assert_eq!(justfile.recipes, ["b", "build"]);
        assert_eq!(justfile.imports, ["ci.just"]);
        assert_eq!(justfile.modules, ["docs"]);
        assert!(justfile.falls_back);
    }
}
