//! Which old files declare a symbol, a flag or a task. Only a file that has changed since can have
//! lost one, so only those are read.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use truth_model::words;
use truth_syntax::encoding::decode;
use truth_syntax::markdown::starts_with_notice;
use truth_syntax::origin::Origin;
use truth_syntax::paths;
use truth_syntax::source_code::Language;
use truth_syntax::tasks::Tool;

use super::commit::CommitId;
use super::graph::recent_commits;
use super::item::Item;
use super::keyed::Keyed;
use super::query::GitQuery;
use super::snapshots::{Snapshot, Version};
use crate::cache::hash_of;
use crate::git::raw::Blob;
use crate::observed::Partial;
use crate::search::{self, Declarations};
use crate::source::Question;
use crate::threads::map_on_threads;

const TEST_WORDS: [&str; 5] = ["test", "mock", "fake", "stub", "fixture"];
const MAX_MEAN_LINE_LENGTH: usize = 300;
/// Fewer files are not worth another git.
const MIN_FILES_FOR_THREAD: usize = 100;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Declared {
    pub item: Item,
    pub among: Keyed<Snapshot>,
}

impl Question for Declared {
    fn describe(&self) -> String {
        self.item.name().to_owned()
    }
}

/// An old file that declares the item.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Declaration {
    pub file: String,
    blob: Blob,
}

impl Declaration {
    pub fn is_in(&self, snapshot: &Snapshot) -> bool {
        snapshot.version(&self.file) == Version::Blob(self.blob)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Found {
    declarations: Vec<Declaration>,
    /// Files that may declare it, and that the clone lacks.
    unread: Vec<Blob>,
}

pub fn declarations(git: GitQuery, names: &[Declared]) -> Vec<Partial<Vec<Declaration>>> {
    // An edit on the disk makes the committed file an old one.
    let edited: Vec<_> = git.uncommitted().map(|change| change.path).collect();
    let edited = hash_of(&edited);
    let questions: Vec<_> = names.iter().map(|name| (name, edited)).collect();
    let search_for = |open: &[&(&Declared, u64)]| {
        search(
            &git,
            &open.iter().map(|(name, _)| *name).collect::<Vec<_>>(),
        )
    };
    let mut found = git.remembered(&questions, search_for);
    // The clone may have fetched what it lacked.
    let unread: BTreeSet<Blob> = found
        .iter()
        .flat_map(|found| found.unread.clone())
        .collect();
    if unread.into_iter().any(|blob| git.blob(blob).is_some()) {
        found = search(&git, &Vec::from_iter(names));
    }
    let answer = |found: Found| {
        let gap = (!found.unread.is_empty()).then(|| git.lacks_blob());
        Partial::new(found.declarations, gap.or_else(|| git.failure()))
    };
    found.into_iter().map(answer).collect()
}

/// The files that can declare an item. Many items share one of these.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Files {
    TasksOf(Tool),
    Code { with_tests: bool },
}

impl Files {
    /// Tests are a third of all code. In a commit that is not recent, they are read only for a name
    /// that looks like theirs.
    fn for_item(item: &Item, snapshot: &Snapshot, recent: &HashSet<CommitId>) -> Self {
        match item {
            Item::Task(tool, _) => Self::TasksOf(*tool),
            _ => Self::Code {
                with_tests: recent.contains(&snapshot.commit.id)
                    || words::in_name(item.name())
                        .iter()
                        .any(|word| TEST_WORDS.contains(&word.as_str())),
            },
        }
    }

    fn has(self, file: &str) -> bool {
        let with_tests = match self {
            Self::TasksOf(tool) => return tool.may_have_tasks(file),
            Self::Code { with_tests } => with_tests,
        };
        match (Origin::of(file), paths::extension(file)) {
            (Origin::Fixture | Origin::Generated | Origin::Vendored, _) => false,
            (Origin::Test, _) if !with_tests => false,
            // The project's own settings have keys. Other data is often large, and declares nothing.
            (origin, Some("yaml" | "yml" | "toml")) => {
                origin == Origin::Own && search::is_code(file)
            }
            (_, Some("json" | "html")) => false,
            _ => Language::of(file).is_known() && search::is_code(file),
        }
    }
}

/// The files that one of the snapshots has otherwise than today, and that may declare its item.
fn old_files(names: &[&Declared], recent: &HashSet<CommitId>) -> Vec<Declaration> {
    let mut by_chain = IndexMap::new();
    for name in names {
        for snapshot in name.among.iter() {
            let key = (
                snapshot.batch(),
                Files::for_item(&name.item, snapshot, recent),
            );
            let (_, positions) = by_chain
                .entry(key)
                .or_insert_with(|| (&snapshot.chain, BTreeSet::new()));
            positions.insert(snapshot.position);
        }
    }
    let mut files = BTreeSet::new();
    for ((_, wanted), (chain, positions)) in by_chain {
        for (file, versions) in chain.old_files() {
            let mut versions = versions
                .filter(|(_, range)| positions.range(range.clone()).next().is_some())
                .peekable();
            if versions.peek().is_some() && wanted.has(file) {
                files.extend(versions.map(|(blob, range)| (file, range.start, blob)));
            }
        }
    }
    // git reads the versions of one file fastest in order, as it stores each as a change to the last.
    let files = files.into_iter().map(|(file, _, blob)| Declaration {
        file: file.to_owned(),
        blob,
    });
    files.collect::<IndexSet<_>>().into_iter().collect()
}

fn search(git: &GitQuery, names: &[&Declared]) -> Vec<Found> {
    let items: IndexSet<&Item> = names.iter().map(|name| &name.item).collect();
    let term_of = |(position, item): (usize, &&'_ Item)| match item {
        Item::Declared(term) => Some((position, term.clone())),
        _ => None,
    };
    let (term_items, terms): (Vec<usize>, Vec<_>) =
        items.iter().enumerate().filter_map(term_of).unzip();
    let searches = Declarations::searches_for(&terms);
    let searcher = Declarations::new(&searches);
    let declared_in = |file: &str, bytes: Vec<u8>| {
        // A bundle has the names of all that it bundles.
        let is_minified =
            memchr::memchr_iter(b'\n', &bytes).count() < bytes.len() / MAX_MEAN_LINE_LENGTH;
        let mut text = decode(bytes);
        // Generated types are mostly a platform's.
        if is_minified && file.ends_with("js")
            || file.ends_with(".d.ts") && starts_with_notice(&text)
        {
            text.clear();
        }
        let terms = searcher.in_file(file, text.as_bytes()).into_iter();
        let mut declared: Vec<usize> = terms.map(|term| term_items[term]).collect();
        let mut listings = HashMap::new();
        for (position, item) in items.iter().enumerate() {
            if let Item::Task(tool, name) = item
                && tool.may_have_tasks(file)
                && let Some(tasks) = listings
                    .entry(tool)
                    .or_insert_with(|| item.listing(file, &text))
                && (tasks.has(name) || tool.is_script_of(file, name))
            {
                declared.push(position);
            }
        }
        declared
    };

    let recent: HashSet<CommitId> = recent_commits(git).iter().map(|commit| commit.id).collect();
    let files = old_files(names, &recent);
    let threads = rayon::current_num_threads();
    let parts: Vec<_> = files
        .chunks(files.len().div_ceil(threads).max(MIN_FILES_FOR_THREAD))
        .collect();
    let read_part = |part: &&[Declaration]| {
        let mut declared = vec![None; part.len()];
        let blobs = part.iter().map(|file| file.blob.name()).collect();
        git.read_objects(blobs, |index, bytes| {
            declared[index] = Some(declared_in(&part[index].file, bytes))
        });
        declared
    };
    let mut by_item = vec![Vec::new(); items.len()];
    let mut unread = Vec::new();
    for (file, declared) in files
        .iter()
        .zip(map_on_threads(&parts, threads, read_part).concat())
    {
        match declared {
            Some(declared) => declared
                .into_iter()
                .for_each(|item| by_item[item].push(file)),
            None => unread.push(file),
        }
    }
    let found = |name: &&Declared| {
        let is_compared = |file: &&Declaration| {
            let mut among = name.among.iter();
            among.any(|snapshot| {
                file.is_in(snapshot)
                    && Files::for_item(&name.item, snapshot, &recent).has(&file.file)
            })
        };
        let declaring = items
            .get_index_of(&name.item)
            .into_iter()
            .flat_map(|item| &by_item[item]);
        Found {
            declarations: declaring.copied().filter(is_compared).cloned().collect(),
            unread: unread
                .iter()
                .copied()
                .filter(is_compared)
                .map(|file| file.blob)
                .take(1)
                .collect(),
        }
    };
    names.iter().map(found).collect()
}
