//! What a piece of code in a document looks like: a path, a symbol, a flag, or none.

use crate::check::memory::is_identifier;
use crate::paths;

#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "astro", "bash", "bat", "c", "cc", "cfg", "cjs", "clj", "cmake", "conf", "cpp", "cs", "csproj", "css", "csv",
    "dart", "env", "erl", "ex", "exs", "go", "gradle", "graphql", "h", "hcl", "hpp", "hs", "html", "ini", "ipynb",
    "java", "jinja", "js", "json", "jsonc", "jsonl", "jsx", "kt", "kts", "less", "lock", "log", "lua", "md", "mdc",
    "mdx", "mjs", "mk", "mod", "mts", "nix", "pdf", "php", "pl", "png", "prisma", "properties", "proto", "ps1", "py",
    "pyi", "rb", "rhai", "rs", "rst", "scala", "scss", "sh", "sol", "sql", "svelte", "svg", "swift", "tf", "toml",
    "tpl", "ts", "tsx", "txt", "vue", "xml", "yaml", "yml", "zig", "zsh",
];
const BARE_FILES: &[&str] = &[
    "Makefile",
    "Dockerfile",
    "justfile",
    "Justfile",
    "Gemfile",
    "Rakefile",
    "Procfile",
    "Jenkinsfile",
];

pub fn has_file_extension(path: &str) -> bool {
    paths::extension(path).is_some_and(|extension| EXTENSIONS.contains(&extension))
        || BARE_FILES.contains(&paths::file_name(path))
}

/// The path in a text, without a line number, a test's name or an anchor after it.
pub fn path(text: &str) -> Option<&str> {
    let cut = text
        .find([':', '#'])
        .filter(|at| has_file_extension(&text[..*at]));
    let path = text[..cut.unwrap_or(text.len())].trim_end_matches("/...");
    let is_dotfile = path
        .strip_prefix('.')
        .is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let is_plain = !path
        .contains(|char: char| char.is_whitespace() || "\"'`=;|&!?:\\^%".contains(char))
        && !path.ends_with(')');
    let is_path = path.contains('/') || has_file_extension(path) || is_dotfile;
    (is_plain
        && is_path
        && path.contains(char::is_alphanumeric)
        && !path.starts_with('-')
        && path.len() < 256)
        .then_some(path)
}

pub fn flag(text: &str) -> Option<&str> {
    let flag = text.split(['=', ' ', '[']).next()?;
    let name = flag.strip_prefix("--")?;
    (name.len() > 1
        && name.starts_with(char::is_alphabetic)
        && name
            .chars()
            .all(|char| char.is_alphanumeric() || "-_".contains(char)))
    .then_some(flag)
}

/// The name in a text, without a call's arguments, type parameters, or the marks of a decorator, macro or tag.
pub fn symbol(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['@', '&', '<']);
    let (name, rest) = text.split_at(text.find(['(', '<', '!', '[', ' ']).unwrap_or(text.len()));
    let name = name
        .strip_suffix('>')
        .filter(|_| rest.is_empty())
        .unwrap_or(name);
    let is_call = rest.starts_with(['(', '!']);
    let is_whole = match rest.chars().next() {
        None => true,
        Some(' ') => rest.trim() == "/>",
        Some(_) => rest.ends_with([')', '>', '!', ']']),
    };
    let parts: Vec<&str> = name
        .split("::")
        .flat_map(|part| part.split("->"))
        .flat_map(|part| part.split(['.', '#']))
        .collect();
    // A plain word is as likely a value, a tool or a concept.
    let is_coined = |part: &&str| {
        part.trim_matches('_').contains('_')
            || (part.contains(char::is_uppercase) && part.contains(char::is_lowercase))
    };
    let is_name =
        parts.iter().all(|part| is_identifier(part)) && name.len() > 2 && name.len() < 100;
    (is_whole && is_name && (is_call || name.contains("::") || parts.iter().any(is_coined)))
        .then_some(name)
}
