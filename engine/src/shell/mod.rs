//! Reading a shell line far enough to see which programs it would run: for the hook, crontabs and documents.

mod parse;
mod wrapper;

pub use self::parse::{Command, parse};
pub use self::wrapper::{Runs, Unwrapped, unwrap};

pub const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "ash", "fish"];

/// The words of each command in a line that people are meant to type, without its prompt and assignments.
pub(crate) fn in_document(line: &str) -> Vec<Vec<String>> {
    let is_prelude = |word: &String| word.contains('=') || word == "$";
    let commands = parse::with_placeholders(line).into_iter();
    let commands = commands.map(|command| {
        command
            .words
            .into_iter()
            .skip_while(is_prelude)
            .collect::<Vec<_>>()
    });
    commands.filter(|words| !words.is_empty()).collect()
}

/// The words from the first that is no option. An option in `valued` takes the next word with it.
pub fn after_options<'a, 'w>(mut words: &'a [&'w str], valued: &[&str]) -> &'a [&'w str] {
    while let [option, rest @ ..] = words
        && option.starts_with(['-', '+'])
    {
        words = &rest[usize::from(valued.contains(option)).min(rest.len())..];
    }
    words
}

/// The words that are neither options nor their values.
pub fn operands<'w>(mut words: &[&'w str], valued: &[&str]) -> Vec<&'w str> {
    let mut found = Vec::new();
    while let [operand, rest @ ..] = after_options(words, valued) {
        found.push(*operand);
        words = rest;
    }
    found
}

/// Whether one of these words is a short option with this letter, alone or in a cluster such as `-lc`.
pub fn has_short_option(words: &[&str], letter: char) -> bool {
    words
        .iter()
        .any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(letter))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_documents_line_splits_as_a_shell_splits_it_but_keeps_its_placeholders() {
        for (line, commands) in [
            (
                "$ cd web&&CI=1 make test;make lint # both",
                vec!["cd web", "make test", "make lint"],
            ),
            (
                "make test-<suite name> <a|b> 2>log",
                vec!["make test-<suite name> <a|b>"],
            ),
            ("(sort <in >out|tee a)", vec!["sort", "tee a"]),
        ] {
            let found: Vec<_> = super::in_document(line)
                .iter()
                .map(|words| words.join(" "))
                .collect();
            assert_eq!(found, commands);
        }
    }
}
