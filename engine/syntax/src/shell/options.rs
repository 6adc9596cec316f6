//! Tells a command's options from its operands.

/// Skips the leading options. An option in `value_options` takes the next word with it.
pub fn after_options<'a, 'w>(mut words: &'a [&'w str], value_options: &[&str]) -> &'a [&'w str] {
    while let [option, rest @ ..] = words
        && option.starts_with(['-', '+'])
    {
        words = match rest {
            [_value, after_value @ ..] if value_options.contains(option) => after_value,
            _ => rest,
        };
    }
    words
}

/// Returns the words that are neither options nor their values.
pub fn operands<'w>(mut words: &[&'w str], value_options: &[&str]) -> Vec<&'w str> {
    let mut operands = Vec::new();
    while let [operand, rest @ ..] = after_options(words, value_options) {
        operands.push(*operand);
        words = rest;
    }
    operands
}

/// Whether a word is the short option with this letter, alone or in a cluster such as `-lc`.
pub fn has_short_option(words: &[&str], letter: char) -> bool {
    words
        .iter()
        .any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_options_value_is_not_an_operand() {
        let words = ["-f", "a.yml", "up", "-d", "web", "-f"];
        assert_eq!(operands(&words, &["-f"]), ["up", "web"]);
    }
}
