//! The value of each kind of expression.

use std::rc::Rc;

use super::Linker;
use super::value::{Arguments, Object, Piece, ScopeId, Value};
use crate::ir::{Call, Expr};

/// A loop over a longer list is run for so many of its items, and once for an unknown one.
const MAX_ITEMS: usize = 500;
/// For all of a project. Large ones take under a tenth of this.
const MAX_STEPS: usize = 20_000_000;

impl<'a> Linker<'a> {
    pub(super) fn eval(&mut self, expr: &'a Expr, scope: ScopeId) -> Value<'a> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            self.exhausted_in.get_or_insert(self.scopes[scope].file);
            return Value::Unknown;
        }
        match expr {
            Expr::Unknown => Value::Unknown,
            Expr::Nothing => Value::Nothing,
            Expr::Literal(text) => Value::Literal(text),
            Expr::Text(text, at) => Value::text(text, self.spot(scope, *at)),
            Expr::Join(parts) => {
                let parts = Vec::from_iter(
                    parts
                        .iter()
                        .map(|part| (part.last_name(), self.eval(part, scope))),
                );
                self.join(parts)
            }
            Expr::Name(name) => self.look_up(name, scope),
            Expr::Member(object, name, at) => {
                let object = self.eval(object, scope);
                self.member(&object, name, self.spot(scope, *at))
            }
            Expr::Index(object, key, at) => {
                let (object, key) = (self.eval(object, scope), self.eval(key, scope));
                self.index(&object, &key, self.spot(scope, *at))
            }
            Expr::Call(call) => self.eval_call(call, scope),
            Expr::List(items) => {
                let items = self.eval_items(items.iter(), scope);
                self.new_list(items)
            }
            Expr::Table(entries) => self.eval_table(entries, scope),
            Expr::Function(function) => self.define_function(function, scope, None),
            Expr::Class(class) => self.define_class(class, scope),
            Expr::Construct(class, fields) => {
                let (class, fields) = (self.eval(class, scope), self.eval(fields, scope));
                self.construct(&class, fields)
            }
            Expr::Import(name) => self.import(name, self.scopes[scope].file),
            Expr::Fallback(first, second) => self.eval_fallback(first, second, scope),
            Expr::Asserted(inner) => {
                let value = self.eval(inner, scope);
                self.note_asserted(&value);
                value
            }
            Expr::If(parts) => self.eval_if(parts, scope),
            Expr::Declare(name, value) => {
                let value = self.eval(value, scope);
                self.scopes[scope].names.insert(name, value.clone());
                value
            }
            Expr::Assign(target, value) => {
                let value = self.eval(value, scope);
                self.assign(target, value.clone(), scope);
                value
            }
            Expr::Export(name, value, at) => {
                let value = self.eval(value, scope);
                self.export(name, value, self.spot(scope, *at));
                Value::Unknown
            }
            Expr::ExportAll(module) => {
                let module = self.eval(module, scope);
                self.export_all(module, self.scopes[scope].file);
                Value::Unknown
            }
            Expr::Return(value) => {
                let value = self.eval(value, scope);
                self.returned
                    .last_mut()
                    .into_iter()
                    .for_each(|returned| returned.push(value.clone()));
                Value::Unknown
            }
            Expr::Other(parts) | Expr::Sequence(parts) => self.eval_each(parts, scope),
            Expr::Block(parts) => {
                let inner = self.inner_scope(scope);
                self.eval_each(parts, inner)
            }
            Expr::Spread(inner) | Expr::Lacks(inner) | Expr::Throw(inner) => {
                self.eval_each(std::slice::from_ref(inner), scope)
            }
            Expr::Maybe(inner) => self.eval_branch(inner, scope),
            Expr::Unparsed(body) => {
                self.eval(self.sources.body(self.scopes[scope].file, body), scope)
            }
            Expr::For(name, parts) => {
                let list = self.eval(&parts[0], scope);
                for item in self.items_to_visit(&list) {
                    self.scopes[scope].names.insert(name, item);
                    self.eval(&parts[1], scope);
                }
                Value::Unknown
            }
        }
    }

    pub(super) fn eval_each(&mut self, parts: &'a [Expr], scope: ScopeId) -> Value<'a> {
        let branches = self.branches;
        for part in parts {
            self.eval(part, scope);
            // What follows an early return runs only if that was not taken.
            if matches!(part, Expr::If(parts) if ends_in(&parts[1], &|last| matches!(last, Expr::Return(_))))
            {
                self.branches += 1;
            }
        }
        self.branches = branches;
        Value::Unknown
    }

    fn eval_branch(&mut self, expr: &'a Expr, scope: ScopeId) -> Value<'a> {
        self.branches += 1;
        let value = self.eval(expr, scope);
        self.branches -= 1;
        value
    }

    pub(super) fn items_to_visit(&mut self, list: &Value<'a>) -> Vec<Value<'a>> {
        let mut items = self.items(list);
        let is_whole = matches!(list, Value::Object(id) if self.objects[*id].is_whole);
        if (items.is_empty() && !is_whole) || items.len() > MAX_ITEMS {
            items.truncate(MAX_ITEMS);
            items.push(Value::Unknown);
        }
        items
    }

    fn eval_items(
        &mut self,
        written: impl Iterator<Item = &'a Expr>,
        scope: ScopeId,
    ) -> Vec<Value<'a>> {
        let mut items = Vec::new();
        for item in written {
            match item {
                Expr::Spread(list) => {
                    let list = self.eval(list, scope);
                    items.extend(self.items(&list));
                }
                _ => items.push(self.eval(item, scope)),
            }
        }
        items
    }

    fn eval_table(&mut self, entries: &'a [(Option<Expr>, Expr)], scope: ScopeId) -> Value<'a> {
        let mut table = Object::default();
        for (key, value) in entries {
            let key = key.as_ref().map(|key| self.eval(key, scope));
            let value = self.eval(value, scope);
            match (key.map(|key| self.constant_at(&key)), &value) {
                (Some(Some((key, spot))), _) => {
                    drop(table.fields.insert(key.into(), (value, spot)))
                }
                (None, Value::Object(other)) => {
                    table.fields.extend(self.objects[*other].fields.clone());
                    table.is_open |= self.objects[*other].is_open;
                }
                (None, Value::Nothing) => {}
                (None, _) | (Some(None), _) => table.is_open = true,
            }
        }
        let table = self.new_object(table);
        self.note_table(&table);
        table
    }

    fn eval_call(&mut self, call: &'a Call, scope: ScopeId) -> Value<'a> {
        let spot = self.spot(scope, call.at);
        let (callee, method): (_, Option<Rc<str>>) = match &call.callee {
            Expr::Member(object, name, _) => (self.eval(object, scope), Some(name.as_str().into())),
            Expr::Index(object, key, _) if !matches!(**key, Expr::Literal(_)) => {
                let (object, key) = (self.eval(object, scope), self.eval(key, scope));
                (object, Some(self.constant(&key).unwrap_or_default().into()))
            }
            other => (self.eval(other, scope), None),
        };
        let unnamed = call.arguments.iter().filter(|(name, _)| name.is_none());
        let mut arguments = Arguments::at(
            spot,
            self.eval_items(unnamed.map(|(_, value)| value), scope),
        );
        for (name, value) in &call.arguments {
            if let Some(name) = name {
                arguments.named.push((name, self.eval(value, scope)));
            }
        }
        let result = match &method {
            Some(name) => self.call_method(&callee, name, arguments.clone()),
            None => self.call(&callee, arguments.clone()),
        };
        if matches!(result, Value::Unknown | Value::External(_)) {
            self.note_unknown_call(&call.callee, &arguments);
            self.note_request_by_name(&call.callee, &arguments);
        }
        self.wrapped_router(&result, &arguments).unwrap_or(result)
    }

    fn eval_fallback(&mut self, first: &'a Expr, second: &'a Expr, scope: ScopeId) -> Value<'a> {
        let value = self.eval(first, scope);
        let fallback = self.eval_branch(second, scope);
        match &value {
            Value::Nothing => fallback,
            Value::Text(pieces) => match &pieces[..] {
                [Piece::Variable(read, _)] => self.with_default(*read, fallback),
                [Piece::Known(text, _)] if text.is_empty() => fallback,
                _ => value,
            },
            Value::Unknown if matches!(fallback, Value::Router(_)) => fallback,
            _ => value,
        }
    }

    fn eval_if(&mut self, [test, then, otherwise]: &'a [Expr; 3], scope: ScopeId) -> Value<'a> {
        let reads_before = self.variables.count();
        let may_be_fatal = ends_in(then, &is_fatal);
        // The absence of any one of `lacking` is enough for the test to hold.
        let (tested, lacking) = match test {
            Expr::Lacks(inner) => match self.eval(inner, scope) {
                list if inner.last_name() == "all" && self.is_list(&list) => {
                    (list.clone(), self.items(&list))
                }
                value => (value.clone(), vec![value]),
            },
            Expr::Fallback(..) if may_be_fatal => (Value::Unknown, self.eval_lacking(test, scope)),
            _ => (self.eval(test, scope), Vec::new()),
        };
        let is_negated = matches!(test, Expr::Lacks(_));
        if !may_be_fatal {
            self.note_tested(&tested, reads_before);
        }
        // Only a call says what its arguments are. Any other constant may be changed elsewhere.
        let truth = match tested {
            Value::Nothing | Value::Literal("false") if self.returned.len() > 1 => Some(is_negated),
            Value::Literal("true") if self.returned.len() > 1 => Some(!is_negated),
            _ => None,
        };
        let is_parameter = matches!(test, Expr::Name(name) if self.is_parameter(name, scope))
            || matches!(test, Expr::Lacks(inner) if matches!(&**inner, Expr::Name(name) if self.is_parameter(name, scope)));
        match truth.filter(|_| is_parameter) {
            Some(true) => self.eval(then, scope),
            Some(false) => self.eval(otherwise, scope),
            None => {
                let returned = |linker: &Self| {
                    linker
                        .returned
                        .last()
                        .into_iter()
                        .flatten()
                        .filter(|value| !matches!(value, Value::Nothing))
                        .count()
                };
                let returned_before = returned(self);
                let if_so = self.eval_branch(then, scope);
                // It may return a default before it gets to fail.
                if may_be_fatal && returned(self) == returned_before {
                    lacking.iter().for_each(|value| self.require(value));
                }
                let if_not = self.eval_branch(otherwise, scope);
                self.one_of(vec![if_so, if_not])
            }
        }
    }

    /// The values whose absence is enough for a test such as `!a || !b` to hold.
    fn eval_lacking(&mut self, test: &'a Expr, scope: ScopeId) -> Vec<Value<'a>> {
        match test {
            Expr::Fallback(first, second) => [
                self.eval_lacking(first, scope),
                self.eval_lacking(second, scope),
            ]
            .concat(),
            Expr::Lacks(inner) => vec![self.eval(inner, scope)],
            other => {
                self.eval(other, scope);
                Vec::new()
            }
        }
    }

    fn is_parameter(&self, name: &str, scope: ScopeId) -> bool {
        self.scope_of(name, scope).is_some_and(|found| {
            self.scopes[found]
                .names
                .contains_key(super::functions::PARAMETERS_MARK)
        })
    }

    fn scope_of(&self, name: &str, scope: ScopeId) -> Option<ScopeId> {
        let mut outwards = std::iter::successors(Some(scope), |scope| self.scopes[*scope].parent);
        outwards.find(|scope| self.scopes[*scope].names.contains_key(name))
    }

    pub(super) fn look_up(&mut self, name: &str, scope: ScopeId) -> Value<'a> {
        match self.scope_of(name, scope) {
            Some(found) => self.scopes[found].names[name].clone(),
            None => self.global(name, self.scopes[scope].file),
        }
    }

    fn assign(&mut self, target: &'a Expr, value: Value<'a>, scope: ScopeId) {
        match target {
            Expr::Name(name) => {
                let found = self.scope_of(name, scope).unwrap_or(scope);
                let is_certain = self.scopes[found].branches >= self.branches;
                let value = match self.scopes[found].names.get(name.as_str()) {
                    Some(old) if !is_certain => self.one_of(vec![old.clone(), value]),
                    _ => value,
                };
                self.scopes[found].names.insert(name, value);
            }
            Expr::Member(object, name, at) => {
                let object = self.eval(object, scope);
                self.set_member(&object, name, value, self.spot(scope, *at));
            }
            Expr::Index(object, key, at) => {
                let (object, key) = (self.eval(object, scope), self.eval(key, scope));
                if let Some(key) = self.constant(&key) {
                    self.set_member(&object, &key, value, self.spot(scope, *at));
                }
            }
            _ => {}
        }
    }
}

fn ends_in(block: &Expr, is_it: &dyn Fn(&Expr) -> bool) -> bool {
    match block {
        Expr::Block(parts) | Expr::Sequence(parts) => {
            parts.last().is_some_and(|last| ends_in(last, is_it))
        }
        last => is_it(last),
    }
}

fn is_fatal(statement: &Expr) -> bool {
    const ENDINGS: [&str; 6] = ["exit", "Exit", "panic", "Fatal", "Fatalf", "Fatalln"];
    matches!(statement, Expr::Throw(_))
        || matches!(statement, Expr::Call(call) if ENDINGS.contains(&call.callee.last_name()))
}
