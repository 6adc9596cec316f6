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
        *view.parsed(text, inside.to_owned(), || ignores(text, inside, view))
    });
    Ok(decision.unwrap_or(false))
}

/// What one `.gitignore` says of a path in its folder. `None` if it has no rule for it.
fn ignores(gitignore: &str, path: &str, view: &View) -> Option<bool> {
    // Compiling a whole file is slow. Few lines can bear on a path, and mostly the same ones.
    let rules = view.parsed(gitignore, (), || {
        let lines = gitignore
            .lines()
            .filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let with_literal = |line: &str| {
            (
                line.to_owned(),
                glob::longest_literal(line.trim().trim_start_matches('!')).to_owned(),
            )
        };
        Vec::from_iter(lines.map(with_literal))
    });
    let fitting = rules.iter().filter(|(_, literal)| path.contains(literal));
    let lines = Vec::from_iter(fitting.map(|(line, _)| line.clone()));
    let matcher = view.parsed(gitignore, lines.clone(), || {
        let mut builder = GitignoreBuilder::new("");
        for line in &lines {
            // git passes over an invalid line too.
            let _ = builder.add_line(None, line);
        }
        builder.build().ok()
    });
    match Option::as_ref(&matcher)?.matched_path_or_any_parents(path, true) {
        Match::Ignore(_) => Some(true),
        Match::Whitelist(_) => Some(false),
        Match::None => None,
    }
}
