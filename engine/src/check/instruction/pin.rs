//! `truth pin`: writing and renewing fingerprints.

use std::path::{Path, PathBuf};

use crate::document::Node;
use crate::manifest::edit::{Edit, quoted};
use crate::manifest::expand;
use crate::observe::files::{self, Fingerprint};
use crate::observe::globs;
use crate::paths::{self, FileGlob, Picks};

pub struct Pinned {
    pub path: PathBuf,
    pub sha256: String,
    pub change: PinChange,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PinChange {
    Unchanged,
    Renewed,
    Added,
}

/// One entry of an `[instruction]` table.
struct Written {
    table: Vec<String>,
    key: String,
    subject: String,
    node: Node,
}

impl Written {
    fn hash(&self) -> Option<&Node> {
        self.node.get("sha256").or(Some(&self.node)).filter(|node| node.as_str().is_some())
    }
}

fn written(edit: &Edit, profile: Option<&str>) -> Vec<Written> {
    let of_profile = profile.map(|profile| vec!["profile", profile, "instruction"]);
    let mut all = Vec::new();
    for table in of_profile.into_iter().chain([vec!["instruction"]]) {
        let node = table.iter().try_fold(&edit.root, |node, step| node.get(step));
        for (key, node) in node.iter().flat_map(|node| node.entries()) {
            let subject = node.get("subject").and_then(Node::as_str).unwrap_or(key).to_owned();
            // A profile's pin stands in for the plain one.
            if !all.iter().any(|it: &Written| it.key == *key && it.hash().is_some()) {
                let table = table.iter().map(|step| (*step).to_owned()).collect();
                all.push(Written { table, key: key.clone(), subject, node: node.clone() });
            }
        }
    }
    all
}

/// Whether the manifest has an entry for exactly this file.
pub fn names(edit: &Edit, profile: Option<&str>, file: &Path) -> bool {
    let folder = edit.path.parent().unwrap_or(Path::new(""));
    written(edit, profile).iter().any(|entry| paths::resolve(folder, &entry.subject) == file)
}

/// Pins a file, or with none all that the manifest's `[instruction]` keys mean. Nothing is saved here.
pub fn pin(edit: &mut Edit, profile: Option<&str>, file: Option<&Path>) -> Result<Vec<Pinned>, String> {
    let folder = edit.path.parent().unwrap_or(Path::new("")).to_owned();
    let files: indexmap::IndexSet<PathBuf> = match file {
        Some(file) => [file.to_owned()].into(),
        None => written(edit, profile).iter().flat_map(|entry| files_of(entry, &folder)).collect(),
    };
    let mut pinned = Vec::new();
    for path in files {
        let file = paths::relative(&path, &folder);
        let found = match files::fingerprint(&path) {
            Ok(Some(found)) => found,
            Ok(None) => return Err(format!("cannot pin `{file}`: it does not exist")),
            Err(why) => return Err(format!("cannot pin `{file}`: {why}")),
        };
        let is_its = |entry: &Written| paths::resolve(&folder, &entry.subject) == path;
        let mut change = PinChange::Unchanged;
        let count = written(edit, profile).into_iter().filter(is_its).count();
        if count == 0 {
            edit.insert(&["instruction"], &expand::escaped(&file), &quoted(&format!("sha256:{}", found.sha256)))?;
            change = PinChange::Added;
        }
        // Each edit moves the others, so they are looked up anew.
        for nth in 0..count {
            if let Some(entry) = written(edit, profile).into_iter().filter(is_its).nth(nth) {
                change = change.max(renew(edit, &entry, &found)?);
            }
        }
        pinned.push(Pinned { path, sha256: found.sha256, change });
    }
    Ok(pinned)
}

fn files_of(entry: &Written, folder: &Path) -> Vec<PathBuf> {
    if entry.hash().is_some() {
        return vec![paths::resolve(folder, &entry.subject)];
    }
    let ignore = entry.node.get("ignore").map(|node| node.one_or_many());
    let ignore =
        Picks(ignore.into_iter().flatten().filter_map(|it| FileGlob::new(folder, it.as_str()?).ok()).collect());
    let is_folder = paths::resolve(folder, &entry.subject).is_dir();
    let pattern = if is_folder { format!("{}/**", entry.subject.trim_end_matches('/')) } else { entry.subject.clone() };
    let matches = globs::expand(FileGlob::new(folder, &pattern).ok().as_slice());
    let ignored = ignore.compile();
    matches.into_iter().flat_map(|matches| matches.files).filter(|path| !ignored(path)).collect()
}

fn renew(edit: &mut Edit, entry: &Written, found: &Fingerprint) -> Result<PinChange, String> {
    let fresh = format!("sha256:{}", found.sha256);
    let Some(hash) = entry.hash() else {
        let path: Vec<&str> = entry.table.iter().chain([&entry.key]).map(String::as_str).collect();
        return edit.insert(&path, "sha256", &quoted(&fresh)).map(|()| PinChange::Added);
    };
    let old = hash.as_str().unwrap_or_default().trim_start_matches("sha256:");
    if old.contains("${") {
        return Err(format!("the hash of `{}` comes from a variable; set that to {fresh}", entry.subject));
    }
    let normalize = entry.node.get("normalize").and_then(Node::as_bool) == Some(true);
    if old.eq_ignore_ascii_case(&found.sha256) || (normalize && found.resaved.iter().any(|(hash, _)| hash == old)) {
        return Ok(PinChange::Unchanged);
    }
    match old.len() {
        64 => edit.replace_in(hash, old, &found.sha256)?,
        _ => edit.replace_in(hash, "", &fresh)?,
    }
    Ok(PinChange::Renewed)
}
