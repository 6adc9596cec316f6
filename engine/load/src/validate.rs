//! Phase 4: every key is read as its type, and the drafts become claims.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use truth_checks::claim::{
    Claim, Draft, Keys, Scope, Support, SupportEntries, SupportEntry, unknown_key,
};
use truth_model::claim::ClaimId;
use truth_model::span::Span;
use truth_syntax::document::Table;

use crate::import::Imported;
use crate::notes::Notes;
use crate::settings::Settings;
use crate::setup::Setup;

pub type SupportTables = HashMap<&'static str, Arc<SupportEntries>>;

/// All that is left of one manifest is typed.
pub struct Validated {
    pub claims: Vec<Claim>,
    pub settings: Settings,
    /// Its own or its inherited tables, which the manifests that it includes inherit in turn.
    pub support: SupportTables,
}

pub fn validate(
    imported: Imported,
    inherited: &SupportTables,
    setup: &Setup,
    notes: &mut Notes,
) -> Validated {
    let mut scope = imported.scope;
    scope.support.clone_from(inherited);
    let mut claims_of_support = Vec::new();
    for (kind, support) in setup
        .kinds
        .iter()
        .filter_map(|kind| Some((kind, kind.support?)))
    {
        let own = imported.support.get(support.section);
        if let Some(entries) = own.filter(|entries| !entries.is_empty()) {
            let entries = read_support(support, entries, &scope, notes);
            claims_of_support.extend(
                entries
                    .iter()
                    .filter_map(|(name, entry)| Draft::claim_of_support(kind, name, entry, &scope)),
            );
            scope.support.insert(support.section, Arc::new(entries));
        }
    }
    check_default_keys(&scope, setup, notes);
    let mut claims = read_claims(&scope, &imported.damaged, setup, notes);
    claims.append(&mut claims_of_support);
    Validated {
        claims,
        settings: Settings::read(imported.settings, &scope.folder, notes),
        support: scope.support,
    }
}

fn read_support(
    support: &Support,
    entries: &Table,
    scope: &Scope,
    notes: &mut Notes,
) -> SupportEntries {
    let mut read = SupportEntries::new();
    for (name, node) in entries {
        let mut keys = Keys::new(support.what, node.as_table());
        let value = (support.read)(&mut keys, node.span, scope);
        let unset = keys.finish(&mut notes.problems);
        read.insert(name.clone(), SupportEntry { value, unset });
    }
    read
}

/// A misspelt default is reported even if no claim inherits it.
fn check_default_keys(scope: &Scope, setup: &Setup, notes: &mut Notes) {
    for kind in setup.kinds {
        let Some(defaults) = scope.defaults.get(kind.name) else {
            continue;
        };
        let mut keys = Keys::empty();
        Draft::ask_for_every_key(kind, scope, &mut keys);
        let known: Vec<&str> = keys.schemas().map(|(key, _)| key).collect();
        for (key, node) in defaults.entries() {
            if !known.contains(&key.as_str()) {
                notes
                    .problems
                    .push(unknown_key(key, node, &kind.describe(), true, &known));
            }
        }
    }
}

fn read_claims(
    scope: &Scope,
    damaged: &HashSet<ClaimId>,
    setup: &Setup,
    notes: &mut Notes,
) -> Vec<Claim> {
    let mut drafts: Vec<&Draft> = scope.drafts.values().collect();
    drafts.sort_by_key(|draft| position_in_manifest(draft));

    let mut claims = Vec::with_capacity(drafts.len());
    for draft in drafts {
        if let Some(claim) = draft.to_prepared_claim(scope, &mut notes.problems) {
            claims.push(claim);
            continue;
        }
        let Some(kind) = setup.kind(draft.id.kind) else {
            continue;
        };
        let mut problems = Vec::new();
        claims.extend(draft.to_claim(kind, scope, &mut notes.sources, &mut problems));
        // A key that was dropped for its bad variable is not also reported as missing.
        if damaged.contains(&draft.id) {
            problems.retain(|problem| problem.span != draft.subject.span);
        }
        notes.problems.extend(problems);
    }
    claims
}

/// An imported claim stands where its import does. One from the command line stands last.
fn position_in_manifest(draft: &Draft) -> usize {
    match draft.import.as_ref().map(|import| import.span) {
        Some(Span::NOWHERE) => usize::MAX,
        Some(import) => import.start,
        None => draft.subject.span.start,
    }
}
