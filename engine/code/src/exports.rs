//! The names that one module offers to those who import it.

use std::collections::HashSet;

use crate::ir::Expr;
use crate::language::{self, Language};

#[derive(Debug, Default)]
pub struct Exports {
    pub names: HashSet<String>,
    /// The modules whose names it offers too, as it names them.
    pub spread: Vec<String>,
    /// It may have more.
    pub is_open: bool,
}

pub fn exports(path: &str, text: &str) -> Exports {
    let Some(module) = language::parse(path, text, &|_| true) else {
        return Exports {
            is_open: true,
            ..Exports::default()
        };
    };
    let is_python = Language::of(path) == Some(Language::Python);
    let makes_names: &[&str] = if is_python {
        &["__getattr__", "globals()", "sys.modules["]
    } else {
        &["module.exports", "export declare"]
    };
    let mut exports = Exports {
        is_open: module.is_damaged || makes_names.iter().any(|mark| text.contains(mark)),
        ..Exports::default()
    };
    module
        .body
        .iter()
        .for_each(|statement| exports.add(statement, is_python));
    exports
}

impl Exports {
    /// Whether it offers all that an earlier version did.
    pub fn keeps(&self, old: &Self) -> bool {
        self.names.is_superset(&old.names)
            && self.spread == old.spread
            && self.is_open == old.is_open
    }

    fn add(&mut self, statement: &Expr, is_python: bool) {
        match statement {
            Expr::Export(name, ..) => drop(
                self.names
                    .insert(name.trim_start_matches("type ").to_owned()),
            ),
            Expr::Declare(name, _) if is_python => drop(self.names.insert(name.clone())),
            Expr::ExportAll(module) => match &**module {
                Expr::Import(name) => self.spread.push(name.clone()),
                _ => self.is_open = true,
            },
            Expr::Sequence(parts) | Expr::Other(parts) => {
                parts.iter().for_each(|part| self.add(part, is_python))
            }
            Expr::If(parts) => parts.iter().for_each(|part| self.add(part, is_python)),
            Expr::Maybe(inner) => self.add(inner, is_python),
            _ => {}
        }
    }
}
