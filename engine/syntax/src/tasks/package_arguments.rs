//! The script on the command line of npm, pnpm, yarn or bun.

use std::path::Path;

use super::Manager::{Bun, Npm, Pnpm, Yarn};
use super::{Invocation, Manager, Packages, Tool};
use crate::shell::{self, Argument};

/// The package managers' own verbs, which name no script.
#[rustfmt::skip]
const OWN_VERBS: &[&str] = &[
    "add", "audit", "bin", "cache", "ci", "config", "create", "dedupe", "dlx", "env", "exec",
    "global", "help", "i", "import", "info", "init", "install", "licenses", "link", "list", "login",
    "logout", "ls", "node", "npm", "outdated", "pack", "patch", "patch-commit", "plugin", "pm",
    "publish", "rebuild", "remove", "repl", "rm", "set", "uninstall", "unlink", "up", "update",
    "upgrade", "upgrade-interactive", "version", "view", "why", "workspaces", "x",
];
#[rustfmt::skip]
const PNPM_VERBS: &[&str] = &[
    "approve-builds", "deploy", "doctor", "fetch", "prune", "root", "self-update", "setup", "store",
];
/// The only scripts that npm runs without the word `run`.
const NPM_SHORTCUTS: &[&str] = &["test", "start", "stop", "restart"];
const BUN_VERBS: &[&str] = &["test", "build"];

#[rustfmt::skip]
const VALUE_OPTIONS: &[&str] = &[
    "--prefix", "--cwd", "--dir", "-C", "--filter", "--filter-prod", "-F", "--workspace",
    "--loglevel", "--reporter", "--script-shell", "--registry", "--cache", "--userconfig",
    "--node-options", "--workspace-concurrency", "--resume-from", "--env-file", "--mutex",
    "--elide-lines",
];

/// Returns `None` if the command does not need a script to exist.
pub fn read(manager: Manager, arguments: &[&str], folder: &Path) -> Option<Invocation> {
    // For pnpm, `-w` takes no value and means the root.
    let value_options = [VALUE_OPTIONS, if manager == Npm { &["-w"] } else { &[] }].concat();
    let words: Vec<&str> = arguments.iter().map(|word| spelt_out(word)).collect();
    let mut arguments = shell::arguments(&words, &value_options);
    let mut invocation = Invocation::new(Tool::Package(manager), folder);
    let mut is_after_run = false;
    while let Some(argument) = arguments.next() {
        let word = match argument {
            Argument::Option(name, _) if name == "--if-present" => return None,
            Argument::Option(name, value) => {
                apply_option(&mut invocation, manager, &name, value);
                continue;
            }
            Argument::EndOfOptions => break,
            Argument::Operand(word) if invocation.names.is_empty() => word,
            Argument::Operand(_) => continue,
        };
        match (manager, word) {
            (_, "run" | "run-script") if !is_after_run => is_after_run = true,
            (Yarn, "workspace") if !is_after_run => {
                select(&mut invocation, arguments.rest().first()?);
                arguments.skip_word();
            }
            (Npm | Pnpm, "t" | "tst") if !is_after_run => invocation.names.push("test".to_owned()),
            _ if !is_after_run && is_own_verb(manager, word) => return None,
            // Bun also runs files.
            (Bun, _) if word.contains(['.', '/']) => return None,
            _ => {
                invocation.names.push(word.to_owned());
                invocation.may_be_program = runs_installed_programs(manager, is_after_run);
            }
        }
        // Only npm reads its own options after the script's name.
        if manager != Npm && !invocation.names.is_empty() {
            break;
        }
    }
    Some(invocation)
}

/// `-ws` is one option, and not `-w` with the value `s`.
fn spelt_out(word: &str) -> &str {
    if word == "-ws" { "--workspaces" } else { word }
}

fn apply_option(invocation: &mut Invocation, manager: Manager, name: &str, value: Option<&str>) {
    match (manager, name, value) {
        (_, "--prefix" | "--cwd" | "--dir" | "-C", Some(folder)) => invocation.folder.push(folder),
        (_, "--filter" | "--filter-prod" | "-F" | "--workspace" | "-w", Some(selector)) => {
            select(invocation, selector);
        }
        (Pnpm, "-w" | "--workspace-root", _) | (Yarn, "-T" | "--top-level", _) => {
            invocation.packages = Packages::Root;
        }
        (_, "-r" | "--recursive" | "--workspaces" | "--ws", None | Some("true"))
        | (Pnpm, "--parallel", _)
            if invocation.packages == Packages::Nearest =>
        {
            invocation.packages = Packages::All;
        }
        _ => {}
    }
}

fn select(invocation: &mut Invocation, selector: &str) {
    match &mut invocation.packages {
        Packages::Selected(selectors) => selectors.push(selector.to_owned()),
        other => *other = Packages::Selected(vec![selector.to_owned()]),
    }
}

fn is_own_verb(manager: Manager, word: &str) -> bool {
    match manager {
        Npm => !NPM_SHORTCUTS.contains(&word),
        Bun if BUN_VERBS.contains(&word) => true,
        Pnpm if PNPM_VERBS.contains(&word) => true,
        _ => OWN_VERBS.contains(&word),
    }
}

fn runs_installed_programs(manager: Manager, is_after_run: bool) -> bool {
    match manager {
        Npm => false,
        Pnpm => !is_after_run,
        Yarn | Bun => true,
    }
}
