//! Whether a word declares a subcommand: with click, typer, argparse, cobra, clap or commander.

use truth_model::words;

use super::hit::{Certainty, Hit};
use crate::paths;
use crate::text::{
    contains_any, ends_with_any, first_line, last_line, starts_with_any, whole_matches,
};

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

/// Each declaration of this subcommand in a file: its line and the one above, in lower case.
fn declarations(path: &str, text: &str, name: &str) -> Vec<String> {
    let hits_of = |spelling: String| {
        let starts = Vec::from_iter(text.match_indices(&spelling).map(|(start, _)| start));
        starts.into_iter().map(move |start| Hit {
            path,
            text: text.as_bytes(),
            range: start..start + spelling.len(),
        })
    };
    let lines = |hit: Hit| {
        let start = text[..hit.range.start]
            .rmatch_indices('\n')
            .nth(1)
            .map_or(0, |(end, _)| end + 1);
        (text[start..hit.range.end].to_owned() + first_line(&text[hit.range.end..])).to_lowercase()
    };
    let hits = spellings(name).into_iter().flat_map(hits_of);
    hits.filter(|hit| certainty(hit) == Certainty::Yes)
        .map(lines)
        .collect()
}

/// Whether a file declares `new` just as it declared `old`, so that nothing but the name is typed otherwise.
pub fn is_only_renamed([old, new]: [&str; 2], [before, after]: [(&str, &str); 2]) -> bool {
    let mut names = [spellings(old), spellings(new)].concat();
    names.sort_by_key(|name| std::cmp::Reverse(name.len()));
    let unnamed = |lines: &String| {
        names.iter().fold(lines.clone(), |lines, name| {
            lines.replace(&name.to_lowercase(), "")
        })
    };
    // Two groups may each have had one of this name.
    match (
        &declarations(before.0, before.1, old)[..],
        &declarations(after.0, after.1, new)[..],
    ) {
        ([then], [now]) => unnamed(then) == unnamed(now) && !after.1.contains("rename_all"),
        _ => false,
    }
}

/// The variable or function in Go that makes the command in this line, unless the file hands it on.
/// To set its flags, as in `syncCmd.Flags()`, is not to hand it on.
pub fn unadded_maker(text: &str, line: usize) -> Option<&str> {
    let above = Vec::from_iter(text.lines().take(line));
    let head = above
        .iter()
        .rfind(|line| line.starts_with(char::is_alphabetic))?;
    let makes_command = head.contains("= &cobra.Command{") || head.ends_with(") *cobra.Command {");
    let rest = head.strip_prefix("var ").or(head.strip_prefix("func "))?;
    let name = rest
        .split([' ', '('])
        .next()
        .filter(|name| makes_command && !name.is_empty())?;
    let code = text
        .lines()
        .filter(|line| line != head)
        .filter_map(|line| line.split("//").next());
    let mut code = code.flat_map(|line| line.split('"').step_by(2));
    let is_used = |line: &str| {
        whole_matches(line, name).any(|start| {
            let after = &line[start + name.len()..];
            !after.starts_with('.') || after.starts_with(".Execute")
        })
    };
    (!code.any(is_used)).then_some(name)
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
    // As in `cli.command()(jobs.sync)`.
    if !is_quoted
        && matches!((last, next), (Some(b'(' | b'.'), Some(b')')))
        && last_line(&hit.before()).contains("command(")
    {
        return Certainty::Perhaps;
    }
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
            () if ends_with_any(&start, GIVEN_TO) && !is_run_as_program(&start, hit) => {
                Certainty::Yes
            }
            () if start.ends_with("name=") && line.contains("add_typer(") => Certainty::Yes,
            () if next == last
                && (contains_any(line, MAY_NAME)
                    || is_of_command_line(hit.path)
                    || starts_with_any(after[1..].trim_start(), &[":", "=>"])) =>
            {
                Certainty::Perhaps
            }
            // Beside a parser it may be an alias, a constant, or the start of a line of usage.
            () if (next == last || after[1..].starts_with(['[', '<', '%']))
                && PARSER_MARKS.iter().any(|mark| hit.file_has(mark)) =>
            {
                Certainty::Perhaps
            }
            () => Certainty::No,
        }
    } else if is_function {
        // click drops such an ending from the function's name.
        let is_whole = after.starts_with('(')
            || starts_with_any(&after, &["_command(", "_cmd(", "_group("])
                && !hit.file_has("typer");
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
    } else if line == "    "
        && after.starts_with(['(', ',', ' '])
        && is_in_subcommand_enum(hit)
        && !has_other_name(&before)
    {
        Certainty::Yes
    } else {
        Certainty::No
    }
}

/// Go's `exec.Command("git")` and the `Command::new("git")` of Rust's own library start another program.
fn is_run_as_program(before: &str, hit: &Hit) -> bool {
    hit.path.ends_with(".go") && before.ends_with("ommand(")
        || before.ends_with("Command::new(") && !hit.file_has("clap")
}

/// In such a file, any whole string may be a command's name.
fn is_of_command_line(path: &str) -> bool {
    let names = ["cli", "cmd", "command", "commands"];
    words::in_name(paths::parent(path))
        .iter()
        .any(|word| names.contains(&word.as_str()))
}

/// Whether the attributes above a variant give it a name.
fn has_other_name(before: &str) -> bool {
    let is_above_variant =
        |line: &&str| starts_with_any(line, &["    #", "    /", "    )", "     "]);
    let mut attributes = before.lines().rev().skip(1).take_while(is_above_variant);
    attributes.any(|line| contains_any(line, &["(name = ", " name = "]))
}

fn is_in_subcommand_enum(hit: &Hit) -> bool {
    let above = &hit.text[..hit.range.start];
    let item = memchr::memmem::rfind(above, b"\n}").map_or(above, |end| &above[end..]);
    let has = |word: &str| memchr::memmem::find(item, word.as_bytes()).is_some();
    has("enum ") && (has("Subcommand") || has("Parser"))
}
