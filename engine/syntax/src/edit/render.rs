//! Writing strings and keys as TOML.

use toml_writer::{ToTomlKey, ToTomlValue, TomlKeyBuilder, TomlStringBuilder};

use crate::variables;

/// The longer of two that start alike comes first.
const STRING_DELIMITERS: [&str; 4] = ["'''", "\"\"\"", "'", "\""];

/// Writes a TOML string in double quotes.
pub fn quoted(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}

/// Like [`quoted`], for a place in which `${…}` would be expanded.
pub fn quoted_verbatim(text: &str) -> String {
    quoted(&variables::escape(text))
}

/// Writes `text` in the same quotes as the `written` string, if they can hold it as it is.
/// An empty string is only a placeholder, so its quotes are not kept.
pub(super) fn quoted_like(written: &str, text: &str) -> String {
    let mut delimiters = STRING_DELIMITERS.into_iter();
    let delimiter = delimiters.find(|delimiter| written.starts_with(delimiter));
    let Some(delimiter) = delimiter.filter(|delimiter| fits_between(delimiter, text)) else {
        return quoted(text);
    };
    let inside = &written[delimiter.len()..];
    if inside == delimiter {
        return quoted(text);
    }
    // A line break right after the opening quotes is layout, and not part of the value.
    let mut line_breaks = ["\r\n", "\n"].into_iter();
    let line_break = line_breaks.find(|line_break| inside.starts_with(line_break));
    [delimiter, line_break.unwrap_or_default(), text, delimiter].concat()
}

fn fits_between(delimiter: &str, text: &str) -> bool {
    let special: &[char] = if delimiter.starts_with('\'') {
        &['\'']
    } else {
        &['"', '\\']
    };
    !text.contains(special) && !text.contains(char::is_control)
}

/// Writes `a."b.md".c`, with quotes only where a key needs them.
pub(super) fn dotted_key(path: &[impl AsRef<str>]) -> String {
    let keys: Vec<String> = path.iter().map(|step| key(step.as_ref())).collect();
    keys.join(".")
}

fn key(name: &str) -> String {
    let builder = TomlKeyBuilder::new(name);
    let key = builder.as_unquoted().unwrap_or_else(|| builder.as_basic());
    key.to_toml_key()
}
