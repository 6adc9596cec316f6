//! The keys at the top of a Markdown file.
//!
//! They are read line by line, because Cursor's are not YAML: it writes `globs: *.ts,*.tsx`.

use std::ops::Range;

use crate::text::before_first;

/// The keys with which a rule says which files it applies to.
const GLOB_KEYS: &[&str] = &["paths", "globs", "applyTo", "fileMatchPattern"];
/// With one of these, a rule loads whatever its globs say.
const ALWAYS: &[(&str, &str)] = &[
    ("alwaysApply", "true"),
    ("trigger", "always_on"),
    ("inclusion", "always"),
];

/// The places of a rule's globs.
pub fn rule_globs(document: &str) -> Vec<Range<usize>> {
    let has = |(key, wanted): &(&str, &str)| {
        let mut places = values(document, &[key]).into_iter();
        places.any(|place| &document[place] == *wanted)
    };
    if ALWAYS.iter().any(has) {
        return Vec::new();
    }
    values(document, GLOB_KEYS)
}

/// The places of the values of these keys. Each may have a list, or values with commas between.
pub fn values(document: &str, keys: &[&str]) -> Vec<Range<usize>> {
    let mut lines = document.split_inclusive('\n');
    let Some(fence) = lines
        .next()
        .filter(|line| matches!(line.trim(), "---" | "+++"))
    else {
        return Vec::new();
    };
    let mut places = Vec::new();
    let mut offset = fence.len();
    let mut is_wanted = false;
    for line in lines {
        if line.trim() == fence.trim() {
            return places;
        }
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
    Vec::new()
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
            let places = super::rule_globs(&document).into_iter();
            let globs: Vec<_> = places.map(|place| &document[place]).collect();
            assert_eq!(globs, expected, "{keys}");
        }
    }
}
