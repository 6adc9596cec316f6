//! From a manifest's tables to claims, with the servers and defaults that they share.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Found, Inherited, Loader};
use crate::check::route::Server;
use crate::code::Code;
use crate::document::{Node, Table};
use crate::finding::Finding;
use crate::manifest::Keys;
use crate::manifest::draft::{self, Draft, Scope};
use crate::manifest::expand::Variables;
use crate::manifest::keys::unknown_key;
use crate::source::Span;

impl Loader<'_> {
    /// The claims in the order written, and the ids of those that lost a key to a bad variable.
    pub(super) fn drafts(
        &mut self,
        manifest: &mut Table,
        prefix: &str,
        variables: &mut Variables,
    ) -> (IndexMap<String, Draft>, HashSet<String>) {
        let (mut drafts, mut broken) = (Vec::new(), HashSet::new());
        for kind in self.kinds {
            for (key, mut node) in self.section(manifest, kind.name) {
                let mut draft = Draft {
                    prefix: prefix.to_owned(),
                    ..Draft::new(kind.name, key, node.span)
                };
                let whole = variables.expand(&mut draft.subject, None)
                    & variables.expand(&mut node, kind.verbatim);
                draft.key = draft.subject.scalar().unwrap_or(draft.key);
                draft.keys = self.table_in(node, kind.name);
                if !whole {
                    broken.insert(draft.id());
                }
                drafts.push(draft);
            }
        }
        drafts.sort_by_key(|draft| draft.subject.span.start);
        let mut by_id = IndexMap::with_capacity(drafts.len());
        for draft in drafts {
            if let Some(first) = by_id.insert(draft.id(), draft) {
                self.claimed_twice(&first.id(), first.subject.span);
            }
        }
        (by_id, broken)
    }

    pub(super) fn claimed_twice(&mut self, id: &str, span: Span) {
        self.invalid(
            span,
            format!("`{id}` is claimed twice"),
            "give one of them another key, and a `subject`",
        );
    }

    pub(super) fn servers(
        &mut self,
        manifest: &mut Table,
        folder: &Path,
        inherited: &Inherited,
    ) -> IndexMap<String, Arc<Server>> {
        let mut tables = self.section(manifest, "server");
        if let Some(url) = self
            .options
            .base_url
            .as_ref()
            .filter(|_| inherited.servers.is_empty() || !tables.is_empty())
        {
            if tables.len() > 1 {
                let message = format!(
                    "--base-url is ambiguous: there are {} servers",
                    tables.len()
                );
                let help = "put each URL in [vars] and set it with --var";
                self.found.problems.push(
                    Finding::new(Code::Usage, message)
                        .at(tables[1].span)
                        .help(help),
                );
            }
            let url = Node::table(
                Table::from([("url".to_owned(), Node::text(url, Span::NOWHERE))]),
                Span::NOWHERE,
            );
            match tables.first_mut() {
                Some((_, server)) => server.merge(url),
                None => drop(tables.insert("default".to_owned(), url)),
            }
        }
        if tables.is_empty() {
            return inherited.servers.clone();
        }
        let read = |(name, node): (String, Node)| {
            let mut keys = Keys::new("a server", node.as_table());
            let mut server = Server::read(&mut keys, node.span, folder);
            server.unset = keys.finish(&mut self.found.problems);
            (name, Arc::new(server))
        };
        tables.into_iter().map(read).collect()
    }

    pub(super) fn defaults(
        &mut self,
        manifest: &mut Table,
        scope: &Scope,
        variables: &mut Variables,
    ) -> Table {
        let names: Vec<_> = self.kinds.iter().map(|kind| kind.name).collect();
        let mut defaults = Table::new();
        for (name, mut node) in self.section(manifest, "defaults") {
            let Some(kind) = self.kinds.iter().find(|kind| kind.name == name) else {
                self.found
                    .problems
                    .push(unknown_key(&name, &node, "[defaults]", &names));
                continue;
            };
            variables.expand(&mut node, kind.verbatim);
            let span = node.span;
            let table = self.table_in(node, &format!("defaults.{name}"));
            let mut keys = Keys::new("", []);
            draft::take_every_key(kind, scope, &mut keys);
            let known: Vec<_> = keys.shapes().map(|(key, _)| key).collect();
            let unknown = table
                .iter()
                .filter(|(key, _)| !known.contains(&key.as_str()));
            self.found.problems.extend(
                unknown.map(|(key, it)| unknown_key(key, it, &draft::describe(kind), &known)),
            );
            defaults.insert(name, Node::table(table, span));
        }
        defaults
    }

    pub(super) fn claims(&mut self, scope: &Scope, broken: &HashSet<String>) {
        let Found {
            sources,
            problems,
            claims,
            ..
        } = &mut self.found;
        let mut drafts: Vec<_> = scope.drafts.iter().collect();
        // Imported claims stand where their import does.
        drafts.sort_by_key(
            |(_, draft)| match draft.import.as_ref().map(|import| import.span) {
                Some(Span::NOWHERE) => usize::MAX,
                Some(span) => span.start,
                None => draft.subject.span.start,
            },
        );
        for (id, draft) in drafts {
            let Some(kind) = self.kinds.iter().find(|kind| kind.name == draft.kind) else {
                continue;
            };
            let mut own = Vec::new();
            claims.extend(draft.to_claim(kind, scope, sources, &mut own));
            // A key that was dropped is not also missing.
            problems.extend(
                own.into_iter()
                    .filter(|it| !(it.span == draft.subject.span && broken.contains(id))),
            );
        }
    }
}
