//! The targets of a Makefile, as far as they can be known without running make.

use std::collections::{HashMap, VecDeque};

use indexmap::IndexSet;

/// Variables are not expanded past this length, because each line can double the one before.
const MAX_EXPANDED_LENGTH: usize = 1 << 16;
/// How many variables may stand between a use and its text.
const MAX_EXPANSIONS: usize = 16;
/// These may stand before an assignment or a `define`.
const MODIFIERS: &[&str] = &["export", "override", "private"];
/// Stands for any text: in a pattern rule, and for what only make could compute.
const ANY: char = '%';

#[derive(Debug, Default)]
pub struct Makefile {
    variables: HashMap<String, String>,
    /// The body of each `define`.
    macros: HashMap<String, String>,
    /// How many conditionals are open. Both branches of each are read.
    conditional_depth: usize,
    /// A `%` stands for any text.
    pub targets: IndexSet<String>,
    pub includes: VecDeque<Include>,
    /// It has an `$(eval …)` or a macro that may define any rule.
    pub evaluates: bool,
}

#[derive(Debug, PartialEq)]
pub struct Include {
    pub pattern: String,
    pub is_optional: bool,
}

impl Include {
    pub fn is_computed(&self) -> bool {
        self.pattern.contains(ANY)
    }
}

impl Makefile {
    /// Adds one file. Variables carry over from the files that were read before.
    pub fn read(&mut self, text: &str) {
        let joined = text.replace("\\\r\n", " ").replace("\\\n", " ");
        let mut lines = joined.lines();
        let mut is_in_rule = false;
        while let Some(line) = lines.next() {
            if is_in_rule && line.starts_with(self.recipe_prefix()) {
                continue;
            }
            let line = without_modifiers(without_comment(line).trim());
            match split_first_word(line) {
                ("", _) | ("else", _) => {}
                ("ifeq" | "ifneq" | "ifdef" | "ifndef", _) => self.conditional_depth += 1,
                ("endif", _) => self.conditional_depth = self.conditional_depth.saturating_sub(1),
                ("define", rest) if !rest.starts_with([':', '=']) => {
                    let (name, _) = split_first_word(rest);
                    self.macros
                        .insert(name.to_owned(), take_macro_body(&mut lines));
                    is_in_rule = false;
                }
                _ => is_in_rule = self.read_statement(line),
            }
        }
    }

    fn recipe_prefix(&self) -> char {
        let chosen = self.variables.get(".RECIPEPREFIX");
        chosen
            .and_then(|value| value.chars().next())
            .unwrap_or('\t')
    }

    /// Returns whether the line is a rule, so that a recipe may follow.
    fn read_statement(&mut self, line: &str) -> bool {
        self.evaluates |= line.contains("$(eval");
        let separator = outside_references(line).find(|(_, char)| matches!(char, ':' | '='));
        let (left, right) = line.split_at(separator.map_or(line.len(), |(offset, _)| offset));
        if let Some(value) = right.trim_start_matches(':').strip_prefix('=') {
            self.assign(left, right.starts_with(':'), value.trim());
            return false;
        }
        match split_first_word(line) {
            (word @ ("include" | "-include" | "sinclude"), files) if !files.starts_with(':') => {
                self.include(files, word != "include");
            }
            ("vpath" | "unexport" | "undefine", rest) if !rest.starts_with(':') => {}
            _ => return self.read_rule(line),
        }
        false
    }

    /// `left` is all before the `=` or `:=`, such as `NAME +`.
    fn assign(&mut self, left: &str, expands_now: bool, value: &str) {
        let name = left.trim_end_matches(['+', '?', '!']).trim();
        let mut value = match left.chars().last() {
            Some('!') => format!("$(shell {value})"),
            _ if expands_now => self.expand(value),
            _ => value.to_owned(),
        };
        if let Some(earlier) = self.variables.get(name) {
            if left.ends_with('?') {
                return;
            }
            // In a conditional, either value may be the one that counts.
            if left.ends_with('+') || self.conditional_depth > 0 {
                value = format!("{earlier} {value}");
            }
        }
        self.variables.insert(name.to_owned(), value);
    }

    fn include(&mut self, files: &str, is_optional: bool) {
        let files = self.expand(files);
        let in_wildcard = files
            .strip_prefix("$(wildcard ")
            .and_then(|rest| rest.strip_suffix(')'));
        let patterns = with_references_as_any(in_wildcard.unwrap_or(&files));
        self.includes
            .extend(patterns.split_whitespace().map(|pattern| Include {
                pattern: pattern.to_owned(),
                is_optional: is_optional || in_wildcard.is_some(),
            }));
    }

    /// Returns whether the line is a rule.
    fn read_rule(&mut self, line: &str) -> bool {
        let expanded = self.expand(line);
        // `test\:unit` is one name.
        let plain = with_references_as_any(&expanded).replace("\\:", "\0");
        let Some((targets, rest)) = plain.split_once(':') else {
            self.evaluates |= self.calls_macro_with_rules(&expanded);
            return false;
        };
        // `target: NAME = value` sets a variable for a target, and makes no rule.
        let before_recipe = rest.split(';').next().unwrap_or_default();
        if before_recipe.contains('=') {
            return false;
        }
        let names = targets.trim_end_matches('&').split_whitespace();
        self.targets.extend(names.filter_map(target_of));
        true
    }

    fn calls_macro_with_rules(&self, line: &str) -> bool {
        let words = line.split(|char: char| char.is_whitespace() || "$(),".contains(char));
        let mut bodies = words.filter_map(|word| self.macros.get(word));
        bodies.any(|body| body.contains("$(eval") || with_references_as_any(body).contains(':'))
    }

    /// Fills in the plain variables. What only make could compute stays as written.
    fn expand(&self, text: &str) -> String {
        let mut text = text.replace("${", "$(").replace('}', ")");
        for _ in 0..MAX_EXPANSIONS {
            let expanded = self.expand_once(&text);
            if expanded == text {
                break;
            }
            text = expanded.replace("${", "$(").replace('}', ")");
        }
        text
    }

    fn expand_once(&self, text: &str) -> String {
        let mut pieces = text.split("$(");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            if let Some((name, rest)) = piece.split_once(')')
                && let Some(value) = self.variables.get(name)
                && expanded.len() + value.len() < MAX_EXPANDED_LENGTH
            {
                expanded.extend([value, rest]);
            } else {
                expanded.extend(["$(", piece]);
            }
        }
        expanded
    }
}

/// What a word before a rule's colon lets make build. A line such as `.PHONY: name` builds nothing.
fn target_of(word: &str) -> Option<String> {
    let name = word.replace('\0', ":").replace('\\', "");
    let name = name.trim_start_matches("./");
    let Some(after_dot) = name.strip_prefix('.') else {
        return Some(name.to_owned());
    };
    match after_dot.split_once('.') {
        _ if after_dot == "DEFAULT" => Some(ANY.to_string()),
        _ if after_dot.starts_with(char::is_uppercase) => None,
        // The suffix rule `.c.o` is the pattern rule `%.o`.
        Some((from, to)) if (1..=3).contains(&from.len()) && to == "o" => Some(format!("{ANY}.o")),
        _ => Some(name.to_owned()),
    }
}

fn split_first_word(line: &str) -> (&str, &str) {
    let (word, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    (word, rest.trim_start())
}

fn without_comment(line: &str) -> &str {
    let mut hashes = outside_references(line).filter(|(_, char)| *char == '#');
    let start = hashes.find(|(offset, _)| !line[..*offset].ends_with('\\'));
    &line[..start.map_or(line.len(), |(offset, _)| offset)]
}

fn without_modifiers(mut line: &str) -> &str {
    while let (word, rest) = split_first_word(line)
        && MODIFIERS.contains(&word)
        && rest.starts_with(|char: char| char.is_alphanumeric() || "_$.".contains(char))
        // `export docs: x` is a rule for two targets.
        && (rest.contains('=') || !rest.contains(':'))
    {
        line = rest;
    }
    line
}

/// Takes the lines up to the `endef` that closes an open `define`.
fn take_macro_body<'a>(lines: &mut impl Iterator<Item = &'a str>) -> String {
    let mut body = String::new();
    let mut depth = 1;
    for line in lines {
        match split_first_word(without_modifiers(line.trim())) {
            ("define", _) => depth += 1,
            ("endef", _) if depth == 1 => break,
            ("endef", _) => depth -= 1,
            _ => {}
        }
        // A recipe's line says nothing of which rules there are.
        if !line.starts_with('\t') || line.contains("$(eval") {
            body.extend([line, "\n"]);
        }
    }
    body
}

/// The characters that are not inside `$(…)` or `${…}`, with their offsets. The `$` is among them.
fn outside_references(line: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0_usize;
    line.char_indices().filter(move |(offset, char)| {
        match char {
            '(' | '{' if depth > 0 || line[..*offset].ends_with('$') => depth += 1,
            ')' | '}' if depth > 0 => depth -= 1,
            _ => return depth == 0,
        }
        false
    })
}

fn with_references_as_any(line: &str) -> String {
    let any_for_dollar = |(_, char)| if char == '$' { ANY } else { char };
    outside_references(line).map(any_for_dollar).collect()
}

#[cfg(test)]
mod tests {
    use super::Makefile;

    #[test]
    fn targets_are_those_that_have_a_rule() {
        let mut makefile = Makefile::default();
        makefile.read(concat!(
            "APPS = web \\\n api\nURL := http://x\n.PHONY: gone\n$(APPS): dep\n\techo no: rule\n",
            "test\\:unit lint:: ## a=b\ndefine X\ninner:\nendef\n",
            "only-variable: A = $(B)\n$(shell ls)-run:\n",
        ));
        assert_eq!(
            Vec::from_iter(makefile.targets),
            ["web", "api", "test:unit", "lint", "%-run"]
        );
    }

    #[test]
    fn variables_carry_over_to_includes_and_later_files() {
        let mut makefile = Makefile::default();
        makefile.read("PARTS = a.mk\nPARTS += b.mk\n");
        makefile.read("-include ${PARTS}\n$(eval $(RULES))\n");
        let patterns = makefile.includes.iter().map(|include| &include.pattern);
        assert_eq!(Vec::from_iter(patterns), ["a.mk", "b.mk"]);
        assert!(makefile.evaluates);
    }
}
