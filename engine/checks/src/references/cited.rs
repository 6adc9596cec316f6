//! The claim that a document makes by citing something.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use truth_model::code::Severity;
use truth_model::finding::Finding;
use truth_model::judgement::Judgement;
use truth_model::source_map::SourceFile;
use truth_observe::workspace::Project;
use truth_observe::{Observations, ObserveError, Observed, Pending, ask_all};
use truth_syntax::document::{Node, Value};
use truth_syntax::markdown::{
    Interface, Mention, Mentioned, Part, PathForm, Stated, generated_parts,
};
use truth_syntax::{agents, paths};

use super::citation::{Citation, Document, DocumentKind, Reading, submodule_of};
use super::decide::{Decision, decide};
use super::gather::{Gathered, gather};
use super::keys::SearchKeys;
use super::kinds::{self, CitedPath};
use super::look::observed;
use super::own_names::{may_be_own, needs_own_names};
use super::presence::Gone;
use super::reason::Reason;
use super::target::{Citing, Target};
use super::view::View;
use super::{KIND, Presence, Sighting, correction};
use crate::claim::{Check, Context, Draft};

const UNTOUCHED: &str = "the change cannot have touched it";

/// Every place where one document cites one thing.
struct CitedClaim {
    document: Arc<Document>,
    /// Never empty.
    citations: Arc<[Citation]>,
    search: SearchKeys,
}

/// A draft for each thing that the document mentions.
pub fn drafts(
    path: &Path,
    source: &SourceFile,
    mut mentions: Vec<Mention>,
    reading: &Reading,
    project: &Project,
) -> Vec<Draft> {
    let from_root = paths::relative(path, &project.root);
    let is_in_submodule = submodule_of(path, project).is_some();
    mentions.retain(|mention| {
        let is_blank = mention.text.trim().is_empty();
        let lacks_own_names = is_in_submodule && needs_own_names(&mention.what);
        !is_blank && !lacks_own_names && may_be_own(&mention.what, &from_root, reading.own_names)
    });
    let generated = generated_parts(&source.text);
    let document = Arc::new(Document::new(
        path, source, &mentions, &generated, reading, project,
    ));
    let mut by_key: IndexMap<String, Vec<Citation>> = IndexMap::new();
    for (position, mention) in mentions.into_iter().enumerate() {
        let key = match &mention.what {
            Mentioned::Version {
                subject,
                number,
                stated: Stated::Installed,
            } => format!("{subject} {number}"),
            // Two places may tie different values to one thing.
            Mentioned::Tied(tie) => format!("{} {tie}", mention.text),
            what => what.key().unwrap_or(&mention.text).to_owned(),
        };
        by_key
            .entry(key)
            .or_default()
            .push(Citation::new(mention, position, source, &generated));
    }
    let touched = reading
        .touched
        .map(|touched| touched.in_document(&from_root, source));
    let draft = |(key, citations): (String, Vec<Citation>)| {
        let span = &citations[0].mention.span;
        // An entry of a drawn tree has only the last name of its path.
        let in_full = citations
            .iter()
            .find(|citation| citation.mention.text == key);
        let subject = in_full.unwrap_or(&citations[0]).mention.text.clone();
        let mut draft = Draft::new(KIND, key, *span);
        draft.subject = Node::text(subject, *span);
        if touched.as_ref().is_some_and(|is_touched| {
            !citations
                .iter()
                .any(|citation| is_touched(&citation.mention))
        }) {
            draft = draft.with_key("skip", Value::Text(UNTOUCHED.to_owned()), *span);
        }
        let (document, citations) = (document.clone(), Arc::<[Citation]>::from(citations));
        draft.read = Some(Arc::new(move |keys, declaration| {
            // The root is searched, so the manifest's own folder changes no result.
            let project = document
                .submodule
                .as_ref()
                .unwrap_or(&declaration.scope.project);
            Some(Box::new(CitedClaim {
                search: SearchKeys::of_cited(keys, &declaration.scope.folder, &project.root),
                document: document.clone(),
                citations: citations.clone(),
            }))
        }));
        draft
    };
    by_key.into_iter().map(draft).collect()
}

/// One citation's result.
type Verdict = Result<Presence, Reason>;

impl Check for CitedClaim {
    fn foresee(&self, observations: &mut Observations) {
        let Some(submodule) = &self.document.submodule else {
            // Agents' files are few, and most have a reference in doubt. So one walk reads all.
            // Settings are seldom in doubt, and their history is long.
            if matches!(
                self.document.kind,
                DocumentKind::Instructions | DocumentKind::Skill
            ) && self.document.name().is_none_or(agents::is_document)
            {
                observations
                    .history
                    .documents
                    .foresee(self.document.citing.clone());
            }
            return;
        };
        if !observations
            .submodules
            .iter()
            .any(|(known, _)| known.root == submodule.root)
        {
            observations
                .submodules
                .push((submodule.clone(), Observations::default()));
        }
    }

    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let is_own = |inner: &&Context| {
            self.document
                .submodule
                .as_ref()
                .is_some_and(|own| own.root == inner.project.root)
        };
        let context = context.submodules.iter().find(is_own).unwrap_or(context);
        let project = context.project;
        let outside = || paths::relative(&project.folder.join("_"), &project.root);
        let document = self.document.name().map_or_else(outside, str::to_owned);
        let today = View::of_today(context, &document)?;
        let verdicts = ask_all(
            self.citations
                .iter()
                .map(|citation| self.judge_one(citation, &today)),
        )?;

        // What one line shows to be stale is stale on the others too, unless their words excuse it.
        let stale = verdicts
            .iter()
            .flatten()
            .find(|presence| matches!(presence, Presence::Gone(_)));
        let claimed = self
            .citations
            .iter()
            .zip(&verdicts)
            .filter_map(|(citation, verdict)| match verdict {
                Ok(presence) => Some((citation, presence)),
                Err(Reason::NeverHeld) => Some((citation, stale?)),
                Err(_) => None,
            });
        let Some((_, worst)) = claimed
            .clone()
            .min_by_key(|(_, presence)| presence.is_there())
        else {
            let reason = verdicts.iter().find_map(|verdict| verdict.as_ref().err());
            return Ok(Judgement::no_claim(
                reason.map(Reason::to_string).unwrap_or_default(),
            ));
        };
        let failing: Vec<_> = claimed
            .filter(|(_, presence)| !presence.is_there())
            .collect();
        let by_line =
            failing.chunk_by(|(left, _), (right, _)| left.mention.line == right.mention.line);
        let findings = by_line.filter_map(|in_line| self.finding(in_line));
        Ok(worst.evidence().with(findings))
    }
}

impl CitedClaim {
    fn judge_one(&self, citation: &Citation, today: &View) -> Result<Verdict, Pending> {
        let citing = Citing {
            mention: &citation.mention,
            line: &citation.line,
            is_generated: citation.is_generated,
            document: &self.document,
            today,
        };
        let judge = |target: &dyn Target| verdict(target, citing, citation.position);
        match &citation.mention.what {
            Mentioned::Path {
                path,
                form,
                folder,
                part,
            } => {
                let file = CitedPath::new(citing, path, form, folder);
                match part.as_deref() {
                    Some(part) => judge_part(&file, part, citing, citation.position),
                    None => judge(&file),
                }
            }
            Mentioned::Glob { pattern, all } => judge(&kinds::RuleGlob::new(citing, pattern, all)),
            Mentioned::Symbol(name) | Mentioned::Flag { name, .. } => {
                judge(&kinds::Symbol::new(citing, name, &self.search))
            }
            Mentioned::Request { method, path } => {
                judge(&kinds::Request::cited(method, path, today)?)
            }
            Mentioned::Interface { part, .. } => match part {
                Interface::Key(name) => judge(&kinds::Symbol::new(citing, name, &self.search)),
                Interface::Subcommand { name, .. } => judge(&kinds::Subcommand { citing, name }),
                Interface::Import {
                    is_python,
                    module,
                    name,
                } => judge(&kinds::Import {
                    citing,
                    is_python: *is_python,
                    module,
                    name: name.as_deref(),
                }),
                Interface::Listed { list, name, of } => judge(&kinds::Listed {
                    citing,
                    list: *list,
                    name,
                    of: of.as_deref(),
                }),
            },
            Mentioned::Version {
                subject,
                number,
                stated,
            } => judge(&kinds::StatedVersion {
                citing,
                subject,
                number,
                stated: *stated,
            }),
            Mentioned::Tied(tie) => Ok(Ok(
                match observed(kinds::tied_value(tie, citation, today))? {
                    Observed::Seen(presence) => presence,
                    Observed::Unseen(error) => Presence::Unseen(error),
                },
            )),
            Mentioned::Configured {
                pattern,
                rules,
                must_match,
            } => judge(&kinds::Configured {
                citing,
                pattern,
                rules: *rules,
                must_match: *must_match,
            }),
            Mentioned::Command(invocation) => judge(&kinds::Task::new(citing, invocation)?),
        }
    }

    /// One finding for all the citations in a line.
    fn finding(&self, in_line: &[(&Citation, &Presence)]) -> Option<Finding> {
        let (citation, presence) = in_line.first()?;
        let mut finding = presence
            .finding(&citation.mention.text, true)?
            .at(citation.mention.span);
        finding.is_incidental =
            !matches!(presence, Presence::Unseen(error) if error.lacks_history());
        // A submodule is another repository, which is not edited from here.
        if self.document.submodule.is_none() {
            let edits = in_line
                .iter()
                .filter_map(|(citation, presence)| match presence {
                    Presence::Gone(gone) => Some((*citation, gone.edits.as_slice())),
                    _ => None,
                });
            finding = correction::add_to(finding, &Vec::from_iter(edits));
        }
        Some(if finding.is_drift() {
            finding.severity(Severity::Warning)
        } else {
            finding
        })
    }
}

/// A place inside a file is judged once the file is found.
fn judge_part(
    file: &CitedPath,
    part: &Part,
    citing: Citing,
    position: usize,
) -> Result<Verdict, Pending> {
    let judge = |target: &dyn Target| verdict(target, citing, position);
    let mut of_file = judge(file)?;
    // A link's file is a claim of its own, which says what is wrong with it.
    let has_own_claim = file.is_link() && citing.mention.text.contains('#');
    match (&mut of_file, part) {
        (Ok(Presence::There(sighting)), _) if sighting.matches > 1 => {}
        (Ok(Presence::There(_)), Part::Anchor(anchor)) => {
            return judge(&kinds::Anchor { file, anchor });
        }
        // In a code block, a line number shows how to run one test, or what a run prints.
        (Ok(Presence::There(_)), Part::Lines(_))
            if matches!(file.form, PathForm::Argument | PathForm::Listed) => {}
        (Ok(Presence::There(_)), Part::Lines(lines)) => {
            return judge(&kinds::Lines { file, lines });
        }
        (Ok(Presence::There(_)), Part::Name(name)) => {
            return judge(&kinds::NameInFile { file, name });
        }
        // Once a moved file's path is corrected, the line is newly written and history no longer
        // knows what its part meant. So the part is corrected with it.
        (Ok(Presence::Gone(gone)), Part::Lines(_) | Part::Anchor(_)) if !gone.edits.is_empty() => {
            let edit = match part {
                Part::Anchor(anchor) => kinds::Anchor { file, anchor }.follow_move(position),
                Part::Lines(lines) => kinds::Lines { file, lines }.follow_move(gone, position),
                Part::Name(_) => Ok(None),
            };
            let Observed::Seen(edit) = observed(edit)? else {
                gone.edits.clear();
                return Ok(of_file);
            };
            match edit {
                Some(edit) if has_own_claim => gone.edits = vec![edit],
                None if has_own_claim => return Ok(Err(Reason::InMissingParent)),
                _ => gone.edits.extend(edit),
            }
        }
        _ if has_own_claim => return Ok(Err(Reason::InMissingParent)),
        _ => {}
    }
    Ok(of_file)
}

fn verdict(target: &dyn Target, citing: Citing, position: usize) -> Result<Verdict, Pending> {
    let Gathered { facts, found, held } = match observed(gather(target, citing, position))? {
        Observed::Seen(gathered) => gathered,
        Observed::Unseen(error) => return Ok(Ok(Presence::Unseen(error))),
    };
    Ok(Ok(match decide(&facts) {
        Decision::Pass => {
            let files = found.map(|found| found.files).unwrap_or_default();
            Presence::There(Sighting {
                files: Vec::from_iter(files.first().map(|file| citing.today.name(file))),
                matches: files.len(),
                ..Sighting::default()
            })
        }
        Decision::Stale => Presence::Gone(match observed(target.describe(held.as_ref()))? {
            Observed::Seen(gone) => gone,
            Observed::Unseen(error) => Gone::new(
                "no longer holds",
                "stale",
                Some(format!(
                    "correct the line; what became of it is not known: {error}"
                )),
            ),
        }),
        Decision::Unseen(error) => Presence::Unseen(error),
        Decision::Undecided(doubt) => Presence::Unseen(
            ObserveError::unavailable(format!("it is no longer found, but {doubt}"))
                .with_remedy(doubt.help()),
        ),
        Decision::LeftOut(reason) => return Ok(Err(reason)),
    }))
}
