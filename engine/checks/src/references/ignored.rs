//! Whether git would ignore a path that is not there.

use ignore::Match;
use ignore::gitignore::GitignoreBuilder;
use truth_observe::ask_all;
use truth_syntax::{glob, paths};

use super::look::Look;
use super::view::View;

/// Whether one of these paths would be ignored, as a file or as a folder.
pub fn is_ignored(places: &[String], view: &View) -> Look<bool> {
    Ok(ask_all(places.iter().map(|place| is_one_ignored(place, view)))?.contains(&true))
}

fn is_one_ignored(path: &str, view: &View) -> Look<bool> {
    let files = paths::folders_above(path).map(|folder| paths::inside(folder, ".gitignore"));
    let texts = view.texts(files.filter(|file| view.has(file)))?;
    // The nearest file that has a rule for the path decides.
    let decision = texts.iter().find_map(|(file, text)| {
        let inside = path[paths::parent(file).len()..].trim_start_matches('/');
        *view.parsed(text, inside.to_owned(), || ignores(text, inside))
    });
    Ok(decision.unwrap_or(false))
}

/// What one `.gitignore` says of a path in its folder. `None` if it has no rule for it.
fn ignores(gitignore: &str, path: &str) -> Option<bool> {
    // Compiling a whole file for each path is slow, and few lines can bear on it.
    let may_apply = |line: &&str| {
        let line = line.trim();
        !line.is_empty()
            && !line.starts_with('#')
            && path.contains(glob::longest_literal(line.trim_start_matches('!')))
    };
    let mut lines = gitignore.lines().filter(may_apply).peekable();
    lines.peek()?;
    let mut builder = GitignoreBuilder::new("");
    for line in lines {
        // git passes over an invalid line too.
        let _ = builder.add_line(None, line);
    }
    match builder
        .build()
        .ok()?
        .matched_path_or_any_parents(path, true)
    {
        Match::Ignore(_) => Some(true),
        Match::Whitelist(_) => Some(false),
        Match::None => None,
    }
}
