//! The wording that messages share.

use std::fmt::Display;
use std::time::Duration;

/// How many items a list names before it ends in "and 3 more".
const MAX_LISTED: usize = 8;
const MAX_SUGGESTED: usize = 30;
/// A shorter word is the start of too many others to suggest one of them.
const MIN_PREFIX_LENGTH: usize = 3;

/// The known word that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let with_distance = |candidate| Some((typo_distance(&word, candidate)?, candidate));
    let (_, closest) = known.into_iter().filter_map(with_distance).min()?;
    Some(closest)
}

/// The number of edits between a lowercase word and a candidate, or `None` if they are not alike.
fn typo_distance(word: &str, candidate: &str) -> Option<usize> {
    let max_distance = (word.chars().count() / 3).clamp(1, 4);
    let max_length_difference = max_distance + 4;
    if candidate.len().abs_diff(word.len()) > max_length_difference {
        return None;
    }
    let candidate = candidate.to_lowercase();
    let distance = strsim::osa_distance(word, &candidate);
    let is_alike = distance <= max_distance || starts(word, &candidate) || starts(&candidate, word);
    is_alike.then_some(distance)
}

fn starts(prefix: &str, word: &str) -> bool {
    prefix.len() >= MIN_PREFIX_LENGTH && word.starts_with(prefix)
}

/// Help for a word that is not among the known ones.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    suggestion(nearest(word, known.iter().copied()), known.into_iter())
}

/// Help that names the nearest word if there is one, and else the known ones.
pub(crate) fn suggestion<'a>(
    nearest: Option<&str>,
    known: impl ExactSizeIterator<Item = &'a str>,
) -> String {
    if let Some(near) = nearest {
        return format!("did you mean `{near}`?");
    }
    let total = known.len();
    let quoted = known.map(|word| format!("`{word}`"));
    let listed = join_first(quoted, total, "or", MAX_SUGGESTED);
    match total {
        0 => "none is defined".to_owned(),
        1 => format!("there is only {listed}"),
        _ => format!("use one of {listed}"),
    }
}

/// The words of a name in any case style, in lower case.
pub fn in_name(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for char in text.chars() {
        if char.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if char.is_alphanumeric() {
            char.to_ascii_lowercase()
        } else {
            ' '
        });
        previous = char;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Writes `a, b and c`. A long list is cut short.
pub fn all_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    join(items, "and", MAX_LISTED)
}

/// Writes `a, b or c`. A long list is cut short.
pub fn one_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    join(items, "or", MAX_LISTED)
}

fn join<T: Display>(items: impl IntoIterator<Item = T>, conjunction: &str, limit: usize) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let total = items.len();
    join_first(items.into_iter(), total, conjunction, limit)
}

/// Takes no more of the `total` items than it shows.
pub(crate) fn join_first(
    items: impl Iterator<Item = String>,
    total: usize,
    conjunction: &str,
    limit: usize,
) -> String {
    let mut items: Vec<String> = items.take(limit).collect();
    if total > limit {
        items.pop();
        items.push(format!("{} more", total - items.len()));
    }
    match items.split_last() {
        None => "none".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// Writes `a -> b -> a`, if `next` is already among the steps that lead to it.
pub fn cycle<T: PartialEq, S: Display>(
    steps: &[T],
    next: &T,
    name: impl Fn(&T) -> S,
) -> Option<String> {
    let start = steps.iter().position(|step| step == next)?;
    let cycle = steps[start..].iter().chain([next]);
    let names: Vec<String> = cycle.map(|step| name(step).to_string()).collect();
    Some(names.join(" -> "))
}

/// Writes `1 claim` or `2 claims`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

/// A length of time, in one unit.
pub fn duration(length: Duration) -> String {
    const MINUTE: u64 = 60;
    const HOUR: u64 = 60 * MINUTE;
    const DAY: u64 = 24 * HOUR;
    match length.as_secs() {
        0 => format!("{} ms", length.as_millis()),
        1..10 => format!("{:.1} s", length.as_secs_f64()).replace(".0 ", " "),
        seconds if seconds < 2 * MINUTE => format!("{seconds} s"),
        seconds if seconds < 2 * HOUR => format!("{} min", seconds / MINUTE),
        seconds if seconds < 2 * DAY => format!("{} h", seconds / HOUR),
        seconds => format!("{} days", seconds / DAY),
    }
}

/// Quotes a text, if that is needed, so that a shell reads it as one word.
pub fn shell_word(text: &str) -> String {
    let is_safe = |char: char| char.is_ascii_alphanumeric() || "_-./:@%+=,".contains(char);
    if !text.is_empty() && text.chars().all(is_safe) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_or_a_prefix_gets_the_nearest_word() {
        for (word, expected) in [
            ("prot", "did you mean `port`?"),
            ("START", "did you mean `startup`?"),
            ("st", "use one of `port` or `startup`"),
        ] {
            assert_eq!(suggest(word, ["port", "startup"]), expected);
        }
    }

    #[test]
    fn a_long_list_ends_in_a_count() {
        assert_eq!(all_of(1..=3), "1, 2 and 3");
        assert_eq!(one_of(1..=10), "1, 2, 3, 4, 5, 6, 7 or 3 more");
    }

    #[test]
    fn a_duration_has_one_unit() {
        for (milliseconds, expected) in [
            (250, "250 ms"),
            (2000, "2 s"),
            (2500, "2.5 s"),
            (150_000, "2 min"),
        ] {
            assert_eq!(duration(Duration::from_millis(milliseconds)), expected);
        }
    }
}
