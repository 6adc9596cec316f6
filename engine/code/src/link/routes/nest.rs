//! NestJS, whose routes are decorators on the controllers that its modules list.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use truth_syntax::wildcard;

use super::path::{join, normalize};
use super::{Entry, Role};
use crate::facts::ANY_METHOD;
use crate::ir::Function;
use crate::link::Linker;
use crate::link::calls::method_named;
use crate::link::value::{Arguments, RouterId, Spot, Value};

const PACKAGE: &str = "@nestjs/common.";
const MAX_IMPORTS: usize = 100_000;

#[derive(Default)]
pub struct Nest<'a> {
    /// The routes of each method, by its class and its name.
    routers: HashMap<usize, IndexMap<&'a str, RouterId>>,
    /// The argument of each method's `@Version`.
    versions: HashMap<(usize, &'a str), Value<'a>>,
    /// The options of `enableVersioning`, by the folder of the package.
    versioning: HashMap<&'a str, Value<'a>>,
    /// Each class with the argument of its `@Controller`.
    controllers: Vec<(usize, Arguments<'a>)>,
    /// Each module with its `controllers`.
    listed: Vec<(usize, Value<'a>)>,
    /// The modules that applications are made of.
    roots: Vec<Value<'a>>,
    /// By the folder of the package.
    prefixes: HashMap<&'a str, Arguments<'a>>,
    /// The packages that change paths in ways that are not read.
    unread: HashSet<&'a str>,
}

impl<'a> Linker<'a> {
    pub(in crate::link) fn note_method_decorator(
        &mut self,
        class: Option<usize>,
        method: &'a Function,
        decorator: &Value<'a>,
    ) {
        let (Some(class), Value::External(decorator)) = (class, decorator) else {
            return;
        };
        let (name, Some(arguments)) = (
            decorator.path.trim_end_matches("()"),
            decorator.calls.last(),
        ) else {
            return;
        };
        if name == "rest_framework.decorators.action" {
            self.routers
                .django
                .actions
                .entry(class)
                .or_default()
                .push((&method.name, arguments.clone()));
        }
        if name.strip_prefix(PACKAGE) == Some("Version") {
            self.routers
                .nest
                .versions
                .insert((class, &method.name), arguments.get(0));
        }
        let verb = match name.strip_prefix(PACKAGE) {
            Some("All") => Some(ANY_METHOD),
            Some("Sse") => Some("GET"),
            name => name.and_then(method_named),
        };
        if let Some(verb) = verb {
            let new = self.plain_router(arguments.spot);
            let router = *self
                .routers
                .nest
                .routers
                .entry(class)
                .or_default()
                .entry(&method.name)
                .or_insert(new);
            for (path, spot) in self.paths_or_empty(&arguments.get(0), arguments.spot) {
                self.add_route(router, verb, path, spot);
            }
        }
    }

    fn paths_or_empty(&mut self, value: &Value<'a>, spot: Spot) -> Vec<(String, Spot)> {
        Some(self.paths(value, spot))
            .filter(|paths| !paths.is_empty())
            .unwrap_or(vec![(String::new(), spot)])
    }

    /// What stands before a path for each of these versions, as `v1` does.
    fn version_prefixes(
        &mut self,
        package: &str,
        versions: [Value<'a>; 2],
        spot: Spot,
    ) -> Vec<String> {
        let options = self.routers.nest.versioning.get(package).cloned();
        let is_in_path = |linker: &mut Self, options: &Value<'a>| {
            matches!(options, Value::Nothing)
                || linker
                    .option(options, "type")
                    .external_path()
                    .ends_with(".URI")
        };
        let Some(options) = options.filter(|options| is_in_path(self, options)) else {
            return vec![String::new()];
        };
        let start = match self.option(&options, "prefix") {
            Value::Nothing => "v".to_owned(),
            Value::Literal("false") => String::new(),
            given => self.prefix(&given),
        };
        let mut all = versions
            .into_iter()
            .chain([self.option(&options, "defaultVersion")]);
        let given = all
            .find(|version| !matches!(version, Value::Nothing))
            .unwrap_or(Value::text("", spot));
        let each = self.one_or_many(&given);
        let prefix = |version: Value<'a>| match self.prefix(&version) {
            number if number.is_empty() || version.external_path().ends_with("VERSION_NEUTRAL") => {
                String::new()
            }
            number => format!("{start}{number}"),
        };

        each.into_iter().map(prefix).collect()
    }

    pub(in crate::link) fn note_class_decorator(&mut self, class: usize, decorator: &Value<'a>) {
        let Value::External(decorator) = decorator else {
            return;
        };
        match (decorator.path.strip_prefix(PACKAGE), decorator.calls.last()) {
            (Some("Controller()"), Some(arguments)) => self
                .routers
                .nest
                .controllers
                .push((class, arguments.clone())),
            (Some("Module()"), Some(arguments)) => {
                let listed = self.option(&arguments.get(0), "controllers");
                self.routers.nest.listed.push((class, listed));
            }
            _ => {}
        }
    }

    /// These methods are known by their names, as a helper may be handed the application.
    pub(in crate::link) fn note_nest_setting(&mut self, method: &str, arguments: &Arguments<'a>) {
        let package = |linker: &Self| linker.nearest_with(arguments.spot.file, &["package.json"]);
        match method {
            "setGlobalPrefix" => {
                _ = self
                    .routers
                    .nest
                    .prefixes
                    .insert(package(self), arguments.clone())
            }
            "enableVersioning" => {
                _ = self
                    .routers
                    .nest
                    .versioning
                    .insert(package(self), arguments.get(0))
            }
            _ => {}
        }
    }

    pub(super) fn call_of_nest(
        &mut self,
        path: &str,
        arguments: &Arguments<'a>,
    ) -> Option<Value<'a>> {
        let name = path.strip_prefix("@nestjs/")?;
        let package = self.nearest_with(arguments.spot.file, &["package.json"]);
        self.note_nest_setting(name.rsplit('.').next()?, arguments);
        if name.ends_with("NestFactory.create") {
            self.routers.nest.roots.push(arguments.get(0));
        } else if name.ends_with("RouterModule.register") {
            self.routers.nest.unread.insert(package);
        }
        None
    }

    pub(super) fn finish_nest(&mut self) {
        let lists = std::mem::take(&mut self.routers.nest.listed);
        let imported = self.imported_modules();
        let (mut listed, mut of_unused) = (Vec::new(), Vec::new());
        for (module, list) in &lists {
            let is_used = imported
                .as_ref()
                .is_none_or(|imported| imported.contains(module));
            let into = if is_used { &mut listed } else { &mut of_unused };
            into.extend(
                self.one_or_many(list)
                    .iter()
                    .map(|controller| self.force(controller)),
            );
        }
        // A module that is put together at run time may list any controller.
        let is_complete = !lists.is_empty()
            && listed
                .iter()
                .all(|controller| matches!(controller, Value::Class(_)));
        for (class, arguments) in std::mem::take(&mut self.routers.nest.controllers) {
            let spot = arguments.spot;
            let package = self.nearest_with(spot.file, &["package.json"]);
            let is_it =
                |controller: &Value| matches!(controller, Value::Class(other) if *other == class);
            let is_listed = listed.iter().any(is_it);
            self.facts
                .servers
                .insert(self.sources.path(spot.file).to_owned());
            let is_placed =
                !self.routers.nest.unread.contains(package) && (is_listed || !is_complete);
            let server = self.new_router(
                &super::frameworks::PLAIN,
                if is_placed {
                    Role::Server
                } else {
                    Role::Floating
                },
                spot,
            );
            let global = self
                .routers
                .nest
                .prefixes
                .get(package)
                .cloned()
                .unwrap_or_default();
            let global_prefix = self.prefix(&global.get(0));
            let excluded = self.excluded_paths(&global.get(1), spot);
            let (path, version) = match arguments.get(0) {
                table @ Value::Object(_) if !self.is_list(&table) => {
                    (self.option(&table, "path"), self.option(&table, "version"))
                }
                path => (path, Value::Nothing),
            };
            let is_unused = of_unused.iter().any(is_it);
            let is_named_elsewhere =
                is_listed || !is_complete || (!is_unused && self.is_in_dynamic_module(class));
            for (prefix, _) in self
                .paths_or_empty(&path, spot)
                .into_iter()
                .filter(|_| is_named_elsewhere)
            {
                for ancestor in self.ancestors(class) {
                    if let Value::Class(ancestor) = ancestor {
                        for (method, router) in self
                            .routers
                            .nest
                            .routers
                            .get(&ancestor)
                            .cloned()
                            .unwrap_or_default()
                        {
                            let own = self
                                .routers
                                .nest
                                .versions
                                .get(&(ancestor, method))
                                .cloned()
                                .unwrap_or(Value::Nothing);
                            let is_excluded = |(entry, _): &(Entry, Spot)| matches!(entry, Entry::Route { path, .. } if excluded.iter().any(|pattern| wildcard::matches(pattern, &shape(&join(&prefix, path)))));
                            let global_prefix =
                                if self.routers.all[router].entries.iter().any(is_excluded) {
                                    ""
                                } else {
                                    &global_prefix
                                };
                            for start in
                                self.version_prefixes(package, [own, version.clone()], spot)
                            {
                                self.mount(
                                    server,
                                    join(&join(global_prefix, &start), &prefix),
                                    router,
                                    spot,
                                );
                            }
                        }
                    }
                }
            }
        }
    }

    /// The modules that are a root or that something imports. `None` if that may be any of them.
    fn imported_modules(&mut self) -> Option<HashSet<usize>> {
        let mut named = Some(self.routers.nest.roots.clone()).filter(|roots| !roots.is_empty())?;
        let lists = self
            .objects
            .iter()
            .filter_map(|object| object.fields.get("imports"));
        named.extend(lists.map(|(list, _)| list.clone()));
        let mut modules = HashSet::new();
        for _ in 0..MAX_IMPORTS {
            let Some(one) = named.pop() else {
                return Some(modules);
            };
            match self.force(&one) {
                Value::Class(class) => drop(modules.insert(class)),
                list if self.is_list(&list) => named.extend(self.items(&list)),
                table @ Value::Object(_) => {
                    named.extend(["module", "imports"].map(|key| self.option(&table, key)))
                }
                Value::External(external) if external.path.ends_with(".forwardRef()") => {
                    let given = external.calls.last()?;
                    named.push(self.call(&given.get(0), Arguments::at(given.spot, Vec::new())));
                }
                Value::External(_) | Value::Nothing => {}
                _ => return None,
            }
        }
        None
    }

    /// The paths that do not get the global prefix, with `*` for any ending.
    fn excluded_paths(&mut self, options: &Value<'a>, spot: Spot) -> Vec<String> {
        let excluded = self.option(options, "exclude");
        let mut patterns = Vec::new();
        for one in self.one_or_many(&excluded) {
            let path = if matches!(one, Value::Object(_)) {
                self.option(&one, "path")
            } else {
                one
            };
            for (path, _) in self.paths(&path, spot) {
                let is_open = path.contains('*');
                patterns.push(if is_open {
                    shape(&path).trim_end_matches("{}").to_owned() + "*"
                } else {
                    shape(&path)
                });
            }
        }
        patterns
    }

    /// As in `static register() { return { controllers: [A] } }`.
    fn is_in_dynamic_module(&self, class: usize) -> bool {
        let lists =
            self.objects
                .iter()
                .filter_map(|object| match object.fields.get("controllers") {
                    Some((Value::Object(list), _)) => Some(&self.objects[*list].items),
                    _ => None,
                });
        lists
            .flatten()
            .any(|item| matches!(item, Value::Class(other) if *other == class))
    }
}

fn shape(pattern: &str) -> String {
    crate::served::shape(&normalize(pattern).concat())
}
