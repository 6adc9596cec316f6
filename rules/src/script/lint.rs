//! Finds mistakes that rhai would report only when their line runs: a misspelt function or
//! parameter, or a wrong number of arguments.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rhai::{ASTNode, Expr, FnCallExpr, Map, Position, Stmt};
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::span::Span;
use truth_model::words;

use super::unit::{PARAMS, Unit};
use crate::functions::{self, Function};
use crate::sandbox;

/// These are called like functions, but are built into the language.
const KEYWORDS: &[&str] = &[
    "print",
    "debug",
    "type_of",
    "Fn",
    "call",
    "curry",
    "is_shared",
    "is_def_var",
    "is_def_fn",
    "contains",
];

/// The name of every function that the engine has, rhai's own among them.
static ENGINE_FUNCTIONS: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let engine = sandbox::engine();
    let names = engine.collect_fn_metadata(None, |info| Some(info.metadata.name.to_string()), true);
    names.into_iter().collect()
});

pub fn problems(units: &[Unit], defaults: Option<&Map>) -> Vec<Finding> {
    let defined = units.iter().flat_map(|unit| unit.ast.iter_functions());
    let script_functions: Vec<&str> = defined.map(|function| function.name).collect();

    let mut problems = Vec::new();
    for unit in units {
        let linter = Linter {
            unit,
            script_functions: &script_functions,
            defaults,
        };
        unit.ast.walk(&mut |path| {
            problems.extend(path.last().and_then(|node| linter.check(node)));
            true
        });
    }
    problems
}

struct Linter<'a> {
    unit: &'a Unit,
    /// The functions that the script and its modules define.
    script_functions: &'a [&'a str],
    defaults: Option<&'a Map>,
}

impl Linter<'_> {
    fn check(&self, node: &ASTNode) -> Option<Finding> {
        let (problem, position) = match node {
            ASTNode::Expr(Expr::FnCall(call, position))
            | ASTNode::Stmt(Stmt::FnCall(call, position)) => {
                (self.check_call(call, call.args.len())?, *position)
            }
            // The value before the dot is a method's first argument.
            ASTNode::Expr(Expr::MethodCall(call, position)) => {
                (self.check_call(call, call.args.len() + 1)?, *position)
            }
            ASTNode::Expr(Expr::Dot(dot, ..)) if is_params(&dot.lhs) => {
                let (name, position) = first_property(&dot.rhs)?;
                (self.check_parameter(name)?, position)
            }
            _ => return None,
        };
        let span = self.unit.text.word_span(position);
        Some(problem.at(span.unwrap_or(Span::NOWHERE)))
    }

    fn check_parameter(&self, name: &str) -> Option<Finding> {
        let declared = self.defaults?;
        if declared.contains_key(name) {
            return None;
        }
        let message = format!("`defaults()` declares no parameter `{name}`");
        let help = words::suggest(name, declared.keys().map(|key| key.as_str()));
        Some(Finding::new(Code::RuleInvalid, message).help(help))
    }

    fn check_call(&self, call: &FnCallExpr, argument_count: usize) -> Option<Finding> {
        let name = call.name.as_str();
        let is_operator = call.is_operator_call()
            || !name.starts_with(|char: char| char.is_alphabetic() || char == '_');
        let is_known = is_operator
            || KEYWORDS.contains(&name)
            || self.script_functions.contains(&name)
            || functions::named(name).any(|function| function.arity() == argument_count);
        if is_known || self.may_be_closure(name) {
            return None;
        }
        if let Some(usage) = functions::usage(name) {
            let message = format!(
                "`{name}` does not take {}",
                words::count(argument_count, "argument")
            );
            return Some(Finding::new(Code::RuleInvalid, message).help(usage));
        }
        if ENGINE_FUNCTIONS.contains(name) {
            return None;
        }
        let help = match self.nearest_function(name) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "`truth rule definitions` lists them".to_owned(),
        };
        Some(Finding::new(Code::RuleInvalid, format!("there is no function `{name}`")).help(help))
    }

    /// A closure in a variable or a map is called by a name that no function has.
    fn may_be_closure(&self, name: &str) -> bool {
        let code = &self.unit.text.code;
        code.contains(&format!("{name}:")) || code.contains(&format!("{name} ="))
    }

    /// Our functions and the script's own are more likely meant than rhai's.
    fn nearest_function(&self, name: &str) -> Option<&str> {
        let ours = functions::all().iter().map(Function::name);
        let likely = self
            .script_functions
            .iter()
            .copied()
            .chain(ours.map(|name| -> &str { name }));
        // rhai writes a `$` in the names of getters and setters, which no script can call.
        let callable = ENGINE_FUNCTIONS.iter().filter(|name| !name.contains('$'));
        words::nearest(name, likely).or_else(|| words::nearest(name, callable.map(String::as_str)))
    }
}

fn is_params(expression: &Expr) -> bool {
    let Expr::Variable(variable, ..) = expression else {
        return false;
    };
    let (_index, name, ..) = &**variable;
    name == PARAMS
}

/// The `a` in `params.a`, `params.a.b` or `params.a[0]`, given what follows the first dot.
fn first_property(expression: &Expr) -> Option<(&str, Position)> {
    match expression {
        Expr::Property(property, position) => {
            let (_getter, _setter, name) = &**property;
            Some((name.as_str(), *position))
        }
        Expr::Dot(chain, ..) | Expr::Index(chain, ..) => first_property(&chain.lhs),
        _ => None,
    }
}
