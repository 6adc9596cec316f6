//! goss's matchers and patterns, as they are written.

use regex::Regex;
use truth_checks::claim::values::regex_cause;
use truth_checks::expect::{LinePattern, Matcher};
use truth_syntax::document::{Node, Value};
use truth_syntax::packages::{Bounds, Operator};

use super::Unsupported;

type Read<T> = Result<T, Unsupported>;

pub fn matcher(node: &Node) -> Read<Matcher> {
    match &node.value {
        Value::Text(text) => Ok(Matcher::Text(text.clone())),
        Value::Bool(flag) => Ok(Matcher::Equal((*flag).into())),
        Value::Int(_) | Value::Float(_) => compare(Operator::Equal, node),
        Value::List(_) => each(node, matcher).map(Matcher::Includes),
        _ => match node.entries().collect::<Vec<_>>()[..] {
            [(name, argument)] => named(name, argument),
            _ => Err(Unsupported::because("goss takes exactly one matcher here")),
        },
    }
}

fn named(name: &str, argument: &Node) -> Read<Matcher> {
    let text = || {
        argument
            .scalar()
            .ok_or_else(|| Unsupported::because(format!("`{name}` needs a text")))
    };
    Ok(match name {
        "equal" => Matcher::Equal(argument.to_json()),
        "have-prefix" => Matcher::Prefix(text()?),
        "have-suffix" => Matcher::Suffix(text()?),
        "contain-substring" => Matcher::Substring(text()?),
        "match-regexp" => regex(&text()?)?,
        "have-len" => Matcher::Length(number(argument)? as usize),
        "have-patterns" => Matcher::All(each(argument, pattern)?),
        "contain-element" => Matcher::Includes(vec![matcher(argument)?]),
        "contain-elements" => Matcher::Includes(each(argument, matcher)?),
        "consist-of" => Matcher::ConsistsOf(each(argument, matcher)?),
        "not" => Matcher::Not(Box::new(matcher(argument)?)),
        "and" => Matcher::All(each(argument, matcher)?),
        "or" => Matcher::Any(each(argument, matcher)?),
        "gt" => compare(Operator::Above, argument)?,
        "ge" => compare(Operator::AtLeast, argument)?,
        "lt" => compare(Operator::Below, argument)?,
        "le" => compare(Operator::AtMost, argument)?,
        "semver-constraint" => {
            let bounds = Bounds::parse(&text()?)
                .ok_or_else(|| Unsupported::because("truth does not read this range"))?;
            Matcher::Semver(bounds, text()?)
        }
        "gjson" if argument.as_table().is_some() => {
            Matcher::All(argument.entries().map(at_path).collect::<Read<_>>()?)
        }
        other => {
            return Err(Unsupported::because(format!(
                "truth has no matcher `{other}`"
            )));
        }
    })
}

fn at_path((path, expected): (&String, &Node)) -> Read<Matcher> {
    let is_plain = |char: char| char.is_alphanumeric() || "_-.".contains(char);
    if !path
        .strip_suffix(".#")
        .unwrap_or(path)
        .chars()
        .all(is_plain)
        && path != "#"
    {
        return Err(Unsupported::because(
            "truth reads only plain `gjson` paths, such as `items.0.id`",
        ));
    }
    Ok(Matcher::AtPath(path.clone(), Box::new(matcher(expected)?)))
}

fn each(list: &Node, read: fn(&Node) -> Read<Matcher>) -> Read<Vec<Matcher>> {
    let items = list
        .as_list()
        .ok_or_else(|| Unsupported::because("this matcher needs a list"))?;
    items.iter().map(read).collect()
}

fn number(node: &Node) -> Read<f64> {
    let number = node.scalar().and_then(|text| text.parse().ok());
    number.ok_or_else(|| Unsupported::because("this matcher needs a number"))
}

fn compare(operator: Operator, bound: &Node) -> Read<Matcher> {
    Ok(Matcher::Compare(operator, number(bound)?))
}

fn regex(pattern: &str) -> Read<Matcher> {
    let invalid = |error| {
        Unsupported::because(format!(
            "truth does not read this regular expression: {}",
            regex_cause(&error)
        ))
    };
    Regex::new(pattern).map(Matcher::Regex).map_err(invalid)
}

/// Reads `text`, `/regex/` or `/regex/i`. With a `!` before it, no line may match.
pub fn pattern(node: &Node) -> Read<Matcher> {
    let written = node
        .scalar()
        .ok_or_else(|| Unsupported::because("a pattern must be a text"))?;
    let unnegated = written.strip_prefix('!').unwrap_or(&written);
    let between_slashes = unnegated
        .strip_prefix('/')
        .and_then(|rest| rest.rsplit_once('/'));
    let matcher =
        match between_slashes.filter(|(_, flags)| flags.chars().all(|flag| "ims".contains(flag))) {
            Some((pattern, "")) => regex(pattern)?,
            Some((pattern, flags)) => regex(&format!("(?{flags}){pattern}"))?,
            // goss drops all of these marks from the start, even the slash of a path.
            None => Matcher::Substring(written.trim_start_matches(['\\', '/', '!']).to_owned()),
        };
    Ok(Matcher::Line(LinePattern {
        matcher: Box::new(matcher),
        is_wanted: !written.starts_with('!'),
    }))
}
