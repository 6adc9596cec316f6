//! `truth verify` as a claim.

use std::collections::HashSet;
use std::path::PathBuf;

use serde_json::json;

use crate::claim::{About, Check};
use crate::code::Code;
use crate::finding::{Finding, Judgement, Plane};
use crate::manifest::{Entry, Keys, Setting};
use crate::observe::{Observations, Pending};
use crate::report::Status;
use crate::snapshot::{Change, Record, Snapshot, diff};
use crate::source::Span;
use crate::{paths, words};

pub const ABOUT: About = About {
    table: "Snapshots that still hold, by file: `truth verify` as a claim",
    keys: &[(
        "protect",
        "What may not change, such as \"codex.thread.model\"; everything by default",
    )],
};

pub struct BaselineClaim {
    name: Setting<String>,
    path: PathBuf,
    protect: Vec<String>,
    span: Span,
}

pub fn read(keys: &mut Keys, entry: &mut Entry) -> Option<BaselineClaim> {
    let protect = keys.some::<String>("protect");
    Some(BaselineClaim {
        path: paths::resolve(&entry.scope.folder, entry.subject.get()),
        name: entry.subject.clone(),
        span: protect.as_ref().map_or(entry.span, |protect| protect.span),
        protect: protect
            .iter()
            .flat_map(|protect| protect.values())
            .cloned()
            .collect(),
    })
}

impl Check for BaselineClaim {
    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending> {
        let name = &self.name;
        let changes = match self.changes(seen)? {
            Ok(changes) => changes,
            Err(why) => {
                let finding = Finding::new(
                    Code::BaselineError,
                    format!("cannot verify `{name}`: {why}"),
                );
                return Ok(finding.at(self.span).usual_help().into());
            }
        };
        let file = words::shell_word(&name.to_string());
        let help = format!("undo the change, or accept it with `truth verify --update {file}`");
        let finding = |change: &Change| {
            Finding::new(Code::BaselineDrift, change.to_string())
                .at(self.span)
                .label(format!("{} differs", change.selector))
                .help(&help)
        };
        let evidence = json!({ "changes": changes });
        Ok(Judgement::of(changes.iter().map(finding)).seen(Plane::Declared, "baseline", evidence))
    }
}

impl BaselineClaim {
    /// The file is read only now, so that a manifest can name a baseline that is still to be taken of it.
    fn changes(&self, seen: &Observations) -> Result<Result<Vec<Change>, String>, Pending> {
        let baseline = match seen.texts.get(&self.path)? {
            Ok(Some(text)) => Snapshot::parse(text),
            Ok(None) => Err("it does not exist".to_owned()),
            Err(why) => Err(why.to_string()),
        };
        let (capture, baseline) =
            match baseline.and_then(|baseline| Ok((baseline.capture()?, baseline))) {
                Ok(both) => both,
                Err(why) => return Ok(Err(why)),
            };
        let records = if capture.is_of_manifest() {
            Record::of_outcomes(&seen.outcomes)
        } else {
            seen.captures.get(&capture)?.clone()
        };
        let skipped = seen
            .outcomes
            .iter()
            .filter(|it| capture.is_of_manifest() && it.status == Status::Skip);
        let skipped: HashSet<&str> = skipped.map(|outcome| outcome.id.as_str()).collect();
        let baseline = baseline.without(|kind| skipped.contains(kind));
        Ok(records
            .and_then(|records| diff(&baseline, &Snapshot::new(&capture, records), &self.protect)))
    }
}
