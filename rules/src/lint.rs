//! What rhai would only find when the line runs: a misspelt function or parameter, a wrong number of arguments.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rhai::{ASTNode, Expr, FnCallExpr, Position, Stmt};
use truth_engine::code::Code;
use truth_engine::finding::Finding;
use truth_engine::words;

use crate::functions;
use crate::script::{Script, Unit};

/// Called like functions, and built into the language.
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

fn standard_names() -> &'static BTreeSet<String> {
    static NAMES: OnceLock<BTreeSet<String>> = OnceLock::new();
    NAMES.get_or_init(|| {
        crate::sandbox::engine()
            .collect_fn_metadata(None, |info| Some(info.metadata.name.to_string()), true)
            .into_iter()
            .collect()
    })
}

/// How a function of ours is called.
pub fn usage(name: &str) -> Option<String> {
    let signatures: Vec<_> = functions::all()
        .iter()
        .filter(|it| it.name() == name)
        .map(|it| format!("`{}`", it.signature))
        .collect();
    (!signatures.is_empty()).then(|| format!("call it as {}", words::one_of(signatures)))
}

pub fn problems(script: &Script) -> Vec<Finding> {
    let mut problems = Vec::new();
    for unit in &script.units {
        let mut report = |found: Option<(String, String)>, position: Position| {
            let span = unit.text.span(position).unwrap_or_default();
            problems.extend(found.map(|(message, help)| {
                Finding::new(Code::RuleInvalid, message).at(span).help(help)
            }));
        };
        unit.ast.walk(&mut |path| {
            match path.last() {
                Some(
                    ASTNode::Expr(Expr::FnCall(call, position))
                    | ASTNode::Stmt(Stmt::FnCall(call, position)),
                ) => {
                    report(bad_call(call, call.args.len(), script, unit), *position);
                }
                Some(ASTNode::Expr(Expr::MethodCall(call, position))) => {
                    report(bad_call(call, call.args.len() + 1, script, unit), *position);
                }
                Some(ASTNode::Expr(Expr::Dot(dot, ..))) if is_params(&dot.lhs) => {
                    if let Some((name, position)) = first_property(&dot.rhs) {
                        report(bad_parameter(name, script), position);
                    }
                }
                _ => {}
            }
            true
        });
    }
    problems
}

fn is_params(expression: &Expr) -> bool {
    matches!(expression, Expr::Variable(variable, ..) if variable.1 == "params")
}

fn first_property(expression: &Expr) -> Option<(&str, Position)> {
    match expression {
        Expr::Property(property, position) => Some((property.2.as_str(), *position)),
        Expr::Dot(chain, ..) | Expr::Index(chain, ..) => first_property(&chain.lhs),
        _ => None,
    }
}

fn bad_parameter(name: &str, script: &Script) -> Option<(String, String)> {
    let declared = script
        .defaults
        .as_ref()
        .filter(|declared| !declared.contains_key(name))?;
    Some((
        format!("`defaults()` declares no parameter `{name}`"),
        words::suggest(name, declared.keys().map(|key| key.as_str())),
    ))
}

fn bad_call(
    call: &FnCallExpr,
    arguments: usize,
    script: &Script,
    unit: &Unit,
) -> Option<(String, String)> {
    let name = call.name.as_str();
    let defined = || {
        script
            .units
            .iter()
            .flat_map(|unit| unit.ast.iter_functions())
    };
    let ours = || functions::all().iter().filter(|it| it.name() == name);
    // A closure in a variable or a map is called by a name that no function has.
    let is_closure = || {
        [format!("{name}:"), format!("{name} =")]
            .iter()
            .any(|it| unit.text.text.contains(it))
    };
    let is_known = call.is_operator_call()
        || !name.starts_with(|char: char| char.is_alphabetic() || char == '_')
        || KEYWORDS.contains(&name)
        || defined().any(|function| function.name == name)
        || ours().any(|function| function.arity() == arguments);
    if is_known || is_closure() {
        return None;
    }
    if let Some(usage) = usage(name) {
        return Some((
            format!(
                "`{name}` does not take {}",
                words::count(arguments, "argument")
            ),
            usage,
        ));
    }
    let standard = standard_names();
    if standard.contains(name) {
        return None;
    }
    let near = words::nearest(
        name,
        functions::all()
            .iter()
            .map(|it| it.name())
            .chain(defined().map(|it| it.name)),
    )
    .or_else(|| {
        words::nearest(
            name,
            standard
                .iter()
                .map(String::as_str)
                .filter(|it| !it.contains('$')),
        )
    });
    let help = near.map_or("`truth rule definitions` lists them".to_owned(), |near| {
        format!("did you mean `{near}`?")
    });
    Some((format!("there is no function `{name}`"), help))
}
