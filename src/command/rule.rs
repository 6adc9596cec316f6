//! `truth rule new`, `test`, `list` and `definitions`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use indexmap::IndexSet;
use truth_engine::document::Node;
use truth_engine::manifest::Project;
use truth_engine::manifest::edit::{Edit, quoted};
use truth_engine::observe::globs;
use truth_engine::paths::{self, FileGlob};
use truth_engine::report::Verdict;
use truth_engine::{file, words};
use truth_rules::bundled;
use truth_rules::reference::{self, About};
use truth_rules::testing::{ENDING, Tested};

use super::Ending;
use crate::arguments::{Color, Rule, RuleCommand};
use crate::report::{Human, plain};
use crate::terminal;

pub fn run(rule: &Rule, color: Color) -> Ending {
    let (manifest, project) = rule.which.to_edit()?;
    match &rule.command {
        RuleCommand::New { name } => new(name, &manifest, &project),
        RuleCommand::Test { names, verbose } => test(names, *verbose, &manifest, &project, color),
        RuleCommand::List => list(&manifest, &project),
        RuleCommand::Definitions => super::show(&reference::definitions()),
    }
}

fn new(name: &str, manifest: &Path, project: &Project) -> Ending {
    if !name.starts_with(char::is_alphanumeric)
        || !name
            .chars()
            .all(|char| char.is_alphanumeric() || "-_".contains(char))
    {
        return Err(format!(
            "`{name}` cannot name a rule: use letters, digits, `-` and `_`"
        ));
    }
    let (script, tests) = (
        format!("rules/{name}.rhai"),
        format!("rules/{name}{ENDING}"),
    );
    let mut edit = Edit::open(manifest)?;
    if let Some(taken) = [&script, &tests]
        .into_iter()
        .find(|file| project.folder.join(file).symlink_metadata().is_ok())
    {
        return Err(format!("`{taken}` exists, and is left as it is"));
    }
    if edit
        .root
        .get("rule")
        .is_some_and(|rules| rules.get(name).is_some())
    {
        return Err(format!("the manifest has a rule `{name}` already"));
    }
    let entry = |key: &str| [(key.to_owned(), quoted(&script))];
    edit.insert(&["rule", name], &entry("script"))
        .or_else(|_| edit.insert(&["rule"], &entry(name)))?;
    for (file, text) in [
        (&script, include_str!("scaffold/rule.rhai")),
        (&tests, include_str!("scaffold/rule.test.toml")),
    ] {
        let written = std::fs::create_dir_all(project.folder.join("rules"))
            .and_then(|()| file::create(&project.folder.join(file), text.as_bytes()));
        written.map_err(|error| file::cannot_write(file, &error))?;
    }
    edit.save()?;
    super::show(&format!(
        "wrote {script}, {tests} and [rule.{name}]\nedit the first two, and run `truth rule test`\n"
    ))
}

/// The files with this ending under `rules/`, and those that go with the manifest's scripts.
fn own_files(
    ending: &str,
    manifest: &Node,
    project: &Project,
) -> Result<IndexSet<PathBuf>, String> {
    let scripts = manifest
        .entries_of("rule")
        .filter_map(|(_, rule)| rule.get("script").unwrap_or(rule).as_str());
    let named = scripts.map(|script| {
        paths::resolve(
            &project.folder,
            &format!("{}{ending}", script.trim_end_matches(".rhai")),
        )
    });
    let in_folder = globs::project_files(&FileGlob::new(
        &project.folder,
        &format!("rules/**/*{ending}"),
    )?);
    Ok(named
        .filter(|path| path.exists())
        .chain(in_folder)
        .collect())
}

fn rule_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .trim_end_matches(ENDING)
        .trim_end_matches(".rhai")
        .to_owned()
}

/// Runs the tests of these rules, or with none named, of all the project's own.
fn run_tests(names: &[String], manifest: &Path, project: &Project) -> Result<Tested, String> {
    let (own, mut tested) = (
        own_files(ENDING, &Edit::open(manifest)?.root, project)?,
        Tested::default(),
    );
    if names.is_empty() {
        own.iter().for_each(|file| tested.run_file(file, project));
    }
    for name in names {
        let stem = name.trim_end_matches(".rhai").trim_end_matches(ENDING);
        let as_path = super::working_directory()?.join(format!("{stem}{ENDING}"));
        let file = own
            .iter()
            .find(|file| rule_name(file) == *name)
            .or(as_path.is_file().then_some(&as_path));
        match (file, bundled::named(name)) {
            (Some(file), _) => tested.run_file(file, project),
            (None, Some(bundled)) => tested.run_bundled(bundled, project),
            (None, None) => {
                let known: Vec<_> = own.iter().map(|file| rule_name(file)).collect();
                let help = words::suggest(name, known.iter().map(String::as_str));
                return Err(format!("`{name}` has no tests; {help}"));
            }
        }
    }
    Ok(tested)
}

fn test(
    names: &[String],
    verbose: bool,
    manifest: &Path,
    project: &Project,
    color: Color,
) -> Ending {
    let started = Instant::now();
    let Tested {
        passed,
        failures,
        problems,
        log,
        sources,
    } = run_tests(names, manifest, project)?;
    if passed + failures.len() + problems.len() == 0 {
        return Err(format!(
            "there are no tests: put those of rules/NAME.rhai in rules/NAME{ENDING}, as `truth rule new` does"
        ));
    }
    let human = Human {
        color: terminal::use_color(color),
        verbose: true,
        elapsed: started.elapsed(),
    };
    let mut out = String::new();
    for (test, prints) in log.iter().filter(|_| verbose) {
        out.push_str(&format!("{}\n", plain(test)));
        out.extend(
            prints
                .iter()
                .map(|line| format!("  print: {}\n", plain(line))),
        );
    }
    human.findings(
        problems
            .iter()
            .chain(&failures)
            .map(|finding| (finding, None)),
        &sources,
        &mut out,
    );
    let tests = words::count(passed + failures.len(), "test");
    let (verdict, summary) = match (problems.len(), failures.len()) {
        (0, 0) => (Verdict::Pass, format!("{tests} passed")),
        (0, failed) => (Verdict::Drift, format!("{failed} of {tests} failed")),
        (number, _) => (Verdict::Error, words::count(number, "problem")),
    };
    terminal::print(&format!(
        "{out}{}  {summary} · {}\n",
        human.word(verdict),
        words::duration(human.elapsed)
    ))
    .map(|()| verdict)
}

fn list(manifest: &Path, project: &Project) -> Ending {
    let describe = |name: &str, text: &str, folder: &Path| {
        let about = About::of(text, folder, &project.root);
        let description = about
            .as_ref()
            .map_or("(does not compile; `truth check` shows why)", |about| {
                &about.description
            });
        let parameters = about
            .iter()
            .flat_map(|about| &about.parameters)
            .map(|it| format!("      {}\n", plain(it)));
        format!(
            "  {}  {}\n{}",
            plain(name),
            plain(description),
            parameters.collect::<String>()
        )
    };
    let (root, mut out) = (Edit::open(manifest)?.root, String::new());
    for path in own_files(".rhai", &root, project)?
        .iter()
        .filter(|path| !rule_name(path).ends_with(".d"))
    {
        let text = file::read_text(path, file::MANIFEST_LIMIT)
            .map_err(|error| file::cannot_read(project.name(path), &error))?;
        out.push_str(&describe(
            &project.name(path),
            &text,
            path.parent().unwrap_or(path),
        ));
    }
    let inline = root
        .entries_of("rule")
        .filter(|(_, rule)| rule.get("check").is_some());
    out.extend(inline.map(|(name, _)| format!("  {}  (written in the manifest)\n", plain(name))));
    let own = if out.is_empty() {
        "This project has no rules yet; `truth rule new NAME` starts one.\n".to_owned()
    } else {
        format!("This project's:\n{out}")
    };
    let bundled: String = bundled::ALL
        .iter()
        .map(|rule| describe(rule.name, rule.script, &project.folder))
        .collect();
    super::show(&format!("{own}\nBundled, for `use = \"NAME\"`:\n{bundled}"))
}
