//! The spellings from which argument parsers derive a flag.

use super::hit::{Hit, last_line};

#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// The flag itself.
    Literal,
    /// Its name in quotes, as in `Flags().Bool("dry-run")`.
    Quoted,
    /// A field, key or parameter named after it.
    Field,
    /// clap's bare `short`, which takes the field's first letter.
    Initial(char),
    /// `--no-x`, where the parser derives it from `--x`.
    Negated,
    /// A parser that brings the flag with it.
    Parser,
}

#[rustfmt::skip]
const DECLARES: &[&str] = &[
    "long = ", "long(", "short = ", "short(", "alias", "Flags()", "flag.", "flags.", "Flags.", "fs.", "Flag{", "Flag(",
    "Var(", "VarP(", "option(", "Option(", "options(", "optflag(", "optopt(", "DEFINE_", "long:", "short:", "char:",
    "shortFlag:", "GetOptions",
];
const DERIVE_ATTRIBUTES: &[&str] = &["#[arg(", "#[clap(", "#[structopt(", "#[bpaf(", "#[argh("];
const HELPFUL_PARSERS: &[&str] = &[
    "ArgumentParser",
    "clap::",
    "click.command",
    "click.group",
    "typer.",
    "cobra.Command",
    "commander",
    "yargs",
    "flag.Parse",
];
const VERSIONED_PARSERS: &[&str] = &[
    "command(version",
    "version,",
    "version_option",
    ".version(",
    "cobra.Command",
];

/// The texts to look for.
pub fn spellings(flag: &str) -> Vec<(String, Form)> {
    let name = flag.trim_start_matches('-');
    let mut spellings = vec![(flag.to_owned(), Form::Literal)];
    let parsers = match flag {
        "--help" | "-h" => HELPFUL_PARSERS,
        "--version" => VERSIONED_PARSERS,
        _ => &[],
    };
    spellings.extend(
        parsers
            .iter()
            .map(|marker| ((*marker).to_owned(), Form::Parser)),
    );
    let Some(initial) = name.chars().next().filter(|_| name != flag) else {
        return spellings;
    };
    spellings.extend(['"', '\''].map(|quote| (format!("{quote}{name}{quote}"), Form::Quoted)));
    if name.len() == 1 {
        spellings.push(("short".to_owned(), Form::Initial(initial)));
        return spellings;
    }
    let capitalized = |word: &str| {
        word.chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(word.chars().skip(1))
            .collect()
    };
    let pascal: String = name
        .split('-')
        .map(|word| -> String { capitalized(word) })
        .collect();
    let camel = pascal
        .chars()
        .take(1)
        .flat_map(char::to_lowercase)
        .chain(pascal.chars().skip(1))
        .collect();
    let fields = indexmap::IndexSet::from([name.replace('-', "_"), camel, pascal]);
    spellings.extend(fields.into_iter().map(|field| (field, Form::Field)));
    if let Some(positive) = name
        .strip_prefix("no-")
        .filter(|positive| !positive.is_empty())
    {
        spellings.extend(
            [format!("--{positive}"), positive.replace('-', "_")].map(|text| (text, Form::Negated)),
        );
    }
    spellings
}

pub fn is_declared(hit: &Hit, form: Form) -> bool {
    match form {
        Form::Literal => hit.is_whole(true),
        Form::Parser => {
            !hit.text[hit.range.clone()].starts_with(b"version,")
                || hit.before().contains("#[command(")
        }
        _ if !hit.is_whole(true) => false,
        Form::Quoted => is_quoted_declaration(&hit.before(), &hit.after()),
        Form::Field => is_field_declaration(hit),
        Form::Initial(letter) => {
            let (before, after) = (hit.before(), hit.after());
            let field = after
                .split_once(")]")
                .and_then(|(_, rest)| rest.split_once(':')?.0.split_whitespace().last());
            let in_attribute = DERIVE_ATTRIBUTES
                .iter()
                .any(|it| before.rsplit(")]").next().unwrap_or_default().contains(it));
            in_attribute
                && after.trim_start().starts_with([',', ')'])
                && field.is_some_and(|it| it.starts_with(letter))
        }
        Form::Negated => {
            let after = hit.after();
            let call = after.split("add_argument").next().unwrap_or_default();
            call.contains("BooleanOptionalAction")
                || (after.starts_with(": bool") && is_field_declaration(hit))
        }
    }
}

/// Whether a flag that is written out is being declared, and not passed to another program.
pub fn is_given_to_parser(hit: &Hit) -> bool {
    let (before, after) = (hit.before(), hit.after());
    let call = before.rsplit('\n').take(3).collect::<String>();
    let is_shell_case = after.starts_with(')')
        && last_line(&before)
            .trim_start()
            .chars()
            .all(|char| "-|".contains(char) || char.is_alphanumeric());
    is_shell_case
        || [
            "add_argument(",
            "addoption(",
            "option(",
            "Option(",
            "argv",
            "args.includes",
            "case ",
        ]
        .iter()
        .any(|it| call.contains(it))
}

fn is_quoted_declaration(before: &str, after: &str) -> bool {
    // The call may open on the line before, as may the struct of a `Name:` field.
    let continued = last_line(before).trim().is_empty() || last_line(before).trim() == "Name:";
    let call = before.rsplit('\n').take(if continued { 2 } else { 1 });
    call.into_iter().any(|line| {
        DECLARES
            .iter()
            .any(|marker| line.contains(marker) && !line.contains("fs.read"))
    }) || is_option_entry(after)
        || ["no_argument", "required_argument", "optional_argument"]
            .iter()
            .any(|it| after.trim_start_matches([',', ' ']).starts_with(it))
}

/// A key in a table of options: `{ type: "boolean" }` or `Flags.string()`.
fn is_option_entry(after: &str) -> bool {
    let value = after.strip_prefix(':').unwrap_or_default().trim_start();
    let settings = value
        .strip_prefix('{')
        .and_then(|it| it.split('}').next())
        .unwrap_or_default()
        .replace('\'', "\"");
    value.to_lowercase().starts_with("flags.")
        || ["type: \"boolean\"", "type: \"string\""]
            .iter()
            .any(|it| settings.contains(it))
}

fn is_field_declaration(hit: &Hit) -> bool {
    let (before, after) = (hit.before(), hit.after());
    let line = after.lines().next().unwrap_or_default();
    match crate::paths::extension(hit.path).unwrap_or_default() {
        "rs" => after.starts_with(':') && has_bare_long(&before),
        "py" => {
            let is_parameter =
                after.starts_with([':', '=']) && (line.contains('=') || line.contains("Annotated"));
            let signature = before
                .rsplit_once("def ")
                .is_some_and(|(_, since)| !since.contains("):\n") && !since.contains("->"));
            let derives = ["import typer", "from typer", "import fire", "cyclopts"]
                .iter()
                .any(|it| hit.file_has(it));
            is_parameter
                && derives
                && (signature || line.contains("Option("))
                && !line.contains("\"--")
                && !line.contains("Argument(")
        }
        "go" => {
            ["help:\"", "arg:\"", "kong:\""]
                .iter()
                .any(|tag| line.contains(tag))
                && !line.contains("name:\"")
        }
        "rb" => before.ends_with("option :"),
        _ => {
            is_option_entry(&after)
                || before.ends_with("DEFINE_bool(")
                || before.ends_with("DEFINE_string(")
        }
    }
}

/// Whether the attributes just before a field ask for a long flag of the field's own name.
fn has_bare_long(before: &str) -> bool {
    let Some((start, opener)) = DERIVE_ATTRIBUTES
        .iter()
        .filter_map(|it| Some((before.rfind(it)?, it)))
        .max()
    else {
        return false;
    };
    let Some((arguments, since)) = before[start + opener.len()..].split_once(")]") else {
        return false;
    };
    let is_next_field = since.lines().map(str::trim).all(|line| {
        line.is_empty()
            || ["//", "#[", "pub"].iter().any(|it| line.starts_with(it)) && !line.ends_with(',')
    });
    is_next_field
        && arguments
            .split(',')
            .any(|argument| matches!(argument.trim(), "long" | "switch" | "option"))
}
