//! `[hook]` by itself. The hook needs it before every command, and cannot wait for the imports.

use truth_checks::claim::Kind;
use truth_model::finding::Finding;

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
            let mut sections = expand(parsed, folder, None, &setup, &mut notes).settings;
            notes.problems.clear();
            settings = read_section(&mut sections, HOOK, read_hook, &mut notes);
        }
        match notes.problems.into_iter().next() {
            Some(problem) => Err(Box::new(problem)),
            None => Ok(settings),
        }
    }
}
