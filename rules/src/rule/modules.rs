//! Serves a running script the modules that were compiled with it. No file is read.

use std::sync::Arc;

use rhai::{Engine, EvalAltResult, Module, ModuleResolver, Position, Scope};

use crate::script::Script;
use crate::session::ScriptResult;

pub struct CompiledModules(pub Arc<Script>);

impl ModuleResolver for CompiledModules {
    fn resolve(
        &self,
        engine: &Engine,
        source: Option<&str>,
        written: &str,
        position: Position,
    ) -> ScriptResult<Arc<Module>> {
        let script = &self.0;
        let importer = source
            .and_then(|source| script.unit(source))
            .unwrap_or(script.main());
        let Some(imported) = script.imported_by(importer, written) else {
            return Err(EvalAltResult::ErrorModuleNotFound(written.to_owned(), position).into());
        };
        match Module::eval_ast_as_new(Scope::new(), &imported.ast, engine) {
            Ok(module) => Ok(Arc::new(module)),
            Err(error) => {
                let source = imported.ast.source().unwrap_or_default().to_owned();
                Err(EvalAltResult::ErrorInModule(source, error, position).into())
            }
        }
    }
}
