//! A variable that no code spells out, as pydantic makes `SHOP_PAGE_SIZE` of a field and any prefix.

use std::sync::{Arc, LazyLock};

use indexmap::IndexSet;
use regex::Regex;
use truth_observe::search::{Bare, Search, SearchResult, SearchScope, Term};
use truth_syntax::text::first_line;

use crate::references::look::{Look, complete};
use crate::references::target::{Fit, Resolution};
use crate::references::view::View;

/// The files with a class of settings. Ask for them early, beside the other searches.
pub fn settings_files<'a>(today: &View<'a>) -> Look<Vec<&'a SearchResult>> {
    let scope = Arc::new(SearchScope {
        extensions: Some(vec!["py".to_owned()]),
        bare: Bare::Named(Vec::new()),
        only_own: true,
        ..SearchScope::all_in(today.context.project.root.clone())
    });
    let search = |word| Search {
        term: Term::use_of(word),
        scope: scope.clone(),
        exhaustive: true,
    };
    Ok(today
        .context
        .files
        .searches
        .get_all(["env_prefix", "BaseSettings"].map(search))?)
}

/// The one of those files that makes this variable, today or at an earlier commit.
pub fn resolve(name: &str, view: &View, today: &View) -> Look<Resolution> {
    let found = settings_files(today)?;
    // Many files have both words.
    let hits = found.iter().flat_map(|found| &found.proofs);
    let texts = view.texts(IndexSet::<&String>::from_iter(hits.map(|hit| &hit.file)))?;
    match texts
        .iter()
        .find(|(_, text)| field_for(name, text).is_some())
    {
        Some((file, _)) => Ok(Resolution::at(*file, Fit::Exact)),
        None => complete(
            Resolution::Missing,
            found.iter().find_map(|found| found.cut_short.as_ref()),
        ),
    }
}

/// The field of a file that gives this variable.
pub fn field_in(name: &str, file: &str, view: &View) -> Look<Option<String>> {
    Ok(view.text(file)?.and_then(|text| field_for(name, text)))
}

fn field_for(name: &str, text: &str) -> Option<String> {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)env_prefix["']?\s*[=:]\s*["'](\w+)"#).expect("the pattern is valid")
    });
    let in_class = |class: &str| {
        let prefix = match PREFIX.captures(class) {
            Some(found) => found[1].to_uppercase(),
            None => first_line(class)
                .contains("BaseSettings)")
                .then(String::new)?,
        };
        let wanted = name.strip_prefix(&prefix)?;
        let mut fields = class
            .lines()
            .filter_map(|line| Some(line.split_once(':')?.0.trim()));
        fields
            .find(|field| field.eq_ignore_ascii_case(wanted))
            .map(str::to_owned)
    };
    text.split("\nclass ").find_map(in_class)
}
