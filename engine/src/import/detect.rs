//! Telling a document's format, and finding the documents of a project that has no manifest.

use std::path::{Path, PathBuf};

use super::{Format, lists};
use crate::document::Node;
use crate::manifest::Scope;

const ENV_EXAMPLES: [&str; 4] = [".env.example", ".env.sample", ".env.template", ".env.dist"];
const SPEC_FOLDERS: [&str; 6] = ["", "api", "docs", "openapi", "spec", "public"];
const SPEC_NAMES: [&str; 6] =
    ["openapi.yaml", "openapi.yml", "openapi.json", "swagger.yaml", "swagger.yml", "swagger.json"];

pub fn by_name(path: &Path) -> Option<Format> {
    let name = path.file_name()?.to_str()?.to_lowercase();
    let parts: Vec<&str> = name.split('.').collect();
    match parts.as_slice() {
        ["compose" | "docker-compose" | "podman-compose", .., "yaml" | "yml"] => Some(Format::Compose),
        [.., "json" | "yaml" | "yml"] => None,
        _ => parts.contains(&"env").then_some(Format::Dotenv),
    }
}

pub fn by_content(root: &Node) -> Option<Format> {
    let has = |key: &str| root.get(key).is_some();
    let first_has = |key: &str| root.items().first().is_some_and(|first| first.get(key).is_some());
    let signs = [
        (has("openapi") || has("swagger"), Format::Openapi),
        (has("routes") || first_has("path"), Format::RouteMap),
        (has("processes"), Format::Expectations),
        (has("services"), Format::Compose),
        (lists::VARIABLE_LISTS.into_iter().any(has) || first_has("name"), Format::EnvList),
    ];
    signs.into_iter().find(|(fits, _)| *fits).map(|(_, format)| format)
}

pub fn documents(scope: &Scope) -> Vec<PathBuf> {
    let first = |names: &mut dyn Iterator<Item = PathBuf>| {
        names.map(|name| scope.folder.join(name)).find(|path| path.is_file())
    };
    let truthpack = |name: &str| Path::new(".shipgate/truthpack").join(name);
    let specs = SPEC_FOLDERS.iter().flat_map(|folder| SPEC_NAMES.map(|name| Path::new(folder).join(name)));
    let has_values = scope.folder.join(".env").is_file() || !scope.env_files.is_empty();
    let routes = first(&mut [truthpack("routes.json")].into_iter().chain(specs)).filter(|_| !scope.servers.is_empty());
    let example = first(&mut ENV_EXAMPLES.into_iter().map(PathBuf::from)).filter(|_| has_values);
    [routes, first(&mut [truthpack("env.json")].into_iter()), example].into_iter().flatten().collect()
}
