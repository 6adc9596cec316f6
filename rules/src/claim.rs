//! `[rule.NAME]` as a kind of claim.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use rhai::{Dynamic, Map};
use serde::Serialize;
use serde_json::json;
use truth_engine::check::process::inventory::{self, ListenerRecord};
use truth_engine::claim::{About, Check, Kind};
use truth_engine::document::{Node, Value};
use truth_engine::finding::Judgement;
use truth_engine::manifest::{Entry, Keys};
use truth_engine::observe::search::is_source;
use truth_engine::observe::{Look, Observations, Pending, all};
use truth_engine::report::Outcome;
use truth_engine::secret::Secret;
use truth_engine::source::Span;
use truth_engine::threads::lock;
use truth_engine::{paths, words};

use crate::bundled;
use crate::functions::LISTS;
use crate::run::Rule;
use crate::script::{Script, Text};
use crate::world::{Files, World, to_dynamic};

/// The scripts compiled so far, by the name of their file; nothing for one whose problems are reported.
type Compiled = Mutex<HashMap<String, Option<Arc<Script>>>>;

const ABOUT: About = About {
    table: "Claims of your own, in rhai. Each has one of `script`, `check` and `use`",
    keys: &[
        ("script", "A .rhai file"),
        ("check", "The script itself, in which `${…}` is rhai's own"),
        (
            "use",
            "The name of a bundled rule; `truth rule list` shows them",
        ),
        ("with", "The script's `params`"),
    ],
};

/// The kind, for one load: it keeps the scripts that it has compiled.
pub fn kind() -> Kind {
    let compiled = Compiled::default();
    let mut kind = Kind::new("rule", &ABOUT, move |keys, entry| {
        read(keys, entry, &compiled)
    });
    (kind.verbatim, kind.last) = (Some("check"), true);
    kind
}

struct RuleClaim {
    rule: Rule,
    folder: PathBuf,
}

fn read(keys: &mut Keys, entry: &mut Entry, compiled: &Compiled) -> Option<RuleClaim> {
    let (file, inline, with) = (
        keys.take::<String>("script"),
        keys.node_of::<String>("check"),
        keys.node("with"),
    );
    let bundled = keys.take::<String>("use");
    if ["script", "check", "use"]
        .iter()
        .filter(|key| keys.has(key))
        .count()
        != 1
    {
        keys.invalid(
            entry.span,
            "a rule takes exactly one of `script`, `check` and `use`",
            "write `script = \"rules/name.rhai\"`",
        );
        return None;
    }
    let (folder, project) = (&entry.scope.folder, &entry.scope.project);
    let files = Files::on_disk(project.root.clone());
    let mut compiled = lock(compiled);
    let text = match (file, bundled) {
        (_, Some(name)) => {
            let help = || words::suggest(name.get(), bundled::ALL.iter().map(|rule| rule.name));
            let rule = bundled::named(name.get()).or_else(|| {
                keys.invalid(
                    name.span,
                    format!("there is no bundled rule `{name}`"),
                    help(),
                );
                None
            })?;
            if let Some(script) = compiled.get(&rule.file()) {
                return claim(script.clone()?, with, keys, entry);
            }
            Text::added(rule.file(), rule.script.to_owned(), folder, entry.sources)
        }
        (Some(file), _) => {
            let path = paths::resolve(folder, file.get());
            let name = project.name(&path);
            if let Some(script) = compiled.get(&name) {
                return claim(script.clone()?, with, keys, entry);
            }
            let help = "the path is relative to this manifest; rhai in the manifest itself goes in `check`";
            Text::file(&path, name, entry.sources)
                .map_err(|why| keys.invalid(file.span, why, help))
                .ok()?
        }
        (None, None) => Text::inline(
            keys.read::<String>("check", inline?)?.into_value(),
            inline?,
            folder,
            entry.sources,
        ),
    };
    if text.text.trim().is_empty() {
        keys.invalid(
            entry.span,
            "the rule's script is empty",
            "end it in a comparison, or call `fail`",
        );
    }
    let name = (!text.is_inline()).then(|| text.name.clone());
    let script = Script::compile(text, &files, &project.folder, entry.sources);
    let script = script
        .map_err(|problems| {
            problems
                .into_iter()
                .for_each(|problem| keys.problem(problem))
        })
        .ok();
    compiled.extend(name.map(|name| (name, script.clone())));
    claim(script?, with, keys, entry)
}

fn claim(
    script: Arc<Script>,
    with: Option<&Node>,
    keys: &mut Keys,
    entry: &Entry,
) -> Option<RuleClaim> {
    let rule = rule(entry.subject.to_string(), script, with, entry.span, keys);
    Some(RuleClaim {
        rule,
        folder: entry.scope.folder.clone(),
    })
}

/// A script with its parameters: `with`, checked against what the script declares and laid over it.
pub fn rule(
    name: String,
    script: Arc<Script>,
    with: Option<&Node>,
    place: Span,
    keys: &mut Keys,
) -> Rule {
    let mut params = script.defaults.clone().unwrap_or_default();
    let mut secrets = Vec::new();
    if let Some(with) = with.filter(|with| with.as_table().is_none()) {
        keys.invalid(
            with.span,
            format!("`with` must be a table, not {}", with.describe()),
            "write `with = { name = \"value\" }`",
        );
    }
    for (key, node) in with.iter().flat_map(|with| with.entries()) {
        keys.read::<serde::de::IgnoredAny>(key, node);
        collect_secrets(node, &mut secrets);
        let value = script
            .defaults
            .as_ref()
            .map_or(Ok(to_dynamic(node)), |declared| fit(key, node, declared));
        match value {
            Ok(value) => drop(params.insert(key.into(), value)),
            Err((message, help)) => keys.invalid(node.span, message, help),
        }
    }
    let is_missing = |(key, value): &(&rhai::Identifier, &Dynamic)| {
        value.is_unit() && with.and_then(|with| with.get(key)).is_none()
    };
    for (key, _) in params.iter().filter(is_missing) {
        keys.invalid(
            place,
            format!("the rule needs the parameter `{key}`"),
            format!("add `with = {{ {key} = … }}`"),
        );
    }
    Rule {
        name,
        script,
        params,
        secrets,
    }
}

/// The value of a parameter, in the type of its default.
fn fit(key: &str, node: &Node, declared: &Map) -> Result<Dynamic, (String, String)> {
    let known = || words::suggest(key, declared.keys().map(|key| key.as_str()));
    let default = declared
        .get(key)
        .ok_or_else(|| (format!("the rule has no parameter `{key}`"), known()))?;
    let value = to_dynamic(node);
    let fitted = match default.type_name() {
        _ if default.is_unit() || default.type_id() == value.type_id() => Some(value),
        "array" if !value.is_map() => Some(Dynamic::from_array(vec![value])),
        "f64" => value.as_int().ok().map(|number| (number as f64).into()),
        "i64" => node.read::<i64>().ok().map(Dynamic::from),
        "bool" => node.read::<bool>().ok().map(Dynamic::from),
        _ => None,
    };
    fitted.ok_or_else(|| {
        (
            format!("the parameter `{key}` cannot be {}", node.describe()),
            format!("give it a value like its default, `{default:?}`"),
        )
    })
}

fn collect_secrets(node: &Node, secrets: &mut Vec<Secret>) {
    if let Value::Hidden(hidden) = &node.value {
        secrets.extend(hidden.value.clone());
    }
    node.children()
        .for_each(|node| collect_secrets(node, secrets));
}

/// The files that the rules of one run share, so that each is read and parsed once.
#[derive(Default)]
struct SharedFiles(Option<Arc<Files>>);

impl Check for RuleClaim {
    fn announce(&self, seen: &mut Observations, _: bool) {
        let root = seen.project.root.clone();
        seen.announce::<SharedFiles>()
            .0
            .get_or_insert_with(|| Arc::new(Files::on_disk(root)));
    }

    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending> {
        let names = LISTS
            .iter()
            .filter_map(|(signature, _)| signature.split('(').next());
        let list = |name| {
            Ok((
                name,
                seen.derived((name, self.folder.clone()), || self.list(name, seen))?,
            ))
        };
        let lists = all(names
            .filter(|name| self.rule.script.mentions(name))
            .map(list))?
        .into_iter()
        .collect();
        let files = seen
            .announced::<SharedFiles>()
            .and_then(|shared| shared.0.clone())
            .unwrap_or_default();
        let world = World {
            files,
            folder: self.folder.clone(),
            environment: None,
            lists,
        };
        Ok(self.rule.run(world, seen.project.folder.clone()))
    }
}

impl RuleClaim {
    fn list(&self, name: &str, seen: &Observations) -> Result<Look<Dynamic>, Pending> {
        let from_root = self.folder.strip_prefix(&seen.project.root);
        let prefix = from_root
            .map(|folder| paths::with_slashes(&folder.join("")))
            .unwrap_or_default();
        let below = |files: &mut dyn Iterator<Item = &String>| {
            list_of(files.filter_map(|file| file.strip_prefix(&prefix)))
        };
        Ok(match name {
            "processes" => inventory::processes(seen)?.map(list_of),
            "listeners" => {
                inventory::listeners(seen)?.map(|listeners| list_of(listeners.iter().map(listener)))
            }
            "claims" => Ok(list_of(seen.outcomes.iter().map(outcome))),
            "tracked_files" => seen
                .tree
                .get(&())?
                .tracked
                .as_ref()
                .map(|files| below(&mut files.iter()))
                .map_err(Clone::clone),
            _ => {
                let tree = seen.tree.get(&())?;
                Ok(below(
                    &mut tree
                        .under(prefix.trim_end_matches('/'))
                        .iter()
                        .filter(|file| is_source(file, tree)),
                ))
            }
        })
    }
}

pub fn list_of(items: impl IntoIterator<Item = impl Serialize>) -> Dynamic {
    Dynamic::from_array(
        items
            .into_iter()
            .filter_map(|item| rhai::serde::to_dynamic(item).ok())
            .collect(),
    )
}

pub fn listener(record: &ListenerRecord) -> serde_json::Value {
    let mut value = json!(record);
    value["public"] = json!(!record.address.is_loopback());
    value
}

fn outcome(outcome: &Outcome) -> serde_json::Value {
    let codes: Vec<_> = outcome
        .findings
        .iter()
        .map(|finding| finding.code)
        .collect();
    let evidence = outcome
        .evidence
        .first()
        .map_or(json!({}), |evidence| evidence.data.clone());
    let Outcome {
        id,
        kind,
        subject,
        status,
        tags,
        ..
    } = outcome;
    json!({
        "id": id, "kind": kind, "subject": subject, "status": status, "tags": tags,
        "codes": codes, "evidence": evidence,
    })
}
