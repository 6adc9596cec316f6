//! Calls. A function is run again for each call whose arguments could lead to a fact.

use std::rc::Rc;

use truth_syntax::text::whole_matches;

use super::Linker;
use super::value::{Arguments, Closure, Deferred, External, Object, Piece, ScopeId, Spot, Value};
use crate::ir::{Expr, Function, Rest};
use crate::language::Language;

/// A scope with this name in it is that of a function's parameters.
pub const PARAMETERS_MARK: &str = "(parameters)";
const MAX_CALL_DEPTH: usize = 24;
/// A function of so few bytes is run for any constant, as it may only put a path together.
const SMALL_FUNCTION: usize = 400;
const MAX_EXTERNAL_CALLS: usize = 12;
/// A function of such a name, as `loadConfig` is, is taken to be called at the start.
const STARTING_WORDS: [&str; 7] = [
    "app",
    "bootstrap",
    "config",
    "env",
    "init",
    "main",
    "settings",
];
const CONSTRUCTOR: &str = "constructor";

impl<'a> Linker<'a> {
    pub(super) fn define_function(
        &mut self,
        function: &'a Function,
        scope: ScopeId,
        class: Option<usize>,
    ) -> Value<'a> {
        let id = self.closures.len();
        self.closures.push(Closure {
            function,
            scope,
            class,
            made_in: self.running_alone,
            was_called: false,
            is_running: false,
            result: None,
        });
        // One that a call makes may use that call's arguments, as a wrapper's callback does.
        let may_matter =
            self.sources.signs(self.scopes[scope].file).any() || !self.returned.is_empty();
        // A callback that tries again makes itself anew, without end.
        let is_retry =
            std::iter::successors(self.running_alone, |maker| self.closures[*maker].made_in)
                .any(|maker| std::ptr::eq(self.closures[maker].function, function));
        if may_matter && !is_retry {
            let queue = &mut self.uncalled[usize::from(class.is_some())];
            if function.name == "main" {
                queue.push_front(id)
            } else {
                queue.push_back(id)
            }
        }
        for decorator in &function.decorators {
            let decorator = self.eval(decorator, scope);
            self.note_method_decorator(class, function, &decorator);
        }
        Value::Closure(id, None)
    }

    pub(super) fn run_alone(&mut self, id: usize) {
        if !self.closures[id].was_called && !self.is_dead_code(id) && !self.is_idle_handler(id) {
            let name = truth_model::words::in_name(&self.closures[id].function.name);
            self.is_starting = name
                .last()
                .is_some_and(|word| STARTING_WORDS.contains(&word.as_str()))
                && name.len() <= 2
                && self.closures[id].class.is_none();
            self.running_alone = Some(id);
            let receiver = self.closures[id]
                .class
                .map(|class| self.any_instance(class));
            self.run(id, receiver, None);
            (self.is_starting, self.running_alone) = (true, None);
        }
    }

    /// Handlers are most of a Python server's code, and would have all that they use parsed.
    fn is_idle_handler(&self, id: usize) -> bool {
        let Closure {
            function, scope, ..
        } = self.closures[id];
        let (sources, file) = (self.sources, self.scopes[scope].file);
        let is_path = |(_, value): &(_, Expr)| matches!(value, Expr::Text(text, _) if text.is_empty() || text.starts_with('/'));
        let is_route = |decorator: &Expr| matches!(decorator, Expr::Call(call) if call.arguments.iter().any(is_path));
        let code = || {
            sources
                .text(file)
                .get(function.at.start..function.at.end)
                .unwrap_or_default()
        };
        function.decorators.iter().any(is_route)
            && crate::select::is_idle_python(sources.path(file), code())
    }

    /// Only its own package can call a Go function in lower case. So one that is named once adds no routes.
    fn is_dead_code(&self, id: usize) -> bool {
        let Closure {
            function, scope, ..
        } = self.closures[id];
        let (sources, file, name) = (
            self.sources,
            self.scopes[scope].file,
            function.name.as_str(),
        );
        let uses = |file| whole_matches(sources.text(file), name);
        sources.language(file) == Some(Language::Go)
            && sources.signs(file).routes
            && name.starts_with(char::is_lowercase)
            && !matches!(name, "main" | "init")
            // Most are used in their own file, which saves a search of the package.
            && uses(file).nth(1).is_none()
            && self.files_of(&self.module_of(file)).into_iter().flat_map(uses).nth(1).is_none()
    }

    /// With no arguments given, each parameter is any value of its type.
    pub(super) fn run(
        &mut self,
        id: usize,
        receiver: Option<Value<'a>>,
        arguments: Option<Arguments<'a>>,
    ) -> Value<'a> {
        let Closure {
            function,
            scope,
            is_running,
            class,
            ..
        } = self.closures[id];
        if is_running || self.returned.len() > MAX_CALL_DEPTH {
            return Value::Unknown;
        }
        let inner = self.inner_scope(scope);
        self.scopes[inner]
            .names
            .insert(PARAMETERS_MARK, Value::Unknown);
        if let Some(name) = &function.receiver {
            self.scopes[inner]
                .names
                .insert(name, receiver.clone().unwrap_or_default());
        }
        if let Some(base) = class.and_then(|class| self.classes[class].bases.first().cloned())
            && CONSTRUCTOR == function.name
            && let (Value::Class(base), Some(receiver)) = (self.force(&base), receiver)
        {
            let constructor = self.inherited(base, CONSTRUCTOR, &receiver);
            self.scopes[inner]
                .names
                .insert("super", constructor.unwrap_or_default());
        }
        (self.closures[id].was_called, self.closures[id].is_running) = (true, true);
        self.returned.push(Vec::new());
        self.bind_parameters(function, arguments, inner);
        self.eval(&function.body, inner);
        self.closures[id].is_running = false;
        let returned = self.returned.pop().unwrap_or_default();
        self.one_of(returned)
    }

    fn bind_parameters(
        &mut self,
        function: &'a Function,
        arguments: Option<Arguments<'a>>,
        scope: ScopeId,
    ) {
        for (position, parameter) in function.parameters.iter().enumerate() {
            let given = arguments.as_ref().map(|arguments| match parameter.rest {
                Some(Rest::Positional) => self.new_object(Object {
                    items: arguments
                        .positional
                        .iter()
                        .skip(position)
                        .cloned()
                        .collect(),
                    is_list: true,
                    is_whole: true,
                    ..Object::default()
                }),
                Some(Rest::Named) => self.new_object(Object {
                    is_open: true,
                    ..Object::default()
                }),
                None => arguments.get_or_named(position, &parameter.name),
            });
            let value = match (given, &parameter.default, &parameter.declared_type) {
                (Some(Value::Nothing), Some(default), _) => self.eval(default, scope),
                (None | Some(Value::Unknown), _, Some(declared)) => {
                    self.any_of_type(declared, scope)
                }
                (given, ..) => given.unwrap_or_default(),
            };
            self.scopes[scope].names.insert(&parameter.name, value);
        }
    }

    pub(super) fn any_of_type(&mut self, declared: &'a Expr, scope: ScopeId) -> Value<'a> {
        if !matches!(declared, Expr::Name(_) | Expr::Member(..)) {
            return Value::Unknown;
        }
        match self.eval(declared, scope) {
            Value::Class(class) => self.any_instance(class),
            Value::External(external) => {
                self.router_of_type(&external.path, self.scopes[scope].file)
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn call(&mut self, callee: &Value<'a>, arguments: Arguments<'a>) -> Value<'a> {
        match callee {
            Value::Closure(id, receiver) => {
                self.call_closure(*id, receiver.as_deref().cloned(), arguments)
            }
            Value::Class(class) => self.instantiate(*class, arguments),
            Value::External(external) => self.call_external(external, arguments),
            Value::Deferred(_)
                if self.is_resolved(callee) || self.could_lead_to_fact(&arguments) =>
            {
                let callee = self.force(callee);
                self.call(&callee, arguments)
            }
            Value::Deferred(_) => self.defer(Deferred::Call(callee.clone(), arguments)),
            // As in `require("./routes")(app)`.
            Value::Module(module) => match self.member_of_module(module, "default") {
                Value::Module(_) => Value::Unknown,
                function => self.call(&function, arguments),
            },
            Value::RouterMethod(router, name) => self.call_router(*router, name, arguments),
            Value::Router(_) => {
                self.note_served(callee);
                Value::Unknown
            }
            _ => self.call_unknown("", &arguments),
        }
    }

    fn call_closure(
        &mut self,
        id: usize,
        receiver: Option<Value<'a>>,
        arguments: Arguments<'a>,
    ) -> Value<'a> {
        let function = self.closures[id].function;
        let is_small = function.at.end - function.at.start < SMALL_FUNCTION;
        let has_router = receiver
            .as_ref()
            .is_some_and(|receiver| self.holds_router(receiver, 1));
        let has_constant = || {
            arguments
                .all()
                .any(|value| matches!(value, Value::Text(_) | Value::Closure(..)))
        };
        let declares_routes = self
            .sources
            .signs(self.scopes[self.closures[id].scope].file)
            .routes;
        let is_shallow = self.returned.len() < 4;
        if self.could_lead_to_fact(&arguments)
            || (is_shallow && is_small && has_constant())
            || (has_router && !self.closures[id].was_called)
        {
            return self.run(id, receiver, Some(arguments));
        }
        let object = match receiver {
            Some(Value::Object(object)) => Some(object),
            _ => None,
        };
        // What a method gave for one object says nothing of another.
        let known = self.closures[id]
            .result
            .clone()
            .filter(|(of, _)| *of == object);
        match known.map(|(_, result)| result) {
            // Each call of a function that makes a router makes another one.
            Some(result) if self.holds_router(&result, 2) => {
                self.run(id, receiver, Some(arguments))
            }
            Some(result)
                if function.parameters.is_empty()
                    || !matches!(result, Value::Text(_) | Value::Several(_)) =>
            {
                result
            }
            Some(_) => Value::Unknown,
            None => {
                let knows_arguments = declares_routes || function.parameters.is_empty();
                let result = self.run(id, receiver, knows_arguments.then_some(arguments));
                self.closures[id].result = Some((object, result.clone()));
                result
            }
        }
    }

    /// Whether one is a router, a path or the name of a variable.
    fn could_lead_to_fact(&self, arguments: &Arguments) -> bool {
        arguments
            .all()
            .any(|value| self.holds_router(value, 2) || self.holds_path_or_name(value, 1))
    }

    pub(super) fn holds_path_or_name(&self, value: &Value, depth: usize) -> bool {
        let is_name = |text: &str| {
            text.len() > 2
                && text
                    .bytes()
                    .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        };
        let is_path = |text: &str| {
            // Go's own router takes `POST /cart`.
            let text = text
                .split_once(' ')
                .filter(|(method, _)| is_name(method))
                .map_or(text, |(_, path)| path);
            text.contains('/')
                && !text.contains([' ', '\n'])
                && !text.contains("://")
                && !text.starts_with("application/")
        };
        match value {
            Value::Text(pieces) => pieces.iter().any(
                |piece| matches!(piece, Piece::Known(text, _) if is_path(text) || is_name(text)),
            ),
            Value::Several(choices) => choices
                .iter()
                .any(|choice| self.holds_path_or_name(choice, depth)),
            Value::Object(id) if depth > 0 => {
                let fields = &self.objects[*id].fields;
                ["url", "path", "endpoint", "prefix"]
                    .iter()
                    .filter_map(|key| fields.get(*key))
                    .any(|(value, _)| self.holds_path_or_name(value, 0))
            }
            Value::External(external) => super::variables::is_environment(&external.path),
            _ => false,
        }
    }

    pub(super) fn call_method(
        &mut self,
        object: &Value<'a>,
        name: &str,
        arguments: Arguments<'a>,
    ) -> Value<'a> {
        // Only JavaScript's calls are read, and a route's path has a slash or is empty.
        let is_script = self.sources.language(arguments.spot.file) == Some(Language::JavaScript);
        let may_be_path = |value: Value| match value {
            Value::Text(pieces) => {
                is_script || !matches!(&pieces[..], [Piece::Known(text, _)] if !text.is_empty())
            }
            other => matches!(other, Value::Deferred(_)),
        };
        let is_needed = self.is_resolved(object)
            || self.could_lead_to_fact(&arguments)
            || super::calls::method_named(name).is_some_and(|_| may_be_path(arguments.get(0)));
        let object = if is_needed {
            self.force(object)
        } else {
            object.clone()
        };
        match (&object, name) {
            (Value::Router(router), _) => return self.call_router(*router, name, arguments),
            (Value::Text(_), _) => return self.call_text_method(&object, name, &arguments),
            (Value::Several(choices), "toString" | "trim" | "replace")
                if matches!(choices[0], Value::Text(_)) =>
            {
                return object;
            }
            (Value::Closure(..), "bind") => return object,
            (Value::Object(id), "push" | "add" | "append" | "extend" | "insert")
                if self.is_list(&object) =>
            {
                let items = Vec::from_iter(
                    arguments
                        .positional
                        .iter()
                        .flat_map(|value| self.one_or_many(value)),
                );
                self.objects[*id].items.extend(items);
                return Value::Unknown;
            }
            (Value::Object(_), "forEach" | "map") if self.is_list(&object) => {
                let items = self.items_to_visit(&object);
                let results = items
                    .into_iter()
                    .map(|item| {
                        self.call(&arguments.get(0), Arguments::at(arguments.spot, vec![item]))
                    })
                    .collect();
                return self.new_list(results);
            }
            _ => {}
        }
        match self.member(&object, name, arguments.spot) {
            Value::Unknown | Value::Nothing => match self.embedded_with(&object, name) {
                Some(embedded) => self.call_method(&embedded, name, arguments),
                None => self.call_unknown(name, &arguments),
            },
            method => self.call(&method, arguments),
        }
    }

    /// The embedded field of a Go struct that has this method.
    fn embedded_with(&mut self, object: &Value<'a>, name: &str) -> Option<Value<'a>> {
        let Value::Object(id) = object else {
            return None;
        };
        let fields = &self.classes[self.objects[*id].class?].written.fields;
        fields
            .iter()
            .filter(|field| field.is_embedded)
            .find_map(
                |field| match self.member(object, &field.name, Spot::default()) {
                    router @ Value::Router(_) => Some(router),
                    inner => matches!(
                        self.member(&inner, name, Spot::default()),
                        Value::Closure(..)
                    )
                    .then_some(inner),
                },
            )
    }

    /// If a router is handed to a method of an unknown object, the only method of that name gets it.
    fn call_unknown(&mut self, name: &str, arguments: &Arguments<'a>) -> Value<'a> {
        self.note_request_by_table(name, arguments);
        self.note_nest_setting(name, arguments);
        if !name.is_empty()
            && arguments
                .all()
                .any(|value| matches!(value, Value::Router(_)))
        {
            let owners = (0..self.classes.len())
                .filter(|class| self.classes[*class].members.contains_key(name));
            match Vec::from_iter(owners)[..] {
                [class] => {
                    let instance = self.any_instance(class);
                    let method = self.member(&instance, name, arguments.spot);
                    return self.call(&method, arguments.clone());
                }
                [] => self.note_handed_to_plugin(name, arguments),
                _ => {}
            }
        }
        arguments.all().for_each(|value| self.note_served(value));
        Value::Unknown
    }

    fn call_external(
        &mut self,
        external: &Rc<External<'a>>,
        arguments: Arguments<'a>,
    ) -> Value<'a> {
        let path = external.path.as_str();
        if let Some(value) = self
            .call_of_language(path, &arguments)
            .or_else(|| self.call_of_framework(external, &arguments))
            .or_else(|| self.call_of_environment(external, &arguments))
        {
            return value;
        }
        self.note_request(external, &arguments);
        arguments.all().for_each(|value| self.note_served(value));
        let mut calls = external.calls.clone();
        calls.drain(..calls.len().saturating_sub(MAX_EXTERNAL_CALLS));
        calls.push(arguments);
        Value::External(
            External {
                path: format!("{path}()"),
                calls,
            }
            .into(),
        )
    }
}
