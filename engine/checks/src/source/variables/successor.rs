//! Which name of a variable is meant by another: a slip, or its old name.

use truth_model::words;
use truth_syntax::text::whole_matches;

use crate::references::changes_meaning;

/// Whether two names differ only in their underscores, or by one key in one word.
pub fn is_slip(written: &str, read: &str) -> bool {
    if written.len().abs_diff(read.len()) > 2 || written.eq_ignore_ascii_case(read) {
        return false;
    }
    let (written, read) = (words::in_name(written), words::in_name(read));
    let differing = Vec::from_iter(
        written
            .iter()
            .zip(&read)
            .filter(|(left, right)| left != right),
    );
    written.concat() == read.concat()
        || match differing[..] {
            // `URL` and `URI`, or `KEY1` and `KEY2`, are different words.
            [(left, right)] if written.len() == read.len() => {
                let is_swap = left.len() == 3 && strsim::levenshtein(left, right) == 2;
                (left.len().max(right.len()) > 3 || is_swap)
                    && strsim::osa_distance(left, right) == 1
                    && !format!("{left}{right}").contains(|char: char| char.is_ascii_digit())
            }
            _ => false,
        }
}

/// Whether the old name's value can stand under the new one. To follow a slip in the code would hide it.
pub fn takes_same_value(old: &str, new: &str) -> bool {
    old.replace('_', "") == new.replace('_', "")
        || !(is_slip(old, new) || changes_meaning(old, new))
}

/// Whether two names are alike enough for one field to be taken for the other.
pub type Likeness = fn(&[String], &[String]) -> bool;

/// Half of the words are the same, as in `SMTP_HOST` and `REDIS_HOST`. That is enough for a hint, not for an edit.
pub fn shares_half(old: &[String], new: &[String]) -> bool {
    2 * old.iter().filter(|word| new.contains(word)).count() >= old.len().max(new.len())
}

/// One name has all the words of the other, or spells them out, as `DATABASE_URL` does for `DB_URL`.
pub fn says_the_same(old: &[String], new: &[String]) -> bool {
    let is_short_for = |short: &String, long: &String| {
        let mut letters = long.chars();
        short.chars().next() == long.chars().next()
            && short
                .chars()
                .all(|letter| letters.any(|other| other == letter))
    };
    let has_all = |fewer: &[String], more: &[String]| {
        fewer.iter().all(|word| {
            more.iter()
                .any(|other| is_short_for(word, other) || is_short_for(other, word))
        })
    };
    old.concat() == new.concat()
        || shares_half(old, new) && (has_all(old, new) || has_all(new, old))
}

/// Whether a file reads `new` just where it read `old`. Both are spelt as they are in the code.
pub fn took_its_place(
    old: &str,
    new: &str,
    [before, after]: [&str; 2],
    likeness: Likeness,
) -> bool {
    let lines = |text: &str| {
        Vec::from_iter(
            text.lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .map(str::to_owned),
        )
    };
    let has = |text: &str, name: &str| whole_matches(text, name).next().is_some();
    if has(before, new) {
        return false;
    }
    let (before, after) = (lines(&before.replace(old, new)), lines(after));
    let is_alike = likeness(&words::in_name(old), &words::in_name(new));
    let around = |lines: &[String], index: usize| {
        [index.checked_sub(1), Some(index + 1)].map(|index| lines.get(index?).cloned())
    };
    before
        .iter()
        .enumerate()
        .filter(|(_, line)| has(line, new))
        .any(|(index, line)| {
            // A field's line has nothing but its type to tell it from another's.
            let is_telling = is_alike || !line.starts_with(new);
            let is_in_place = |other: usize| {
                around(&before, index)
                    .into_iter()
                    .zip(around(&after, other))
                    .any(|(old, new)| old == new)
            };
            is_telling && (0..after.len()).any(|other| after[other] == *line && is_in_place(other))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_word_is_no_slip() {
        for (written, read, expected) in [
            ("SMTP_HSOT", "SMTP_HOST", true),
            ("PAGE_SIZ", "PAGE_SIZE", true),
            ("NEXT_AUTH_URL", "NEXTAUTH_URL", true),
            ("API_ULR", "API_URL", true),
            ("API_URI", "API_URL", false),
            ("SMTP_TLS", "SMTP_SSL", false),
            ("DB_HOST", "MQ_HOST", false),
            ("API_KEY1", "API_KEY2", false),
            ("POOL_MIN", "POOL_MAX", false),
        ] {
            assert_eq!(is_slip(written, read), expected, "{written}");
        }
    }

    #[test]
    fn a_field_of_the_same_type_is_no_successor() {
        let class = |field: &str| format!("a: int\n{field}: str = ''\nb: int\n");
        for (old, new, is_hint, is_same) in [
            ("db_url", "database_url", true, true),
            ("secret_key", "jwt_secret_key", true, true),
            ("smtp_host", "redis_host", true, false),
            ("stripe_public_key", "stripe_secret_key", true, false),
            ("smtp_host", "sentry_dsn", false, false),
        ] {
            let took = |likeness| took_its_place(old, new, [&class(old), &class(new)], likeness);
            assert_eq!(
                [took(shares_half), took(says_the_same)],
                [is_hint, is_same],
                "{new}"
            );
        }
    }
}
