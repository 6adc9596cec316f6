//! One entry of `[import]`, or what stands for one on the command line.

use std::path::PathBuf;
use std::sync::Arc;

use truth_checks::claim::{Keys, Scope, Setting};
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::span::Span;
use truth_syntax::document::{Node, Table};

use super::format::Format;
use crate::notes::Notes;
use crate::sections::ABOUT_IMPORT;

pub struct Import {
    /// Files and folders.
    pub paths: Vec<PathBuf>,
    pub keys: ImportKeys,
    /// The entry's place, and its other keys, which go to each imported claim.
    pub entry: Arc<Node>,
}

#[derive(Default)]
pub struct ImportKeys {
    pub(super) format: Option<Format>,
    pub(super) except: Vec<Setting<String>>,
}

impl ImportKeys {
    pub fn read(keys: &mut Keys) -> Self {
        Self {
            format: keys.plain("format"),
            except: keys
                .list("except")
                .map(Setting::into_value)
                .unwrap_or_default(),
        }
    }
}

impl Import {
    pub fn unwritten(path: PathBuf, claim_keys: Table) -> Self {
        Self {
            paths: vec![path],
            keys: ImportKeys::default(),
            entry: Arc::new(Node::table(claim_keys, Span::NOWHERE)),
        }
    }

    /// Returns `None` if a problem leaves it unclear what to read.
    pub fn written(
        pattern: &str,
        mut entry: Node,
        scope: &Scope,
        notes: &mut Notes,
    ) -> Option<Self> {
        let own_table = take_own_keys(&mut entry);
        let mut own_keys = Keys::new("an import", [&own_table]);
        let keys = ImportKeys::read(&mut own_keys);
        let glob = own_keys.glob(&Setting::new(pattern.to_owned(), entry.span), &scope.folder);
        let has_bad_format = own_keys.has("format") && keys.format.is_none();
        own_keys.finish_strictly(&mut notes.problems);
        let glob = glob.filter(|_| !has_bad_format)?;

        let workspace = &scope.project.workspace;
        let is_plain_path = glob.pattern.is_empty() || workspace.exists(&glob.literal);
        let paths = if is_plain_path {
            Some(vec![glob.literal])
        } else {
            notes.files_matching(&glob, &scope.project, entry.span)
        };
        if paths.is_none() {
            let problem = Finding::new(Code::ImportInvalid, format!("`{pattern}` matches no file"))
                .at(entry.span)
                .help("correct it: the path is relative to this manifest");
            notes.problems.push(problem);
        }
        Some(Self {
            paths: paths.unwrap_or_default(),
            keys,
            entry: Arc::new(entry),
        })
    }
}

fn take_own_keys(entry: &mut Node) -> Table {
    let is_own = |key: &str| ABOUT_IMPORT.keys.iter().any(|(own, _)| *own == key);
    match entry.as_table_mut() {
        Some(table) => table.extract_if(.., |key, _| is_own(key)).collect(),
        None => Table::new(),
    }
}
