//! The commit that a change started from.

use std::path::{Path, PathBuf};

use truth_syntax::agents;
use truth_syntax::encoding::decode;
use truth_syntax::source_code::Language;

use super::Workspace;
use super::revision::{self, RevisionError};
use crate::git::{self, Uncommitted, raw};
use crate::limits::DOCUMENT_LIMIT;
use crate::observed::ObserveError;
use crate::threads::join;

#[derive(Clone, Debug)]
pub struct Base {
    pub root: PathBuf,
    pub commit: String,
    /// The clone may lack the commits between this one and `HEAD`.
    pub is_shallow: bool,
    /// The commits that are being merged in. What they had is not new either.
    pub merging: Vec<String>,
}

/// A file that differs from the base's.
pub struct Change {
    /// From the root.
    pub path: String,
    /// `None` for a new file.
    pub old_text: Option<String>,
    /// `None` unless it was edited, and can be read.
    pub new_text: Option<String>,
    /// Only its content has changed.
    pub is_edit: bool,
}

impl Base {
    /// The merge base of the revision and `HEAD`, or of the merge that is under way. If a shallow
    /// clone does not reach one, the revision itself.
    pub fn find(folder: &Path, revision: &str) -> Result<Self, RevisionError> {
        let base = Self::exactly(folder, revision)?;
        let mut arguments = vec!["merge-base", &base.commit, "HEAD"];
        arguments.extend(base.merging.iter().map(String::as_str));
        match git::run(&base.root, &arguments) {
            Ok(merge_base) => Ok(Self {
                commit: merge_base.trim().to_owned(),
                ..base
            }),
            Err(_) if base.is_shallow => Ok(base),
            Err(_) => Err(RevisionError::Unrelated(revision.to_owned())),
        }
    }

    /// The revision itself, whether `HEAD` descends from it or not.
    pub fn exactly(folder: &Path, revision: &str) -> Result<Self, RevisionError> {
        let root = revision::root_of(folder)?;
        let (commit, facts) = std::thread::scope(|scope| {
            let facts = scope.spawn(|| {
                git::run(
                    &root,
                    &[
                        "rev-parse",
                        "--is-shallow-repository",
                        "--git-path",
                        "MERGE_HEAD",
                    ],
                )
            });
            (revision::commit_id(&root, revision), join(facts))
        });
        let (commit, facts) = (commit?, facts?);
        let (shallow, merge_head) = facts.trim_end().split_once('\n').unwrap_or_default();
        let merging = std::fs::read_to_string(root.join(merge_head)).unwrap_or_default();
        Ok(Self {
            root,
            commit,
            is_shallow: shallow == "true",
            merging: merging.lines().map(str::to_owned).collect(),
        })
    }

    /// This base, and one for each commit that is being merged in.
    pub fn with_merging(&self) -> impl Iterator<Item = Self> {
        let others = self.merging.iter().filter(|commit| **commit != self.commit);
        let commits = std::iter::once(&self.commit).chain(others);
        commits.map(|commit| Self {
            commit: commit.clone(),
            ..self.clone()
        })
    }

    /// The files that differ from this commit's: the staged ones, or else those on the disk,
    /// whether git tracks them or not.
    pub fn changes(&self, is_staged: bool) -> Result<Vec<Change>, ObserveError> {
        let run = |arguments: &[&str]| git::run(&self.root, arguments);
        let of_disk = |arguments| {
            if is_staged {
                Ok(String::new())
            } else {
                run(arguments)
            }
        };
        let compared = if is_staged {
            Uncommitted::Staged
        } else {
            Uncommitted::OnDisk
        };
        let (listing, untracked, flagged) = std::thread::scope(|scope| {
            let untracked = scope.spawn(|| of_disk(git::LIST_UNTRACKED));
            let flagged = scope.spawn(|| of_disk(&["ls-files", "-z", "-v"]));
            let listing = run(&[
                compared.diff_command(),
                raw::OPTIONS,
                &["--no-renames", &self.commit, "--"],
            ]
            .concat());
            (listing, join(untracked), join(flagged))
        });
        let (listing, untracked, flagged) = (listing?, untracked?, flagged?);
        let listed = raw::changes(&listing).map(|change| {
            (
                change.path,
                change.keeps_mode && change.is_regular,
                change.is_removal,
            )
        });
        let untracked = untracked
            .split_terminator('\0')
            .map(|path| path.trim_end_matches('/'));
        let others = revision::unwatched(&flagged)
            .chain(untracked)
            .map(|path| (path, false, false));
        let all = Vec::from_iter(listed.chain(others));
        let old = self.contents(
            all.iter()
                .map(|(path, ..)| format!("{}:{path}", self.commit)),
        )?;
        let edited = all
            .iter()
            .filter(|(_, is_edit, _)| *is_edit)
            .map(|(path, ..)| *path);
        let new = match is_staged {
            true => self.contents(edited.map(|path| format!(":0:{path}")))?,
            false => Vec::from_iter(edited.map(|path| {
                Workspace::disk()
                    .read_bytes(&self.root.join(path), DOCUMENT_LIMIT)
                    .ok()
            })),
        };

        // An edited picture or data file that a clone lacks declared nothing.
        let may_have_names = |path: &str| {
            let is_data = path.ends_with(".json") && !path.ends_with("package.json");
            agents::is_document(path) || (Language::of(path).is_known() && !is_data)
        };
        let (mut changes, mut new) = (Vec::new(), new.into_iter());
        for ((path, is_edit, is_removal), old) in all.into_iter().zip(old) {
            let new = if is_edit { new.next().flatten() } else { None };
            if old.is_none() && (is_removal || is_edit && may_have_names(path)) {
                return Err(ObserveError::unavailable(
                    "this clone lacks the content of an old file",
                ));
            }
            // git also lists a file that was only saved again.
            if old.is_none() || old != new {
                changes.push(Change {
                    path: path.to_owned(),
                    old_text: old.map(decode),
                    new_text: new.map(decode),
                    is_edit,
                });
            }
        }
        Ok(changes)
    }

    /// `None` for an object that the clone lacks.
    fn contents(
        &self,
        names: impl Iterator<Item = String>,
    ) -> Result<Vec<Option<Vec<u8>>>, ObserveError> {
        let names = Vec::from_iter(names);
        let mut contents = vec![None; names.len()];
        git::read_blobs(&self.root, names, &mut |index, bytes| {
            contents[index] = Some(bytes)
        })
        .map_err(|error| git::explain(&error, &self.root))?;
        Ok(contents)
    }

    /// Those of the files that git ignores and does not track, as paths from the root.
    pub fn ignored_among<'p>(
        &self,
        files: impl IntoIterator<Item = &'p PathBuf>,
    ) -> Result<Vec<String>, ObserveError> {
        let inside = files
            .into_iter()
            .filter_map(|file| file.strip_prefix(&self.root).ok()?.to_str());
        let mut arguments = vec![
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--",
        ];
        let option_count = arguments.len();
        arguments.extend(inside);
        if arguments.len() == option_count {
            return Ok(Vec::new());
        }
        let listing = git::run(&self.root, &arguments)?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }
}
