//! A compiled script, with the modules that it imports.

mod compiler;
mod defaults;
mod lint;
mod live;
mod syntax_error;
mod text;
mod unit;

use std::path::Path;
use std::sync::Arc;

use rhai::{Expr, Map, Stmt};
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::source_map::SourceMap;

use self::compiler::Compiler;
pub use self::text::ScriptText;
pub use self::unit::{PARAMS, Unit};
use crate::sandbox;
use crate::world::ProjectFiles;

pub struct Script {
    /// The script itself, then its modules.
    units: Vec<Unit>,
    /// What its `defaults()` returns, if it has that function.
    pub defaults: Option<Map>,
}

impl Script {
    /// Compiles a script, or returns the problems that show before it runs.
    pub fn compile(
        text: ScriptText,
        files: &ProjectFiles,
        report_folder: &Path,
        sources: &mut SourceMap,
    ) -> Result<Arc<Self>, Vec<Finding>> {
        sandbox::warm_up();
        let compile = || Self::compile_with(Compiler::new(files, report_folder, sources), text);
        match sandbox::on_own_stack(compile) {
            Ok(compiled) => compiled.map(Arc::new),
            Err(error) => Err(vec![Finding::new(Code::RuleInvalid, error.to_string())]),
        }
    }

    fn compile_with(compiler: Compiler, text: ScriptText) -> Result<Self, Vec<Finding>> {
        let units = compiler.compile(text).map_err(|problem| vec![*problem])?;
        let defaults = defaults::read(&units[0]).map_err(|problem| vec![*problem])?;
        let problems = lint::problems(&units, defaults.as_ref());
        if !problems.is_empty() {
            return Err(problems);
        }
        Ok(Self { units, defaults })
    }

    /// The script itself, without its modules.
    pub fn main(&self) -> &Unit {
        &self.units[0]
    }

    /// The unit that rhai calls `source`.
    pub fn unit(&self, source: &str) -> Option<&Unit> {
        self.units
            .iter()
            .find(|unit| unit.ast.source() == Some(source))
    }

    /// The module that an `import` in this unit names.
    pub fn imported_by(&self, importer: &Unit, written: &str) -> Option<&Unit> {
        self.units.get(*importer.imports.get(written)?)
    }

    /// Whether the word is anywhere in the script or its modules, even in a comment.
    pub fn mentions(&self, word: &str) -> bool {
        self.units.iter().any(|unit| unit.text.code.contains(word))
    }

    /// As `mentions`, but `failover` does not count as `fail`.
    pub fn has_word(&self, word: &str) -> bool {
        let mut words = self
            .units
            .iter()
            .flat_map(|unit| unit.text.code.split(|char| !text::is_word_char(char)));
        words.any(|found| found == word)
    }

    /// Whether its last statement only reads a key, as `config.enabled` does.
    pub fn ends_in_lookup(&self) -> bool {
        let Some(Stmt::Expr(last)) = self.main().ast.statements().last() else {
            return false;
        };
        let mut end: &Expr = last;
        let mut is_chain = false;
        while let Expr::Dot(step, ..) | Expr::Index(step, ..) = end {
            end = &step.rhs;
            is_chain = true;
        }
        is_chain && !matches!(end, Expr::MethodCall(..))
    }

    /// Whether it is certain that the script reads nothing but the project's files.
    pub fn reads_only_files(&self) -> bool {
        !self
            .units
            .iter()
            .any(|unit| live::may_call_live_function(&unit.text.code))
    }

    /// The `//!` lines at its top.
    pub fn description(&self) -> String {
        let lines = self.main().text.code.lines();
        let comments = lines.map_while(|line| line.strip_prefix("//!"));
        comments.map(str::trim).collect::<Vec<_>>().join(" ")
    }
}
