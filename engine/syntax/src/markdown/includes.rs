//! The files that mdBook and MkDocs take into a page. Both do so in a code block too.

use std::ops::Range;

use super::mention::{Mentioned, PathForm};
use super::shape;

const MARKS: [(&str, PathForm); 4] = [
    ("#include ", PathForm::BookInclude),
    ("#rustdoc_include ", PathForm::BookInclude),
    ("#playground ", PathForm::BookInclude),
    ("--8<-- ", PathForm::Snippet),
];

pub fn includes(document: &str) -> Vec<(Range<usize>, Mentioned)> {
    let mut found = Vec::new();
    for (mark, form) in MARKS {
        for offset in memchr::memmem::find_iter(document.as_bytes(), mark) {
            let line = document[..offset].rsplit('\n').next().unwrap_or_default();
            let is_read = match form {
                PathForm::Snippet => line.trim().is_empty(),
                _ => line
                    .trim_end()
                    .strip_suffix("{{")
                    .is_some_and(|before| !before.ends_with(['\\', '`'])),
            };
            let rest = document[offset + mark.len()..].trim_start_matches([' ', '"', '\'']);
            let path = rest
                .split([':', '}', '"', '\'', ' ', '\r', '\n'])
                .next()
                .unwrap_or_default();
            if is_read && shape::path(path).is_some() {
                let start = document.len() - rest.len();
                found.push((
                    start..start + path.len(),
                    Mentioned::path(path, form.clone()),
                ));
            }
        }
    }
    found
}
