//! Where the new keys of a table go, for each way that TOML has to write a table.

use toml_edit::{Document, InlineTable, Item, Table, Value};

use super::render::dotted_key;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum InsertionPoint {
    /// Right after the `{` of an inline table.
    InsideBraces { offset: usize, is_empty: bool },
    /// On new lines after the line that holds this offset.
    AfterLine { offset: usize },
    /// At the top of a file that has no top-level key yet.
    StartOfFile,
    /// Under this new header at the end of the file.
    NewTable { header: String },
}

#[derive(Debug)]
pub struct Destination {
    pub place: InsertionPoint,
    /// How many steps of a key's path the enclosing header or braces already stand for. The other
    /// steps are written as a dotted key.
    pub implied_steps: usize,
}

/// Returns `None` if a step of the path is a value that is not a table.
pub fn destination(document: &Document<String>, table_path: &[&str]) -> Option<Destination> {
    let mut item = Some(document.as_item());
    let mut implied_steps = 0;
    let mut enclosing_braces = None;
    for (index, step) in table_path.iter().enumerate() {
        item = item.and_then(|parent| parent.as_table_like()?.get(step));
        match item {
            None => break,
            Some(Item::Table(table)) if table.is_dotted() => {}
            Some(Item::Table(_)) => implied_steps = index + 1,
            Some(Item::Value(Value::InlineTable(table))) if table.is_dotted() => {}
            Some(Item::Value(Value::InlineTable(table))) => {
                implied_steps = index + 1;
                enclosing_braces = Some(table);
            }
            Some(_) => return None,
        }
    }
    let place = match (enclosing_braces, item.and_then(Item::as_table)) {
        // Nothing outside an inline table may add to it.
        (Some(table), _) => inside_braces(table)?,
        (None, Some(root)) if table_path.is_empty() => {
            after_last_value(root).unwrap_or(InsertionPoint::StartOfFile)
        }
        (None, Some(table)) if table.is_dotted() || !table.is_implicit() => {
            after_last_value(table).or_else(|| after_header(table))?
        }
        // The table is missing, or only implied by a header such as `[table.child]`.
        (None, _) => {
            implied_steps = table_path.len();
            let header = dotted_key(table_path);
            InsertionPoint::NewTable { header }
        }
    };
    Some(Destination {
        place,
        implied_steps,
    })
}

fn inside_braces(table: &InlineTable) -> Option<InsertionPoint> {
    Some(InsertionPoint::InsideBraces {
        offset: table.span()?.start + "{".len(),
        is_empty: table.is_empty(),
    })
}

fn after_last_value(table: &Table) -> Option<InsertionPoint> {
    let values = table.get_values();
    let spans = values.iter().filter_map(|(_, value)| value.span());
    let offset = spans.map(|span| span.end).max()?;
    Some(InsertionPoint::AfterLine { offset })
}

fn after_header(table: &Table) -> Option<InsertionPoint> {
    let offset = table.span()?.start;
    Some(InsertionPoint::AfterLine { offset })
}
