//! Reference text for the docs and for `truth rule`, made from the scripts and functions themselves.

use std::path::Path;

use rhai::Dynamic;
use truth_model::source_map::SourceMap;
use truth_observe::workspace::Workspace;

use crate::functions;
use crate::script::{Script, ScriptText};
use crate::world::ProjectFiles;

/// What a script says of itself.
pub struct About {
    pub description: String,
    /// Each as `name = default`, or `name (required)`.
    pub parameters: Vec<String>,
}

impl About {
    /// `None` if the script does not compile. Its imports are read from the disk, starting in
    /// `folder` and staying inside `root`.
    pub fn of(text: &str, folder: &Path, root: &Path) -> Option<Self> {
        let mut sources = SourceMap::default();
        let text = ScriptText::new(String::new(), text.to_owned(), folder, &mut sources);
        let files = ProjectFiles::new(Workspace::disk(), root.to_owned());
        let script = Script::compile(text, &files, root, &mut sources).ok()?;
        let defaults = script.defaults.iter().flatten();
        Some(Self {
            description: script.description(),
            parameters: defaults
                .map(|(name, default)| describe_parameter(name, default))
                .collect(),
        })
    }
}

fn describe_parameter(name: &str, default: &Dynamic) -> String {
    if default.is_unit() {
        format!("{name} (required)")
    } else {
        format!("{name} = {default:?}")
    }
}

/// The functions as a Markdown table.
pub fn function_table() -> String {
    let mut table = "| Function | Gives |\n| --- | --- |\n".to_owned();
    for function in functions::all() {
        let about = function.about.replace('|', "\\|");
        table += &format!("| `{}` | {about} |\n", function.signature);
    }
    table
}

/// A definitions file for rhai's language server.
pub fn definitions() -> String {
    let mut file = "module static;\n\n\
        /// The rule's `with`, with the missing keys taken from `defaults()`.\n\
        const params: Map;\n"
        .to_owned();
    for function in functions::all() {
        file += &format!("\n/// {}\nfn {};\n", function.about, function.signature);
    }
    file
}
