//! One compiled text: a script, or a module that it imports.

use std::collections::HashMap;

use rhai::AST;

use super::text::ScriptText;

/// The one variable that a script need not declare. It holds the rule's parameters.
pub const PARAMS: &str = "params";

pub struct Unit {
    pub text: ScriptText,
    /// Its `source` is unique within the script, which is how rhai's errors lead back to a unit.
    pub ast: AST,
    /// For each `import` as it is written, the index of the unit that it names.
    pub(super) imports: HashMap<String, usize>,
}
