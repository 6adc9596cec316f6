//! What was read from the code. It holds names and paths, and no other text of a file.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The method of a route that takes any, or of a call whose method the code does not show.
pub const ANY_METHOD: &str = "*";
pub const WRITES: [&str; 4] = ["POST", "PUT", "PATCH", "DELETE"];
/// Stands for a part of a call's path that is computed.
pub const COMPUTED: &str = "{}";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub routes: Vec<Route>,
    pub route_gaps: Vec<RouteGap>,
    /// The files that make a server, even one that is left with no route.
    pub servers: BTreeSet<String>,
    /// The files in which a search for routes starts.
    pub route_files: Vec<String>,
    pub calls: Vec<Call>,
    pub variables: Vec<Variable>,
    /// Each place that reads a variable by a computed name, with `*` for the parts that are not known.
    pub variable_gaps: Vec<(String, Place)>,
    /// What each class of settings puts before the names of its fields, with its file.
    pub settings_prefixes: Vec<(String, String)>,
    /// Where a server publishes its own list of routes.
    pub spec_paths: Vec<(String, Place)>,
}

impl Facts {
    pub fn has_server(&self) -> bool {
        !self.routes.is_empty() || !self.servers.is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    /// From the root.
    pub file: String,
    pub line: usize,
    /// In bytes.
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Route {
    pub method: String,
    /// Its parameters are written as `{name}`.
    pub path: String,
    /// Its last parameter takes the rest of the path.
    pub is_catch_all: bool,
    /// It is a page, or the framework adds it by itself. It answers, but is no part of the API.
    pub is_implicit: bool,
    pub place: Place,
    /// The file that makes its server.
    pub server: String,
}

/// Where there may be routes that were not read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RouteGap {
    pub prefix: String,
    /// If it is known which words those routes can end in, these are they, in lower case. One that
    /// parameters follow is also here with a slash at its end.
    pub words: Option<BTreeSet<String>>,
    pub why: String,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    /// More than one, if a condition chooses.
    pub methods: Vec<String>,
    /// Without its query.
    pub path: String,
    pub base: Base,
    /// What the same call's path may be in its place, if the code that chooses is not beside it. Every branch
    /// is read, so one of them may be a mix that never happens.
    pub other_paths: Vec<String>,
    /// A condition chooses between this path and another.
    pub is_choice: bool,
    pub place: Place,
    /// The nearest folder with a `package.json`.
    pub package: String,
}

/// What stands before a call's path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Base {
    /// Nothing, so it goes to the page's own origin.
    Origin,
    /// A variable or another value that is not known, by its name.
    Named(String),
}

/// One place that reads an environment variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    /// The code fails without it.
    pub is_required: bool,
    pub has_default: bool,
    /// It is read as the program starts, and not only once some function is called.
    pub is_at_start: bool,
    /// The code only states that it is there, and goes on if it is not.
    pub is_only_asserted: bool,
    /// The code shows that it can do without it. If it is neither this nor required, the code does not say.
    pub is_optional: bool,
    /// Its library may put a prefix before the name.
    pub may_have_prefix: bool,
    pub place: Place,
}
