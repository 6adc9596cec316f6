//! What the methods of a router do, by the table in `frameworks`.

use truth_model::words;

use super::frameworks::{Does, MIDDLEWARE_WORDS, NET_HTTP};
use super::{Entry, Role};
use crate::facts::ANY_METHOD;
use crate::language::Language;
use crate::link::Linker;
use crate::link::calls::method_named;
use crate::link::value::{Arguments, RouterId, Spot, Value};

/// The methods that start a server or hand it a request.
#[rustfmt::skip]
const SERVING: &[&str] = &["listen", "run", "fire", "fetch", "Run", "RunTLS", "Start", "StartTLS", "StartServer", "ServeHTTP"];
const UNREAD: &str = "what is mounted here was not read";

impl<'a> Linker<'a> {
    pub(in crate::link) fn call_router(
        &mut self,
        router: RouterId,
        name: &str,
        arguments: Arguments<'a>,
    ) -> Value<'a> {
        if let Some(result) = self
            .call_laravel_router(router, name, &arguments)
            .or_else(|| self.call_django_router(router, name, &arguments))
        {
            return result;
        }
        let spot = arguments.spot;
        let does = self.routers.all[router]
            .framework
            .methods
            .iter()
            .find(|(known, _)| *known == name);
        match does.map(|(_, does)| *does) {
            None => match method_named(name).or(name.is_empty().then_some(ANY_METHOD)) {
                Some(method) => self.add_verb(router, method, &arguments),
                None if SERVING.contains(&name) => {
                    self.routers.all[router].is_served = true;
                    return Value::Unknown;
                }
                None => {}
            },
            Some(Does::AnyMethod) => self.add_verb(router, ANY_METHOD, &arguments),
            Some(Does::RouteWithMethods) => {
                // A class's own methods say which verbs it takes.
                let is_class = arguments
                    .all()
                    .any(|value| matches!(value, Value::Unknown | Value::External(_)))
                    && name == "add_url_rule";
                let usual = Value::text(if is_class { ANY_METHOD } else { "GET" }, spot);
                let path = arguments
                    .named("rule")
                    .unwrap_or(arguments.get_or_named(0, "path"));
                self.add_routes(
                    router,
                    &arguments.named("methods").unwrap_or(usual),
                    &path,
                    spot,
                );
            }
            Some(Does::MethodThenPath) => {
                self.add_routes(router, &arguments.get(0), &arguments.get(1), spot)
            }
            Some(Does::RouteFromTable) => {
                let table = arguments.get(0);
                let path = match self.option(&table, "url") {
                    Value::Nothing => self.option(&table, "path"),
                    url => url,
                };
                let methods = self.option(&table, "method");

                self.add_routes(router, &methods, &path, spot);
            }
            Some(Does::Pattern) => self.add_pattern(router, &arguments),
            Some(Does::Use) => self.add_used(router, &arguments),
            Some(Does::Mount) => {
                let prefix = self.prefix(&arguments.get_or_named(0, "path"));
                self.mount_value(
                    router,
                    &prefix,
                    &arguments.get_or_named(1, "app"),
                    false,
                    spot,
                );
            }
            Some(does @ (Does::Include(key) | Does::IncludeAs(key))) => {
                let given = arguments
                    .named(key)
                    .filter(|given| !matches!(given, Value::Nothing));
                let prefix = self.prefix(given.as_ref().unwrap_or(&Value::Nothing));
                let replaces = given.is_some() && does == Does::IncludeAs(key);
                self.mount_value(
                    router,
                    &prefix,
                    &arguments.get_or_named(0, "router"),
                    replaces,
                    spot,
                );
            }
            Some(Does::Register) => self.register_plugin(router, &arguments),
            Some(Does::Group) => {
                let has_path = !matches!(arguments.get(0), Value::Closure(..));
                let prefix = if has_path {
                    self.prefix(&arguments.get(0))
                } else {
                    String::new()
                };
                let group = Value::Router(self.group(router, &prefix, spot));
                // In gin and echo, the further arguments are middleware.
                if self.routers.all[router]
                    .framework
                    .methods
                    .contains(&("Route", Does::Group))
                {
                    let callback = self.force(&arguments.get(usize::from(has_path)));
                    match callback {
                        Value::Closure(..) => {
                            drop(self.call(&callback, Arguments::at(spot, vec![group.clone()])))
                        }
                        Value::Nothing => {}
                        _ => self.add_gap(router, prefix, UNREAD, spot),
                    }
                }
                return group;
            }
            Some(Does::Files) => {
                let prefix = self.prefix(&arguments.get(0));
                self.add_files(router, &prefix, spot);
            }
        }
        Value::Router(router)
    }

    fn add_verb(&mut self, router: RouterId, method: &'static str, arguments: &Arguments<'a>) {
        let is_script = self.sources.language(arguments.spot.file) == Some(Language::JavaScript);
        let path = self.force(
            &arguments
                .named("rule")
                .unwrap_or(arguments.get_or_named(0, "path")),
        );
        let is_path = matches!(path, Value::Text(_) | Value::Several(_)) || self.is_list(&path);
        let is_group = self.routers.all[router].is_mounted
            && self.routers.all[router].role == Role::Router
            && self.is_made_by_route(router);
        match () {
            // As in `router.route("/a").get(handler)`.
            () if is_script && is_group && !is_path => {
                self.add_route(router, method, "", arguments.spot)
            }
            // In Hono, a method with no path goes on with the one before.
            () if !is_path
                && self.is_hono(router)
                && (arguments.positional.len() == 1 || matches!(path, Value::Closure(..))) =>
            {
                if let Some((Entry::Route { path, .. }, _)) =
                    self.routers.all[router].entries.last()
                {
                    self.add_route(router, method, path.clone(), arguments.spot);
                }
            }
            // `app.get("env")` reads a setting.
            () if is_script && arguments.positional.len() < 2 => {}
            () => self.add_routes(
                router,
                &Value::text(method, arguments.spot),
                &path,
                arguments.spot,
            ),
        }
    }

    pub(super) fn is_hono(&self, router: RouterId) -> bool {
        self.routers.all[router]
            .framework
            .methods
            .contains(&("basePath", Does::Group))
    }

    fn is_made_by_route(&self, router: RouterId) -> bool {
        let made_at = self.routers.all[router].made_at;
        self.sources
            .text(made_at.file)
            .get(made_at.at.start..made_at.at.end)
            .is_some_and(|call| call.contains(".route("))
    }

    pub(super) fn methods(&mut self, value: &Value<'a>) -> Vec<&'static str> {
        let method = |linker: &mut Self, one: &Value<'a>| match one
            .external_path()
            .strip_prefix("http.Method")
        {
            Some(name) => method_named(name),
            None => method_named(&linker.constant(one)?),
        };
        self.one_or_many(value)
            .iter()
            .map(|one| method(self, one).unwrap_or(ANY_METHOD))
            .collect()
    }

    fn add_routes(&mut self, router: RouterId, methods: &Value<'a>, path: &Value<'a>, spot: Spot) {
        let paths = self.paths(path, spot);
        for method in self.methods(methods) {
            for (path, spot) in &paths {
                self.add_route(router, method, path, *spot);
            }
        }
    }

    fn add_pattern(&mut self, router: RouterId, arguments: &Arguments<'a>) {
        let handler = self.force(&arguments.get(1));
        for (pattern, spot) in self.paths(&arguments.get(0), arguments.spot) {
            let (method, path) = pattern.split_once(' ').unwrap_or(("", &pattern));
            let path = path.trim_start();
            // A pattern may start with a host.
            let path = if path.starts_with(char::is_alphanumeric) {
                &path[path.find('/').unwrap_or(0)..]
            } else {
                path
            };
            let is_subtree =
                path.ends_with('/') && std::ptr::eq(self.routers.all[router].framework, &NET_HTTP);
            match &handler {
                // It gets the whole path.
                Value::Router(inner) => self.mount(router, "", *inner, spot),
                _ => {
                    let path = if is_subtree {
                        format!("{path}*")
                    } else {
                        path.to_owned()
                    };
                    self.add_route(
                        router,
                        method_named(method).unwrap_or(ANY_METHOD),
                        path,
                        spot,
                    );
                }
            }
        }
    }

    fn add_used(&mut self, router: RouterId, arguments: &Arguments<'a>) {
        let first = self.force(&arguments.get(0));
        let is_text = |value: &Value| matches!(value, Value::Text(_) | Value::Several(_));
        let has_path = self.one_or_many(&first).iter().any(is_text)
            || (matches!(first, Value::Unknown) && arguments.positional.len() > 1);
        let prefixes = if has_path {
            self.paths(&first, arguments.spot)
        } else {
            vec![(String::new(), arguments.spot)]
        };
        let handlers = Vec::from_iter(
            arguments
                .positional
                .iter()
                .skip(usize::from(has_path))
                .flat_map(|value| self.one_or_many(value)),
        );
        let is_hono = self.is_hono(router);
        for (prefix, spot) in prefixes {
            for (position, handler) in handlers.iter().enumerate() {
                let is_middleware = match self.force(handler) {
                    Value::Router(_) => false,
                    Value::Module(module) => matches!(
                        self.member_of_module(&module, "default"),
                        Value::Closure(..)
                    ),
                    _ if position + 1 < handlers.len() => true,
                    Value::Closure(id, _) => {
                        !has_path
                            || prefix.trim_matches(['/', '*']).is_empty()
                            || is_hono
                            || self.closures[id].function.parameters.len() > 2
                    }
                    Value::External(external) => {
                        !has_path || prefix == "*" || is_middleware(&external.path)
                    }
                    _ => is_hono && !has_path,
                };
                if !is_middleware {
                    self.mount_value(router, &prefix, handler, false, spot);
                }
            }
        }
    }

    pub(super) fn mount_value(
        &mut self,
        parent: RouterId,
        prefix: &str,
        value: &Value<'a>,
        replaces_prefix: bool,
        spot: Spot,
    ) {
        let value = match self.force(value) {
            Value::Module(module) => self.member_of_module(&module, "default"),
            other => other,
        };
        match self.force(&value) {
            Value::Router(router) => self.add(
                parent,
                Entry::Mount {
                    prefix: prefix.to_owned(),
                    router: self.routers.all[router].view_of.unwrap_or(router),
                    replaces_prefix,
                },
                spot,
            ),
            Value::External(external) if serves_files(&external.path) => {
                self.add_files(parent, prefix, spot)
            }
            _ => self.add_gap(parent, prefix, UNREAD, spot),
        }
    }

    fn add_files(&mut self, router: RouterId, prefix: &str, spot: Spot) {
        let path = super::path::join(prefix.trim_end_matches('*'), "*");
        self.add_implicit(router, path, spot);
    }

    fn register_plugin(&mut self, router: RouterId, arguments: &Arguments<'a>) {
        let given = self.option(&arguments.get(1), "prefix");
        let prefix = self.prefix(&given);
        let plugin = match self.force(&arguments.get(0)) {
            Value::Module(module) => self.member_of_module(&module, "default"),
            other => other,
        };
        match self.force(&plugin) {
            Value::Closure(id, receiver) => {
                let prefix = if self.routers.unscoped_plugins.contains(&id) {
                    ""
                } else {
                    &prefix
                };
                let group = Value::Router(self.group(router, prefix, arguments.spot));
                self.run(
                    id,
                    receiver.as_deref().cloned(),
                    Some(Arguments::at(arguments.spot, vec![group, arguments.get(1)])),
                );
            }
            Value::External(external)
                if prefix.is_empty() && !external.path.contains("autoload") => {}
            other => self.mount_value(router, &prefix, &other, false, arguments.spot),
        }
    }

    /// In Go, a middleware is given a router, and returns a handler that serves its paths.
    pub(in crate::link) fn wrapped_router(
        &self,
        result: &Value<'a>,
        arguments: &Arguments<'a>,
    ) -> Option<Value<'a>> {
        let is_handler = matches!(result, Value::Closure(..))
            || ["Handler()", "Middleware()"]
                .iter()
                .any(|end| result.external_path().ends_with(end));
        let mut routers = arguments
            .all()
            .filter(|value| matches!(value, Value::Router(_)));
        let is_go = || self.sources.language(arguments.spot.file) == Some(Language::Go);
        routers
            .next()
            .filter(|_| is_handler && routers.next().is_none() && is_go())
            .cloned()
    }

    /// The functions of routers' libraries that are no methods.
    pub(super) fn call_of_router_library(
        &mut self,
        path: &str,
        arguments: &Arguments<'a>,
    ) -> Option<Value<'a>> {
        let spot = arguments.spot;
        Some(match path {
            "http.Handle" | "http.HandleFunc" => {
                let mux = self
                    .routers
                    .default_mux
                    .unwrap_or_else(|| self.new_router(&NET_HTTP, Role::Server, spot));
                self.routers.default_mux = Some(mux);
                self.add_pattern(mux, arguments);
                Value::Router(mux)
            }
            "http.StripPrefix" => {
                let inner = self.force(&arguments.get(1));
                // Files are served as by any handler.
                if serves_files(inner.external_path()) {
                    return None;
                }
                let (outer, prefix) = (
                    self.new_router(&NET_HTTP, Role::Either, spot),
                    self.prefix(&arguments.get(0)),
                );
                self.mount_value(outer, &prefix, &inner, false, spot);
                Value::Router(outer)
            }
            "fastify-plugin" | "fastify-plugin.fastifyPlugin" => {
                if let Value::Closure(id, _) = self.force(&arguments.get(0)) {
                    self.routers.unscoped_plugins.insert(id);
                }
                arguments.get(0)
            }
            "@hono/zod-openapi.createRoute" => arguments.get(0),
            _ => return None,
        })
    }
}

fn is_middleware(name: &str) -> bool {
    words::in_name(name)
        .iter()
        .any(|word| MIDDLEWARE_WORDS.contains(&word.as_str()))
}

fn serves_files(name: &str) -> bool {
    words::in_name(name).iter().any(|word| word == "static") || name.contains("FileServer")
}
