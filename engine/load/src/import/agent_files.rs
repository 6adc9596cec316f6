//! The files that `agents = true` stands for: all that an agent loads, whether git ignores it or not.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use truth_checks::references::DocumentKind;
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::workspace::{FileKind, Project, Tree};
use truth_syntax::agents::{self, Loaded, PLUGIN_MARK};
use truth_syntax::document::{self, Node};
use truth_syntax::origin::Origin;
use truth_syntax::paths;

/// The files in which installers list the skills that they have copied into a project.
const SKILL_LOCKS: [&str; 3] = ["skills-lock.json", ".agents/.skill-lock.json", "boost.json"];
const GEMINI_SETTINGS: &str = ".gemini/settings.json";
/// A link may lead in a circle.
const MAX_DEPTH: usize = 8;

pub struct AgentFile {
    pub path: PathBuf,
    pub loaded: Loaded,
    pub kind: DocumentKind,
}

/// The files in `folder` that agents load, the instruction files first.
pub fn find(tree: &Tree, folder: &Path, project: &Project) -> Vec<AgentFile> {
    let top = paths::with_slashes(folder.strip_prefix(&project.root).unwrap_or(folder));
    let known = KnownFiles::of(tree, project);
    let listed = tree
        .under(&top)
        .iter()
        .filter(|file| known.classify(file).is_some());
    let mut files: BTreeSet<String> = listed.cloned().collect();
    files.extend(unlisted(tree, &top, project));
    let agent_file = |file: String| {
        let (loaded, kind) = known.classify(&file)?;
        let path = project.root.join(&file);
        may_be_file(&path, project).then_some(AgentFile { path, loaded, kind })
    };
    let mut files: Vec<AgentFile> = files.into_iter().filter_map(agent_file).collect();
    files.sort_by_cached_key(|file| {
        (
            file.loaded >= Loaded::Skill,
            agents::rank(&paths::relative(&file.path, folder)),
        )
    });
    files
}

/// The agents' files that git ignores, or that lie behind a linked folder.
fn unlisted(tree: &Tree, top: &str, project: &Project) -> Vec<String> {
    let mut folders: BTreeSet<&str> = tree
        .under(top)
        .iter()
        .map(|file| paths::parent(file))
        .collect();
    folders.extend(
        folders
            .clone()
            .into_iter()
            .flat_map(paths::folders_above)
            .chain([top]),
    );
    let in_folder = |folder: &str| {
        let mut found = Vec::new();
        add_loaded(folder, "", project, &mut found);
        found
    };
    let folders: Vec<&str> = folders
        .into_iter()
        .filter(|folder| paths::is_within(folder, top))
        .collect();
    folders.into_par_iter().flat_map_iter(in_folder).collect()
}

/// Adds what is loaded from `below`, for an agent that works in `folder`.
fn add_loaded(folder: &str, below: &str, project: &Project, found: &mut Vec<String>) {
    // A folder that cannot be listed is reported with the tree, or is a file.
    let names = project
        .workspace
        .names_in(&project.root.join(folder).join(below));
    for name in names
        .into_iter()
        .flatten()
        .filter(|name| !below.is_empty() || name.starts_with('.') || name.ends_with(".md"))
    {
        let path = paths::inside(below, &name);
        if agents::loaded_as(&path).is_some() {
            found.push(paths::inside(folder, &path));
        }
        let may_be_folder =
            !paths::has_file_extension(&name) && name != "node_modules" && name != ".git";
        if may_be_folder && agents::may_load_from(&path) && path.matches('/').count() < MAX_DEPTH {
            add_loaded(folder, &path, project, found);
        }
    }
}

/// What the project's own settings add to the table of agents' files.
pub struct KnownFiles<'t> {
    /// The folders of plugins, each with its `/`.
    plugins: Vec<&'t str>,
    /// The names that Gemini is told to load in place of `GEMINI.md`.
    context_names: Vec<String>,
    installed_skills: HashSet<String>,
}

impl<'t> KnownFiles<'t> {
    pub fn of(tree: &'t Tree, project: &Project) -> Self {
        let plugins = tree
            .files
            .iter()
            .filter_map(|file| Some(file.split_once(PLUGIN_MARK)?.0));
        let mut plugins: Vec<&str> = plugins.collect();
        plugins.dedup();
        // Settings that cannot be read are reported where they are imported.
        let read = |file: &str| {
            let text = project
                .workspace
                .read_text(&project.root.join(file), MANIFEST_LIMIT)
                .ok()?;
            document::parse_json_with_comments(&text, 0).ok()
        };
        let gemini = read(GEMINI_SETTINGS);
        let names = gemini
            .as_ref()
            .and_then(|root| root.get("context")?.get("fileName"));
        let locks = tree
            .files
            .iter()
            .filter(|file| SKILL_LOCKS.iter().any(|name| paths::has_tail(file, name)));
        Self {
            plugins,
            context_names: names.into_iter().flat_map(texts_in).collect(),
            installed_skills: locks
                .filter_map(|file| read(file))
                .flat_map(|lock| installed_in(&lock))
                .collect(),
        }
    }

    pub fn classify(&self, file: &str) -> Option<(Loaded, DocumentKind)> {
        let in_plugin = |plugin: &&str| agents::loaded_from_plugin(file.strip_prefix(plugin)?);
        let is_context = || {
            self.context_names
                .iter()
                .any(|name| name == paths::file_name(file))
        };
        let by_table = agents::loaded_as(file)
            .or_else(|| is_context().then(|| (Loaded::Instructions, paths::parent(file))));
        // A skill keeps in `assets/` what it copies into its user's project.
        let is_asset = file
            .split_once("skills/")
            .is_some_and(|(_, inside)| inside.split('/').nth(1) == Some("assets"));
        Some(match (self.plugins.iter().find_map(in_plugin), by_table) {
            (Some(_), _) if Origin::of(file) == Origin::Fixture => return None,
            (Some(loaded), _) | (None, Some((loaded, _))) if is_asset => {
                (loaded, DocumentKind::Template)
            }
            (Some(Loaded::Settings), _) => (Loaded::Settings, DocumentKind::Skill),
            // A plugin runs in its user's project.
            (Some(loaded), _) => (loaded, DocumentKind::Guide),
            (None, Some((loaded, folder))) if is_template(folder) => {
                (loaded, DocumentKind::Template)
            }
            (None, Some((Loaded::Skill, _))) if Origin::of(file) == Origin::Fixture => return None,
            (None, Some((Loaded::Skill, _))) => (Loaded::Skill, DocumentKind::Skill),
            (None, Some((loaded, _))) => (loaded, DocumentKind::Instructions),
            (None, None) => return None,
        })
    }

    /// Whether the file is a part of a skill that describes another project.
    pub fn is_installed(&self, file: &str) -> bool {
        let names: Vec<&str> = file.split('/').collect();
        let is_agents = agents::loaded_as(file).is_some();
        is_agents
            && names
                .array_windows()
                .any(|[folder, name]| *folder == "skills" && self.installed_skills.contains(*name))
    }
}

/// Whether the agents' files in this folder may be those of a project that is still to be made.
fn is_template(folder: &str) -> bool {
    !matches!(
        Origin::of(&paths::inside(folder, "_")),
        Origin::Own | Origin::Test
    )
}

fn texts_in(node: &Node) -> Vec<String> {
    let nodes = std::iter::once(node).chain(node.children());
    nodes.filter_map(Node::as_str).map(str::to_owned).collect()
}

/// A lock has a list of names, or a table that also says where each skill is from.
fn installed_in(lock: &Node) -> Vec<String> {
    let Some(skills) = lock.get("skills") else {
        return Vec::new();
    };
    let is_local = |skill: &Node| skill.get("sourceType").and_then(Node::as_str) == Some("local");
    let named = skills.entries().filter(|(_, skill)| !is_local(skill));
    named
        .map(|(name, _)| name.clone())
        .chain(texts_in(skills))
        .collect()
}

/// A file whose name is listed and that cannot be looked at is kept, so that reading it says why.
pub fn may_be_file(path: &Path, project: &Project) -> bool {
    match project.workspace.stat(path) {
        Ok(stat) => stat.kind == FileKind::File,
        Err(error) => error.kind() == std::io::ErrorKind::PermissionDenied,
    }
}
