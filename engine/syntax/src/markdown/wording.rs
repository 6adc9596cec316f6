//! What the words around a mention say about it. Only English is recognised.

use std::ops::Range;

use super::mention::Wording;
use crate::text::is_among;

/// Stands in a sentence for a mention, so that its own words are not read as prose.
pub const MENTION_MARK: &str = "\u{2}";

/// Phrases that stand directly before a mention, and so are about it.
#[rustfmt::skip]
const DIRECTLY_BEFORE: &[(Wording, &[&str])] = &[
    (Wording::Gone, &[
        "removed", "deleted", "dropped", "formerly", "previously", "renamed from", "there is no",
        "replaces",
    ]),
    (Wording::Old, &["old", "former", "previous", "deprecated"]),
    (Wording::Example, &[
        "e.g", "eg", "example", "examples", "instance", "such as", "like", "create", "new", "named",
        "called",
    ]),
];
#[rustfmt::skip]
const DIRECTLY_AFTER: &[(Wording, &[&str])] = &[
    (Wording::Gone, &[
        "was removed", "was deleted", "was dropped", "was renamed", "was replaced", "was moved",
        "was retired", "is gone", "no longer exists", "no longer exist", "does not exist",
    ]),
    (Wording::Negated, &["used to"]),
    (Wording::Old, &["is deprecated", "are deprecated"]),
    (Wording::Optional, &["if it exists", "if exists", "if present", "when present"]),
];

/// With one of these, a sentence, a heading or a table's column may tell of what went.
#[rustfmt::skip]
const PAST_WORDS: &[&str] = &[
    "old", "legacy", "deprecated", "obsolete", "former", "formerly", "previous", "previously",
    "removed", "deleted", "dropped", "retired", "renamed", "replaced", "replaces", "superseded",
];
/// With one of these, a sentence may be true although the thing is not there.
#[rustfmt::skip]
const NEGATIONS: &[&str] = &[
    "no", "not", "never", "without", "instead", "rather", "avoid", "was", "remove", "delete", "❌",
    "→",
];
/// After one of these, a mention may be made up, or still to be made.
#[rustfmt::skip]
const EXAMPLE_WORDS: &[&str] = &[
    "e.g", "eg", "example", "examples", "instance", "such", "like", "if", "your", "upstream", "new",
    "create", "creating", "add", "adding", "write", "writes", "written", "save", "saved", "output",
    "outputs",
];
/// As `EXAMPLE_WORDS`, on either side of the mention.
#[rustfmt::skip]
const UNMADE_WORDS: &[&str] = &[
    "optional", "planned", "future", "proposed", "generate", "generates", "generated", "creates",
    "created", "gitignored",
];
const CLAUSE_ENDS: &[&str] = &[". ", "; ", ", but ", ", instead "];
const LIST_WORDS: &[&str] = &[MENTION_MARK, "and", "or", "a", "an", "the"];
/// A longer column title or lead-in is a sentence, whose words may be about anything.
const MAX_LABEL_WORDS: usize = 3;

/// A heading or a file's name with one of these is for people who work on the project itself.
#[rustfmt::skip]
const DEVELOPMENT_WORDS: &[&str] = &[
    "contributing", "contribute", "contributor", "contributors", "develop", "developing",
    "development", "developer", "developers", "hacking", "maintainer", "maintainers",
    "maintaining", "releasing",
];

pub fn is_about_development(title: &str) -> bool {
    let title = simplified(&title.replace(['-', '.'], " "));
    let words = words(&title);
    has_any(&words, DEVELOPMENT_WORDS) || words.windows(2).any(|pair| pair == ["from", "source"])
}

/// As in `2025-03-14`. A date that is part of a name or of a time stamp does not date the text.
pub fn has_date(text: &str) -> bool {
    let is_date = |word: &str| {
        let lengths = word
            .split('-')
            .map(|part| part.parse::<u16>().ok().map(|_| part.len()));
        word.starts_with("20") && lengths.eq([4, 2, 2].map(Some))
    };
    text.split(|char: char| !char.is_alphanumeric() && !matches!(char, '-' | '/' | '_'))
        .any(is_date)
}

/// The wording of the sentence around a mention, given the text on each side of it.
pub fn in_sentence(text_before: &str, text_after: &str) -> Wording {
    let start = clause_ends(text_before)
        .next_back()
        .map_or(0, |end| end.end);
    let end = clause_ends(text_after)
        .next()
        .map_or(text_after.len(), |end| end.start);
    let [text_before, text_after] = [&text_before[start..], &text_after[..end]].map(simplified);
    let (mut before, after) = (words(&text_before), words(&text_after));
    before.reverse();

    let mut wording = Wording::Plain;
    for (cue, phrases) in DIRECTLY_BEFORE {
        let is_next = |phrase: &&str| follows_list(&before, phrase.rsplit(' '));
        wording = wording.max(wording_if(phrases.iter().any(is_next), *cue));
    }
    for (cue, phrases) in DIRECTLY_AFTER {
        let is_next = |phrase: &&str| follows_list(&after, phrase.split(' '));
        wording = wording.max(wording_if(phrases.iter().any(is_next), *cue));
    }
    let is_anywhere = |cues| has_any(&before, cues) || has_any(&after, cues);
    let is_negated = is_anywhere(PAST_WORDS) || is_anywhere(NEGATIONS);
    let is_example = has_any(&before, EXAMPLE_WORDS) || is_anywhere(UNMADE_WORDS);
    let is_foreign = |word: &&str| word.contains(|char: char| char.is_alphabetic() && char > 'ɏ');
    let is_tentative = is_example || before.iter().chain(&after).any(is_foreign);
    wording
        .max(wording_if(is_negated, Wording::Negated))
        .max(wording_if(is_tentative, Wording::Tentative))
}

/// The wording that a heading, or a sentence that ends in a colon, gives to what follows it.
pub fn of_introduction(text: &str) -> Wording {
    let text = simplified(text);
    let words = words(&text);
    let is_example = has_any(&words, EXAMPLE_WORDS) || has_any(&words, UNMADE_WORDS);
    wording_if(has_any(&words, PAST_WORDS), Wording::Negated)
        .max(wording_if(is_example, Wording::Tentative))
}

/// The wording that a title such as "Old name" gives to the column or the list below it.
pub fn of_label(text: &str) -> Wording {
    let simple = simplified(text);
    let words = words(&simple);
    let is_past = has_any(&words, PAST_WORDS) || words == ["before"] || words == ["was"];
    let is_short = words.len() <= MAX_LABEL_WORDS;
    wording_if(is_past && is_short, Wording::Old)
        .max(wording_if(
            is_short && has_any(&words, &["example", "examples"]),
            Wording::Example,
        ))
        .max(of_introduction(text))
}

fn wording_if(applies: bool, wording: Wording) -> Wording {
    if applies { wording } else { Wording::Plain }
}

/// Whether the phrase comes first among the words, the nearest of which is first. In "`a`, `b` and
/// `c` were removed" the verb applies to each, so the rest of a list is skipped.
fn follows_list<'p>(words: &[&str], mut phrase: impl Iterator<Item = &'p str>) -> bool {
    let mut rest = words.iter().skip_while(|word| LIST_WORDS.contains(word));
    phrase.all(|wanted| rest.next().is_some_and(|word| *word == wanted))
}

fn clause_ends(text: &str) -> impl DoubleEndedIterator<Item = Range<usize>> {
    memchr::memchr3_iter(b'.', b';', b',', text.as_bytes()).filter_map(|start| {
        let (before, rest) = text.split_at(start);
        let end = CLAUSE_ENDS.iter().find(|end| rest.starts_with(**end))?;
        let goes_on = (before.ends_with("e.g") && *end == ". ") || rest.starts_with(", instead of");
        (!goes_on).then_some(start..start + end.len())
    })
}

/// In lower case, with one spelling for "not", and each mention as a word of its own.
fn simplified(text: &str) -> String {
    let mut simple = String::with_capacity(text.len());
    for char in text.chars() {
        match char {
            '’' => simple.push('\''),
            _ if MENTION_MARK.starts_with(char) => simple.extend([" ", MENTION_MARK, " "]),
            ',' | '(' | ')' | '[' | ']' | ':' | '*' | '_' | '|' | '/' | '"' | '—' | '–' => {
                simple.push(' ')
            }
            _ if char.is_ascii() => simple.push(char.to_ascii_lowercase()),
            _ => simple.extend(char.to_lowercase()),
        }
    }
    if simple.contains('\'') {
        simple.replace("n't", " not")
    } else {
        simple
    }
}

/// The words of a `simplified` text, with one spelling for "was".
fn words(text: &str) -> Vec<&str> {
    text.split_whitespace()
        .map(|word| word.trim_matches(['.', '-']))
        .filter(|word| !matches!(*word, "" | "has" | "have"))
        .map(|word| {
            if matches!(word, "were" | "been") {
                "was"
            } else {
                word
            }
        })
        .collect()
}

fn has_any(words: &[&str], wanted: &[&str]) -> bool {
    words.iter().any(|word| is_among(word, wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `@` is the mention, and `%` is another one.
    #[test]
    fn only_words_next_to_a_mention_are_about_it() {
        for (sentence, expected) in [
            ("The cache was removed. See @.", Wording::Plain),
            ("@ is used to check tokens.", Wording::Plain),
            ("Do not edit %, instead edit @", Wording::Plain),
            ("Use %, instead of @", Wording::Negated),
            ("Add the handler to @", Wording::Tentative),
            ("项目不提供 @", Wording::Tentative),
            ("Then create @", Wording::Example),
            ("Name it well (e.g. %, @)", Wording::Example),
            ("To delete the cache, run @.", Wording::Negated),
            ("% was replaced by @", Wording::Negated),
            ("A separate @ used to run too", Wording::Negated),
            ("@ - Legacy transport", Wording::Negated),
            ("Don't create % or @", Wording::Negated),
            ("Keep the old @ working", Wording::Old),
            ("Read @ if it exists", Wording::Optional),
            ("@ and % have been removed", Wording::Gone),
            ("We removed % and @", Wording::Gone),
            ("The @ command was removed", Wording::Negated),
        ] {
            let marked = sentence.replace('%', MENTION_MARK);
            let (before, after) = marked.split_once('@').unwrap();
            assert_eq!(in_sentence(before, after), expected, "{sentence}");
        }
    }
}
