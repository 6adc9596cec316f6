//! How an agent loads an instruction file: what it imports with it, and what it never reads.

use std::path::{Path, PathBuf};

use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::source_map::SourceFile;
use truth_model::span::Span;
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::workspace::Project;
use truth_syntax::document::Syntax;
use truth_syntax::markdown::{Flaw, written_imports};
use truth_syntax::paths;

/// Codex reads the first of these in each folder, from the root down to where it works.
const CODEX_FILES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];
/// How many bytes it reads of them all, unless its settings say otherwise.
const CODEX_LIMIT: usize = 32 << 10;
const CODEX_LIMIT_KEY: &str = "project_doc_max_bytes";

#[derive(Default)]
pub struct Loading {
    /// The Markdown files of the project that the document imports.
    pub imports: Vec<PathBuf>,
    pub notes: Vec<(Span, Finding)>,
}

impl Loading {
    /// `named` is the path by which the agent finds the document, and `real` is where that leads.
    pub fn of(named: &Path, real: &Path, source: &SourceFile, project: &Project) -> Self {
        let mut loading = Self::default();
        loading.follow_imports(real, source, project);
        loading.notes.extend(codex_cut(named, source, project));
        loading
    }

    fn follow_imports(&mut self, document: &Path, source: &SourceFile, project: &Project) {
        for import in written_imports(&source.text) {
            let folders = document
                .parent()
                .into_iter()
                .chain([project.root.as_path()]);
            let mut places = folders.map(|folder| paths::normalize(&folder.join(&import.path)));
            let Some(file) = places
                .find(|place| place.starts_with(&project.root) && project.workspace.is_file(place))
            else {
                continue;
            };
            if let Some(flaw) = import.flaw {
                let span = Span::new(import.range.start, import.range.end).shifted(source.base);
                self.notes.push((span, flaw_note(&import.path, flaw)));
            }
            // An agent that passes over the import may still open the file that it names.
            if paths::is_markdown(&import.path) {
                self.imports.push(file);
            }
        }
    }
}

fn flaw_note(path: &str, flaw: Flaw) -> Finding {
    let (why, help) = match flaw {
        Flaw::Colon => (
            "a colon follows it",
            "put a space before the colon, or remove it",
        ),
        Flaw::Space => (
            "its path has a space",
            "rename the file so that its path has no space",
        ),
    };
    let message = format!("Claude Code does not import `{path}`, because {why}");
    Finding::new(Code::InstructionNotLoaded, message)
        .label("not imported")
        .help(help)
}

fn codex_cut(document: &Path, source: &SourceFile, project: &Project) -> Option<(Span, Finding)> {
    let workspace = &project.workspace;
    let file_in = |folder: &Path| {
        let mut files = CODEX_FILES.iter().map(|name| folder.join(name));
        files.find(|file| workspace.is_file(file))
    };
    if !CODEX_FILES.iter().any(|name| document.ends_with(name))
        || file_in(document.parent()?)? != document
    {
        return None;
    }
    let folders: Vec<&Path> = document
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(&project.root))
        .collect();
    let above = folders.iter().skip(1).filter_map(|folder| file_in(folder));
    let used: u64 = above
        .filter_map(|file| workspace.stat(&file).ok()?.size)
        .sum();
    let limit = folders
        .iter()
        .find_map(|folder| own_limit(folder, project))
        .unwrap_or(CODEX_LIMIT);
    let room = limit.saturating_sub(used as usize);

    let start = source.text.floor_char_boundary(room);
    let rest = source.text[start..].trim_start();
    let first_line = rest.lines().next()?;
    let start = source.text.len() - rest.len();
    let shared = if used > 0 {
        ", with the files above this one"
    } else {
        ""
    };
    let message = format!(
        "Codex never reads the last {} bytes of `{}`: it stops after {limit} bytes{shared}",
        rest.len(),
        source.name
    );
    let help = format!(
        "move details to files that this one links to, or raise `{CODEX_LIMIT_KEY}` in `.codex/config.toml`"
    );
    let note = Finding::new(Code::InstructionNotLoaded, message)
        .label("not read from here on")
        .help(help);
    Some((
        Span::new(start, start + first_line.len()).shifted(source.base),
        note,
    ))
}

/// Settings that cannot be read are reported where they are imported.
fn own_limit(folder: &Path, project: &Project) -> Option<usize> {
    let text = project
        .workspace
        .read_text(&folder.join(".codex/config.toml"), MANIFEST_LIMIT)
        .ok()?;
    Syntax::Toml
        .parse(&text, 0)
        .ok()?
        .get(CODEX_LIMIT_KEY)?
        .scalar()?
        .parse()
        .ok()
}
