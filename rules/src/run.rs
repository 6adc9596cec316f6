//! Running one script in one world.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use regex::{Regex, RegexBuilder};
use rhai::{
    Dynamic, Engine, EvalAltResult, Map, Module, ModuleResolver, NativeCallContext, Position, Scope,
};
use truth_engine::code::Code;
use truth_engine::finding::{Finding, Judgement};
use truth_engine::observe::Blind;
use truth_engine::paths;
use truth_engine::secret::{self, Secret};
use truth_engine::threads::lock;

use crate::script::Script;
use crate::world::World;
use crate::{lint, sandbox};

pub type Answer<T> = Result<T, Box<EvalAltResult>>;

const MOST_FINDINGS: usize = 10_000;
const MOST_PRINTS: usize = 1_000;
const LONGEST_MESSAGE: usize = 2_000;

/// What the functions of one running script share.
pub struct Session {
    pub world: World,
    pub report_folder: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    findings: Vec<Finding>,
    prints: Vec<String>,
    secrets: indexmap::IndexSet<Secret>,
    regexes: HashMap<String, Arc<Regex>>,
    globs: HashMap<String, paths::GlobMatcher>,
}

/// Ends a script in a way that `try` cannot catch.
fn stop(reason: Dynamic) -> Box<EvalAltResult> {
    Box::new(EvalAltResult::ErrorTerminated(reason, Position::NONE))
}

impl Session {
    pub fn of(call: &NativeCallContext) -> Answer<Arc<Self>> {
        call.tag()
            .and_then(|tag| tag.clone().try_cast())
            .ok_or_else(|| format!("`{}` cannot be called here", call.fn_name()).into())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn hide(&self, secrets: impl IntoIterator<Item = Secret>) {
        self.state().secrets.extend(secrets);
    }

    pub fn report(&self, finding: Finding) -> Answer<()> {
        let findings = &mut self.state().findings;
        if findings.len() == MOST_FINDINGS {
            return Err(stop(
                format!("it reported more than the limit of {MOST_FINDINGS} findings").into(),
            ));
        }
        findings.push(finding);
        Ok(())
    }

    fn print(&self, text: &str) {
        let prints = &mut self.state().prints;
        prints.extend((prints.len() < MOST_PRINTS).then(|| text.to_owned()));
    }

    pub fn list(&self, name: &str) -> Answer<Dynamic> {
        match self.world.lists.get(name) {
            Some(Ok(list)) => Ok(list.clone()),
            Some(Err(blind)) => Err(stop(Dynamic::from(blind.clone()))),
            None => Err(format!("`{name}` must be called by its name").into()),
        }
    }

    pub fn regex(&self, pattern: &str) -> Answer<Arc<Regex>> {
        let regexes = &mut self.state().regexes;
        if !regexes.contains_key(pattern) {
            let why = |error: regex::Error| {
                error
                    .to_string()
                    .lines()
                    .last()
                    .unwrap_or_default()
                    .replace("error: ", "")
            };
            // So that `(?m)$` also matches in a file with CRLF.
            let built = RegexBuilder::new(pattern).crlf(true).build();
            let regex = built.map_err(|error| {
                format!("`{pattern}` is not a regular expression: {}", why(error))
            })?;
            regexes.insert(pattern.to_owned(), Arc::new(regex));
        }
        Ok(regexes[pattern].clone())
    }

    pub fn glob_matches(&self, pattern: &str, path: &str) -> Answer<bool> {
        let globs = &mut self.state().globs;
        if !globs.contains_key(pattern) {
            let glob = paths::glob(pattern)
                .map_err(|why| format!("`{pattern}` is not a valid glob: {why}"))?;
            globs.insert(pattern.to_owned(), glob);
        }
        Ok(globs[pattern].is_match(path))
    }
}

/// Serves the modules that were compiled with the script, and no file.
struct Compiled(Arc<Script>);

impl ModuleResolver for Compiled {
    fn resolve(
        &self,
        engine: &Engine,
        source: Option<&str>,
        path: &str,
        position: Position,
    ) -> Answer<Arc<Module>> {
        let importer = source
            .and_then(|source| self.0.units.get(source.parse::<usize>().ok()?))
            .unwrap_or(&self.0.units[0]);
        let index = importer
            .imports
            .get(path)
            .ok_or_else(|| EvalAltResult::ErrorModuleNotFound(path.to_owned(), position))?;
        let module = Module::eval_ast_as_new(Scope::new(), &self.0.units[*index].ast, engine);
        Ok(Arc::new(module.map_err(|error| {
            EvalAltResult::ErrorInModule(index.to_string(), error, position)
        })?))
    }
}

pub struct Rule {
    pub name: String,
    pub script: Arc<Script>,
    pub params: Map,
    /// What `${env:…}` put into the parameters.
    pub secrets: Vec<Secret>,
}

impl Rule {
    pub fn run(&self, world: World, report_folder: PathBuf) -> Judgement {
        let session = Arc::new(Session {
            world,
            report_folder,
            state: Mutex::default(),
        });
        session.hide(self.secrets.iter().cloned());
        let ending = sandbox::on_own_stack(|| {
            match self
                .engine(&session)
                .eval_ast::<Dynamic>(&self.script.units[0].ast)
            {
                Ok(value) => self.judge_result(&value, &session),
                Err(error) => Some(self.explain(*error)),
            }
        });
        let ending = ending.unwrap_or_else(|why| Some(self.error(&why)));
        let State {
            mut findings,
            prints,
            secrets,
            ..
        } = std::mem::take(&mut *session.state());
        findings.extend(ending);
        // Masked before it is cut, so that no half of a value is left.
        let clean = |text: &str| {
            let masked = secret::mask_credentials(&secret::mask(text, &secrets));
            masked[..masked.floor_char_boundary(LONGEST_MESSAGE)].to_owned()
        };
        for finding in &mut findings {
            (finding.message, finding.help) =
                (clean(&finding.message), finding.help.as_deref().map(clean));
            // A file that is really there is named by the project, whatever a variable holds.
            if let Some(location) = &mut finding.location
                && !session
                    .world
                    .files
                    .exists(&session.report_folder.join(&location.file))
            {
                location.file = clean(&location.file);
            }
        }
        Judgement {
            findings,
            log: prints.iter().map(|text| clean(text)).collect(),
            ..Judgement::default()
        }
    }

    fn engine(&self, session: &Arc<Session>) -> Engine {
        let mut engine = sandbox::engine();
        engine
            .set_default_tag(Dynamic::from(session.clone()))
            .set_module_resolver(Compiled(self.script.clone()));
        let (printer, debugger, params) = (
            session.clone(),
            session.clone(),
            Dynamic::from_map(self.params.clone()),
        );
        engine
            .on_print(move |text| printer.print(text))
            .on_debug(move |text, _, _| debugger.print(text));
        // rhai marks this hook as volatile by deprecating it. Unlike a scope, it reaches into functions and modules.
        #[allow(deprecated)]
        engine.on_var(move |name, index, _| {
            Ok((index == 0 && name == "params").then(|| params.clone()))
        });
        sandbox::start_clock(&mut engine);
        engine
    }

    fn error(&self, why: &str) -> Finding {
        Finding::new(
            Code::RuleError,
            format!("the rule `{}` could not run: {why}", self.name),
        )
    }

    fn judge_result(&self, value: &Dynamic, session: &Session) -> Option<Finding> {
        let has_failed = session
            .state()
            .findings
            .iter()
            .any(|finding| finding.is_drift());
        let reports_itself = ["fail", "undecided", "throw", "print", "debug"]
            .iter()
            .any(|word| self.script.mentions(word));
        match value.as_bool() {
            Ok(false) if !has_failed => {
                let about = self.script.description();
                let colon = if about.is_empty() { "" } else { ": " };
                let message = format!("the rule `{}` does not hold{colon}{about}", self.name);
                Some(
                    Finding::new(Code::RuleFailed, message)
                        .label("it gives false")
                        .usual_help(),
                )
            }
            // Such a script could never fail: a key that is missing reads as `()`.
            Err(kind)
                if !reports_itself
                    && (self.script.units[0].text.is_inline() || !value.is_unit()) =>
            {
                Some(
                    self.error(&format!("it gives `{kind}`, not true or false"))
                        .help("end it in a comparison, or call `fail`"),
                )
            }
            _ => None,
        }
    }

    /// The finding for an error, at the innermost place that it names.
    fn explain(&self, mut error: EvalAltResult) -> Finding {
        let (mut unit, mut span) = (&self.script.units[0], None);
        let mut error = loop {
            span = unit.text.span(error.position()).or(span);
            match error {
                EvalAltResult::ErrorInFunctionCall(_, source, inner, _)
                | EvalAltResult::ErrorInModule(source, inner, _) => {
                    unit = source
                        .parse()
                        .ok()
                        .and_then(|index: usize| self.script.units.get(index))
                        .unwrap_or(unit);
                    error = *inner;
                }
                innermost => break innermost,
            }
        };
        let finding = match error.clear_position() {
            EvalAltResult::ErrorTerminated(reason, _) => match reason.clone().try_cast::<Blind>() {
                Some(Blind::Hidden(why)) => Finding::new(
                    Code::RuleUndecided,
                    format!("cannot tell whether `{}` holds: {why}", self.name),
                ),
                Some(Blind::Failed(why)) => self.error(&why),
                None => self
                    .error(&reason.to_string())
                    .help("look for a loop that does not end"),
            },
            EvalAltResult::ErrorRuntime(thrown, _) => self.error(&thrown.to_string()),
            EvalAltResult::ErrorTooManyOperations(_) => self
                .error(&format!(
                    "it passed the limit of {} operations",
                    sandbox::OPERATION_LIMIT
                ))
                .help("look for a loop that does not end"),
            EvalAltResult::ErrorStackOverflow(_) => self.error(&format!(
                "its calls nest deeper than the limit of {}",
                sandbox::CALL_DEPTH_LIMIT
            )),
            EvalAltResult::ErrorDataTooLarge(what, _) => {
                self.error(&format!("the {} is over the limit", what.to_lowercase()))
            }
            EvalAltResult::ErrorFunctionNotFound(call, _) => {
                let (name, types) = call.split_once(" (").unwrap_or((call, ")"));
                let types = types
                    .replace("&str | ImmutableString | String", "String")
                    .replace("i64", "int");
                let unit = types
                    .contains("()")
                    .then(|| "`()` stands for a key or a variable that is not there".to_owned());
                let help = [lint::usage(name), unit]
                    .into_iter()
                    .flatten()
                    .reduce(|usage, unit| format!("{usage}; {unit}"));
                self.error(&format!("`{name}` does not take ({types}"))
                    .help_if_any(help)
            }
            other => {
                let why = other.to_string();
                let help = why
                    .contains("()")
                    .then(|| "`()` stands for a key that is not there; `a?.b` and `a ?? b` allow for that".to_owned());
                self.error(&why).help_if_any(help)
            }
        };
        finding.at(span.unwrap_or_default())
    }
}
