//! Documents that tell of another time, and so rightly cite what is not there.

use truth_model::words;
use truth_observe::workspace::Tree;
use truth_syntax::markdown::front_matter;
use truth_syntax::paths;

pub const WHY: &str = "it is a record of the past";

/// A file or a folder whose name starts with one of these words is a record.
#[rustfmt::skip]
const FIRST_WORDS: &[&str] = &[
    "changelog", "changeset", "migration", "migrating", "upgrade", "upgrading", "adr", "rfc", "prd", "prp",
    "phase", "breaking", "versioned", "archive", "archived",
];
/// So is one whose name ends with one of these, as `CART_FIX_PLAN.md` does.
#[rustfmt::skip]
const LAST_WORDS: &[&str] = &[
    "changelog", "migration", "plan", "proposal", "roadmap", "prd", "postmortem", "retrospective",
    "spike", "audit", "report", "analysis", "investigation", "findings", "progress", "improvements",
];
/// These say so only as a whole name.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "changes", "updates", "history", "news", "releases", "release notes", "whats new", "migrate", "blog",
    "posts", "decisions", "specs", "designs", "research", "brainstorms", "ideas", "thoughts", "journal",
    "issues", "todo", "decision log", "backlog", "chats", "old", "legacy", "deprecated",
];

/// A document says when it was written, and how far its work has come, in so many first lines.
const HEAD_LINES: usize = 15;
const DATE_LABELS: [&str; 5] = ["date", "created", "written", "completed", "generated"];
#[rustfmt::skip]
const STAGES: &[&str] = &[
    "draft", "proposal", "proposed", "planned", "planning", "accepted", "approved",
    "complete", "completed", "done", "superseded", "historical", "archived", "obsolete", "removed", "progress",
];

/// A plan, a proposal or a review has sections about these. A manual may have one.
#[rustfmt::skip]
const TOPICS_OF_PLAN: &[&str] = &[
    "problem", "motivation", "goal", "non-goal", "proposal", "proposed", "decision", "phase", "risk", "rollout",
    "acceptance", "open question", "findings", "背景", "现状", "目标", "方案", "风险",
];

/// Whether its text shows it to be a record, whatever it is named.
pub fn reads_as_record(path: &str, text: &str) -> bool {
    starts_as_record(text)
        || !paths::is_readme(path) && (has_outline_of_plan(text) || starts_with_commit(text))
}

/// Whether its sections are those of a plan.
fn has_outline_of_plan(text: &str) -> bool {
    let headings = text
        .lines()
        .filter(|line| line.starts_with("## ") || line.starts_with("### "));
    let outline = String::from_iter(headings.flat_map(|line| [line, "\n"])).to_lowercase();
    let starts_word = |(start, _)| {
        !outline[..start].ends_with(|char: char| char.is_ascii_alphabetic() || char == '-')
    };
    let topics = TOPICS_OF_PLAN
        .iter()
        .filter(|topic| outline.match_indices(**topic).any(starts_word));
    topics.count() > 1
}

/// Whether it is a dated post, or starts as a report or a plan does: `**Date:** 2025-03-14`.
fn starts_as_record(text: &str) -> bool {
    let has_key = |keys: &[&str]| !front_matter::values(text, keys).is_empty();
    // Hugo gives every page a date. A page of a manual also has a place among the others.
    if has_key(&["date", "pubDate", "publishedAt"]) && !has_key(&["weight", "lastmod", "draft"]) {
        return true;
    }
    let is_title_of_plan = |line: &str| {
        line.starts_with("# ")
            && words::in_name(line)
                .last()
                .is_some_and(|last| ["plan", "proposal", "postmortem"].contains(&last.as_str()))
    };
    head(text).next().is_some_and(is_title_of_plan)
        || head(text).any(has_notice)
        || head(text)
            .flat_map(|line| line.split('|'))
            .any(is_field_of_record)
}

/// A report says which commit it is of. In a link or a command, an id only pins something.
fn starts_with_commit(text: &str) -> bool {
    let is_id = |word: &str| {
        matches!(word.len(), 7..=12 | 40)
            && word
                .chars()
                .all(|char| matches!(char, '0'..='9' | 'a'..='f'))
            && word.contains(char::is_alphabetic)
            && word.contains(char::is_numeric)
    };
    head(text).any(|line| line.split('`').skip(1).step_by(2).any(is_id))
}

fn head(text: &str) -> impl Iterator<Item = &str> {
    text[front_matter::body(text).end..]
        .lines()
        .take(HEAD_LINES)
}

/// As in `# Cart (removed)` and `> Historical note: it was so`, and not in `> Archived carts are kept`.
fn has_notice(line: &str) -> bool {
    let notice = match line.split_at_checked(2) {
        Some(("# ", title)) => title
            .trim_end()
            .strip_suffix(')')
            .and_then(|title| title.rsplit('(').next()),
        Some(("> ", quote)) => quote.split([':', '.', '—']).next(),
        _ => None,
    };
    STAGES.contains(
        &words::in_name(notice.unwrap_or_default())
            .join(" ")
            .trim_end_matches(" note"),
    )
}

/// Such as `Date: 2025-03-14` or `Status: draft`.
fn is_field_of_record(field: &str) -> bool {
    let (_, value) = field.split_once(':').unwrap_or_default();
    let is_stage = |word: &String| STAGES.contains(&word.as_str());
    let words = words::in_name(field);
    let is_year = |word: &String| word.len() >= 4 && word.starts_with("20");
    match &words[..] {
        [label, ..] if label == "status" => words::in_name(value).iter().take(3).any(is_stage),
        [label, rest @ ..] | [_, label, rest @ ..]
            if DATE_LABELS.contains(&label.as_str())
                && (*label == words[0] || label == "date" && !words[0].starts_with("update")) =>
        {
            rest.iter().take(4).any(is_year)
        }
        _ => false,
    }
}

/// The path is from the root.
pub fn is_record(path: &str) -> bool {
    // A version or a position may come first.
    let is_word = |word: &&&str| word.trim_start_matches('v').contains(char::is_alphabetic);
    paths::without_extension(path).split('/').any(|name| {
        let words = words::in_name(name);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        words.iter().find(is_word).is_some_and(|word| FIRST_WORDS.contains(word))
            || words.last().is_some_and(|word| LAST_WORDS.contains(word))
            || is_name_of_records(words.join(" ").trim_start_matches(|char: char| char.is_ascii_digit() || char == ' '))
            || matches!(words[..], [_, .., "fix" | "notes"])
            || words.iter().skip(1).any(|word| *word == "summary")
            || matches!(words[..], ["issue" | "pr" | "task", number, ..] if number.parse::<u32>().is_ok())
            || has_date(&words)
            || has_version(name)
    })
}

/// Any word for a record, or for how far its work has come, may name a folder of them: `audits`, `done`.
fn is_name_of_records(name: &str) -> bool {
    let singular = name.strip_suffix('s').unwrap_or(name);
    let mut all = [NAMES, FIRST_WORDS, LAST_WORDS, STAGES]
        .into_iter()
        .flatten();
    all.any(|word| [name, singular].contains(word))
}

/// Whether it is in a folder such as `v2/`, and the next version's folder has pages too.
pub fn is_of_old_version(path: &str, tree: &Tree) -> bool {
    paths::folders_above(path).any(|folder| {
        let number = paths::file_name(folder)
            .strip_prefix('v')
            .and_then(|number| number.parse::<u16>().ok());
        number.is_some_and(|number| {
            let next = paths::inside(
                paths::parent(folder),
                &format!("v{}", u32::from(number) + 1),
            );
            let files = tree.under(&next);
            2 * files.iter().filter(|file| paths::is_markdown(file)).count() > files.len()
        })
    })
}

/// As in `2025-03-14` and `20250314`.
fn has_date(words: &[&str]) -> bool {
    let is_number =
        |word: &str, length| word.len() == length && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_in_one = |word: &&str| word.starts_with("20") && is_number(word, 8);
    let is_in_parts =
        |pair: &[&str]| pair[0].starts_with("20") && is_number(pair[0], 4) && is_number(pair[1], 2);
    words.iter().any(is_in_one) || words.windows(2).any(is_in_parts)
}

/// As in `notes-v1.2` and `1.2.x`.
fn has_version(name: &str) -> bool {
    let is_version = |text: &str| {
        text.contains('.')
            && text
                .split('.')
                .all(|part| part == "x" || part.parse::<u32>().is_ok())
    };
    is_version(name)
        || name
            .split(['-', '_', ' '])
            .any(|word| word.strip_prefix('v').is_some_and(is_version))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_record_is_known_by_its_first_lines() {
        for (text, expected) in [
            ("# Cart\n\n**Date:** 2025-03-14", true),
            ("# Context\n\nGenerated on 2025-03-14", true),
            ("# Cart\n\n**Review Date:** March 14, 2025", true),
            ("# Cart\n\n**Update Date:** March 14, 2025", false),
            (
                "# Cart\n\n> **Historical note:** this is how it worked",
                true,
            ),
            ("# Historical prices\n\nHistorical prices are kept", false),
            ("# Cart\n\n> Archived carts are kept for a year.", false),
            ("# Cart\n\n## Archived carts", false),
            ("# Cart (Removed)", true),
            ("# Cart (complete guide)", false),
            ("# Cart: implementation plan", true),
            ("# Cart\n\n> Status: ✅ Complete", true),
            ("# Cart\n\nStatus: stable\nLast updated: 2025-03-14", false),
            ("---\ndate: 2025-03-14\n---\n# Cart", true),
            ("---\ndate: 2025-03-14\nweight: 2\n---\n# Cart", false),
        ] {
            assert_eq!(super::starts_as_record(text), expected, "{text}");
        }
    }

    #[test]
    fn any_two_topics_make_a_plan_and_one_does_not() {
        for [first, second] in super::TOPICS_OF_PLAN.array_windows() {
            let is_plan = |form: &str| {
                super::has_outline_of_plan(&form.replace('%', first).replace('@', second))
            };
            assert!(is_plan("## 1. %s\n\n### The @"), "{first} {second}");
            assert!(
                !is_plan("## %\n\n## % again\n\nThe @\n\n## Anti@"),
                "{first} {second}"
            );
        }
    }

    #[test]
    fn a_folder_of_records_may_have_the_plural_for_its_name() {
        for word in [super::FIRST_WORDS, super::LAST_WORDS, super::STAGES].concat() {
            assert!(super::is_record(&format!("docs/{word}s/cart.md")), "{word}");
            assert!(
                !super::is_record(&format!("docs/cart-{word}s.md")),
                "{word}"
            );
        }
    }

    #[test]
    fn a_record_is_known_by_its_name_or_its_folder() {
        for (path, expected) in [
            ("CHANGELOG.md", true),
            ("docs/upgrading-to-v2.md", true),
            ("docs/1-7-upgrade-guide.md", true),
            ("docs/v2-migration-guide.md", true),
            ("docs/adr/0001-cart.md", true),
            ("docs/Release_Notes.md", true),
            ("docs/5.releases/v6.md", true),
            ("notes/2025-03-14-outage.md", true),
            ("docs/v1.2/setup.md", true),
            ("docs/Cart_v0.9.1.md", true),
            ("docs/python-3.12.md", false),
            ("docs/CART_FIX_SUMMARY.md", true),
            ("work/issue-12-cart.md", true),
            ("book/src/SUMMARY.md", false),
            ("docs/release.md", false),
            ("docs/billing-plans.md", false),
            ("docs/shell-history.md", false),
            ("docs/explanation.md", false),
            ("docs/v2/setup.md", false),
        ] {
            assert_eq!(super::is_record(path), expected, "{path}");
        }
    }
}
