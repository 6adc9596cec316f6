//! Small questions about strings that several parsers ask.

pub fn contains_any(text: &str, needles: &[&str]) -> bool {
    needles.iter().any(|needle| text.contains(needle))
}

/// As `contains`, and faster for a long list: most entries differ from the word in their first byte.
pub fn is_among(word: &str, list: &[&str]) -> bool {
    let first = word.as_bytes().first();
    list.iter().any(|entry| {
        entry.len() == word.len() && entry.as_bytes().first() == first && *entry == word
    })
}

/// Where the name stands in the text, other than inside a longer name.
pub fn whole_matches<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = usize> + 't {
    let continues = |char: char| is_in_word(char) || char == '-';
    let starts = memchr::memmem::find_iter(text.as_bytes(), name)
        .filter(|start| text.is_char_boundary(*start));
    starts.filter(move |start| {
        !text[..*start].trim_end_matches('-').ends_with(is_in_word)
            && !text[start + name.len()..].starts_with(continues)
    })
}

pub(crate) fn is_in_word(char: char) -> bool {
    char.is_alphanumeric() || matches!(char, '_' | '$')
}

pub fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

pub fn ends_with_any(text: &str, suffixes: &[&str]) -> bool {
    suffixes.iter().any(|suffix| text.ends_with(suffix))
}

/// Returns the text before the first `separator`, or all of it.
pub fn before_first<'a>(text: &'a str, separator: &str) -> &'a str {
    text.split_once(separator).map_or(text, |(start, _)| start)
}

/// Returns the text after the last `separator`, or all of it.
pub fn after_last<'a>(text: &'a str, separator: &str) -> &'a str {
    text.rsplit_once(separator).map_or(text, |(_, end)| end)
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

pub fn first_line(text: &str) -> &str {
    text.split_once('\n').map_or(text, |(line, _)| line)
}

pub fn last_line(text: &str) -> &str {
    text.rsplit_once('\n').map_or(text, |(_, line)| line)
}
