//! Whether a route at a new path does what an old one did.

use truth_code::facts::Route;
use truth_code::served::last_word;
use truth_syntax::text::indentation;

/// So many lines tell a handler from another, if only its prefix has changed.
const FIRST_LINES: usize = 3;

/// Each route comes with the text of its file. One whose own word has changed may be another action, so
/// all of its handler must have stayed.
pub fn has_same_handler([old, new]: [(&Route, &str); 2]) -> bool {
    let [then, now] = [old, new].map(|(route, text)| handler(text, route));
    let [old_piece, new_piece] =
        [old, new].map(|(route, text)| text.get(route.place.start..route.place.end));
    match then.zip(now) {
        Some((then, now)) if old.0.is_file_route() => {
            last_word(&old.0.path) == last_word(&new.0.path) || then == now
        }
        Some((then, now)) if old_piece == new_piece => then
            .iter()
            .take(FIRST_LINES + 1)
            .eq(now.iter().take(FIRST_LINES + 1)),
        Some((then, now)) => then == now,
        None => false,
    }
}

/// The statement that declares a route, without its path. A decorator's goes on to the end of its function.
fn handler<'t>(text: &'t str, route: &Route) -> Option<Vec<&'t str>> {
    let is_written = |line: &&str| !line.trim().is_empty();
    if route.is_file_route() {
        // A relative import changes as its file moves.
        return Some(
            text.lines()
                .filter(|line| !line.contains(" from "))
                .filter(is_written)
                .collect(),
        );
    }
    let mut above = text.get(..route.place.start)?.rsplit('\n');
    let head = above.find(|line| line.contains(char::is_alphabetic))?;
    let mut below = text.get(route.place.end..)?.lines();
    let mut lines = vec![head.trim(), below.next().unwrap_or_default().trim()];
    let mut is_decorating = head.trim_start().starts_with('@');
    for line in below.filter(is_written) {
        let is_inside =
            indentation(line) > indentation(head) || line.trim_start().starts_with([')', '}', ']']);
        if indentation(line) < indentation(head) || !(is_inside || is_decorating) {
            break;
        }
        is_decorating &= is_inside || line.trim_start().starts_with('@');
        lines.push(line.trim());
    }
    Some(lines)
}
