//! Symbols as people write them in documents: `name`, `name()`, `Owner::name`.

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
