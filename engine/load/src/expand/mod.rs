//! Phase 2: variables are filled in, and each entry of a kind's table becomes a draft.

mod overrides;
mod variables;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use indexmap::IndexMap;
use truth_checks::claim::{Draft, Scope, unknown_key};
use truth_model::claim::ClaimId;
use truth_syntax::document::{Node, Table};

use self::variables::Variables;
use crate::env_files::EnvFiles;
use crate::notes::Notes;
use crate::parse::Parsed;
use crate::sections::{DEFAULTS, IMPORT, VARS};
use crate::setup::Setup;

/// No `${…}` is left. The keys of a draft have not been checked yet.
pub struct Expanded {
    /// It has the manifest's own drafts and its defaults.
    pub scope: Scope,
    /// The drafts that lost a key to a bad variable.
    pub damaged: HashSet<ClaimId>,
    /// The entries of `[import]`.
    pub imports: Table,
    /// The entries of each `Support` table, such as `[server]`.
    pub support: HashMap<&'static str, Table>,
    /// The rest: `name`, `include`, `[gate]` and `[hook]`.
    pub settings: Table,
    pub handed_down: InheritedVariables,
}

/// What the manifests that one includes inherit from it.
#[derive(Clone, Default)]
pub struct InheritedVariables {
    /// Its own and its inherited `[vars]`, as written.
    pub vars: Table,
    env_files: EnvFiles,
}

/// `inherited` is `None` for the root manifest.
pub fn expand(
    parsed: Parsed,
    folder: PathBuf,
    inherited: Option<&InheritedVariables>,
    setup: &Setup,
    notes: &mut Notes,
) -> Expanded {
    let mut sections = parsed.sections;
    let InheritedVariables {
        mut vars,
        env_files,
    } = inherited.cloned().unwrap_or_default();
    let declared_files = EnvFiles::declared(&mut sections, &folder, &setup.project, notes);
    let env_files = (setup.env_files.clone())
        .followed_by(&declared_files)
        .followed_by(&env_files);
    vars.extend(notes.take_section(&mut sections, VARS));
    overrides::apply_vars(&mut vars, &setup.options.vars);

    let mut expander = Expander {
        variables: Variables::new(vars.clone(), &env_files),
        damaged: HashSet::new(),
        setup,
        notes,
    };
    let mut scope = Scope::empty(setup.project.clone(), folder);
    scope.env_files = env_files.paths();
    expander.expand_all_but_claims(&mut sections);
    scope.drafts = expander.take_drafts(&mut sections, &scope.prefix);
    scope.defaults = expander.take_defaults(&mut sections);
    let damaged = expander.finish();

    let mut support = HashMap::new();
    for section in setup.supports().map(|support| support.section) {
        support.insert(section, notes.take_section(&mut sections, section));
    }
    if let Some(url) = &setup.options.base_url {
        let is_root = inherited.is_none();
        overrides::apply_base_url(&mut support, url, is_root, notes);
    }
    let imports = notes.take_section(&mut sections, IMPORT);
    Expanded {
        scope,
        damaged,
        imports,
        support,
        settings: sections,
        handed_down: InheritedVariables { vars, env_files },
    }
}

struct Expander<'a> {
    variables: Variables<'a>,
    damaged: HashSet<ClaimId>,
    setup: &'a Setup<'a>,
    notes: &'a mut Notes,
}

impl Expander<'_> {
    /// Reports the bad variables, and returns the drafts that they damaged.
    fn finish(self) -> HashSet<ClaimId> {
        self.notes.problems.extend(self.variables.problems);
        self.damaged
    }

    /// Claims and defaults are left out, because their kind may keep one key as written.
    fn expand_all_but_claims(&mut self, sections: &mut Table) {
        for (name, node) in sections {
            if name != DEFAULTS && self.setup.kind(name).is_none() {
                self.variables.expand(node, None);
            }
        }
    }

    /// The drafts of all kinds, in the order written.
    fn take_drafts(&mut self, sections: &mut Table, prefix: &str) -> IndexMap<ClaimId, Draft> {
        let mut drafts = Vec::new();
        for kind in self.setup.kinds {
            for (key, mut entry) in self.notes.take_section(sections, kind.name) {
                let mut draft = Draft::new(kind.name, key, entry.span);
                let is_key_intact = self.variables.expand(&mut draft.subject, None);
                let is_entry_intact = self.variables.expand(&mut entry, kind.verbatim_key);
                draft.id.prefix = prefix.to_owned();
                if let Some(expanded_key) = draft.subject.scalar() {
                    draft.id.key = expanded_key;
                }
                draft.keys = self.notes.expect_table(entry, kind.name);
                if !is_key_intact || !is_entry_intact {
                    self.damaged.insert(draft.id.clone());
                }
                drafts.push(draft);
            }
        }
        drafts.sort_by_key(|draft| draft.subject.span.start);

        let mut by_id = IndexMap::with_capacity(drafts.len());
        for draft in drafts {
            if let Some(earlier) = by_id.insert(draft.id.clone(), draft) {
                self.notes
                    .claimed_twice(&earlier.id.full(), earlier.subject.span);
            }
        }
        by_id
    }

    fn take_defaults(&mut self, sections: &mut Table) -> Table {
        let mut defaults = Table::new();
        for (name, mut node) in self.notes.take_section(sections, DEFAULTS) {
            let Some(kind) = self.setup.kind(&name) else {
                let known: Vec<_> = self.setup.kinds.iter().map(|kind| kind.name).collect();
                self.notes
                    .problems
                    .push(unknown_key(&name, &node, "[defaults]", false, &known));
                continue;
            };
            self.variables.expand(&mut node, kind.verbatim_key);
            let span = node.span;
            let keys = self.notes.expect_table(node, &format!("{DEFAULTS}.{name}"));
            defaults.insert(name, Node::table(keys, span));
        }
        defaults
    }
}
