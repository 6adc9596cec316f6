//! The resources of a goss file, and of the files that it includes.

use std::path::{Path, PathBuf};

use truth_model::source_map::Quote;
use truth_model::span::Span;
use truth_model::words;
use truth_syntax::document::{Node, REPEAT_MARK, Repeated, parse_yaml_with_tags};
use truth_syntax::glob::FileGlob;

use super::super::reader::{Problem, Reader};
use super::template;

const INCLUDES: &str = "gossfile";

/// One resource.
pub struct Written {
    pub section: String,
    pub key: String,
    pub node: Node,
    /// Only its place is known.
    pub is_templated: bool,
}

pub fn resources(path: &Path, reader: &mut Reader) -> Result<Vec<Written>, Problem> {
    let mut walk = Walk::default();
    walk.add(path, reader)?;
    let mut latest = indexmap::IndexMap::new();
    for (index, mut written) in walk.resources.into_iter().enumerate() {
        // What one file has twice is checked twice.
        let is_repeated =
            written.key.ends_with(REPEAT_MARK) || written.section.ends_with(REPEAT_MARK);
        let own_number = (written.is_templated || is_repeated).then_some(index);
        written.key.retain(|char| char != REPEAT_MARK);
        written.section.retain(|char| char != REPEAT_MARK);
        if let Some(earlier) = latest.insert(
            (written.section.clone(), written.key.clone(), own_number),
            written,
        ) {
            let text = truth_model::secret::mask_command(&earlier.key);
            reader.notes.leave_out(
                text,
                earlier.node.span,
                "a goss file that is read later has it too",
            );
        }
    }
    Ok(latest.into_values().collect())
}

#[derive(Default)]
struct Walk {
    resources: Vec<Written>,
    /// The files that lead to the one being read.
    includers: Vec<PathBuf>,
    /// A file that is included twice is read once.
    read: Vec<PathBuf>,
}

impl Walk {
    fn add(&mut self, path: &Path, reader: &mut Reader) -> Result<(), Problem> {
        let project = reader.project;
        let real_path = project.workspace.real_path(path);
        if let Some(cycle) = words::cycle(&self.includers, &real_path, |path| project.name(path)) {
            return Err(reader.problem(
                path,
                Span::NOWHERE,
                &format!("the includes form a cycle: {cycle}"),
            ));
        }
        if self.read.contains(&real_path) {
            return Ok(());
        }
        self.read.push(real_path.clone());
        let is_include = |written: &Written| {
            written.section.trim_end_matches(REPEAT_MARK) == INCLUDES && !written.is_templated
        };
        let (mut includes, own): (Vec<_>, Vec<_>) =
            read_file(path, reader)?.into_iter().partition(is_include);
        self.resources.extend(own);

        // goss reads them in this order, and a later file wins.
        includes.sort_by(|a, b| a.key.cmp(&b.key));
        self.includers.push(real_path);
        for include in includes {
            for file in included_files(&include, path, reader)? {
                let named_at = std::mem::replace(&mut reader.named_at, include.node.span);
                self.add(&file, reader)?;
                reader.named_at = named_at;
            }
        }
        self.includers.pop();
        Ok(())
    }
}

fn included_files(
    include: &Written,
    includer: &Path,
    reader: &mut Reader,
) -> Result<Vec<PathBuf>, Problem> {
    let span = include.node.span;
    if include.node.get("skip").and_then(Node::as_bool) == Some(true) {
        reader
            .notes
            .leave_out(&include.key, span, "the goss file skips it");
        return Ok(Vec::new());
    }
    let pattern = include
        .node
        .get("file")
        .and_then(Node::as_str)
        .unwrap_or(include.key.trim_end_matches(REPEAT_MARK));
    let glob = FileGlob::new(includer.parent().unwrap_or(includer), pattern).ok();
    let matches = reader
        .project
        .workspace
        .expand_globs(glob.as_slice())
        .pop()
        .unwrap_or_default();
    for folder in &matches.unlisted {
        reader.notes.could_not_list(folder, reader.project, span);
    }
    if matches.files.is_empty() && matches.unlisted.is_empty() {
        let problem = reader.problem(includer, span, &format!("`{pattern}` matches no file"));
        return Err(Box::new(
            problem.help("correct it: the path is relative to this goss file"),
        ));
    }
    let mut files = matches.files;
    files.sort();
    Ok(files)
}

/// In the order in which they are written.
fn read_file(path: &Path, reader: &mut Reader) -> Result<Vec<Written>, Problem> {
    let text = reader.text(path)?;
    let (root, mut resources) = if text.contains("{{") {
        let source = reader
            .notes
            .sources
            .add(reader.project.name(path), text, Quote::Data);
        let (fixed_text, templated) = template::split(&source.text, source.base);
        match parse_yaml_with_tags(&fixed_text, source.base, Repeated::IsMarked) {
            Ok((root, _tags)) if root.is_null() || root.as_table().is_some() => (root, templated),
            _ => return Ok(vec![template::whole_file(source)]),
        }
    } else {
        let (root, _tags) = reader.parse(path, Repeated::IsMarked)?;
        (root, Vec::new())
    };
    let is_table = |node: &&Node| node.is_null() || node.as_table().is_some();
    if let Some(other) = std::iter::once(&root)
        .chain(root.children())
        .find(|node| !is_table(node))
    {
        return Err(reader.problem(path, other.span, "this is not a table of goss resources"));
    }
    for (section, entries) in root.entries() {
        resources.extend(entries.entries().map(|(key, node)| Written {
            section: section.clone(),
            key: key.clone(),
            node: node.clone(),
            is_templated: false,
        }));
    }
    resources.sort_by_key(|written| written.node.span.start);
    Ok(resources)
}
