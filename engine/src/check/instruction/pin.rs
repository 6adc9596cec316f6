//! `truth pin`: writing and renewing fingerprints.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use crate::document::Node;
use crate::manifest::edit::{Edit, Replacement, quoted};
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
    /// The keys that lead to it.
    keys: Vec<String>,
    subject: String,
    node: Node,
}

/// A manifest with its `[instruction]` entries, by the path that each names.
pub struct Pins {
    edit: Edit,
    folder: PathBuf,
    written: IndexMap<PathBuf, Vec<Written>>,
}

impl Pins {
    pub fn open(manifest: &Path, profile: Option<&str>) -> Result<Self, String> {
        let (edit, folder) = (
            Edit::open(manifest)?,
            manifest.parent().unwrap_or(manifest).to_owned(),
        );
        let (mut written, mut pinned_keys) = (IndexMap::<_, Vec<_>>::new(), HashSet::new());
        let of_profile = profile.map(|profile| vec!["profile", profile, "instruction"]);
        for table in of_profile.into_iter().chain([vec!["instruction"]]) {
            let node = table
                .iter()
                .try_fold(&edit.root, |node, step| node.get(step));
            for (key, node) in node.into_iter().flat_map(Node::entries) {
                let keys = table
                    .iter()
                    .copied()
                    .chain([key.as_str()])
                    .map(str::to_owned)
                    .collect();
                let subject = node
                    .get("subject")
                    .and_then(Node::as_str)
                    .unwrap_or(key)
                    .to_owned();
                let entry = Written {
                    keys,
                    subject,
                    node: node.clone(),
                };
                // A profile's pin stands in for the plain one.
                if !pinned_keys.contains(key) {
                    pinned_keys.extend(entry.hash().map(|_| key));
                    written
                        .entry(paths::resolve(&folder, &entry.subject))
                        .or_default()
                        .push(entry);
                }
            }
        }
        Ok(Self {
            edit,
            folder,
            written,
        })
    }

    /// How well a file belongs here: best where it has an entry, and else the nearer the manifest is above it.
    pub fn claim_on(&self, file: &Path) -> impl Ord + use<> {
        (
            self.written.contains_key(file),
            file.starts_with(&self.folder)
                .then(|| self.folder.components().count()),
        )
    }

    /// Every file that its entries mean.
    pub fn files(&self) -> IndexSet<PathBuf> {
        self.written
            .values()
            .flatten()
            .flat_map(|entry| entry.files(&self.folder))
            .collect()
    }

    /// Pins these files. Nothing is saved here.
    pub fn pin(self, files: IndexSet<PathBuf>) -> Result<(Edit, Vec<Pinned>), String> {
        let Self {
            mut edit,
            folder,
            written,
        } = self;
        let (mut pinned, mut replacements, mut hashless, mut new) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for path in files {
            let name = paths::relative(&path, &folder);
            let found =
                files::fingerprint(&path).map_err(|why| format!("cannot pin `{name}`: {why}"))?;
            let found = found.ok_or_else(|| format!("cannot pin `{name}`: it does not exist"))?;
            let (value, mut change) = (
                quoted(&format!("sha256:{}", found.sha256)),
                PinChange::Unchanged,
            );
            for entry in written.get(&path).into_iter().flatten() {
                let Some(hash) = entry.hash() else {
                    hashless.push((entry, value.clone()));
                    change = PinChange::Added;
                    continue;
                };
                if let Some(replacement) = entry.renewal(hash, &found)? {
                    replacements.push(replacement);
                    change = change.max(PinChange::Renewed);
                }
            }
            if !written.contains_key(&path) {
                new.push((expand::escaped(&name), value));
                change = PinChange::Added;
            }
            pinned.push(Pinned {
                path,
                sha256: found.sha256,
                change,
            });
        }
        // First, as they go by places that an insertion would move.
        edit.replace(replacements)?;
        for (entry, value) in hashless {
            let keys: Vec<&str> = entry.keys.iter().map(String::as_str).collect();
            edit.insert(&keys, &[("sha256".to_owned(), value)])?;
        }
        edit.insert(&["instruction"], &new)?;
        Ok((edit, pinned))
    }
}

impl Written {
    fn hash(&self) -> Option<&Node> {
        self.node
            .get("sha256")
            .or(Some(&self.node))
            .filter(|node| node.as_str().is_some())
    }

    fn files(&self, folder: &Path) -> Vec<PathBuf> {
        if self.hash().is_some() {
            return vec![paths::resolve(folder, &self.subject)];
        }
        let ignore = self
            .node
            .get("ignore")
            .into_iter()
            .flat_map(Node::one_or_many);
        let ignore = Picks(
            ignore
                .filter_map(|it| FileGlob::new(folder, it.as_str()?).ok())
                .collect(),
        );
        let glob = FileGlob::new(folder, &self.subject).ok();
        let glob = glob.map(|glob| {
            if glob.literal.is_dir() {
                glob.all_inside()
            } else {
                glob
            }
        });
        let ignored = ignore.compile();
        globs::expand(glob.as_slice())
            .into_iter()
            .flat_map(|it| it.files)
            .filter(|path| !ignored(path))
            .collect()
    }

    /// Nothing where its hash still holds.
    fn renewal(&self, hash: &Node, found: &Fingerprint) -> Result<Option<Replacement>, String> {
        let old = hash
            .as_str()
            .unwrap_or_default()
            .trim_start_matches("sha256:");
        let fresh = format!("sha256:{}", found.sha256);
        if old.contains("${") {
            return Err(format!(
                "the hash of `{}` comes from a variable; set that to {fresh}",
                self.subject
            ));
        }
        let normalize = self.node.get("normalize").and_then(Node::as_bool) == Some(true);
        if old.eq_ignore_ascii_case(&found.sha256)
            || (normalize && found.resaved.iter().any(|(hash, _)| hash == old))
        {
            return Ok(None);
        }
        Ok(Some(if old.len() == 64 {
            Replacement::new(hash, old, &found.sha256)
        } else {
            Replacement::new(hash, "", &fresh)
        }))
    }
}
