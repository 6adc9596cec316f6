//! Whether a new name says something else than the old one did. The words around it would then be wrong.

use truth_model::words;

/// Two words of one row say different things about a value.
#[rustfmt::skip]
const KINDS_OF_VALUE: &[&[&str]] = &[
    &["ms", "millis", "milliseconds", "s", "sec", "secs", "seconds", "mins", "minutes", "hours", "days"],
    &["bytes", "kb", "mb", "gb"],
    &["host", "port", "url", "file"],
    &["min", "max"],
];
const NEGATIONS: &[&str] = &["no", "not", "disable", "disabled", "skip", "without"];

pub fn changes_meaning(old: &str, new: &str) -> bool {
    let (old, new) = (words::in_name(old), words::in_name(new));
    let among = |name: &[String], row: &[&str]| {
        Vec::from_iter(
            name.iter()
                .filter(|word| row.contains(&word.as_str()))
                .cloned(),
        )
    };
    let differs = |row: &&[&str]| {
        let (old, new) = (among(&old, row), among(&new, row));
        !old.is_empty() && !new.is_empty() && old != new
    };
    let is_negated = |name| among(name, NEGATIONS).len() % 2 == 1;
    old.concat() != new.concat()
        && (is_negated(&old) != is_negated(&new) || KINDS_OF_VALUE.iter().any(differs))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negation_or_another_unit_changes_any_name() {
        for name in ["--color", "PAGE_CACHE", "retryDelay"] {
            assert!(!changes_meaning(name, &format!("{name}_all")));
            for word in NEGATIONS {
                let negated = format!("{word}_{name}");
                assert!(changes_meaning(name, &negated) && changes_meaning(&negated, name));
                assert!(!changes_meaning(&negated, &format!("no_{name}")));
            }
            for pair in KINDS_OF_VALUE.iter().flat_map(|row| row.windows(2)) {
                let [old, new] = [pair[0], pair[1]].map(|word| format!("{name}_{word}"));
                assert!(changes_meaning(&old, &new), "{old} {new}");
            }
        }
    }
}
