//! A syntax error as a finding, with help for the mistakes that people new to rhai make.

use rhai::{ParseError, ParseErrorType};
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::words;

use super::text::{ScriptText, first_word, is_word_char};
use super::unit::PARAMS;

pub fn explain(error: &ParseError, text: &ScriptText) -> Finding {
    let span = text
        .word_span(error.position())
        .unwrap_or_else(|| text.span(0, 1));
    let offset = text.offset(error.position()).unwrap_or(0);
    let (before, after) = text.code.split_at(offset);
    let message = format!("the script does not compile: {}", error.err_type());
    Finding::new(Code::RuleInvalid, message)
        .at(span)
        .help_if_any(help(error.err_type(), before, after))
}

/// `before` and `after` are the code on each side of the error.
fn help(error: &ParseErrorType, before: &str, after: &str) -> Option<String> {
    let word = first_word(after);
    let is_property = before.ends_with('.') && !word.is_empty();
    let help = match error {
        ParseErrorType::VariableUndefined(name) => undefined_variable_help(name, before),
        _ if is_property => {
            format!(
                "`{word}` is a reserved word in rhai: write `[\"{word}\"]` in place of `.{word}`"
            )
        }
        ParseErrorType::Reserved(reserved) => {
            format!("choose another name; as a key of a map, write it in quotes: `\"{reserved}\"`")
        }
        _ if after.starts_with('\'') => {
            "rhai's strings take double quotes; single ones hold one character".to_owned()
        }
        _ => return None,
    };
    Some(help)
}

fn undefined_variable_help(name: &str, before: &str) -> String {
    let earlier_words = before
        .split(|char| !is_word_char(char))
        .filter(|word| *word != name);
    match words::nearest(name, earlier_words.chain([PARAMS])) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => {
            "declare it with `let`; a function sees only its parameters and `params`".to_owned()
        }
    }
}
