//! The existing path that a missing one most likely means.

use truth_model::words;
use truth_observe::workspace::Tree;
use truth_syntax::paths;

/// A name that more folders have, such as `index.ts`, says nothing of where this one went.
const MAX_NAMESAKES: usize = 5;
/// In a larger folder, only the names that sort next to the missing one are compared.
const MAX_NEIGHBOURS: usize = 100;

/// The same name in the most similar place, or else a similar name in the same folder. Both paths
/// are from the root.
pub fn nearest_path(path: &str, tree: &Tree) -> Option<String> {
    nearest_namesake(path, tree)
        .or_else(|| nearest_neighbour(path, tree))
        .cloned()
}

/// The same path in another letter case, unless the name as written fits another file as well.
pub fn in_other_case<'t>(path: &str, tree: &'t Tree) -> Option<&'t String> {
    tree.named(paths::file_name(path))
        .iter()
        .find(|other| other.eq_ignore_ascii_case(path))
        .filter(|_| !lacks_only_extension(path, tree))
}

/// Such as `LICENSE` beside `LICENSE.md`.
fn lacks_only_extension(path: &str, tree: &Tree) -> bool {
    let name = Some(paths::file_name(path));
    neighbours(path, tree)
        .iter()
        .any(|other| stem(paths::file_name(other)) == name)
}

fn nearest_namesake<'t>(path: &str, tree: &'t Tree) -> Option<&'t String> {
    if let Some(same) = in_other_case(path, tree) {
        return Some(same);
    }
    let namesakes = tree.named(paths::file_name(path));
    if namesakes.len() > MAX_NAMESAKES || lacks_only_extension(path, tree) {
        return None;
    }
    let likeness = |other: &&String| (strsim::normalized_levenshtein(path, other) * 1000.0) as u32;
    namesakes.iter().max_by_key(likeness)
}

fn nearest_neighbour<'t>(path: &str, tree: &'t Tree) -> Option<&'t String> {
    let neighbours = neighbours(path, tree);
    let names = || neighbours.iter().map(|other| paths::file_name(other));
    let name = paths::file_name(path);
    let with_other_extension =
        names().find(|other| stem(other) == Some(stem(name).unwrap_or(name)));
    let nearest = with_other_extension.or_else(|| words::nearest(name, names()))?;
    neighbours
        .iter()
        .find(|other| paths::file_name(other) == nearest)
}

pub fn neighbours<'t>(path: &str, tree: &'t Tree) -> &'t [String] {
    let children = tree.children(paths::parent(path));
    let position = children.partition_point(|other| other.as_str() < path);
    let latest_start = children.len().saturating_sub(MAX_NEIGHBOURS);
    let start = position
        .saturating_sub(MAX_NEIGHBOURS / 2)
        .min(latest_start);
    &children[start..children.len().min(start + MAX_NEIGHBOURS)]
}

fn stem(name: &str) -> Option<&str> {
    let (stem, _extension) = name.rsplit_once('.')?;
    (!stem.is_empty()).then_some(stem)
}
