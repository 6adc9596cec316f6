//! Permission rules, as a snapshot stores them. People approve whole command lines, passwords
//! included, so only a rule that has no room for one keeps its text.

use truth_model::secret;
use truth_syntax::paths;

use crate::runtime::CapturedFolder;

const SHELL_TOOLS: [&str; 3] = ["Bash", "PowerShell", "Monitor"];
/// As in `docker compose up`.
const LONGEST_PLAIN_COMMAND: usize = 3;
/// The next word after these is data.
const PRINTERS: [&str; 3] = ["echo", "printf", "yes"];

/// The rule itself, or its start with a fingerprint of the whole.
pub fn stored(rule: &str, folder: &CapturedFolder) -> String {
    let text = masked(rule, folder);
    let (tool, argument) = text.split_once('(').unwrap_or((&text, ""));
    let start = if SHELL_TOOLS.contains(&tool) {
        start_of_command(argument)
    } else {
        (secret::mask_command(rule) != rule).then(String::new)
    };
    let Some(start) = start else {
        return text;
    };
    let fingerprint = folder.fingerprint("claude.permissions", &rule.into());
    format!(
        "{tool}({start}…) {}",
        fingerprint.as_str().unwrap_or_default()
    )
}

/// Returns `None` if all of it may be stored.
fn start_of_command(command: &str) -> Option<String> {
    let words: Vec<&str> = command
        .trim_end_matches([')', '*', ':', ' '])
        .split(' ')
        .collect();
    let is_plain = |word: &str| {
        word.chars()
            .all(|char| char.is_ascii_lowercase() || "-_:./~".contains(char))
    };
    let may_keep = |(at, word): &(usize, &&str)| match at {
        0 => !word.contains('='),
        _ => is_plain(word) && !PRINTERS.contains(&words[0]) && !words[at - 1].starts_with('-'),
    };
    let kept = words
        .iter()
        .enumerate()
        .take_while(may_keep)
        .take(LONGEST_PLAIN_COMMAND)
        .count();
    (kept < words.len()).then(|| {
        words[..kept.min(2)]
            .iter()
            .map(|word| format!("{word} "))
            .collect()
    })
}

/// The rule with what looks like a secret masked. The first release stored this.
pub fn masked(rule: &str, folder: &CapturedFolder) -> String {
    let rule = folder.shorten_in(&secret::mask_command(rule));
    match std::env::home_dir().map(|home| paths::with_slashes(&home)) {
        // A home folder of `/` would match in every path.
        Some(home) if home.len() > 1 => rule.replace(&home, "~"),
        _ => rule,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_rule_with_no_room_for_a_secret_keeps_its_text() {
        let folder = CapturedFolder::at("/srv".as_ref());
        for rule in [
            "Bash",
            "Bash(npm run test:*)",
            "Bash(python3 *)",
            "Read(./src/**)",
            "mcp__docs__search",
        ] {
            assert_eq!(stored(rule, &folder), rule);
        }
        for (rule, start) in [
            (
                "Bash(aws configure set aws_secret_access_key zz)",
                "Bash(aws configure …)",
            ),
            ("Bash(echo zz)", "Bash(echo …)"),
            ("Bash(vercel -t zz)", "Bash(vercel -t …)"),
            ("Bash(curl https://example.test/zz9)", "Bash(curl …)"),
            ("Bash(A=zz make)", "Bash(…)"),
            ("WebFetch(https://a:zz@example.test)", "WebFetch(…)"),
        ] {
            assert_eq!(
                stored(rule, &folder).split(" fingerprint:").next(),
                Some(start)
            );
        }
    }
}
