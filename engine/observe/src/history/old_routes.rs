//! Whether the code of an earlier commit served a request.
//!
//! To read a commit's routes takes long. So that is done only where its files give a reason to: a
//! piece of the path was written there, and is no longer. A router that lost its prefix or its mount
//! gives no such sign, so a few recent commits are read for it in any case.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use truth_code::facts::{COMPUTED, Route};
use truth_code::served::{Answer, Served, last_word, segments, shape};
use truth_model::words;
use truth_syntax::encoding::decode;
use truth_syntax::paths;

use super::commit::CommitId;
use super::keyed::Keyed;
use super::query::GitQuery;
use super::snapshots::{Snapshot, Version};
use crate::cache::hash_of;
use crate::limits::DOCUMENT_LIMIT;
use crate::observed::{ObserveError, Partial};
use crate::source::Question;
use crate::threads::{OnceMap, lock};
use crate::workspace::{Project, SourceCode};

const MAX_COMMITS_READ: usize = 20;
/// The commits that are read with no sign, by how many newer ones there are.
const READ_ANYWAY: [usize; 3] = [0, 1, 15];
/// A file that is gone may have declared routes, if its path has one of these.
const ROUTE_WORDS: &[&str] = &[
    "route",
    "routes",
    "router",
    "routers",
    "controller",
    "controllers",
    "urls",
    "server",
];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OldRequest {
    pub method: String,
    pub path: String,
    /// See `Served::own_server`.
    pub own_server: Option<String>,
    pub among: Keyed<Snapshot>,
}

impl Question for OldRequest {
    fn describe(&self) -> String {
        format!("{} {}", self.method, self.path)
    }
}

/// The newest of the commits that served a request.
#[derive(Clone, Serialize, Deserialize)]
pub struct OldRoute {
    pub commit: CommitId,
    pub route: Route,
    /// No word of the path was taken as the value of a parameter.
    pub is_exact: bool,
    /// Another server took it too, so it is not known which one was meant.
    pub is_shared: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Found {
    route: Option<OldRoute>,
    is_cut_short: bool,
}

/// The routes of a commit, and what they depend on.
struct Reading<'a> {
    seeds: BTreeSet<&'a str>,
    files: Vec<(String, Version)>,
    served: Served,
}

/// The texts in a file that may be parts of paths, by each of their words.
type Pieces = HashMap<String, HashSet<String>>;

struct Reader<'a> {
    git: &'a GitQuery<'a>,
    project: &'a Project,
    today: &'a SourceCode,
    texts: OnceMap<(String, Version), Arc<str>>,
    pieces: OnceMap<(&'a str, Version), Arc<Pieces>>,
}

pub fn old_routes(
    git: GitQuery,
    project: &Project,
    requests: &[OldRequest],
) -> Vec<Partial<Option<OldRoute>>> {
    let today = project.routes(|| project.take_tree());
    let reader = Reader {
        git: &git,
        project,
        today,
        texts: OnceMap::default(),
        pieces: OnceMap::default(),
    };
    let seeds = hash_of(&today.facts().route_files);
    let questions = Vec::from_iter(requests.iter().map(|request| (request, seeds)));
    let found = git.remembered(&questions, |open| {
        reader.search(&Vec::from_iter(open.iter().map(|(request, _)| *request)))
    });
    let answer = |found: Found| {
        let cut = found.is_cut_short.then(|| {
            ObserveError::unavailable("the routes have too many earlier versions to read")
        });
        Partial::new(found.route, git.failure().or(cut))
    };
    found.into_iter().map(answer).collect()
}

impl<'a> Reader<'a> {
    fn search(&self, requests: &[&'a OldRequest]) -> Vec<Found> {
        let mut by_commit: IndexMap<CommitId, (&Snapshot, Vec<usize>)> = IndexMap::new();
        for (position, request) in requests.iter().enumerate() {
            for snapshot in request.among.iter() {
                by_commit
                    .entry(snapshot.commit.id)
                    .or_insert((snapshot, Vec::new()))
                    .1
                    .push(position);
            }
        }
        by_commit.sort_by_key(|_, (snapshot, _)| {
            (std::cmp::Reverse(snapshot.commit.time), snapshot.distance())
        });

        let mut found = vec![Found::default(); requests.len()];
        let mut readings: Vec<Reading> = Vec::new();
        let mut signs_tried = HashSet::new();
        let last = by_commit.len().saturating_sub(1);
        for (nth, (commit, (snapshot, mut open))) in by_commit.into_iter().enumerate() {
            open.retain(|position| found[*position].route.is_none());
            let words = HashSet::from_iter(
                open.iter()
                    .filter_map(|position| last_word(&requests[*position].path)),
            );

            // With today's code, it has today's routes.
            if words.is_empty() || !snapshot.changed_files().any(truth_code::is_read) {
                continue;
            }
            let seeds = self.seeds(snapshot, &words);
            let is_read_anyway = READ_ANYWAY.iter().any(|anyway| nth == last.min(*anyway));
            let is_asked_alone = open
                .iter()
                .any(|position| requests[*position].among.len() == 1);
            let files = seeds.iter().filter(|file| {
                is_read_anyway || is_asked_alone || snapshot.version(file) != Version::Unchanged
            });
            let files = Vec::from_iter(
                files.map(|file| (*file, self.pieces(file, snapshot.version(file)))),
            );
            open.retain(|position| {
                let OldRequest { path, among, .. } = requests[*position];
                let (word, whole) = (
                    last_word(path).unwrap_or_default(),
                    shape(path).to_lowercase() + "/",
                );
                let with_word = files.iter().flat_map(|(file, pieces)| {
                    pieces
                        .get(&word)
                        .into_iter()
                        .flatten()
                        .map(move |piece| (*file, piece))
                });
                let mut signs = with_word
                    .filter(|(file, piece)| whole.contains(&format!("{piece}/")) || *piece == file);
                let is_gone = |file: &'a str, piece: &str| {
                    !self.today.tree.has_file(file)
                        || !self
                            .pieces(file, Version::Unchanged)
                            .get(&word)
                            .is_some_and(|now| now.contains(piece))
                };
                signs.any(|(file, piece)| {
                    is_read_anyway
                        || among.len() == 1
                        || (is_gone(file, piece)
                            && signs_tried.insert((*position, file, piece.clone())))
                })
            });
            let is_alike = |reading: &Reading| {
                reading.seeds.is_superset(&seeds)
                    && reading
                        .files
                        .iter()
                        .all(|(file, version)| snapshot.version(file) == *version)
            };
            let known = readings.iter().position(is_alike);
            if open.is_empty() || (known.is_none() && readings.len() == MAX_COMMITS_READ) {
                open.iter()
                    .for_each(|position| found[*position].is_cut_short = true);
                continue;
            }
            let known = known.unwrap_or_else(|| {
                readings.push(self.read(snapshot, seeds));
                readings.len() - 1
            });
            for position in open {
                let OldRequest {
                    method,
                    path,
                    own_server,
                    ..
                } = requests[position];
                let served = &readings[known].served;
                let answer = served.answer_in(own_server.as_deref(), method, path);
                if let Answer::Served(route) | Answer::AsValue(route) = answer {
                    let route = OldRoute {
                        commit,
                        route: route.clone(),
                        is_exact: matches!(answer, Answer::Served(_)),
                        is_shared: own_server.as_ref() != Some(&route.server)
                            && served.is_shared(method, path),
                    };
                    found[position] = Found {
                        route: Some(route),
                        is_cut_short: false,
                    };
                }
            }
        }
        found
    }

    /// The files of a commit in which its routes with one of these words may be declared.
    fn seeds(&self, snapshot: &'a Snapshot, words: &HashSet<String>) -> BTreeSet<&'a str> {
        let (tree, route_files) = (&self.today.tree, &self.today.facts().route_files);
        let folders =
            HashSet::<&str>::from_iter(route_files.iter().map(|file| paths::parent(file)));
        let names =
            HashSet::<&str>::from_iter(route_files.iter().map(|file| paths::file_name(file)));
        let may_have_declared = |file: &&str| {
            folders.contains(paths::parent(file))
                || names.contains(paths::file_name(file))
                || words::in_name(paths::without_extension(file))
                    .iter()
                    .any(|word| ROUTE_WORDS.contains(&word.as_str()))
        };
        // Next.js and SvelteKit name their files by their paths.
        let is_file_route = |file: &&str| {
            ["route", "+server"].contains(&paths::without_extension(paths::file_name(file)))
        };
        let gone = snapshot.gone_files(tree).filter(|file| {
            truth_code::is_read(file) && !is_file_route(file) && may_have_declared(file)
        });
        let names = words
            .iter()
            .flat_map(|word| ["", ".ts", ".js"].map(|ending| format!("{word}{ending}")));
        let named = names.flat_map(|name| snapshot.named(&name, tree, |_| true));
        let is_page = |file: &&str| is_file_route(file) || file.contains("pages/api/");
        let below = named
            .flat_map(|path| snapshot.files_under(path, tree).chain([path]))
            .filter(is_page);
        let kept = route_files
            .iter()
            .map(String::as_str)
            .filter(|file| snapshot.has(file, tree));
        kept.chain(gone)
            .chain(below)
            .filter(|file| truth_code::is_searched(file))
            .collect()
    }

    fn read(&self, snapshot: &'a Snapshot, seeds: BTreeSet<&'a str>) -> Reading<'a> {
        let mut paths = Vec::from_iter(
            snapshot
                .files_under("", &self.today.tree)
                .filter(|path| truth_code::is_read(path)),
        );
        paths.sort_unstable();
        let files = Mutex::new(Vec::new());
        let read = |file: &str| {
            lock(&files).push((file.to_owned(), snapshot.version(file)));
            self.text(file, snapshot.version(file)).to_string()
        };
        let facts = truth_code::read(
            &truth_code::Files {
                paths,
                read: &read,
                parsed: &self.today.parsed,
                wanted: truth_code::Wanted::All,
            },
            &Vec::from_iter(seeds.iter().copied()),
        );
        let facts = facts
            .map_err(|error| self.git.note_failure(error.into()))
            .unwrap_or_default();
        Reading {
            seeds,
            files: std::mem::take(&mut *lock(&files)),
            served: Served::new(facts),
        }
    }

    fn pieces(&self, file: &'a str, version: Version) -> Arc<Pieces> {
        self.pieces.get((file, version), || {
            Arc::new(pieces_in(file, &self.text(file, version)))
        })
    }

    fn text(&self, file: &str, version: Version) -> Arc<str> {
        self.texts.get((file.to_owned(), version), || {
            let text = match version {
                Version::Blob(blob) => self.git.blob(blob).map(decode),
                _ => self
                    .project
                    .workspace
                    .read_text(&self.project.root.join(file), DOCUMENT_LIMIT)
                    .ok(),
            };
            if text.is_none() && version != Version::Unchanged {
                self.git.note_failure(self.git.lacks_blob());
            }
            text.unwrap_or_default().into()
        })
    }
}

/// Each short text in quotes, as the shape of a path in lower case. The file's own path is one too.
fn pieces_in(file: &str, text: &str) -> Pieces {
    let mut pieces = Pieces::new();
    for name in paths::without_extension(file).split('/') {
        pieces
            .entry(name.to_lowercase())
            .or_default()
            .insert(file.to_owned());
    }
    let quoted = text
        .split(['"', '\'', '`'])
        .filter(|part| part.matches(char::is_whitespace).nth(1).is_none());
    for part in quoted.filter_map(|part| part.rsplit(' ').next()) {
        // What stands before the first word may be a computed prefix, and the rest a pattern.
        let plain = segments(part.trim_matches(['^', '$'])).map(|segment| {
            if segment.contains(['{', ':', '<', '(']) {
                COMPUTED
            } else {
                segment
            }
        });
        let piece = Vec::from_iter(plain.skip_while(|segment| *segment == COMPUTED))
            .join("/")
            .to_lowercase();
        for word in segments(&piece) {
            pieces
                .entry(word.to_owned())
                .or_default()
                .insert(format!("/{piece}"));
        }
    }
    pieces
}
