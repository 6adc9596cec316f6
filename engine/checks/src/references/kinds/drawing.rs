//! Which folder of the project a drawn tree shows.

use std::sync::Arc;

use truth_syntax::paths;

use crate::references::view::View;

const MAX_NAMESAKES: usize = 20;
/// How many entries from the top are compared with the project.
const SAMPLE_SIZE: usize = 60;

/// A way to lay a drawing on the project.
#[derive(Clone)]
struct Placement {
    folder: String,
    /// The label at the drawing's top that stands for the folder. It is empty if the drawing's top
    /// entries are themselves in the folder.
    label: String,
}

/// How many of a drawing's entries are there under one placement, and how many are not.
struct Fit {
    there: usize,
    missing: usize,
}

impl Placement {
    fn new(folder: &str, label: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            label: label.to_owned(),
        }
    }

    fn place(&self, entry: &str) -> Option<String> {
        paths::join(&self.folder, entry.strip_prefix(&self.label)?)
    }

    fn fit(&self, entries: &[&String], view: &View) -> Fit {
        let places = entries.iter().filter_map(|entry| self.place(entry));
        let (there, missing): (Vec<String>, Vec<String>) =
            places.partition(|place| view.has(place));
        // What is under a missing folder is not held against the drawing again.
        let has_missing_parent =
            |place: &str| missing.iter().any(|other| other == paths::parent(place));
        Fit {
            there: there.len(),
            missing: missing
                .iter()
                .filter(|place| !has_missing_parent(place))
                .count(),
        }
    }
}

/// Where an entry would be, from the root. `None` if under half of the drawing is there, because it
/// then shows something else.
pub fn place(entry: &str, entries: &Arc<[String]>, view: &View) -> Option<String> {
    // All entries of a drawing share its list, so the list's address stands for the drawing.
    let drawing = (Arc::as_ptr(entries).addr(), view.commit());
    let placement = view
        .context
        .cached(drawing, || best_placement(entries, view))?;
    placement.place(&format!("{entry}/"))
}

fn best_placement(entries: &[String], view: &View) -> Option<Placement> {
    let label = top_label(entries);
    let below_label = &entries[usize::from(label.is_some())..];
    let is_name = |entry: &&String| {
        *entry != "." && !entry.contains(['<', '{', '*', '…']) && !entry.contains("...")
    };
    let sample: Vec<&String> = below_label
        .iter()
        .filter(is_name)
        .take(SAMPLE_SIZE)
        .collect();

    let placements = placements(label, view);
    let fits = placements
        .iter()
        .map(|placement| (placement, placement.fit(&sample, view)));
    // Reversed, so that the first of equals wins.
    let (best, fit) = fits.rev().max_by_key(|(_, fit)| fit.there)?;
    (fit.there > 0 && fit.there >= fit.missing).then(|| best.clone())
}

fn placements(label: Option<&str>, view: &View) -> Vec<Placement> {
    let mut placements: Vec<_> = view
        .bases()
        .map(|folder| Placement::new(folder, ""))
        .collect();
    if let Some(label) = label {
        let namesakes = view.with_tail(label.trim_start_matches("./").trim_matches('/'));
        let folders = namesakes
            .into_iter()
            .take(MAX_NAMESAKES)
            .chain(view.bases());
        placements.extend(folders.map(|folder| Placement::new(folder, label)));
    }
    placements
}

/// The top entry with its `/`, if all the others are inside it.
fn top_label(entries: &[String]) -> Option<&str> {
    let (top, others) = entries.split_first()?;
    let top = top.trim_end_matches('/');
    let label = others.first()?.get(..=top.len())?;
    let holds_all =
        label.strip_suffix('/') == Some(top) && others.iter().all(|entry| entry.starts_with(label));
    holds_all.then_some(label)
}
