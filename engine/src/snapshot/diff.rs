//! The one comparison behind `diff`, `verify` and `[baseline]`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use super::{Record, Snapshot};
use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
}

/// One difference between two snapshots. A list counts as one value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    pub selector: String,
    pub change: ChangeKind,
    pub before: Option<Value>,
    pub after: Option<Value>,
    /// The kind, then the keys: a key may have dots of its own.
    #[serde(skip)]
    path: Vec<String>,
}

impl std::fmt::Display for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let same_type = self
            .before
            .as_ref()
            .zip(self.after.as_ref())
            .is_none_or(|(a, b)| a.is_string() == b.is_string());
        let show = |value: &Option<Value>| match value {
            None => "(absent)".to_owned(),
            Some(Value::String(text)) if same_type && !text.is_empty() => text.clone(),
            Some(other) => other.to_string(),
        };
        write!(
            f,
            "{}: {} -> {}",
            self.selector,
            show(&self.before),
            show(&self.after)
        )
    }
}

/// What differs. With selectors, only what lies in them or takes them with it. An error means that the two cannot be
/// compared, or that a selector names nothing in `before`.
pub fn diff(
    before: &Snapshot,
    after: &Snapshot,
    protect: &[String],
) -> Result<Vec<Change>, String> {
    fn by_kind(snapshot: &Snapshot) -> BTreeMap<&str, &Record> {
        snapshot
            .evidence
            .iter()
            .map(|record| (record.kind.as_str(), record))
            .collect()
    }
    let (old, new) = (by_kind(before), by_kind(after));
    if old.is_empty() {
        return Err("the baseline holds no evidence".to_owned());
    }
    let protected = protect
        .iter()
        .map(|selector| select(selector, &old))
        .collect::<Result<Vec<_>, _>>()?
        .concat();
    let mut changes = Vec::new();
    for kind in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let (old, new) = (old.get(kind), new.get(kind));
        if old
            .zip(new)
            .is_some_and(|(old, new)| (old.plane, &old.source) != (new.plane, &new.source))
        {
            return Err(format!(
                "`{kind}` has another plane or source than in the baseline, so the two cannot be compared"
            ));
        }
        compare(
            &mut vec![(*kind).to_owned()],
            old.map(|it| &it.data),
            new.map(|it| &it.data),
            &mut changes,
        );
    }
    changes.retain(|it| {
        protect.is_empty()
            || protected
                .iter()
                .any(|path| it.path.starts_with(path) || path.starts_with(&it.path))
    });
    Ok(changes)
}

fn compare(
    path: &mut Vec<String>,
    before: Option<&Value>,
    after: Option<&Value>,
    changes: &mut Vec<Change>,
) {
    let change = match (before, after) {
        (Some(Value::Object(before)), Some(Value::Object(after))) => {
            for key in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
                path.push(key.clone());
                compare(path, before.get(key), after.get(key), changes);
                path.pop();
            }
            return;
        }
        _ if before == after => return,
        (None, _) => ChangeKind::Added,
        (_, None) => ChangeKind::Removed,
        _ => ChangeKind::Changed,
    };
    changes.push(Change {
        selector: path.join("."),
        change,
        before: before.cloned(),
        after: after.cloned(),
        path: path.clone(),
    });
}

/// The paths in the baseline that read as this selector.
fn select(selector: &str, records: &BTreeMap<&str, &Record>) -> Result<Vec<Vec<String>>, String> {
    let mut open: Vec<(Vec<String>, &Value)> = records
        .iter()
        .map(|(kind, it)| (vec![(*kind).to_owned()], &it.data))
        .collect();
    let (mut found, mut near) = (Vec::new(), Vec::new());
    while let Some((path, value)) = open.pop() {
        let name = path.join(".");
        match selector.strip_prefix(&name) {
            Some("") => found.push(path),
            Some(rest) if rest.starts_with('.') => {
                open.extend(
                    value.as_object().into_iter().flatten().map(|(key, inner)| {
                        ([&path[..], std::slice::from_ref(key)].concat(), inner)
                    }),
                );
            }
            _ => near.push(name),
        }
    }
    if found.is_empty() {
        near.sort();
        return Err(format!(
            "the selector `{selector}` names nothing in the baseline; {}",
            words::suggest(selector, near.iter().map(String::as_str))
        ));
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::json;

    use super::*;
    use crate::finding::Plane;

    fn value(random: &mut Rng, depth: u32) -> Value {
        match random.u32(..if depth == 0 { 4 } else { 8 }) {
            0 => Value::Null,
            1 => json!(random.u8(..3)),
            2 => json!(random.bool().to_string()),
            3 => json!([random.u8(..2)]),
            _ => (0..random.usize(1..4))
                .map(|_| {
                    (
                        ["a", "b", "a.b", "c"][random.usize(..4)],
                        value(random, depth - 1),
                    )
                })
                .collect(),
        }
    }

    fn snapshot(random: &mut Rng) -> Snapshot {
        let records = ["x", "x.a", "y"]
            .map(|kind| Record::new(Plane::Live, kind, "test", "test", value(random, 3)));
        Snapshot::new(&Default::default(), records.into())
    }

    fn reversed(value: &Value) -> Value {
        value.as_object().map_or(value.clone(), |fields| {
            fields
                .iter()
                .rev()
                .map(|(key, it)| (key.clone(), reversed(it)))
                .collect()
        })
    }

    /// Goes down to one leaf at random.
    fn leaf<'a>(
        mut value: &'a mut Value,
        path: &mut Vec<String>,
        random: &mut Rng,
    ) -> &'a mut Value {
        while let Some(key) = value
            .as_object()
            .and_then(|fields| random.choice(fields.keys().cloned().collect::<Vec<_>>()))
        {
            value = &mut value[&key];
            path.push(key);
        }
        value
    }

    #[test]
    fn order_is_never_a_change() {
        for seed in 0..300 {
            let before = snapshot(&mut Rng::with_seed(seed));
            let evidence = before
                .evidence
                .iter()
                .rev()
                .map(|it| Record {
                    data: reversed(&it.data),
                    ..it.clone()
                })
                .collect();
            assert_eq!(
                diff(
                    &before,
                    &Snapshot {
                        evidence,
                        ..before.clone()
                    },
                    &[]
                ),
                Ok(Vec::new())
            );
        }
    }

    #[test]
    fn one_changed_leaf_is_reported_once() {
        for mut random in (0..300).map(Rng::with_seed) {
            let before = snapshot(&mut random);
            let mut after = before.clone();
            let record = &mut after.evidence[random.usize(..3)];
            let mut path = vec![record.kind.clone()];
            *leaf(&mut record.data, &mut path, &mut random) = json!("other");
            for protect in [Vec::new(), vec![path.join(".")]] {
                assert_eq!(
                    diff(&before, &after, &protect)
                        .unwrap()
                        .iter()
                        .map(|it| &it.path)
                        .collect::<Vec<_>>(),
                    [&path]
                );
            }
        }
    }

    #[test]
    fn protect_reports_a_subset() {
        for mut random in (0..300).map(Rng::with_seed) {
            let (before, after) = (snapshot(&mut random), snapshot(&mut random));
            let mut path = vec!["y".to_owned()];
            leaf(&mut before.evidence[2].data.clone(), &mut path, &mut random);
            let all = diff(&before, &after, &[]).unwrap();
            assert!(
                diff(&before, &after, &[path.join(".")])
                    .unwrap()
                    .iter()
                    .all(|it| all.contains(it) && it.path[0] == "y")
            );
        }
    }
}
