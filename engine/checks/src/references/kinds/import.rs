//! An import from one of the project's own JavaScript or Python packages: a module, or a name in it.

use truth_code::exports::exports;
use truth_observe::ask_all;
use truth_observe::history::{CommitId, Item};
use truth_observe::search::Term;
use truth_syntax::document::{Node, parse_json_with_comments};
use truth_syntax::paths;

use super::symbol::note_deletion;
use crate::references::edit::Edit;
use crate::references::look::Look;
use crate::references::own_names::package_of;
use crate::references::presence::Gone;
use crate::references::reason::Reason;
use crate::references::target::{Citing, Fit, Held, Resolution, Target, deletion_of};
use crate::references::view::View;

/// How many modules that pass their names on are followed.
const MAX_MODULES: usize = 200;
const SOURCE_ENDINGS: [&str; 8] = [
    ".ts",
    ".tsx",
    ".mts",
    ".js",
    ".jsx",
    ".mjs",
    "/index.ts",
    "/index.js",
];

#[derive(Clone, Copy)]
pub struct Import<'a> {
    pub citing: Citing<'a>,
    pub is_python: bool,
    pub module: &'a str,
    pub name: Option<&'a str>,
}

fn unclear(why: &str) -> Resolution {
    Resolution::NoClaim(Reason::Ambiguous(why.to_owned()))
}

fn python_file(stem: &str, view: &View) -> Option<String> {
    let files = [
        format!("{stem}.py"),
        paths::inside(stem, "__init__.py"),
        format!("{stem}.pyi"),
        format!("{stem}.pyx"),
        stem.to_owned(),
    ];
    files.into_iter().find(|file| view.has(file))
}

/// The source of a file that a build may write, as `src/a.ts` is of `dist/esm/a.js`.
fn script_file(folder: &str, written: &str, view: &View) -> Option<String> {
    let stem = [".d.ts", ".d.mts", ".js", ".mjs", ".cjs", ".ts", ".tsx"]
        .iter()
        .find_map(|ending| written.strip_suffix(ending))
        .unwrap_or(written);
    let below_output = stem
        .trim_start_matches("./")
        .match_indices('/')
        .take(2)
        .map(|(end, _)| &stem.trim_start_matches("./")[end + 1..]);
    let stems = [stem.to_owned()].into_iter().chain(
        below_output
            .filter(|_| !written.starts_with(".."))
            .flat_map(|rest| [format!("src/{rest}"), rest.to_owned()]),
    );
    let files = stems
        .filter_map(|stem| paths::join(folder, &stem))
        .flat_map(|stem| SOURCE_ENDINGS.map(|ending| format!("{stem}{ending}")));
    files.into_iter().find(|file| view.has(file))
}

/// The files that an entry of `exports` names, under any condition.
fn targets(entry: &Node) -> Vec<&str> {
    entry
        .as_str()
        .into_iter()
        .chain(entry.children().flat_map(targets))
        .collect()
}

impl Import<'_> {
    fn python_module(&self, module: &str, view: &View) -> Option<String> {
        let roots = self
            .citing
            .document
            .own_names
            .python_packages
            .get(module.split('.').next()?)?;
        roots
            .iter()
            .find_map(|root| python_file(&paths::inside(root, &module.replace('.', "/")), view))
    }

    fn resolve_module(&self, view: &View) -> Look<Resolution> {
        if self.is_python {
            let is_run = self.citing.mention.text.contains("-m ");
            let file = self.python_module(self.module, view).and_then(|file| {
                match file.strip_suffix("__init__.py") {
                    Some(package) if is_run => python_file(&format!("{package}__main__"), view),
                    _ => Some(file),
                }
            });
            return Ok(Resolution::among(file.as_deref(), Fit::Exact));
        }
        let package = package_of(self.module);
        let Some(manifest) = self.citing.document.own_names.script_packages.get(package) else {
            return Ok(Resolution::Missing);
        };
        let Some(text) = view.text(manifest)? else {
            return Ok(Resolution::Missing);
        };
        let root = view.parsed(text, (), || parse_json_with_comments(text, 0).ok());
        let (subpath, folder) = (
            format!(".{}", &self.module[package.len()..]),
            paths::parent(manifest),
        );
        let listed = root.as_ref().as_ref().and_then(|root| root.get("exports"));
        let mut entries = listed
            .into_iter()
            .flat_map(Node::entries)
            .filter(|(key, _)| key.starts_with('.'))
            .peekable();
        let written: Vec<String> = if entries.peek().is_some() {
            let matching = |(key, entry): (&String, &Node)| {
                let rest = key
                    .split_once('*')
                    .map_or((*key == subpath).then_some(""), |(start, end)| {
                        subpath.strip_prefix(start)?.strip_suffix(end)
                    })?;
                Some(
                    targets(entry)
                        .iter()
                        .map(|target| target.replace('*', rest))
                        .collect(),
                )
            };
            match entries.filter_map(matching).next() {
                Some(written) => written,
                None => return Ok(Resolution::Missing),
            }
        } else if subpath == "." {
            let main = ["module", "main", "types"]
                .iter()
                .filter_map(|key| root.as_ref().as_ref()?.get(key));
            listed
                .into_iter()
                .chain(main)
                .flat_map(targets)
                .map(str::to_owned)
                .collect()
        } else {
            vec![subpath.clone(), format!("dist/{}", &subpath[2..])]
        };
        Ok(
            match written
                .iter()
                .find_map(|target| script_file(folder, target, view))
            {
                Some(file) => Resolution::at(file, Fit::Exact),
                None if self.name.is_none() && (listed.is_some() || subpath == ".") => {
                    Resolution::at(manifest, Fit::Exact)
                }
                None => unclear("its source was not found"),
            },
        )
    }

    /// The file that a module which passes on all of another's names means.
    fn spread_from(&self, file: &str, module: &str, view: &View) -> Option<String> {
        let dots = module.len() - module.trim_start_matches('.').len();
        match (self.is_python, dots) {
            (true, 0) => self.python_module(module, view),
            (true, _) => python_file(
                &paths::join(
                    paths::parent(file),
                    &("../".repeat(dots - 1) + &module[dots..].replace('.', "/")),
                )?,
                view,
            ),
            (false, 0) => None,
            (false, _) => script_file(paths::parent(file), module, view),
        }
    }
}

impl Target for Import<'_> {
    fn resolve(&self, view: &View) -> Look<Resolution> {
        let (name, mut files) = match (self.name, self.resolve_module(view)?) {
            (Some(name), Resolution::Found(found)) => (name, found.files),
            (Some(_), Resolution::Missing) => {
                return Ok(Resolution::NoClaim(Reason::InMissingParent));
            }
            (_, of_module) => return Ok(of_module),
        };
        if let Some(submodule) = self
            .python_module(&format!("{}.{name}", self.module), view)
            .filter(|_| self.is_python)
        {
            return Ok(Resolution::at(submodule, Fit::Exact));
        }
        let (mut next, mut asked, mut is_open) = (0, 0, false);
        while let Some(file) = files.get(next).filter(|_| next < MAX_MODULES).cloned() {
            // All that are known are asked for at once, as each wait costs a round.
            if next == asked {
                ask_all(
                    files[next..]
                        .iter()
                        .filter(|file| paths::has_file_extension(file))
                        .map(|file| view.text(file)),
                )?;
                asked = files.len();
            }
            next += 1;
            // A folder with no `__init__.py` has only its modules.
            if !paths::has_file_extension(&file) {
                continue;
            }
            let text = view.text(&file)?.unwrap_or_default();
            let offered = view.parsed(text, (), || exports(&file, text));
            if offered.names.contains(name) {
                return Ok(Resolution::at(file, Fit::Exact));
            }
            is_open |= offered.is_open;
            for module in &offered.spread {
                match self.spread_from(&file, module, view) {
                    Some(other) if !files.contains(&other) => files.push(other),
                    other => is_open |= other.is_none(),
                }
            }
        }
        Ok(if is_open || next == MAX_MODULES {
            unclear("its module may have more names than are read")
        } else {
            Resolution::Missing
        })
    }

    fn describe(&self, held: Option<&Held>) -> Look<Gone> {
        let Some(name) = self.name else {
            let deletion = deletion_of(held, Item::Path)?;
            let mut gone = Gone::new(
                "names a module that is gone",
                "no such module",
                deletion.map(|deletion| format!("removed {}", CommitId::when(deletion.commit))),
            );
            let moved_to = deletion
                .and_then(|deletion| deletion.successor.as_ref())
                .filter(|new| !new.is_guess && self.is_python);
            if let Some(new) = moved_to.and_then(|new| self.python_name(&new.path)) {
                gone.help = Some(format!("it is now `{new}`"));
                // After a plain `import`, the example goes on to use the old name.
                let line = self.citing.line;
                if !line.contains(&format!("import {}", self.module)) || line.contains(" as ") {
                    gone.edits.push(Edit::Name {
                        old: self.module.to_owned(),
                        new,
                    });
                }
            }
            return Ok(gone);
        };
        let mut gone = Gone::new(
            format!("cannot be imported from `{}`", self.module),
            "no such name",
            None,
        );
        if let Some(held) = held {
            note_deletion(&mut gone, Item::Declared(Term::definition_of(name)), held)?;
        }
        // The example goes on to use the name, so its import alone is not rewritten.
        gone.edits.clear();
        Ok(gone)
    }
}

impl Import<'_> {
    /// What a file of the same package is imported as.
    fn python_name(&self, file: &str) -> Option<String> {
        let top = self.module.split('.').next()?;
        let roots = self.citing.document.own_names.python_packages.get(top)?;
        let below = roots.iter().find_map(|root| {
            file.strip_prefix(&paths::inside(root, ""))
                .filter(|below| paths::is_within(below, top))
        })?;
        Some(
            below
                .trim_end_matches(".py")
                .trim_end_matches("/__init__")
                .trim_end_matches("/__main__")
                .replace('/', "."),
        )
    }
}
