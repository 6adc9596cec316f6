//! A variable that no code spells out, as pydantic makes `SHOP_PAGE_SIZE` of a prefix and a field.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use truth_observe::search::{Bare, Search, SearchResult, SearchScope, Term};

use crate::references::look::{Look, complete};
use crate::references::target::{Fit, Resolution};
use crate::references::view::View;

/// The files that give a class of settings a prefix. Ask for them early, beside the other searches.
pub fn files_with_prefix<'a>(today: &View<'a>) -> Look<&'a SearchResult> {
    let scope = SearchScope {
        extensions: Some(vec!["py".to_owned()]),
        bare: Bare::Named(Vec::new()),
        only_own: true,
        ..SearchScope::all_in(today.context.project.root.clone())
    };
    Ok(today.context.files.searches.get(&Search {
        term: Term::use_of("env_prefix"),
        scope: Arc::new(scope),
        exhaustive: true,
    })?)
}

/// The one of those files that makes this variable, today or at an earlier commit.
pub fn resolve(name: &str, view: &View, today: &View) -> Look<Resolution> {
    let found = files_with_prefix(today)?;
    let texts = view.texts(found.proofs.iter().map(|hit| &hit.file))?;
    match texts
        .iter()
        .find(|(_, text)| field_for(name, text).is_some())
    {
        Some((file, _)) => Ok(Resolution::at(*file, Fit::Exact)),
        None => complete(Resolution::Missing, found.cut_short.as_ref()),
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
        let prefix = PREFIX.captures(class)?[1].to_uppercase();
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
