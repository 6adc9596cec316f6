//! Whether a name is being defined, judged by the words around it in any language.

use super::hit::{Certainty, Hit};
use crate::text::{ends_with_any, first_line, last_line, starts_with_any};

/// After these words a name is being defined.
#[rustfmt::skip]
const DEFINING_KEYWORDS: &[&str] = &[
    "fn", "def", "defp", "defn", "defun", "defmodule", "defmacro", "func", "function", "function*",
    "fun", "sub", "proc", "class", "struct", "enum", "union", "trait", "interface", "protocol",
    "record", "object", "type", "typealias", "mod", "module", "namespace", "const", "let", "var",
    "val", "local", "macro_rules!", "#define", "message", "service", "rpc",
];
const VARIABLE_KEYWORDS: &[&str] = &["const", "let", "var", "val", "local", "mut"];
const HOLDERS_OF_MEMBERS: &[&str] = &[
    "class",
    "struct",
    "enum",
    "interface",
    "object",
    "namespace",
];
/// After these words a name is being used.
const USING_KEYWORDS: &[&str] = &[
    "return", "new", "await", "if", "else", "while", "for", "in", "match", "switch", "case",
    "throw", "yield", "go", "defer", "not", "and", "or", "with", "elif", "assert", "raise",
];
/// What may follow the parameters of a function, but not the arguments of a call.
const SIGNATURE_SUFFIXES: &[&str] = &[":", "->", "throws", "const", "noexcept", "override"];
/// After these, a name is that of a variable, a secret or a table.
const REGISTRIES: &[&str] = &[
    "env.",
    "env:\"",
    "secrets.",
    "CREATE TABLE ",
    "IF NOT EXISTS ",
];
const DATA_FILE_ENDINGS: &[&str] = &[".json", ".yaml", ".yml", ".toml"];

/// Says whether the hit is the definition of its name.
pub fn certainty(hit: &Hit) -> Certainty {
    let before = hit.before();
    let line = last_line(&before);
    if line.trim_start().starts_with("import ") {
        return Certainty::No;
    }
    let statement = line.rsplit(['{', '}', ';']).next().unwrap_or_default();
    let after = hit.after();
    let context = Context {
        statement,
        words: statement.split_whitespace().collect(),
        after: after.trim_start_matches([' ', '\t']),
    };
    context
        .judge_by_keyword(hit.path)
        .unwrap_or_else(|| context.judge_by_punctuation())
}

/// The text around a name.
struct Context<'a> {
    /// The start of the statement, up to the name.
    statement: &'a str,
    /// The words of `statement`.
    words: Vec<&'a str>,
    after: &'a str,
}

impl Context<'_> {
    fn judge_by_keyword(&self, path: &str) -> Option<Certainty> {
        let is_after_space = self.statement.ends_with([' ', '\t']);
        let is_definition = match self.words.as_slice() {
            // In C, `const Foo *x` and `struct Foo x` only use a type. In Go, `const Foo int`
            // defines a name.
            [.., "const" | "struct" | "enum" | "union"] if self.is_before_declarator() => {
                if !path.ends_with(".go") {
                    return Some(Certainty::Perhaps);
                }
                true
            }
            [.., keyword] if is_after_space && DEFINING_KEYWORDS.contains(keyword) => true,
            [.., "let" | "static", "mut"] | ["def", "self."] => true,
            [.., "static"] => self.after.starts_with([':', '=']),
            // A method in Go has its receiver before its name.
            ["func", .., receiver] => receiver.ends_with(')') && self.after.starts_with(['(', '[']),
            _ => false,
        };
        is_definition.then_some(Certainty::Yes)
    }

    fn judge_by_punctuation(&self) -> Certainty {
        if self.is_in_expression() {
            Certainty::No
        } else if self.is_assigned() {
            Certainty::Yes
        } else if self.statement.ends_with('.') {
            Certainty::No
        } else if self.after.starts_with(['(', '<']) {
            self.judge_signature()
        } else if self.may_be_member() {
            Certainty::Perhaps
        } else {
            Certainty::No
        }
    }

    fn is_before_declarator(&self) -> bool {
        self.after
            .starts_with(|char: char| char.is_alphabetic() || matches!(char, '*' | '&'))
    }

    fn is_in_expression(&self) -> bool {
        self.statement.contains(['(', '=', '"', '\'', '`'])
            || self.words.iter().any(|word| USING_KEYWORDS.contains(word))
    }

    fn is_assigned(&self) -> bool {
        let line = first_line(self.after);
        let has_type_and_value = line.starts_with(": ") && line.contains(" = ");
        let is_keyword_argument = line.trim_end().ends_with(',');
        line.starts_with(":=")
            || has_type_and_value
            || (line.starts_with("= ") && !is_keyword_argument)
    }

    /// A field or an enum's variant looks the same as an argument on a line of its own.
    fn may_be_member(&self) -> bool {
        self.after
            .starts_with([':', '?', ',', ';', '{', '\r', '\n'])
            && !self.after.starts_with("::")
    }

    /// Parentheses with a body after them are a definition. With only a type before or after them
    /// they may be a declaration. Otherwise they are a call.
    fn judge_signature(&self) -> Certainty {
        let Some(rest) = after_parentheses(self.after).map(str::trim_start) else {
            return Certainty::Perhaps;
        };
        let has_suffix = starts_with_any(rest, SIGNATURE_SUFFIXES);
        let has_body = rest.starts_with('{') || (has_suffix && first_line(rest).contains('{'));
        if has_body {
            Certainty::Yes
        } else if has_suffix || !self.words.is_empty() {
            Certainty::Perhaps
        } else {
            Certainty::No
        }
    }
}

/// Returns the text after the first balanced pair of parentheses.
fn after_parentheses(text: &str) -> Option<&str> {
    let mut depth = 0_i32;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 1 => return Some(&text[offset + 1..]),
            b')' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Whether the name is a field, a setting's key or a whole string, which is how tools, events and
/// settings are declared.
pub fn is_registered(hit: &Hit) -> bool {
    // A script reads a setting as `${NAME:-default}`.
    is_field(hit)
        || hit.text[hit.range.end..].starts_with(b":-")
        || ends_with_any(&hit.before(), REGISTRIES)
        || (!ends_with_any(hit.path, DATA_FILE_ENDINGS) && is_whole_string(hit))
}

/// As in `process.env.PORT`, `os.getenv("PORT")` and `const { PORT } = process.env`.
pub fn is_read_from_environment(hit: &Hit) -> bool {
    if hit.word().contains(char::is_lowercase) {
        return false;
    }
    let (before, after) = (hit.before().to_lowercase(), hit.after());
    let reader = before.trim_end_matches(['.', '[', '(', '"', '\'']);
    let is_member = reader.len() < before.len()
        && ends_with_any(reader, &["env", "environ", "environ.get", "env::var"]);
    let source = after
        .split_once('}')
        .filter(|(names, _)| !names.contains('{'))
        .and_then(|(_, rest)| rest.lines().next());
    is_member
        || source.is_some_and(|source| {
            source.contains("= process.env;")
                || source.ends_with("= process.env")
                || source.contains("$env/static/")
        })
}

/// Such a method has the name that another class gave it, often a library's.
pub fn is_override(hit: &Hit) -> bool {
    last_line(&hit.before())
        .split_whitespace()
        .any(|word| word == "override")
}

fn is_field(hit: &Hit) -> bool {
    let (before, after) = (hit.before(), &hit.text[hit.range.end..]);
    let before = last_line(&before);
    let has_colon =
        (after.starts_with(b":") || after.starts_with(b"?:")) && !after.starts_with(b"::");
    // Go writes a field's type after a space.
    let has_go_type = hit.extension() == "go" && before == "\t" && after.starts_with(b" ");
    has_go_type || (has_colon && matches!(before.trim(), "" | "pub") && !is_option_of_call(hit))
}

/// As `initialData` is in `useQuery({ initialData: [] })`, inside a function. Its name is the callee's.
/// A key whose value is a call or a function declares something, as in a schema.
fn is_option_of_call(hit: &Hit) -> bool {
    let is_nested_call =
        |outer: &[u8]| indent(outer) > 0 && outer.trim_ascii_end().ends_with(b"({");
    !first_line(&hit.after()).contains('(') && outer_line(hit).is_some_and(is_nested_call)
}

fn indent(line: &[u8]) -> usize {
    line.iter()
        .take_while(|byte| matches!(byte, b' ' | b'\t'))
        .count()
}

/// The line that opens the block which the hit is in.
fn outer_line<'t>(hit: &Hit<'t>) -> Option<&'t [u8]> {
    let mut lines = hit.text[..hit.range.start].rsplit(|byte| *byte == b'\n');
    let own = Some(indent(lines.next()?)).filter(|own| *own > 0)?;
    lines.find(|line| indent(line) < own && line.iter().any(u8::is_ascii_alphabetic))
}

/// Whether the hit defines a function or a type, as against a variable.
pub fn is_function_or_type(hit: &Hit) -> bool {
    let before = hit.before();
    let mut words = last_line(&before).split_whitespace();
    let is_variable = !words.clone().any(|word| word == "export")
        && words
            .next_back()
            .is_none_or(|keyword| VARIABLE_KEYWORDS.contains(&keyword));
    !is_variable && certainty(hit) == Certainty::Yes
}

/// Whether the hit is a variable that is given a value inside a function.
pub fn is_local_variable(hit: &Hit) -> bool {
    let own = hit.text[..hit.range.start]
        .rsplit(|byte| *byte == b'\n')
        .next()
        .unwrap_or_default();
    let words = String::from_utf8_lossy(own);
    let after = hit.after();
    let is_variable = words
        .split_whitespace()
        .all(|word| VARIABLE_KEYWORDS.contains(&word))
        && hit.word().starts_with(char::is_lowercase)
        && !after.starts_with(['(', '<'])
        && !first_line(&after).contains("=>")
        && !ends_with_any(hit.path, DATA_FILE_ENDINGS);
    is_variable
        && outer_line(hit).is_some_and(|outer| {
            let outer = String::from_utf8_lossy(outer);
            let starts_body = outer.trim_end().ends_with([':', '{']);
            starts_body
                && !outer
                    .split_whitespace()
                    .any(|word| HOLDERS_OF_MEMBERS.contains(&word))
        })
}

fn is_whole_string(hit: &Hit) -> bool {
    let previous = hit.text[..hit.range.start].last();
    let next = hit.text.get(hit.range.end);
    previous == next && matches!(previous, Some(b'"' | b'\''))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_told_from_uses() {
        for (text, expected) in [
            ("pub async fn Name<T>()", Certainty::Yes),
            ("func (s *Store) Name() error {", Certainty::Yes),
            (
                "export class A { async Name(a: f(b)): Promise<void> {",
                Certainty::Yes,
            ),
            ("public static int Name(int a)\n{", Certainty::Yes),
            ("export const Name = () => 1", Certainty::Yes),
            ("Name: int = 3", Certainty::Yes),
            ("Name() {\n", Certainty::Yes),
            ("int Name(int a);", Certainty::Perhaps),
            ("struct Name *next;", Certainty::Perhaps),
            ("return Name(1) {", Certainty::No),
            ("x = Name()", Certainty::No),
            ("  Name(1);", Certainty::No),
            ("if Name(x) {", Certainty::No),
            ("import { Name } from", Certainty::No),
            ("a.Name()", Certainty::No),
            ("f(Name=1)", Certainty::No),
        ] {
            let hit = Hit::first("a.x", text, "Name").unwrap();
            assert_eq!(certainty(&hit), expected, "{text}");
        }
    }

    #[test]
    fn fields_and_whole_strings_in_code_are_registered() {
        for (path, text, expected) in [
            ("a.ts", "on('NAME')", true),
            ("a.rs", "    pub NAME: u8,", true),
            ("a.rs", "NAME::new()", false),
            ("a.ts", "'the NAME'", false),
            ("a.json", "\"NAME\"", false),
            ("a.yaml", "  NAME: 3", true),
            ("a.go", "\tNAME string", true),
            ("a.ts", "process.env.NAME", true),
            ("a.sql", "CREATE TABLE NAME (", true),
        ] {
            let hit = Hit::first(path, text, "NAME").unwrap();
            assert_eq!(is_registered(&hit), expected, "{text} in {path}");
        }
    }
}
