//! Where the comments are in a source file, by its language. Strings are followed so that `"http://x"` is none.

use std::ops::Range;

use memchr::memmem;

use crate::paths;

pub struct Language {
    /// Extensions, or whole names for files without one.
    files: &'static [&'static str],
    line: &'static [&'static str],
    block: &'static [(&'static str, &'static str)],
    /// Quotes that close on their own line, or else are no quotes: an apostrophe in text.
    quotes: &'static [&'static str],
    /// Quotes that may span lines.
    long_quotes: &'static [&'static str],
    dialect: Dialect,
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Plain,
    /// `'a` is a lifetime, `r#"…"#` a string, and block comments nest.
    Rust,
    /// `/…/` can be a regular expression.
    Script,
    /// A long string that stands alone is documentation.
    Python,
    /// A comment starts only at the start of a word.
    Shell,
    /// No escapes between backticks.
    Go,
}

const C_BLOCK: (&str, &str) = ("/*", "*/");
const MARKUP_BLOCK: (&str, &str) = ("<!--", "-->");
const TRIPLE: &str = "\"\"\"";
const C: Language = Language {
    files: &[],
    line: &["//"],
    block: &[C_BLOCK],
    quotes: &["\"", "'"],
    long_quotes: &[],
    dialect: Dialect::Plain,
};
const HASH: Language = Language {
    line: &["#"],
    block: &[],
    dialect: Dialect::Shell,
    ..C
};
const UNKNOWN: Language = Language {
    line: &["#", "//"],
    ..HASH
};

#[rustfmt::skip]
const LANGUAGES: &[Language] = &[
    Language { files: &["rs"], quotes: &[], long_quotes: &["\""], dialect: Dialect::Rust, ..C },
    Language { files: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
               long_quotes: &["`"], dialect: Dialect::Script, ..C },
    Language { files: &["vue", "svelte", "astro", "html", "htm"],
               block: &[C_BLOCK, MARKUP_BLOCK], dialect: Dialect::Script, ..C },
    Language { files: &["go", "rhai"], long_quotes: &["`"], dialect: Dialect::Go, ..C },
    Language { files: &["c", "h", "cc", "cpp", "cxx", "hpp", "hh", "m", "mm", "cu", "proto", "sol", "zig", "scss",
                        "less", "json", "jsonc", "json5", "prisma", "glsl", "wgsl", "v", "sv"], ..C },
    Language { files: &["java", "kt", "kts", "scala", "swift", "cs", "dart", "groovy", "gradle", "Jenkinsfile"],
               long_quotes: &[TRIPLE], ..C },
    Language { files: &["css"], line: &[], ..C },
    Language { files: &["php"], line: &["//", "# "], ..C },
    Language { files: &["tf", "tfvars", "hcl", "nix"], line: &["#", "//"], quotes: &["\""], ..C },
    Language { files: &["py", "pyi", "pyx", "bzl", "star", "ex", "exs", "jl", "graphql", "gql"],
               long_quotes: &[TRIPLE, "'''"], dialect: Dialect::Python, ..HASH },
    Language { files: &["rb", "rake", "gemspec", "Gemfile", "Rakefile"], block: &[("\n=begin", "\n=end")], ..HASH },
    Language { files: &["pl", "pm"], block: &[("\n=pod", "\n=cut"), ("\n=head", "\n=cut")], ..HASH },
    Language { files: &["sh", "bash", "zsh", "fish", "yaml", "yml", "toml", "mk", "cmake", "r", "R", "nim", "cr",
                        "just", "Makefile", "Dockerfile", "justfile"], ..HASH },
    Language { files: &["ps1", "psm1"], block: &[("<#", "#>")], ..HASH },
    Language { files: &["ini", "cfg", "conf", "properties", "service"], line: &["#", ";"], ..HASH },
    Language { files: &["sql", "psql", "surql"], line: &["--"], ..C },
    Language { files: &["lua"], line: &["--"], block: &[("--[[", "]]")], ..C },
    Language { files: &["hs", "elm", "purs"], line: &["--"], block: &[("{-", "-}")], quotes: &["\""], ..C },
    Language { files: &["ml", "mli", "fs", "fsx"], block: &[("(*", "*)")], quotes: &["\""], ..C },
    Language { files: &["clj", "cljs", "cljc", "edn", "el", "lisp", "scm", "rkt", "asm"],
               line: &[";"], block: &[], quotes: &["\""], ..C },
    Language { files: &["erl", "hrl"], line: &["%"], block: &[], ..C },
    Language { files: &["bat", "cmd"], line: &["REM ", "rem ", "::"], ..HASH },
    Language { files: &["vb", "vbs"], line: &["'"], block: &[], quotes: &["\""], ..C },
    Language { files: &["xml", "xsl", "xaml", "csproj", "plist", "j2", "jinja", "twig", "hbs"],
               line: &[], block: &[MARKUP_BLOCK, ("{#", "#}"), ("{{!", "}}")], quotes: &[], ..C },
];

impl Language {
    pub fn of(path: &str) -> &'static Self {
        let key = paths::extension(path).unwrap_or(paths::file_name(path));
        LANGUAGES
            .iter()
            .find(|language| language.files.contains(&key))
            .unwrap_or(&UNKNOWN)
    }

    /// The comments of a text, in order.
    pub fn comments(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut opens = [false; 256];
        let openers = self
            .line
            .iter()
            .chain(self.block.iter().map(|(open, _)| open));
        for opener in openers
            .chain(self.quotes)
            .chain(self.long_quotes)
            .chain(&["\\", "'"])
        {
            opens[usize::from(opener.as_bytes()[0])] = true;
        }
        let (mut comments, mut at) = (Vec::new(), 0);
        while let Some(skipped) = text
            .get(at..)
            .and_then(|rest| rest.iter().position(|it| opens[usize::from(*it)]))
        {
            let start = at + skipped;
            at = match self.comment_end(text, start) {
                Some(end) => {
                    comments.push(start..end);
                    end
                }
                None => self.literal_end(text, start).unwrap_or(start + 1),
            };
        }
        comments
    }

    fn comment_end(&self, text: &[u8], start: usize) -> Option<usize> {
        let (before, rest) = text.split_at(start);
        let opens = |opener: &str| rest.starts_with(opener.as_bytes());
        if let Some((open, close)) = self.block.iter().find(|(open, _)| opens(open)) {
            // `src/*` in the text of a template opens nothing.
            let in_path = self.dialect == Dialect::Script
                && before.last().is_some_and(u8::is_ascii_alphanumeric);
            let length = || {
                block_length(rest, open, close, self.dialect == Dialect::Rust).unwrap_or(rest.len())
            };
            return (!in_path).then(|| start + length());
        }
        if self.dialect == Dialect::Python
            && self.long_quotes.iter().any(|quote| opens(quote))
            && is_documentation(before)
        {
            return self.literal_end(text, start);
        }
        let starts_here = match self.dialect {
            Dialect::Shell => before
                .last()
                .is_none_or(|byte| byte.is_ascii_whitespace() || *byte == b';'),
            Dialect::Script => !before.ends_with(b"http:") && !before.ends_with(b"https:"),
            _ => true,
        };
        let line_end = || start + memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        (starts_here && self.line.iter().any(|opener| opens(opener))).then(line_end)
    }

    /// The end of the string, character, escape or regular expression that starts here.
    fn literal_end(&self, text: &[u8], start: usize) -> Option<usize> {
        let (before, rest) = text.split_at(start);
        let opened = |quotes: &[&'static str]| {
            quotes
                .iter()
                .copied()
                .find(|quote| rest.starts_with(quote.as_bytes()))
        };
        let length = match (self.dialect, rest) {
            (_, [b'\\', ..]) => Some(2),
            (Dialect::Rust, [b'\'', b'\\', ..]) => quoted_length(rest, "'", false),
            (Dialect::Rust, [b'\'', _, b'\'', ..]) => Some(3),
            (Dialect::Rust, [b'"', ..]) if raw_hashes(before).is_some() => block_length(
                rest,
                "\"",
                &format!("\"{}", "#".repeat(raw_hashes(before)?)),
                false,
            ),
            (Dialect::Go, [b'`', ..]) => block_length(rest, "`", "`", false),
            (Dialect::Script, [b'/', ..]) if expects_operand(before) => {
                quoted_length(rest, "/", false)
            }
            _ => match opened(self.long_quotes) {
                Some(quote) => quoted_length(rest, quote, true),
                None => quoted_length(rest, opened(self.quotes)?, false),
            },
        };
        Some(start + length?)
    }
}

fn block_length(text: &[u8], open: &str, close: &str, nests: bool) -> Option<usize> {
    let (mut at, mut depth) = (open.len(), 1);
    while depth > 0 {
        let to_close = memmem::find(&text[at..], close.as_bytes())?;
        depth += if nests {
            memmem::find_iter(&text[at..at + to_close], open).count()
        } else {
            0
        };
        depth -= 1;
        at += to_close + close.len();
    }
    Some(at)
}

fn quoted_length(text: &[u8], quote: &str, spans_lines: bool) -> Option<usize> {
    let mut at = quote.len();
    loop {
        at += memchr::memchr3(quote.as_bytes()[0], b'\\', b'\n', text.get(at..)?)?;
        match text[at] {
            b'\\' => at += 2,
            b'\n' if !spans_lines => return None,
            _ if text[at..].starts_with(quote.as_bytes()) => return Some(at + quote.len()),
            _ => at += 1,
        }
    }
}

/// How many `#` stand between the `r` and the quote of a raw string.
fn raw_hashes(before: &[u8]) -> Option<usize> {
    let hashes = before
        .iter()
        .rev()
        .take_while(|byte| **byte == b'#')
        .count();
    before[..before.len() - hashes]
        .ends_with(b"r")
        .then_some(hashes)
}

fn expects_operand(before: &[u8]) -> bool {
    let before = before.trim_ascii_end();
    before
        .last()
        .is_none_or(|byte| b"(,=:[!&|?;".contains(byte))
        || before.ends_with(b"return")
}

fn is_documentation(before: &[u8]) -> bool {
    let before = before.strip_suffix(b"r").unwrap_or(before);
    let code = before.trim_ascii_end();
    let starts_line = code.is_empty() || before[code.len()..].contains(&b'\n');
    code.ends_with(b"doc")
        || (starts_line && code.last().is_none_or(|byte| !b"(,=[{\\+".contains(byte)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each sample has `yes` only in code and `no` only in comments.
    #[test]
    fn comments_are_told_from_code() {
        for (file, text) in [
            (
                "a.rs",
                "fn f<'a>(x: &'a str) { let q = '\"'; yes } // no\nr#\"\" // yes\"#; /* /* no */ no */ yes",
            ),
            (
                "a.ts",
                "const u = 'http://x' + yes; /* no */ s.split(/[\"']\\/*/); yes // no\n`a\n// yes`",
            ),
            ("a.tsx", "<p>it's src/* at https://x {yes}</p> {/* no */}"),
            (
                "a.py",
                "def f():\n    \"\"\"no\"\"\"\n    q = '#' + yes  # no\n    run(\n      \"\"\"yes\"\"\")",
            ),
            ("a.go", "p := `C:\\` + yes // no"),
            ("a.sh", "echo $# ${#a} yes # no"),
            ("a.sql", "select '--' , yes -- no"),
            ("a.lua", "--[[ no\nno ]] yes -- no"),
            ("a.rb", "x = \"#{yes}\"\n=begin\nno\n=end\nyes"),
            ("a.html", "<!-- no --><a onclick=\"yes()\">"),
        ] {
            let comments = Language::of(file).comments(text.as_bytes());
            for (word, expected) in [("yes", false), ("no", true)] {
                for (at, _) in text.match_indices(word) {
                    assert_eq!(
                        comments.iter().any(|comment| comment.contains(&at)),
                        expected,
                        "{file} at {at}"
                    );
                }
            }
        }
    }
}
