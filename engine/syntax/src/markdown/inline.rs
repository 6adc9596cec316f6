//! What a code span, or a word of prose, mentions.

use std::path::PathBuf;

use super::commands;
use super::mention::{Mentioned, PathForm, Start};
use super::shape::{self, TRAILING_PUNCTUATION};
use crate::paths::has_file_extension;
use crate::text::before_first;

pub fn in_code_span(code: &str) -> Vec<(String, Mentioned)> {
    if let Some((text, request)) = shape::request(code) {
        return vec![(text.to_owned(), request)];
    }
    let whole = if let Some(flag) = shape::flag(code) {
        Some(Mentioned::Flag {
            name: flag.to_owned(),
            program: None,
        })
    } else {
        let symbol = || shape::symbol(code).or_else(|| shape::setting(code));
        shape::path_mention(code, PathForm::CodeSpan)
            .or_else(|| symbol().map(|name| Mentioned::Symbol(name.to_owned())))
    };
    match whole {
        // Only the name is kept of `NAME=value`, since the value may be a secret.
        Some(Mentioned::Symbol(name)) if shape::symbol(code).is_none() => {
            vec![(name.clone(), Mentioned::Symbol(name))]
        }
        Some(what) => vec![(code.to_owned(), what)],
        None if may_be_command(code) => {
            let mentions = commands::mentions(code, &mut PathBuf::new()).into_iter();
            mentions
                .map(|mention| (mention.text, mention.what))
                .collect()
        }
        None => Vec::new(),
    }
}

fn may_be_command(code: &str) -> bool {
    Start::is_in(code) || (code.contains(' ') && !code.contains(['(', '{']))
}

/// Prose mentions a file by an `@path` import, by its path, or by its name.
pub fn in_word(word: &str, is_in_heading: bool) -> Option<(&str, Mentioned)> {
    // Most words are no path, and this tells so soonest.
    if !word.contains(['.', '/', '@']) {
        return None;
    }
    let word = word.trim_start_matches('(').trim_end();
    let word = word.trim_end_matches(TRAILING_PUNCTUATION);
    // A string in quotes may be anybody's, as in the props of an MDX component.
    if let Some(quoted) = word
        .strip_prefix('"')
        .and_then(|word| word.strip_suffix('"'))
    {
        return is_quotable_path(quoted).then(|| (quoted, Mentioned::path(quoted, PathForm::Word)));
    }
    if let Some(imported) = word.strip_prefix('@') {
        let path = shape::path(imported).filter(|path| has_file_extension(path))?;
        return Some((path, Mentioned::path(path, PathForm::Import)));
    }
    let path = shape::path(word)?;
    let form = match (path.contains('/'), has_file_extension(path)) {
        (true, true) => PathForm::CodeSpan,
        // `Node.js` is a product, and `Makefile` a kind of file.
        (false, true) if path.contains('.') && !path.ends_with(".js") => PathForm::Word,
        (true, false) if is_in_heading || is_plainly_folder(path) => PathForm::Word,
        _ => return None,
    };
    let text = if shape::lines(word).is_some() {
        word
    } else {
        path
    };
    Some((text, shape::path_mention(text, form)?))
}

/// As against `and/or`.
fn is_plainly_folder(path: &str) -> bool {
    path.ends_with('/') || path.starts_with("./") || path.matches('/').count() >= 2
}

/// The paths of files among the words of a line. A short one from `.` is a sample's own import.
pub fn paths_in_code(line: &str) -> impl Iterator<Item = &str> {
    // A comment in a sample mostly says where its reader is to put it.
    let code = before_first(before_first(line, "// "), "# ");
    let words = code.split(|char: char| char.is_whitespace() || "\"'`,=<>".contains(char));
    let is_from_project = |word: &str| {
        !word.starts_with(['.', '/', '@', '~'])
            || word.starts_with("../") && word.trim_start_matches("../").matches('/').count() > 1
    };
    words.filter(move |word| {
        word.contains('/')
            && is_from_project(word)
            && !word.contains(['(', '$', '*', '{'])
            && is_quotable_path(word)
    })
}

/// The part of `shop/plugins/<name>/main.py` that is no placeholder.
pub fn folder_of_pattern(code: &str) -> Option<&str> {
    let folder = &code[..code.find("/<").or_else(|| code.find("/{"))? + 1];
    let is_plain = folder.matches('/').count() > 1
        && !folder.starts_with(['/', '~', '$'])
        && !folder.contains(['<', '{', '*']);
    (is_plain && shape::path(folder) == Some(folder)).then_some(folder)
}

/// Whether a string is the path of a file in a folder, and nothing more.
fn is_quotable_path(text: &str) -> bool {
    text.contains('/') && has_file_extension(text) && shape::path(text) == Some(text)
}
