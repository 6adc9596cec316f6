//! Documents that tell of another time, and so rightly cite what is not there.

use truth_model::words;
use truth_syntax::paths;

pub const WHY: &str = "it is a record of the past";

/// A file or a folder with one of these words in its name is a record.
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "changelog", "changelogs", "changeset", "changesets", "migration", "migrating", "upgrade",
    "upgrading", "adr", "adrs", "decisions", "rfc", "rfcs", "proposal", "proposals", "plan",
    "plans", "planning", "roadmap", "prd", "archive", "archived", "archives", "postmortem",
    "postmortems", "retrospective", "blog", "posts", "versioned", "deprecated", "deprecations",
    "breaking", "chats", "phase", "spike", "spikes", "prp", "prps", "brainstorm", "brainstorms",
    "retro", "retros", "scratch", "scratchpad", "worklog", "devlog", "wip", "backlog", "sprint",
];
/// These say so only as a whole name.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "changes", "change log", "updates", "history", "news", "releases", "release notes", "releasenotes", "whats new",
    "migrations", "migrate", "specs", "reports", "completed", "done", "old", "legacy", "todo",
    "issues", "tickets", "drafts", "research", "investigations", "audits", "reviews", "thoughts",
    "journal", "ideas", "designs",
];

/// These say so at the end of a longer name, as in `CART_FIX_SUMMARY.md`.
#[rustfmt::skip]
const ENDINGS: &[&str] = &[
    "summary", "audit", "report", "fix", "fixes", "analysis", "investigation", "findings",
    "improvements", "progress", "complete", "notes",
];

/// With a number after it, as in `issue-12.md`, one of these names a piece of work.
#[rustfmt::skip]
const NUMBERED: [&str; 11] =
    ["issue", "pr", "ticket", "task", "story", "bug", "ep", "kep", "pep", "sep", "rfd"];

/// A document says when it was written, and how far its work has come, in so many first lines.
const HEAD_LINES: usize = 15;
const TITLE_ENDINGS: [&str; 6] = [
    "plan",
    "proposal",
    "postmortem",
    "retrospective",
    "investigation",
    "spike",
];
const DATE_LABELS: [&str; 6] = [
    "date",
    "created",
    "written",
    "investigated",
    "completed",
    "generated",
];
#[rustfmt::skip]
const STAGES: &[&str] = &[
    "draft", "proposal", "proposed", "planned", "planning", "accepted", "approved", "implemented",
    "complete", "completed", "done", "shipped", "superseded", "historical", "archived", "progress",
];

/// Whether it starts as a report or a plan does, with a line such as `**Date:** 2025-03-14`.
pub fn starts_as_record(text: &str) -> bool {
    // The front matter of a site's pages has dates too.
    let after_front_matter = ["---", "+++"]
        .iter()
        .find_map(|fence| Some(text.strip_prefix(fence)?.split_once(fence)?.1));
    let head = after_front_matter.unwrap_or(text).lines().take(HEAD_LINES);
    head.enumerate().any(|(number, line)| {
        let words = words::in_name(line);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let is_year = |word: &&str| word.len() >= 4 && word.starts_with("20");
        match &words[..] {
            [.., kind] if number == 0 && line.starts_with("# ") => {
                TITLE_ENDINGS.contains(kind) || words.ends_with(&["implementation", "log"])
            }
            ["status", rest @ ..] => {
                line.contains(':') && rest.iter().take(3).any(|word| STAGES.contains(word))
            }
            [label, rest @ ..] => DATE_LABELS.contains(label) && rest.iter().take(4).any(is_year),
            [] => false,
        }
    })
}

/// The path is from the root.
pub fn is_record(path: &str) -> bool {
    let extension_length = paths::extension(path).map_or(0, |extension| extension.len() + 1);
    path[..path.len() - extension_length]
        .split('/')
        .any(|name| {
            let words = words::in_name(name);
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            words.iter().any(|word| WORDS.contains(word))
                || NAMES.contains(&words.join(" ").as_str())
                || matches!(words[..], [_, .., last] if ENDINGS.contains(&last))
                || matches!(words[..], [first, number, ..] if NUMBERED.contains(&first) && number.parse::<u32>().is_ok())
                || has_date(&words)
                || is_version(name)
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

/// As in `v1.2` and `1.2.x`.
fn is_version(name: &str) -> bool {
    let mut parts = name.trim_start_matches('v').split('.');
    name.contains('.') && parts.all(|part| part == "x" || part.parse::<u32>().is_ok())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_record_is_known_by_its_first_lines() {
        for (text, expected) in [
            ("# Cart\n\n**Date:** 2025-03-14", true),
            ("# Context\n\nGenerated on 2025-03-14", true),
            ("# Cart: implementation plan", true),
            ("# Cart\n\n> Status: ✅ Implemented", true),
            ("# Cart\n\nStatus: stable\nLast updated: 2025-03-14", false),
            ("---\ndate: 2025-03-14\n---\n# Cart", false),
        ] {
            assert_eq!(super::starts_as_record(text), expected, "{text}");
        }
    }

    #[test]
    fn a_record_is_known_by_its_name_or_its_folder() {
        for (path, expected) in [
            ("CHANGELOG.md", true),
            ("docs/upgrading-to-v2.md", true),
            ("docs/adr/0001-cart.md", true),
            ("docs/Release_Notes.md", true),
            ("notes/2025-03-14-outage.md", true),
            ("docs/v1.2/setup.md", true),
            ("docs/CART_FIX_SUMMARY.md", true),
            ("work/issue-12-cart.md", true),
            ("book/src/SUMMARY.md", false),
            ("docs/release.md", false),
            ("docs/shell-history.md", false),
            ("docs/explanation.md", false),
            ("docs/v2/setup.md", false),
        ] {
            assert_eq!(super::is_record(path), expected, "{path}");
        }
    }
}
