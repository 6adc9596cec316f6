//! A compiled script with the modules that it imports, and the way from its positions to places in files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rhai::{
    AST, ASTNode, CallFnOptions, Dynamic, Expr, Map, ParseErrorType, Position, Scope, Stmt,
};
use truth_engine::code::Code;
use truth_engine::document::Node;
use truth_engine::finding::Finding;
use truth_engine::source::{Quote, SourceMap, Span};
use truth_engine::{file, paths, words};

use crate::world::Files;
use crate::{lint, sandbox};

const DEEPEST_IMPORT: usize = 16;

/// The text of one script or module.
pub struct Text {
    pub name: String,
    pub text: String,
    /// The address of its first byte.
    base: usize,
    /// For a string in a manifest: that string as written, from its first byte, and whether it has escapes.
    written: Option<(String, bool)>,
    /// Where its imports start from.
    folder: PathBuf,
}

impl Text {
    pub fn added(name: String, text: String, folder: &Path, sources: &mut SourceMap) -> Self {
        let base = sources
            .add(name.clone(), text.clone(), Quote::WithContext)
            .base;
        Self {
            name,
            text,
            base,
            written: None,
            folder: folder.to_owned(),
        }
    }

    pub fn file(path: &Path, name: String, sources: &mut SourceMap) -> Result<Self, String> {
        let text = file::read_text(path, file::MANIFEST_LIMIT)
            .map_err(|error| file::cannot_read(&name, &error))?;
        Ok(Self::added(
            name,
            text,
            path.parent().unwrap_or(path),
            sources,
        ))
    }

    pub fn inline(text: String, node: &Node, folder: &Path, sources: &SourceMap) -> Self {
        let whole = sources.text(Span::new(node.value_start, node.span.end));
        let body = match whole.get(..3) {
            Some("'''" | "\"\"\"") => whole[3..]
                .strip_prefix("\r\n")
                .or(whole[3..].strip_prefix('\n'))
                .unwrap_or(&whole[3..]),
            _ => whole.get(1..).unwrap_or_default(),
        };
        let base = node.value_start + whole.len() - body.len();
        Self {
            name: String::new(),
            text,
            base,
            written: Some((body.to_owned(), whole.starts_with('"'))),
            folder: folder.to_owned(),
        }
    }

    pub fn is_inline(&self) -> bool {
        self.written.is_some()
    }

    pub fn offset(&self, position: Position) -> Option<usize> {
        let line_start: usize = self
            .text
            .split_inclusive('\n')
            .take(position.line()? - 1)
            .map(str::len)
            .sum();
        let column = self.text[line_start..]
            .chars()
            .take(position.position().unwrap_or(1) - 1)
            .map(char::len_utf8)
            .sum::<usize>();
        Some(line_start + column)
    }

    /// The word at a position.
    pub fn span(&self, position: Position) -> Option<Span> {
        let start = self.offset(position)?;
        let word = self.text[start..]
            .find(|char: char| !char.is_alphanumeric() && char != '_')
            .unwrap_or(self.text.len() - start);
        let start = self.base + self.as_written(start);
        Some(Span::new(start, start + word.max(1)))
    }

    /// An offset in the string's value, as an offset in the string as it is written.
    fn as_written(&self, offset: usize) -> usize {
        let Some((written, escapes)) = &self.written else {
            return offset;
        };
        let mut rest = written.as_str();
        for wanted in self.text[..offset].chars() {
            while let Some(folded) = rest
                .strip_prefix('\\')
                .filter(|it| *escapes && it.starts_with(char::is_whitespace))
            {
                rest = folded.trim_start();
            }
            let length = match rest.as_bytes() {
                [b'\\', b'u', ..] if *escapes => 6,
                [b'\\', b'U', ..] if *escapes => 10,
                [b'\\', b'x', ..] if *escapes => 4,
                [b'\\', ..] if *escapes => 2,
                [b'\r', b'\n', ..] if wanted == '\n' => 2,
                _ => wanted.len_utf8(),
            };
            rest = rest.get(length..).unwrap_or_default();
        }
        written.len() - rest.len()
    }
}

pub struct Unit {
    pub text: Text,
    pub ast: AST,
    /// The units that its `import`s name.
    pub imports: HashMap<String, usize>,
}

pub struct Script {
    /// The script itself, then its modules.
    pub units: Vec<Unit>,
    /// What its `defaults()` returns, if it has one.
    pub defaults: Option<Map>,
}

impl Script {
    /// Compiles a script, and finds all that can be found wrong with it before it runs.
    pub fn compile(
        text: Text,
        files: &Files,
        report_folder: &Path,
        sources: &mut SourceMap,
    ) -> Result<Arc<Self>, Vec<Finding>> {
        sandbox::warm_up();
        let compiled = sandbox::on_own_stack(|| {
            let mut compiler = Compiler {
                engine: sandbox::parser(),
                files,
                report_folder,
                sources,
                units: Vec::new(),
                chain: Vec::new(),
            };
            compiler.add(text).map_err(|problem| vec![*problem])?;
            let mut script = Script {
                units: compiler.units,
                defaults: None,
            };
            script.defaults = script.read_defaults().map_err(|problem| vec![*problem])?;
            let problems = lint::problems(&script);
            if problems.is_empty() {
                Ok(Arc::new(script))
            } else {
                Err(problems)
            }
        });
        compiled.unwrap_or_else(|why| Err(vec![Finding::new(Code::RuleInvalid, why)]))
    }

    fn read_defaults(&self) -> Result<Option<Map>, Box<Finding>> {
        let Unit { text, ast, .. } = &self.units[0];
        if !ast
            .iter_functions()
            .any(|function| function.name == "defaults" && function.params.is_empty())
        {
            return Ok(None);
        }
        let mut engine = sandbox::engine();
        sandbox::start_clock(&mut engine);
        let defaults = engine.call_fn_with_options(
            CallFnOptions::new().eval_ast(false),
            &mut Scope::new(),
            ast,
            "defaults",
            (),
        );
        let start = text.base + text.as_written(text.text.find("fn defaults").unwrap_or(0));
        defaults.map(Some).map_err(|_| {
            let problem = Finding::new(
                Code::RuleInvalid,
                "`defaults()` must return a map of plain values",
            );
            Box::new(
                problem
                    .at(Span::new(start, start + "fn defaults".len()))
                    .help("write `fn defaults() { #{ files: [\"*.json\"] } }`"),
            )
        })
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.units.iter().any(|unit| unit.text.text.contains(word))
    }

    /// The `//!` lines at its top.
    pub fn description(&self) -> String {
        let lines = self.units[0]
            .text
            .text
            .lines()
            .map_while(|line| line.strip_prefix("//!"));
        lines.map(str::trim).collect::<Vec<_>>().join(" ")
    }
}

struct Compiler<'a> {
    engine: rhai::Engine,
    files: &'a Files,
    report_folder: &'a Path,
    sources: &'a mut SourceMap,
    units: Vec<Unit>,
    /// The names of the units that are being compiled.
    chain: Vec<String>,
}

impl Compiler<'_> {
    fn add(&mut self, text: Text) -> Result<usize, Box<Finding>> {
        let mut known = Scope::new();
        known.push("params", Dynamic::UNIT);
        let mut ast = self
            .engine
            .compile_with_scope(&known, &text.text)
            .map_err(|error| syntax_error(&error, &text))?;
        let index = self.units.len();
        ast.set_source(index.to_string());
        let mut imports = Vec::new();
        ast.walk(&mut |path| {
            if let Some(ASTNode::Stmt(Stmt::Import(import, position))) = path.last() {
                let name = if let Expr::StringConstant(name, _) = &import.0 {
                    Some(name.to_string())
                } else {
                    None
                };
                imports.push((name, text.span(*position).unwrap_or_default()));
            }
            true
        });
        self.chain.push(text.name.clone());
        self.units.push(Unit {
            text,
            ast,
            imports: HashMap::new(),
        });
        for (name, span) in imports {
            let refuse = |why: String| Box::new(Finding::new(Code::RuleInvalid, why).at(span));
            let name = name.ok_or_else(|| refuse("`import` takes a plain string".to_owned()))?;
            let module = match self.module(&name, index).map_err(refuse)? {
                Ok(compiled) => compiled,
                Err(text) => self.add(text)?,
            };
            self.units[index].imports.insert(name, module);
        }
        self.chain.pop();
        Ok(index)
    }

    /// The unit that an import names, or its text if it is not compiled yet.
    fn module(&mut self, written: &str, importer: usize) -> Result<Result<usize, Text>, String> {
        let file = format!("{}.rhai", written.trim_end_matches(".rhai"));
        let candidates = [&self.units[importer].text.folder, self.report_folder]
            .map(|folder| paths::normalize(&folder.join(&file)));
        let path = candidates
            .iter()
            .find(|path| path.exists())
            .unwrap_or(&candidates[0]);
        if !self.files.is_inside(path) {
            return Err(format!("the module `{written}` is outside the project"));
        }
        let name = paths::relative(path, self.report_folder);
        if let Some(cycle) = words::cycle(&self.chain, &name, String::clone) {
            return Err(format!("the imports form a cycle: {cycle}"));
        }
        if self.chain.len() > DEEPEST_IMPORT {
            return Err(format!(
                "imports nest deeper than the limit of {DEEPEST_IMPORT}"
            ));
        }
        match self.units.iter().position(|unit| unit.text.name == name) {
            Some(compiled) => Ok(Ok(compiled)),
            None => Text::file(path, name, self.sources).map(Err),
        }
    }
}

fn syntax_error(error: &rhai::ParseError, text: &Text) -> Box<Finding> {
    let span = text
        .span(error.position())
        .unwrap_or(Span::new(text.base, text.base + 1));
    let (before, after) = text
        .text
        .split_at(text.offset(error.position()).unwrap_or(0));
    let word = after
        .split(|char: char| !char.is_alphanumeric() && char != '_')
        .next()
        .unwrap_or_default();
    let help = match error.err_type() {
        ParseErrorType::VariableUndefined(name) => {
            let names = before
                .split(|char: char| !char.is_alphanumeric() && char != '_')
                .filter(|word| word != name);
            let near = words::nearest(name, names.chain(["params"]))
                .map(|near| format!("did you mean `{near}`?"));
            near.or_else(|| {
                Some(
                    "declare it with `let`; a function sees only its parameters and `params`"
                        .to_owned(),
                )
            })
        }
        _ if before.ends_with('.') && !word.is_empty() => Some(format!(
            "`{word}` is a reserved word in rhai: write `[\"{word}\"]` in place of `.{word}`"
        )),
        ParseErrorType::Reserved(word) => Some(format!(
            "choose another name; as a key of a map, write it in quotes: `\"{word}\"`"
        )),
        _ if after.starts_with('\'') => {
            Some("rhai's strings take double quotes; single ones hold one character".to_owned())
        }
        _ => None,
    };
    let finding = Finding::new(
        Code::RuleInvalid,
        format!("the script does not compile: {}", error.err_type()),
    )
    .at(span);
    Box::new(finding.help_if_any(help))
}
