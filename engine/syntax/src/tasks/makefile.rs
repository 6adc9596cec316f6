//! The targets of a Makefile, as far as they can be known without running make.

use std::collections::HashMap;

use indexmap::IndexSet;

const INCLUDE_DIRECTIVES: &[&str] = &["include", "-include", "sinclude"];
/// Variables are not expanded past this length, because each line can double the one before.
const MAX_EXPANDED_LENGTH: usize = 1 << 16;

#[derive(Debug, Default)]
pub struct Makefile {
    variables: HashMap<String, String>,
    /// A `%` stands for any text: in a pattern rule, and for what only make could compute.
    pub targets: IndexSet<String>,
    /// The words after each `include`.
    pub includes: Vec<String>,
    /// It has an `$(eval …)`, which may define anything.
    pub evaluates: bool,
}

impl Makefile {
    /// Adds one file. Variables carry over from the files that were read before.
    pub fn read(&mut self, text: &str) {
        let joined = text.replace("\\\r\n", " ").replace("\\\n", " ");
        let mut is_in_define = false;
        for line in joined.lines() {
            let is_recipe = line.starts_with('\t');
            if is_recipe {
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim();
            match split_first_word(line) {
                ("define", _) => is_in_define = true,
                ("endef", _) => is_in_define = false,
                _ => {}
            }
            if !is_in_define {
                self.read_line(line);
            }
        }
    }

    fn read_line(&mut self, line: &str) {
        self.evaluates |= line.contains("$(eval");
        let (first_word, rest) = split_first_word(line);
        if INCLUDE_DIRECTIVES.contains(&first_word) {
            let files = self.expand(rest);
            let files = files.split_whitespace().map(str::to_owned);
            self.includes.extend(files);
            return;
        }
        let Some(separator) = line.find([':', '=']) else {
            return;
        };
        let (left, right) = line.split_at(separator);
        if right.trim_start_matches(':').starts_with('=') {
            self.assign(left, right.trim_start_matches([':', '=']).trim());
        } else if !is_special_target(left) {
            self.targets.extend(rule_targets(&self.expand(line)));
        }
    }

    /// `left` is all before the `=` or `:=`, such as `export NAME +`.
    fn assign(&mut self, left: &str, value: &str) {
        let declaration = left.trim_end_matches(['+', '?', ' ']);
        let name = declaration.rsplit(' ').next().unwrap_or_default();
        let mut value = self.expand(value);
        if left.ends_with('+')
            && let Some(earlier) = self.variables.get(name)
        {
            value = format!("{earlier} {value}");
        }
        self.variables
            .insert(name.to_owned(), value.trim().to_owned());
    }

    /// Fills in the plain variables. What only make could compute stays as written.
    fn expand(&self, text: &str) -> String {
        let text = text.replace("${", "$(").replace('}', ")");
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

fn split_first_word(line: &str) -> (&str, &str) {
    line.split_once([' ', '\t']).unwrap_or((line, ""))
}

/// A line such as `.PHONY: name` makes no rule.
fn is_special_target(target: &str) -> bool {
    target
        .strip_prefix('.')
        .is_some_and(|name| name.starts_with(char::is_uppercase))
}

/// Returns the words before a rule's colon. `test\:unit` is one name, and an unexpanded `$(…)`
/// becomes the pattern `%`.
fn rule_targets(line: &str) -> Vec<String> {
    let mut names = String::new();
    let mut open_parentheses = 0_u32;
    let mut is_escaped = false;
    for (offset, char) in line.char_indices() {
        match char {
            '(' if open_parentheses > 0 || line[..offset].ends_with('$') => open_parentheses += 1,
            ')' if open_parentheses > 0 => open_parentheses -= 1,
            _ if open_parentheses > 0 => {}
            ':' if !is_escaped && sets_target_variable(&line[offset..]) => break,
            ':' if !is_escaped => return names.split_whitespace().map(str::to_owned).collect(),
            '\\' => {}
            '$' => names.push('%'),
            _ => names.push(char),
        }
        is_escaped = char == '\\';
    }
    Vec::new()
}

/// `target: NAME = value` sets a variable for a target, and makes no rule.
fn sets_target_variable(after_target: &str) -> bool {
    let before_recipe = after_target.split(';').next().unwrap_or_default();
    before_recipe.contains('=') && !before_recipe.contains('$')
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
            "only-variable: A = 1\n$(shell ls)-run:\n",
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
        assert_eq!(makefile.includes, ["a.mk", "b.mk"]);
        assert!(makefile.evaluates);
    }
}
