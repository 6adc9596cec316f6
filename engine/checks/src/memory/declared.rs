//! A reference that the manifest itself names.

use truth_model::judgement::Judgement;
use truth_observe::Pending;
use truth_observe::history::{Item, ItemInFile, LostName};
use truth_observe::search::Term;
use truth_syntax::paths;

use super::edit::{self, Edit};
use super::presence::Gone;
use super::{MemoryKind, Presence, Reference, successor};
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
    fn with_successor(&self, gone: Gone, context: &Context) -> Result<Gone, Pending> {
        match self.reference.kind {
            MemoryKind::Path => self.with_new_place(gone, context),
            MemoryKind::Symbol | MemoryKind::Flag => self.with_new_name(gone, context),
            MemoryKind::Command => successor::with_renamed_task(gone, context),
        }
    }

    fn with_new_place(&self, mut gone: Gone, context: &Context) -> Result<Gone, Pending> {
        let (text, folder) = (&self.reference.text, &self.reference.scope.folder);
        let root = &context.project.root;
        let path = paths::resolve(folder, text);
        let Ok(place) = path.strip_prefix(root).map(paths::with_slashes) else {
            return Ok(gone);
        };
        let removals = context.history.removals.get(&())?.for_hint();
        let life = removals.of(&place).map(|(_, life)| life);
        let moved = successor::moved_to(&place, removals, context)?
            .for_hint()
            .clone();
        if let Some((new_place, life)) = moved.as_ref().zip(life) {
            let name = paths::relative(&root.join(new_place), folder);
            gone.help = Some(format!("moved to `{name}` {}", life.removed_in.when()));
        }
        let converted = life
            .map(|life| successor::converted_to(&place, life, context))
            .transpose()?;
        let new_place = match moved.or(converted.flatten()) {
            Some(new_place) => Some(new_place),
            None => successor::only_namesake(&place, life, context)?,
        };
        if let Some(new_place) = new_place.filter(|_| !text.starts_with(['/', '~'])) {
            let new = successor::in_style_of(text, &paths::relative(&root.join(new_place), folder));
            gone.edits.push(Edit::Path {
                old: text.clone(),
                new,
            });
        }
        Ok(gone)
    }

    fn with_new_name(&self, mut gone: Gone, context: &Context) -> Result<Gone, Pending> {
        let project = context.project;
        let term = match self.reference.term() {
            Term::Symbol { name, .. } => Term::definition_of(name),
            flag => flag,
        };
        let beside_claim = project
            .manifests
            .iter()
            .filter(|manifest| manifest.parent() == Some(&self.reference.scope.folder));
        let additions = context
            .history
            .additions
            .get_all(beside_claim.map(|manifest| paths::relative(manifest, &project.root)))?;
        let lost = LostName {
            cited_in: additions
                .iter()
                .find_map(|added| added.for_hint().first_with(term.word()))
                .cloned(),
            term,
            counts_tests: true,
        };
        if let Some(file) = context.history.former_homes.get(&lost)?.for_hint() {
            let declaration = ItemInFile {
                item: Item::Declared(lost.term),
                file: file.clone(),
            };
            gone.note_rename(
                &declaration,
                context
                    .history
                    .losses
                    .get(&declaration)?
                    .for_hint()
                    .as_ref(),
            );
        }
        Ok(gone)
    }
}
