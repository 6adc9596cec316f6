//! What the words around a reference say of it: that it is gone, optional, still to be made, or an example.

use crate::check::memory::Stance;

/// Stands for the reference itself in a sentence, and for any other.
pub const THIS: &str = "\u{1}";
pub const OTHER: &str = "\u{2}";

struct Cue {
    stance: Stance,
    /// How many words may stand between a phrase and the reference.
    reach: usize,
    phrases: &'static [&'static str],
}

#[rustfmt::skip]
const BEFORE: &[Cue] = &[
    Cue { stance: Stance::Denied, reach: 1, phrases: &["instead of", "rather than", "avoid"] },
    Cue { stance: Stance::Denied, reach: 0, phrases: &[
        "not", "no", "never", "nor", "without", "was", "were", "old", "former", "legacy", "deprecated",
    ] },
    Cue { stance: Stance::Denied, reach: 3, phrases: &[
        "removed", "deleted", "dropped", "renamed", "replaces", "replaced", "replacing", "supersedes", "formerly",
        "previously", "used to", "no longer", "moved from", "migrated from", "there is no", "there are no", "not use",
        "n't use", "never use", "not create", "n't create", "never create", "not add a", "n't add a", "not commit",
        "n't commit", "never commit", "reintroduce", "re-add", "recreate", "retired", "the old",
    ] },
    Cue { stance: Stance::Optional, reach: 2, phrases: &[
        "if there is", "if there's", "if you have", "if a", "if no", "optional", "optionally", "check for", "look for",
        "looks for", "falls back to",
    ] },
    Cue { stance: Stance::ToBeMade, reach: 3, phrases: &[
        "create", "creates", "creating", "created at", "created in", "generate", "generates", "produces", "writes",
        "written to", "outputs", "output to", "saved to", "saved in", "saved as", "save to", "save as", "save it",
        "saves", "write to", "emits", "add a", "add an", "a new", "new file", "named", "called", "scaffolds",
    ] },
    Cue { stance: Stance::ToBeMade, reach: 0, phrases: &["add", "write", "new", "copy \u{2} to"] },
    Cue { stance: Stance::Example, reach: 14, phrases: &[
        "e.g", "eg", "for example", "for instance", "such as", "like", "example", "examples", "suppose", "imagine",
        "upstream",
    ] },
];

#[rustfmt::skip]
const AFTER: &[Cue] = &[
    Cue { stance: Stance::Denied, reach: 3, phrases: &[
        "was removed", "were removed", "been removed", "is removed", "are removed", "was deleted", "were deleted",
        "been deleted", "is gone", "are gone", "no longer", "not exist", "n't exist", "is deprecated",
        "are deprecated", "was renamed", "been renamed", "was replaced", "been replaced", "was moved", "been moved",
        "has moved", "was dropped", "was retired", "is obsolete", "is now", "used to", "was split", "was merged",
    ] },
    Cue { stance: Stance::Denied, reach: 0, phrases: &[
        "removed", "deleted", "deprecated", "gone", "obsolete", "legacy", "retired", "→",
    ] },
    Cue { stance: Stance::Optional, reach: 5, phrases: &[
        "if it exists", "if present", "if available", "if exists", "when present", "if any", "if there is one",
        "if it is", "if one exists", "if they exist", "gitignored", "git-ignored", "not committed", "not tracked",
        "untracked", "not checked in", "optional", "planned", "coming soon", "not yet",
    ] },
    Cue { stance: Stance::Optional, reach: 0, phrases: &["exists", "is present", "is missing"] },
    Cue { stance: Stance::ToBeMade, reach: 2, phrases: &[
        "is created", "be created", "are created", "is generated", "are generated", "be generated", "auto-generated",
        "generated", "at runtime", "at run time",
    ] },
    Cue { stance: Stance::Example, reach: 3, phrases: &[
        "that repo", "that repository", "their repo", "other repo", "separate repo", "upstream", "your project",
        "your app",
    ] },
];

/// After these, a reference is the place that something goes to, and that place is claimed to exist.
const DIRECTIONS: &[&str] = &[
    "in", "to", "into", "under", "from", "with", "by", "see", "use", "via",
];
/// Words in a heading that make all below it examples.
const ILLUSTRATING: &[&str] = &[
    "example",
    "examples",
    "template",
    "naming",
    "hypothetical",
    "proposed",
    "future",
    "roadmap",
];
const REMOVING: &[&str] = &[
    "removed",
    "deleted",
    "deprecated",
    "changelog",
    "history",
    "retired",
];

fn words(text: &str) -> Vec<String> {
    let spaced = text
        .to_lowercase()
        .replace('’', "'")
        .replace("n't", " n't")
        .replace(OTHER, &format!(" {OTHER} "));
    let words = spaced
        .split(|char: char| char.is_whitespace() || ",()[]:*_|/\"—–".contains(char))
        .map(|word| word.trim_matches(['.', '-']));
    words
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The first cue whose phrase is near the reference. `words` go outward from it.
fn nearest(cues: &[Cue], words: &[String], backwards: bool) -> Option<Stance> {
    let is_at = |phrase: &str, gap: usize| {
        let (wanted, mut found) = (phrase.split(' '), words.iter().skip(gap));
        let mut fits = |word: &str| found.next().is_some_and(|it| it == word);
        if backwards {
            wanted.rev().all(&mut fits)
        } else {
            wanted.into_iter().all(&mut fits)
        }
    };
    let is_destination = |gap: usize| {
        backwards
            && words
                .iter()
                .take(gap)
                .any(|it| DIRECTIONS.contains(&it.as_str()))
    };
    let applies = |Cue {
                       phrases,
                       reach,
                       stance,
                   }: &&Cue| {
        (0..=*reach).any(|gap| {
            phrases.iter().any(|phrase| is_at(phrase, gap))
                && (*stance == Stance::Example || !is_destination(gap))
        })
    };
    cues.iter().find(applies).map(|cue| cue.stance)
}

/// The stance of a block's text towards the reference that `THIS` marks in it.
pub fn in_text(text: &str) -> Stance {
    let Some((before, after)) = text.split_once(THIS) else {
        return Stance::Plain;
    };
    let (before, after) = (
        before.replace("e.g. ", "e.g "),
        after.replace("e.g. ", "e.g "),
    );
    let before = before
        .rsplit(". ")
        .next()
        .and_then(|it| it.rsplit("; ").next())
        .unwrap_or_default();
    let after = after
        .split(". ")
        .next()
        .and_then(|it| it.split("; ").next())
        .unwrap_or_default();
    if before.contains(['❌', '✗', '🚫']) {
        return Stance::Denied;
    }
    // In "`a`, `b` and `c` were removed", the words apply to each.
    let is_listing =
        |word: &String| [OTHER, "and", "or", "a", "an", "the"].contains(&word.as_str());
    let outward = |words: Vec<String>| {
        let listed = words
            .iter()
            .take_while(|word| is_listing(word))
            .enumerate()
            .filter(|(_, word)| *word == OTHER)
            .last();
        words[listed.map_or(0, |(at, _)| at + 1)..].to_vec()
    };
    let before = outward(words(before).into_iter().rev().collect());
    let stances = [
        nearest(AFTER, &outward(words(after)), false),
        nearest(BEFORE, &before, true),
    ];
    let is_prohibition = before
        .iter()
        .any(|word| ["n't", "never", "avoid"].contains(&word.as_str()))
        || before.windows(2).any(|it| it == ["not", "do"]);
    match stances.into_iter().flatten().max() {
        // An example of what not to do.
        Some(Stance::Example) if is_prohibition => Stance::Denied,
        stance => stance.unwrap_or(Stance::Plain),
    }
}

/// The stance that a heading, or a line that introduces a list or a block, lends to what follows.
pub fn of_lead(text: &str) -> Stance {
    let words = words(text);
    let has = |table: &[&str]| words.iter().any(|word| table.contains(&word.as_str()));
    match () {
        () if has(REMOVING) && words.len() <= 4 && !has(&["git", "conversation"]) => Stance::Denied,
        () if has(ILLUSTRATING) || has(&["e.g", "create", "creating", "adding"]) => Stance::Example,
        () => Stance::Plain,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sentence_says_whether_a_reference_is_claimed() {
        for (sentence, expected) in [
            ("Never edit @ by hand.", Stance::Plain),
            ("Create the handler in @.", Stance::Plain),
            ("The cache was removed. See @.", Stance::Plain),
            ("% was replaced by @", Stance::Plain),
            ("@ and % were removed", Stance::Denied),
            ("Use %, not @", Stance::Denied),
            ("Don't create % or @", Stance::Denied),
            ("Read @ first if it exists", Stance::Optional),
            ("Do not keep lists (e.g. @)", Stance::Denied),
            ("Then create @", Stance::ToBeMade),
            ("Name it well (e.g. %, @)", Stance::Example),
        ] {
            assert_eq!(
                in_text(&sentence.replace('@', THIS).replace('%', OTHER)),
                expected,
                "{sentence}"
            );
        }
    }
}
