//! The recipes of a justfile, and the other files that it refers to.

use indexmap::IndexMap;

/// The longer quotes come first, because they start like the shorter ones.
const QUOTES: [&str; 6] = ["'''", "\"\"\"", "```", "'", "\"", "`"];

#[derive(Debug, Default)]
pub struct Justfile {
    /// Each recipe, with the most arguments that it takes.
    recipes: IndexMap<String, usize>,
    /// Each alias, with its recipe.
    aliases: Vec<(String, String)>,
    /// The paths after `import`, without their quotes.
    pub imports: Vec<String>,
    pub modules: Vec<String>,
    /// It has `set fallback`, so a missing recipe is looked for in the folders above.
    pub falls_back: bool,
}

/// A recipe's heading, an assignment or a setting.
struct Declaration<'a> {
    /// Without its comment, its strings, and what is in its parentheses.
    bare: String,
    first_string: Option<&'a str>,
}

impl Justfile {
    /// Adds one file.
    pub fn read(&mut self, mut text: &str) {
        while !text.is_empty() {
            // Bodies are indented, and comments and attributes start with punctuation.
            if text.starts_with(|char: char| char.is_alphabetic() || matches!(char, '_' | '@')) {
                self.declare(&take_declaration(&mut text));
            } else {
                text = text.split_once('\n').map_or("", |(_, rest)| rest);
            }
        }
    }

    /// Each name that can be run, with the most arguments that it takes.
    pub fn recipes_and_aliases(&self) -> Vec<(String, usize)> {
        let aliases = self.aliases.iter().map(|(alias, recipe)| {
            let max_arguments = self.recipes.get(recipe).copied();
            (alias.clone(), max_arguments.unwrap_or(usize::MAX))
        });
        self.recipes.clone().into_iter().chain(aliases).collect()
    }

    fn declare(&mut self, declaration: &Declaration) {
        let bare = declaration.bare.trim_start_matches('@');
        let (heading, rest) = bare.split_once(':').unwrap_or((bare, "="));
        let words: Vec<&str> = heading.split_whitespace().collect();
        match (words.as_slice(), rest.strip_prefix('=').map(str::trim)) {
            ([name, parameters @ ..], None) => {
                self.recipes
                    .insert((*name).to_owned(), max_arguments(parameters));
            }
            (["alias", name], Some(recipe)) => {
                self.aliases.push(((*name).to_owned(), recipe.to_owned()))
            }
            (["import" | "import?", ..], Some("")) => {
                self.imports
                    .extend(declaration.first_string.map(str::to_owned));
            }
            (["mod" | "mod?", name, ..], Some("")) => self.modules.push((*name).to_owned()),
            (["set", "fallback"], Some(value)) => self.falls_back = value != "false",
            _ => {}
        }
    }
}

fn max_arguments(parameters: &[&str]) -> usize {
    if parameters.iter().any(|word| word.starts_with(['+', '*'])) {
        return usize::MAX;
    }
    // In `a = b`, only `a` is a parameter.
    let joined = parameters.join(" ").replace(" =", "=").replace("= ", "=");
    joined.split_whitespace().count()
}

/// Takes one line, and more if a string, a parenthesis or a backslash carries it on.
fn take_declaration<'a>(text: &mut &'a str) -> Declaration<'a> {
    let mut declaration = Declaration {
        bare: String::new(),
        first_string: None,
    };
    let mut depth = 0_usize;
    while let Some(char) = text.chars().next() {
        if let Some(string) = take_string(text) {
            declaration.first_string.get_or_insert(string);
            declaration.bare.extend((depth == 0).then_some('\''));
            continue;
        }
        *text = &text[char.len_utf8()..];
        match char {
            '#' => *text = &text[text.find('\n').unwrap_or(text.len())..],
            '\\' => *text = text.trim_start(),
            '\n' if depth == 0 => break,
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 1 => {
                depth = 0;
                declaration.bare.push('\'');
            }
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 => declaration.bare.push(char),
            _ => {}
        }
    }
    declaration
}

/// Takes the string that the text starts with, if it does, and returns what is between its quotes.
fn take_string<'a>(text: &mut &'a str) -> Option<&'a str> {
    let quote = QUOTES.into_iter().find(|quote| text.starts_with(quote))?;
    let inside = &text[quote.len()..];
    let is_escaped = |end: &usize| {
        let backslashes = end - inside[..*end].trim_end_matches('\\').len();
        quote.starts_with('"') && backslashes % 2 == 1
    };
    let mut ends = inside.match_indices(quote).map(|(end, _)| end);
    let end = ends.find(|end| !is_escaped(end)).unwrap_or(inside.len());
    *text = inside.get(end + quote.len()..).unwrap_or_default();
    Some(&inside[..end])
}

#[cfg(test)]
mod tests {
    use super::Justfile;

    #[test]
    fn recipes_are_told_from_other_declarations() {
        let mut justfile = Justfile::default();
        justfile.read(concat!(
            "set fallback := true\nimport? 'ci.just'\nmod docs\nurl := 'http://x'\n",
            "alias b := build\n[private]\n@build target='a:=b c' n=(1 + 2): lint\n    echo no: recipe\n",
            "text := '''\nnone: x\n'''\n",
        ));
        let expected = [("build".to_owned(), 2), ("b".to_owned(), 2)];
        assert_eq!(justfile.recipes_and_aliases(), expected);
        assert_eq!(justfile.imports, ["ci.just"]);
        assert_eq!(justfile.modules, ["docs"]);
        assert!(justfile.falls_back);
    }
}
