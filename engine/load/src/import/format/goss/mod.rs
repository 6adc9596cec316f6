//! goss files: each resource becomes a claim of the kind that fits, or one that is undecided.

mod entry;
mod files;
mod http;
mod matchers;
mod resources;
mod template;

use std::sync::Arc;

use truth_checks::claim::{Check, Context, Draft};
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::judgement::Judgement;
use truth_model::span::Span;
use truth_model::{secret, words};
use truth_observe::Pending;
use truth_syntax::document::Node;

use self::entry::ResourceReader;
use self::files::Written;
use super::definition::{Definition, Document, Drafts};
use super::reader::Reader;
use crate::sections::IMPORT;

#[rustfmt::skip]
const SECTIONS: &[&str] = &[
    "file", "port", "process", "service", "package", "user", "group", "mount", "kernel-param", "dns", "addr", "http",
    "command", "interface", "matching", "registry", "gossfile",
];

pub const DEFINITION: Definition = Definition {
    title: "goss",
    matches_name: |name_parts| match name_parts {
        [words @ .., "yaml" | "yml" | "json"] => words
            .iter()
            .any(|part| part.split(['-', '_']).any(|word| word == "goss")),
        _ => false,
    },
    matches_content: |root| {
        let is_section = |(name, node): (&String, &Node)| {
            SECTIONS.contains(&name.as_str())
                && node.children().all(|entry| entry.as_table().is_some())
        };
        root.entries().next().is_some() && root.entries().all(is_section)
    },
    read,
};

fn read(document: Document, reader: &mut Reader) -> Drafts {
    let resources = files::resources(document.path, reader)?;
    let mut drafts: Vec<Draft> = resources
        .iter()
        .map(|written| draft(written, reader))
        .collect();
    // Masking or a template can give two resources one id.
    let mut times_seen = std::collections::HashMap::new();
    for draft in &mut drafts {
        let times = times_seen.entry(draft.id.clone()).or_insert(0);
        *times += 1;
        if *times > 1 {
            draft.id.key = format!("{}#{times}", draft.id.key);
        }
    }
    Ok(drafts)
}

fn draft(written: &Written, reader: &Reader) -> Draft {
    let Written {
        section,
        key,
        node,
        is_templated,
    } = written;
    let mut entry = ResourceReader::new(key, node);
    let translated = match is_templated {
        true => Err(Unsupported::new(
            "a template decides it, and truth runs none",
            "import what `goss render` prints",
        )),
        false => resources::translate(section, &mut entry, reader.project),
    };
    let shown_key = secret::mask_command(key);
    let title = format!("{section} `{shown_key}`");
    let (mut draft, check, undecided) = match translated {
        Ok(claim) => {
            let mut draft = Draft::new(claim.kind, claim.key, node.span);
            draft.subject = Node::text(claim.subject, node.span);
            let parts = entry.unsupported().into_iter();
            let undecided = parts.map(|(name, span, why)| {
                why.finding(&format!("`{name}` of the {title}"), span)
                    .about(name)
            });
            (draft, Some(claim.check), undecided.collect())
        }
        Err(why) => {
            let draft = Draft::new(IMPORT, format!("{section}/{shown_key}"), node.span);
            (
                draft,
                None,
                vec![why.finding(&format!("the {title}"), node.span)],
            )
        }
    };
    for (goss_key, own_key) in [("title", "reason"), ("skip", "skip")] {
        let value = node
            .get(goss_key)
            .filter(|value| value.scalar().is_some_and(|text| !text.is_empty()));
        draft
            .keys
            .extend(value.map(|value| (own_key.to_owned(), value.clone())));
    }
    draft.prepared = Some(Arc::new(Partly { check, undecided }));
    draft
}

/// Why a resource, or one of its tests, cannot be checked.
#[derive(Clone)]
pub struct Unsupported {
    why: String,
    help: String,
}

impl Unsupported {
    fn new(why: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            why: why.into(),
            help: help.into(),
        }
    }

    /// For a name that may be a slip for one of these.
    fn unknown(why: &str, name: &str, known: &[&str]) -> Self {
        match words::nearest(name, known.iter().copied()).filter(|_| !known.contains(&name)) {
            Some(meant) => Self::new(why, format!("did you mean `{meant}`?")),
            None => Self::because(why),
        }
    }

    fn because(why: impl Into<String>) -> Self {
        Self::new(why, Code::ImportUnsupported.remedy())
    }

    fn finding(&self, what: &str, span: Span) -> Finding {
        Finding::new(
            Code::ImportUnsupported,
            format!("cannot check {what}: {}", self.why),
        )
        .at(span)
        .label("not checked")
        .help(&self.help)
    }
}

/// As much of a resource as can be checked, and a finding for each part that cannot.
struct Partly {
    check: Option<Box<dyn Check>>,
    undecided: Vec<Finding>,
}

impl Check for Partly {
    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let judgement = self
            .check
            .as_ref()
            .map(|check| check.judge(context))
            .transpose()?;
        Ok(judgement.unwrap_or_default().with(self.undecided.clone()))
    }
}
