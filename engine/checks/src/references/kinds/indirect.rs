//! How a variable or a flag can go on working once the code no longer spells it out.

use truth_model::words;
use truth_observe::ask_all;
use truth_observe::search::{Search, Term};
use truth_syntax::paths;

use crate::references::look::Look;
use crate::references::target::Citing;
use crate::references::{MemoryKind, Reference};

/// A file with one of these in its name may make flags of its keys.
const FLAG_FILE_WORDS: &[&str] = &["cli", "args", "flags"];

/// Why it may still work, if it may.
pub fn how_it_may_work(reference: &Reference, citing: Citing) -> Look<Option<&'static str>> {
    let files_with = |name: String| {
        let search = Search {
            term: Term::use_of(name),
            scope: reference.scope.clone(),
            exhaustive: reference.kind == MemoryKind::Flag,
        };
        Look::Ok(&citing.today.context.files.searches.get(&search)?.proofs)
    };
    let name = reference.term().word().to_owned();
    if reference.kind == MemoryKind::Flag {
        let is_for_flags = |file: &str| {
            let words = words::in_name(paths::file_name(file));
            words
                .iter()
                .any(|word| FLAG_FILE_WORDS.contains(&word.as_str()))
        };
        let keys = files_with(format!("{}: {{", name.trim_start_matches('-')))?;
        let is_key = keys.iter().any(|place| is_for_flags(&place.file));
        return Ok(is_key.then_some("a table of options has a key of this name"));
    }
    if name.contains(char::is_lowercase) {
        return Ok(None);
    }
    if !citing.is_about_project() && name.ends_with("_API_KEY") {
        return Ok(Some("a service's own library may read its key"));
    }
    let as_field = Search {
        term: Term::Symbol {
            name: name.to_lowercase() + ":",
            owner: Some("BaseSettings".to_owned()),
            defined: false,
        },
        scope: reference.scope.clone(),
        exhaustive: false,
    };
    let as_field = citing.today.context.files.searches.get(&as_field);
    // Libraries for settings fill a field `max_items` from the variable `SHOP_MAX_ITEMS`.
    let has_any = |names: [String; 2]| {
        Look::Ok(
            ask_all(names.into_iter().map(files_with))?
                .iter()
                .any(|files| !files.is_empty()),
        )
    };
    let is_read_so = |(prefix, field): (&str, &str)| {
        let has_field = has_any([field.to_lowercase(), format!("\"{field}\"")]);
        Look::Ok(has_any([format!("\"{prefix}\""), format!("\"{prefix}_\"")])? && has_field?)
    };
    let splits = name
        .match_indices('_')
        .map(|(end, _)| (&name[..end], &name[end + 1..]));
    let answers = ask_all(
        splits
            .filter(|(_, field)| field.contains('_'))
            .map(is_read_so),
    )?;
    if !as_field?.proofs.is_empty() {
        return Ok(Some("a class of settings has a field of this name"));
    }
    Ok(answers
        .contains(&true)
        .then_some("the code has a setting of this name without its prefix"))
}
