//! Whether a call goes to a server of this project. The calls that are made in the same way show it.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use truth_code::facts::{Base, COMPUTED, Call};
use truth_code::served::{Served, last_word, segments, shape};
use truth_model::words;

/// A setting that has only these words in its name is the project's own server.
#[rustfmt::skip]
const OWN_SERVER_WORDS: &[&str] = &[
    "api", "app", "backend", "base", "endpoint", "expo", "host", "next", "nuxt", "origin", "path", "prefix", "public",
    "react", "root", "server", "uri", "url", "vite", "vue",
];
/// So many different calls must agree before they overrule what their paths say.
const QUORUM: usize = 3;
/// If more calls than this, and over a fifth of all, have no route, the client is for a similar server elsewhere.
const FEW_MISSES: usize = 2;
/// So many calls to the page's own origin may lack their routes, and still be meant for this server.
const MISSES_OF_ONE_FEATURE: usize = 6;
const MAX_PREFIXES: usize = 12;

#[derive(Clone, Default)]
pub struct Destination {
    /// A proxy takes the first segment off.
    pub strips_start: bool,
    /// What the base has after its host.
    prefix: String,
    pub is_own: bool,
    /// Its base is a setting such as `OLLAMA_URL`, or its calls fit too loosely. A route of the same path here may be a proxy for it.
    pub may_be_foreign: bool,
    /// Its base says that it is the project's own, and yet none of its calls is served.
    pub is_unserved: bool,
    /// Its base or most of its calls say so, and too few are served to be sure.
    pub may_be_own: bool,
}

impl Destination {
    pub fn is_as_written(&self) -> bool {
        !self.strips_start && self.prefix.is_empty()
    }

    /// The path that the server is asked for.
    pub fn path(&self, written: &str) -> String {
        let rest = segments(written)
            .skip(usize::from(self.strips_start))
            .map(|segment| format!("/{segment}"));
        self.prefix.clone() + &rest.collect::<String>()
    }
}

/// Calls that most likely go to one place: by their package or file, their base, and the start of their paths.
type Group<'c> = (&'c str, &'c Base, Option<&'c str>);

/// Each path with its methods, of which any one will do.
type Requests<'c> = IndexSet<(&'c [String], &'c str)>;

fn is_setting(name: &str) -> bool {
    !name.is_empty() && !name.contains(char::is_lowercase)
}

fn group_of<'c>(call: &'c Call, served: &Served) -> Group<'c> {
    match &call.base {
        Base::Origin => (
            &call.package,
            &call.base,
            segments(&call.path)
                .next()
                .filter(|_| served.owns_start_of(&call.path)),
        ),
        Base::Named(name) if is_setting(name) => (&call.package, &call.base, None),
        // In another file, `baseUrl` is another value.
        Base::Named(_) => (&call.place.file, &call.base, None),
    }
}

/// The destination of each of the project's calls, in their order.
pub fn destinations(served: &Served) -> Vec<Destination> {
    let calls = &served.facts.calls;
    let mut groups: IndexMap<Group, Requests> = IndexMap::new();
    for call in calls {
        groups
            .entry(group_of(call, served))
            .or_default()
            .insert((&call.methods, &call.path));
    }
    let prefixes = common_prefixes(served);
    let by_group = groups
        .iter()
        .map(|(group, requests)| (group, vote(group.1, requests, &prefixes, served)));
    let by_group: HashMap<_, _> = by_group.collect();
    calls
        .iter()
        .map(|call| by_group[&group_of(call, served)].clone())
        .collect()
}

fn vote(base: &Base, requests: &Requests, prefixes: &[String], served: &Served) -> Destination {
    // A route such as `/items/{id}` takes anybody's path for its value.
    let is_served = |destination: &Destination, (methods, path): &(&[String], &str)| {
        let word = methods
            .iter()
            .find_map(|method| served.route_for(method, &destination.path(path)))
            .and_then(|route| last_word(&route.path));
        word.is_some_and(|word| {
            segments(path).any(|own| own.trim_end_matches(COMPUTED).eq_ignore_ascii_case(&word))
        })
    };
    let count = |destination: &Destination| {
        requests
            .iter()
            .filter(|request| is_served(destination, request))
            .count()
    };
    // A similar server differs here and there. This one, with a router taken out, differs in one place.
    let lacks_one_router = |destination: &Destination| {
        let (hits, misses): (Vec<_>, Vec<_>) = requests
            .iter()
            .partition(|request| is_served(destination, request));
        let start = shared_start(misses.iter().map(|(_, path)| *path));
        !hits
            .iter()
            .any(|(_, path)| segments(path).take(start.len()).eq(start.iter().copied()))
    };
    let is_own_word = |word: &String| OWN_SERVER_WORDS.contains(&word.as_str());
    let has_foreign_name = matches!(base, Base::Named(name) if is_setting(name) && !words::in_name(name).iter().all(is_own_word));
    let is_own_by_name = match base {
        Base::Origin => true,
        Base::Named(name) => is_setting(name) && !has_foreign_name,
    };
    let is_kindred = |count: usize| {
        !is_own_by_name && requests.len() - count > FEW_MISSES.max(requests.len() / 5)
    };
    let served_count = count(&Destination::default());
    if 2 * served_count <= requests.len() {
        // No proxy adds what the paths start with already.
        let is_lacking = |prefix: &&String| {
            !requests
                .iter()
                .all(|(_, path)| path.starts_with(&format!("{prefix}/")))
        };
        let with_prefix = prefixes
            .iter()
            .filter(is_lacking)
            .map(|prefix| Destination {
                prefix: prefix.clone(),
                ..Destination::default()
            });
        let others = with_prefix.chain([Destination {
            strips_start: true,
            ..Destination::default()
        }]);
        // Of those that fit alike, the first is the shortest.
        let best = others
            .map(|other| (count(&other), other))
            .min_by_key(|(count, _)| std::cmp::Reverse(*count));
        if let Some((count, other)) =
            best.filter(|(count, _)| *count > served_count && 2 * count > requests.len())
        {
            return Destination {
                is_own: count >= QUORUM && !is_kindred(count),
                may_be_foreign: has_foreign_name || is_kindred(count) && !lacks_one_router(&other),
                may_be_own: !has_foreign_name && is_kindred(count) && lacks_one_router(&other),
                ..other
            };
        }
    }
    let is_own = match is_own_by_name {
        true => {
            served_count > 0 && 3 * served_count >= requests.len()
                || requests.len() < QUORUM
                || *base == Base::Origin
                    && served_count > 0
                    && requests.len() - served_count <= MISSES_OF_ONE_FEATURE
                || has_wrong_second_segment(requests, served)
        }
        false => 2 * served_count > requests.len() && !is_kindred(served_count),
    };
    let fits_loosely = 2 * served_count > requests.len() && is_kindred(served_count);
    let may_be_foreign =
        has_foreign_name || fits_loosely && !lacks_one_router(&Destination::default());
    Destination {
        is_own,
        may_be_foreign,
        is_unserved: is_own_by_name && served_count == 0,
        may_be_own: is_own_by_name && !is_own || fits_loosely && !may_be_foreign,
        ..Destination::default()
    }
}

/// The segments that all the paths start with.
fn shared_start<'p>(paths: impl Iterator<Item = &'p str>) -> Vec<&'p str> {
    let shared = |mut start: Vec<&'p str>, other: Vec<&'p str>| {
        start.truncate(
            start
                .iter()
                .zip(&other)
                .take_while(|(left, right)| left == right)
                .count(),
        );
        start
    };
    paths
        .map(|path| Vec::from_iter(segments(path)))
        .reduce(shared)
        .unwrap_or_default()
}

/// Whether each path is a route's but for its second segment, as `/api/v2/items` is beside `/api/v1/items`.
fn has_wrong_second_segment(requests: &Requests, served: &Served) -> bool {
    let split = |path: &str| {
        let mut rest = Vec::from_iter(segments(&shape(path)).map(str::to_owned));
        (rest.len() > 2).then(|| (rest.remove(1), rest))
    };
    let mut seconds: HashMap<Vec<String>, Vec<String>> = HashMap::new();
    for (second, rest) in served
        .facts
        .routes
        .iter()
        .filter_map(|route| split(&route.path))
    {
        seconds.entry(rest).or_default().push(second);
    }
    let has_other = |(own, rest): (String, Vec<String>)| {
        seconds
            .get(&rest)
            .is_some_and(|all| all.iter().any(|other| *other != own))
    };
    requests
        .iter()
        .all(|(_, path)| split(path).is_some_and(has_other))
}

/// The starts of paths that most routes have.
fn common_prefixes(served: &Served) -> Vec<String> {
    let mut counts: IndexMap<&str, usize> = IndexMap::new();
    for route in served
        .facts
        .routes
        .iter()
        .filter(|route| !route.is_implicit)
    {
        let starts = route
            .path
            .match_indices('/')
            .skip(1)
            .take(3)
            .map(|(end, _)| &route.path[..end]);
        starts
            .filter(|start| !start.contains('{'))
            .for_each(|start| *counts.entry(start).or_default() += 1);
    }
    counts.sort_by_key(|_, count| std::cmp::Reverse(*count));
    counts
        .into_keys()
        .take(MAX_PREFIXES)
        .map(str::to_owned)
        .collect()
}
