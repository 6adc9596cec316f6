//! What the linker knows of a value. Objects, scopes and routers live in its lists, by position.

use std::rc::Rc;

use indexmap::IndexMap;

use crate::ir::{At, Class, Function};
use crate::sources::FileId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spot {
    pub file: FileId,
    pub at: At,
}

pub type ScopeId = usize;
pub type ObjectId = usize;
pub type RouterId = usize;

#[derive(Clone, Default)]
pub enum Value<'a> {
    #[default]
    Unknown,
    Nothing,
    Literal(&'a str),
    Text(Rc<[Piece<'a>]>),
    /// A condition chooses among these.
    Several(Rc<[Value<'a>]>),
    /// A table, a list or an instance.
    Object(ObjectId),
    /// With the object that it was taken from.
    Closure(usize, Option<Rc<Value<'a>>>),
    Class(usize),
    /// A file, or for Go and Python also a folder.
    Module(Rc<str>),
    External(Rc<External<'a>>),
    Router(RouterId),
    /// A router's method that is passed around, as in `guarded(router.get, "/a")`.
    RouterMethod(RouterId, Rc<str>),
    /// It comes from a module that has not been needed yet.
    Deferred(usize),
}

#[derive(Clone)]
pub enum Piece<'a> {
    Known(Rc<str>, Spot),
    /// The value of this read of an environment variable, and its default if that is known.
    Variable(usize, Option<Rc<Value<'a>>>),
    /// Another value, with the name that the code gives it.
    Hole(&'a str, Value<'a>),
}

/// Something from a library, as in `zod.z.string().optional()`.
#[derive(Clone)]
pub struct External<'a> {
    pub path: String,
    /// The arguments of each call on the way.
    pub calls: Vec<Arguments<'a>>,
}

#[derive(Clone, Default)]
pub struct Arguments<'a> {
    pub positional: Vec<Value<'a>>,
    pub named: Vec<(&'a str, Value<'a>)>,
    pub spot: Spot,
}

#[derive(Default)]
pub struct Object<'a> {
    pub class: Option<usize>,
    pub fields: IndexMap<Rc<str>, (Value<'a>, Spot)>,
    pub items: Vec<Value<'a>>,
    pub is_list: bool,
    /// It may have more than is known.
    pub is_open: bool,
    /// It is the rest of a call's arguments, so it is empty only if there are none.
    pub is_whole: bool,
}

pub struct Closure<'a> {
    pub function: &'a Function,
    pub scope: ScopeId,
    /// The class that it is a method of.
    pub class: Option<usize>,
    /// The closure that was being run by itself when this one was made.
    pub made_in: Option<usize>,
    pub was_called: bool,
    pub is_running: bool,
    /// What it gives if nothing is known of its arguments, with the object that it was a method of.
    pub result: Option<(Option<ObjectId>, Value<'a>)>,
}

pub struct ClassValue<'a> {
    pub written: &'a Class,
    pub scope: ScopeId,
    pub bases: Vec<Value<'a>>,
    /// Its methods, and the fields that have a value.
    pub members: IndexMap<&'a str, Value<'a>>,
    /// The latest one that the code made.
    pub instance: Option<ObjectId>,
}

pub enum Deferred<'a> {
    Import(Rc<str>),
    Member(Value<'a>, Rc<str>),
    Call(Value<'a>, Arguments<'a>),
    Construct(Value<'a>, Value<'a>),
    Resolved(Value<'a>),
}

impl<'a> Value<'a> {
    pub fn text(text: &str, spot: Spot) -> Self {
        Self::Text(Rc::new([Piece::Known(text.into(), spot)]))
    }

    pub fn external(path: impl Into<String>) -> Self {
        Self::External(Rc::new(External {
            path: path.into(),
            calls: Vec::new(),
        }))
    }

    pub fn external_path(&self) -> &str {
        match self {
            Self::External(external) => &external.path,
            _ => "",
        }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Literal("true"))
    }
}

impl<'a> Arguments<'a> {
    pub fn at(spot: Spot, positional: Vec<Value<'a>>) -> Self {
        Self {
            positional,
            named: Vec::new(),
            spot,
        }
    }

    pub fn get(&self, position: usize) -> Value<'a> {
        self.positional
            .get(position)
            .cloned()
            .unwrap_or(Value::Nothing)
    }

    pub fn named(&self, name: &str) -> Option<Value<'a>> {
        self.named
            .iter()
            .find(|(given, _)| *given == name)
            .map(|(_, value)| value.clone())
    }

    pub fn get_or_named(&self, position: usize, name: &str) -> Value<'a> {
        self.named(name).unwrap_or_else(|| self.get(position))
    }

    pub fn all(&self) -> impl Iterator<Item = &Value<'a>> {
        self.positional
            .iter()
            .chain(self.named.iter().map(|(_, value)| value))
    }
}
