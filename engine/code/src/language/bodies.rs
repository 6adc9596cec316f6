//! Where the layout of a file suggests the bodies of functions. Most are never run, and so need no parse.
//!
//! These are guesses. The parser confirms each, or reads the whole file.

use std::ops::Range;

use truth_syntax::text::indentation;

use super::Language;

/// A shorter body costs less to parse with its file than by itself.
const MIN_LENGTH: usize = 120;

/// The outermost ones, in order. Each starts right after its `{`, or in Python after its `:`.
pub fn likely_bodies(language: Language, text: &str) -> Vec<Range<usize>> {
    let mut bodies: Vec<Range<usize>> = Vec::new();
    for (start, line) in lines_from(text, 0) {
        if bodies.last().is_some_and(|body| start < body.end) {
            continue;
        }
        let body = match language {
            Language::Python => indented_body(text, start, line),
            _ if opens_function(language, line.trim()) => body_in_braces(text, start, line),
            _ => None,
        };
        bodies.extend(body.filter(|body| body.len() >= MIN_LENGTH));
    }
    bodies
}

/// Each with its offset and its line break.
fn lines_from(text: &str, start: usize) -> impl Iterator<Item = (usize, &str)> {
    text[start..]
        .split_inclusive('\n')
        .scan(start, |offset, line| {
            *offset += line.len();
            Some((*offset - line.len(), line))
        })
}

fn opens_function(language: Language, line: &str) -> bool {
    let Some(head) = line.strip_suffix(" {") else {
        return false;
    };
    match language {
        Language::Go => head.starts_with("func "),
        Language::JavaScript => {
            let first_word = head.trim_start_matches(['}', ' ']).split([' ', '(']).next();
            let is_statement = matches!(
                first_word,
                Some("if" | "else" | "for" | "while" | "switch" | "catch")
            );
            let has_return_type =
                head.contains("): ") && !head.ends_with([':', '=', ',', '|', '&']);
            !is_statement && (head.ends_with("=>") || head.ends_with(')') || has_return_type)
        }
        Language::Python | Language::Php => false,
    }
}

/// It ends at the next line that is indented no deeper, if the braces up to there are paired.
fn body_in_braces(text: &str, start: usize, head: &str) -> Option<Range<usize>> {
    let is_outside = |(_, line): &(usize, &str)| {
        !line.trim().is_empty() && indentation(line) <= indentation(head)
    };
    let (end, last) = lines_from(text, start + head.len()).find(is_outside)?;
    let body = start + head.trim_end().len()..end + indentation(last);
    let depth = text[body.clone()]
        .bytes()
        .try_fold(0_usize, |depth, byte| match byte {
            b'{' => Some(depth + 1),
            b'}' => depth.checked_sub(1),
            _ => Some(depth),
        });
    (last.trim_start().starts_with('}') && depth == Some(0)).then_some(body)
}

fn indented_body(text: &str, start: usize, head: &str) -> Option<Range<usize>> {
    head.trim_start()
        .trim_start_matches("async ")
        .strip_prefix("def ")?;
    let is_code =
        |(_, line): &(usize, &str)| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let is_inside = |line: &str| indentation(line) > indentation(head);
    let mut lines = lines_from(text, start).filter(is_code);
    // The parameters may have lines of their own.
    let (offset, last) =
        lines.find(|(_, line)| !is_inside(line) && !line.trim_end().ends_with('('))?;
    let body_start = offset + last.trim_end().strip_suffix(':')?.len() + 1;
    let (offset, last) = lines.take_while(|(_, line)| is_inside(line)).last()?;
    let body = body_start..offset + last.trim_end().len();
    let is_paired = |quotes: &&str| text[body.clone()].matches(quotes).count().is_multiple_of(2);
    ["\"\"\"", "'''"].iter().all(is_paired).then_some(body)
}

#[cfg(test)]
mod tests {
    use crate::ir::Expr;
    use crate::language::{parse, parse_body};

    /// Parses what was left for later. Returns how many bodies that were.
    fn complete(expr: &mut Expr, path: &str, text: &str) -> usize {
        let inner = match expr {
            Expr::Unparsed(body) => {
                let body = parse_body(path, text, body);
                assert!(!body.is_damaged, "{text}");
                *expr = body.expr;
                return 1;
            }
            Expr::Function(function) => vec![&mut function.body],
            Expr::Class(class) => class
                .methods
                .iter_mut()
                .map(|method| &mut method.body)
                .collect(),
            Expr::Declare(_, value) => vec![&mut **value],
            Expr::Sequence(parts) => parts.iter_mut().collect(),
            _ => Vec::new(),
        };
        inner
            .into_iter()
            .map(|part| complete(part, path, text))
            .sum()
    }

    /// `%` stands for a long statement. Some of the pieces only look like functions, or end early.
    #[rustfmt::skip]
    const PIECES: &[(&str, &[&str])] = &[
        ("a.ts", &[
            "export function a(x: string): Promise<void> {\n  %\n  return x;\n}\n",
            "const b = async ({\n  x,\n}: Props) => {\n  %\n};\n",
            "class C {\n  m() {\n    %\n  }\n}\n",
            "function d() {\n  %\n  use(`\n}\n`);\n}\n",
            "function e() {\n  %\n  f() }\n  function g() {\n}\n",
            "if (\n  a\n) {\n  %\n}\n",
            "/*\nfunction h() {\n  %\n}\n*/\n",
        ]),
        ("a.go", &[
            "func a(x string) error {\n\t%\n\treturn nil\n}\n",
            "func b() {\n\t%\n\tuse(`\n}\n`)\n}\n",
            "var c = `\nfunc c() {\n\t%\n}\n`\n",
        ]),
        ("a.py", &[
            "@route('/')\nasync def a(\n    x,\n) -> int:\n    %\n# why\n    return x\n",
            "class B:\n    def m(self):\n        %\n\n    x = 1\n",
            "def c():\n    %\n    use(\"\"\"\ntext\n\"\"\")\n",
            "def d():\n    %\n    use([\n1])\n",
            "e = \'\'\'\ndef e():\n    %\n\'\'\'\n",
        ]),
    ];

    #[test]
    fn a_body_that_is_parsed_later_gives_the_same_module() {
        let mut random = fastrand::Rng::with_seed(1);
        let statement = format!("get(\"/{}\")", "a".repeat(super::MIN_LENGTH));
        for (path, pieces) in PIECES {
            let mut parsed_later = 0;
            for _ in 0..60 {
                let text: String = (0..random.usize(1..4))
                    .map(|_| pieces[random.usize(..pieces.len())])
                    .collect();
                let text = text
                    .replace('%', &statement)
                    .replace('\n', if random.bool() { "\n" } else { "\r\n" });
                let mut module = parse(path, &text, &|_| true).unwrap();
                parsed_later += module
                    .body
                    .iter_mut()
                    .map(|part| complete(part, path, &text))
                    .sum::<usize>();
                let whole = parse(path, &text, &|_| false).unwrap();
                assert_eq!(format!("{module:?}"), format!("{whole:?}"), "{text}");
            }
            assert!(parsed_later > 5, "{path}");
        }
    }
}
