//! When a path, a declaration, a task or a heading went, and what became of it.
//!
//! The commit is found by bisection, between one that had the thing and the head.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use truth_syntax::diff::{Diff, Successor};
use truth_syntax::encoding::decode;
use truth_syntax::paths;
use truth_syntax::source_code::Language;

use super::commit::{Commit, CommitId};
use super::item::{Item, Listing, Place};
use super::moves::{self, Moves};
use super::query::GitQuery;
use crate::git::raw::Blob;
use crate::limits::DOCUMENT_LIMIT;
use crate::observed::Partial;
use crate::source::Question;
use crate::threads::{OnceMap, map_on_threads};
use crate::workspace::Project;

/// How many renames and moves of one thing are followed.
const MAX_STEPS: usize = 12;
const MAX_THREADS: usize = 3;

/// Something that a commit had, and that is not there today.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Deleted {
    pub item: Item,
    /// From the root.
    pub path: String,
    pub held_at: Commit,
}

impl Question for Deleted {
    fn describe(&self) -> String {
        format!("{} {}", self.path, self.item.name())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Deletion {
    /// `None` if the deletion is not committed.
    pub commit: Option<CommitId>,
    /// Where it is today, and under which name.
    pub successor: Option<Place>,
    /// The paths that came as this one went, and that have its name or its stem.
    pub replacements: Vec<String>,
}

/// A point in history. `None` stands for the files on disk.
type Point = Option<CommitId>;

/// `None` stands for a thing that is still there.
pub fn deletions(
    git: GitQuery,
    project: &Project,
    deleted: &[Deleted],
) -> Vec<Partial<Option<Deletion>>> {
    let shared = Shared::default();
    let trail = |git| Trail {
        git,
        project,
        shared: &shared,
    };
    let committed: Vec<Followed> = git.remembered(deleted, |open| {
        let since = open.iter().map(|deleted| deleted.held_at.time).min();
        let graph = git.graph(since.unwrap_or_default());
        map_on_threads(open, MAX_THREADS, |deleted| {
            // With wrong dates, a commit may lie behind an older one.
            let way = graph.way_to_head(deleted.held_at.id);
            let way = way.or_else(|| git.graph(0).way_to_head(deleted.held_at.id));
            let way: Vec<Point> = way.into_iter().flatten().map(Some).collect();
            trail(&git).follow(&deleted.item, Followed::start(deleted), &way)
        })
    });
    let edited: Vec<&str> = git.uncommitted().map(|change| change.path).collect();
    let to_disk = |(deleted, mut followed): (&Deleted, Followed)| {
        let is_edited = |place: &Place| {
            edited
                .iter()
                .any(|file| paths::is_within(file, &place.path))
        };
        if followed.place.as_ref().is_some_and(is_edited) {
            let way = [git.head().map(|head| head.id), None];
            followed = trail(&git).follow(&deleted.item, followed, &way);
        }
        let Followed { deletion, place } = followed;
        git.answer(deletion.map(|deletion| Deletion {
            successor: place,
            ..deletion
        }))
    };
    deleted.iter().zip(committed).map(to_disk).collect()
}

/// How far a thing has been followed.
#[derive(Serialize, Deserialize)]
struct Followed {
    /// The first time that it went.
    deletion: Option<Deletion>,
    /// `None` once its trail has ended.
    place: Option<Place>,
}

impl Followed {
    fn start(deleted: &Deleted) -> Self {
        let place = Place {
            path: deleted.path.clone(),
            name: deleted.item.name().to_owned(),
            is_guess: false,
        };
        Self {
            deletion: None,
            place: Some(place),
        }
    }
}

/// A version of a file. It has no blob on the disk.
type FileVersion = (String, Option<Blob>);

/// The work that many deleted things share.
#[derive(Default)]
struct Shared {
    folders: OnceMap<(CommitId, String), Option<Arc<[u8]>>>,
    moves: OnceMap<(Point, Point), Arc<Moves>>,
    moves_of_path: OnceMap<([CommitId; 2], String), Option<Arc<Moves>>>,
    /// By the item without its name.
    listings: OnceMap<(Item, FileVersion), Option<Arc<Listing>>>,
    diffs: OnceMap<(FileVersion, FileVersion), Option<Arc<Diff>>>,
}

struct Trail<'a> {
    git: &'a GitQuery<'a>,
    project: &'a Project,
    shared: &'a Shared,
}

impl Trail<'_> {
    /// Follows it from the first of these points, which has it, to the last.
    fn follow(&self, item: &Item, mut followed: Followed, mut way: &[Point]) -> Followed {
        for _ in 0..MAX_STEPS {
            let Some((place, end)) = followed.place.as_ref().zip(way.last()) else {
                return followed;
            };
            let item = item.renamed(&place.name);
            // Once it has a new name, it may go on to a third, and another thing take the second.
            let is_same = |from, to| {
                followed.deletion.is_none() || self.is_alike(&item, &place.path, [from, to])
            };
            let is_at =
                |point: &Point| self.has(&item, &place.path, *point) && is_same(way[0], *point);
            if is_at(end) || way.len() < 2 {
                return followed;
            }
            let first_without = 1 + way[1..way.len() - 1].partition_point(is_at);
            let (before, after) = (way[first_without - 1], way[first_without]);
            let next = self.after(&item, &place.path, before, after);
            let is_rewritten = self.has(&item, &place.path, after) && !is_same(before, after);
            // A declaration whose file has only moved is not deleted yet.
            let is_deletion =
                item == Item::Path || next.as_ref().is_none_or(|next| next.name != place.name);
            if is_deletion && followed.deletion.is_none() {
                followed.deletion = Some(Deletion {
                    commit: after,
                    successor: None,
                    replacements: match item {
                        Item::Path => self
                            .moves(&place.path, before, after)
                            .replacements(&place.path),
                        _ => Vec::new(),
                    },
                });
            }
            let was_guess = place.is_guess || is_rewritten;
            followed.place = next.map(|next| Place {
                is_guess: was_guess || next.is_guess,
                ..next
            });
            way = &way[first_without..];
        }
        followed.place = None;
        followed
    }

    /// Where it is after one step of history, and under which name.
    fn after(&self, item: &Item, path: &str, before: Point, after: Point) -> Option<Place> {
        let new_path = match self.version(path, after) {
            Some(_) => path.to_owned(),
            None => {
                let moves = self.moves(path, before, after);
                let closer = || moves::look_closer(self.git, [before?, after?], &moves, path);
                moves.destination(path).or_else(closer)?
            }
        };
        let Successor { name, is_same } = if self.has(item, &new_path, after) {
            Successor {
                name: item.name().to_owned(),
                is_same: true,
            }
        } else {
            let (old, new) = (self.version(path, before)?, self.version(&new_path, after)?);
            let compare = || {
                Some(Arc::new(Diff::between(
                    &self.text(&old)?,
                    &self.text(&new)?,
                )))
            };
            let diff = self.shared.diffs.get((old.clone(), new.clone()), compare)?;
            item.successor(&diff, |other| {
                self.is_in(&other, &new) && !self.is_in(&other, &old)
            })?
        };
        let is_doubtful =
            *item == Item::Path && self.is_doubtful_rename(path, &new_path, [before, after]);
        Some(Place {
            path: new_path,
            name,
            is_guess: !is_same || is_doubtful,
        })
    }

    /// Whether git's rename may be wrong: the file was split, a twin kept its name, or the two share little code.
    fn is_doubtful_rename(&self, old: &str, new: &str, [before, after]: [Point; 2]) -> bool {
        let (old_name, new_name) = (paths::file_name(old), paths::file_name(new));
        let twin = || {
            format!(
                "{}{old_name}",
                new.strip_suffix(new_name).unwrap_or_default()
            )
        };
        old_name != new_name
            && (self.version(&twin(), after).is_some()
                || self.moves(old, before, after).may_be_split(old, new)
                || self.share_little_code([(old, before), (new, after)]))
    }

    /// git takes two short files for one if they start with the same licence.
    fn share_little_code(&self, files: [(&str, Point); 2]) -> bool {
        let [old, new] = files.map(|(path, point)| {
            let language = Language::of(path);
            let mut text =
                self.text(&self.version(path, point).filter(|_| language.is_known())?)?;
            for comment in language.comments(text.as_bytes()).into_iter().rev() {
                text.replace_range(
                    text.floor_char_boundary(comment.start)..text.floor_char_boundary(comment.end),
                    "",
                );
            }
            Some(Item::Path.parts(&text))
        });
        old.zip(new)
            .is_some_and(|(old, new)| 3 * old.intersection(&new).count() < old.len().min(new.len()))
    }

    fn moves(&self, path: &str, before: Point, after: Point) -> Arc<Moves> {
        let commits = before.zip(after).map(<[_; 2]>::from);
        let quick = self.shared.moves.get((before, after), || {
            Arc::new(match commits {
                Some(commits) => moves::between(self.git, commits),
                None => moves::uncommitted(self.git, self.project),
            })
        });
        let closer = |commits| {
            let look = || moves::with_namesakes(self.git, commits, &quick, path).map(Arc::new);
            self.shared
                .moves_of_path
                .get((commits, path.to_owned()), look)
        };
        commits.and_then(closer).unwrap_or(quick)
    }

    fn has(&self, item: &Item, path: &str, point: Point) -> bool {
        let version = self.version(path, point);
        version.is_some_and(|version| self.is_in(item, &version))
    }

    /// Whether the smaller of its two versions has half of its parts in the other.
    fn is_alike(&self, item: &Item, path: &str, points: [Point; 2]) -> bool {
        let [old, new] = points.map(|point| self.version(path, point));
        let parts = |version: Option<FileVersion>| Some(item.parts(&self.text(&version?)?));
        old == new
            || parts(old).zip(parts(new)).is_none_or(|(old, new)| {
                2 * old.intersection(&new).count() >= old.len().min(new.len())
            })
    }

    fn is_in(&self, item: &Item, version: &FileVersion) -> bool {
        let file = &version.0;
        match item {
            Item::Path => true,
            Item::Declared(_) => self
                .text(version)
                .is_some_and(|text| item.is_declared_in(file, &text)),
            Item::Task(tool, name) if tool.is_script_of(file, name) => true,
            Item::Task(..) | Item::Anchor(..) => {
                let list = || item.listing(file, &self.text(version)?).map(Arc::new);
                let listing = self
                    .shared
                    .listings
                    .get((item.renamed(""), version.clone()), list);
                listing.is_some_and(|listing| listing.has(item.name()))
            }
        }
    }

    /// The folder is read, and not the file, because a clone may lack a large file's content.
    fn version(&self, path: &str, point: Point) -> Option<FileVersion> {
        let Some(commit) = point else {
            let is_there = self
                .project
                .workspace
                .is_taken(&self.project.root.join(path));
            return is_there.then(|| (path.to_owned(), None));
        };
        let folder = paths::parent(path);
        let read = || self.git.object(format!("{commit}:{folder}")).map(Arc::from);
        let entries = self.shared.folders.get((commit, folder.to_owned()), read)?;
        let blob = entry_named(&entries, paths::file_name(path), commit.length())?;
        Some((path.to_owned(), Some(blob)))
    }

    fn text(&self, (path, blob): &FileVersion) -> Option<String> {
        let Some(blob) = blob else {
            let path = self.project.root.join(path);
            return self.project.workspace.read_text(&path, DOCUMENT_LIMIT).ok();
        };
        self.git.blob(*blob).map(decode)
    }
}

/// Each entry of a tree object is `<mode> <name>\0<id>`.
fn entry_named(mut entries: &[u8], name: &str, id_length: usize) -> Option<Blob> {
    loop {
        let (head, rest) = entries.split_at(memchr::memchr(0, entries)?);
        let (id, rest) = rest[1..].split_at_checked(id_length)?;
        if &head[memchr::memchr(b' ', head)? + 1..] == name.as_bytes() {
            return Blob::from_bytes(id);
        }
        entries = rest;
    }
}
