//! A name in a list that a file of the project has: an extra, a cargo binary, a mage target or a
//! Compose service.

use std::sync::Arc;

use truth_model::words;
use truth_syntax::diff::Diff;
use truth_syntax::document::{Node, Syntax};
use truth_syntax::markdown::List;
use truth_syntax::origin::Origin;
use truth_syntax::paths;
use truth_syntax::source_code::symbol::is_near_miss;

use crate::references::decide::Clues;
use crate::references::edit::Edit;
use crate::references::look::Look;
use crate::references::own_names::as_pip_compares;
use crate::references::presence::Gone;
use crate::references::reason::Reason;
use crate::references::target::{Citing, Fit, Held, Resolution, Target};
use crate::references::view::View;

/// Stands for the names that a file may have beyond those that are read.
const ANY: &str = "*";

pub struct Listed<'a> {
    pub citing: Citing<'a>,
    pub list: List,
    pub name: &'a str,
    /// The package or the file that the command names.
    pub of: Option<&'a str>,
}

type Names<'v> = Vec<(&'v str, Arc<Vec<String>>)>;

impl Listed<'_> {
    fn has_list(&self, file: &str) -> bool {
        let name = paths::file_name(file);
        match self.list {
            List::Extras => match self.of {
                Some(package) => self
                    .citing
                    .document
                    .own_names
                    .python_projects
                    .get(&as_pip_compares(package))
                    .is_some_and(|own| own == file),
                None => name == "pyproject.toml",
            },
            List::CargoBinaries => {
                name == "Cargo.toml" || (file.ends_with(".rs") && file.contains("src/bin/"))
            }
            List::MageTargets => {
                name.ends_with(".go") && (name.starts_with("mage") || file.contains("magefiles/"))
            }
            List::ComposeServices => {
                name.contains("compose") && (name.ends_with(".yml") || name.ends_with(".yaml"))
                    || self.of.is_some_and(|own| paths::file_name(own) == name)
            }
        }
    }

    /// Each file that has such a list, with its names.
    fn names<'v>(&self, view: &View<'v>) -> Look<Names<'v>> {
        let today = view.context.cached(
            (self.list, self.of.map(str::to_owned), view.commit()),
            || {
                let files = view.files_under("").filter(|file| self.has_list(file));
                Arc::new(Vec::from_iter(files.map(str::to_owned)))
            },
        );
        let is_own = |file: &&String| {
            matches!(
                Origin::seen_from(paths::parent(view.document), file),
                Origin::Own | Origin::Test
            ) || view.past.is_none()
        };
        let files = today.iter().filter(is_own).filter_map(|file| {
            view.named(paths::file_name(file))
                .into_iter()
                .find(|own| own == file)
        });
        let with_names = |(file, text): (&'v str, &str)| {
            (
                file,
                view.parsed(text, (self.list, file.to_owned()), || {
                    names_in(self.list, file, text)
                }),
            )
        };
        Ok(view.texts(files)?.into_iter().map(with_names).collect())
    }

    fn as_compared(&self, name: &str) -> String {
        match self.list {
            List::Extras => as_pip_compares(name),
            List::MageTargets => name.to_lowercase(),
            List::CargoBinaries | List::ComposeServices => name.to_owned(),
        }
    }

    fn names_today(&self) -> Look<Vec<String>> {
        let names = self.names(self.citing.today)?;
        Ok(names
            .iter()
            .flat_map(|(_, names)| names.iter().cloned())
            .collect())
    }
}

fn names_in(list: List, file: &str, text: &str) -> Vec<String> {
    if list == List::MageTargets {
        return mage_targets(text);
    }
    if let Some((_, below)) = file.split_once("src/bin/") {
        return vec![paths::without_extension(below.split('/').next().unwrap_or(below)).to_owned()];
    }
    let Some(root) = Syntax::of_file(file).and_then(|syntax| syntax.parse(text, 0).ok()) else {
        return vec![ANY.to_owned()];
    };
    let at = |path: &str| path.split('.').try_fold(&root, Node::get);
    let keys = |path: &'static str| {
        at(path)
            .into_iter()
            .flat_map(Node::entries)
            .map(|(name, _)| name.clone())
    };
    match list {
        List::Extras => {
            let is_dynamic = at("project.dynamic").is_some_and(|keys| {
                keys.items()
                    .iter()
                    .any(|key| key.as_str() == Some("optional-dependencies"))
            });
            let names = keys("project.optional-dependencies").chain(keys("tool.poetry.extras"));
            names
                .map(|name| as_pip_compares(&name))
                .chain(is_dynamic.then(|| ANY.to_owned()))
                .collect()
        }
        List::CargoBinaries => root
            .items_of("bin")
            .chain(at("package"))
            .filter_map(|target| target.get("name")?.scalar())
            .collect(),
        List::ComposeServices | List::MageTargets => keys("services").collect(),
    }
}

/// `func Build` is `build`, and `func (Test) Unit` is `test:unit`. An alias is a key in quotes.
fn mage_targets(text: &str) -> Vec<String> {
    let target = |line: &str| {
        if let Some((alias, _)) = line
            .trim()
            .strip_prefix('"')
            .and_then(|rest| rest.split_once("\":"))
        {
            return Some(alias.to_lowercase());
        }
        let rest = line.strip_prefix("func ")?;
        let (namespace, rest) = rest
            .strip_prefix('(')
            .and_then(|rest| rest.split_once(") "))
            .unwrap_or(("", rest));
        let name = rest
            .split('(')
            .next()
            .filter(|name| name.starts_with(char::is_uppercase))?;
        Some(
            format!("{}:{name}", namespace.rsplit(' ').next()?)
                .trim_start_matches(':')
                .to_lowercase(),
        )
    };
    text.lines()
        .filter_map(target)
        .chain(text.contains("mage:import").then(|| ANY.to_owned()))
        .collect()
}

impl Target for Listed<'_> {
    fn resolve(&self, view: &View) -> Look<Resolution> {
        let all = self.names(view)?;
        let with = |name: String| {
            all.iter()
                .filter(move |(_, names)| names.contains(&name))
                .map(|(file, _)| *file)
        };
        Ok(
            match Resolution::among(with(self.as_compared(self.name)), Fit::Exact) {
                Resolution::Missing
                    if view.past.is_none()
                        && let Some(file) = with(ANY.to_owned()).next() =>
                {
                    Resolution::NoClaim(Reason::Ambiguous(format!(
                        "`{}` may have more than is read",
                        view.name(file)
                    )))
                }
                resolution => resolution,
            },
        )
    }

    fn clues(&self, _: Option<&Held>) -> Look<Clues> {
        let is_near_miss = self
            .names_today()?
            .iter()
            .any(|name| is_near_miss(&self.as_compared(self.name), name));
        Ok(Clues {
            is_near_miss,
            ..Clues::default()
        })
    }

    fn describe(&self, held: Option<&Held>) -> Look<Gone> {
        let noun = match self.list {
            List::Extras => "extra",
            List::CargoBinaries => "binary",
            List::MageTargets => "target",
            List::ComposeServices => "service",
        };
        let mut names = self.names_today()?;
        names.sort();
        names.dedup();
        let help = words::suggest(self.name, names.iter().map(String::as_str));
        let mut gone = Gone::new(
            format!("names the {noun} `{}`, which is not there", self.name),
            format!("no such {noun}"),
            Some(help),
        );
        if let Some(held) = held
            && let (Some(before), Some(after)) = (
                held.view.text(held.file())?,
                self.citing.today.text(held.file())?,
            )
        {
            let old = names_in(self.list, held.file(), before);
            let is_new = |name: &str| {
                names.contains(&self.as_compared(name)) && !old.contains(&self.as_compared(name))
            };
            if let Some(new) = Diff::between(before, after)
                .name_after(self.name, is_new)
                .filter(|new| new.is_same)
            {
                gone.help = Some(format!("renamed to `{}`", new.name));
                gone.edits.push(Edit::Name {
                    old: self.name.to_owned(),
                    new: new.name,
                });
            }
        }
        Ok(gone)
    }
}
