//! The functions on text: regular expressions, globs and hashes.

use regex::Captures;
use rhai::{Array, Dynamic, NativeCallContext};
use truth_model::hash;

use super::{Registry, line_number, record};
use crate::session::{ScriptResult, Session, throw};

const MAX_MATCHES: usize = 100_000;

pub fn register_matching(registry: &mut Registry) {
    registry.add(
        "matches(text: String, regex: String) -> bool",
        "Whether the regular expression matches anywhere in the text. For `(?m)`, a line may end \
         in CRLF.",
        matches,
    );
    registry.add(
        "find_all(text: String, regex: String) -> Array",
        "Every match: `text`, `line` and `groups`. In `groups`, a group that did not match is `()`.",
        find_all,
    );
    registry.add(
        "glob_matches(path: String, pattern: String) -> bool",
        "Whether a path matches a glob. The file need not exist.",
        glob_matches,
    );
}

pub fn register_hashing(registry: &mut Registry) {
    registry.add(
        "sha256(text: String) -> String",
        "The SHA-256 of a text, in hex.",
        |text: &str| hash::sha256(text.as_bytes()),
    );
}

fn matches(call: NativeCallContext, text: &str, pattern: &str) -> ScriptResult<bool> {
    Ok(Session::of(&call)?.regex(pattern)?.is_match(text))
}

fn find_all(call: NativeCallContext, text: &str, pattern: &str) -> ScriptResult<Array> {
    let regex = Session::of(&call)?.regex(pattern)?;
    let mut matches = Array::new();
    let mut line = 1;
    let mut counted_to = 0;
    for captures in regex.captures_iter(text) {
        if matches.len() == MAX_MATCHES {
            return Err(throw(format!(
                "there are more matches than the limit of {MAX_MATCHES}"
            )));
        }
        let start = captures.get_match().start();
        line += text[counted_to..start].matches('\n').count();
        counted_to = start;
        matches.push(match_record(&captures, line));
    }
    Ok(matches)
}

fn match_record(captures: &Captures, line: usize) -> Dynamic {
    let groups = captures.iter().skip(1);
    let group_texts =
        groups.map(|group| group.map_or(Dynamic::UNIT, |group| group.as_str().into()));
    record([
        ("text", captures.get_match().as_str().into()),
        ("line", line_number(line)),
        ("groups", Dynamic::from_array(group_texts.collect())),
    ])
}

fn glob_matches(call: NativeCallContext, path: &str, pattern: &str) -> ScriptResult<bool> {
    Session::of(&call)?.glob_matches(pattern, path)
}
