//! A value that a comment ties to its source, with `same-as FILE#NAME` or `count-of GLOB`.
//!
//! Its author has said what it means, so history is not asked.

use truth_model::{secret, words};
use truth_syntax::document::{Node, Syntax, parse_json_with_comments};
use truth_syntax::source_code::constant::constants;
use truth_syntax::{glob, paths};

use crate::references::citation::Citation;
use crate::references::edit::Edit;
use crate::references::look::Look;
use crate::references::nearest::nearest_path;
use crate::references::presence::{Gone, Presence};
use crate::references::view::View;

const DIRECTIVES: [&str; 5] = ["same-as", "count-of", "ignore", "off", "on"];

/// The value and the file that has it, or else what is wrong with the comment.
type Source = Result<(String, String), Gone>;

fn fault(what: impl Into<String>, help: impl Into<String>) -> Look<Source> {
    Ok(Err(Gone::new(what, "cannot be checked", Some(help.into()))))
}

pub fn tied_value(tie: &str, citation: &Citation, today: &View) -> Look<Presence> {
    let written = citation.mention.text.as_str();
    let (directive, target) = tie.split_once(' ').unwrap_or((tie, ""));
    let target = target.trim_matches([' ', '`']);
    let source = match directive {
        "same-as" | "count-of" if written.starts_with("<!--") => fault(
            "has no value before it",
            "put the comment right after the value, in the same line",
        )?,
        "same-as" => same_as(target, today)?,
        "count-of" => count_of(target, today)?,
        _ => fault(
            format!("has the unknown comment `{directive}`"),
            words::suggest(directive, DIRECTIVES),
        )?,
    };
    let (value, file) = match source {
        Ok(found) => found,
        Err(fault) => return Ok(Presence::Gone(fault)),
    };
    let as_number = |text: &str| text.replace(['_', ','], "").parse::<i64>().ok();
    let whole = written.trim_matches(['"', '\'']);
    let (start, bare, unit) = match whole != value
        && value.starts_with(|char: char| char.is_ascii_digit())
        && value.chars().all(is_in_number)
    {
        true => around_last_number(whole),
        false => ("", whole, ""),
    };
    let is_negative = start == "-";
    let is_same_number = as_number(bare).is_some_and(|number| Some(number) == as_number(&value));
    if (bare == value || is_same_number) && !is_negative {
        return Ok(Presence::in_file(today.name(&file)));
    }
    let new = match value.replace('_', "").parse::<u64>() {
        Ok(number) if bare.contains(',') => with_commas(number),
        Ok(number) if value.contains('_') => number.to_string(),
        _ => value,
    };
    let mut gone = Gone::new(
        format!("is out of date: `{target}` gives `{new}`"),
        format!("it is now {new}"),
        Some("write the present value".to_owned()),
    );
    // The new value must again be all that the comment is about.
    let is_code_span = citation.line[..citation.range.start].ends_with('`');
    // A unit may be another one than the code counts in.
    // A comment that has slipped behind the noun is not about that word.
    let has_digit = |text: &str| text.contains(|char: char| char.is_ascii_digit());
    let is_other_word = !is_code_span && has_digit(&new) && !has_digit(whole);
    if is_other_word {
        gone.help = Some("put the comment right after the number".to_owned());
    } else if !new.is_empty()
        && !is_negative
        && !unit.contains(char::is_alphabetic)
        && !new.contains(['`', '\n', '|'])
        && (is_code_span || !new.contains([' ', '(', '*', '"', '<', '[']))
    {
        gone.edits.push(Edit::Whole(written.replacen(
            whole,
            &format!("{start}{new}{unit}"),
            1,
        )));
    }
    Ok(Presence::Gone(gone))
}

fn is_in_number(char: char) -> bool {
    char.is_ascii_digit() || matches!(char, '.' | ',' | '_')
}

/// Splits `v1.10ms` into `v`, `1.10` and `ms`. A word with no number is all in the middle part.
fn around_last_number(word: &str) -> (&str, &str, &str) {
    let Some(end) = word
        .rfind(|char: char| char.is_ascii_digit())
        .map(|last| last + 1)
    else {
        return ("", word, "");
    };
    let start = word[..end].trim_end_matches(is_in_number).len();
    (&word[..start], &word[start..end], &word[end..])
}

fn with_commas(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), number % 1000),
    }
}

fn same_as(target: &str, today: &View) -> Look<Source> {
    let Some((path, name)) = target.split_once('#').filter(|(_, name)| !name.is_empty()) else {
        return fault("is tied to nothing", "write `same-as FILE#NAME`");
    };
    let places = Vec::from_iter(
        today
            .bases()
            .filter_map(|base| paths::join(base, path.trim_start_matches('/'))),
    );
    let is_of_secrets = words::in_name(paths::file_name(path))
        .iter()
        .any(|word| matches!(word.as_str(), "secret" | "secrets" | "credentials"))
        || paths::file_name(path).split('.').any(|part| part == "env")
            && !truth_code::is_read(path);
    let refused = || {
        fault(
            format!("is tied to `{target}`, which may be a secret"),
            "tie it to a value that git tracks, and that anyone may read",
        )
    };
    let Some(file) = places
        .iter()
        .find(|place| today.tree.has_file(place) && !today.tree.is_link(place))
        .filter(|_| !is_of_secrets)
    else {
        // What is on the disk and not in the tree is ignored by git, or lies behind a link.
        return match (
            today.first_of(&places)?,
            places
                .last()
                .and_then(|place| nearest_path(place, today.tree)),
        ) {
            _ if is_of_secrets => refused(),
            (Some(_), _) => refused(),
            (_, nearest) => fault(
                format!("is tied to `{path}`, which does not exist"),
                nearest.map_or("correct the comment".to_owned(), |nearest| {
                    format!("did you mean `{nearest}`?")
                }),
            ),
        };
    };
    let text = today.text(file)?.unwrap_or_default();
    let values = match Syntax::of_file(file) {
        Some(syntax) => match if syntax == Syntax::Json {
            parse_json_with_comments(text, 0)
        } else {
            syntax.parse(text, 0)
        } {
            Ok(root)
                if root.get("sops").is_some()
                    || root.get("kind").and_then(Node::as_str) == Some("Secret") =>
            {
                return refused();
            }
            Ok(root) => Vec::from_iter(
                root.get(name)
                    .or_else(|| name.split('.').try_fold(&root, Node::step))
                    .map(Node::scalar),
            ),
            Err(_) => {
                return fault(
                    format!("is tied to `{path}`, which is not valid {}", syntax.name()),
                    "correct that file",
                );
            }
        },
        None => constants(file, text, name),
    };
    let last_name = name.rsplit('.').next().unwrap_or(name);
    match &values[..] {
        [] => fault(
            format!("is tied to `{name}`, which `{path}` does not have"),
            "correct the comment",
        ),
        [Some(value)]
            if secret::is_credential(last_name, value) || secret::mask_output(value) != *value =>
        {
            refused()
        }
        [Some(value)] => Ok(Ok((value.clone(), file.clone()))),
        [None] => fault(
            format!("is tied to `{name}`, which is no plain number or text"),
            "tie it to a constant that is written out",
        ),
        _ => fault(
            format!("is tied to `{name}`, which `{path}` sets more than once"),
            "tie it to a name that is set once",
        ),
    }
}

fn count_of(target: &str, today: &View) -> Look<Source> {
    if let Some(gap) = today.context.project.gap_in(
        today
            .tree
            .unlisted
            .iter()
            .filter(|unlisted| !unlisted.is_submodule),
    ) {
        return Err(gap.into());
    }
    for pattern in today
        .bases()
        .filter_map(|base| paths::join(base, target.trim_start_matches('/')))
    {
        let (Ok(matcher), Some(first)) =
            (glob::compile(&pattern), pattern.find(['*', '?', '[', '{']))
        else {
            return fault(
                format!("is tied to `{target}`, which is no glob"),
                "write one such as `tools/*.ts`",
            );
        };
        let folder = paths::parent(&pattern[..=first]);
        // With `**`, a folder would count beside its own files.
        let wants_folders = target.ends_with('/');
        let counts = |path: &&str| {
            matcher.is_match(path)
                && (wants_folders != today.tree.has_file(path)
                    || !wants_folders && !pattern.contains("**"))
        };
        match paths::with_folders(today.tree.under(folder).iter())
            .filter(counts)
            .count()
        {
            0 => {}
            count => return Ok(Ok((count.to_string(), folder.to_owned()))),
        }
    }
    fault(
        format!("is tied to `{target}`, which matches nothing"),
        "correct the comment",
    )
}
