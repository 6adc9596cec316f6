//! A rule: a script with its parameters, and how it is run in a world.

mod ending;
mod masking;
mod modules;
mod parameters;

use std::path::PathBuf;
use std::sync::Arc;

use rhai::{Dynamic, Engine};
use truth_model::judgement::Judgement;

use self::ending::Ending;
use self::modules::CompiledModules;
pub use self::parameters::Parameters;
use crate::sandbox;
use crate::script::{PARAMS, Script};
use crate::session::Session;
use crate::world::World;

pub struct Rule {
    pub name: String,
    pub script: Arc<Script>,
    pub parameters: Parameters,
}

impl Rule {
    /// Whether the project's files alone decide the rule. In doubt, they do not.
    pub fn is_static(&self) -> bool {
        self.parameters.secrets.is_empty() && self.script.reads_only_files()
    }

    /// Findings name files relative to `report_folder`.
    pub fn run(&self, world: World, report_folder: PathBuf) -> Judgement {
        let session = Arc::new(Session::new(world, report_folder));
        session.hide(self.parameters.secrets.iter().cloned());

        let ending = Ending {
            rule_name: &self.name,
            script: &self.script,
        };
        // A script's values can nest so deeply that even dropping them needs the large stack.
        let evaluate = || match self
            .engine(&session)
            .eval_ast::<Dynamic>(&self.script.main().ast)
        {
            Ok(value) => ending.judge_value(&value, session.has_reported_drift()),
            Err(error) => Some(ending.explain_error(*error)),
        };
        let last_finding = sandbox::on_own_stack(evaluate)
            .unwrap_or_else(|error| Some(ending.could_not_run(error)));

        let mut output = session.take_output();
        output.findings.extend(last_finding);
        masking::to_judgement(output, &session)
    }

    fn engine(&self, session: &Arc<Session>) -> Engine {
        let mut engine = sandbox::engine();
        engine.set_default_tag(Dynamic::from(session.clone()));
        engine.set_module_resolver(CompiledModules(self.script.clone()));

        let print_session = session.clone();
        engine.on_print(move |text| print_session.print(text));
        let debug_session = session.clone();
        engine.on_debug(move |text, _source, _position| debug_session.print(text));

        // Unlike a variable in a scope, this hook reaches into functions and modules.
        let params = Dynamic::from_map(self.parameters.values.clone());
        #[allow(deprecated, reason = "rhai marks its unstable hooks as deprecated")]
        engine.on_var(move |name, scope_index, _context| {
            let is_undeclared = scope_index == 0;
            Ok((is_undeclared && name == PARAMS).then(|| params.clone()))
        });

        sandbox::watch_time_and_memory(&mut engine);
        engine
    }
}
