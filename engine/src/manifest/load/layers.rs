//! What is laid over a manifest before it is read: its profile, and the variables from above.

use super::{Inherited, Loader, SETTINGS};
use crate::check::route::Server;
use crate::document::{Node, Table, Value};
use crate::import;
use crate::manifest::expand;
use crate::manifest::keys::unknown_key;
use crate::source::Span;

impl Loader<'_> {
    pub(super) fn apply_profile(&mut self, mut manifest: Table) -> Table {
        let profiles = self.section(&mut manifest, "profile");
        let mut merged = Node::table(manifest, Span::NOWHERE);
        for (name, node) in profiles {
            let mut profile = self.table_in(node, &format!("profile.{name}"));
            self.drop_unknown_sections(&mut profile, "a profile");
            if self.options.profile.as_ref() == Some(&name) {
                merged.merge(Node::table(self.unfold(profile), Span::NOWHERE));
            }
            self.found.profiles.insert(name);
        }
        self.table_in(merged, "")
    }

    pub(super) fn drop_unknown_sections(&mut self, manifest: &mut Table, what: &str) {
        let settings = SETTINGS
            .into_iter()
            .filter(|key| *key != "profile" || what != "a profile");
        let known: Vec<_> = self
            .kinds
            .iter()
            .map(|kind| kind.name)
            .chain(settings)
            .collect();
        let unknown = manifest.extract_if(.., |key, _| !known.contains(&key.as_str()));
        self.found
            .problems
            .extend(unknown.map(|(key, node)| unknown_key(&key, &node, what, &known)));
    }

    /// Writes each bare value out as a table, so that a profile merges with it key by key.
    pub(super) fn unfold(&self, mut manifest: Table) -> Table {
        let kinds = self.kinds.iter().map(|kind| (kind.name, kind.about));
        for (section, about) in
            kinds.chain([("server", &Server::ABOUT), ("import", &import::ABOUT)])
        {
            let entries = manifest
                .get_mut(section)
                .and_then(Node::as_table_mut)
                .into_iter()
                .flatten();
            for (_, node) in entries.filter(|(_, node)| node.as_table().is_none()) {
                *node = Node::table(
                    Table::from([(about.shorthand().to_owned(), node.clone())]),
                    node.span,
                );
            }
        }
        manifest
    }

    pub(super) fn vars(&mut self, own: Option<Node>, inherited: &Inherited) -> Table {
        let mut vars = inherited.vars.clone();
        vars.extend(
            own.map(|node| self.table_in(node, "vars"))
                .unwrap_or_default(),
        );
        for (name, text) in &self.options.vars {
            if let Some(node) = vars.get_mut(name) {
                let as_declared = match node.value {
                    Value::Int(_) => text.parse().ok().map(Value::Int),
                    Value::Bool(_) => text.parse().ok().map(Value::Bool),
                    Value::List(_) => Some(Value::List(
                        text.split(',')
                            .map(|it| Node::text(it, node.span))
                            .collect(),
                    )),
                    _ => None,
                };
                node.value = as_declared.unwrap_or_else(|| Value::Text(expand::escaped(text)));
            }
        }
        self.found.vars.extend(vars.keys().cloned());
        vars
    }
}
