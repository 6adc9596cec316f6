//! Whether a route is served, told from safe requests alone. docs/routes.md gives the method.

use std::collections::HashMap;

use super::RouteClaim;
use super::probe::{Compared, Exchange, Probe, Stop, if_comparable};
use super::template::Spot;
use crate::observe::Pending;
use crate::observe::http::{Failure, Turn};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruling {
    Served,
    Broken,
    Ghost(Ghost),
    Undecided(Doubt),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ghost {
    NotFound,
    MethodRefused,
    NotInAllow,
    FallbackPage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    Guard,
    CatchAll,
    /// A 404, which a missing record would get too.
    MadeUpValue,
    OwnNotFound,
    /// Nothing shows which methods the path takes.
    Write,
}

pub struct Decision<'a> {
    pub ruling: Ruling,
    /// The claim's own request, or for a write the GET of its path.
    pub read: Compared<'a>,
    /// Where OPTIONS had a say.
    pub options: Option<Compared<'a>>,
    /// The path answers with a redirect to this one.
    pub redirected: Option<String>,
}

/// The paths that are claimed on each server.
#[derive(Default)]
pub struct Claimed {
    pub spots: HashMap<usize, indexmap::IndexSet<Spot>>,
}

/// Whether the server's OPTIONS tells real paths from made-up ones, so that its silence on a path means something.
fn is_path_aware(probe: Probe) -> Result<bool, Pending> {
    let Some(claimed) = probe.seen.announced::<Claimed>() else {
        return Ok(false);
    };
    // Whether OPTIONS tells the path from its control, and whether it misses one that GET tells.
    let look = |spot| {
        let probe = Probe { spot, ..probe };
        let (read, options) = (probe.compare("GET"), probe.compare("OPTIONS"));
        match read.and_then(|read| Ok((read, options?))) {
            Ok((read, options)) => Ok((
                options.differs,
                read.differs && !options.differs && options.own.reply.allow.is_none(),
            )),
            Err(Stop::Pending(pending)) => Err(pending),
            Err(_) => Ok((false, false)),
        }
    };
    probe.seen.derived(("path-aware", probe.server.id), || {
        let looks = crate::observe::all(
            claimed
                .spots
                .get(&probe.server.id)
                .into_iter()
                .flatten()
                .map(look),
        )?;
        Ok(looks.iter().any(|(tells, _)| *tells) && !looks.iter().any(|(_, misses)| *misses))
    })
}

impl RouteClaim {
    /// The claim's own request, sent along with its control.
    pub(super) fn read<'a>(&self, probe: Probe<'a, '_>) -> Result<Exchange<'a>, Stop> {
        let method = if self.is_write() { "GET" } else { self.method };
        let needle = self.expected.needle().filter(|_| !self.is_write());
        let (own, _asked) = (
            probe.send(Turn::Read, method, &probe.spot.target(), needle),
            probe.control(method, 0),
        );
        own
    }

    /// Tries the other values for made-up parameters before it settles for less than "served".
    pub(super) fn decide<'a>(&self, probe: Probe<'a, '_>) -> Result<Decision<'a>, Stop> {
        let first = self.decide_at(probe, true)?;
        if matches!(
            first.ruling,
            Ruling::Served | Ruling::Undecided(Doubt::Guard | Doubt::Write)
        ) {
            return Ok(first);
        }
        let others: Vec<_> = self.spots[1..]
            .iter()
            .map(|spot| self.decide_at(Probe { spot, ..probe }, true))
            .collect();
        let rank = |decision: &Decision| match decision.ruling {
            Ruling::Served => 0,
            Ruling::Broken => 1,
            // The path is there with this value, which says more than that it is not there with another.
            Ruling::Ghost(Ghost::MethodRefused | Ghost::NotInAllow) => 2,
            Ruling::Undecided(_) => 3,
            Ruling::Ghost(_) => 4,
        };
        others.into_iter().try_fold(first, |best, other| {
            other.map(|other| {
                if rank(&other) < rank(&best) {
                    other
                } else {
                    best
                }
            })
        })
    }

    pub(super) fn decide_at<'a>(
        &self,
        probe: Probe<'a, '_>,
        follow: bool,
    ) -> Result<Decision<'a>, Stop> {
        let own = self.read(probe)?;
        let control = probe.control(own.method, 0);
        if own.reply.status == 429
            || (own.reply.is_transient() && matches!(control, Err(Stop::Incomparable(_))))
        {
            return Err(Stop::Failed(Failure::turned_away(own.reply.status)));
        }
        let read = probe.compared(own, control?)?;
        if let Some(twin) = probe
            .spot
            .twin()
            .filter(|twin| follow && read.differs && redirects_to(&read.own, twin))
        {
            let decision = self.decide_at(
                Probe {
                    spot: &twin,
                    ..probe
                },
                false,
            )?;
            return Ok(Decision {
                redirected: Some(twin.show(&twin.path)),
                ..decision
            });
        }
        let decided = |ruling, options| {
            Ok(Decision {
                ruling,
                read: read.clone(),
                options,
                redirected: None,
            })
        };
        if let Some(ruling) = self.rule_by_read(&read) {
            return decided(ruling, None);
        }
        let options = if_comparable(probe.compare("OPTIONS"))?;
        decided(
            self.rule_by_options(probe, &read, options.as_ref())?,
            options,
        )
    }

    fn rule_by_read(&self, read: &Compared) -> Option<Ruling> {
        let (reply, control) = (read.own.reply, read.control.reply);
        if self.is_write() {
            return (reply.allows(self.method) == Some(true)
                && control.allows(self.method) != Some(true))
            .then_some(Ruling::Served);
        }
        let is_fallback_page =
            !read.differs && reply.is_success() && reply.media_type == "text/html";
        match reply.status {
            405 => Some(Ruling::Ghost(Ghost::MethodRefused)),
            501 if !read.differs => Some(Ruling::Ghost(Ghost::MethodRefused)),
            500.. => Some(Ruling::Broken),
            // Some frameworks check who is asking before they check the method.
            401 | 403 if reply.allows(self.method) == Some(false) && read.differs => {
                Some(Ruling::Ghost(Ghost::NotInAllow))
            }
            // Without a parameter, there is no record that a served route could be missing.
            404 | 410 if !self.has_parameters => None,
            _ if read.differs => Some(Ruling::Served),
            _ => (is_fallback_page && self.promises_json)
                .then_some(Ruling::Ghost(Ghost::FallbackPage)),
        }
    }

    fn rule_by_options(
        &self,
        probe: Probe,
        read: &Compared,
        options: Option<&Compared>,
    ) -> Result<Ruling, Stop> {
        let reply = read.own.reply;
        let is_guarded =
            !read.differs && !reply.is_success() && !reply.is_not_found() && reply.status != 405;
        if is_guarded && options.is_none_or(|options| !options.differs) {
            return Ok(Ruling::Undecided(Doubt::Guard));
        }
        if let Some(options) = options {
            let (own, control) = (options.own.reply, options.control.reply);
            let is_listed =
                own.allows(self.method) == Some(true) && control.allows(self.method) != Some(true);
            let path_exists = own.status == 405
                && own.allow.is_none()
                && !self.is_write()
                && reply.is_not_found();
            if options.differs && (is_listed || path_exists) {
                return Ok(Ruling::Served);
            }
            // An `Allow` that every path gets is a layer's, unless OPTIONS is known to go by the path.
            if own.is_success()
                && own.allows(self.method) == Some(false)
                && (options.differs || is_path_aware(probe)?)
            {
                return Ok(Ruling::Ghost(Ghost::NotInAllow));
            }
        }
        let doubt = match () {
            () if is_guarded => Doubt::Guard,
            () if self.is_write() => Doubt::Write,
            () if !reply.is_not_found() => Doubt::CatchAll,
            () if read.differs => Doubt::OwnNotFound,
            () if self.made_up.is_empty() => return Ok(Ruling::Ghost(Ghost::NotFound)),
            () => Doubt::MadeUpValue,
        };
        let could_be_absent = !read.differs && matches!(doubt, Doubt::Write | Doubt::MadeUpValue);
        let is_absent = match options.filter(|options| could_be_absent && !options.differs) {
            // The control may itself be a route, as `/users/{id}` is for `/users/me`; a deeper path is not.
            Some(options) => {
                let (deeper, aware) = (probe.deeper("OPTIONS"), is_path_aware(probe));
                aware?
                    && options.own.reply.allows(self.method) != Some(true)
                    && probe.same(options.own.reply, &deeper?)?
            }
            None => false,
        };
        Ok(if is_absent {
            Ruling::Ghost(Ghost::NotFound)
        } else {
            Ruling::Undecided(doubt)
        })
    }
}

fn redirects_to(exchange: &Exchange, twin: &Spot) -> bool {
    let path = exchange
        .reply
        .location
        .as_deref()
        .and_then(|location| location.split('?').next());
    matches!(exchange.reply.status, 301 | 302 | 307 | 308)
        && path.is_some_and(|path| path.ends_with(&twin.path))
}
