//! What there is to know about rules, made from the rules and the functions themselves.

use std::path::Path;

use truth_engine::source::SourceMap;

use crate::functions;
use crate::script::{Script, Text};
use crate::world::Files;

/// What a script says of itself.
pub struct About {
    pub description: String,
    /// Each as `name = default`, or `name (required)`.
    pub parameters: Vec<String>,
}

impl About {
    /// Nothing for a script that does not compile.
    pub fn of(text: &str, folder: &Path, root: &Path) -> Option<Self> {
        let mut sources = SourceMap::default();
        let text = Text::added(String::new(), text.to_owned(), folder, &mut sources);
        let script =
            Script::compile(text, &Files::on_disk(root.to_owned()), root, &mut sources).ok()?;
        let parameter =
            |(name, default): (&rhai::Identifier, &rhai::Dynamic)| match default.is_unit() {
                true => format!("{name} (required)"),
                false => format!("{name} = {default:?}"),
            };
        Some(Self {
            description: script.description(),
            parameters: script.defaults.iter().flatten().map(parameter).collect(),
        })
    }
}

/// The functions as a Markdown table.
pub fn function_table() -> String {
    let rows = functions::all().iter().map(|it| {
        format!(
            "| `{}` | {} |\n",
            it.signature,
            it.about.replace('|', "\\|")
        )
    });
    format!(
        "| Function | Gives |\n| --- | --- |\n{}",
        rows.collect::<String>()
    )
}

/// A definitions file for rhai's language server.
pub fn definitions() -> String {
    let functions = functions::all()
        .iter()
        .map(|it| format!("\n/// {}\nfn {};\n", it.about, it.signature));
    format!(
        "module static;\n\n/// The rule's `with`, over what `defaults()` returns.\nconst params: Map;\n{}",
        functions.collect::<String>()
    )
}
