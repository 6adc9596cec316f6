//! How each language writes comments and strings.

use crate::paths;

pub struct Language {
    /// Extensions, or whole names for files that have none.
    files: &'static [&'static str],
    pub(super) line_comments: &'static [&'static str],
    /// The opener and the closer of each kind of block comment.
    pub(super) block_comments: &'static [(&'static str, &'static str)],
    /// Quotes that close on their own line. One that does not is an apostrophe in text.
    pub(super) quotes: &'static [&'static str],
    /// Quotes that may span lines.
    pub(super) long_quotes: &'static [&'static str],
    pub(super) dialect: Dialect,
}

/// The rules that do not fit in the table.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Plain,
    /// `'a` is a lifetime, `r#"…"#` is a string, and block comments nest.
    Rust,
    /// `/…/` can be a regular expression.
    JavaScript,
    /// A long string that stands alone is documentation.
    Python,
    /// A comment starts only at the start of a word.
    Shell,
    /// There are no escapes between backticks.
    Go,
}

impl Language {
    pub fn of(path: &str) -> &'static Self {
        let key = paths::extension(path).unwrap_or(paths::file_name(path));
        LANGUAGES
            .iter()
            .find(|language| language.files.contains(&key))
            .unwrap_or(&UNKNOWN)
    }

    pub fn is_known(&self) -> bool {
        !self.files.is_empty()
    }
}

const C_BLOCK: (&str, &str) = ("/*", "*/");
const MARKUP_BLOCK: (&str, &str) = ("<!--", "-->");
const TRIPLE_QUOTE: &str = "\"\"\"";

const C_LIKE: Language = Language {
    files: &[],
    line_comments: &["//"],
    block_comments: &[C_BLOCK],
    quotes: &["\"", "'"],
    long_quotes: &[],
    dialect: Dialect::Plain,
};
const SHELL_LIKE: Language = Language {
    line_comments: &["#"],
    block_comments: &[],
    dialect: Dialect::Shell,
    ..C_LIKE
};
const UNKNOWN: Language = Language {
    line_comments: &["#", "//"],
    ..SHELL_LIKE
};

const LANGUAGES: &[Language] = &[
    Language {
        files: &["rs"],
        quotes: &[],
        long_quotes: &["\""],
        dialect: Dialect::Rust,
        ..C_LIKE
    },
    Language {
        files: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
        long_quotes: &["`"],
        dialect: Dialect::JavaScript,
        ..C_LIKE
    },
    Language {
        files: &["vue", "svelte", "astro", "html", "htm"],
        block_comments: &[C_BLOCK, MARKUP_BLOCK],
        dialect: Dialect::JavaScript,
        ..C_LIKE
    },
    Language {
        files: &["go", "rhai"],
        long_quotes: &["`"],
        dialect: Dialect::Go,
        ..C_LIKE
    },
    Language {
        files: &[
            "c", "h", "cc", "cpp", "cxx", "hpp", "hh", "m", "mm", "cu", "proto", "sol", "zig",
            "scss", "less", "json", "jsonc", "json5", "prisma", "glsl", "wgsl", "v", "sv",
        ],
        ..C_LIKE
    },
    Language {
        files: &[
            "java",
            "kt",
            "kts",
            "scala",
            "swift",
            "cs",
            "dart",
            "groovy",
            "gradle",
            "Jenkinsfile",
        ],
        long_quotes: &[TRIPLE_QUOTE],
        ..C_LIKE
    },
    Language {
        files: &["css"],
        line_comments: &[],
        ..C_LIKE
    },
    Language {
        files: &["php"],
        line_comments: &["//", "# "],
        ..C_LIKE
    },
    Language {
        files: &["tf", "tfvars", "hcl", "nix"],
        line_comments: &["#", "//"],
        quotes: &["\""],
        ..C_LIKE
    },
    Language {
        files: &[
            "py", "pyi", "pyx", "bzl", "star", "ex", "exs", "jl", "graphql", "gql",
        ],
        long_quotes: &[TRIPLE_QUOTE, "'''"],
        dialect: Dialect::Python,
        ..SHELL_LIKE
    },
    Language {
        files: &["rb", "rake", "gemspec", "Gemfile", "Rakefile"],
        block_comments: &[("\n=begin", "\n=end")],
        ..SHELL_LIKE
    },
    Language {
        files: &["pl", "pm"],
        block_comments: &[("\n=pod", "\n=cut"), ("\n=head", "\n=cut")],
        ..SHELL_LIKE
    },
    Language {
        files: &[
            "sh",
            "bash",
            "zsh",
            "fish",
            "yaml",
            "yml",
            "toml",
            "mk",
            "cmake",
            "r",
            "R",
            "nim",
            "cr",
            "just",
            "Makefile",
            "Dockerfile",
            "justfile",
        ],
        ..SHELL_LIKE
    },
    Language {
        files: &["ps1", "psm1"],
        block_comments: &[("<#", "#>")],
        ..SHELL_LIKE
    },
    Language {
        files: &["ini", "cfg", "conf", "properties", "service"],
        line_comments: &["#", ";"],
        ..SHELL_LIKE
    },
    Language {
        files: &["sql", "psql", "surql"],
        line_comments: &["--"],
        ..C_LIKE
    },
    Language {
        files: &["lua"],
        line_comments: &["--"],
        block_comments: &[("--[[", "]]")],
        ..C_LIKE
    },
    Language {
        files: &["hs", "elm", "purs"],
        line_comments: &["--"],
        block_comments: &[("{-", "-}")],
        quotes: &["\""],
        ..C_LIKE
    },
    Language {
        files: &["ml", "mli", "fs", "fsx"],
        block_comments: &[("(*", "*)")],
        quotes: &["\""],
        ..C_LIKE
    },
    Language {
        files: &[
            "clj", "cljs", "cljc", "edn", "el", "lisp", "scm", "rkt", "asm",
        ],
        line_comments: &[";"],
        block_comments: &[],
        quotes: &["\""],
        ..C_LIKE
    },
    Language {
        files: &["erl", "hrl"],
        line_comments: &["%"],
        block_comments: &[],
        ..C_LIKE
    },
    Language {
        files: &["bat", "cmd"],
        line_comments: &["REM ", "rem ", "::"],
        ..SHELL_LIKE
    },
    Language {
        files: &["vb", "vbs"],
        line_comments: &["'"],
        block_comments: &[],
        quotes: &["\""],
        ..C_LIKE
    },
    Language {
        files: &[
            "xml", "xsl", "xaml", "csproj", "plist", "j2", "jinja", "twig", "hbs",
        ],
        line_comments: &[],
        block_comments: &[MARKUP_BLOCK, ("{#", "#}"), ("{{!", "}}")],
        quotes: &[],
        ..C_LIKE
    },
];
