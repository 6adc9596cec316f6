//! The wording that messages share.

use std::fmt::Display;

/// The known word that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let allowed = (word.chars().count() / 3).clamp(1, 4);
    known
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed + 4)
        .filter_map(|candidate| {
            let lower = candidate.to_lowercase();
            let distance = strsim::osa_distance(&word, &lower);
            let extends = word.len().min(lower.len()) >= 3
                && (lower.starts_with(&word) || word.starts_with(&lower));
            (distance <= allowed || extends).then_some((distance, candidate))
        })
        .min()
        .map(|(_, candidate)| candidate)
}

/// Help for a word that is not among the known ones.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    match nearest(word, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.is_empty() => "none is defined".to_owned(),
        None if let [only] = known[..] => format!("there is only `{only}`"),
        None => format!(
            "use one of {}",
            join(known.iter().map(|word| format!("`{word}`")), "or", 30)
        ),
    }
}

fn join<T: Display>(items: impl IntoIterator<Item = T>, conjunction: &str, most: usize) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > most {
        let rest = items.split_off(most - 1).len();
        items.push(format!("{rest} more"));
    }
    match items.split_last() {
        None => "none".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// `a, b and c`, cut short where there are many.
pub fn all_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    join(items, "and", 8)
}

/// `a, b or c`, cut short where there are many.
pub fn one_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    join(items, "or", 8)
}

/// `a -> b -> a`, if going on to `next` would close a cycle on this way.
pub fn cycle<T: PartialEq, S: Display>(
    way: &[T],
    next: &T,
    name: impl Fn(&T) -> S,
) -> Option<String> {
    let first = way.iter().position(|step| step == next)?;
    Some(
        way[first..]
            .iter()
            .chain([next])
            .map(|step| name(step).to_string())
            .collect::<Vec<_>>()
            .join(" -> "),
    )
}

/// `1 claim`, `2 claims`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

/// A length of time, in its largest unit.
pub fn duration(length: std::time::Duration) -> String {
    match length.as_secs() {
        0 => format!("{} ms", length.as_millis()),
        1..10 => format!("{:.1} s", length.as_secs_f64()).replace(".0 ", " "),
        seconds if seconds < 120 => format!("{seconds} s"),
        seconds if seconds < 7200 => format!("{} min", seconds / 60),
        seconds if seconds < 172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// The text as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    if !text.is_empty()
        && text
            .chars()
            .all(|char| char.is_ascii_alphanumeric() || "_-./:@%+=,".contains(char))
    {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
