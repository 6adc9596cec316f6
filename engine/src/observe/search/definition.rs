//! Whether a name is being defined, told from the words around it in any language.

use super::hit::{Hit, Proof, last_line};

#[rustfmt::skip]
const DEFINES: &[&str] = &[
    "fn", "def", "defp", "defn", "defun", "defmodule", "defmacro", "func", "function", "function*", "fun", "sub",
    "proc", "class", "struct", "enum", "union", "trait", "interface", "protocol", "record", "object", "type",
    "typealias", "mod", "module", "namespace", "const", "let", "var", "val", "local", "macro_rules!", "#define",
    "message", "service", "rpc",
];
/// Words after which a name is being used.
const USES: &[&str] = &[
    "return", "new", "await", "if", "else", "while", "for", "in", "match", "switch", "case",
    "throw", "yield", "go", "defer", "not", "and", "or", "with", "elif", "assert", "raise",
];

pub fn proof(hit: &Hit) -> Proof {
    let (before, after) = (hit.before(), hit.after());
    let statement = last_line(&before)
        .rsplit(['{', '}', ';'])
        .next()
        .unwrap_or_default()
        .trim_start();
    let words: Vec<&str> = statement.split_whitespace().collect();
    let after = after.trim_start_matches([' ', '\t']);
    let spaced = statement.ends_with([' ', '\t']);
    if last_line(&before).trim_start().starts_with("import ") {
        return Proof::No;
    }
    match words.as_slice() {
        // `const Foo *x` and `struct Foo x` use a type.
        [.., "const" | "struct" | "enum" | "union"]
            if after.starts_with(|it: char| it.is_alphabetic() || "*&".contains(it)) =>
        {
            if hit.path.ends_with(".go") {
                Proof::Yes
            } else {
                Proof::Perhaps
            }
        }
        [.., keyword] if spaced && DEFINES.contains(keyword) => Proof::Yes,
        [.., "let" | "static", "mut"] | ["def", "self."] => Proof::Yes,
        [.., "static"] if after.starts_with([':', '=']) => Proof::Yes,
        ["func", .., receiver] if receiver.ends_with(')') && after.starts_with(['(', '[']) => {
            Proof::Yes
        }
        _ if statement.contains(['(', '=', '"', '\'', '`'])
            || words.iter().any(|word| USES.contains(word)) =>
        {
            Proof::No
        }
        _ if is_assignment(after) => Proof::Yes,
        _ if statement.ends_with('.') => Proof::No,
        _ if after.starts_with(['(', '<']) => signature(after, !words.is_empty()),
        // A field, an enum's variant, or one argument on a line of its own.
        _ if after.starts_with([':', '?', ',', ';', '{', '\r', '\n'])
            && !after.starts_with("::") =>
        {
            Proof::Perhaps
        }
        _ => Proof::No,
    }
}

/// Whether the name is a whole string, or a field: how tools, events and settings are declared.
pub fn is_registered(hit: &Hit) -> bool {
    let (before, after) = (
        hit.text[..hit.range.start].last(),
        hit.text.get(hit.range.end),
    );
    let is_data = [".json", ".yaml", ".yml", ".toml"]
        .iter()
        .any(|ending| hit.path.ends_with(ending));
    let is_field = after == Some(&b':')
        && ["", "pub"].contains(&last_line(&hit.before()).trim())
        && !hit.after().starts_with("::");
    // Tests set the variables of the programs that they run.
    let is_others_variable = hit.path.contains("test") && !hit.word().contains(char::is_lowercase);
    !is_data
        && !is_others_variable
        && (is_field || (before == after && matches!(before, Some(b'"' | b'\''))))
}

fn is_assignment(after: &str) -> bool {
    let line = after.lines().next().unwrap_or_default();
    let is_annotated = line.starts_with(": ") && line.contains(" = ");
    after.starts_with(":=")
        || is_annotated
        || (after.starts_with("= ") && !line.trim_end().ends_with(','))
}

/// A parameter list that a body follows is a definition; one that a type precedes may be a declaration.
fn signature(after: &str, has_type: bool) -> Proof {
    let mut depth = 0;
    let close = after.find(|char| {
        depth += i32::from(char == '(') - i32::from(char == ')');
        char == ')' && depth == 0
    });
    let Some(rest) = close.map(|close| after[close + 1..].trim_start()) else {
        return Proof::Perhaps;
    };
    let has_result = [":", "->", "throws", "const", "noexcept", "override"]
        .iter()
        .any(|word| rest.starts_with(word));
    match rest.starts_with('{')
        || (has_result && rest.lines().next().is_some_and(|line| line.contains('{')))
    {
        true => Proof::Yes,
        false if has_type || has_result => Proof::Perhaps,
        false => Proof::No,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_told_from_uses() {
        let proof_in = |text: &str| {
            let start = text.find("Name").unwrap();
            proof(&Hit {
                path: "a.x",
                text: text.as_bytes(),
                range: start..start + 4,
            })
        };
        for text in [
            "pub async fn Name<T>()",
            "func (s *Store) Name() error {",
            "export class A { async Name(a: f(b)): Promise<void> {",
            "public static int Name(int a)\n{",
            "export const Name = () => 1",
            "Name: int = 3",
            "Name() {\n",
        ] {
            assert_eq!(proof_in(text), Proof::Yes, "{text}");
        }
        for text in [
            "return Name(1) {",
            "x = Name()",
            "  Name(1);",
            "if Name(x) {",
            "import { Name } from",
            "a.Name()",
            "f(Name=1)",
        ] {
            assert_eq!(proof_in(text), Proof::No, "{text}");
        }
    }
}
