//! One pass over a document's events, which collects what it mentions and what the words around say of each.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::shape::{self, has_file_extension};
use super::stance::{self, OTHER, THIS};
use super::{commands, drawing};
use crate::check::memory::{Form, Mentioned, Stance};
use crate::paths;

const SHELLS: [&str; 9] = [
    "sh",
    "bash",
    "shell",
    "zsh",
    "console",
    "fish",
    "terminal",
    "shell-session",
    "powershell",
];
const UNLABELLED: [&str; 6] = ["", "text", "txt", "plaintext", "plain", "tree"];
/// How much of a block's text on each side of a reference can bear on it.
const EARSHOT: usize = 200;

pub struct Mention {
    pub text: String,
    pub what: Mentioned,
    pub range: Range<usize>,
    pub stance: Stance,
}

#[derive(Default)]
pub struct Walk<'a> {
    text: &'a str,
    pub mentions: Vec<Mention>,
    /// The text of the paragraph, item or row so far, and where in it each of its mentions stands.
    block: String,
    marks: Vec<(usize, usize)>,
    /// The stance of each heading that is open, by level, and of the line that introduced what follows.
    headings: Vec<(usize, Stance)>,
    lead: Stance,
    list_depth: usize,
    struck: bool,
    /// The language of the code block that is open, and its lines with their offsets.
    code: Option<(String, Vec<(usize, &'a str)>)>,
    /// `<!-- truth: … -->`, with its place.
    pub directives: Vec<(String, Range<usize>)>,
}

impl<'a> Walk<'a> {
    pub fn over(text: &'a str) -> Self {
        let mut walk = Self {
            text,
            ..Self::default()
        };
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        Parser::new_ext(text, options)
            .into_offset_iter()
            .for_each(|(event, range)| walk.take(event, range));
        walk
    }

    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                self.end_block();
                let label = if let CodeBlockKind::Fenced(label) = &kind {
                    label.split([' ', ',']).next()
                } else {
                    None
                };
                self.code = Some((label.unwrap_or_default().to_lowercase(), Vec::new()));
            }
            Event::Start(Tag::MetadataBlock(_)) => {
                self.code = Some(("yaml".to_owned(), Vec::new()))
            }
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => self.end_code(),
            Event::Text(text) => match &mut self.code {
                Some((_, lines)) => lines.extend(lines_with_offsets(self.text, range)),
                None => self.prose(&text, range),
            },
            Event::Code(code) => self.code_span(code.trim(), range),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                self.link(&dest_url, range)
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                let comment = html
                    .trim()
                    .strip_prefix("<!--")
                    .and_then(|it| it.split("-->").next());
                let comment = comment.and_then(|it| it.trim().strip_prefix("truth"));
                self.directives.extend(
                    comment.map(|it| (it.trim_start_matches([':', '-', ' ']).to_owned(), range)),
                );
            }
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => {
                self.struck = !self.struck
            }
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => {
                self.block.push(' ')
            }
            Event::Start(Tag::Heading { level, .. }) => {
                self.headings.retain(|(outer, _)| *outer < level as usize);
                self.lead = Stance::Plain;
            }
            Event::End(TagEnd::Heading(level)) => {
                self.headings
                    .push((level as usize, stance::of_lead(&self.block)));
                self.end_block();
            }
            Event::Start(Tag::List(_)) => {
                self.end_block();
                self.list_depth += 1;
            }
            Event::End(TagEnd::List(_)) => {
                (self.list_depth, self.lead) = (self.list_depth.saturating_sub(1), Stance::Plain)
            }
            Event::Start(Tag::Paragraph) if self.list_depth == 0 => self.lead = Stance::Plain,
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow | TagEnd::TableHead) => {
                self.end_block()
            }
            _ => {}
        }
    }

    fn mention(&mut self, text: &str, what: Mentioned, range: Range<usize>, stance: Stance) {
        let within = self.text[range.clone()]
            .find(text)
            .map_or(range.clone(), |at| {
                range.start + at..range.start + at + text.len()
            });
        let struck = if self.struck {
            Stance::Denied
        } else {
            Stance::Plain
        };
        let stance = self
            .headings
            .iter()
            .map(|(_, stance)| *stance)
            .chain([stance, struck, self.lead])
            .max()
            .unwrap_or(stance);
        self.marks.extend(
            self.code
                .is_none()
                .then_some((self.mentions.len(), self.block.len())),
        );
        self.mentions.push(Mention {
            text: text.to_owned(),
            what,
            range: within,
            stance,
        });
    }

    fn end_block(&mut self) {
        let block = std::mem::take(&mut self.block);
        for (mention, at) in std::mem::take(&mut self.marks) {
            let before = &block[block.ceil_char_boundary(at.saturating_sub(EARSHOT))..at];
            let after = &block[at..block.floor_char_boundary(at + EARSHOT)];
            let stance = stance::in_text(&format!(
                "{before}{THIS}{}",
                after.strip_prefix(OTHER).unwrap_or(after)
            ));
            self.mentions[mention].stance = self.mentions[mention].stance.max(stance);
        }
        if block.trim_end().ends_with(':') {
            self.lead = stance::of_lead(block.rsplit(". ").next().unwrap_or_default());
        }
    }

    fn code_span(&mut self, code: &str, range: Range<usize>) {
        let is_pointer = ["see ", "See "]
            .iter()
            .any(|word| self.block.ends_with(word));
        let path = |path: &str| {
            Mentioned::path(
                path,
                if is_pointer {
                    Form::Pointer
                } else {
                    Form::Span
                },
            )
        };
        let single = (shape::flag(code).map(|flag| Mentioned::Flag(flag.to_owned())))
            .or_else(|| shape::path(code).map(path))
            .or_else(|| shape::symbol(code).map(|name| Mentioned::Symbol(name.to_owned())));
        let link = self
            .mentions
            .last()
            .filter(|last| range.start < last.range.start);
        match single {
            // As the text of a link, it names what the link does.
            Some(Mentioned::Path { .. }) if link.is_some() => {}
            Some(what) => self.mention(code, what, range, Stance::Plain),
            None if code.contains(' ') && !code.contains(['(', '{']) => {
                for cited in commands::cited(code, &mut PathBuf::new()) {
                    self.mention(&cited.text, cited.what, range.clone(), Stance::Plain);
                }
            }
            None => {}
        }
        self.block.push_str(OTHER);
    }

    /// Prose cites by Claude's `@path` imports, and by whole paths of files.
    fn prose(&mut self, text: &str, range: Range<usize>) {
        for piece in text.split_inclusive(char::is_whitespace) {
            let word = piece
                .trim_start_matches('(')
                .trim_end()
                .trim_end_matches(['.', ',', ';', ':', ')']);
            let (word, form) = word
                .strip_prefix('@')
                .map_or((word, Form::Span), |path| (path, Form::Link));
            // The parser cuts text at `_` and `*`, so a piece may be part of a word.
            let is_whole = |path: &&str| {
                let at = self.text[range.clone()]
                    .find(path)
                    .map_or(range.start, |at| range.start + at);
                let after = self.text.get(at + path.len()..).unwrap_or_default();
                (at == 0 || self.text[..at].ends_with([' ', '(', '@', '\n']))
                    && !after.starts_with(['_', '*', ']'])
            };
            let is_file = |path: &&str| {
                has_file_extension(path)
                    && (form == Form::Link
                        || !has_file_extension(paths::parent(path)) && path.contains('/'))
            };
            let is_link_text = self
                .mentions
                .last()
                .is_some_and(|last| range.end <= last.range.start);
            match shape::path(word)
                .filter(is_file)
                .filter(is_whole)
                .filter(|_| !is_link_text)
            {
                Some(path) => {
                    self.mention(
                        path,
                        Mentioned::path(path, form),
                        range.clone(),
                        Stance::Plain,
                    );
                    self.block
                        .extend([OTHER, piece.rsplit(path).next().unwrap_or_default()]);
                }
                None => self.block.push_str(piece),
            }
        }
    }

    fn link(&mut self, url: &str, range: Range<usize>) {
        let target = url
            .trim_start_matches("mdc:")
            .split(['#', '?'])
            .next()
            .unwrap_or_default();
        let path = percent_encoding::percent_decode_str(target).decode_utf8_lossy();
        let path = shape::path(&path).unwrap_or(&path);
        let is_file = paths::extension(path).is_some() || path.contains('/');
        if is_file
            && !path.contains([':', '@'])
            && !path.starts_with("//")
            && !path.starts_with("www.")
        {
            let start = self.text[range.clone()]
                .rfind("](")
                .map_or(range.start, |at| range.start + at);
            let what = Mentioned::path(path, Form::Link);
            self.mention(target, what, start..range.end, Stance::Plain);
        }
    }

    fn end_code(&mut self) {
        let Some((language, lines)) = self.code.clone() else {
            return;
        };
        let (is_shell, is_unlabelled) = (
            SHELLS.contains(&&*language),
            UNLABELLED.contains(&&*language),
        );
        let has_strokes = lines
            .iter()
            .any(|(_, line)| line.contains("├─") || line.contains("└─"));
        let entries = if is_unlabelled || has_strokes {
            drawing::entries(&lines)
        } else {
            Vec::new()
        };
        let drawn: Arc<[String]> = entries.iter().map(|entry| entry.path.clone()).collect();
        for entry in &entries {
            let what = Mentioned::path(&entry.path, Form::Drawn(drawn.clone()));
            let stance = stance::in_text(&format!("{THIS} {}", entry.remark.replace('#', " ")));
            self.mention(
                &self.text[entry.range.clone()],
                what,
                entry.range.clone(),
                stance,
            );
        }
        if entries.is_empty() && (is_shell || is_unlabelled) {
            self.shell_lines(&lines, is_shell);
        }
        (self.code, self.lead) = (
            None,
            if self.list_depth == 0 {
                Stance::Plain
            } else {
                self.lead
            },
        );
    }

    fn shell_lines(&mut self, lines: &[(usize, &str)], is_shell: bool) {
        let has_prompts = lines.iter().any(|(_, line)| line.starts_with("$ "));
        let (mut folder, mut here_document) = (PathBuf::new(), None);
        for (offset, line) in lines {
            if let Some(end) = &here_document {
                here_document = (line.trim() != *end).then_some(*end);
                continue;
            }
            here_document = line.split_once("<<").and_then(|(_, rest)| {
                rest.trim_start_matches(['-', ' ', '\'', '"'])
                    .split(['\'', '"', ' '])
                    .next()
            });
            // Beside a prompt, a line without one is output.
            let command = if has_prompts {
                line.strip_prefix("$ ").unwrap_or_default()
            } else {
                line
            };
            for cited in commands::cited(command.trim_end_matches('\\'), &mut folder) {
                // A block without a label may hold anything, and a line of it is often a template.
                let is_sure = is_shell
                    || matches!(&cited.what, Mentioned::Command(it) if it.names.len() == 1);
                let stance = if is_sure {
                    Stance::Plain
                } else {
                    Stance::Example
                };
                self.mention(
                    &cited.text,
                    cited.what,
                    *offset..offset + line.len(),
                    stance,
                );
            }
        }
    }
}

fn lines_with_offsets(text: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    text[range.clone()]
        .split_inclusive('\n')
        .scan(range.start, |next, line| {
            let offset = std::mem::replace(next, *next + line.len());
            Some((offset, line.trim_end()))
        })
}
