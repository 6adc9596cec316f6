//! Whether a link to a forge, or a `git clone` in a document, is of this repository.

use truth_observe::history::Remotes;
use truth_syntax::markdown::ForgeUrl;
use truth_syntax::paths;

use super::look::{Look, complete};
use super::target::Citing;
use crate::claim::Context;

/// A forge leads from either of these to the other, once the branch has been renamed.
const USUAL_BRANCHES: [&str; 2] = ["main", "master"];
/// The files in which a project says where its repository is.
#[rustfmt::skip]
const PACKAGE_FILES: [&str; 6] =
    ["package.json", "Cargo.toml", "pyproject.toml", "go.mod", "composer.json", "mkdocs.yml"];
/// The keys that say so, in lower case.
const REPOSITORY_KEYS: [&str; 7] = [
    "repository",
    "repo_url",
    "module",
    "homepage",
    "source",
    "url",
    "issues",
];

/// Whose default branch a link to a forge leads to.
pub enum Ownership {
    Own,
    /// It may be this repository under a former name.
    Akin,
    Other,
}

pub fn ownership(url: &ForgeUrl, context: &Context) -> Look<Ownership> {
    let is_declared = is_declared(&url.repository, context);
    let remotes = remotes(context)?;
    let is_usual = |branch: &str| USUAL_BRANCHES.contains(&branch);
    let default_branch = remotes.default_branch.as_deref().unwrap_or("main");
    let is_default = [default_branch, "HEAD"].contains(&url.branch.as_str())
        || (is_usual(&url.branch) && is_usual(default_branch));
    Ok(match is_default {
        true if is_declared? || remotes.repositories.contains(&url.repository) => Ownership::Own,
        true if may_be_former_name(&url.repository, &remotes.repositories) => Ownership::Akin,
        _ => Ownership::Other,
    })
}

/// Outside git there are none, which is no failure.
fn remotes<'a>(context: &Context<'a>) -> Look<&'a Remotes> {
    let (remotes, gap) = context.history.remotes.get(&())?.with_gap();
    complete(remotes, gap.filter(|gap| gap.is_failure()))
}

/// A repository that is renamed or handed over keeps its owner or its name.
fn may_be_former_name(repository: &str, remotes: &[String]) -> bool {
    let is_akin = |remote: &String| {
        paths::parent(remote) == paths::parent(repository)
            || paths::file_name(remote) == paths::file_name(repository)
    };
    let mut on_forge = on_forge(remotes).peekable();
    on_forge.peek().is_none() || on_forge.any(is_akin)
}

/// Whether the steps around a citation take place in a clone of another repository.
pub fn is_in_other_clone(citing: Citing) -> Look<bool> {
    let (citation, context) = (citing.mention, citing.today.context);
    let Some(cloned) = citation
        .cloned
        .as_deref()
        .filter(|name| !name.is_empty() && !citation.is_followed())
    else {
        return Ok(false);
    };
    let mut on_forge = on_forge(&remotes(context)?.repositories).peekable();
    Ok(on_forge.peek().is_some()
        && on_forge.all(|remote| !paths::file_name(remote).eq_ignore_ascii_case(cloned)))
}

/// A remote that is a folder says nothing of the forge.
fn on_forge(remotes: &[String]) -> impl Iterator<Item = &String> {
    remotes
        .iter()
        .filter(|remote| !remote.starts_with(['/', '.']))
}

fn is_declared(repository: &str, context: &Context) -> Look<bool> {
    let is_named_in = |line: &str| {
        let line = line.to_lowercase();
        let key = line.trim_start().trim_start_matches('"');
        let rest = line.split_once(repository).map(|(_, rest)| rest);
        REPOSITORY_KEYS.iter().any(|known| key.starts_with(known))
            && rest.is_some_and(|rest| {
                !rest.starts_with(|char: char| char.is_alphanumeric() || char == '-')
            })
    };
    context.cached(repository.to_owned(), || {
        let files = PACKAGE_FILES.map(|name| context.project.root.join(name));
        let texts = context.files.texts.get_all(files)?;
        for (name, text) in PACKAGE_FILES.iter().zip(texts) {
            let text = text.seen().map_err(|error| error.reading(name))?;
            if text.iter().flat_map(|text| text.lines()).any(is_named_in) {
                return Ok(true);
            }
        }
        Ok(false)
    })
}
