//! One pass over a document's events, which collects each mention and its stance.

use std::mem;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::code_block::{CodeBlock, Label};
use super::drawing::{self, TreeEntry};
use super::mention::{Mentioned, PathForm, Stance};
use super::shape::{self, TRAILING_PUNCTUATION};
use super::silence::Directive;
use super::stance::MENTION_MARK;
use super::{commands, stance};
use crate::paths::{self, has_file_extension};
use crate::text::{after_last, ends_with_any, starts_with_any};

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);
/// How many bytes of prose on each side of a mention can affect its stance.
const CONTEXT_LENGTH: usize = 200;

/// A mention whose line, and whether it is silenced, are not known yet.
pub struct RawMention {
    pub text: String,
    pub what: Mentioned,
    pub range: Range<usize>,
    pub stance: Stance,
}

/// The paragraph, heading, list item or table row that is being read.
#[derive(Default)]
struct Passage {
    /// Its text so far, with a `MENTION_MARK` in place of each piece of code.
    prose: String,
    mentions: Vec<PendingMention>,
}

/// A mention whose stance depends on the rest of its passage.
struct PendingMention {
    /// Its index in `Walk::mentions`.
    index: usize,
    prose_offset: usize,
}

impl Passage {
    fn stance_at(&self, offset: usize) -> Stance {
        let prose = &self.prose;
        let start = prose.ceil_char_boundary(offset.saturating_sub(CONTEXT_LENGTH));
        let end = prose.floor_char_boundary(offset + CONTEXT_LENGTH);
        let from_mention = &prose[offset..end];
        let after = from_mention.strip_prefix(MENTION_MARK);
        stance::in_sentence(&prose[start..offset], after.unwrap_or(from_mention))
    }
}

struct Heading {
    level: HeadingLevel,
    stance: Stance,
}

#[derive(Default)]
pub struct Walk<'a> {
    document: &'a str,
    pub mentions: Vec<RawMention>,
    pub directives: Vec<Directive>,
    passage: Passage,
    code_block: Option<CodeBlock<'a>>,
    /// The headings of the sections that are open, the outermost first.
    headings: Vec<Heading>,
    /// The stance of the line that introduced the current list or code block with a colon.
    introduction: Stance,
    list_depth: usize,
    is_struck_through: bool,
}

impl<'a> Walk<'a> {
    pub fn over(document: &'a str) -> Self {
        let mut walk = Self {
            document,
            ..Self::default()
        };
        for (event, range) in Parser::new_ext(document, EXTENSIONS).into_offset_iter() {
            walk.read_event(event, range);
        }
        walk
    }

    fn read_event(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, range),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => match &mut self.code_block {
                Some(block) => block.add_lines(self.document, range),
                None => self.read_prose(&text, range),
            },
            Event::Code(code) => self.read_code_span(code.trim(), range),
            Event::Html(html) | Event::InlineHtml(html) => {
                self.directives.extend(Directive::parse(&html, range.start));
            }
            Event::SoftBreak | Event::HardBreak => self.passage.prose.push(' '),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag, range: Range<usize>) {
        match tag {
            Tag::CodeBlock(kind) => {
                self.end_passage();
                self.code_block = Some(CodeBlock::new(Label::of(&kind)));
            }
            Tag::MetadataBlock(_) => self.code_block = Some(CodeBlock::new(Label::Other)),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.read_link(&dest_url, range);
            }
            Tag::Strikethrough => self.is_struck_through = !self.is_struck_through,
            Tag::Heading { level, .. } => {
                self.headings.retain(|heading| heading.level < level);
                self.introduction = Stance::Plain;
            }
            Tag::List(_) => {
                self.end_passage();
                self.list_depth += 1;
            }
            Tag::Paragraph if self.list_depth == 0 => self.introduction = Stance::Plain,
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::CodeBlock | TagEnd::MetadataBlock(_) => self.end_code_block(),
            TagEnd::Strikethrough => self.is_struck_through = !self.is_struck_through,
            TagEnd::TableCell => self.passage.prose.push(' '),
            TagEnd::Heading(level) => {
                let stance = stance::of_introduction(&self.passage.prose);
                self.headings.push(Heading { level, stance });
                self.end_passage();
            }
            TagEnd::List(_) => {
                self.list_depth = self.list_depth.saturating_sub(1);
                self.introduction = Stance::Plain;
            }
            TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow | TagEnd::TableHead => {
                self.end_passage();
            }
            _ => {}
        }
    }

    /// Adds a mention that is somewhere in this range of the document.
    fn add(&mut self, text: &str, what: Mentioned, within: Range<usize>, own_stance: Stance) {
        let range = match self.offset_of(text, &within) {
            Some(start) => start..start + text.len(),
            None => within,
        };
        self.mentions.push(RawMention {
            text: text.to_owned(),
            what,
            range,
            stance: own_stance.max(self.inherited_stance()),
        });
    }

    /// Adds a mention that gets its stance from the sentence around it.
    fn add_to_passage(&mut self, text: &str, what: Mentioned, within: Range<usize>) {
        self.passage.mentions.push(PendingMention {
            index: self.mentions.len(),
            prose_offset: self.passage.prose.len(),
        });
        self.add(text, what, within, Stance::Plain);
    }

    fn offset_of(&self, text: &str, within: &Range<usize>) -> Option<usize> {
        Some(within.start + self.document[within.clone()].find(text)?)
    }

    fn inherited_stance(&self) -> Stance {
        if self.is_struck_through {
            return Stance::Denied;
        }
        let of_headings = self.headings.iter().map(|heading| heading.stance);
        of_headings.fold(self.introduction, Stance::max)
    }

    /// A link's target is read before its text, although it comes later in the document.
    fn is_in_link_text(&self, offset: usize) -> bool {
        let latest = self.mentions.last();
        latest.is_some_and(|mention| offset < mention.range.start)
    }

    fn end_passage(&mut self) {
        let passage = mem::take(&mut self.passage);
        for pending in &passage.mentions {
            let mention = &mut self.mentions[pending.index];
            mention.stance = mention.stance.max(passage.stance_at(pending.prose_offset));
        }
        if passage.prose.trim_end().ends_with(':') {
            let last_sentence = after_last(&passage.prose, ". ");
            self.introduction = stance::of_introduction(last_sentence);
        }
    }

    fn read_code_span(&mut self, code: &str, range: Range<usize>) {
        match self.classify_code_span(code) {
            // The link's target is the path that counts.
            Some(Mentioned::Path { .. }) if self.is_in_link_text(range.start) => {}
            Some(what) => self.add_to_passage(code, what, range),
            None if may_be_command(code) => {
                for mention in commands::mentions(code, &mut PathBuf::new()) {
                    self.add_to_passage(&mention.text, mention.what, range.clone());
                }
            }
            None => {}
        }
        self.passage.prose.push_str(MENTION_MARK);
    }

    fn classify_code_span(&self, code: &str) -> Option<Mentioned> {
        if let Some(flag) = shape::flag(code) {
            return Some(Mentioned::Flag(flag.to_owned()));
        }
        if let Some(path) = shape::path(code) {
            let form = if ends_with_any(&self.passage.prose, &["see ", "See "]) {
                PathForm::Pointer
            } else {
                PathForm::CodeSpan
            };
            return Some(Mentioned::path(path, form));
        }
        shape::symbol(code).map(|name| Mentioned::Symbol(name.to_owned()))
    }

    fn read_prose(&mut self, text: &str, range: Range<usize>) {
        for word in text.split_inclusive(char::is_whitespace) {
            if let Some((path, form)) = path_in_prose(word)
                && self.is_whole_word(path, &range)
                && !self.is_in_link_text(range.end.saturating_sub(1))
            {
                self.add_to_passage(path, Mentioned::path(path, form), range.clone());
                let punctuation = after_last(word, path);
                self.passage.prose.extend([MENTION_MARK, punctuation]);
            } else {
                self.passage.prose.push_str(word);
            }
        }
    }

    /// The parser cuts text at `_` and `*`, so what looks like a word may be part of a longer one.
    fn is_whole_word(&self, word: &str, within: &Range<usize>) -> bool {
        let start = self.offset_of(word, within).unwrap_or(within.start);
        let before = &self.document[..start];
        let after = self.document.get(start + word.len()..).unwrap_or_default();
        let starts_word = before.is_empty() || before.ends_with([' ', '(', '@', '\n']);
        starts_word && !after.starts_with(['_', '*', ']'])
    }

    fn read_link(&mut self, url: &str, range: Range<usize>) {
        // Cursor's rules write `mdc:` before a path.
        let url = url.trim_start_matches("mdc:");
        let target = url.split(['#', '?']).next().unwrap_or_default();
        let decoded = percent_decode_str(target).decode_utf8_lossy();
        let path = shape::path(&decoded).unwrap_or(&decoded);
        if !is_local_file(path) {
            return;
        }
        let text_length = self.document[range.clone()].rfind("](").unwrap_or(0);
        let after_text = range.start + text_length..range.end;
        self.add_to_passage(target, Mentioned::path(path, PathForm::Link), after_text);
    }

    fn end_code_block(&mut self) {
        let Some(block) = self.code_block.take() else {
            return;
        };
        let tree = if block.may_be_drawing() {
            drawing::entries(&block.lines)
        } else {
            Vec::new()
        };
        if !tree.is_empty() {
            self.add_drawing(&tree);
        } else if block.label != Label::Other {
            self.add_commands(&block);
        }
        if self.list_depth == 0 {
            self.introduction = Stance::Plain;
        }
    }

    fn add_drawing(&mut self, tree: &[TreeEntry]) {
        let all_paths: Arc<[String]> = tree.iter().map(|entry| entry.path.clone()).collect();
        for entry in tree {
            let what = Mentioned::path(&entry.path, PathForm::Drawn(all_paths.clone()));
            let stance = stance::in_sentence("", &entry.remark.replace('#', " "));
            self.add(entry.name, what, entry.range.clone(), stance);
        }
    }

    fn add_commands(&mut self, block: &CodeBlock) {
        let mut folder = PathBuf::new();
        for (line, command) in block.commands() {
            for mention in commands::mentions(command, &mut folder) {
                // A block without a label may hold anything, and its lines are often templates.
                let stance = if block.label == Label::Shell || is_one_task(&mention.what) {
                    Stance::Plain
                } else {
                    Stance::Example
                };
                self.add(&mention.text, mention.what, line.range(), stance);
            }
        }
    }
}

fn may_be_command(code: &str) -> bool {
    code.contains(' ') && !code.contains(['(', '{'])
}

fn is_one_task(what: &Mentioned) -> bool {
    matches!(what, Mentioned::Command(invocation) if invocation.names.len() == 1)
}

/// Prose mentions a file by an `@path` import, or by a path with a folder in it.
fn path_in_prose(word: &str) -> Option<(&str, PathForm)> {
    let word = word.trim_start_matches('(').trim_end();
    let word = word.trim_end_matches(TRAILING_PUNCTUATION);
    if let Some(imported) = word.strip_prefix('@') {
        let path = shape::path(imported)?;
        return has_file_extension(path).then_some((path, PathForm::Link));
    }
    let path = shape::path(word)?;
    // `a.js/b.js` means one or the other.
    let has_folder = path.contains('/') && !has_file_extension(paths::parent(path));
    (has_folder && has_file_extension(path)).then_some((path, PathForm::CodeSpan))
}

fn is_local_file(target: &str) -> bool {
    let is_file = paths::extension(target).is_some() || target.contains('/');
    let is_remote = target.contains([':', '@']) || starts_with_any(target, &["//", "www."]);
    is_file && !is_remote
}
