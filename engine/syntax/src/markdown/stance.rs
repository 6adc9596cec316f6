//! What the words around a mention say about it: that it is gone, optional, still to be made, or
//! an example.

use super::mention::Stance;
use crate::text::{after_last, before_first};

/// Stands in a sentence for a mention, so that its own words are not read as prose.
pub const MENTION_MARK: &str = "\u{2}";

/// Phrases that give a stance to a mention near them.
struct Cue {
    stance: Stance,
    /// How many words may come between a phrase and the mention.
    max_gap: usize,
    phrases: &'static [&'static str],
}

/// The first cue that applies wins.
#[rustfmt::skip]
const CUES_BEFORE: &[Cue] = &[
    Cue { stance: Stance::Denied, max_gap: 0, phrases: &[
        "not", "no", "never", "nor", "without", "was", "were", "former",
    ] },
    Cue { stance: Stance::Denied, max_gap: 1, phrases: &["instead of", "rather than", "avoid"] },
    Cue { stance: Stance::Denied, max_gap: 3, phrases: &[
        "remove", "removed", "removing", "delete", "deleted", "dropped", "renamed", "replaces", "replaced",
        "replacing", "supersedes", "formerly", "previously", "used to", "no longer", "moved from",
        "migrated from", "is no", "reintroduce", "re-add", "recreate", "retired", "deprecation of", "removal of",
        "not use", "not create", "not add a", "not commit",
    ] },
    Cue { stance: Stance::Discouraged, max_gap: 0, phrases: &["old", "legacy", "deprecated"] },
    Cue { stance: Stance::Discouraged, max_gap: 3, phrases: &["the old"] },
    Cue { stance: Stance::Optional, max_gap: 2, phrases: &[
        "if there is", "if there's", "if you have", "if a", "if no", "optional", "optionally",
        "check for", "look for", "looks for", "falls back to",
    ] },
    Cue { stance: Stance::ToBeMade, max_gap: 3, phrases: &[
        "create", "creates", "creating", "created at", "created in", "generate", "generates",
        "produces", "writes", "written to", "outputs", "output to", "saved to", "saved in",
        "saved as", "save to", "save as", "save it", "saves", "write to", "emits", "add a",
        "add an", "a new", "new file", "named", "called", "scaffolds",
    ] },
    // The last phrase has a `MENTION_MARK` in it.
    Cue { stance: Stance::ToBeMade, max_gap: 0, phrases: &[
        "add", "write", "new", "copy \u{2} to",
    ] },
    Cue { stance: Stance::Example, max_gap: 14, phrases: &[
        "e.g", "eg", "for example", "for instance", "such as", "like", "example", "examples",
        "suppose", "imagine", "upstream",
    ] },
];

#[rustfmt::skip]
const CUES_AFTER: &[Cue] = &[
    Cue { stance: Stance::Denied, max_gap: 3, phrases: &[
        "is removed", "is deleted", "is gone", "no longer", "not exist", "is renamed",
        "is replaced", "is moved", "has moved", "is dropped", "is retired", "is now", "used to",
        "is split", "is merged", "is deprecated", "is obsolete",
    ] },
    Cue { stance: Stance::Denied, max_gap: 0, phrases: &["removed", "deleted", "gone", "retired"] },
    Cue { stance: Stance::Discouraged, max_gap: 0, phrases: &[
        "deprecated", "obsolete", "legacy", "→",
    ] },
    Cue { stance: Stance::Optional, max_gap: 5, phrases: &[
        "if it exists", "if present", "if available", "if exists", "when present", "if any",
        "if there is one", "if it is", "if one exists", "if they exist", "gitignored",
        "git-ignored", "not committed", "not tracked", "untracked", "not checked in", "optional",
        "planned", "coming soon", "not yet",
    ] },
    Cue { stance: Stance::Optional, max_gap: 0, phrases: &["exists", "is present", "is missing"] },
    Cue { stance: Stance::ToBeMade, max_gap: 2, phrases: &[
        "is created", "auto-generated", "generated", "at runtime", "at run time",
    ] },
    Cue { stance: Stance::Example, max_gap: 3, phrases: &[
        "that repo", "that repository", "their repo", "other repo", "separate repo", "upstream",
        "your project", "your app",
    ] },
];

/// A phrase has the second word of each pair for itself and for the first.
#[rustfmt::skip]
const SAME_WORDS: &[(&str, &str)] = &[
    ("n't", "not"), ("never", "not"),
    ("are", "is"), ("was", "is"), ("were", "is"), ("been", "is"), ("be", "is"),
];

/// After these, a mention is where something goes or comes from, and that place is said to exist.
const DIRECTIONS: &[&str] = &[
    "in", "to", "into", "under", "from", "with", "by", "see", "use", "via",
];
const LIST_WORDS: &[&str] = &[MENTION_MARK, "and", "or", "a", "an", "the"];
const PROHIBITIONS: &[&str] = &["n't", "never", "avoid"];
const CROSS_MARKS: [char; 3] = ['❌', '✗', '🚫'];
const WORD_SEPARATORS: &str = ",()[]:*_|/\"—–";

/// These words in a heading make everything below it an example.
#[rustfmt::skip]
const EXAMPLE_HEADINGS: &[&str] = &[
    "example", "examples", "template", "naming", "hypothetical", "proposed", "future", "roadmap",
    "e.g", "create", "creating", "adding", "consider", "suppose",
];
/// These words in a short heading say that what is below it is gone.
#[rustfmt::skip]
const REMOVAL_HEADINGS: &[&str] = &[
    "removed", "deleted", "deprecated", "changelog", "history", "retired",
];
const MAX_REMOVAL_HEADING_WORDS: usize = 4;
/// A "git history" is not a list of what was removed.
const OTHER_HISTORIES: &[&str] = &["git", "conversation"];

/// A heading or a file's name with one of these is for people who work on the project itself.
#[rustfmt::skip]
const DEVELOPMENT_WORDS: &[&str] = &[
    "contributing", "contribute", "contributor", "contributors", "develop", "developing",
    "development", "developer", "developers", "hacking", "maintainer", "maintainers",
    "maintaining", "releasing",
];

pub fn is_about_development(title: &str) -> bool {
    let words = words(&title.replace(['-', '.'], " "));
    has_any(&words, DEVELOPMENT_WORDS) || words.windows(2).any(|pair| pair == ["from", "source"])
}

/// Returns the stance of the sentence around a mention, given the text on each side of it.
pub fn in_sentence(text_before: &str, text_after: &str) -> Stance {
    // The full stop of "e.g." does not end a sentence.
    let text_before = text_before.replace("e.g. ", "e.g ");
    let text_after = text_after.replace("e.g. ", "e.g ");
    let clause_before = after_last(after_last(&text_before, ". "), "; ");
    let clause_after = before_first(before_first(&text_after, ". "), "; ");
    if clause_before.contains(CROSS_MARKS) {
        return Stance::Denied;
    }
    let before = Neighbours::new(clause_before, Side::Before);
    let after = Neighbours::new(clause_after, Side::After);
    match before.stance().max(after.stance()) {
        // This is an example of what not to do.
        Stance::Example if before.has_prohibition() => Stance::Denied,
        stance => stance,
    }
}

/// Returns the stance that a heading, or a line that introduces a list or a code block, gives to
/// what follows it.
pub fn of_introduction(text: &str) -> Stance {
    let words = words(text);
    let is_about_removal = words.len() <= MAX_REMOVAL_HEADING_WORDS
        && has_any(&words, REMOVAL_HEADINGS)
        && !has_any(&words, OTHER_HISTORIES);
    if is_about_removal {
        Stance::Denied
    } else if has_any(&words, EXAMPLE_HEADINGS) {
        Stance::Example
    } else {
        Stance::Plain
    }
}

/// Splits a text into lowercase words. "Don't" becomes "do" and "n't".
fn words(text: &str) -> Vec<String> {
    let spaced = text
        .to_lowercase()
        .replace('’', "'")
        .replace("n't", " n't")
        .replace(MENTION_MARK, &format!(" {MENTION_MARK} "));
    spaced
        .split(|char: char| char.is_whitespace() || WORD_SEPARATORS.contains(char))
        .map(|word| word.trim_matches(['.', '-']))
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

fn has_any(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Before,
    After,
}

/// The words on one side of a mention, with the nearest first.
struct Neighbours {
    side: Side,
    words: Vec<String>,
}

impl Neighbours {
    fn new(clause: &str, side: Side) -> Self {
        let mut words = words(clause);
        if side == Side::Before {
            words.reverse();
        }
        // In "`a`, `b` and `c` were removed" the verb applies to each, so the list is skipped.
        let is_list_word = |word: &&String| LIST_WORDS.contains(&word.as_str());
        let list = &words[..words.iter().take_while(is_list_word).count()];
        if let Some(last_mention) = list.iter().rposition(|word| word == MENTION_MARK) {
            words.drain(..=last_mention);
        }
        Self { side, words }
    }

    fn stance(&self) -> Stance {
        let cues = match self.side {
            Side::Before => CUES_BEFORE,
            Side::After => CUES_AFTER,
        };
        let cue = cues.iter().find(|cue| self.has_cue(cue));
        cue.map_or(Stance::Plain, |cue| cue.stance)
    }

    fn has_cue(&self, cue: &Cue) -> bool {
        // In "create it in `src`", the verb is not about the mention.
        let is_about_mention = |gap| cue.stance == Stance::Example || !self.has_direction(gap);
        (0..=cue.max_gap).any(|gap| {
            let Some(word) = self.words.get(gap) else {
                return false;
            };
            // Few phrases have the word at their near end, and this finds them without splitting.
            let twin = SAME_WORDS
                .iter()
                .find(|(one, _)| one == word)
                .map(|(_, other)| *other);
            let is_at_near_end = |phrase: &str, word: &str| match self.side {
                Side::Before => phrase.ends_with(word),
                Side::After => phrase.starts_with(word),
            };
            let mut phrases = cue.phrases.iter().filter(|phrase| {
                is_at_near_end(phrase, word)
                    || twin.is_some_and(|twin| is_at_near_end(phrase, twin))
            });
            phrases.any(|phrase| self.has_phrase_at(phrase, gap)) && is_about_mention(gap)
        })
    }

    fn has_phrase_at(&self, phrase: &str, gap: usize) -> bool {
        let mut words = self.words.iter().skip(gap);
        let is_next = |wanted: &str| {
            let is_same = |word: &String| word == wanted || SAME_WORDS.contains(&(word, wanted));
            words.next().is_some_and(is_same)
        };
        match self.side {
            Side::Before => phrase.rsplit(' ').all(is_next),
            Side::After => phrase.split(' ').all(is_next),
        }
    }

    fn has_direction(&self, gap: usize) -> bool {
        let between = &self.words[..gap.min(self.words.len())];
        self.side == Side::Before && has_any(between, DIRECTIONS)
    }

    /// This is for the words before a mention, in which "do not" is reversed.
    fn has_prohibition(&self) -> bool {
        has_any(&self.words, PROHIBITIONS)
            || self.words.windows(2).any(|pair| pair == ["not", "do"])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `@` is the mention, and `%` is another one.
    #[test]
    fn the_sentence_says_whether_a_mention_is_claimed() {
        for (sentence, expected) in [
            ("Never edit @ by hand.", Stance::Plain),
            ("Create the handler in @.", Stance::Plain),
            ("The cache was removed. See @.", Stance::Plain),
            ("% was replaced by @", Stance::Plain),
            ("@ and % were removed", Stance::Denied),
            ("Use %, not @", Stance::Denied),
            ("Don't create % or @", Stance::Denied),
            ("@ - Legacy transport", Stance::Discouraged),
            ("Read @ first if it exists", Stance::Optional),
            ("Do not keep lists (e.g. @)", Stance::Denied),
            ("Then create @", Stance::ToBeMade),
            ("Name it well (e.g. %, @)", Stance::Example),
        ] {
            let marked = sentence.replace('%', MENTION_MARK);
            let (before, after) = marked.split_once('@').unwrap();
            assert_eq!(in_sentence(before, after), expected, "{sentence}");
        }
    }

    #[test]
    fn a_heading_speaks_for_its_section() {
        for (heading, expected) in [
            ("Removed modules", Stance::Denied),
            ("Git history", Stance::Plain),
            ("Adding a route", Stance::Example),
        ] {
            assert_eq!(of_introduction(heading), expected, "{heading}");
        }
    }
}
