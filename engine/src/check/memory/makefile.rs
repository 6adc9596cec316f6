//! The targets of a Makefile, with the files that it includes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::command::{Invocation, Offer, Offered, Tool, first_file};
use crate::observe::{Observations, Pending};
use crate::paths::{self, FileGlob};
use crate::wildcard;

const MOST_FILES: usize = 256;

/// For `just` too, whose options are alike.
pub fn read_arguments(mut invocation: Invocation, arguments: &[&str]) -> Invocation {
    let mut words = arguments.iter().copied();
    while let Some(word) = words.next() {
        let (option, attached) = word
            .split_once('=')
            .map_or((word, None), |(option, value)| (option, Some(value)));
        let mut value = || attached.or_else(|| words.next()).unwrap_or_default();
        match option {
            "-C" | "--directory" => invocation.folder.push(value()),
            "-f" | "--file" | "--makefile" | "--justfile" => {
                invocation.file = Some(value().to_owned())
            }
            "-I" | "-o" | "-W" | "--working-directory" => drop(value()),
            _ if word.starts_with("-C") => invocation.folder.push(&word[2..]),
            _ if word.starts_with('-') || attached.is_some() || word.parse::<u32>().is_ok() => {}
            _ => {
                invocation.names.push(word.to_owned());
                // What follows a recipe may be its arguments.
                if invocation.tool == Tool::Just {
                    break;
                }
            }
        }
    }
    invocation
}

#[derive(Default)]
struct Makefile {
    variables: HashMap<String, String>,
    targets: IndexSet<String>,
    includes: Vec<String>,
    /// A `$(eval …)` may define anything.
    evaluates: bool,
}

impl Makefile {
    fn read(&mut self, text: &str) {
        let mut in_define = false;
        for line in text
            .replace("\\\r\n", " ")
            .replace("\\\n", " ")
            .lines()
            .filter(|line| !line.starts_with('\t'))
        {
            let line = line.split('#').next().unwrap_or_default().trim();
            let (first, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            in_define = (in_define || first == "define") && first != "endef";
            self.evaluates |= !in_define && line.contains("$(eval");
            match line.find([':', '=']).map(|at| line.split_at(at)) {
                _ if in_define => {}
                _ if ["include", "-include", "sinclude"].contains(&first) => {
                    self.includes
                        .extend(self.expand(rest).split_whitespace().map(str::to_owned));
                }
                Some((name, value)) if value.trim_start_matches(':').starts_with('=') => {
                    let value = self.expand(value.trim_start_matches([':', '=']).trim());
                    let key = name
                        .trim_end_matches(['+', '?', ' '])
                        .rsplit(' ')
                        .next()
                        .unwrap_or_default()
                        .to_owned();
                    let earlier = self
                        .variables
                        .get(&key)
                        .filter(|_| name.ends_with('+'))
                        .cloned()
                        .unwrap_or_default();
                    self.variables
                        .insert(key, format!("{earlier} {value}").trim().to_owned());
                }
                // `.PHONY: name` makes no rule for the name.
                Some((name, _))
                    if name
                        .strip_prefix('.')
                        .is_some_and(|it| it.starts_with(char::is_uppercase)) => {}
                Some(_) => self.targets.extend(rule_targets(&self.expand(line))),
                None => {}
            }
        }
    }

    /// Fills in the plain variables; what needs make itself stays as written.
    fn expand(&self, text: &str) -> String {
        let text = text.replace("${", "$(").replace('}', ")");
        let mut pieces = text.split("$(");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let known = piece
                .split_once(')')
                .and_then(|(name, rest)| Some((self.variables.get(name)?, rest)));
            match known.filter(|(value, _)| expanded.len() + value.len() < 1 << 16) {
                Some((value, rest)) => expanded.extend([value, rest]),
                None => expanded.extend(["$(", piece]),
            }
        }
        expanded
    }
}

/// The words before a rule's colon. `test\:unit` is one name, and an unexpanded `$(…)` becomes the pattern `%`.
fn rule_targets(line: &str) -> Vec<String> {
    let (mut names, mut depth, mut escaped) = (String::new(), 0_u32, false);
    for (at, char) in line.char_indices() {
        match char {
            '(' if depth > 0 || line[..at].ends_with('$') => depth += 1,
            ')' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            // `target: NAME = value` sets a variable for a target, and makes no rule.
            ':' if !escaped
                && line[at..]
                    .split(';')
                    .next()
                    .is_some_and(|rest| rest.contains('=') && !rest.contains('$')) =>
            {
                break;
            }
            ':' if !escaped => return names.split_whitespace().map(str::to_owned).collect(),
            '\\' => {}
            '$' => names.push('%'),
            _ => names.push(char),
        }
        escaped = char == '\\';
    }
    Vec::new()
}

/// What a Makefile can make.
struct Rules {
    offer: Offer,
    /// Its pattern rules and computed targets, as wildcards.
    patterns: Vec<String>,
}

pub fn targets(
    invocation: &Invocation,
    folder: &Path,
    seen: &Observations,
) -> Result<Offered, Pending> {
    let names = invocation
        .file
        .as_deref()
        .map_or(vec!["GNUmakefile", "makefile", "Makefile"], |file| {
            vec![file]
        });
    let (file, text) = match first_file([folder].into_iter(), &names, seen)? {
        Ok(Some(found)) => found,
        other => return Ok(other.map(|_| None)),
    };
    let rules = seen.derived((file.clone(), folder.to_owned()), || {
        rules(file, text, folder, seen).map(Arc::new)
    })?;
    let mut offer = rules.offer.clone();
    let mut unnamed = invocation
        .names
        .iter()
        .filter(|name| !offer.names.contains(*name));
    if unnamed.any(|name| {
        rules
            .patterns
            .iter()
            .any(|pattern| wildcard::matches(pattern, name))
    }) {
        offer
            .open_ended
            .get_or_insert("a pattern rule or a computed target may make it".to_owned());
    }
    Ok(Ok(Some(offer)))
}

/// `folder` is where make runs, from which it looks for what is included.
fn rules(file: PathBuf, text: &str, folder: &Path, seen: &Observations) -> Result<Rules, Pending> {
    let mut makefile = Makefile::default();
    makefile.read(text);
    let (mut read, mut open_ended) = (IndexSet::from([file.clone()]), None);
    while let Some(include) = makefile.includes.pop().filter(|_| read.len() < MOST_FILES) {
        let pattern = include.trim_end_matches(')');
        let Some(glob) = FileGlob::new(folder, pattern)
            .ok()
            .filter(|_| !include.contains('$'))
        else {
            // The files of `$(wildcard …)` follow as words of their own.
            if include != "$(wildcard" {
                open_ended.get_or_insert("the Makefile includes a computed name".to_owned());
            }
            continue;
        };
        let files = &seen.globs.get(&glob)?.files;
        let is_needed = pattern.ends_with(".mk")
            && !paths::is_glob(pattern)
            && !text.contains(&format!("-include {pattern}"));
        if files.is_empty() && is_needed {
            open_ended = Some(format!(
                "the Makefile includes `{pattern}`, which is not there"
            ));
        }
        for path in files
            .iter()
            .filter(|path| read.insert(PathBuf::clone(path)))
        {
            seen.texts
                .get(path)?
                .iter()
                .flatten()
                .for_each(|text| makefile.read(text));
        }
    }
    let by_eval = makefile
        .evaluates
        .then(|| "the Makefile makes rules with `$(eval …)`".to_owned());
    let (patterns, names): (IndexSet<_>, _) = makefile
        .targets
        .into_iter()
        .partition(|target| target.contains('%'));
    Ok(Rules {
        offer: Offer {
            file,
            names: Arc::new(names),
            open_ended: open_ended.or(by_eval),
        },
        patterns: patterns
            .iter()
            .map(|pattern| pattern.replace('%', "*"))
            .collect(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn targets_are_those_that_have_a_rule() {
        let mut makefile = super::Makefile::default();
        makefile.read(concat!(
            "APPS = web \\\n api\nURL := http://x\n.PHONY: gone\n$(APPS): dep\n\techo no: rule\n",
            "test\\:unit lint:: ## a=b\ndefine X\ninner:\nendef\nonly-variable: A = 1\n$(shell ls)-run:\n",
        ));
        assert_eq!(
            Vec::from_iter(makefile.targets),
            ["web", "api", "test:unit", "lint", "%-run"]
        );
    }
}
