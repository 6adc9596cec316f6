//! Routers, what is added to them, and the routes that come of that.

mod django;
mod files;
mod frameworks;
mod laravel;
mod methods;
mod nest;
mod path;
mod unread;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

pub(super) use self::frameworks::is_framework;
use self::frameworks::{FRAMEWORKS, Framework, PLAIN};
use super::Linker;
use super::text::HOLE;
use super::value::{Arguments, External, RouterId, Spot, Value};
use crate::facts::{Route, RouteGap};
use crate::language::Language;
use crate::sources::FileId;

const MAX_MOUNT_DEPTH: usize = 16;
const MAX_ROUTES: usize = 200_000;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Server,
    Router,
    Either,
    /// A parameter whose argument was not seen, so its prefix is not known.
    Floating,
}

/// A path has a `HOLE` for each piece that is not known.
enum Entry {
    Route {
        method: &'static str,
        path: String,
        is_implicit: bool,
    },
    Mount {
        prefix: String,
        router: RouterId,
        replaces_prefix: bool,
    },
    Gap {
        prefix: String,
        why: &'static str,
    },
}

struct Router {
    framework: &'static Framework,
    role: Role,
    prefix: String,
    entries: Vec<(Entry, Spot)>,
    /// The line that makes it. A function that is run twice makes two there.
    made_at: Spot,
    is_mounted: bool,
    /// It is called, or handed to a library, which most likely serves it.
    is_served: bool,
    /// Hono's `basePath` gives another view of the same routes. To mount it is to mount them all.
    view_of: Option<RouterId>,
}

#[derive(Default)]
pub struct Routers<'a> {
    all: Vec<Router>,
    /// The modules that are handed to a library, each of which may stand for its router.
    served_modules: IndexSet<Rc<str>>,
    /// The closures that `fastify-plugin` wraps. Fastify gives them no prefix.
    unscoped_plugins: HashSet<usize>,
    /// Go's `http.DefaultServeMux`.
    default_mux: Option<RouterId>,
    /// The paths of routes on routers that were not recognized, by their files.
    loose: IndexMap<FileId, IndexSet<(String, Spot)>>,
    /// The places of all that was found to be on a server.
    written: HashSet<Spot>,
    django: django::Django<'a>,
    laravel: laravel::Laravel,
    nest: nest::Nest<'a>,
    /// The `basePath` of each Next.js project, by its folder.
    base_paths: HashMap<&'a str, String>,
    /// The rewrites that hand a path on as it is, to a server that is not named.
    handed_on: Vec<(String, Spot)>,
    /// What axios puts before each URL.
    pub client_base: Option<Value<'a>>,
}

impl<'a> Linker<'a> {
    fn new_router(&mut self, framework: &'static Framework, role: Role, made_at: Spot) -> RouterId {
        let router = Router {
            framework,
            role,
            prefix: String::new(),
            entries: Vec::new(),
            made_at,
            is_mounted: false,
            is_served: false,
            view_of: None,
        };
        self.routers.all.push(router);
        self.routers.all.len() - 1
    }

    fn plain_router(&mut self, made_at: Spot) -> RouterId {
        self.new_router(&PLAIN, Role::Router, made_at)
    }

    fn add(&mut self, router: RouterId, entry: Entry, spot: Spot) {
        if let Entry::Mount { router, .. } = entry {
            self.routers.all[router].is_mounted = true;
        }
        self.routers.all[router].entries.push((entry, spot));
    }

    fn add_route(
        &mut self,
        router: RouterId,
        method: &'static str,
        path: impl Into<String>,
        spot: Spot,
    ) {
        self.add(
            router,
            Entry::Route {
                method,
                path: path.into(),
                is_implicit: false,
            },
            spot,
        );
    }

    /// A route that the framework adds by itself, such as one for files or for its own docs.
    fn add_implicit(&mut self, router: RouterId, path: String, spot: Spot) {
        self.add(
            router,
            Entry::Route {
                method: "GET",
                path,
                is_implicit: true,
            },
            spot,
        );
    }

    fn mount(&mut self, parent: RouterId, prefix: impl Into<String>, router: RouterId, spot: Spot) {
        self.add(
            parent,
            Entry::Mount {
                prefix: prefix.into(),
                router,
                replaces_prefix: false,
            },
            spot,
        );
    }

    fn add_gap(
        &mut self,
        router: RouterId,
        prefix: impl Into<String>,
        why: &'static str,
        spot: Spot,
    ) {
        self.add(
            router,
            Entry::Gap {
                prefix: prefix.into(),
                why,
            },
            spot,
        );
    }

    /// A router below another.
    fn group(&mut self, parent: RouterId, prefix: &str, spot: Spot) -> RouterId {
        let group = self.new_router(self.routers.all[parent].framework, Role::Router, spot);
        self.mount(parent, prefix, group, spot);
        if self.is_hono(parent) {
            self.routers.all[group].view_of = self.routers.all[parent].view_of.or(Some(parent));
        }
        group
    }

    /// Each path that a value may be, with the place of its last piece.
    fn paths(&mut self, value: &Value<'a>, fallback: Spot) -> Vec<(String, Spot)> {
        let all = Vec::from_iter(
            self.one_or_many(value)
                .iter()
                .flat_map(|one| self.flatten(one)),
        );
        all.into_iter()
            .map(|flat| {
                (
                    flat.text,
                    flat.spots.last().map_or(fallback, |(_, spot)| *spot),
                )
            })
            .collect()
    }

    /// For a prefix, which is empty if it is not given.
    fn prefix(&mut self, value: &Value<'a>) -> String {
        match &self.paths(value, Spot::default())[..] {
            [] => String::new(),
            [(only, _)] => only.clone(),
            _ => HOLE.into(),
        }
    }

    /// The router that this function of a library makes, if it makes one.
    pub(super) fn make_router(
        &mut self,
        maker: &str,
        arguments: &Arguments<'a>,
    ) -> Option<Value<'a>> {
        let (framework, role) = FRAMEWORKS.iter().find_map(|framework| {
            let roles = [
                (framework.servers, Role::Server),
                (framework.routers, Role::Router),
                (framework.either, Role::Either),
            ];
            Some((
                *framework,
                roles.iter().find(|(makers, _)| makers.contains(&maker))?.1,
            ))
        })?;
        let router = self.new_router(framework, role, arguments.spot);
        self.routers.all[router].prefix = self.prefix(
            &arguments
                .named(framework.prefix_key)
                .unwrap_or(Value::Nothing),
        );
        if maker.ends_with("FastAPI") {
            self.add_fastapi_pages(router, arguments);
            let root = self.prefix(&arguments.named("root_path").unwrap_or(Value::Nothing));
            if !root.contains(HOLE) && !root.trim_matches('/').is_empty() {
                self.add_gap(
                    router,
                    root,
                    "its `root_path` is taken off a path",
                    arguments.spot,
                );
            }
        }
        Some(Value::Router(router))
    }

    fn add_fastapi_pages(&mut self, router: RouterId, arguments: &Arguments<'a>) {
        for (key, usual) in [
            ("openapi_url", "/openapi.json"),
            ("docs_url", "/docs"),
            ("redoc_url", "/redoc"),
        ] {
            let given = arguments
                .named(key)
                .unwrap_or(Value::text(usual, arguments.spot));
            if let Some(path) = self.constant(&given) {
                if key == "openapi_url" {
                    self.facts
                        .spec_paths
                        .push((path.clone(), self.place(arguments.spot)));
                }
                self.add_implicit(router, path, arguments.spot);
            }
        }
    }

    pub(super) fn router_of_type(&mut self, name: &str, file: FileId) -> Value<'a> {
        let framework = FRAMEWORKS
            .iter()
            .find(|framework| framework.types.contains(&name));
        framework.map_or(Value::Unknown, |framework| {
            Value::Router(self.new_router(
                framework,
                Role::Floating,
                Spot {
                    file,
                    ..Spot::default()
                },
            ))
        })
    }

    pub(super) fn note_served(&mut self, value: &Value) {
        match value {
            Value::Router(router) => self.routers.all[*router].is_served = true,
            Value::Module(module)
                if Language::of(module) == Some(Language::JavaScript)
                    && self
                        .sources
                        .id(module)
                        .is_some_and(|file| self.sources.signs(file).routes) =>
            {
                self.routers.served_modules.insert(module.clone());
            }
            _ => {}
        }
    }

    pub(super) fn member_of_router(&mut self, router: RouterId, name: &str) -> Value<'a> {
        self.routers.all[router].is_served |= matches!(name, "fetch" | "ServeHTTP");
        match name {
            "urls" | "router" | "RouterGroup" | "default" | "ServeHTTP" => Value::Router(router),
            _ if super::calls::method_named(name).is_some()
                || self.routers.all[router]
                    .framework
                    .methods
                    .iter()
                    .any(|(known, _)| *known == name) =>
            {
                Value::RouterMethod(router, name.into())
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn call_of_framework(
        &mut self,
        callee: &External<'a>,
        arguments: &Arguments<'a>,
    ) -> Option<Value<'a>> {
        self.make_router(&callee.path, arguments)
            .or_else(|| self.call_of_router_library(&callee.path, arguments))
            .or_else(|| self.call_of_django(&callee.path, arguments))
            .or_else(|| self.call_of_laravel(&callee.path, arguments))
            .or_else(|| self.call_of_nest(&callee.path, arguments))
    }

    pub(super) fn finish_routes(&mut self) {
        self.add_file_routes();
        self.finish_django();
        self.finish_laravel();
        self.finish_nest();
        self.run_uncalled();
        for module in std::mem::take(&mut self.routers.served_modules) {
            if let Value::Router(router) = self.member_of_module(&module, "default") {
                self.routers.all[router].is_served = true;
            }
        }
        self.loosen_unimported();
        let mounted: HashSet<Spot> = self
            .routers
            .all
            .iter()
            .filter(|router| router.is_mounted)
            .map(|router| router.made_at)
            .collect();
        let unmounted = Vec::from_iter((0..self.routers.all.len()).filter(|id| {
            let router = &self.routers.all[*id];
            !router.is_mounted
                && (router.role == Role::Floating
                    || std::ptr::eq(router.framework, &PLAIN)
                    || !mounted.contains(&router.made_at))
        }));
        // In JavaScript, one framework's router is no part of another's server.
        let package = |linker: &Self, id: RouterId| {
            let Router {
                made_at, framework, ..
            } = linker.routers.all[id];
            let is_script = linker.sources.language(made_at.file) == Some(Language::JavaScript);
            (
                linker.nearest_with(made_at.file, &["package.json", "go.mod"]),
                is_script.then_some(std::ptr::from_ref(framework)),
            )
        };
        let with_server: HashSet<_> = unmounted
            .iter()
            .filter(|id| self.is_surely_server(**id))
            .map(|id| package(self, *id))
            .collect();
        for &id in &unmounted {
            let Router { role, made_at, .. } = self.routers.all[id];
            if self.is_surely_server(id)
                || (role == Role::Either && !with_server.contains(&package(self, id)))
            {
                self.facts
                    .servers
                    .insert(self.sources.path(made_at.file).to_owned());
                self.write_down(
                    id,
                    &self.routers.all[id].prefix.clone(),
                    made_at.file,
                    &mut vec![id],
                );
            }
        }
        for id in unmounted {
            // One that is called by hand, or handed to a library, is served at a prefix that is not known.
            let Router {
                role, is_served, ..
            } = self.routers.all[id];
            if role == Role::Floating || (role == Role::Router && is_served) {
                self.loosen(id, &mut HashSet::new());
            }
        }
        self.add_unread_gaps();
        self.add_proxy_gaps();
        let sources = self.sources;
        let route_files = sources
            .searched
            .iter()
            .filter(|file| sources.signs(**file).routes);
        self.facts.route_files = route_files
            .map(|file| sources.path(*file).to_owned())
            .collect();
        self.facts.routes = IndexSet::<Route>::from_iter(self.facts.routes.drain(..))
            .into_iter()
            .collect();
        self.facts.route_gaps = IndexSet::<RouteGap>::from_iter(self.facts.route_gaps.drain(..))
            .into_iter()
            .collect();
    }

    fn is_surely_server(&self, id: RouterId) -> bool {
        let Router {
            role,
            is_served,
            entries,
            ..
        } = &self.routers.all[id];
        let is_made_elsewhere = |(entry, spot): &(Entry, Spot)| matches!(entry, Entry::Mount { router, .. } if self.routers.all[*router].made_at != *spot);
        *role == Role::Server
            || (*role == Role::Either && (*is_served || entries.iter().any(is_made_elsewhere)))
    }

    /// `above` are the routers that lead to this one, and itself.
    fn write_down(
        &mut self,
        id: RouterId,
        prefix: &str,
        server: FileId,
        above: &mut Vec<RouterId>,
    ) {
        let entries = std::mem::take(&mut self.routers.all[id].entries);
        for (entry, spot) in &entries {
            self.routers.written.insert(*spot);
            match entry {
                _ if above.len() > MAX_MOUNT_DEPTH || self.facts.routes.len() > MAX_ROUTES => {
                    self.write_gap(prefix, "it has too many routers", *spot)
                }
                Entry::Route {
                    method,
                    path,
                    is_implicit,
                } => self.write_route(
                    method,
                    &path::join(prefix, path),
                    *is_implicit,
                    *spot,
                    server,
                ),
                Entry::Gap { prefix: own, why } => {
                    self.write_gap(&path::join(prefix, own), why, *spot)
                }
                Entry::Mount {
                    prefix: own,
                    router,
                    replaces_prefix,
                } => {
                    let inner = if *replaces_prefix {
                        ""
                    } else {
                        &self.routers.all[*router].prefix
                    };
                    let whole = path::join(&path::join(prefix, own), inner);
                    if whole.contains(HOLE) {
                        if !self.routers.all[*router].entries.is_empty() {
                            self.write_gap(&whole, "its prefix is computed", *spot);
                        }
                    } else {
                        above.push(*router);
                        self.write_down(*router, &whole, server, above);
                        above.pop();
                    }
                }
            }
        }
        self.routers.all[id].entries = entries;
    }

    fn write_route(
        &mut self,
        method: &str,
        pattern: &str,
        is_implicit: bool,
        spot: Spot,
        server: FileId,
    ) {
        if let Some((_, tail)) = pattern.rsplit_once(HOLE) {
            return match tail
                .split_once('/')
                .filter(|(_, rest)| rest.starts_with(char::is_alphabetic))
            {
                Some((_, rest)) => self.note_loose(rest, spot),
                None => self.write_gap(pattern, "its path is computed", spot),
            };
        }
        for path in path::normalize(pattern) {
            self.facts.routes.push(Route {
                method: method.to_owned(),
                is_catch_all: path.trim_end_matches('/').ends_with(path::REST),
                path: path.replace(path::REST, "}"),
                is_implicit,
                place: self.place(spot),
                server: self.sources.path(server).to_owned(),
            });
        }
    }

    fn write_gap(&mut self, pattern: &str, why: &str, spot: Spot) {
        let known = pattern.split_once(HOLE).map_or(pattern, |(start, _)| {
            start.rsplit_once('/').map_or("", |(whole, _)| whole)
        });
        let prefix = path::normalize(known)
            .into_iter()
            .min_by_key(String::len)
            .unwrap_or_default();
        let prefix = prefix
            .split('/')
            .take_while(|segment| !segment.contains(path::REST))
            .collect::<Vec<_>>()
            .join("/");
        let prefix = format!("/{}", prefix.trim_matches('/'));
        self.facts.route_gaps.push(RouteGap {
            prefix,
            words: None,
            why: why.to_owned(),
            place: self.place(spot),
        });
    }
}
