//! `[hook]` by itself. The hook needs it before every command, and cannot wait for the imports.

use truth_checks::claim::Kind;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_syntax::document::Table;

use crate::expand::expand;
use crate::notes::Notes;
use crate::options::{FILE_NAME, Options};
use crate::parse::parse;
use crate::sections::HOOK;
use crate::settings::{HookSettings, read_hook, read_section};
use crate::setup::Setup;

impl HookSettings {
    /// Reads them from the text of the manifest that `options` names. Problems in the manifest's
    /// other tables are left to a full load.
    pub fn read(text: String, options: &Options, kinds: &[Kind]) -> Result<Self, Box<Finding>> {
        let mut notes = Notes::default();
        let setup = Setup::new(options, kinds, options.locate().project, &mut notes);
        let mut settings = Self::default();
        if let Some(parsed) = parse(FILE_NAME, text, &setup, &mut notes) {
            let folder = setup.project.folder.clone();
            let written_keys = key_count(&parsed.sections);
            let mut sections = expand(parsed, folder, None, &setup, &mut notes).settings;
            // A key with a bad variable is dropped, which would switch it off without a word.
            let has_lost_key = key_count(&sections) < written_keys;
            notes
                .problems
                .retain(|problem| has_lost_key && problem.code == Code::ManifestVariable);
            settings = read_section(&mut sections, HOOK, read_hook, &mut notes);
        }
        match notes.problems.into_iter().next() {
            Some(problem) => Err(Box::new(problem)),
            None => Ok(settings),
        }
    }
}

fn key_count(sections: &Table) -> usize {
    sections.get(HOOK).map_or(0, |hook| hook.entries().count())
}
