//! How argument parsers declare a command-line flag, often without spelling it out.

use indexmap::IndexSet;

use truth_model::words;

use super::hit::Hit;
use crate::text::{
    after_last, before_first, contains_any, ends_with_any, first_line, last_line, starts_with_any,
};

#[derive(Clone, Copy, Debug)]
pub enum Spelling {
    /// The flag itself.
    Literal,
    /// Its name in quotes, as in `Flags().Bool("dry-run")`.
    Quoted,
    /// A field, key or parameter that is named after it.
    Field,
    /// clap's bare `short`, which takes this first letter of the field.
    Initial(char),
    /// The `--x` from which a parser derives `--no-x`.
    Negated,
    /// The use of a parser that brings the flag with it.
    Parser,
}

/// The calls and fields that take the name of a flag without its dashes.
#[rustfmt::skip]
const NAME_DECLARATIONS: &[&str] = &[
    "long = ", "long(", "short = ", "short(", "alias", "Flags()", "flag.", "flags.", "Flags.",
    "fs.", "Flag{", "Flag(", "Var(", "VarP(", "option(", "Option(", "options(", "optflag(",
    "optopt(", "DEFINE_", "long:", "short:", "char:", "shortFlag:", "GetOptions",
];
/// The calls and comparisons that take a flag with its dashes.
#[rustfmt::skip]
const LITERAL_DECLARATIONS: &[&str] = &[
    "add_argument(", "addoption(", "option(", "Option(", "argv", "args.includes", "case ",
];
#[rustfmt::skip]
const PARSERS_WITH_HELP: &[&str] = &[
    "ArgumentParser", "clap::", "click.command", "click.group", "typer.", "cobra.Command",
    "commander", "yargs", "flag.Parse",
];
#[rustfmt::skip]
const PARSERS_WITH_VERSION: &[&str] = &[
    "command(version", "version,", "version_option", ".version(", "cobra.Command",
];
const DERIVE_ATTRIBUTES: &[&str] = &["#[arg(", "#[clap(", "#[structopt(", "#[bpaf(", "#[argh("];
const ATTRIBUTE_END: &str = ")]";
const GETOPT_ARGUMENT_KINDS: &[&str] = &["no_argument", "required_argument", "optional_argument"];
/// The Python libraries that turn a function's parameters into flags.
const PYTHON_SIGNATURE_PARSERS: &[&str] =
    &["import typer", "from typer", "import fire", "cyclopts"];
const GO_FLAG_TAGS: &[&str] = &["help:\"", "arg:\"", "kong:\""];
/// How many lines a call may span up to its flag.
const CALL_LINES: usize = 3;

/// Returns the texts to search for.
pub fn spellings(flag: &str) -> Vec<(String, Spelling)> {
    let mut spellings = vec![(flag.to_owned(), Spelling::Literal)];
    for marker in parsers_that_bring(flag) {
        spellings.push(((*marker).to_owned(), Spelling::Parser));
    }
    let name = flag.trim_start_matches('-');
    if name == flag || name.is_empty() {
        return spellings;
    }
    spellings.push((format!("\"{name}\""), Spelling::Quoted));
    spellings.push((format!("'{name}'"), Spelling::Quoted));
    if let [letter] = name.as_bytes() {
        spellings.push(("short".to_owned(), Spelling::Initial(char::from(*letter))));
        return spellings;
    }
    for field in field_names(name) {
        spellings.push((field, Spelling::Field));
    }
    if let Some(positive) = name.strip_prefix("no-")
        && !positive.is_empty()
    {
        spellings.push((format!("--{positive}"), Spelling::Negated));
        spellings.push((positive.replace('-', "_"), Spelling::Negated));
    }
    spellings
}

fn parsers_that_bring(flag: &str) -> &'static [&'static str] {
    match flag {
        "--help" | "-h" => PARSERS_WITH_HELP,
        "--version" => PARSERS_WITH_VERSION,
        _ => &[],
    }
}

/// Turns `dry-run` into `dry_run`, `dryRun` and `DryRun`.
fn field_names(name: &str) -> IndexSet<String> {
    let capitalized = |word| with_initial(word, char::to_uppercase);
    let pascal_case: String = name.split('-').map(capitalized).collect();
    let camel_case = with_initial(&pascal_case, char::to_lowercase);
    IndexSet::from([name.replace('-', "_"), camel_case, pascal_case])
}

fn with_initial<I: Iterator<Item = char>>(word: &str, change_case: fn(char) -> I) -> String {
    let mut chars = word.chars();
    let initial = chars.next().into_iter().flat_map(change_case);
    initial.chain(chars).collect()
}

/// Whether a hit for one of the [`spellings`] shows that the flag exists.
pub fn is_declared(hit: &Hit, spelling: Spelling) -> bool {
    match spelling {
        Spelling::Parser => is_parser_use(hit),
        _ if !hit.is_whole(true) => false,
        Spelling::Literal => true,
        Spelling::Quoted => is_quoted_declaration(hit),
        Spelling::Field => is_field_declaration(hit),
        Spelling::Initial(letter) => is_bare_short(hit, letter),
        Spelling::Negated => is_negatable(hit),
    }
}

/// Whether a flag that is written out is being declared, and not passed to another program.
pub fn is_given_to_parser(hit: &Hit) -> bool {
    let before = hit.before();
    let call: String = before.rsplit('\n').take(CALL_LINES).collect();
    contains_any(&call, LITERAL_DECLARATIONS) || is_shell_case_pattern(&before, &hit.after())
}

/// Recognizes `-n|--dry-run)`.
fn is_shell_case_pattern(before: &str, after: &str) -> bool {
    let is_in_pattern = |char: char| matches!(char, '-' | '|') || char.is_alphanumeric();
    after.starts_with(')') && last_line(before).trim_start().chars().all(is_in_pattern)
}

/// `version,` is too common to count anywhere but in clap's attribute.
fn is_parser_use(hit: &Hit) -> bool {
    !hit.text[hit.range.clone()].starts_with(b"version,") || hit.before().contains("#[command(")
}

/// Whether the hit is the `short` of `#[arg(short)]`, on a field that starts with this letter.
fn is_bare_short(hit: &Hit, letter: char) -> bool {
    let after = hit.after();
    let is_in_attribute = contains_any(after_last(&hit.before(), ATTRIBUTE_END), DERIVE_ATTRIBUTES);
    let has_no_value = after.trim_start().starts_with([',', ')']);
    is_in_attribute
        && has_no_value
        && field_after_attribute(&after).is_some_and(|field| field.starts_with(letter))
}

fn field_after_attribute(text: &str) -> Option<&str> {
    let (_, after_attribute) = text.split_once(ATTRIBUTE_END)?;
    let (before_type, _) = after_attribute.split_once(':')?;
    before_type.split_whitespace().last()
}

/// argparse derives `--no-x` on request, and typer does for every boolean.
fn is_negatable(hit: &Hit) -> bool {
    let after = hit.after();
    let rest_of_call = before_first(&after, "add_argument");
    rest_of_call.contains("BooleanOptionalAction")
        || (after.starts_with(": bool") && is_field_declaration(hit))
}

fn is_quoted_declaration(hit: &Hit) -> bool {
    let after = hit.after();
    let next_argument = after.trim_start_matches([',', ' ']);
    let before = hit.before();
    // As in `DryRunFlagName = "dry-run"`. A feature's flag is not on the command line.
    let constant = last_line(&before)
        .strip_suffix("= ")
        .and_then(|left| left.split_whitespace().next_back());
    let has_word = |word: &str| {
        words::in_name(constant.unwrap_or_default())
            .iter()
            .any(|own| own == word)
    };
    (has_word("flag") && !has_word("feature"))
        || is_in_declaring_call(&before)
        || is_option_entry(&after)
        || starts_with_any(next_argument, GETOPT_ARGUMENT_KINDS)
}

fn is_in_declaring_call(before: &str) -> bool {
    // The call may open on the line before, and so may the struct of a `Name:` field.
    let line_count = match last_line(before).trim() {
        "" | "Name:" => 2,
        _ => 1,
    };
    let mut lines = before.rsplit('\n').take(line_count);
    // `fs` is a flag set in Go, but the file system in Node.
    lines.any(|line| contains_any(line, NAME_DECLARATIONS) && !line.contains("fs.read"))
}

/// Recognizes a key in a table of options, by a value of `{ type: "boolean" }` or `Flags.string()`.
fn is_option_entry(after: &str) -> bool {
    let Some(value) = after.strip_prefix(':').map(str::trim_start) else {
        return false;
    };
    let Some(object) = value.strip_prefix('{') else {
        return value.to_lowercase().starts_with("flags.");
    };
    let settings = before_first(object, "}").replace('\'', "\"");
    contains_any(&settings, &["type: \"boolean\"", "type: \"string\""])
}

fn is_field_declaration(hit: &Hit) -> bool {
    let before = hit.before();
    let after = hit.after();
    let rest_of_line = first_line(&after);
    match hit.extension() {
        "rs" => after.starts_with(':') && has_bare_long(&before),
        "py" => {
            is_python_option(&before, rest_of_line)
                && PYTHON_SIGNATURE_PARSERS
                    .iter()
                    .any(|import| hit.file_has(import))
        }
        "go" => contains_any(rest_of_line, GO_FLAG_TAGS) && !rest_of_line.contains("name:\""),
        "rb" => before.ends_with("option :"),
        _ => is_option_entry(&after) || ends_with_any(&before, &["DEFINE_bool(", "DEFINE_string("]),
    }
}

/// Whether the name is a parameter that becomes a flag of the same name.
fn is_python_option(before: &str, rest_of_line: &str) -> bool {
    let is_parameter =
        rest_of_line.starts_with([':', '=']) && contains_any(rest_of_line, &["=", "Annotated"]);
    let is_in_signature = before
        .rsplit_once("def ")
        .is_some_and(|(_, since_def)| !contains_any(since_def, &["):\n", "->"]));
    let is_renamed_or_positional = contains_any(rest_of_line, &["\"--", "Argument("]);
    is_parameter
        && (is_in_signature || rest_of_line.contains("Option("))
        && !is_renamed_or_positional
}

/// Whether the attributes just before a Rust field ask for a long flag of the field's own name.
fn has_bare_long(before: &str) -> bool {
    let Some((arguments, between)) = last_derive_attribute(before) else {
        return false;
    };
    let mut arguments = arguments.split(',').map(str::trim);
    between.lines().all(may_precede_field)
        && arguments.any(|argument| matches!(argument, "long" | "switch" | "option"))
}

/// Returns the attribute's arguments, and the text after it.
fn last_derive_attribute(text: &str) -> Option<(&str, &str)> {
    let arguments_start = DERIVE_ATTRIBUTES
        .iter()
        .filter_map(|opener| Some(text.rfind(opener)? + opener.len()))
        .max()?;
    text[arguments_start..].split_once(ATTRIBUTE_END)
}

/// A line that ends in a comma is another field, to which the attribute belongs instead.
fn may_precede_field(line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || (starts_with_any(line, &["//", "#[", "pub"]) && !line.ends_with(','))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn declares(path: &str, text: &str, flag: &str) -> bool {
        spellings(flag).into_iter().any(|(word, spelling)| {
            Hit::first(path, text, &word).is_some_and(|hit| is_declared(&hit, spelling))
        })
    }

    #[test]
    fn a_flag_is_found_however_its_parser_declares_it() {
        for (flag, path, text) in [
            ("--dry-run", "a.rs", "#[arg(long)]\npub dry_run: bool,"),
            ("-d", "a.rs", "#[arg(short, long)]\ndry_run: bool,"),
            ("--dry-run", "a.go", "cmd.Flags().Bool(\"dry-run\", false)"),
            ("--dry-run", "a.go", "DryRun bool `help:\"Only print\"`"),
            ("--dry-run", "a.ts", "dryRun: { type: 'boolean' }"),
            ("--no-tls", "a.py", "import typer\ndef f(tls: bool = True):"),
            ("--help", "a.py", "argparse.ArgumentParser()"),
        ] {
            assert!(declares(path, text, flag), "{text}");
        }
    }

    #[test]
    fn a_name_that_no_parser_reads_is_not_a_flag() {
        for (path, text) in [
            ("a.rs", "#[arg(long)]\npub all: bool,\ndry_run: bool,"),
            ("a.rs", "#[arg(long = \"other\")]\ndry_run: bool,"),
            ("a.py", "def run(dry_run=False):"),
            ("a.go", "const FeatureFlagDryRun = \"dry-run\""),
            ("a.js", "fs.readFile('dry-run')"),
            ("a.sh", "deploy --dry-run-all"),
        ] {
            assert!(!declares(path, text, "--dry-run"), "{text}");
        }
    }
}
