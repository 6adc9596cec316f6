//! The scripts of a `package.json`, as npm, pnpm, yarn and bun run them.

use std::path::Path;

use super::command::{Invocation, Offer, Offered, first_file, upwards};
use crate::document::{Node, Syntax};
use crate::observe::{Blind, Observations, Pending};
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

pub fn read_arguments(mut invocation: Invocation, program: &str, arguments: &[&str]) -> Option<Invocation> {
    let mut words = arguments.iter().copied().take_while(|word| *word != "--");
    let mut explicit = false;
    while let Some(word) = words.next() {
        let (option, attached) = word.split_once('=').map_or((word, None), |(option, value)| (option, Some(value)));
        let mut value = || attached.or_else(|| words.next()).unwrap_or_default().to_owned();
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
            ("npm", _) if !explicit && !["test", "start", "stop", "restart"].contains(&word) => return None,
            ("bun", "test" | "build") if !explicit => return None,
            _ if (!explicit && VERBS.contains(&word)) || (program == "bun" && word.contains(['.', '/'])) => {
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

fn parse(file: &Path, text: &str, seen: &Observations) -> Result<Node, Blind> {
    let invalid = |why| Blind::Failed(format!("`{}` is not valid JSON: {why}", seen.project.name(file)));
    Syntax::Json.parse(text, 0).map_err(|error| invalid(error.message))
}

pub fn scripts(invocation: &Invocation, folder: &Path, seen: &Observations) -> Result<Offered, Pending> {
    let packages = match &invocation.workspace {
        Some(selector) => Ok(workspace_packages(selector, folder, seen)?),
        None => first_file(upwards(folder, seen), &["package.json"], seen)?
            .and_then(|found| found.map(|(file, text)| Ok((parse(&file, text, seen)?, file))).into_iter().collect()),
    };
    Ok(packages.map(|packages: Vec<(Node, std::path::PathBuf)>| {
        let keys =
            |package: &Node, table: &str| package.entries_of(table).map(|(key, _)| key.clone()).collect::<Vec<_>>();
        let wanted = invocation.names.first()?;
        let (package, file) =
            packages.iter().find(|(it, _)| keys(it, "scripts").contains(wanted)).or(packages.first())?;
        let provides = |dependency: &String| {
            let program = if dependency == "typescript" { "tsc" } else { dependency };
            program
                .trim_start_matches('@')
                .split(['/', '-'])
                .any(|part| part.trim_end_matches('s') == wanted.trim_end_matches('s'))
                || program == wanted
        };
        let dependencies = [keys(package, "dependencies"), keys(package, "devDependencies")].concat();
        let program = dependencies.into_iter().find(|it| invocation.may_be_program && provides(it));
        let open_ended = program.map(|dependency| format!("it may be a program of the dependency `{dependency}`"));
        Some(Offer { file: file.clone(), names: keys(package, "scripts"), open_ended })
    }))
}

/// The packages that a workspace selector picks, by name or by folder.
fn workspace_packages(
    selector: &str,
    folder: &Path,
    seen: &Observations,
) -> Result<Vec<(Node, std::path::PathBuf)>, Pending> {
    let selector = selector.trim_start_matches("...").trim_end_matches("...").trim_matches(['^', '{', '}']);
    let files: Vec<_> = seen.tree.get(&())?.named("package.json").iter().map(|it| seen.project.root.join(it)).collect();
    let texts = seen.texts.get_all(files.iter().cloned())?;
    let parsed = files
        .into_iter()
        .zip(texts)
        .filter_map(|(file, text)| Some((parse(&file, text.as_ref().ok()?.as_ref()?, seen).ok()?, file)));
    let picked = |(package, file): &(Node, std::path::PathBuf)| {
        let name = package.get("name").and_then(Node::as_str).unwrap_or_default();
        let place = paths::relative(file.parent().unwrap_or(file), folder);
        selector.starts_with('!')
            || [name, paths::file_name(name), &place]
                .iter()
                .any(|it| wildcard::matches(selector.trim_start_matches("./").trim_end_matches('/'), it))
    };
    Ok(parsed.filter(picked).collect())
}
