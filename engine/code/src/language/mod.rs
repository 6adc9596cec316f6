//! Turns a file's text into `ir`. A language is one file, with one function from a node to an `Expr`.

mod bodies;
mod go;
mod javascript;
mod php;
mod python;

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Point, Tree};
use truth_syntax::paths;

pub use self::go::package_name as go_package_name;
use crate::ir::{At, Body, Expr, Function, Module, Parameter, Unparsed};

const MAX_DEPTH: usize = 200;
/// The parser reports its progress once in a hundred steps. Sound code needs far fewer than this.
const BYTES_PER_REPORT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    JavaScript,
    Python,
    Go,
    Php,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match paths::extension(path)? {
            _ if path.ends_with(".d.ts") || path.ends_with(".blade.php") => return None,
            "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" | "vue" | "svelte" => {
                Self::JavaScript
            }
            "py" => Self::Python,
            "go" => Self::Go,
            "php" => Self::Php,
            _ => return None,
        })
    }
}

/// `None` if the parser gives up. A function's body is left for `parse_body` if `may_wait` says so of its text.
pub fn parse(path: &str, text: &str, may_wait: &dyn Fn(&str) -> bool) -> Option<Module> {
    if matches!(paths::extension(path)?, "vue" | "svelte") {
        return parse_parts(path, text, &scripts(text), &[]);
    }
    let mut bodies = bodies::likely_bodies(Language::of(path)?, text);
    bodies.retain(|body| may_wait(&text[body.clone()]));
    let starts = std::iter::once(0).chain(bodies.iter().map(|body| body.end));
    let ends = bodies.iter().map(|body| body.start).chain([text.len()]);
    let around = Vec::from_iter(starts.zip(ends).map(|(start, end)| start..end));
    match parse_parts(path, text, &around, &bodies) {
        Some(module) if !module.is_damaged => Some(module),
        whole if bodies.is_empty() => whole,
        _ => parse(path, text, &|_| false),
    }
}

pub fn parse_body(path: &str, text: &str, body: &Unparsed) -> Body {
    let range = body.at.start..body.at.end;
    let parsed = read(path, text, &[range], &[]).and_then(|(tree, mut converter)| {
        let [first] = parts(tree.root_node())[..] else {
            return None;
        };
        // By itself, a body in Go lacks the line break that ends a statement.
        converter.is_damaged = first.has_error();
        Some(Body {
            expr: converter.expr(first.child_by_field_name("body").unwrap_or(first)),
            is_damaged: converter.is_damaged,
        })
    });
    parsed.unwrap_or(Body {
        expr: Expr::Unknown,
        is_damaged: true,
    })
}

fn parse_parts(
    path: &str,
    text: &str,
    parts: &[Range<usize>],
    left_out: &[Range<usize>],
) -> Option<Module> {
    if parts.is_empty() {
        return Some(Module::default());
    }
    let (tree, mut converter) = read(path, text, parts, left_out)?;
    let statements = converter.children(tree.root_node());
    Some(Module {
        // In Python, the last of several functions of one name counts.
        body: if path.ends_with(".py") {
            statements
        } else {
            hoisted(statements)
        },
        methods: converter.methods,
        is_damaged: converter.is_damaged || !converter.left_out.is_empty(),
    })
}

/// Parses these parts of the text, as if nothing stood between them.
fn read<'t>(
    path: &str,
    text: &'t str,
    parts: &[Range<usize>],
    left_out: &[Range<usize>],
) -> Option<(Tree, Converter<'t>)> {
    let extension = paths::extension(path)?;
    let (grammar, convert): (_, Convert) = match Language::of(path)? {
        // TSX would take `<T>value` for a tag.
        Language::JavaScript
            if extension.ends_with("ts") || matches!(extension, "vue" | "svelte") =>
        {
            (
                tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
                javascript::convert,
            )
        }
        Language::JavaScript => (tree_sitter_typescript::LANGUAGE_TSX, javascript::convert),
        Language::Python => (tree_sitter_python::LANGUAGE, python::convert),
        Language::Go => (tree_sitter_go::LANGUAGE, go::convert),
        Language::Php => (tree_sitter_php::LANGUAGE_PHP, php::convert),
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).ok()?;
    // Nothing reads a node's row, which only has to grow.
    let range = |part: &Range<usize>| tree_sitter::Range {
        start_byte: part.start,
        end_byte: part.end,
        start_point: Point::new(part.start, 0),
        end_point: Point::new(part.end, 0),
    };
    parser
        .set_included_ranges(&Vec::from_iter(parts.iter().map(range)))
        .ok()?;
    let mut reports = 0;
    let mut on_progress = |_: &ParseState| {
        reports += 1;
        match reports > 100 + text.len() / BYTES_PER_REPORT {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    };
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(options))?;
    let converter = Converter {
        text,
        convert,
        depth: 0,
        methods: Vec::new(),
        left_out: left_out.iter().map(|body| (body.start, body.end)).collect(),
        is_damaged: tree.root_node().has_error(),
    };
    Some((tree, converter))
}

/// The `<script>` parts of a component.
fn scripts(text: &str) -> Vec<Range<usize>> {
    static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)<script(?:"[^"]*"|[^>"])*>(.*?)</script>"#).expect("the pattern is valid")
    });
    let scripts = SCRIPT.captures_iter(text).filter_map(|found| found.get(1));
    scripts.map(|script| script.range()).collect()
}

/// A function may be called above the line that declares it.
fn hoisted(mut statements: Vec<Expr>) -> Vec<Expr> {
    fn is_function(statement: &Expr) -> bool {
        match statement {
            Expr::Declare(_, value) => {
                matches!(&**value, Expr::Function(function) if !function.name.is_empty() && function.decorators.is_empty())
            }
            Expr::Sequence(parts) => {
                matches!(&parts[..], [first, Expr::Export(..)] if is_function(first))
            }
            _ => false,
        }
    }
    statements.sort_by_key(|statement| !is_function(statement));
    statements
}

type Convert = fn(&mut Converter, Node) -> Expr;

struct Converter<'t> {
    text: &'t str,
    convert: Convert,
    depth: usize,
    methods: Vec<(String, Function)>,
    /// The start and the end of each text that was not parsed, and that no function has claimed yet.
    left_out: HashMap<usize, usize>,
    is_damaged: bool,
}

fn at(node: Node) -> At {
    At {
        start: node.start_byte(),
        end: node.end_byte(),
    }
}

fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk())
        .filter(|child| !child.is_extra() || child.is_error())
        .collect()
}

fn parts_of<'n>(node: Node<'n>, field: &str) -> Vec<Node<'n>> {
    node.child_by_field_name(field)
        .map(parts)
        .unwrap_or_default()
}

fn all_fields<'n>(node: Node<'n>, field: &str) -> Vec<Node<'n>> {
    node.children_by_field_name(field, &mut node.walk())
        .filter(Node::is_named)
        .collect()
}

impl<'t> Converter<'t> {
    fn expr(&mut self, node: Node) -> Expr {
        if self.depth >= MAX_DEPTH {
            self.is_damaged = true;
            return Expr::Unknown;
        }
        self.depth += 1;
        let expr = (self.convert)(self, node);
        self.depth -= 1;
        expr
    }

    fn field(&mut self, node: Node, name: &str) -> Expr {
        self.field_if_any(node, name).unwrap_or_default()
    }

    fn field_if_any(&mut self, node: Node, name: &str) -> Option<Expr> {
        Some(self.expr(node.child_by_field_name(name)?))
    }

    fn first(&mut self, node: Node) -> Expr {
        parts(node)
            .first()
            .map_or(Expr::Nothing, |child| self.expr(*child))
    }

    fn children(&mut self, node: Node) -> Vec<Expr> {
        parts(node)
            .into_iter()
            .map(|child| self.expr(child))
            .collect()
    }

    /// For a node whose value does not matter. Only its parts that can have an effect are kept.
    fn other(&mut self, node: Node) -> Expr {
        let mut children = self.children(node);
        children.retain(|child| {
            !matches!(
                child,
                Expr::Unknown | Expr::Nothing | Expr::Literal(_) | Expr::Text(..)
            )
        });
        if children.is_empty() {
            Expr::Unknown
        } else {
            Expr::Other(children)
        }
    }

    fn source(&self, node: Node) -> &'t str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn source_of(&self, node: Node, field: &str) -> &'t str {
        node.child_by_field_name(field)
            .map_or("", |child| self.source(child))
    }

    /// A string, whose parts of the kinds in `plain` are text. An escape stays as it is written.
    fn string(&mut self, node: Node, plain: &[&str]) -> Expr {
        let mut pieces = Vec::new();
        for part in parts(node) {
            match (part.kind(), pieces.last_mut()) {
                ("string_start" | "string_end", _) => {}
                (kind, Some(Expr::Text(text, at))) if plain.contains(&kind) => {
                    text.push_str(self.source(part));
                    at.end = part.end_byte();
                }
                (kind, _) if plain.contains(&kind) => {
                    pieces.push(Expr::Text(self.source(part).to_owned(), at(part)))
                }
                _ => pieces.push(self.expr(part)),
            }
        }
        match &pieces[..] {
            [] => Expr::Text(String::new(), at(node)),
            [Expr::Text(..)] => pieces.remove(0),
            _ => Expr::Join(pieces),
        }
    }

    /// `joins` is the language's operator for putting texts together.
    fn binary(&mut self, node: Node, joins: &str) -> Expr {
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        match self.source_of(node, "operator") {
            operator if operator == joins => Expr::Join(vec![left, right]),
            "??" | "||" | "or" => left.or(right),
            "&&" | "and" => Expr::If(Box::new([left, right, Expr::Unknown])),
            operator => left.compared(operator, right),
        }
    }

    /// A function with a name and a body, and nothing else that matters.
    fn function(&mut self, node: Node, parameters: Vec<Parameter>) -> Function {
        let body = self.body(node);
        Function {
            name: self.source_of(node, "name").to_owned(),
            parameters,
            at: match &body {
                Expr::Unparsed(body) => At {
                    end: body.at.end,
                    ..at(node)
                },
                _ => at(node),
            },
            body,
            ..Function::default()
        }
    }

    fn body(&mut self, function: Node) -> Expr {
        let Some(body) = function.child_by_field_name("body") else {
            return Expr::Unknown;
        };
        let is_empty = !self.left_out.is_empty()
            && body.kind().ends_with("block")
            && body.named_child_count() == 0;
        let mut place_if_left_out = || match body.child(0) {
            Some(brace) => self.left_out.remove(&brace.end_byte()).map(|_| at(body)),
            // Python's body does not parse without its head.
            None => Some(At {
                end: self.left_out.remove(&body.prev_sibling()?.end_byte())?,
                ..at(function)
            }),
        };
        match is_empty.then(&mut place_if_left_out).flatten() {
            Some(at) => Expr::Unparsed(Box::new(Unparsed {
                at,
                ..Unparsed::default()
            })),
            None => self.expr(body),
        }
    }

    fn condition(&mut self, node: Node, [then, otherwise]: [&str; 2]) -> Expr {
        Expr::If(Box::new([
            self.field(node, "condition"),
            self.field(node, then),
            self.field(node, otherwise),
        ]))
    }
}
