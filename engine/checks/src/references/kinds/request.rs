//! A method on a path, which the routes in the project's source code serve.

use truth_code::facts::{Route, RouteGap};
use truth_code::served::{Answer, segments, shape};
use truth_model::words;
use truth_observe::history::{CommitId, Item, Keyed, OldRequest, OldRoute, Snapshot, Version};
use truth_observe::workspace::SourceCode;
use truth_observe::{ObserveError, Observed, Partial, Pending};
use truth_syntax::route_list::shapes;

use super::handler::has_same_handler;
use crate::references::decide::Clues;
use crate::references::edit::Edit;
use crate::references::look::{Look, complete, observed};
use crate::references::presence::Gone;
use crate::references::reason::Reason;
use crate::references::target::{Fit, Found, Held, Resolution, Target};
use crate::references::view::View;

pub struct Request<'a> {
    method: &'a str,
    /// Its parameters are in braces.
    path: String,
    own_server: Option<&'a str>,
    code: &'a SourceCode,
    today: &'a View<'a>,
}

/// The route that another has become.
pub struct Successor<'a> {
    pub route: &'a Route,
    /// The segments that differ, before and after. `None` if a parameter is among them.
    pub change: Option<(String, String)>,
}

impl<'a> Request<'a> {
    pub fn new(method: &'a str, path: String, today: &'a View<'a>) -> Result<Self, Pending> {
        let code = today.context.files.code.get(&())?;
        Ok(Self {
            method,
            path,
            own_server: None,
            code,
            today,
        })
    }

    /// For a page's request to its own origin.
    pub fn made_in(self, package: Option<&str>) -> Self {
        let own_server =
            package.and_then(|package| self.code.served.own_server(package, &self.path));
        Self { own_server, ..self }
    }

    /// A document may write a parameter as `{id}`, `:id`, `<id>`, `[id]` or `$ID`.
    pub fn cited(method: &'a str, written: &str, today: &'a View<'a>) -> Result<Self, Pending> {
        let shape = shapes(written).into_iter().next().unwrap_or_default();
        let segment = |segment: &String| {
            format!(
                "/{}",
                if segment.starts_with('$') {
                    "*"
                } else {
                    segment
                }
                .replace('*', "{}")
            )
        };
        Self::new(method, shape.iter().map(segment).collect(), today)
    }

    pub fn answer(&self) -> Answer<'a> {
        self.code
            .served
            .answer_in(self.own_server, self.method, &self.path)
    }

    /// Where a route for it may be that was not read.
    fn gaps(&self) -> impl Iterator<Item = &RouteGap> {
        self.code
            .facts()
            .route_gaps
            .iter()
            .filter(|gap| gap.covers(&self.path))
    }

    /// Why it may be served although no route for it was read.
    pub fn doubt(&self, answer: &Answer) -> Option<ObserveError> {
        let at = |place: &truth_code::facts::Place| {
            format!("{}:{}", self.today.name(&place.file), place.line)
        };
        let why = match (answer, self.gaps().next()) {
            (Answer::Unread(_) | Answer::AsValue(_), Some(gap)) => {
                format!("there may be routes at {}: {}", at(&gap.place), gap.why)
            }
            (Answer::CatchAll(route), _) => format!(
                "it goes to `{}`, at {}, which takes any path",
                route.path,
                at(&route.place)
            ),
            _ => return self.code.gap.clone(),
        };
        Some(
            ObserveError::unavailable(why)
                .with_remedy("claim it under [route], of a server that runs"),
        )
    }

    /// Whether a route that held is surely not there today.
    pub fn has_gone(&self, answer: &Answer, held: &Held, had_own_route: bool) -> bool {
        // It cannot have moved into a file that has not changed since.
        let is_as_it_was = |gap: &RouteGap| {
            gap.words.is_some()
                && held
                    .view
                    .snapshot()
                    .is_some_and(|then| then.version(&gap.place.file) == Version::Unchanged)
        };
        let falls_to_other = matches!(answer, Answer::CatchAll(_) | Answer::AsValue(_));
        self.code.gap.is_none()
            && self.gaps().all(is_as_it_was)
            && (had_own_route || !falls_to_other)
    }

    fn old_route(
        &self,
        method: &str,
        path: &str,
        among: Keyed<Snapshot>,
    ) -> Result<&'a Partial<Option<OldRoute>>, Pending> {
        let (method, path) = (method.to_owned(), path.to_owned());
        self.today.context.history.old_routes.get(&OldRequest {
            method,
            path,
            own_server: self.own_server.map(str::to_owned),
            among,
        })
    }

    pub fn held_route(&self, held: &Held) -> Result<Option<&'a OldRoute>, Pending> {
        let Some(past) = &held.view.past else {
            return Ok(None);
        };
        Ok(self
            .old_route(self.method, &self.path, past.compared.clone())?
            .for_hint()
            .as_ref())
    }

    /// The one new route that has the old one's method and handler.
    pub fn successor(&self, held: &Held) -> Result<Option<Successor<'a>>, Pending> {
        let Some((
            OldRoute {
                route: old,
                is_shared: false,
                ..
            },
            snapshot,
        )) = self.held_route(held)?.zip(held.view.snapshot())
        else {
            return Ok(None);
        };
        let deletion = held.deletion(Item::Path)?;
        let moved_to = deletion
            .and_then(|deletion| deletion.successor.as_ref())
            .filter(|place| !place.is_guess);
        let file = moved_to.map_or(&old.place.file, |place| &place.path);
        let (Observed::Seen(Some(old_text)), Observed::Seen(Some(new_text))) = (
            observed(held.view.text(&old.place.file))?,
            observed(self.today.text(file))?,
        ) else {
            return Ok(None);
        };

        let is_same = |new: &&Route| {
            new.place.file == *file
                && new.method == old.method
                && new.path.matches('{').count() == old.path.matches('{').count()
                && (new.server == old.server || !self.today.has(&old.server))
                && has_same_handler([(old, old_text), (new, new_text)])
        };
        let mut candidates = Vec::new();
        for new in self.code.facts().routes.iter().filter(is_same) {
            match self
                .old_route(
                    &new.method,
                    &shape(&new.path),
                    Keyed::new(vec![snapshot.clone()]),
                )?
                .with_gap()
            {
                (_, Some(_)) => return Ok(None),
                (Some(OldRoute { is_exact: true, .. }), _) => {}
                _ => candidates.push(new),
            }
        }
        Ok(match candidates[..] {
            [route] => Some(Successor {
                route,
                change: changed_segments(&shape(&old.path), &shape(&route.path)),
            }),
            _ => None,
        })
    }

    /// What to say under it, and what to do.
    pub fn label_and_help(&self, held: Option<&Held>) -> Result<(String, Option<String>), Pending> {
        let name = |route: &Route| {
            format!(
                "`{} {}`, at {}:{}",
                route.method,
                route.path,
                self.today.name(&route.place.file),
                route.place.line
            )
        };
        let answer = self.answer();
        let (label, nearest) = match &answer {
            Answer::WrongMethod(routes) => (
                format!(
                    "the path takes {}",
                    words::all_of(routes.iter().map(|route| &route.method))
                ),
                // A write most likely meant another write.
                routes
                    .iter()
                    .min_by_key(|route| (route.method == "GET") != (self.method == "GET"))
                    .copied(),
            ),
            Answer::AsValue(route) | Answer::CatchAll(route) => {
                (format!("it now goes to `{}`", route.path), None)
            }
            _ => (
                "no such route".to_owned(),
                self.code.served.nearest(self.method, &self.path),
            ),
        };
        let mut help = Vec::new();
        if let Some(held) = held {
            if let Some(successor) = self.successor(held)? {
                return Ok((label, Some(format!("it is now {}", name(successor.route)))));
            }
            let file = held.view.name(held.file());
            help.push(match held.deletion(Item::Path)? {
                Some(deletion) => format!(
                    "it was in `{file}`, which went {}",
                    CommitId::when(deletion.commit)
                ),
                None if matches!(answer, Answer::WrongMethod(_)) => {
                    format!("`{file}` took this method before")
                }
                None => {
                    format!("it was served from `{file}`: add it again, or mount its router")
                }
            });
        }
        help.extend(nearest.map(|route| format!("the nearest route is {}", name(route))));
        Ok((label, (!help.is_empty()).then(|| help.join("; "))))
    }
}

fn changed_segments(old: &str, new: &str) -> Option<(String, String)> {
    let (old, new) = (Vec::from_iter(segments(old)), Vec::from_iter(segments(new)));
    // A prefix that is there twice is the server's mistake.
    if new.array_windows().any(|[first, second]| first == second) {
        return None;
    }
    // At least one old segment is kept in the change, so that it can be found in a text.
    let room = old.len().min(new.len()).checked_sub(1)?;
    let start = old
        .iter()
        .zip(&new)
        .take_while(|(old, new)| old == new)
        .count()
        .min(room);
    let end = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take_while(|(old, new)| old == new)
        .count()
        .min(room - start);
    let [old, new] = [old, new].map(|all| format!("/{}", all[start..all.len() - end].join("/")));
    (!old.contains('{') && !new.contains('{')).then_some((old, new))
}

impl Target for Request<'_> {
    fn resolve(&self, view: &View) -> Look<Resolution> {
        let Some(past) = &view.past else {
            let answer = self.answer();
            return Ok(match (&answer, self.code.gap.as_ref()) {
                (Answer::Served(route), _) => Resolution::at(&route.place.file, Fit::Exact),
                (Answer::AsValue(route), _) => Resolution::at(&route.place.file, Fit::Likely),
                (_, Some(gap)) if gap.is_failure() => return Err(gap.clone().into()),
                (Answer::Computed, _) => Resolution::NoClaim(Reason::Pattern),
                _ if !self.code.facts().has_server() && self.code.gap.is_none() => {
                    Resolution::NoClaim(Reason::Ambiguous(
                        "the code has no server, so it may be another program's".to_owned(),
                    ))
                }
                _ => Resolution::Missing,
            });
        };
        Ok(
            match self
                .old_route(self.method, &self.path, past.compared.clone())?
                .with_gap()
            {
                (Some(old), _) if Some(old.commit) == view.commit() => {
                    Resolution::at(&old.route.place.file, Fit::Exact)
                }
                (None, Some(gap)) => return Err(gap.clone().into()),
                _ => Resolution::Missing,
            },
        )
    }

    fn clues(&self, held: Option<&Held>) -> Look<Clues> {
        let answer = self.answer();
        let doubt = match held {
            Some(held)
                if !self.has_gone(
                    &answer,
                    held,
                    self.held_route(held)?.is_some_and(|old| old.is_exact),
                ) =>
            {
                self.doubt(&answer)
            }
            _ => None,
        };
        complete(Clues::default(), doubt.as_ref())
    }

    fn describe(&self, held: Option<&Held>) -> Look<Gone> {
        let (label, help) = self.label_and_help(held)?;
        let mut gone = Gone::new("is not a route in the code", label, help);
        let successor = held.map(|held| self.successor(held)).transpose()?.flatten();
        gone.edits.extend(
            successor
                .and_then(|successor| successor.change)
                .map(|(old, new)| Edit::Path { old, new }),
        );
        Ok(gone)
    }

    fn means_the_same(&self, held: &Held, _: &Found) -> Look<bool> {
        Ok(self.held_route(held)?.is_none_or(|old| !old.is_exact))
    }
}
