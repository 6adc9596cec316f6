//! The one shape that the code of every language is turned into. A statement is an expression too.

use std::sync::OnceLock;

/// A range of bytes in its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct At {
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, Default)]
pub enum Expr {
    #[default]
    Unknown,
    /// Its value is not followed, but its parts may have effects.
    Other(Vec<Expr>),
    /// `null`, `None` and the like.
    Nothing,
    /// A number, `true` or `false`.
    Literal(String),
    Text(String, At),
    /// Texts put together, by `+` or in a template.
    Join(Vec<Expr>),
    Name(String),
    Member(Box<Expr>, String, At),
    Index(Box<Expr>, Box<Expr>, At),
    Call(Box<Call>),
    List(Vec<Expr>),
    /// An entry with no key spreads another table.
    Table(Vec<(Option<Expr>, Expr)>),
    Spread(Box<Expr>),
    Function(Box<Function>),
    Class(Box<Class>),
    /// A class, and a table of its fields.
    Construct(Box<Expr>, Box<Expr>),
    /// A module, as its language names it.
    Import(String),
    /// `a ?? b`, `a || b` and `a or b`.
    Fallback(Box<Expr>, Box<Expr>),
    /// `a!`
    Asserted(Box<Expr>),
    /// `!a`, and a comparison with nothing or with an empty text.
    Lacks(Box<Expr>),
    /// A test, and what holds with and without it.
    If(Box<[Expr; 3]>),
    /// Binds a name in the innermost scope.
    Declare(String, Box<Expr>),
    Assign(Box<Expr>, Box<Expr>),
    Export(String, Box<Expr>, At),
    /// Gives this module all the names of another.
    ExportAll(Box<Expr>),
    Return(Box<Expr>),
    Throw(Box<Expr>),
    Sequence(Vec<Expr>),
    /// A sequence with a scope of its own.
    Block(Vec<Expr>),
    /// It may not run, or its failure may be caught.
    Maybe(Box<Expr>),
    /// Binds the name to each item, and runs the body.
    For(String, Box<[Expr; 2]>),
    Unparsed(Box<Unparsed>),
}

/// A function's body, which is parsed when it is first run.
#[derive(Clone, Debug, Default)]
pub struct Unparsed {
    pub at: At,
    pub parsed: OnceLock<Body>,
}

#[derive(Clone, Debug)]
pub struct Body {
    pub expr: Expr,
    pub is_damaged: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    pub callee: Expr,
    /// Each with its name, if it is passed by one.
    pub arguments: Vec<(Option<String>, Expr)>,
    pub at: At,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// What a method calls its object.
    pub receiver: Option<String>,
    pub body: Expr,
    pub decorators: Vec<Expr>,
    pub at: At,
}

#[derive(Clone, Debug, Default)]
pub struct Parameter {
    pub name: String,
    pub default: Option<Expr>,
    pub declared_type: Option<Expr>,
    /// It takes the rest of the arguments that have no name, or of those that have one.
    pub rest: Option<Rest>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rest {
    Positional,
    Named,
}

#[derive(Clone, Debug, Default)]
pub struct Class {
    pub bases: Vec<Expr>,
    pub decorators: Vec<Expr>,
    pub fields: Vec<Field>,
    pub methods: Vec<Function>,
}

#[derive(Clone, Debug, Default)]
pub struct Field {
    pub name: String,
    pub declared_type: Option<Expr>,
    pub value: Option<Expr>,
    /// Go's `env:"NAME"`.
    pub tag: String,
    /// Its methods count as those of its struct.
    pub is_embedded: bool,
    pub at: At,
}

#[derive(Debug, Default)]
pub struct Module {
    pub body: Vec<Expr>,
    /// Go's methods stand outside their types. Each is here with its type's name.
    pub methods: Vec<(String, Function)>,
    /// Some of it does not parse, or is nested too deeply.
    pub is_damaged: bool,
}

impl Expr {
    pub fn member(self, name: impl Into<String>, at: At) -> Self {
        Self::Member(Box::new(self), name.into(), at)
    }

    pub fn call(self, arguments: Vec<(Option<String>, Self)>, at: At) -> Self {
        Self::Call(Box::new(Call {
            callee: self,
            arguments,
            at,
        }))
    }

    pub fn declared_as(self, name: impl Into<String>) -> Self {
        Self::Declare(name.into(), Box::new(self))
    }

    pub fn or(self, fallback: Self) -> Self {
        Self::Fallback(Box::new(self), Box::new(fallback))
    }

    pub fn maybe(self) -> Self {
        Self::Maybe(Box::new(self))
    }

    /// The last name in it, as `url` is of `settings.url`.
    pub fn last_name(&self) -> &str {
        match self {
            Self::Name(name) | Self::Member(_, name, _) => name,
            Self::Call(call) => call.callee.last_name(),
            Self::Asserted(inner) | Self::Fallback(inner, _) | Self::Index(inner, ..) => {
                inner.last_name()
            }
            _ => "",
        }
    }

    /// `a == b`, with either side empty, asks whether the other one is there.
    pub fn compared(self, operator: &str, other: Self) -> Self {
        let is_empty = |side: &Self| {
            matches!(side, Self::Nothing) || matches!(side, Self::Text(text, _) if text.is_empty())
        };
        match operator {
            "==" | "===" | "is" if is_empty(&other) => Self::Lacks(Box::new(self)),
            _ => Self::Other(vec![self, other]),
        }
    }
}
