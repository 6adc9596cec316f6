//! A list of processes, each with a `name` and what is expected of it.

use std::collections::HashMap;

use truth_checks::claim::Draft;

use super::definition::{Definition, Document, Drafts};
use super::list::ListShape;
use super::reader::Reader;

pub const DEFINITION: Definition = Definition {
    title: "expectations",
    matches_name: |_| false,
    matches_content: |root| SHAPE.has_list_key(root),
    read,
};

const SHAPE: ListShape = ListShape {
    list_keys: &["processes"],
    name_key: "name",
};
/// Each key of an entry, with the claim's key that it becomes.
const KEYS: [(&str, &str); 2] = [("expected_startup", "startup"), ("expected_port", "port")];

fn read(document: Document, reader: &mut Reader) -> Drafts {
    let path = document.path;
    let root = document.into_tree(reader)?;
    let mut drafts = Vec::new();
    let mut times_listed: HashMap<&str, usize> = HashMap::new();
    for process in SHAPE.entries(path, &root, reader)? {
        let mut draft = Draft::new("process", process.name, process.span);
        // One name may be listed twice, as for two ports.
        let times = times_listed.entry(process.name).or_default();
        *times += 1;
        if *times > 1 {
            draft.id.key = format!("{}#{times}", process.name);
        }
        for (entry_key, claim_key) in KEYS {
            if let Some(value) = process.get(entry_key) {
                draft.keys.insert(claim_key.to_owned(), value.clone());
            }
        }
        drafts.push(draft);
    }
    Ok(drafts)
}
