//! The claim that a request in the project's code has a route.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::json;
use truth_code::facts::{ANY_METHOD, Base, Call, WRITES};
use truth_code::served::{Answer, Served, segments};
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::judgement::{Judgement, Plane};
use truth_model::source_map::SourceFile;
use truth_model::span::Span;
use truth_model::words;
use truth_observe::history::OldRoute;
use truth_observe::workspace::SourceCode;
use truth_observe::{ObserveError, Partial, Pending};
use truth_syntax::markdown::starts_with_notice;
use truth_syntax::paths;

pub use super::destination::{Destination, destinations};
use super::proxy::other_reading;
use crate::claim::{Check, Context, Draft, UnseenCodes};
use crate::references::{Held, Request, Target, View};

const UNSEEN: UnseenCodes = UnseenCodes {
    undecided: Code::RouteUndecided,
    error: Code::RouteListUnseen,
};
/// A call's method is written within so many lines of its path.
const LINES_OF_CALL: usize = 6;
const NOT_OURS: &str = "nothing shows that it goes to a server of this project";

/// Every place where one file makes one request.
struct CallClaim {
    method: String,
    path: String,
    destination: Destination,
    /// Its package, if it goes to the origin of its page.
    origin: Option<String>,
    /// Never empty.
    places: Vec<CallPlace>,
    /// From the root.
    file: String,
}

struct CallPlace {
    span: Span,
    shows_method: bool,
    /// It is one reading of a call that may be served in another. So only history can show that it is made.
    may_be_misread: bool,
    /// The piece of the path that is written here.
    text: String,
    /// No program writes that piece, and no other request is made of it. So it can be edited.
    is_own_text: bool,
}

/// Whether a call can be a claim. If not, its file need not be read again.
pub fn may_be_claim(code: &SourceCode) -> bool {
    code.facts().has_server() || !code.facts().route_gaps.is_empty()
}

/// `calls` are those in this one file.
pub fn drafts(calls: &[(&Call, &Destination)], source: &SourceFile, served: &Served) -> Vec<Draft> {
    let span_of = |call: &Call| Span::new(call.place.start, call.place.end).shifted(source.base);
    let is_generated = starts_with_notice(&source.text);
    let mut claims: IndexMap<String, CallClaim> = IndexMap::new();

    for same_place in calls.chunk_by(|(left, _), (right, _)| left.place == right.place) {
        let is_served = |(call, destination): &(&Call, &Destination)| {
            call.methods.iter().any(|method| {
                served
                    .route_for(method, &destination.path(&call.path))
                    .is_some()
            })
        };
        let is_own_text = !is_generated && !same_place.iter().any(is_served);
        let mut asked = HashSet::new();
        for entry @ (call, destination) in same_place {
            // A helper may put a prefix before a path only where that lacks it.
            let is_other_reading = |other: &(&Call, &Destination)| {
                is_served(other)
                    && other.0.methods == call.methods
                    && (other.0.path.ends_with(&call.path) || call.path.ends_with(&other.0.path))
            };
            if !is_served(entry) && same_place.iter().any(is_other_reading) {
                continue;
            }
            // Two conditions may go together, as in `fetch(id ? a : b, { method: id ? "PUT" : "POST" })`.
            let path = destination.path(&call.path);
            // Two readings of its base may come to one request.
            if !asked.insert((&call.methods, path.clone())) && !is_served(entry) {
                continue;
            }
            let may_be_served = |path: &String| {
                call.methods.iter().any(|method| {
                    !matches!(
                        served.answer(method, &destination.path(path)),
                        Answer::Missing | Answer::WrongMethod(_)
                    )
                })
            };
            // The condition that chooses the path may also choose between two calls that are given it.
            let is_for_other_call = call.is_choice
                && same_place
                    .iter()
                    .any(|other| other.0.path == call.path && is_served(other));
            let may_be_misread = is_for_other_call || call.other_paths.iter().any(may_be_served);
            let method = call
                .methods
                .iter()
                .find(|method| served.route_for(method, &path).is_some())
                .or(call.methods.first().filter(|_| call.methods.len() == 1))
                .map_or(ANY_METHOD, String::as_str);
            let name = if method == ANY_METHOD {
                call.path.clone()
            } else {
                format!("{method} {}", call.path)
            };
            let claim = claims.entry(name).or_insert_with(|| CallClaim {
                method: method.to_owned(),
                path: call.path.clone(),
                destination: (*destination).clone(),
                origin: (call.base == Base::Origin).then(|| call.package.clone()),
                places: Vec::new(),
                file: call.place.file.clone(),
            });
            let span = span_of(call);
            if let Some(place) = claim.places.iter_mut().find(|place| place.span == span) {
                place.may_be_misread &= may_be_misread;
            } else {
                claim.places.push(CallPlace {
                    span,
                    may_be_misread,
                    shows_method: shows_method(&source.text, source.range(span).start, method),
                    text: source.text[source.range(span)].to_owned(),
                    is_own_text,
                });
            }
        }
    }
    let draft = |(name, mut claim): (String, CallClaim)| {
        // A request that is surely made in one place is no proof of it in another.
        if !claim.may_be_misread() {
            claim.places.retain(|place| !place.may_be_misread);
        }
        let mut draft = Draft::new("route", name, claim.places[0].span);
        draft.id.prefix = format!("{}:", source.name);
        draft.prepared = Some(Arc::new(claim));
        draft
    };
    claims.into_iter().map(draft).collect()
}

/// Whether the lines around a call bear its method out. One that only a helper gives may have been misread.
fn shows_method(text: &str, offset: usize, method: &str) -> bool {
    let words_around = |above: usize, below: usize| {
        let lines = text[..offset]
            .rsplit('\n')
            .take(above + 1)
            .chain(text[offset..].lines().take(below + 1));
        Vec::from_iter(lines.flat_map(words::in_name))
    };
    let is_write = |word: &String| WRITES.contains(&word.to_uppercase().as_str());
    words_around(LINES_OF_CALL, LINES_OF_CALL).contains(&method.to_lowercase())
        || method == "GET" && !words_around(0, 0).iter().any(is_write)
}

impl Check for CallClaim {
    fn is_static(&self) -> bool {
        true
    }

    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let code = context.files.code.get(&());
        let today = View::of_today(context, &self.file)?;
        let (code, path) = (code?, self.destination.path(&self.path));
        let request =
            Request::new(&self.method, path.clone(), &today)?.made_in(self.origin.as_deref());
        if let Some(other) = other_reading(&self.path, &self.destination, &request, &today)? {
            if let Some(judgement) = self.judge_if_lost(&other, &today)? {
                return Ok(judgement);
            }
            if self.destination.strips_start
                && matches!(request.answer(), Answer::Served(_) | Answer::AsValue(_))
            {
                let start = segments(&self.path).next().unwrap_or_default();
                let why = ObserveError::unavailable(format!(
                    "it is only if a proxy takes `/{start}` off, and no file here shows one"
                ));
                return Ok(self
                    .undecided(&why.with_remedy("claim it under [route], of a server that runs"))
                    .into());
            }
        }
        let answer = request.answer();
        let served_by = |file: &str| {
            Judgement::default().with_evidence(
                Plane::Declared,
                "source",
                json!({ "declared_in": today.name(file) }),
            )
        };
        let may_be_foreign = self.destination.may_be_foreign && !self.destination.is_own;
        let counts = self.destination.is_own
            && (self.destination.strips_start || code.served.owns_start_of(&path))
            || matches!(answer, Answer::WrongMethod(_))
                && segments(&path).count() > 1
                && code.served.owns_start_of(&path)
                && !may_be_foreign;
        let rests_on_hidden_method = matches!(answer, Answer::WrongMethod(_))
            && !self.places.iter().any(|place| place.shows_method);
        let counts = counts && !self.may_be_misread() && !rests_on_hidden_method;
        let is_file =
            paths::extension(&path).is_some() && !matches!(answer, Answer::WrongMethod(_));
        let doubt = request.doubt(&answer);
        match (&answer, &doubt) {
            (Answer::Served(route), _) => return Ok(served_by(&route.place.file)),
            (Answer::Computed, _) => {
                return Ok(Judgement::no_claim(
                    "its route depends on a part that is computed",
                ));
            }
            (Answer::Unread(gap), Some(doubt))
                if (counts || self.destination.is_unserved && path.starts_with("/api/"))
                    && gap.words.is_none() =>
            {
                return Ok(self.undecided(doubt).into());
            }
            (Answer::Unread(gap), _)
                if !counts && (gap.words.is_none() || !self.destination.is_own) =>
            {
                return Ok(Judgement::no_claim(NOT_OURS));
            }
            (Answer::Missing, _) if is_file && !code.served.owns_start_of(&path) => {
                return Ok(Judgement::no_claim("it asks for a file"));
            }
            _ => {}
        }

        let (held, gaps) = super::held_at_any_time(&|view| request.resolve(view), &today)?;
        let old = held
            .first()
            .map(|held| request.held_route(held))
            .transpose()?
            .flatten();
        // A whole server may have moved to a library or another repository.
        let is_still_here = |old: &&OldRoute| {
            code.served.owns_start_of(&path)
                || code.facts().servers.contains(&old.route.server)
                || code
                    .facts()
                    .routes
                    .iter()
                    .any(|route| route.server == old.route.server)
        };
        let old = old.filter(is_still_here);
        let (held, had_own_route) = (old.and(held.first()), old.is_some_and(|old| old.is_exact));
        Ok(match (answer, doubt, ObserveError::worst(gaps)) {
            (Answer::AsValue(_), _, Some(gap)) if gap.is_failure() => self.undecided(&gap).into(),
            (Answer::AsValue(route), ..) if !had_own_route => served_by(&route.place.file),
            _ if may_be_foreign && held.is_some() => {
                let why = ObserveError::unavailable(
                    "a route here once had that path, but its base may be another server's",
                );
                self.undecided(&why.with_remedy("correct the call, if it is for this project"))
                    .into()
            }
            (answer, ..)
                if held.is_some_and(|held| request.has_gone(&answer, held, had_own_route)) =>
            {
                self.ghost(&request, held)?
            }
            (_, Some(doubt), _) if counts || held.is_some() => self.undecided(&doubt).into(),
            (_, None, _) if counts && !is_file => self.ghost(&request, None)?,
            (.., Some(gap))
                if gap.is_failure()
                    || gap.lacks_history() && self.destination.is_own && !is_file =>
            {
                self.undecided(&gap).into()
            }
            (Answer::Missing, ..)
                if self.destination.may_be_own && code.served.owns_start_of(&path) && !is_file =>
            {
                let why = ObserveError::unavailable(
                    "no route here serves it, nor most calls like it, so they may go to another server",
                );
                self.undecided(&why.with_remedy("add the route, if it is for this project"))
                    .into()
            }
            _ => Judgement::no_claim(NOT_OURS),
        })
    }
}

impl CallClaim {
    fn may_be_misread(&self) -> bool {
        self.places.iter().all(|place| place.may_be_misread)
    }

    fn name(&self) -> String {
        format!("{} {}", self.method, self.path)
            .trim_start_matches("* ")
            .to_owned()
    }

    /// `None` unless a server that is still here has lost the route for this path, or a look failed.
    fn judge_if_lost(
        &self,
        path: &Partial<String>,
        today: &View,
    ) -> Result<Option<Judgement>, Pending> {
        let (path, unseen) = path.with_gap();
        let request = Request::new(&self.method, path.clone(), today)?;
        let answer @ Answer::Missing = request.answer() else {
            return Ok(None);
        };
        let (held, gaps) = super::held_at_any_time(&|view| request.resolve(view), today)?;
        let Some(held) = held
            .first()
            .filter(|held| request.has_gone(&answer, held, false))
        else {
            let failure = ObserveError::worst(gaps).filter(ObserveError::is_failure);
            return Ok(failure.map(|failure| self.undecided(&failure).into()));
        };
        let was_own = request
            .held_route(held)?
            .is_some_and(|old| old.is_exact && today.has(&old.route.server));
        let (label, help) = request.label_and_help(Some(held))?;
        let ghosts = self
            .places
            .iter()
            .map(|place| self.ghost_at(place, &label, help.as_deref()));
        Ok(was_own.then(|| match unseen {
            Some(unseen) => self.undecided(unseen).into(),
            None => Judgement::of(ghosts),
        }))
    }

    fn ghost_at(&self, place: &CallPlace, label: &str, help: Option<&str>) -> Finding {
        let message = format!("the code calls `{}`, which no route serves", self.name());
        let label = match self.destination.is_as_written() {
            true => label.to_owned(),
            false => format!(
                "the server is asked for `{}`: {label}",
                self.destination.path(&self.path)
            ),
        };
        Finding::new(Code::RouteGhost, message)
            .at(place.span)
            .label(label)
            .help(help.unwrap_or("add the route, or correct the call"))
    }

    fn undecided(&self, why: &ObserveError) -> Finding {
        let mut finding = UNSEEN.finding(why, &format!("whether `{}` is served", self.name()));
        finding.is_incidental = !why.lacks_history();
        finding
    }

    fn ghost(&self, request: &Request, held: Option<&Held>) -> Result<Judgement, Pending> {
        let (label, help) = request.label_and_help(held)?;
        let successor = held
            .map(|held| request.successor(held))
            .transpose()?
            .flatten();
        let change = successor
            .and_then(|successor| successor.change)
            .filter(|_| !self.destination.may_be_foreign);
        let finding = |place: &CallPlace| {
            let finding = self.ghost_at(place, &label, help.as_deref());
            match change
                .as_ref()
                .filter(|_| place.is_own_text)
                .and_then(|(old, new)| self.corrected(&place.text, old, new))
            {
                Some(text) => finding.replace_within(place.span, &place.text, text),
                None => finding,
            }
        };
        Ok(Judgement::of(self.places.iter().map(finding)))
    }

    /// `None` unless the old segments are in the path once, and are written in this piece of it.
    fn corrected(&self, piece: &str, old: &str, new: &str) -> Option<String> {
        let is_only = |text: &str| match text.split_once(old) {
            Some((_, after)) => {
                !after.contains(old)
                    && (after.is_empty() || after.starts_with(['/', '?', '#', '{', '$', '"', '\'']))
            }
            None => false,
        };
        (is_only(&self.destination.path(&self.path)) && is_only(piece))
            .then(|| piece.replacen(old, new, 1))
    }
}
