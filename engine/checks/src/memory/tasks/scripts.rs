//! The scripts of a `package.json`, as npm, pnpm, yarn and bun run them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use truth_observe::{ObserveError, Observed, Pending};
use truth_syntax::tasks::{Invocation, Package};
use truth_syntax::{paths, wildcard};

use super::{Tasks, first_file, upwards};
use crate::claim::Context;

const FILE_NAME: &str = "package.json";

struct PackageFile {
    path: PathBuf,
    package: Package,
    /// The package's scripts, in the form that many claims can share.
    scripts: Arc<IndexSet<String>>,
}

pub fn scripts(
    invocation: &Invocation,
    folder: &Path,
    context: &Context,
) -> Result<Observed<Option<Tasks>>, Pending> {
    let files = match &invocation.workspace {
        Some(selector) => Observed::Seen(selected_packages(selector, folder, context)?),
        None => first_file(&upwards(folder, context), &[FILE_NAME], context)?.and_then(|nearest| {
            match nearest {
                Some(file) => parse(&file.path, file.text, context).map(|parsed| vec![parsed]),
                None => Observed::Seen(Vec::new()),
            }
        }),
    };
    Ok(files.map(|files| scripts_for(invocation, &files)))
}

/// The scripts of the package that has the wanted one, or else of the first package.
fn scripts_for(invocation: &Invocation, files: &[Arc<PackageFile>]) -> Option<Tasks> {
    let wanted = invocation.names.first()?;
    let file = files
        .iter()
        .find(|file| file.scripts.contains(wanted))
        .or(files.first())?;
    let provider = file
        .package
        .provider_of(wanted)
        .filter(|_| invocation.may_be_program);
    Some(Tasks {
        file: file.path.clone(),
        names: file.scripts.clone(),
        open_ended: provider
            .map(|dependency| format!("it may be a program of the dependency `{dependency}`")),
    })
}

fn parse(path: &Path, text: &str, context: &Context) -> Observed<Arc<PackageFile>> {
    context.cached(path.to_owned(), || match Package::parse(text) {
        Ok(package) => {
            let scripts = Arc::new(package.scripts.clone());
            Observed::Seen(Arc::new(PackageFile {
                path: path.to_owned(),
                package,
                scripts,
            }))
        }
        Err(error) => {
            let why = format!(
                "`{}` is not valid JSON: {error}",
                context.project.name(path)
            );
            Observed::Unseen(ObserveError::Failed(why))
        }
    })
}

/// The packages that a workspace selector picks, by name or by folder.
fn selected_packages(
    selector: &str,
    folder: &Path,
    context: &Context,
) -> Result<Vec<Arc<PackageFile>>, Pending> {
    let selector = selector
        .trim_start_matches("...")
        .trim_end_matches("...")
        .trim_matches(['^', '{', '}']);
    let pattern = selector.trim_start_matches("./").trim_end_matches('/');
    let is_selected = |file: &Arc<PackageFile>| {
        let name = file.package.name.as_str();
        let without_scope = paths::file_name(name);
        let package_folder = paths::relative(file.path.parent().unwrap_or(&file.path), folder);
        selector.starts_with('!')
            || [name, without_scope, &package_folder]
                .iter()
                .any(|name| wildcard::matches(pattern, name))
    };
    Ok(all_packages(context)?
        .into_iter()
        .filter(is_selected)
        .collect())
}

fn all_packages(context: &Context) -> Result<Vec<Arc<PackageFile>>, Pending> {
    let from_root = context.files.tree.get(&())?.named(FILE_NAME);
    let files: Vec<PathBuf> = from_root
        .iter()
        .map(|path| context.project.root.join(path))
        .collect();
    let texts = context.files.texts.get_all(files.iter().cloned())?;
    let packages = files.iter().zip(texts).filter_map(|(path, text)| {
        let text = text.or_assume_absent("a workspace package")?.as_ref()?;
        parse(path, text, context)
            .or_assume_absent("a workspace package")
            .cloned()
    });
    Ok(packages.collect())
}
