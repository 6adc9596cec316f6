//! A line number, or a range of lines.

use std::ops::RangeInclusive;
use std::sync::Arc;

use truth_model::words;
use truth_observe::history::{CommitId, Role};
use truth_syntax::line_map::LineMap;
use truth_syntax::markdown::Wording;

use super::path::CitedPath;
use crate::references::citation::DocumentKind;
use crate::references::decide::Clues;
use crate::references::edit::Edit;
use crate::references::gather::last_held;
use crate::references::look::Look;
use crate::references::presence::Gone;
use crate::references::target::{Fit, Found, Held, Resolution, Target};
use crate::references::view::View;

pub struct Lines<'a> {
    pub file: &'a CitedPath<'a>,
    pub lines: &'a RangeInclusive<usize>,
}

impl Lines<'_> {
    fn today(&self) -> &View<'_> {
        self.file.citing.today
    }

    /// From the file at that commit to this file of today.
    fn map(&self, held: &Held, file: &str) -> Look<Option<Arc<LineMap>>> {
        let (old_text, text) = (held.view.text(held.file()), self.today().text(file));
        let between = |(old, new): (&str, &str)| {
            held.view
                .parsed(old, new.as_ptr().addr(), || LineMap::between(old, new))
        };
        Ok(old_text?.zip(text?).map(between))
    }

    /// The lines that these became, if both ends were kept as they were.
    fn renumbered(&self, map: &LineMap, held: &Held) -> Option<RangeInclusive<usize>> {
        // Someone has chosen this number since, and may have meant another line.
        let is_replaced = replaced_number(&held.view).is_some();
        let (first, last) = (map.kept(*self.lines.start())?, map.kept(*self.lines.end())?);
        (first <= last && !is_replaced).then_some(first..=last)
    }

    /// The new numbers in a file that has moved. If the lines are gone, no edit is left.
    pub fn follow_move(&self, gone: &mut Gone, position: usize) -> Look<Option<Edit>> {
        let held = last_held(self, self.file.citing, position)?;
        let Some((held, file)) = held.zip(gone.moved_to.as_ref()) else {
            return Ok(None);
        };
        let map = self.map(&held, file)?;
        let now = map.and_then(|map| self.renumbered(&map, &held));
        if now.is_none() {
            gone.edits.clear();
        }
        Ok(now.filter(|now| now != self.lines).map(Edit::Lines))
    }

    fn file_and_length(&self, view: &View) -> Look<Option<(String, usize)>> {
        let file = match self.file.resolve(view)? {
            Resolution::Found(found) if view.files_under(&found.files[0]).next().is_none() => {
                found.files[0].clone()
            }
            _ => return Ok(None),
        };
        let length = |text| *view.parsed(text, "length", || str::lines(text).count());
        Ok(view.text(&file)?.map(|text| (file, length(text))))
    }

    /// Whether the file was saved after the document, so that a number which is not committed may
    /// be older than the file.
    fn is_saved_later(&self, file: &str) -> Look<bool> {
        let context = self.today().context;
        let paths = [
            context.project.root.join(file),
            self.file.citing.document.path.clone(),
        ];
        let infos = context.files.paths.get_all(paths)?;
        let modified = |nth: usize| infos[nth].for_hint()?.as_ref()?.modified;
        Ok(modified(0)
            .zip(modified(1))
            .is_some_and(|(file, document)| file >= document))
    }

    /// Editors show an empty line after the last, so a range may well end on it.
    fn is_past(&self, length: usize) -> bool {
        *self.lines.start() > length || *self.lines.end() > length + 1
    }
}

impl Target for Lines<'_> {
    fn resolve(&self, view: &View) -> Look<Resolution> {
        // A number means the line that had it when it was written, and no later one.
        if replaced_number(view).is_some() {
            return self.file.resolve(view);
        }
        if view
            .past
            .as_ref()
            .is_some_and(|past| past.role != Role::WroteLine)
        {
            return Ok(Resolution::Missing);
        }
        Ok(match self.file_and_length(view)? {
            Some((_, length)) if self.is_past(length) => Resolution::Missing,
            Some((file, _)) => Resolution::at(file, Fit::Likely),
            None => self.file.resolve(view)?,
        })
    }

    fn clues(&self, _: Option<&Held>) -> Look<Clues> {
        Ok(Clues {
            is_followed: self.file.is_link(),
            is_in_real_folder: self.file.citing.kind() == DocumentKind::Instructions,
            ..Clues::default()
        })
    }

    fn means_the_same(&self, held: &Held, now: &Found) -> Look<bool> {
        let first = *self.lines.start();
        let map = self.map(held, &now.files[0])?;
        // A corrected number still means the line of the one that it replaced.
        if let Some(replaced) = replaced_number(&held.view) {
            let meant = map.and_then(|map| map.kept(replaced));
            let has_moved_on = meant.is_some_and(|meant| meant != first && meant != replaced);
            return Ok(!(has_moved_on && self.is_saved_later(&now.files[0])?));
        }
        let is_meant = |map: &Arc<LineMap>| {
            self.file.citing.mention.wording != Wording::Example && map.is_distinctive(first)
        };
        Ok(map
            .filter(is_meant)
            .is_none_or(|map| map.kept_or_edited(first) == Some(first)))
    }

    fn describe(&self, held: Option<&Held>) -> Look<Gone> {
        let (file, length) = self.file_and_length(self.today())?.unwrap_or_default();
        let name = self.today().name(&file);
        let map = held.map(|held| self.map(held, &file)).transpose()?;
        let map = map.flatten();
        let first = held
            .and_then(|held| replaced_number(&held.view))
            .unwrap_or(*self.lines.start());
        let now = map.as_ref().and_then(|map| map.kept_or_edited(first));
        let now = now.filter(|now| now != self.lines.start());
        let help = match now {
            Some(now) => format!("that line is now at `{name}:{now}`"),
            None => "correct the number, or name the function in its place".to_owned(),
        };
        let mut gone = match held.and_then(|held| held.view.commit()) {
            Some(commit) if now.is_some() || !self.is_past(length) => {
                let predicate = format!(
                    "points at another line than it did {}",
                    CommitId::when(Some(commit))
                );
                Gone::new(
                    predicate,
                    if now.is_some() {
                        "the line has moved"
                    } else {
                        "the line is gone"
                    },
                    Some(help),
                )
            }
            _ => {
                let predicate = format!(
                    "is past the end: `{name}` has {}",
                    words::count(length, "line")
                );
                Gone::new(predicate, "no such line", Some(help))
            }
        };
        let now = map
            .zip(held)
            .and_then(|(map, held)| self.renumbered(&map, held));
        gone.edits.extend(now.map(Edit::Lines));
        Ok(gone)
    }
}

/// The number that the document had at that commit, if today's is not committed.
fn replaced_number(view: &View) -> Option<usize> {
    match view.past.as_ref()?.role {
        Role::WroteNumber(number) => Some(number),
        _ => None,
    }
}
