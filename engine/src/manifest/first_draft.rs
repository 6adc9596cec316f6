//! A first manifest, from what a project has and what runs from its folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::Project;
use super::edit::quoted_verbatim;
use crate::check::process::inventory;
use crate::import::detect;
use crate::observe::supervisor::Startup;
use crate::observe::{Observations, files};

/// Editors and agents listen on ports from a project's folder too.
#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "code", "cursor", "claude", "codex", "nvim", "language", "lsp", "analyzer", "copilot", "debug", "jupyter",
    "ipykernel",
];

pub fn first_draft(project: Project) -> String {
    let project = Arc::new(project);
    let (servers, instructions) = (servers(&project), shared_instructions(&project));
    let spec = detect::route_list(&project.folder);
    // With several ports, there is no telling which one the spec is of.
    let ports: Vec<_> = servers.values().flatten().collect();
    let url = ports
        .first()
        .filter(|_| ports.len() == 1 && spec.is_some())
        .map(|port| format!("http://127.0.0.1:{port}"));

    let process = |(name, ports): (&String, &BTreeSet<u16>)| {
        format!(
            "{} = {{ port = {:?} }}",
            quoted_verbatim(name),
            Vec::from_iter(ports)
        )
    };
    let pin = |path: &PathBuf| {
        Some(format!(
            "{} = \"sha256:{}\"",
            key(path, &project),
            files::sha256_of_file(path).ok()??
        ))
    };
    let spec_import = spec.map(|path| match url {
        Some(_) => import(&path, &project),
        None => format!(
            "# {}   # needs a [server.api] table with a url",
            import(&path, &project)
        ),
    });
    let documents = instructions
        .iter()
        .cloned()
        .chain(detect::compose_file(&project.folder));
    let imports = documents
        .map(|path| import(&path, &project))
        .chain(env_import(&project))
        .chain(spec_import);
    [
        "# What this project says about itself. `truth check` tells whether it is still true.\n"
            .to_owned(),
        section(
            "process",
            "What was running from this folder.",
            servers.iter().map(process),
        ),
        section(
            "server.api",
            "Where the spec's routes are asked for.",
            url.iter().map(|url| format!("url = \"{url}\"")),
        ),
        section(
            "instruction",
            "After a change that you have reviewed, run `truth pin`.",
            instructions.iter().filter_map(pin),
        ),
        section("import", "Documents that already hold claims.", imports),
        section(
            "rule",
            "`truth rule list` shows more.",
            ["secrets = { use = \"secrets-untracked\" }".to_owned()],
        ),
    ]
    .concat()
}

fn section(name: &str, comment: &str, entries: impl IntoIterator<Item = String>) -> String {
    let entries: String = entries.into_iter().map(|entry| entry + "\n").collect();
    if entries.is_empty() {
        entries
    } else {
        format!("\n# {comment}\n[{name}]\n{entries}")
    }
}

fn key(path: &Path, project: &Project) -> String {
    quoted_verbatim(&project.name(path))
}

fn import(path: &Path, project: &Project) -> String {
    format!("{} = {{}}", key(path, project))
}

fn env_import(project: &Project) -> Option<String> {
    let example = detect::env_example(&project.folder)?;
    let files = [".env.local", ".env"]
        .into_iter()
        .filter(|name| project.folder.join(name).is_file());
    let from: Vec<_> = ["shell"].into_iter().chain(files).collect();
    Some(format!(
        "{} = {{ from = {from:?} }}",
        key(&example, project)
    ))
}

/// The instruction files that a colleague's checkout has too.
fn shared_instructions(project: &Project) -> IndexSet<PathBuf> {
    let all = detect::instruction_files(&project.folder, project).into_iter();
    all.filter(|path| !project.name(path).contains(".local."))
        .collect()
}

/// The processes that listen from the project's folder, by name, with their ports.
fn servers(project: &Arc<Project>) -> BTreeMap<String, BTreeSet<u16>> {
    let mut seen = Observations::new(project.clone());
    let mut servers: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for process in seen.resolve(inventory::processes).unwrap_or_default() {
        let is_tool = process
            .name
            .split(['-', '_', '.'])
            .any(|word| TOOLS.contains(&word));
        if process.ports.is_empty() || process.startup == Startup::Docker || is_tool {
            continue;
        }
        let folder =
            seen.resolve(|seen| Ok(seen.process_details.get(&process.pid)?.folder.clone()));
        if folder.is_some_and(|folder| folder.starts_with(&project.folder)) {
            servers
                .entry(process.name)
                .or_default()
                .extend(process.ports);
        }
    }
    servers
}
