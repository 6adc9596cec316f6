//! Judges one claim on evidence that a test supplies. Nothing on the host is looked at.

use std::path::Path;
use std::sync::Arc;

use truth_model::judgement::Judgement;
use truth_model::source_map::SourceMap;
use truth_model::span::Span;
use truth_observe::Observations;
use truth_observe::workspace::{Project, Workspace};
use truth_syntax::document::{Syntax, Table};

use crate::claim::{Announcements, Claim, Context, Draft, Kind, Scope};

pub const ROOT: &str = "/project";

/// The scope of a project that has these files, each as a path and a text.
pub fn scope_with_files(files: &[(&str, &str)]) -> Scope {
    let files = files
        .iter()
        .map(|(path, text)| (path.to_string(), text.to_string()));
    let workspace = Workspace::in_memory(Path::new(ROOT), files);
    let project = Project::at(&workspace, Path::new(ROOT));
    Scope::empty(Arc::new(project), ROOT.into())
}

pub fn table(toml: &str) -> Table {
    let root = Syntax::Toml.parse(toml, 1).unwrap();
    root.as_table().cloned().unwrap()
}

/// The claim that `[KIND."subject"]` with these keys makes.
pub fn claim(kind: &Kind, subject: &str, keys: &str, scope: &Scope) -> Claim {
    let draft = Draft {
        keys: table(keys),
        ..Draft::new(kind.name, subject, Span::NOWHERE)
    };
    claim_of(&draft, kind, scope)
}

pub fn claim_of(draft: &Draft, kind: &Kind, scope: &Scope) -> Claim {
    let mut problems = Vec::new();
    let claim = draft.to_claim(kind, scope, &mut SourceMap::default(), &mut problems);
    assert_eq!(problems, []);
    claim.unwrap()
}

/// Judges until there is a judgement. `answer` plays the world, and says if it answered anything.
pub fn judge(
    claim: &Claim,
    scope: &Scope,
    mut answer: impl FnMut(&mut Observations) -> bool,
) -> Judgement {
    let mut observations = Observations::default();
    let mut announcements = Announcements::default();
    claim
        .check
        .announce(&mut announcements, &scope.project, true);
    loop {
        let context = Context::new(&scope.project, &observations, &announcements);
        if let Ok(judgement) = claim.check.judge(&context) {
            return judgement;
        }
        assert!(
            answer(&mut observations),
            "the judge asks what the test does not answer"
        );
    }
}

pub fn codes(judgement: &Judgement) -> Vec<&'static str> {
    judgement
        .findings
        .iter()
        .map(|finding| finding.code.name())
        .collect()
}
