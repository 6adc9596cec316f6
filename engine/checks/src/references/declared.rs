//! A reference that the manifest itself names. It is a claim whatever history shows, and history
//! only says what became of it.

use std::path::Path;

use truth_model::judgement::Judgement;
use truth_observe::Pending;
use truth_observe::history::{Cited, CitingDocument, CommitId, Item, Keyed};
use truth_observe::search::Term;
use truth_syntax::paths;
use truth_syntax::tasks::parse_line;

use super::edit::{self, Edit, in_style_of};
use super::gather::held_while_line_stood;
use super::presence::Gone;
use super::target::{Fit, Resolution, deletion_of};
use super::view::View;
use super::{MemoryKind, Presence, Reference};
use crate::claim::{Check, Context, Setting};

pub struct MemoryClaim {
    pub name: Setting<String>,
    pub reference: Reference,
    pub exists: bool,
}

impl Check for MemoryClaim {
    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let mut new_text = None;
        let presence = match self.reference.look(context)? {
            // A name from the environment is neither shown nor written.
            Presence::Gone(gone) if self.exists && self.name.hidden_as().is_none() => {
                let gone = self.with_successor(gone, context)?;
                new_text = edit::apply(&gone.edits, &self.reference.text);
                Presence::Gone(gone)
            }
            presence
                if self.name.hidden_as().is_some() && self.reference.kind == MemoryKind::Path =>
            {
                presence.without_paths()
            }
            presence => presence,
        };
        let mut finding = presence.finding(&self.name.to_string(), self.exists);
        if let Some(new_text) = new_text.filter(|text| !text.contains(['"', '\'', '\\', '$'])) {
            finding = finding.map(|finding| {
                finding.replace_within(self.name.span, &self.reference.text, new_text)
            });
        }
        Ok(presence.evidence().with(finding))
    }
}

impl MemoryClaim {
    fn with_successor(&self, mut gone: Gone, context: &Context) -> Result<Gone, Pending> {
        let (text, folder) = (&self.reference.text, &self.reference.scope.folder);
        let root = &context.project.root;
        let Some(item) = self.item(&gone) else {
            return Ok(gone);
        };
        let place = paths::relative(&paths::resolve(folder, text), root);
        let resolve = |view: &View| match item {
            Item::Path => Ok(Resolution::among(
                view.has(&place).then_some(&*place),
                Fit::Exact,
            )),
            _ => Ok(Resolution::among(
                view.declaring(item.clone())?.for_hint().iter().copied(),
                Fit::Exact,
            )),
        };
        // A claim may be older than its manifest, so it counts as a note of any age.
        let cited = Cited {
            text: text.clone(),
            line_key: 0,
            words_key: None,
        };
        let note = CitingDocument {
            path: None,
            cited: Keyed::new(vec![cited]),
            is_generated: false,
        };
        let today = View {
            context,
            tree: context.files.tree.get(&())?,
            document: "",
            past: None,
        };
        let (held, _) = held_while_line_stood(&resolve, &note, 0, &today)?;
        let deletion = deletion_of(held.first(), item.clone())?;
        if item != Item::Path {
            gone.note_rename(item.name(), deletion);
        } else if let Some((new, commit)) = deletion.and_then(|deletion| {
            Some((
                deletion.successor.as_ref().filter(|new| !new.is_guess)?,
                deletion.commit,
            ))
        }) {
            let name = paths::relative(&root.join(&new.path), folder);
            gone.help = Some(format!("moved to `{name}` {}", CommitId::when(commit)));
            let edit = Edit::Path {
                old: text.clone(),
                new: in_style_of(text, &name),
            };
            gone.edits
                .extend((Path::new(text).is_relative() && !text.starts_with('~')).then_some(edit));
        }
        Ok(gone)
    }

    /// What history knows it as.
    fn item(&self, gone: &Gone) -> Option<Item> {
        Some(match (self.reference.kind, self.reference.term()) {
            (MemoryKind::Path, _) => Item::Path,
            (MemoryKind::Command, _) => {
                let name = gone.lacks_task.clone()?;
                let mut invocations = parse_line(&self.reference.text).into_iter();
                Item::Task(
                    invocations
                        .find(|invocation| invocation.names.contains(&name))?
                        .tool,
                    name,
                )
            }
            (_, Term::Symbol { name, .. }) => Item::Declared(Term::definition_of(name)),
            (_, flag) => Item::Declared(flag),
        })
    }
}
