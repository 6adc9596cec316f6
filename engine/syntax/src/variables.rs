//! The `${…}` notation for variables in strings.

/// Writes a text so that nothing in it is expanded.
pub fn escape(text: &str) -> String {
    text.replace("${", "$${")
}

/// Splits the text that follows a `{` at the matching `}`, which is in neither half.
pub fn split_at_closing_brace(text: &str) -> Option<(&str, &str)> {
    let mut depth = 1_usize;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'{' => depth += 1,
            b'}' if depth == 1 => return Some((&text[..offset], &text[offset + 1..])),
            b'}' => depth -= 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_braces_are_skipped() {
        for (text, expected) in [
            ("a}b}", Some(("a", "b}"))),
            ("a:-${b}}/c", Some(("a:-${b}", "/c"))),
            ("a{b}", None),
        ] {
            assert_eq!(split_at_closing_brace(text), expected);
        }
    }
}
