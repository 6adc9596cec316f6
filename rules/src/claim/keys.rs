//! Reads a rule's keys, and compiles its script.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use truth_checks::claim::{About, Declaration, Keys, Setting};
use truth_model::words;
use truth_observe::threads::lock;
use truth_syntax::document::Node;
use truth_syntax::paths;

use super::judge::RuleClaim;
use crate::bundled;
use crate::rule::{Parameters, Rule};
use crate::script::{Script, ScriptText};
use crate::world::ProjectFiles;

pub const ABOUT: About = About {
    table: "Claims of your own, in rhai. Each has one of `script`, `check` and `use`",
    keys: &[
        ("script", "A .rhai file"),
        ("check", "The script itself, in which `${…}` is rhai's own"),
        (
            "use",
            "The name of a bundled rule; `truth rule list` shows them",
        ),
        ("with", "The script's `params`"),
    ],
};

const SCRIPT_KEYS: [&str; 3] = ["script", "check", "use"];

/// Reads the rules of one load. A script that several rules use is compiled once.
#[derive(Default)]
pub struct Reader {
    /// By file name. `None` stands for a script whose problems are already reported.
    compiled: Mutex<HashMap<String, Option<Arc<Script>>>>,
}

impl Reader {
    pub fn read(&self, keys: &mut Keys, declaration: &mut Declaration) -> Option<RuleClaim> {
        let file = keys.take::<String>("script");
        let inline = keys.node_of::<String>("check");
        let with = keys.node("with");
        let bundled_name = keys.take::<String>("use");
        if SCRIPT_KEYS.iter().filter(|key| keys.has(key)).count() != 1 {
            keys.invalid(
                declaration.span,
                "a rule takes exactly one of `script`, `check` and `use`",
                "write `script = \"rules/name.rhai\"`",
            );
            return None;
        }

        let script = if let Some(name) = bundled_name {
            self.bundled_script(&name, keys, declaration)?
        } else if let Some(file) = file {
            self.file_script(&file, keys, declaration)?
        } else {
            inline_script(inline?, keys, declaration)?
        };
        let parameters = Parameters::read(with, script.defaults.as_ref(), declaration.span, keys);
        Some(RuleClaim {
            rule: Rule {
                name: declaration.subject.to_string(),
                script,
                parameters,
            },
            folder: declaration.scope.folder.clone(),
        })
    }

    fn bundled_script(
        &self,
        name: &Setting<String>,
        keys: &mut Keys,
        declaration: &mut Declaration,
    ) -> Option<Arc<Script>> {
        let Some(bundled) = bundled::named(name.get()) else {
            let help = words::suggest(name.get(), bundled::ALL.iter().map(|bundled| bundled.name));
            keys.invalid(
                name.span,
                format!("there is no bundled rule `{name}`"),
                help,
            );
            return None;
        };
        if let Some(earlier) = lock(&self.compiled).get(&bundled.file()) {
            return earlier.clone();
        }
        let text = bundled.text(&declaration.scope.folder, declaration.sources);
        self.compile_and_keep(text, keys, declaration)
    }

    fn file_script(
        &self,
        file: &Setting<String>,
        keys: &mut Keys,
        declaration: &mut Declaration,
    ) -> Option<Arc<Script>> {
        let project = &declaration.scope.project;
        let path = paths::resolve(&declaration.scope.folder, file.get());
        let name = project.name(&path);
        if let Some(earlier) = lock(&self.compiled).get(&name) {
            return earlier.clone();
        }
        match ScriptText::read(&project.workspace, &path, name, declaration.sources) {
            Ok(text) => self.compile_and_keep(text, keys, declaration),
            Err(error) => {
                let help = "the path is relative to this manifest; \
                            rhai in the manifest itself goes in `check`";
                // Code in place of a path may compare with a secret, so it is not repeated.
                let message = if file.get().contains(['"', '`', '=']) {
                    "no file has this name".to_owned()
                } else {
                    error.to_string()
                };
                keys.invalid(file.span, message, help);
                None
            }
        }
    }

    fn compile_and_keep(
        &self,
        text: ScriptText,
        keys: &mut Keys,
        declaration: &mut Declaration,
    ) -> Option<Arc<Script>> {
        let name = text.name.clone();
        let script = compile(text, keys, declaration);
        lock(&self.compiled).insert(name, script.clone());
        script
    }
}

fn inline_script(
    node: &Node,
    keys: &mut Keys,
    declaration: &mut Declaration,
) -> Option<Arc<Script>> {
    let code = keys.read::<String>("check", node)?.into_value();
    let text = ScriptText::inline(code, node, &declaration.scope.folder, declaration.sources);
    compile(text, keys, declaration)
}

fn compile(
    text: ScriptText,
    keys: &mut Keys,
    declaration: &mut Declaration,
) -> Option<Arc<Script>> {
    if text.code.trim().is_empty() {
        keys.invalid(
            declaration.span,
            "the rule's script is empty",
            "end it in a comparison, or call `fail`",
        );
    }
    let project = &declaration.scope.project;
    let files = ProjectFiles::of(project);
    match Script::compile(text, &files, &project.folder, declaration.sources) {
        Ok(script) => Some(script),
        Err(problems) => {
            for problem in problems {
                keys.problem(problem);
            }
            None
        }
    }
}
