//! A script's `defaults()`, which declares its parameters.

use rhai::{CallFnOptions, Map, Scope};
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_observe::Cancellation;

use super::text::ScriptText;
use super::unit::Unit;
use crate::sandbox;

const FUNCTION: &str = "defaults";
const DECLARATION: &str = "fn defaults";

/// Calls `defaults()` if the script has it. The rest of the script does not run.
pub fn read(script: &Unit) -> Result<Option<Map>, Box<Finding>> {
    let mut functions = script.ast.iter_functions();
    if !functions.any(|function| function.name == FUNCTION && function.params.is_empty()) {
        return Ok(None);
    }
    let mut engine = sandbox::engine();
    sandbox::Watch::new(Cancellation::default()).attach_to(&mut engine);
    let options = CallFnOptions::new().eval_ast(false);
    match engine.call_fn_with_options(options, &mut Scope::new(), &script.ast, FUNCTION, ()) {
        Ok(defaults) => Ok(Some(defaults)),
        Err(_) => Err(Box::new(not_a_map(&script.text))),
    }
}

fn not_a_map(text: &ScriptText) -> Finding {
    let offset = text.code.find(DECLARATION).unwrap_or(0);
    Finding::new(
        Code::RuleInvalid,
        "`defaults()` must return a map of plain values",
    )
    .at(text.span(offset, DECLARATION.len()))
    .help("write `fn defaults() { #{ files: [\"*.json\"] } }`")
}
