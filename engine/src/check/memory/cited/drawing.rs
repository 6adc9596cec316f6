//! Which folder of the project a drawn tree shows.

use super::path::{by_tail, join};
use super::unclaimed;
use crate::observe::tree::Tree;
use crate::paths;

const MOST_NAMESAKES: usize = 20;
/// How many entries from the top are compared with the project.
const SAMPLE: usize = 60;

/// A way to lay a drawing on the project.
struct Placing<'e> {
    folder: String,
    /// The label at the drawing's top that stands for the folder, or empty where the top is itself in the folder.
    label: &'e str,
}

impl Placing<'_> {
    fn place(&self, entry: &str) -> Option<String> {
        join(&self.folder, entry.strip_prefix(self.label)?)
    }

    /// How many of these entries are there, and how many are not.
    fn score(&self, entries: &[&String], tree: &Tree) -> (usize, usize) {
        let places: Vec<_> = entries
            .iter()
            .filter_map(|entry| self.place(entry))
            .collect();
        let (there, missing): (Vec<_>, Vec<_>) = places.iter().partition(|place| tree.has(place));
        // What is under a missing folder is not held against the drawing again.
        let is_first_gap =
            |place: &&&String| !missing.iter().any(|other| *other == paths::parent(place));
        (there.len(), missing.iter().filter(is_first_gap).count())
    }
}

/// The top entry with its `/`, if all the others are inside it.
fn top_label(entries: &[String]) -> Option<&str> {
    let [top, second, ..] = entries else {
        return None;
    };
    let top = top.trim_end_matches('/');
    let label = second
        .get(..=top.len())
        .filter(|label| label.strip_suffix('/') == Some(top))?;
    entries[1..]
        .iter()
        .all(|entry| entry.starts_with(label))
        .then_some(label)
}

/// Where an entry would be, from the root. Nothing where under half of the drawing is there: it shows something else.
pub fn place(entry: &str, entries: &[String], bases: &[String], tree: &Tree) -> Option<String> {
    let mut placings: Vec<_> = bases
        .iter()
        .map(|base| Placing {
            folder: base.clone(),
            label: "",
        })
        .collect();
    let label = top_label(entries);
    if let Some(label) = label {
        let namesakes = by_tail(label.trim_start_matches("./").trim_matches('/'), tree);
        let folders = namesakes.into_iter().take(MOST_NAMESAKES).chain(bases);
        placings.extend(folders.map(|folder| Placing {
            folder: folder.clone(),
            label,
        }));
    }
    let is_telling = |entry: &&String| *entry != "." && unclaimed::never_a_claim(entry).is_none();
    let sample: Vec<_> = entries
        .iter()
        .skip(usize::from(label.is_some()))
        .filter(is_telling)
        .take(SAMPLE)
        .collect();
    let scored = placings
        .iter()
        .map(|placing| (placing, placing.score(&sample, tree)));
    let (best, (there, missing)) = scored.rev().max_by_key(|(_, (there, _))| *there)?;
    best.place(&format!("{entry}/"))
        .filter(|_| there > 0 && there >= missing)
}
