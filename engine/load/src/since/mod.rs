//! `--since`: the same run on the base of a change tells which findings are not new.

mod matching;

use std::collections::HashSet;
use std::path::PathBuf;

use truth_checks::claim::{Claim, Kind};
use truth_checks::references;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::report::{Outcome, Report};

use truth_model::words::shell_word;
use truth_observe::ObserveError;
use truth_observe::history::{former_paths, moves_since};
use truth_observe::workspace::{Base, RevisionError, Workspace};

use self::matching::{FormerPaths, OldFindings, path_of};
use crate::manifest::Manifest;
use crate::options::Options;
use crate::run::Run;

pub fn unusable_revision(error: &RevisionError, is_staged: bool) -> Finding {
    let flag = if is_staged { "--staged" } else { "--since" };
    let help = match error {
        RevisionError::Unknown(revision) => format!(
            "check its spelling, or fetch it: `{}`",
            fetch_command(revision)
        ),
        RevisionError::Unrelated(_) => "name a revision that this branch started from".to_owned(),
        RevisionError::NoCheckout(_) => format!("run it in a git clone, or leave out {flag}"),
        RevisionError::Unmerged(_) => "resolve it, and `git add` the file".to_owned(),
        RevisionError::Git(error) => error.remedy().unwrap_or_default().to_owned(),
    };
    Finding::new(Code::Usage, format!("cannot use {flag}: {error}")).help(help)
}

fn fetch_command(revision: &str) -> String {
    let is_id = revision.bytes().all(|byte| byte.is_ascii_hexdigit());
    let refspec = match revision.strip_prefix("origin/") {
        _ if revision.contains(['~', '^']) => return "git fetch --unshallow".to_owned(),
        Some(branch) => format!("{branch}:refs/remotes/origin/{branch}"),
        None if is_id => revision.to_owned(),
        None => format!("{revision}:{revision}"),
    };
    format!("git fetch origin {}", shell_word(&refspec))
}

pub struct Comparison<'a> {
    pub base: &'a Base,
    pub options: &'a Options,
    pub kinds: &'a [Kind],
    /// The project as it is today.
    pub manifest: &'a Manifest,
}

impl Comparison<'_> {
    pub fn mark_known(&self, report: &mut Report) {
        let claims = &self.manifest.claims;
        let live = claims.iter().filter(|claim| !claim.header.is_static);
        let live: HashSet<String> = live.map(|claim| claim.header.id.full()).collect();
        let is_open = |claim: &&Outcome| {
            !live.contains(&claim.id)
                && claim
                    .findings
                    .iter()
                    .any(|finding| finding.is_new() && finding.can_be_known())
        };
        let open: Vec<&Outcome> = report.claims.iter().filter(is_open).collect();
        if open.is_empty() {
            return;
        }
        let mut former = FormerPaths::new();
        let (old_findings, gap) = self
            .findings_at_base(&open, &mut former)
            .unwrap_or_else(|error| (OldFindings::default(), Some(error.to_string())));
        old_findings.mark_known(report, &self.manifest.project, &former);
        report.decide();
        let has_new_drift = report.drift().any(|(_, finding)| finding.is_new());
        if let Some(gap) = gap.filter(|_| has_new_drift) {
            let message = format!(
                "some findings may be older than {:.7}: there, {gap}",
                self.base.commit
            );
            report.add_problem(Finding::new(Code::SinceUnseen, message).usual_help());
        }
    }

    /// Judges these claims at the base, and fills in `former`. Returns the findings there, and the
    /// first thing that could not be judged.
    fn findings_at_base(
        &self,
        claims: &[&Outcome],
        former: &mut FormerPaths,
    ) -> Result<(OldFindings, Option<String>), ObserveError> {
        let project = &self.manifest.project;
        let mut documents: HashSet<PathBuf> = claims
            .iter()
            .filter_map(|claim| path_of(&claim.location, project))
            .collect();
        let (moves, workspace) = rayon::join(
            || moves_since(project, &self.base.commit),
            || Workspace::before(self.base, &self.base.ignored_among(&documents)?),
        );
        let workspace = workspace?;
        for moved in moves.for_hint() {
            former.insert(
                project.root.join(&moved.to),
                vec![project.root.join(&moved.from)],
            );
        }
        let was_file = |path: &PathBuf| workspace.is_file(path) && !workspace.is_link(path);
        for document in documents.clone() {
            // git sees no move if a link or a stub is left under the old name.
            if !was_file(&document) && !former.contains_key(&document) {
                let names = former_paths(project, &document)
                    .into_iter()
                    .filter(was_file);
                former.insert(document.clone(), names.collect());
            }
            documents.extend(former.get(&document).into_iter().flatten().cloned());
        }

        let only_references = claims.iter().all(|claim| claim.kind == references::KIND);
        let (mut old, refusal) = self.load_base(workspace, documents, only_references, former)?;
        let wanted: HashSet<String> = claims.iter().map(|claim| claim.short_id()).collect();
        old.claims.retain(|Claim { header, .. }| {
            (header.is_static || !header.deciding_files.is_empty())
                && wanted.contains(&header.id.short())
        });
        // A server answers for today, and would make each of today's findings look old.
        let mut run = Run::default();
        run.selection.static_only = true;
        for claim in &mut old.claims {
            claim.header.is_static = true;
        }
        let report = run.check(&old, &|_| {});
        let mut findings = report.claims.iter().flat_map(|claim| &claim.findings);
        let failure = findings.find(|finding| !finding.is_drift());
        Ok((
            OldFindings::of(&report, &old.project),
            refusal.or(failure.map(|finding| finding.message.clone())),
        ))
    }

    /// If the base's manifest does not load, its documents are judged without it, and the second
    /// value says why.
    fn load_base(
        &self,
        workspace: Workspace,
        documents: HashSet<PathBuf>,
        only_references: bool,
        former: &FormerPaths,
    ) -> Result<(Manifest, Option<String>), ObserveError> {
        let former = |path: PathBuf| {
            former
                .get(&path)
                .and_then(|names| names.first().cloned())
                .unwrap_or(path)
        };
        let imports = self
            .options
            .resolve_all(&self.options.imports)
            .into_iter()
            .map(former);
        let manifest = self.manifest.project.manifests.first().cloned().map(former);
        let options = Options {
            directory: self.base.root.clone(),
            imports: imports.filter(|path| workspace.exists(path)).collect(),
            manifest: manifest.filter(|path| workspace.exists(path)),
            no_manifest: true,
            no_accepted: true,
            touched: None,
            // They are for live claims, and are in no revision.
            env_files: Vec::new(),
            only_documents: Some(documents),
            only_references,
            workspace,
            ..self.options.clone()
        };
        let refusal = match options.manifest {
            Some(_) => match Manifest::load(&options, self.kinds) {
                Ok(manifest) => return Ok((manifest, None)),
                Err(refusal) => Some(refusal.first_problem()),
            },
            None => None,
        };
        let bare = Options {
            manifest: None,
            profile: None,
            vars: Vec::new(),
            base_url: None,
            ..options
        };
        let loaded = Manifest::load(&bare, self.kinds)
            .map_err(|refusal| ObserveError::failed(refusal.first_problem()))?;
        Ok((loaded, refusal))
    }
}
