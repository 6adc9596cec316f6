//! Gathers the facts about one reference. Each question is asked only if its answer can matter.

use std::cmp::Reverse;

use truth_observe::history::{CitingDocument, Keyed, Moment, Role, Snapshot};
use truth_observe::{ObserveError, Observed, Pending, ask_all};
use truth_syntax::markdown::{Mentioned, PathForm, Wording, is_about_development};
use truth_syntax::paths;

use super::citation::DocumentKind;
use super::decide::{Facts, Now};
use super::look::{Look, complete, observed};
use super::own_repository::is_in_other_clone;
use super::reason::{Doubt, Reason};
use super::revisions::{
    have_files_come_and_gone, is_left_behind, is_negated_since, is_new_sentence,
};
use super::target::{Citing, Fit, Found, Held, Resolution, Target};
use super::view::{Past, View};

pub struct Gathered<'a> {
    pub facts: Facts,
    /// What it resolves to today.
    pub found: Option<Found>,
    /// The newest commit at which it meant something that is gone.
    pub held: Option<Held<'a>>,
}

/// `position` is the mention's among all of its document's.
pub fn gather<'a>(target: &dyn Target, citing: Citing<'a>, position: usize) -> Look<Gathered<'a>> {
    let (now, found) = match no_claim_by_wording(citing) {
        Some(reason) => (Now::NoClaim(reason), None),
        None => match target.resolve(citing.today)? {
            Resolution::Found(found) if found.fit == Fit::Doubtful => (Now::Doubtful, Some(found)),
            Resolution::Found(found) => (Now::Found, Some(found)),
            Resolution::Missing => (Now::Missing, None),
            Resolution::NoClaim(Reason::Ambiguous(why)) => {
                return gather_ambiguous(why, target, citing, position);
            }
            Resolution::NoClaim(reason) => (Now::NoClaim(reason), None),
        },
    };
    let is_missing = matches!(now, Now::Missing);
    let mut facts = Facts {
        now,
        wording: citing.mention.wording,
        ..Facts::default()
    };
    if !is_missing && found.as_ref().is_none_or(|found| found.fit == Fit::Exact) {
        return Ok(Gathered {
            facts,
            found,
            held: None,
        });
    }

    // Clues that do not depend on history are asked for beside it.
    let early_clues = is_missing.then(|| target.clues(None));
    let resolve = |view: &View| match target.may_differ(view) {
        true => target.resolve(view),
        false => Ok(Resolution::Missing),
    };
    let (mut held, mut gaps) =
        held_while_line_stood(&resolve, &citing.document.citing, position, citing.today)?;
    // A line that is written as its thing goes mostly tells of that. An agent's rule does not.
    let is_rule = citing.kind() == DocumentKind::Instructions && facts.wording == Wording::Plain;
    let was_there = !held.is_empty();
    held.retain(|held| {
        is_rule
            || held
                .view
                .past
                .as_ref()
                .is_some_and(|past| past.role != Role::BeforeLine)
    });
    facts.went_as_written = was_there && held.is_empty();
    let is_emptied = is_missing && have_files_come_and_gone(&held);
    let held = match &found {
        Some(found) => first_with_other_meaning(target, held, found, &mut gaps)?,
        None => held.into_iter().next(),
    };
    facts.clues = match &held {
        Some(held) => target.clues(Some(held))?,
        None => early_clues.transpose()?.unwrap_or_default(),
    };
    if (is_missing || held.is_some()) && is_in_other_clone(citing)? {
        facts.clues.excuse = Some(Reason::InOtherClone);
    }
    if let Some(held) = &held {
        facts.held = true;
        facts.is_negated_since = is_negated_since(citing.mention, held)?;
        facts.clues.doubt = facts
            .clues
            .doubt
            .or(is_new_sentence(citing, held)?.then_some(Doubt::NewSentence))
            .or(is_left_behind(citing, position, held)?.then_some(Doubt::NeverRevised))
            .or(is_emptied.then_some(Doubt::EmptiedFolder));
    }
    facts.gap = ObserveError::worst(gaps);
    // What is found passes where history is missing, but not where reading it failed.
    let failure = facts
        .gap
        .clone()
        .filter(|gap| gap.is_failure() && matches!(facts.now, Now::Found));
    complete(Gathered { facts, found, held }, failure.as_ref())
}

/// What has long been ambiguous is mostly there, in a form that is not read. So only the newest commits count.
fn gather_ambiguous<'a>(
    why: String,
    target: &dyn Target,
    citing: Citing<'a>,
    position: usize,
) -> Look<Gathered<'a>> {
    let resolve = |view: &View| target.resolve(view);
    let (held, gaps) = held_within(
        Reach::Newest,
        &resolve,
        &citing.document.citing,
        position,
        citing.today,
    )?;
    let facts = Facts {
        now: Now::Ambiguous(why),
        held: !held.is_empty(),
        ..Facts::default()
    };
    let failure = ObserveError::worst(gaps).filter(ObserveError::is_failure);
    complete(
        Gathered {
            facts,
            found: None,
            held: None,
        },
        failure.as_ref(),
    )
}

/// Such a sentence is true whether the thing is there or not. No words excuse a link.
fn no_claim_by_wording(citing: Citing) -> Option<Reason> {
    let mention = citing.mention;
    let is_for_people = citing.is_for_people();
    let is_loose_note = citing.kind() == DocumentKind::Notes
        && !citing.is_in_readme()
        && citing
            .document
            .name()
            .is_some_and(|name| paths::is_markdown(name) && !is_about_development(name));
    match (mention.wording, &mention.what) {
        _ if mention.is_followed() => None,
        _ if mention.is_dated && is_for_people => Some(Reason::Dated),
        (_, Mentioned::Version { .. } | Mentioned::Interface { .. }) if is_loose_note => {
            Some(Reason::InLooseNote)
        }
        (
            _,
            Mentioned::Path {
                form: PathForm::Program | PathForm::Argument,
                ..
            }
            | Mentioned::Command(_),
        ) if mention.is_in_new_project && is_for_people => Some(Reason::ReadersOwn),
        (Wording::Gone, _) => Some(Reason::SaidToBeGone),
        (Wording::Optional, Mentioned::Path { .. }) => Some(Reason::Optional),
        _ => None,
    }
}

/// For a hint or an edit: the newest commit at which it resolved.
pub fn last_held<'a>(
    target: &dyn Target,
    citing: Citing<'a>,
    position: usize,
) -> Result<Option<Held<'a>>, Pending> {
    let resolve = |view: &View| target.resolve(view);
    let (held, _) =
        held_while_line_stood(&resolve, &citing.document.citing, position, citing.today)?;
    Ok(held.into_iter().next())
}

/// The commits at which it resolved, the newest first, and why there may be more.
pub fn held_while_line_stood<'a>(
    resolve: &dyn Fn(&View) -> Look<Resolution>,
    document: &CitingDocument,
    position: usize,
    today: &View<'a>,
) -> Result<(Vec<Held<'a>>, Vec<ObserveError>), Pending> {
    held_within(Reach::All, resolve, document, position, today)
}

/// Which of the commits at which a line stood are compared.
enum Reach {
    All,
    Newest,
}

fn held_within<'a>(
    reach: Reach,
    resolve: &dyn Fn(&View) -> Look<Resolution>,
    document: &CitingDocument,
    position: usize,
    today: &View<'a>,
) -> Result<(Vec<Held<'a>>, Vec<ObserveError>), Pending> {
    let source = today.context.history;
    let (history, gap) = source.documents.get(document)?.with_gap();
    let mut gaps = Vec::from_iter(gap.cloned());
    let (written, recent) = match reach {
        Reach::All => (history.moments(position), history.recent.to_vec()),
        Reach::Newest => (&[][..], history.newest().collect()),
    };
    let commits = written.iter().map(|moment| moment.commit).chain(recent);

    let mut moments: Vec<(Moment<&str>, &Snapshot)> = Vec::new();
    for (nth, snapshot) in source.snapshots.get_all(commits)?.into_iter().enumerate() {
        match snapshot {
            Observed::Seen(snapshot) => {
                let moment = match written.get(nth) {
                    Some(moment) => Some(moment.as_ref()),
                    None => history.moment_at(position, snapshot),
                };
                moments.extend(moment.map(|moment| (moment, snapshot)));
            }
            Observed::Unseen(error) => gaps.push(error.clone()),
        }
    }
    moments.sort_by_key(|(moment, snapshot)| (Reverse(moment.commit.time), snapshot.distance()));

    let compared = Keyed::new(
        moments
            .iter()
            .map(|(_, snapshot)| (*snapshot).clone())
            .collect(),
    );
    let view_at = |(moment, snapshot): (Moment<&'a str>, &'a Snapshot)| View {
        document: moment.former_path.unwrap_or(today.document),
        past: Some(Past {
            snapshot,
            role: moment.role,
            compared: compared.clone(),
        }),
        ..*today
    };
    let views: Vec<View> = moments.into_iter().map(view_at).collect();
    let resolutions = ask_all(views.iter().map(|view| observed(resolve(view))))?;
    let mut held = Vec::new();
    for (view, resolution) in views.into_iter().zip(resolutions) {
        match resolution {
            Observed::Seen(Resolution::Found(found)) => held.push(Held { view, found }),
            Observed::Seen(_) => {}
            Observed::Unseen(error) => gaps.push(error),
        }
    }
    Ok((held, gaps))
}

fn first_with_other_meaning<'a>(
    target: &dyn Target,
    held: Vec<Held<'a>>,
    now: &Found,
    gaps: &mut Vec<ObserveError>,
) -> Result<Option<Held<'a>>, Pending> {
    for held in held {
        match observed(target.means_the_same(&held, now))? {
            Observed::Seen(true) => {}
            Observed::Seen(false) => return Ok(Some(held)),
            Observed::Unseen(gap) => gaps.push(gap),
        }
    }
    Ok(None)
}
