//! Whether a word declares a subcommand: with click, typer, argparse, cobra, clap or commander.

use truth_model::words;

use super::hit::{Certainty, Hit};
use crate::text::{contains_any, ends_with_any, last_line};

/// What stands before the quote of a name that is given to a parser.
#[rustfmt::skip]
const GIVEN_TO: &[&str] = &[
    "command(", "group(", "command(name=", "group(name=", "add_parser(", "Use:", "Command(", "Command::new(", "with_name(",
];
/// In a line with one of these, a whole string may be a command's name too.
#[rustfmt::skip]
const MAY_NAME: &[&str] = &["lias", "ommand", "add_typer", "name", "Name", "case ", "==", "=>", "Use", "cmd"];

/// Code that declares a subcommand with one of the parsers has one of these.
const PARSER_MARKS: [&str; 5] = [
    "cobra.Command",
    "add_parser",
    ".command(",
    "Subcommand",
    "Command::new",
];

/// The texts that show which parsers a file uses.
pub fn parser_marks(text: &str) -> Vec<String> {
    PARSER_MARKS
        .into_iter()
        .filter(|mark| text.contains(mark))
        .map(str::to_owned)
        .collect()
}

/// As it is typed, as a Python function, and as a variant in Rust.
pub fn spellings(name: &str) -> Vec<String> {
    let capitalized = |word: &String| word[..1].to_uppercase() + &word[1..];
    let mut all = vec![
        name.to_owned(),
        name.replace('-', "_"),
        words::in_name(name)
            .iter()
            .filter(|word| word.is_ascii())
            .map(capitalized)
            .collect(),
    ];
    all.dedup();
    all
}

/// How often a file declares a subcommand of this name.
pub fn declaration_count(path: &str, text: &str, name: &str) -> usize {
    let hits_of = |spelling: String| {
        let starts = Vec::from_iter(text.match_indices(&spelling).map(|(start, _)| start));
        starts.into_iter().map(move |start| Hit {
            path,
            text: text.as_bytes(),
            range: start..start + spelling.len(),
        })
    };
    let hits = spellings(name).into_iter().flat_map(hits_of);
    hits.filter(|hit| certainty(hit) == Certainty::Yes).count()
}

pub fn certainty(hit: &Hit) -> Certainty {
    let (last, next) = (
        hit.text[..hit.range.start].last(),
        hit.text.get(hit.range.end),
    );
    let is_quoted =
        matches!(last, Some(b'"' | b'\'' | b'`')) && (next == last || next == Some(&b' '));
    let is_function = hit.text[..hit.range.start].ends_with(b"def ");
    let is_variant = hit.path.ends_with(".rs")
        && hit.text[hit.range.start].is_ascii_uppercase()
        && hit.is_whole(false);
    if !(is_quoted || is_function || is_variant) {
        return Certainty::No;
    }
    let (before, after) = (hit.before(), hit.after());
    let line = last_line(&before);
    if is_quoted {
        let start = before[..before.len() - 1]
            .split_whitespace()
            .rev()
            .take(3)
            .fold(String::new(), |rest, word| word.to_owned() + &rest);
        match () {
            () if ends_with_any(&start, GIVEN_TO) => Certainty::Yes,
            () if start.ends_with("name=") && line.contains("add_typer(") => Certainty::Yes,
            () if next == last
                && (contains_any(line, MAY_NAME) || after[1..].starts_with([':', ' '])) =>
            {
                Certainty::Perhaps
            }
            () => Certainty::No,
        }
    } else if is_function {
        // click drops such an ending from the function's name.
        let is_whole = ["(", "_command(", "_cmd(", "_group("]
            .iter()
            .any(|ending| after.starts_with(ending));
        let above = String::from_utf8_lossy(
            &hit.text[hit.range.start.saturating_sub(4000)..hit.range.start],
        );
        let decorators = above
            .trim_end_matches("def ")
            .rsplit("def ")
            .next()
            .unwrap_or_default();
        let is_unnamed = |mark: &&str| {
            decorators.rsplit_once(mark).is_some_and(|(_, rest)| {
                !rest
                    .trim_start()
                    .trim_start_matches("name=")
                    .starts_with(['"', '\''])
            })
        };
        match () {
            () if is_whole && [".command(", ".group("].iter().any(is_unnamed) => Certainty::Yes,
            () if is_whole
                && line.starts_with("def ")
                && (hit.file_has("add_command(") || hit.file_has("command()(")) =>
            {
                Certainty::Perhaps
            }
            () => Certainty::No,
        }
    } else if line == "    " && after.starts_with(['(', ',', ' ']) && is_in_subcommand_enum(hit) {
        Certainty::Yes
    } else {
        Certainty::No
    }
}

fn is_in_subcommand_enum(hit: &Hit) -> bool {
    let above = &hit.text[..hit.range.start];
    let item = memchr::memmem::rfind(above, b"\n}").map_or(above, |end| &above[end..]);
    let has = |word: &str| memchr::memmem::find(item, word.as_bytes()).is_some();
    has("enum ") && (has("Subcommand") || has("Parser"))
}
