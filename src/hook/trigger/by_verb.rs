//! Reads the command line of a program that has verbs, by its table.

use std::path::Path;

use truth_syntax::shell::Arguments;

use super::options::Options;
use super::programs::{Effect, Program, Verb};
use super::{ClusterChange, ComposeProject, Intent, Trigger, enter};

/// With one of these, the operand is a script or an image, and this names the service.
const NAMING_OPTIONS: &[&str] = &["--name", "--only"];
/// With one of these, the command acts on another host.
const REMOTE_OPTIONS: &[&str] = &["-H", "--host", "--context", "--url", "--connection"];
/// Options that do not make a start affect anything but the services that it is for.
#[rustfmt::skip]
const HARMLESS_OPTIONS: &[&str] = &[
    "-d", "--detach", "--wait", "--wait-timeout", "--build", "--no-build", "--no-deps", "--no-recreate", "--env-file",
    "--profile", "--project-directory", "-t", "--timeout", "--time", "--user", "--system", "--no-block", "--no-pager",
    "--no-ask-password", "-q", "--quiet", "--quiet-pull", "--quiet-build", "--no-color", "--ansi", "--progress",
    "--parallel", "-y", "--yes", "--update-env", "--now", "--configuration", "-f", "--file", "-p", "--project-name",
];
/// This restarts services that run, so it is harmless only for services that are named and down.
const RECREATE_OPTION: &str = "--force-recreate";

/// A command line, taken apart.
struct Call<'w> {
    verb: &'static Verb,
    options: Options<'w>,
    /// Those between `compose` and its verb, if it is a Compose command.
    compose_options: Option<Options<'w>>,
    operands: Vec<&'w str>,
}

pub fn read(program: &'static Program, words: &[&str], folder: &Path) -> Option<Trigger> {
    let respelled = program.has_one_dash_options.then(|| with_two_dashes(words));
    let words = match &respelled {
        Some(respelled) => respelled.iter().map(String::as_str).collect(),
        None => words.to_vec(),
    };
    let call = Call::read(&program.root, &words)?;
    if call.options.asks_for_help() || call.options.is_on(program.idle_options) {
        return None;
    }
    let intent = call.intent(program, folder)?;
    let compose = call
        .compose_options
        .map(|options| ComposeProject::of(&options, folder));
    let named_folder = call.options.values(program.folder_options).last();
    let folder = match (&compose, named_folder) {
        // Compose also finds its file in a folder above, which does not move the command there.
        (Some(project), _) if !folder.starts_with(&project.folder) => project.folder.clone(),
        (_, Some(named)) => enter(folder, named),
        _ => folder.to_owned(),
    };
    Some(Trigger {
        category: program.category,
        intent,
        folder,
        compose,
    })
}

fn with_two_dashes(words: &[&str]) -> Vec<String> {
    let respell = |word: &&str| match word.strip_prefix('-') {
        Some(name) if name.len() > 1 && !name.starts_with('-') => format!("--{name}"),
        _ => (*word).to_owned(),
    };
    words.iter().map(respell).collect()
}

impl<'w> Call<'w> {
    /// Returns `None` if the verb is none of those that change anything.
    fn read(root: &'static Verb, mut words: &[&'w str]) -> Option<Self> {
        let mut call = Self {
            verb: root,
            options: Options::default(),
            compose_options: None,
            operands: Vec::new(),
        };
        while let Effect::Group(verbs) | Effect::Compose(verbs) = call.verb.effect {
            let mut arguments = Arguments::new(words, call.verb.valued);
            let mut options = Options::default();
            let name = arguments.find_map(|argument| options.take(argument))?;
            words = arguments.rest();
            if matches!(call.verb.effect, Effect::Compose(_)) {
                call.compose_options = Some(options.clone());
            }
            call.options.0.extend(options.0);
            call.verb = verbs.iter().find(|verb| verb.names.contains(&name))?;
        }
        for argument in Arguments::new(words, call.verb.valued) {
            call.operands.extend(call.options.take(argument));
            // What follows the image is the container's own command.
            if matches!(call.verb.effect, Effect::RunsContainer) && !call.operands.is_empty() {
                break;
            }
        }
        Some(call)
    }

    /// Returns `None` if the call changes nothing after all.
    fn intent(&self, program: &Program, folder: &Path) -> Option<Intent> {
        let names: Vec<String> = self
            .operands
            .iter()
            .map(|name| (*name).to_owned())
            .collect();
        let given_names = self
            .options
            .values(NAMING_OPTIONS)
            .flat_map(|list| list.split(','));
        let given_names: Vec<String> = given_names.map(str::to_owned).collect();
        let starts_by_given_name = !given_names.is_empty() && !self.options.is_on(REMOTE_OPTIONS);
        let is_plain = self.options.names().all(|name| {
            name == RECREATE_OPTION
                || HARMLESS_OPTIONS.contains(&name)
                || program.config_options.contains(&name)
        });
        let starts_names = is_plain && !names.is_empty();
        let recreates = self.options.is_on(&[RECREATE_OPTION]);
        Some(match self.verb.effect {
            Effect::RunsContainer if !self.options.is_on(&["-d", "--detach"]) => return None,
            Effect::RunsContainer | Effect::Starts if starts_by_given_name => {
                Intent::Starts(given_names)
            }
            Effect::Stops if starts_names => Intent::Stops(names),
            Effect::Mends => ClusterChange::of(&self.options, &self.operands, folder)
                .map_or(Intent::Other, Intent::Mends),
            Effect::BringsUp if is_plain && !recreates => Intent::BringsUp(names),
            Effect::BringsUp | Effect::Starts if starts_names => Intent::Starts(names),
            Effect::Enables if starts_names && self.options.is_on(&["--now"]) => {
                Intent::Starts(names)
            }
            Effect::ReloadsUnits if is_plain => Intent::ReloadsUnits,
            _ => Intent::Other,
        })
    }
}
