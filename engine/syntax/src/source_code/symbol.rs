//! Symbols as people write them in documents: `name`, `name()`, `Owner::name`.

use truth_model::words;

pub fn is_identifier(text: &str) -> bool {
    let is_sign = |char| matches!(char, '_' | '$');
    text.starts_with(|char: char| char.is_alphabetic() || is_sign(char))
        && text
            .chars()
            .all(|char| char.is_alphanumeric() || is_sign(char))
}

/// Turns `name(arguments)` into `name`.
pub fn without_call(text: &str) -> &str {
    match text.split_once('(') {
        Some((name, arguments)) if !name.is_empty() && arguments.ends_with(')') => name,
        _ => text,
    }
}

/// Returns the owner and the name in `Foo::bar`, `foo.bar`, `foo->bar` or `Foo#bar`.
pub fn split_owner(symbol: &str) -> Option<(&str, &str)> {
    let segments: Vec<&str> = segments(symbol).collect();
    let [.., owner, name] = segments[..] else {
        return None;
    };
    let is_symbol = segments.iter().copied().all(is_identifier);
    is_symbol.then_some((owner, name))
}

/// A shorter name is one edit away from too many others.
const MIN_NEAR_MISS_LENGTH: usize = 8;

/// Whether one name is most likely a slip for the other: a letter too many, one too few, or two in
/// the wrong order. A slip in a short word, or another letter, mostly gives another word.
pub fn is_near_miss(name: &str, real: &str) -> bool {
    // One more capital stands for any word, as in `newXService`.
    let capitals = |name: &str| name.matches(char::is_uppercase).count();
    if name.len() < MIN_NEAR_MISS_LENGTH
        || name.len().abs_diff(real.len()) > 1
        || strsim::osa_distance(name, real) != 1
        || capitals(name) > capitals(real)
    {
        return false;
    }
    let (words, real_words) = (words::in_name(name), words::in_name(real));
    let mut different = words
        .iter()
        .zip(&real_words)
        .filter(|(word, real)| word != real);
    words.len() == real_words.len()
        && different.next().is_some_and(|(word, real)| {
            let is_replacement = word.len() == real.len() && strsim::levenshtein(word, real) == 1;
            let shortest = if is_replacement { 7 } else { 4 };
            word.len().min(real.len()) >= shortest
                && word.chars().chain(real.chars()).all(char::is_alphabetic)
        })
}

/// Whether the two differ only as `tool_names` and `tool_name` do, or `parsed_mail` and `parse_mail`.
pub fn differs_in_ending(name: &str, real: &str) -> bool {
    let stems = |name| -> Vec<String> {
        words::in_name(name)
            .iter()
            .map(|word| word.trim_end_matches(['s', 'd', 'r']).to_owned())
            .collect()
    };
    stems(name) == stems(real)
}

/// Two parts of a name, of which each near miss has one.
pub fn halves(name: &str) -> Option<[&str; 2]> {
    let middle = name.len() / 2;
    let halves = [name.get(..middle)?, name.get(middle + 1..)?];
    (name.len() >= MIN_NEAR_MISS_LENGTH).then_some(halves)
}

/// Splits a qualified name at the separators of every language.
pub(crate) fn segments(symbol: &str) -> impl Iterator<Item = &str> {
    symbol
        .split("::")
        .flat_map(|part| part.split("->"))
        .flat_map(|part| part.split(['.', '#']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_told_from_another_name() {
        for (name, real, expected) in [
            ("restPassword", "resetPassword", true),
            ("parse_experssion", "parse_expression", true),
            ("newXService", "newService", false),
            ("keep_alive", "keepAlive", false),
            ("NodeType", "NoteType", false),
            ("fork_run_now", "for_run_now", false),
            ("client_v1", "client_v2", false),
        ] {
            assert_eq!(is_near_miss(name, real), expected, "{name}");
        }
    }

    #[test]
    fn the_owner_is_the_segment_before_the_name() {
        for (symbol, expected) in [
            ("shop::Cart::add(item)", Some(("Cart", "add"))),
            ("$cart->add", Some(("$cart", "add"))),
            ("Cart#add", Some(("Cart", "add"))),
            ("add()", None),
            ("1.5", None),
        ] {
            assert_eq!(split_owner(without_call(symbol)), expected, "{symbol}");
        }
    }
}
