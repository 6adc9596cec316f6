//! Compose's variables.

use crate::manifest::expand::split_at_closing_brace;
use crate::secret::Secret;

const DEEPEST: usize = 16;

/// `$NAME` and `${NAME}`, with `:-`, `-`, `:+`, `+`, `:?` and `?` as in a shell.
pub fn interpolate(
    text: &str,
    depth: usize,
    variable: &mut dyn FnMut(&str) -> Option<Secret>,
) -> Result<String, String> {
    let name_length = |text: &str| {
        text.find(|char: char| !char.is_ascii_alphanumeric() && char != '_')
            .unwrap_or(text.len())
    };
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('$') {
        filled.push_str(before);
        let (inner, after) = match after.strip_prefix('{') {
            Some(braced) => split_at_closing_brace(braced)
                .filter(|_| depth < DEEPEST)
                .ok_or("a `${` is never closed, or nests too deep")?,
            None => after.split_at(name_length(after)),
        };
        rest = after;
        if inner.is_empty() {
            filled.push('$');
            rest = rest.strip_prefix('$').unwrap_or(rest);
            continue;
        }
        let (name, modifier) = inner.split_at(name_length(inner));
        let found = variable(name)
            .filter(|value| !(modifier.starts_with(':') && value.expose().is_empty()));
        match (modifier.trim_start_matches(':').split_at_checked(1), found) {
            (Some(("-", other)), None) | (Some(("+", other)), Some(_)) => {
                filled.push_str(&interpolate(other, depth + 1, variable)?)
            }
            (Some(("?", _)), None) => return Err(format!("it needs the variable `{name}`")),
            (_, found) => filled.push_str(found.as_ref().map_or("", Secret::expose)),
        }
    }
    Ok(filled + rest)
}
