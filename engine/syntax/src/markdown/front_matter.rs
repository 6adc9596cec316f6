//! The keys at the top of a Markdown file.
//!
//! They are read line by line, because Cursor's are not YAML: it writes `globs: *.ts,*.tsx`.

use std::ops::Range;

use crate::text::{before_first, first_line};

/// With one of these, a rule loads whatever its globs say.
const ALWAYS: &[(&str, &str)] = &[
    ("alwaysApply", "true"),
    ("trigger", "always_on"),
    ("inclusion", "always"),
];

/// The place of the keys, between the fences. It is empty if there are none.
pub fn body(document: &str) -> Range<usize> {
    let fence = first_line(document);
    let start = fence.len() + 1;
    let is_fence = matches!(fence.trim(), "---" | "+++");
    let closing = format!("\n{}", fence.trim());
    let length = is_fence.then(|| document[fence.len()..].find(&closing));
    length
        .flatten()
        .map_or(0..0, |length| start..start + length)
}

/// The places of a rule's globs, which its agent looks for under this key.
pub fn rule_globs(document: &str, key: &str) -> Vec<Range<usize>> {
    let has = |(key, wanted): &(&str, &str)| {
        let mut places = values(document, &[key]).into_iter();
        places.any(|place| &document[place] == *wanted)
    };
    if ALWAYS.iter().any(has) {
        return Vec::new();
    }
    values(document, &[key])
}

/// The places of the values of these keys. Each may have a list, or values with commas between.
pub fn values(document: &str, keys: &[&str]) -> Vec<Range<usize>> {
    let body = body(document);
    let mut places = Vec::new();
    let mut offset = body.start;
    let mut is_wanted = false;
    for line in document[body].split_inclusive('\n') {
        let mut value = line.trim_start().trim_start_matches("- ");
        if line.starts_with(char::is_alphabetic) {
            let (key, rest) = line.split_once([':', '=']).unwrap_or_default();
            is_wanted = keys.contains(&key.trim());
            value = rest;
        }
        if is_wanted && !value.starts_with('#') {
            let start = offset + line.len() - value.len();
            places.extend(items(before_first(value, " #"), start));
        }
        offset += line.len();
    }
    places
}

/// Splits at the commas that are outside braces. The text is at `offset` in the document.
fn items(text: &str, mut offset: usize) -> impl Iterator<Item = Range<usize>> {
    let mut depth = 0;
    let is_separator = move |char| {
        depth += i32::from(char == '{') - i32::from(char == '}');
        char == ',' && depth <= 0
    };
    text.split(is_separator).filter_map(move |item| {
        let value = item.trim_matches(|char: char| char.is_whitespace() || "[]\"'".contains(char));
        let start = offset + item.find(value)?;
        offset += item.len() + 1;
        let is_empty = matches!(value, "" | "null" | "|" | ">" | ">-");
        (!is_empty).then(|| start..start + value.len())
    })
}

#[cfg(test)]
mod tests {
    #[test]
    #[rustfmt::skip]
    fn globs_are_read_as_each_tool_writes_them() {
        for (keys, expected) in [
            ("paths:\n  - \"a/**\" # why\n  # b\n  - b/*.{c,h}\nname: x", &["a/**", "b/*.{c,h}"][..]),
            ("globs: *.ts,*.tsx", &["*.ts", "*.tsx"]),
            ("globs: [\"a/**\",\n  'b/**']\r", &["a/**", "b/**"]),
            ("applyTo: \"**/*.ts, **/*.js\"", &["**/*.ts", "**/*.js"]),
            ("globs:\nalwaysApply: false", &[]),
            ("globs: a/**\nalwaysApply: true", &[]),
        ] {
            let document = format!("---\n{keys}\n---\npaths: c\n");
            let places = super::rule_globs(&document, keys.split(':').next().unwrap()).into_iter();
            let globs: Vec<_> = places.map(|place| &document[place]).collect();
            assert_eq!(globs, expected, "{keys}");
        }
    }
}
