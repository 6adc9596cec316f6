//! Python.

use tree_sitter::Node;

use super::{Converter, all_fields, at, parts, parts_of};
use crate::ir::{Class, Expr, Field, Function, Parameter, Rest};

pub fn convert(code: &mut Converter, node: Node) -> Expr {
    match node.kind() {
        "none" => Expr::Nothing,
        "identifier" => Expr::Name(code.source(node).to_owned()),
        "integer" | "float" | "true" | "false" | "ellipsis" => {
            Expr::Literal(code.source(node).to_lowercase())
        }
        "string" => match code.string(node, &["string_content"]) {
            Expr::Join(pieces) => Expr::Join(pieces.into_iter().map(with_single_braces).collect()),
            text => text,
        },
        "concatenated_string" => Expr::Join(code.children(node)),
        "expression_statement"
        | "parenthesized_expression"
        | "await"
        | "interpolation"
        | "decorator"
        | "type" => code.first(node),
        "attribute" => {
            let name = node.child_by_field_name("attribute").unwrap_or(node);
            code.field(node, "object")
                .member(code.source(name), at(name))
        }
        "subscript" => Expr::Index(
            Box::new(code.field(node, "value")),
            Box::new(code.field(node, "subscript")),
            at(node),
        ),
        "generic_type" => Expr::Index(
            Box::new(code.first(node)),
            Box::new(code.other(node)),
            at(node),
        ),
        "call" => {
            let arguments = arguments(code, parts_of(node, "arguments"));
            code.field(node, "function").call(arguments, at(node))
        }
        "list" | "tuple" | "set" | "expression_list" => Expr::List(code.children(node)),
        "list_splat" | "dictionary_splat" => Expr::Spread(Box::new(code.first(node))),
        "dictionary" => {
            let entry = |entry: Node| match entry.kind() {
                "pair" => (Some(code.field(entry, "key")), code.field(entry, "value")),
                _ => (None, code.first(entry)),
            };
            Expr::Table(parts(node).into_iter().map(entry).collect())
        }
        "binary_operator" | "boolean_operator" => code.binary(node, "+"),
        "not_operator" => Expr::Lacks(Box::new(code.field(node, "argument"))),
        "comparison_operator" => match <[Expr; 2]>::try_from(code.children(node)) {
            Ok([name, table]) if code.source_of(node, "operators").ends_with("in") => table
                .member("get", at(node))
                .call(vec![(None, name)], at(node)),
            Ok([left, right]) => left.compared(code.source_of(node, "operators"), right),
            Err(all) => Expr::Other(all),
        },
        "conditional_expression" => match <[Expr; 3]>::try_from(code.children(node)) {
            Ok([then, test, otherwise]) => Expr::If(Box::new([test, then, otherwise])),
            Err(all) => Expr::Other(all),
        },
        "if_statement" | "elif_clause" => {
            let otherwise = all_fields(node, "alternative")
                .into_iter()
                .map(|clause| code.expr(clause))
                .collect();
            Expr::If(Box::new([
                code.field(node, "condition"),
                code.field(node, "consequence"),
                Expr::Sequence(otherwise),
            ]))
        }
        "assignment" | "augmented_assignment" | "named_expression" => assignment(code, node),
        "function_definition" | "class_definition" | "decorated_definition" => {
            let (definition, decorators) = undecorated(code, node);
            let value = match definition.kind() {
                "class_definition" => Expr::Class(Box::new(Class {
                    decorators,
                    ..class(code, definition)
                })),
                _ => Expr::Function(Box::new(Function {
                    decorators,
                    ..function(code, definition)
                })),
            };
            value.declared_as(code.source_of(definition, "name"))
        }
        "lambda" => Expr::Function(Box::new(function(code, node))),
        "block" => Expr::Sequence(code.children(node)),
        "return_statement" => Expr::Return(Box::new(code.first(node))),
        "assert_statement" => Expr::If(Box::new([
            Expr::Lacks(Box::new(code.first(node))),
            Expr::Throw(Box::default()),
            Expr::Unknown,
        ])),
        "raise_statement" => Expr::Throw(Box::new(code.first(node))),
        "try_statement" | "case_clause" => code.other(node).maybe(),
        "for_statement" => {
            let item = bind(
                code,
                node.child_by_field_name("left").unwrap_or(node),
                Expr::Name("(item)".to_owned()),
            );
            let body = Expr::Sequence(vec![item, code.field(node, "body")]);
            Expr::For(
                "(item)".to_owned(),
                Box::new([code.field(node, "right"), body]),
            )
        }
        "import_statement" | "import_from_statement" => import(code, node),
        _ => code.other(node),
    }
}

/// An f-string writes a brace twice.
fn with_single_braces(piece: Expr) -> Expr {
    match piece {
        Expr::Text(text, at) => Expr::Text(text.replace("{{", "{").replace("}}", "}"), at),
        other => other,
    }
}

fn arguments(code: &mut Converter, nodes: Vec<Node>) -> Vec<(Option<String>, Expr)> {
    let argument = |node: Node| match node.kind() {
        "keyword_argument" => (
            Some(code.source_of(node, "name").to_owned()),
            code.field(node, "value"),
        ),
        _ => (None, code.expr(node)),
    };
    nodes.into_iter().map(argument).collect()
}

fn assignment(code: &mut Converter, node: Node) -> Expr {
    let target = node
        .child_by_field_name("left")
        .or(node.child_by_field_name("name"))
        .unwrap_or(node);
    let value = code
        .field_if_any(node, "right")
        .or_else(|| code.field_if_any(node, "value"))
        .unwrap_or_default();
    let value = match code.source_of(node, "operator") {
        "+=" => Expr::Join(vec![code.expr(target), value]),
        _ => value,
    };
    bind(code, target, value)
}

fn bind(code: &mut Converter, target: Node, value: Expr) -> Expr {
    match target.kind() {
        "identifier" => value.declared_as(code.source(target)),
        "pattern_list" | "tuple_pattern" => {
            let item = |(position, name): (usize, Node)| {
                Expr::Name("(items)".to_owned())
                    .member(position.to_string(), at(name))
                    .declared_as(code.source(name))
            };
            let items = parts(target).into_iter().enumerate().map(item);
            Expr::Sequence(
                std::iter::once(value.declared_as("(items)"))
                    .chain(items)
                    .collect(),
            )
        }
        _ => Expr::Assign(Box::new(code.expr(target)), Box::new(value)),
    }
}

fn undecorated<'n>(code: &mut Converter, node: Node<'n>) -> (Node<'n>, Vec<Expr>) {
    let decorators = parts(node)
        .into_iter()
        .filter(|part| part.kind() == "decorator");
    (
        node.child_by_field_name("definition").unwrap_or(node),
        decorators.map(|decorator| code.expr(decorator)).collect(),
    )
}

fn function(code: &mut Converter, node: Node) -> Function {
    let parameter = |written: Node| {
        let source = code.source(written);
        Parameter {
            name: source
                .trim_start_matches('*')
                .split([':', '=', ' '])
                .next()
                .unwrap_or_default()
                .to_owned(),
            default: code.field_if_any(written, "value"),
            declared_type: code.field_if_any(written, "type"),
            rest: source.strip_prefix('*').map(|rest| {
                if rest.starts_with('*') {
                    Rest::Named
                } else {
                    Rest::Positional
                }
            }),
        }
    };
    let written = parts_of(node, "parameters")
        .into_iter()
        .filter(|part| !part.kind().ends_with("separator"));
    let parameters = written.map(parameter).collect();
    let mut function = code.function(node, parameters);
    if node.kind() == "lambda" {
        function.body = Expr::Return(Box::new(function.body));
    }
    function
}

fn class(code: &mut Converter, node: Node) -> Class {
    let mut class = Class::default();
    for (name, value) in arguments(code, parts_of(node, "superclasses")) {
        match name {
            // As in `class Settings(BaseSettings, env_prefix="APP_")`.
            Some(name) => class.fields.push(Field {
                name,
                value: Some(value),
                ..Field::default()
            }),
            None => class.bases.push(value),
        }
    }
    for statement in parts_of(node, "body") {
        let assigned = statement
            .named_child(0)
            .filter(|inner| inner.kind() == "assignment");
        if let Some((assigned, name)) =
            assigned.and_then(|inner| Some((inner, inner.child_by_field_name("left")?)))
        {
            class.fields.push(Field {
                name: code.source(name).to_owned(),
                declared_type: code.field_if_any(assigned, "type"),
                value: code.field_if_any(assigned, "right"),
                at: at(name),
                ..Field::default()
            });
        } else if let Expr::Declare(name, value) = code.expr(statement) {
            match *value {
                Expr::Function(mut method) => {
                    let is_static = method
                        .decorators
                        .iter()
                        .any(|decorator| decorator.last_name() == "staticmethod");
                    if !is_static && !method.parameters.is_empty() {
                        method.receiver = Some(method.parameters.remove(0).name);
                    }
                    class.methods.push(*method);
                }
                value => class.fields.push(Field {
                    name,
                    value: Some(value),
                    ..Field::default()
                }),
            }
        }
    }
    class
}

fn import(code: &mut Converter, node: Node) -> Expr {
    let from = node
        .child_by_field_name("module_name")
        .map(|module| Expr::Import(code.source(module).to_owned()));
    let import = |named: Node| {
        let name = code.source(named.child_by_field_name("name").unwrap_or(named));
        let alias = named
            .child_by_field_name("alias")
            .map(|alias| code.source(alias));
        // `import a.b` binds `a`.
        let top = name.split('.').next().unwrap_or(name);
        match (from.clone(), alias) {
            (Some(module), _) => module
                .member(name, at(named))
                .declared_as(alias.unwrap_or(name)),
            (None, Some(alias)) => Expr::Import(name.to_owned()).declared_as(alias),
            (None, None) => Expr::Import(top.to_owned()).declared_as(top),
        }
    };
    match Vec::from_iter(all_fields(node, "name").into_iter().map(import)) {
        none if none.is_empty() => Expr::ExportAll(Box::new(from.unwrap_or_default())),
        imports => Expr::Sequence(imports),
    }
}
