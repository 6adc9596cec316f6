//! Markdown: the paths, symbols, flags and commands that it cites. Whether each is a claim is for the judge to say,
//! as that takes the tree and its history.

mod commands;
mod drawing;
mod shape;
mod stance;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub(crate) use self::shape::has_file_extension;
use self::stance::{OTHER, THIS};
use super::reader::Reader;
use crate::check::memory::{Citation, Cited, Form, Mentioned, Stance};
use crate::document::{Node, Value};
use crate::manifest::{Draft, Hint};
use crate::source::{Quote, SourceFile, Span};
use crate::{paths, wildcard};

const SHELLS: [&str; 9] = ["sh", "bash", "shell", "zsh", "console", "fish", "terminal", "shell-session", "powershell"];
const UNLABELLED: [&str; 6] = ["", "text", "txt", "plaintext", "plain", "tree"];
/// How much of a block's text on each side of a reference can bear on it.
const EARSHOT: usize = 200;

struct Mention {
    text: String,
    what: Mentioned,
    range: Range<usize>,
    stance: Stance,
}

#[derive(Default)]
struct Walk<'a> {
    text: &'a str,
    mentions: Vec<Mention>,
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
    directives: Vec<(String, Range<usize>)>,
}

pub fn read(path: &Path, text: String, reader: &mut Reader) -> Vec<Draft> {
    let source = reader.sources.add(reader.project.name(path), text, Quote::LineOnly);
    let mut walk = Walk { text: &source.text, ..Walk::default() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    Parser::new_ext(&source.text, options).into_offset_iter().for_each(|(event, range)| walk.take(event, range));

    let silence = Silence::new(&walk.directives, source);
    let mut cited: IndexMap<String, (String, Vec<Citation>)> = IndexMap::new();
    let mut silenced = Vec::new();
    for Mention { text, what, range, stance } in walk.mentions {
        let span = Span::new(range.start, range.end).shifted(source.base);
        let line = source.locate(span).line;
        if silence.covers(&text, line) {
            silenced.push((text, span));
            continue;
        }
        let key = what.key().unwrap_or(&text).to_owned();
        cited.entry(key).or_insert((text, Vec::new())).1.push(Citation { what, stance, span, line });
    }
    silenced.iter().for_each(|(text, span)| reader.leave_out(text, *span, "a comment silences it"));

    let folder =
        path.parent().filter(|folder| folder.starts_with(&reader.project.folder)).unwrap_or(&reader.project.folder);
    let prefix =
        if folder == reader.project.folder { String::new() } else { format!("{}:", reader.project.name(folder)) };
    let document: Arc<Path> = path.into();
    let draft = |(key, (text, citations)): (String, (String, Vec<Citation>))| {
        let (span, kind) = (citations[0].span, citations[0].what.kind().name());
        let hint = Hint::Cited(Arc::new(Cited { document: document.clone(), citations }));
        let draft =
            Draft { prefix: prefix.clone(), subject: Node::text(text, span), hint, ..Draft::new("memory", key, span) };
        draft.with("kind", Value::Text(kind.to_owned()), span)
    };
    cited.into_iter().map(draft).collect()
}

/// What `<!-- truth: ignore -->`, `<!-- truth: ignore NAME -->` and `<!-- truth: off -->` cover.
struct Silence {
    lines: Vec<Range<usize>>,
    names: Vec<String>,
}

impl Silence {
    fn new(directives: &[(String, Range<usize>)], source: &SourceFile) -> Self {
        let mut silence = Self { lines: Vec::new(), names: Vec::new() };
        for (directive, range) in directives {
            let line = source.locate(Span::new(range.start, range.end).shifted(source.base)).line;
            let text_of = |line| source.line(line).map(|range| source.text[range].trim());
            match directive.split_once(' ').unwrap_or((directive, "")) {
                ("off", _) => silence.lines.push(line..usize::MAX),
                ("on", _) => silence.lines.iter_mut().filter(|it| it.end == usize::MAX).for_each(|it| it.end = line),
                ("ignore", "") if text_of(line).is_some_and(|it| it.starts_with("<!--") && it.ends_with("-->")) => {
                    let next = (line + 1..).find(|line| text_of(*line) != Some("")).unwrap_or(line);
                    let is_fence = |line: usize| text_of(line).is_none_or(|it| it.starts_with("```"));
                    let last =
                        if is_fence(next) { (next + 1..).find(|line| is_fence(*line)).unwrap_or(next) } else { next };
                    silence.lines.push(line..last + 1);
                }
                ("ignore", "") => silence.lines.push(line..line + 1),
                ("ignore", name) => silence.names.push(name.trim_matches(['`', ' ']).to_owned()),
                _ => {}
            }
        }
        silence
    }

    fn covers(&self, text: &str, line: usize) -> bool {
        self.lines.iter().any(|lines| lines.contains(&line))
            || self.names.iter().any(|name| wildcard::matches(name, text))
    }
}

impl<'a> Walk<'a> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                self.end_block();
                let label =
                    if let CodeBlockKind::Fenced(label) = &kind { label.split([' ', ',']).next() } else { None };
                self.code = Some((label.unwrap_or_default().to_lowercase(), Vec::new()));
            }
            Event::Start(Tag::MetadataBlock(_)) => self.code = Some(("yaml".to_owned(), Vec::new())),
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => self.end_code(),
            Event::Text(text) => match &mut self.code {
                Some((_, lines)) => {
                    lines.extend(self.text[range.clone()].split_inclusive('\n').scan(range.start, |offset, line| {
                        Some((std::mem::replace(offset, *offset + line.len()), line.trim_end()))
                    }))
                }
                None => self.prose(&text, range),
            },
            Event::Code(code) => self.code_span(code.trim(), range),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => self.link(&dest_url, range),
            Event::Html(html) | Event::InlineHtml(html) => {
                let comment = html
                    .trim()
                    .strip_prefix("<!--")
                    .and_then(|it| it.split("-->").next()?.trim().strip_prefix("truth"));
                self.directives.extend(comment.map(|it| (it.trim_start_matches([':', '-', ' ']).to_owned(), range)));
            }
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => self.struck = !self.struck,
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => self.block.push(' '),
            Event::Start(Tag::Heading { level, .. }) => {
                self.headings.retain(|(outer, _)| *outer < level as usize);
                self.lead = Stance::Plain;
            }
            Event::End(TagEnd::Heading(level)) => {
                self.headings.push((level as usize, stance::of_lead(&self.block)));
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
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow | TagEnd::TableHead) => self.end_block(),
            _ => {}
        }
    }

    fn mention(&mut self, text: &str, what: Mentioned, range: Range<usize>, stance: Stance) {
        let within = self.text[range.clone()]
            .find(text)
            .map_or(range.clone(), |at| range.start + at..range.start + at + text.len());
        let struck = if self.struck { Stance::Denied } else { Stance::Plain };
        let stance =
            self.headings.iter().map(|(_, stance)| *stance).chain([stance, struck, self.lead]).max().unwrap_or(stance);
        self.marks.extend(self.code.is_none().then_some((self.mentions.len(), self.block.len())));
        self.mentions.push(Mention { text: text.to_owned(), what, range: within, stance });
    }

    fn end_block(&mut self) {
        let block = std::mem::take(&mut self.block);
        for (mention, at) in std::mem::take(&mut self.marks) {
            let before = &block[block.ceil_char_boundary(at.saturating_sub(EARSHOT))..at];
            let after = &block[at..block.floor_char_boundary(at + EARSHOT)];
            let stance = stance::in_text(&format!("{before}{THIS}{}", after.strip_prefix(OTHER).unwrap_or(after)));
            self.mentions[mention].stance = self.mentions[mention].stance.max(stance);
        }
        if block.trim_end().ends_with(':') {
            self.lead = stance::of_lead(block.rsplit(". ").next().unwrap_or_default());
        }
    }

    fn code_span(&mut self, code: &str, range: Range<usize>) {
        let is_pointer = ["see ", "See "].iter().any(|word| self.block.ends_with(word));
        let path = |path: &str| Mentioned::path(path, if is_pointer { Form::Pointer } else { Form::Span });
        let single = (shape::flag(code).map(|flag| Mentioned::Flag(flag.to_owned())))
            .or_else(|| shape::path(code).map(path))
            .or_else(|| shape::symbol(code).map(|name| Mentioned::Symbol(name.to_owned())));
        let link = self.mentions.last().filter(|last| range.start < last.range.start);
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
            let word = piece.trim_start_matches('(').trim_end().trim_end_matches(['.', ',', ';', ':', ')']);
            let (word, form) = word.strip_prefix('@').map_or((word, Form::Span), |path| (path, Form::Link));
            // The parser cuts text at `_` and `*`, so a piece may be part of a word.
            let is_whole = |path: &&str| {
                let at = self.text[range.clone()].find(path).map_or(range.start, |at| range.start + at);
                let after = self.text.get(at + path.len()..).unwrap_or_default();
                (at == 0 || self.text[..at].ends_with([' ', '(', '@', '\n'])) && !after.starts_with(['_', '*', ']'])
            };
            let is_file = |path: &&str| {
                has_file_extension(path)
                    && (form == Form::Link || !has_file_extension(paths::parent(path)) && path.contains('/'))
            };
            let is_link_text = self.mentions.last().is_some_and(|last| range.end <= last.range.start);
            match shape::path(word).filter(is_file).filter(is_whole).filter(|_| !is_link_text) {
                Some(path) => {
                    self.mention(path, Mentioned::path(path, form), range.clone(), Stance::Plain);
                    self.block.extend([OTHER, piece.rsplit(path).next().unwrap_or_default()]);
                }
                None => self.block.push_str(piece),
            }
        }
    }

    fn link(&mut self, url: &str, range: Range<usize>) {
        let target = url.trim_start_matches("mdc:").split(['#', '?']).next().unwrap_or_default();
        let path = percent_encoding::percent_decode_str(target).decode_utf8_lossy();
        let path = shape::path(&path).unwrap_or(&path);
        let is_file = paths::extension(path).is_some() || path.contains('/');
        if is_file && !path.contains([':', '@']) && !path.starts_with("//") && !path.starts_with("www.") {
            let start = self.text[range.clone()].rfind("](").map_or(range.start, |at| range.start + at);
            let what = Mentioned::path(path, Form::Link);
            self.mention(target, what, start..range.end, Stance::Plain);
        }
    }

    fn end_code(&mut self) {
        let Some((language, lines)) = self.code.clone() else { return };
        let (is_shell, is_unlabelled) = (SHELLS.contains(&&*language), UNLABELLED.contains(&&*language));
        let has_strokes = lines.iter().any(|(_, line)| line.contains("├─") || line.contains("└─"));
        let entries = if is_unlabelled || has_strokes { drawing::entries(&lines) } else { Vec::new() };
        let drawn: Arc<[String]> = entries.iter().map(|entry| entry.path.clone()).collect();
        for entry in &entries {
            let what = Mentioned::path(&entry.path, Form::Drawn(drawn.clone()));
            let stance = stance::in_text(&format!("{THIS} {}", entry.remark.replace('#', " ")));
            self.mention(&self.text[entry.range.clone()], what, entry.range.clone(), stance);
        }
        if entries.is_empty() && (is_shell || is_unlabelled) {
            self.shell_lines(&lines, is_shell);
        }
        (self.code, self.lead) = (None, if self.list_depth == 0 { Stance::Plain } else { self.lead });
    }

    fn shell_lines(&mut self, lines: &[(usize, &str)], is_shell: bool) {
        let has_prompts = lines.iter().any(|(_, line)| line.starts_with("$ "));
        let (mut folder, mut here_document) = (PathBuf::new(), None);
        for (offset, line) in lines {
            if let Some(end) = &here_document {
                here_document = (line.trim() != *end).then_some(*end);
                continue;
            }
            here_document = line
                .split_once("<<")
                .and_then(|(_, rest)| rest.trim_start_matches(['-', ' ', '\'', '"']).split(['\'', '"', ' ']).next());
            // Beside a prompt, a line without one is output.
            let command = if has_prompts { line.strip_prefix("$ ").unwrap_or_default() } else { line };
            for cited in commands::cited(command.trim_end_matches('\\'), &mut folder) {
                // A block without a label may hold anything, and a line of it is often a template.
                let is_sure = is_shell || matches!(&cited.what, Mentioned::Command(it) if it.names.len() == 1);
                self.mention(
                    &cited.text,
                    cited.what,
                    *offset..offset + line.len(),
                    if is_sure { Stance::Plain } else { Stance::Example },
                );
            }
        }
    }
}
