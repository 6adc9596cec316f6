//! Signs in a path's own text that it was never meant to exist.

use truth_model::words;
use truth_observe::workspace::GENERATED_FOLDERS;
use truth_syntax::paths;

use super::Reason;

/// Words that people put where a real name would go.
#[rustfmt::skip]
const PLACEHOLDERS: &[&str] = &[
    "foo", "baz", "qux", "xxx", "xxxx", "xyz", "yyyy", "nnn", "nnnn", "xx", "whatever", "filename",
];
/// As `PLACEHOLDERS`, but real names have these too.
#[rustfmt::skip]
const STAND_INS: &[&str] = &[
    "bar", "abc", "my", "your", "some", "something", "example", "name", "x", "specific", "thing",
    "new",
];

/// Files and folders that a project of any kind may have at its top, without their extensions.
#[rustfmt::skip]
const IN_ANY_PROJECT: &[&str] = &[
    "src", "lib", "app", "bin", "docs", "doc", "test", "tests", "scripts", "vendor", "config",
    "public", "data", "main", "index", "setup", "requirements", "pyproject", "package",
    "package-lock", "tsconfig", "cargo", "go", "makefile", "dockerfile", "docker-compose",
    "compose", "readme", "agents", "claude", "gemini", "skill", "settings", "yarn", "poetry",
];

#[rustfmt::skip]
const GENERIC_NAMES: &[&str] = &[
    "file", "module", "feature", "component", "package", "pkg", "path", "dir", "folder", "test",
    "spec",
];

#[rustfmt::skip]
const RUN_TIME_FOLDERS: &[&str] = &[
    "out", "tmp", "temp", "logs", "venv", "vendor", "obj", "generated", "worktrees",
];

const RUN_TIME_EXTENSIONS: &[&str] = &["log", "db", "sqlite"];
const TOP_LEVEL_DOMAINS: &[&str] = &["com", "org", "io", "dev", "net", "ai"];
const EXAMPLE_NUMBERS: &[&str] = &["1", "2", "123"];

/// Why a text is no path of this project, whatever history says.
pub fn never_a_claim(path: &str) -> Option<Reason> {
    if is_pattern(path) {
        Some(Reason::Pattern)
    } else if path.starts_with('~') {
        Some(Reason::OutsideProject)
    } else if starts_with_host(path) || path.starts_with('@') {
        Some(Reason::HostOrPackage)
    } else if path
        .split('/')
        .any(|name| GENERATED_FOLDERS.contains(&name))
    {
        Some(Reason::BuildOutput)
    } else if is_local_file(path) {
        Some(Reason::LocalFile)
    } else {
        None
    }
}

fn is_pattern(path: &str) -> bool {
    // `[...slug]` is a real name in some web frameworks.
    let has_ellipsis = path.contains("...") && !path.contains("[...");
    has_ellipsis || path.contains(['<', '>', '{', '}', '$', '…'])
}

fn starts_with_host(path: &str) -> bool {
    let host = path
        .split_once('/')
        .and_then(|(first, _)| first.rsplit_once('.'));
    host.is_some_and(|(name, domain)| !name.is_empty() && TOP_LEVEL_DOMAINS.contains(&domain))
}

fn is_local_file(path: &str) -> bool {
    let is_dotenv = paths::file_name(path).starts_with(".env") && !path.ends_with(".example");
    let has_local_part = |name: &str| name.split('.').skip(1).any(|part| part == "local");
    is_dotenv || path.split('/').any(has_local_part)
}

/// Whether a name or a part of a path reads as made up for an example.
pub fn is_stand_in(text: &str) -> bool {
    let stem = paths::file_name(text)
        .split('.')
        .find(|part| !part.is_empty());
    let stem_words = words::in_name(stem.unwrap_or_default());
    let all_words = words::in_name(text);

    let is_like_myproject = |word: &str| word.starts_with("my") && word.len() > 5;
    let has_stand_in = all_words
        .iter()
        .any(|word| STAND_INS.contains(&word.as_str()) || is_like_myproject(word));
    let has_generic_stem = stem_words
        .iter()
        .all(|word| GENERIC_NAMES.contains(&word.as_str()));
    let is_numbered = stem_words
        .last()
        .is_some_and(|word| EXAMPLE_NUMBERS.contains(&word.as_str()));
    is_placeholder(text) || has_stand_in || has_generic_stem || is_numbered
}

/// Whether no real file would have this path.
pub fn is_placeholder(path: &str) -> bool {
    let names = words::in_name(path);
    // As in `migrations/N.sql`.
    let is_one_capital = |name: &str| matches!(name.as_bytes(), [b'N' | b'X']);
    path.contains('[')
        || path.split(['/', '.']).any(is_one_capital)
        || names
            .iter()
            .any(|word| PLACEHOLDERS.contains(&word.as_str()))
        || names.windows(2).any(|pair| pair == ["path", "to"])
}

/// Whether a user guide that names this path most likely means the one in its reader's project.
pub fn is_in_any_project(path: &str) -> bool {
    let is_common = |name: &str| {
        let stem = name.split('.').next().unwrap_or(name);
        IN_ANY_PROJECT.contains(&stem.to_lowercase().as_str())
    };
    // Tools keep their settings under names that start with a dot.
    path.starts_with('.') || path.split('/').all(is_common)
}

pub fn is_made_at_run_time(path: &str) -> bool {
    // A missing `bin` is where a build puts its programs, but `bin/setup` is a script.
    let is_in_run_time_folder =
        path == "bin" || path.split('/').any(|name| RUN_TIME_FOLDERS.contains(&name));
    is_in_run_time_folder
        || paths::extension(path).is_some_and(|extension| RUN_TIME_EXTENSIONS.contains(&extension))
}
