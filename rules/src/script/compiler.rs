//! Compiles a script and all that it imports, so that no module is read while it runs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rhai::{AST, ASTNode, Dynamic, Engine, Expr, Scope, Stmt};
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::source_map::SourceMap;
use truth_model::span::Span;
use truth_model::words;
use truth_observe::io_error::ReadError;
use truth_syntax::paths;

use super::syntax_error;
use super::text::ScriptText;
use super::unit::{PARAMS, Unit};
use crate::sandbox;
use crate::world::ProjectFiles;

const MAX_IMPORT_DEPTH: usize = 16;

#[derive(Debug, thiserror::Error)]
enum ImportError {
    #[error("`import` takes a plain string")]
    NotAString,
    #[error("the module `{0}` is outside the project")]
    OutsideProject(String),
    #[error("the imports form a cycle: {0}")]
    Cycle(String),
    #[error("imports nest deeper than the limit of {MAX_IMPORT_DEPTH}")]
    TooDeep,
    #[error(transparent)]
    Unreadable(#[from] ReadError),
}

impl ImportError {
    fn at(self, span: Span) -> Box<Finding> {
        Box::new(Finding::new(Code::RuleInvalid, self.to_string()).at(span))
    }
}

struct Import {
    /// `None` if the script computes the module's name.
    written: Option<String>,
    span: Span,
}

enum Imported {
    /// The index of its unit.
    Compiled(usize),
    New(ScriptText),
}

pub struct Compiler<'a> {
    engine: Engine,
    files: &'a ProjectFiles,
    report_folder: &'a Path,
    sources: &'a mut SourceMap,
    units: Vec<Unit>,
    /// The names of the units that are being compiled. Each imports the next.
    importers: Vec<String>,
}

impl<'a> Compiler<'a> {
    pub fn new(
        files: &'a ProjectFiles,
        report_folder: &'a Path,
        sources: &'a mut SourceMap,
    ) -> Self {
        Self {
            engine: sandbox::parser(),
            files,
            report_folder,
            sources,
            units: Vec::new(),
            importers: Vec::new(),
        }
    }

    /// The script's own unit comes first. This stops at the first problem.
    pub fn compile(mut self, script: ScriptText) -> Result<Vec<Unit>, Box<Finding>> {
        self.add_unit(script)?;
        Ok(self.units)
    }

    /// Returns the index of the new unit.
    fn add_unit(&mut self, text: ScriptText) -> Result<usize, Box<Finding>> {
        let index = self.units.len();
        let mut ast = self.parse(&text)?;
        ast.set_source(index.to_string());
        let imports = imports_of(&ast, &text);

        self.importers.push(text.name.clone());
        self.units.push(Unit {
            text,
            ast,
            imports: HashMap::new(),
        });
        for Import { written, span } in imports {
            let written = written.ok_or_else(|| ImportError::NotAString.at(span))?;
            let imported = self
                .find_module(&written, index)
                .map_err(|error| error.at(span))?;
            let module = match imported {
                Imported::Compiled(module) => module,
                Imported::New(text) => self.add_unit(text)?,
            };
            self.units[index].imports.insert(written, module);
        }
        self.importers.pop();
        Ok(index)
    }

    fn parse(&self, text: &ScriptText) -> Result<AST, Box<Finding>> {
        let mut variables = Scope::new();
        variables.push(PARAMS, Dynamic::UNIT);
        let parsed = self.engine.compile_with_scope(&variables, &text.code);
        parsed.map_err(|error| Box::new(syntax_error::explain(&error, text)))
    }

    fn find_module(&mut self, written: &str, importer: usize) -> Result<Imported, ImportError> {
        let path = self.module_path(written, importer);
        if !self.files.is_inside(&path) {
            return Err(ImportError::OutsideProject(written.to_owned()));
        }
        let name = paths::relative(&path, self.report_folder);
        if let Some(cycle) = words::cycle(&self.importers, &name, String::clone) {
            return Err(ImportError::Cycle(cycle));
        }
        if self.importers.len() > MAX_IMPORT_DEPTH {
            return Err(ImportError::TooDeep);
        }
        if let Some(index) = self.units.iter().position(|unit| unit.text.name == name) {
            return Ok(Imported::Compiled(index));
        }
        let text = ScriptText::read(&self.files.workspace, &path, name, self.sources)?;
        Ok(Imported::New(text))
    }

    /// A module is looked for beside its importer, and then beside the root manifest.
    fn module_path(&self, written: &str, importer: usize) -> PathBuf {
        let file = format!("{}.rhai", written.trim_end_matches(".rhai"));
        let beside_importer = paths::normalize(&self.units[importer].text.folder.join(&file));
        let beside_manifest = paths::normalize(&self.report_folder.join(&file));
        let exists = |path| self.files.workspace.exists(path);
        if !exists(&beside_importer) && exists(&beside_manifest) {
            beside_manifest
        } else {
            beside_importer
        }
    }
}

fn imports_of(ast: &AST, text: &ScriptText) -> Vec<Import> {
    let mut imports = Vec::new();
    ast.walk(&mut |path| {
        if let Some(ASTNode::Stmt(Stmt::Import(import, position))) = path.last() {
            let (module, _alias) = &**import;
            let written = match module {
                Expr::StringConstant(name, _) => Some(name.to_string()),
                _ => None,
            };
            let span = text.word_span(*position).unwrap_or(Span::NOWHERE);
            imports.push(Import { written, span });
        }
        true
    });
    imports
}
