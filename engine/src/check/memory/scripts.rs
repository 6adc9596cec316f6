//! The scripts of a `package.json`, as npm, pnpm, yarn and bun run them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::command::{Invocation, Offer, Offered, first_file, upwards};
use crate::document::{Node, Syntax};
use crate::observe::{Blind, Look, Observations, Pending};
use crate::{paths, wildcard};

/// The package managers' own verbs, which name no script.
#[rustfmt::skip]
const VERBS: &[&str] = &[
    "add", "approve-builds", "audit", "bin", "cache", "ci", "config", "create", "dedupe", "deploy", "dlx", "doctor",
    "env", "exec", "fetch", "global", "help", "i", "import", "info", "init", "install", "licenses", "link", "list",
    "login", "logout", "ls", "node", "npm", "outdated", "pack", "patch", "patch-commit", "plugin", "pm", "prune",
    "publish", "rebuild", "remove", "repl", "rm", "root", "self-update", "set", "setup", "store", "uninstall", "unlink",
    "up", "update", "upgrade", "upgrade-interactive", "version", "view", "why", "workspaces", "x",
];

pub fn read_arguments(
    mut invocation: Invocation,
    program: &str,
    arguments: &[&str],
) -> Option<Invocation> {
    let mut words = arguments.iter().copied().take_while(|word| *word != "--");
    let mut explicit = false;
    while let Some(word) = words.next() {
        let (option, attached) = word
            .split_once('=')
            .map_or((word, None), |(option, value)| (option, Some(value)));
        let mut value = || {
            attached
                .or_else(|| words.next())
                .unwrap_or_default()
                .to_owned()
        };
        match (program, option) {
            (_, "--prefix" | "--cwd" | "--dir" | "-C") => invocation.folder.push(value()),
            (_, "--filter" | "-F" | "--workspace") | ("npm", "-w") | ("yarn", "workspace") => {
                invocation.workspace = Some(value())
            }
            (_, "-r" | "--recursive" | "--workspaces" | "-ws") | ("pnpm", "-w") => {
                invocation.workspace = Some("*".to_owned())
            }
            (_, "--if-present") => return None,
            _ if word.starts_with('-') || !invocation.names.is_empty() => {}
            (_, "run" | "run-script") if !explicit => explicit = true,
            ("npm", _) if !explicit && !["test", "start", "stop", "restart"].contains(&word) => {
                return None;
            }
            ("bun", "test" | "build") if !explicit => return None,
            _ if (!explicit && VERBS.contains(&word))
                || (program == "bun" && word.contains(['.', '/'])) =>
            {
                return None;
            }
            _ => {
                invocation.names.push(word.to_owned());
                invocation.may_be_program = program != "npm" && (program != "pnpm" || !explicit);
                // Only npm reads its own options after the script's name.
                if program != "npm" {
                    break;
                }
            }
        }
    }
    Some(invocation)
}

struct Package {
    file: PathBuf,
    name: String,
    scripts: Arc<IndexSet<String>>,
    dependencies: Vec<String>,
}

fn package(file: &Path, text: &str, seen: &Observations) -> Look<Arc<Package>> {
    seen.derived(file.to_owned(), || {
        let invalid = |why| {
            Blind::Failed(format!(
                "`{}` is not valid JSON: {why}",
                seen.project.name(file)
            ))
        };
        let root = Syntax::Json
            .parse(text, 0)
            .map_err(|error| invalid(error.message))?;
        let keys = |table| root.entries_of(table).map(|(key, _)| key.clone());
        Ok(Arc::new(Package {
            file: file.to_owned(),
            name: root.get("name").and_then(Node::scalar).unwrap_or_default(),
            scripts: Arc::new(keys("scripts").collect()),
            dependencies: keys("dependencies")
                .chain(keys("devDependencies"))
                .collect(),
        }))
    })
}

pub fn scripts(
    invocation: &Invocation,
    folder: &Path,
    seen: &Observations,
) -> Result<Offered, Pending> {
    let packages = match &invocation.workspace {
        Some(selector) => Ok(workspace_packages(selector, folder, seen)?),
        None => first_file(upwards(folder, seen), &["package.json"], seen)?.and_then(|found| {
            found
                .iter()
                .map(|(file, text)| package(file, text, seen))
                .collect()
        }),
    };
    Ok(packages.map(|packages| {
        let wanted = invocation.names.first()?;
        let package = packages
            .iter()
            .find(|package| package.scripts.contains(wanted))
            .or(packages.first())?;
        let provider = package
            .dependencies
            .iter()
            .find(|it| invocation.may_be_program && may_provide(it, wanted));
        let open_ended = provider
            .map(|dependency| format!("it may be a program of the dependency `{dependency}`"));
        Some(Offer {
            file: package.file.clone(),
            names: package.scripts.clone(),
            open_ended,
        })
    }))
}

/// Whether a dependency is named like a program, as `@changesets/cli` is like `changeset`.
fn may_provide(dependency: &str, program: &str) -> bool {
    let name = if dependency == "typescript" {
        "tsc"
    } else {
        dependency
    };
    let mut parts = name.trim_start_matches('@').split(['/', '-']);
    name == program || parts.any(|part| part.trim_end_matches('s') == program.trim_end_matches('s'))
}

/// The packages that a workspace selector picks, by name or by folder.
fn workspace_packages(
    selector: &str,
    folder: &Path,
    seen: &Observations,
) -> Result<Vec<Arc<Package>>, Pending> {
    let selector = selector
        .trim_start_matches("...")
        .trim_end_matches("...")
        .trim_matches(['^', '{', '}']);
    let pattern = selector.trim_start_matches("./").trim_end_matches('/');
    let is_picked = |package: &Arc<Package>| {
        let place = paths::relative(package.file.parent().unwrap_or(&package.file), folder);
        let names = [&package.name, paths::file_name(&package.name), &place];
        selector.starts_with('!') || names.iter().any(|name| wildcard::matches(pattern, name))
    };
    let files: Vec<_> = seen
        .tree
        .get(&())?
        .named("package.json")
        .iter()
        .map(|it| seen.project.root.join(it))
        .collect();
    let texts = seen.texts.get_all(files.iter().cloned())?;
    let packages = files
        .iter()
        .zip(texts)
        .filter_map(|(file, text)| package(file, text.as_ref().ok()?.as_ref()?, seen).ok());
    Ok(packages.filter(is_picked).collect())
}
