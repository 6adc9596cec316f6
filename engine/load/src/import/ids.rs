//! Gives imported drafts their ids.
//!
//! Two documents may claim the same thing, as of two servers. One keeps the short id, and the other
//! gets its file as a prefix. Their names decide which, and not the order in which they are listed.

use std::collections::HashSet;
use std::path::PathBuf;

use truth_checks::claim::{Draft, Scope};
use truth_checks::route::Operation;
use truth_model::claim::ClaimId;

use super::detect;

pub struct DocumentDrafts {
    pub path: PathBuf,
    /// An id with no prefix is to get its manifest's.
    pub drafts: Vec<Draft>,
}

pub fn add_drafts(scope: &mut Scope, documents: Vec<DocumentDrafts>) {
    let as_listed: Vec<usize> = (0..documents.len()).collect();
    let mut by_rank = as_listed.clone();
    by_rank.sort_by_cached_key(|index| detect::rank(&documents[*index].path, &scope.folder));

    let has_prefix = !scope.prefix.is_empty();
    let (ids, (second_format, first_format)) = rayon::join(
        || assign(scope, &documents, &by_rank, false),
        || {
            let former = |order: &[usize], may_differ: bool| {
                let ids = may_differ.then(|| assign(scope, &documents, order, true));
                ids.into_iter().flatten()
            };
            (
                former(&by_rank, has_prefix),
                former(&as_listed, has_prefix || by_rank != as_listed),
            )
        },
    );
    let mut formers = [second_format, first_format];

    let drafts = documents.into_iter().flat_map(|document| document.drafts);
    for (draft, id) in drafts.zip(ids) {
        let former = formers.each_mut().map(|ids| ids.next().flatten());
        // A route in the manifest that replaces an imported one may still claim its schema.
        let own_id = || draft.id.clone().with_prefix(scope.prefix.clone());
        if id.is_none()
            && draft.hint.get::<Operation>().is_some()
            && let Some(written) = scope
                .drafts
                .get_mut(&own_id())
                .filter(|written| written.import.is_none())
        {
            written.hint = draft.hint.clone();
        }
        if let Some(id) = id {
            let former = former
                .each_ref()
                .map(|former| former.as_ref().unwrap_or(&id));
            let former_ids = (former != [&id; 2]).then(|| former.map(ClaimId::full));
            scope.drafts.insert(
                id.clone(),
                Draft {
                    id,
                    former_ids,
                    ..draft
                },
            );
        }
    }
}

/// Hands out ids, with the documents taking their turns in this order. A draft that is dropped gets
/// none. In stored baselines, a document's prefix may follow its manifest's: that is `is_doubled`.
fn assign(
    scope: &Scope,
    documents: &[DocumentDrafts],
    order: &[usize],
    is_doubled: bool,
) -> Vec<Option<ClaimId>> {
    let mut taken = HashSet::new();
    let mut ids = vec![Vec::new(); documents.len()];
    for &index in order {
        let document = &documents[index];
        let document_prefix = format!("{}:", scope.project.name(&document.path));
        let id_of = |Draft { id, .. }: &Draft| {
            let of_manifest = if id.prefix.is_empty() || is_doubled {
                scope.prefix.as_str()
            } else {
                ""
            };
            let short = id.clone().with_prefix([of_manifest, &id.prefix].concat());
            first_free_id(short, &document_prefix, scope, &mut taken)
        };
        ids[index] = document.drafts.iter().map(id_of).collect();
    }
    ids.into_iter().flatten().collect()
}

fn first_free_id(
    short: ClaimId,
    document_prefix: &str,
    scope: &Scope,
    taken: &mut HashSet<ClaimId>,
) -> Option<ClaimId> {
    let is_written_in_manifest = scope.drafts.contains_key(&short);
    if is_written_in_manifest {
        return None;
    }
    if taken.insert(short.clone()) {
        return Some(short);
    }
    let long = short.with_prefix(document_prefix);
    taken.insert(long.clone()).then_some(long)
}
