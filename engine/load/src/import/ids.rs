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
    /// Their ids' prefixes are relative to the manifest.
    pub drafts: Vec<Draft>,
}

/// For each document, an id for each of its drafts, or `None` for a draft that is dropped.
type Ids = Vec<Vec<Option<ClaimId>>>;

pub fn add_drafts(scope: &mut Scope, documents: Vec<DocumentDrafts>) {
    let as_listed: Vec<usize> = (0..documents.len()).collect();
    let mut by_rank = as_listed.clone();
    by_rank.sort_by_cached_key(|index| detect::rank(&documents[*index].path, &scope.folder));

    let ids = assign(scope, &documents, &by_rank).into_iter().flatten();
    let former_ids = if by_rank == as_listed {
        Ids::new()
    } else {
        assign(scope, &documents, &as_listed)
    };
    let mut former_ids = former_ids.into_iter().flatten();

    let drafts = documents.into_iter().flat_map(|document| document.drafts);
    for (draft, id) in drafts.zip(ids) {
        let former_id = former_ids.next().flatten();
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
            let former_id = former_id
                .filter(|former| *former != id)
                .map(|former| former.full());
            scope.drafts.insert(
                id.clone(),
                Draft {
                    id,
                    former_id,
                    ..draft
                },
            );
        }
    }
}

/// Hands out ids, with the documents taking their turns in this order.
fn assign(scope: &Scope, documents: &[DocumentDrafts], order: &[usize]) -> Ids {
    let mut taken = HashSet::new();
    let mut ids = vec![Vec::new(); documents.len()];
    for &index in order {
        let document = &documents[index];
        let document_prefix = format!("{}:", scope.project.name(&document.path));
        let id_of = |draft: &Draft| first_free_id(&draft.id, &document_prefix, scope, &mut taken);
        ids[index] = document.drafts.iter().map(id_of).collect();
    }
    ids
}

fn first_free_id(
    id: &ClaimId,
    document_prefix: &str,
    scope: &Scope,
    taken: &mut HashSet<ClaimId>,
) -> Option<ClaimId> {
    let short = id
        .clone()
        .with_prefix([scope.prefix.as_str(), &id.prefix].concat());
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
