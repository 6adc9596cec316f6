//! JavaScript and TypeScript.

use tree_sitter::Node;

use super::{Converter, all_fields, at, hoisted, parts, parts_of};
use crate::ir::{Class, Expr, Field, Function, Parameter, Rest};

const PLAIN: &[&str] = &["string_fragment", "escape_sequence"];

pub fn convert(code: &mut Converter, node: Node) -> Expr {
    match node.kind() {
        "undefined" | "null" => Expr::Nothing,
        "identifier"
        | "this"
        | "super"
        | "shorthand_property_identifier"
        | "meta_property"
        | "type_identifier"
        | "import" => Expr::Name(code.source(node).to_owned()),
        "number" | "true" | "false" => Expr::Literal(code.source(node).to_owned()),
        "string" | "template_string" => code.string(node, PLAIN),
        "property_identifier"
        | "private_property_identifier"
        | "shorthand_property_identifier_pattern" => {
            Expr::Text(code.source(node).to_owned(), at(node))
        }
        "expression_statement"
        | "parenthesized_expression"
        | "await_expression"
        | "as_expression"
        | "satisfies_expression"
        | "template_substitution"
        | "computed_property_name"
        | "else_clause"
        | "decorator"
        | "type_annotation"
        | "generic_type"
        | "instantiation_expression" => code.first(node),
        "non_null_expression" => Expr::Asserted(Box::new(code.first(node))),
        "member_expression" => {
            let property = node.child_by_field_name("property").unwrap_or(node);
            code.field(node, "object")
                .member(code.source(property), at(property))
        }
        "nested_type_identifier" => code
            .field(node, "module")
            .member(code.source_of(node, "name"), at(node)),
        "subscript_expression" => Expr::Index(
            Box::new(code.field(node, "object")),
            Box::new(code.field(node, "index")),
            at(node),
        ),
        "call_expression" => call(code, node, "function"),
        "new_expression" => call(code, node, "constructor"),
        "array" => Expr::List(code.children(node)),
        "spread_element" => Expr::Spread(Box::new(code.first(node))),
        "object" | "enum_body" => table(code, node),
        "enum_declaration" => code
            .field(node, "body")
            .declared_as(code.source_of(node, "name")),
        "binary_expression" => code.binary(node, "+"),
        "unary_expression" if code.source_of(node, "operator") == "!" => {
            Expr::Lacks(Box::new(code.field(node, "argument")))
        }
        "ternary_expression" | "if_statement" => {
            code.condition(node, ["consequence", "alternative"])
        }
        "assignment_expression" => Expr::Assign(
            Box::new(code.field(node, "left")),
            Box::new(code.field(node, "right")),
        ),
        "augmented_assignment_expression" => {
            let (target, value) = (code.field(node, "left"), code.field(node, "right"));
            let value = match code.source_of(node, "operator") {
                "+=" => Expr::Join(vec![target.clone(), value]),
                _ => target.clone().or(value),
            };
            Expr::Assign(Box::new(target), Box::new(value))
        }
        "lexical_declaration" | "variable_declaration" => Expr::Sequence(code.children(node)),
        "variable_declarator" => {
            let value = code.field_if_any(node, "value").unwrap_or(Expr::Nothing);
            bind(
                code,
                node.child_by_field_name("name").unwrap_or(node),
                value,
            )
        }
        "arrow_function" | "function_expression" | "generator_function" | "method_definition" => {
            Expr::Function(Box::new(function(code, node)))
        }
        "function_declaration" | "generator_function_declaration" => {
            Expr::Function(Box::new(function(code, node))).declared_as(code.source_of(node, "name"))
        }
        "class" => class(code, node),
        "class_declaration" | "abstract_class_declaration" => {
            class(code, node).declared_as(code.source_of(node, "name"))
        }
        "statement_block" => Expr::Block(hoisted(code.children(node))),
        "return_statement" => Expr::Return(Box::new(code.first(node))),
        "throw_statement" => Expr::Throw(Box::new(code.first(node))),
        "try_statement" | "switch_case" | "switch_default" => code.other(node).maybe(),
        "for_in_statement" => {
            let item = bind(
                code,
                node.child_by_field_name("left").unwrap_or(node),
                Expr::Name("(item)".to_owned()),
            );
            let body = Expr::Block(vec![item, code.field(node, "body")]);
            Expr::For(
                "(item)".to_owned(),
                Box::new([code.field(node, "right"), body]),
            )
        }
        "import_statement" => import(code, node),
        "export_statement" => export(code, node),
        "regex"
        | "type_arguments"
        | "type_parameters"
        | "interface_declaration"
        | "type_alias_declaration"
        | "ambient_declaration"
        | "jsx_text"
        | "jsx_closing_element" => Expr::Unknown,
        _ => code.other(node),
    }
}

fn call(code: &mut Converter, node: Node, field: &str) -> Expr {
    let callee = code.field(node, field);
    let arguments = Vec::from_iter(
        parts_of(node, "arguments")
            .into_iter()
            .map(|argument| (None, code.expr(argument))),
    );
    match (&callee, &arguments[..]) {
        (Expr::Name(name), [(_, Expr::Text(module, _))])
            if name == "require" || name == "import" =>
        {
            Expr::Import(module.clone())
        }
        _ => callee.call(arguments, at(node)),
    }
}

fn table(code: &mut Converter, node: Node) -> Expr {
    let entry = |entry: Node| match entry.kind() {
        "pair" => (Some(code.field(entry, "key")), code.field(entry, "value")),
        "enum_assignment" => (Some(code.field(entry, "name")), code.field(entry, "value")),
        "method_definition" => (Some(code.field(entry, "name")), code.expr(entry)),
        "spread_element" => (None, code.first(entry)),
        _ => (
            Some(Expr::Text(code.source(entry).to_owned(), at(entry))),
            code.expr(entry),
        ),
    };
    Expr::Table(parts(node).into_iter().map(entry).collect())
}

/// Declares the names of a pattern such as `{ a, b: c = 1 }`.
fn bind(code: &mut Converter, pattern: Node, value: Expr) -> Expr {
    let whole = format!("({})", pattern.start_byte());
    let of_whole = || Expr::Name(whole.clone());
    match pattern.kind() {
        "object_pattern" | "array_pattern" if code.depth < super::MAX_DEPTH => {
            let mut steps = vec![value.declared_as(&whole)];
            code.depth += 1;
            for (position, part) in parts(pattern).into_iter().enumerate() {
                let key = part
                    .child_by_field_name("key")
                    .or(part.child_by_field_name("left"))
                    .unwrap_or(part);
                let picked = match (pattern.kind(), part.kind()) {
                    (_, "rest_pattern") => of_whole(),
                    ("array_pattern", _) => of_whole().member(position.to_string(), at(part)),
                    _ => Expr::Index(Box::new(of_whole()), Box::new(code.expr(key)), at(key)),
                };
                steps.push(bind(
                    code,
                    part.child_by_field_name("value").unwrap_or(part),
                    picked,
                ));
            }
            code.depth -= 1;
            Expr::Sequence(steps)
        }
        "assignment_pattern" | "object_assignment_pattern" => {
            let value = value.or(code.field(pattern, "right"));
            pattern
                .child_by_field_name("left")
                .map_or(Expr::Unknown, |left| bind(code, left, value))
        }
        _ => value.declared_as(code.source(pattern).trim_start_matches("...")),
    }
}

fn function(code: &mut Converter, node: Node) -> Function {
    let (mut parameters, mut body) = (Vec::new(), Vec::new());
    for written in parts_of(node, "parameters")
        .into_iter()
        .chain(node.child_by_field_name("parameter"))
    {
        let pattern = written.child_by_field_name("pattern").unwrap_or(written);
        let name = code.source(pattern).trim_start_matches("...").to_owned();
        if pattern.kind().ends_with("_pattern") && pattern.kind() != "rest_pattern" {
            body.push(bind(code, pattern, Expr::Name(name.clone())));
        }
        // `constructor(private http: Client)` also makes a field.
        if written
            .child(0)
            .is_some_and(|first| matches!(first.kind(), "accessibility_modifier" | "readonly"))
        {
            let field = Expr::Name("this".to_owned()).member(&name, at(pattern));
            body.push(Expr::Assign(
                Box::new(field),
                Box::new(Expr::Name(name.clone())),
            ));
        }
        parameters.push(Parameter {
            name,
            default: code.field_if_any(written, "value"),
            declared_type: code.field_if_any(written, "type"),
            rest: (pattern.kind() == "rest_pattern").then_some(Rest::Positional),
        });
    }
    body.push(match code.body(node) {
        block @ (Expr::Block(_) | Expr::Unparsed(_)) => block,
        value => Expr::Return(Box::new(value)),
    });
    Function {
        name: code.source_of(node, "name").to_owned(),
        parameters,
        receiver: (node.kind() == "method_definition").then(|| "this".to_owned()),
        body: Expr::Sequence(body),
        decorators: Vec::new(),
        at: at(node),
    }
}

fn class(code: &mut Converter, node: Node) -> Expr {
    let exported = node
        .parent()
        .filter(|parent| parent.kind() == "export_statement");
    let decorators = exported
        .into_iter()
        .chain([node])
        .flat_map(|node| all_fields(node, "decorator"));
    let heritage = parts(node)
        .into_iter()
        .filter(|part| part.kind() == "class_heritage")
        .flat_map(parts);
    let bases = heritage.filter_map(|clause| clause.child_by_field_name("value"));
    let mut class = Class {
        decorators: decorators.map(|decorator| code.expr(decorator)).collect(),
        bases: bases.map(|base| code.expr(base)).collect(),
        ..Class::default()
    };
    let mut decorators = Vec::new();
    for member in parts_of(node, "body") {
        match member.kind() {
            "decorator" => decorators.push(code.expr(member)),
            "method_definition" => {
                class.methods.push(Function {
                    decorators: std::mem::take(&mut decorators),
                    ..function(code, member)
                });
            }
            "public_field_definition" => class.fields.push(Field {
                name: code.source_of(member, "name").to_owned(),
                value: code.field_if_any(member, "value"),
                at: at(member),
                ..Field::default()
            }),
            _ => {}
        }
    }
    Expr::Class(Box::new(class))
}

fn module_of(code: &Converter, node: Node) -> Option<Expr> {
    let source = node.child_by_field_name("source")?;
    Some(Expr::Import(
        code.source(source).trim_matches(['"', '\'']).to_owned(),
    ))
}

/// For `a` or `a as b`: the first name's node, and the last name.
fn specifier<'n, 't>(code: &Converter<'t>, node: Node<'n>) -> (Node<'n>, &'t str) {
    let name = node.child_by_field_name("name").unwrap_or(node);
    (
        name,
        code.source(node.child_by_field_name("alias").unwrap_or(name)),
    )
}

fn import(code: &mut Converter, node: Node) -> Expr {
    let module = module_of(code, node).unwrap_or_default();
    let mut steps = Vec::new();
    for part in parts(node)
        .into_iter()
        .filter(|part| part.kind() == "import_clause")
        .flat_map(parts)
    {
        match part.kind() {
            "identifier" => steps.push(
                module
                    .clone()
                    .member("default", at(part))
                    .declared_as(code.source(part)),
            ),
            "namespace_import" => steps.extend(
                parts(part)
                    .first()
                    .map(|name| module.clone().declared_as(code.source(*name))),
            ),
            _ => steps.extend(parts(part).into_iter().map(|named| {
                let (name, alias) = specifier(code, named);
                module
                    .clone()
                    .member(code.source(name), at(name))
                    .declared_as(alias)
            })),
        }
    }
    Expr::Sequence(steps)
}

fn export(code: &mut Converter, node: Node) -> Expr {
    let export = |name: &str, value, place| Expr::Export(name.to_owned(), Box::new(value), place);
    let is_default = node
        .children(&mut node.walk())
        .any(|child| child.kind() == "default");
    if let Some(value) = code.field_if_any(node, "value") {
        return export("default", value, at(node));
    }
    // A type may have the name of a value, so it is exported under a name of its own.
    let is_type = |declaration: &Node| {
        matches!(
            declaration.kind(),
            "interface_declaration"
                | "type_alias_declaration"
                | "internal_module"
                | "function_signature"
        )
    };
    if let Some(declaration) = node.child_by_field_name("declaration").filter(is_type) {
        return export(
            &format!("type {}", code.source_of(declaration, "name")),
            Expr::Unknown,
            at(node),
        );
    }
    if let Some(declaration) = code.field_if_any(node, "declaration") {
        let mut names = Vec::new();
        add_declared_names(&declaration, &mut names);
        let exports = names.into_iter().map(|name| {
            export(
                if is_default { "default" } else { &name },
                Expr::Name(name.clone()),
                at(node),
            )
        });
        return Expr::Sequence(std::iter::once(declaration).chain(exports).collect());
    }
    let module = module_of(code, node);
    let Some(clause) = parts(node)
        .into_iter()
        .find(|part| matches!(part.kind(), "export_clause" | "namespace_export"))
    else {
        return module.map_or(Expr::Unknown, |module| Expr::ExportAll(Box::new(module)));
    };
    let exports = parts(clause).into_iter().map(|named| {
        let (name, alias) = specifier(code, named);
        let value = match module.clone() {
            Some(module) if clause.kind() == "namespace_export" => module,
            Some(module) => module.member(code.source(name), at(name)),
            None => Expr::Name(code.source(name).to_owned()),
        };
        export(alias, value, at(named))
    });
    Expr::Sequence(exports.collect())
}

fn add_declared_names(declaration: &Expr, names: &mut Vec<String>) {
    match declaration {
        Expr::Declare(name, _) if !name.starts_with('(') => names.push(name.clone()),
        Expr::Sequence(steps) => steps
            .iter()
            .for_each(|step| add_declared_names(step, names)),
        _ => {}
    }
}
