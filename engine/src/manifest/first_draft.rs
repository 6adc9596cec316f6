//! A first manifest, from what a project has and what runs from its folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Project;
use super::edit::quoted;
use crate::check::process::inventory;
use crate::import::{COMPOSE_FILES, detect};
use crate::observe::supervisor::Startup;
use crate::observe::{Observations, files};

/// Editors and agents listen on ports from a project's folder too.
const TOOLS: &[&str] = &[
    "code",
    "cursor",
    "claude",
    "codex",
    "nvim",
    "language",
    "lsp",
    "analyzer",
    "copilot",
    "debug",
    "jupyter",
    "ipykernel",
];

/// The processes that listen from the project's folder, by name, with their ports.
fn servers(project: &Arc<Project>) -> BTreeMap<String, BTreeSet<u16>> {
    let mut seen = Observations::new(project.clone());
    let mut servers: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for process in seen.resolve(inventory::processes).unwrap_or_default() {
        let folder = seen.resolve(|seen| Ok(seen.process_details.get(&process.pid)?.folder.clone()));
        let is_own =
            process.startup != Startup::Docker && folder.is_some_and(|folder| folder.starts_with(&project.folder));
        if is_own && !process.ports.is_empty() && !process.name.split(['-', '_', '.']).any(|word| TOOLS.contains(&word))
        {
            servers.entry(process.name).or_default().extend(process.ports);
        }
    }
    servers
}

pub fn first_draft(project: Project) -> String {
    let project = Arc::new(project);
    let key = |path: &Path| quoted(&project.name(path).replace("${", "$${"));
    let section = |comment: &str, name: &str, lines: Vec<String>| match lines.is_empty() {
        true => String::new(),
        false => format!("\n# {comment}\n[{name}]\n{}\n", lines.join("\n")),
    };
    let servers = servers(&project);
    let processes = servers
        .iter()
        .map(|(name, ports)| format!("{} = {{ port = {:?} }}", quoted(name), Vec::from_iter(ports)))
        .collect();
    let instructions: Vec<PathBuf> = detect::instruction_files(&project.folder, &project)
        .into_iter()
        .collect::<indexmap::IndexSet<_>>()
        .into_iter()
        .collect();
    // A file of one's own is not in a colleague's checkout.
    let shared = || instructions.iter().filter(|path| !project.name(path).contains(".local."));
    let pin = |path: &PathBuf| Some(format!("{} = \"sha256:{}\"", key(path), files::sha256_of_file(path).ok()??));

    let mut imports: Vec<String> = shared().map(|path| format!("{} = {{}}", key(path))).collect();
    let env_files = ["\".env\"", "\".env.local\""]
        .into_iter()
        .rev()
        .filter(|name| project.folder.join(name.trim_matches('"')).is_file());
    let from = ["\"shell\""].into_iter().chain(env_files).collect::<Vec<_>>().join(", ");
    imports.extend(detect::env_example(&project.folder).map(|path| format!("{} = {{ from = [{from}] }}", key(&path))));
    imports.extend(
        COMPOSE_FILES.iter().find(|name| project.folder.join(name).is_file()).map(|name| format!("\"{name}\" = {{}}")),
    );
    let spec = detect::route_list(&project.folder);
    let port = servers.values().flatten().next().filter(|_| servers.values().flatten().count() == 1);
    let server = match (&spec, port) {
        (Some(_), Some(port)) => section(
            "Where the spec's routes are asked for.",
            "server.api",
            vec![format!("url = \"http://127.0.0.1:{port}\"")],
        ),
        _ => String::new(),
    };
    imports.extend(spec.map(|path| match port {
        Some(_) => format!("{} = {{}}", key(&path)),
        None => format!("# {} = {{}}   # needs a [server.api] table with a url", key(&path)),
    }));
    [
        "# What this project says about itself. `truth check` tells whether it is still true.\n".to_owned(),
        section("What was running from this folder.", "process", processes),
        server,
        section(
            "After a change that you have reviewed, run `truth pin`.",
            "instruction",
            shared().filter_map(pin).collect(),
        ),
        section("Documents that already hold claims.", "import", imports),
        section("`truth rule list` shows more.", "rule", vec!["secrets = { use = \"secrets-untracked\" }".to_owned()]),
    ]
    .concat()
}
