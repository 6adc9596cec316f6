//! The globs that say which files a rule applies to.

use truth_observe::{ObserveError, Observed, Pending, ask_all};
use truth_syntax::glob::{self, GlobError};
use truth_syntax::{agents, paths};

use super::ignored::is_ignored;
use super::{Citation, CitedClaim, Reading, Reason};
use crate::claim::Context;
use crate::memory::Presence;
use crate::memory::presence::Gone;

impl CitedClaim {
    /// `all` are the rule's globs, among them this one.
    pub(super) fn read_glob(
        &self,
        pattern: &str,
        all: &[String],
        citation: &Citation,
        context: &Context,
    ) -> Result<Reading, Pending> {
        let project = context.project;
        let document = self.document(project).unwrap_or_default();
        let Some((_, folder)) = agents::loaded_as(&document) else {
            return Ok(Reading::LeftOut(Reason::OutsideProject));
        };
        let Ok(matches) = matcher(pattern, folder) else {
            return Ok(Reading::LeftOut(Reason::Pattern));
        };
        let tree = context.files.tree.get(&())?;
        if let Some(file) = tree.files.iter().find(|file| matches(file)) {
            return Ok(Reading::Claimed(Presence::in_file(
                project.name_from_root(file),
            )));
        }
        if let Some(gap) = project.gap_in(&tree.unlisted) {
            return Ok(Reading::unseen(&gap));
        }
        // An agent also opens files that git ignores.
        let samples = ["", "x"].map(|filler| paths::inside(folder, &sample(pattern, filler)));
        for ignored in ask_all(samples.iter().map(|sample| is_ignored(sample, context)))? {
            match ignored {
                Observed::Seen(true) => return Ok(Reading::LeftOut(Reason::Ignored)),
                Observed::Seen(false) => {}
                Observed::Unseen(error) => return Ok(Reading::unseen(&error)),
            }
        }

        let has_match = |other: &String| {
            matcher(other, folder).is_ok_and(|matches| tree.files.iter().any(|file| matches(file)))
        };
        if !all.iter().any(has_match) {
            return Ok(unmatched("matches no file, so the rule never loads", None));
        }
        // A list such as `*.ts, *.tsx` is written to cover what may come, so only a loss counts.
        let written = self.written(pattern, citation, context);
        let (removals, gap) = context.history.removals.get(&())?.with_gap();
        let written = written?;
        let lost = removals.all().filter(|(path, life)| {
            matches(path)
                && !tree.has(path)
                && written
                    .telling_commits(citation.stance)
                    .any(|commit| life.includes(commit))
        });
        Ok(match lost.map(|(_, life)| &life.removed_in).max() {
            Some(commit) => unmatched("no longer matches a file", Some(commit.when())),
            None => {
                let gaps = gap.into_iter().chain(written.gap).cloned();
                Reading::left_out_unless(
                    ObserveError::worst(gaps).as_ref(),
                    Reason::RuleLoadsAnyway,
                )
            }
        })
    }
}

fn unmatched(predicate: &str, when: Option<String>) -> Reading {
    let advice = "point it at the files that the rule is for, or remove it";
    let help = match when {
        Some(when) => format!("its last file went {when}; {advice}"),
        None => advice.to_owned(),
    };
    Reading::Claimed(Presence::Gone(Gone::new(predicate, "no match", Some(help))))
}

/// Tools differ in where a glob starts, so it may match from the rule's folder or from the root.
/// As in `.gitignore`, one without a folder matches at any depth, and a folder matches its files.
fn matcher(pattern: &str, folder: &str) -> Result<impl Fn(&str) -> bool + use<>, GlobError> {
    let path = pattern.trim_start_matches("./").trim_matches('/');
    let any_depth = if path.contains('/') { "" } else { "**/" };
    let as_class = glob::compile(&format!("{any_depth}{path}{{,/**}}"))?;
    // `[id]` is also a real name in some web frameworks.
    let as_name = glob::compile(&format!("{any_depth}{}{{,/**}}", path.replace('[', "[[]")))?;
    let prefix = format!("{folder}/");
    Ok(move |file: &str| {
        let mut spellings = std::iter::once(file).chain(file.strip_prefix(&prefix));
        spellings.any(|file| as_class.is_match(file) || as_name.is_match(file))
    })
}

/// A path that the glob matches, with the filler in place of each `*`.
fn sample(pattern: &str, filler: &str) -> String {
    let path = pattern
        .trim_start_matches(['/'])
        .replace("**/", "")
        .replace("**", "x");
    path.replace('*', filler).trim_start_matches('/').to_owned()
}
