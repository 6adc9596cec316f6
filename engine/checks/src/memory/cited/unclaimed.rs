//! Signs in a path's own text that it was never meant to exist.

use truth_observe::workspace::GENERATED_FOLDERS;
use truth_syntax::paths;

use super::Reason;

/// Words that people put where a real name would go.
#[rustfmt::skip]
const STAND_INS: &[&str] = &[
    "foo", "bar", "baz", "qux", "xxx", "xyz", "abc", "my", "your", "some", "something", "example",
    "name", "yyyy", "nnn", "nnnn", "xx", "x", "specific", "whatever", "thing", "filename", "new",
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

/// The words of a name in any case style, in lower case.
pub fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for char in text.chars() {
        if char.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if char.is_alphanumeric() {
            char.to_ascii_lowercase()
        } else {
            ' '
        });
        previous = char;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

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
    is_dotenv || path.contains(".local")
}

/// Whether a name or a part of a path reads as made up for an example.
pub fn is_stand_in(text: &str) -> bool {
    let stem = paths::file_name(text)
        .split('.')
        .find(|part| !part.is_empty());
    let stem_words = words(stem.unwrap_or_default());
    let all_words = words(text);

    let is_like_myproject = |word: &str| word.starts_with("my") && word.len() > 5;
    let has_stand_in = all_words
        .iter()
        .any(|word| STAND_INS.contains(&word.as_str()) || is_like_myproject(word));
    let has_path_to = all_words.windows(2).any(|pair| pair == ["path", "to"]);
    let has_generic_stem = stem_words
        .iter()
        .all(|word| GENERIC_NAMES.contains(&word.as_str()));
    let is_numbered = stem_words
        .last()
        .is_some_and(|word| EXAMPLE_NUMBERS.contains(&word.as_str()));
    text.contains('[') || has_stand_in || has_path_to || has_generic_stem || is_numbered
}

pub fn is_made_at_run_time(path: &str) -> bool {
    let is_in_run_time_folder = path.split('/').any(|name| RUN_TIME_FOLDERS.contains(&name));
    is_in_run_time_folder
        || paths::extension(path).is_some_and(|extension| RUN_TIME_EXTENSIONS.contains(&extension))
}
