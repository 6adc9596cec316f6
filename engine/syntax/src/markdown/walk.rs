//! One pass over a document's events, which collects each mention and its wording.

use std::collections::HashMap;
use std::mem;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use truth_model::span::Span;

use super::code_block::{self, CodeBlock, Label};
use super::drawing::{self, TreeEntry};
use super::mention::{Interface, Mention, Mentioned, PathForm, Wording};
use super::silence::{self, Directive};
use super::wording::MENTION_MARK;
use super::{
    commands, html, imports, includes, inline, interface, links, shape, versions, wording,
};
use crate::text::after_last;

pub const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);
/// How many bytes of prose on each side of a mention can affect its wording.
const CONTEXT_LENGTH: usize = 200;

/// The paragraph, heading, list item or table row that is being read.
#[derive(Default)]
struct Passage {
    /// Its text so far, with a `MENTION_MARK` in place of each piece of code.
    prose: String,
    mentions: Vec<PendingMention>,
}

/// A mention whose wording depends on the rest of its passage.
struct PendingMention {
    /// Its index in `Walk::mentions`.
    index: usize,
    prose_offset: usize,
}

impl Passage {
    fn wording_at(&self, offset: usize) -> Wording {
        let prose = &self.prose;
        let start = prose.ceil_char_boundary(offset.saturating_sub(CONTEXT_LENGTH));
        let end = prose.floor_char_boundary(offset + CONTEXT_LENGTH);
        let from_mention = &prose[offset..end];
        let after = from_mention.strip_prefix(MENTION_MARK);
        wording::in_sentence(&prose[start..offset], after.unwrap_or(from_mention))
    }
}

struct Heading {
    level: HeadingLevel,
    wording: Wording,
    is_about_development: bool,
    is_dated: bool,
}

#[derive(Default)]
pub struct Walk<'a> {
    document: &'a str,
    /// Their spans count from the start of the document.
    pub mentions: Vec<Mention>,
    pub directives: Vec<Directive>,
    passage: Passage,
    code_block: Option<CodeBlock<'a>>,
    /// The headings of the sections that are open, the outermost first.
    headings: Vec<Heading>,
    /// The wording of the line that introduced the current list or code block with a colon.
    introduction: Wording,
    /// The targets of the links whose text is being read.
    open_links: Vec<String>,
    /// Where each `[label]: target` is, by its target.
    definitions: HashMap<String, Range<usize>>,
    /// The name of the repository that the reader was told to clone, since the last main heading.
    cloned: Option<Arc<str>>,
    /// The wording that each column's title gives, in the table that is being read.
    columns: Vec<Wording>,
    column: usize,
    /// Where the cell starts in the passage's prose, while a table's head is being read.
    title_start: Option<usize>,
    list_depth: usize,
    /// The depth of the outermost open list item that is ticked off.
    ticked_depth: Option<usize>,
    /// The reader was told to make a project, since the last main heading.
    is_in_new_project: bool,
    is_in_heading: bool,
    is_in_image: bool,
    is_struck_through: bool,
}

impl<'a> Walk<'a> {
    pub fn over(document: &'a str) -> Self {
        let events = Parser::new_ext(document, EXTENSIONS).into_offset_iter();
        let mut definitions: Vec<_> = events.reference_definitions().iter().collect();
        definitions.sort_by_key(|(_, definition)| definition.span.start);
        let definitions = definitions
            .into_iter()
            .map(|(_, definition)| (definition.dest.to_string(), definition.span.clone()));
        let mut walk = Self {
            document,
            definitions: definitions.collect(),
            ..Self::default()
        };
        for (event, range) in events {
            walk.read_event(event, range);
        }
        for (range, what) in includes::includes(document) {
            walk.mentions
                .retain(|other| other.span != Span::new(range.start, range.end));
            walk.add_plain(range, what);
        }
        walk
    }

    fn read_event(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, range),
            Event::End(tag) => self.end(tag),
            // An image's text says what it shows, at whatever time.
            Event::Text(_) | Event::Code(_) if self.is_in_image => {}
            Event::Text(text) => match &mut self.code_block {
                Some(block) => block.add_lines(self.document, range),
                None => self.read_prose(&text, range),
            },
            Event::Code(code) => self.read_code_span(code.trim(), range),
            Event::Html(html) => self.read_comment(&html, range),
            Event::InlineHtml(html) => {
                self.read_comment(&html, range.clone());
                self.read_html(range);
            }
            Event::TaskListMarker(true) => {
                self.ticked_depth = self.ticked_depth.or(Some(self.list_depth))
            }
            Event::SoftBreak | Event::HardBreak => self.passage.prose.push(' '),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag, range: Range<usize>) {
        match tag {
            Tag::CodeBlock(kind) => {
                self.end_passage();
                self.code_block = Some(CodeBlock::new(match &kind {
                    CodeBlockKind::Fenced(info) => info,
                    CodeBlockKind::Indented => "",
                }));
                if let Some(file) = code_block::included_file(&kind) {
                    self.add(
                        file,
                        Mentioned::path(file, PathForm::Module),
                        range,
                        Wording::Plain,
                    );
                }
            }
            Tag::MetadataBlock(_) => self.code_block = Some(CodeBlock::new("front-matter")),
            Tag::HtmlBlock => self.read_html(range),
            Tag::Image {
                dest_url,
                link_type,
                ..
            } => {
                self.read_link(&dest_url, link_type, range);
                self.is_in_image = true;
            }
            Tag::Link {
                dest_url,
                link_type,
                ..
            } => {
                self.read_link(&dest_url, link_type, range);
                self.open_links.push(dest_url.into_string());
            }
            Tag::Strikethrough => self.is_struck_through = !self.is_struck_through,
            Tag::Heading { level, .. } => {
                self.is_in_heading = true;
                self.headings.retain(|heading| heading.level < level);
                self.cloned.take_if(|_| level <= HeadingLevel::H2);
                self.is_in_new_project &= level > HeadingLevel::H2;
                self.introduction = Wording::Plain;
            }
            Tag::List(_) => {
                self.end_passage();
                self.list_depth += 1;
            }
            Tag::Paragraph if self.list_depth == 0 => {
                self.introduction = Wording::Plain;
                self.read_module_imports(range);
            }
            Tag::TableHead => self.title_start = Some(0),
            Tag::TableCell if self.title_start.is_none() => self.read_cell(range),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::CodeBlock | TagEnd::MetadataBlock(_) => self.end_code_block(),
            TagEnd::Strikethrough => self.is_struck_through = !self.is_struck_through,
            TagEnd::Link => drop(self.open_links.pop()),
            TagEnd::Image => self.is_in_image = false,
            TagEnd::TableCell => self.end_cell(),
            TagEnd::Table => self.columns.clear(),
            TagEnd::Heading(level) => {
                self.is_in_heading = false;
                self.headings.push(Heading {
                    level,
                    wording: wording::of_introduction(&self.passage.prose),
                    is_about_development: wording::is_about_development(&self.passage.prose),
                    is_dated: wording::has_date(&self.passage.prose),
                });
                self.end_passage();
            }
            TagEnd::List(_) => {
                self.list_depth = self.list_depth.saturating_sub(1);
                self.introduction = Wording::Plain;
            }
            TagEnd::TableRow | TagEnd::TableHead => {
                (self.column, self.title_start) = (0, None);
                self.end_passage();
            }
            TagEnd::Paragraph => self.end_passage(),
            TagEnd::Item => {
                self.end_passage();
                self.ticked_depth.take_if(|depth| *depth == self.list_depth);
            }
            _ => {}
        }
    }

    /// A cell that is only a name such as `S3_BUCKET` needs no backticks.
    fn read_cell(&mut self, range: Range<usize>) {
        let text = self.document[range.clone()].trim_matches([' ', '*']);
        if text.trim_matches('_').contains('_')
            && shape::symbol(text) == Some(text)
            && !text.contains('.')
        {
            self.add_to_passage(text, Mentioned::Symbol(text.to_owned()), range);
        }
    }

    fn read_comment(&mut self, html: &str, range: Range<usize>) {
        let Some(directive) = Directive::parse(html, range.start) else {
            return;
        };
        if let Some(tie) = directive.tie(html) {
            let comment = range.start..range.start + html.trim_end().len();
            self.add_plain(
                silence::value_before(self.document, range.start).unwrap_or(comment),
                Mentioned::Tied(tie.to_owned()),
            );
        }
        self.directives.push(directive);
    }

    /// Adds a mention that a program follows, whatever the words around it.
    fn add_plain(&mut self, range: Range<usize>, what: Mentioned) {
        let text = &self.document[range.clone()];
        self.mentions.push(Mention::plain(text, what, range));
    }

    fn end_cell(&mut self) {
        let prose = &mut self.passage.prose;
        if let Some(start) = &mut self.title_start {
            self.columns.push(wording::of_label(&prose[*start..]));
            *start = prose.len();
        }
        prose.push(' ');
        self.column += 1;
    }

    /// In MDX, a paragraph that starts with `import` is JavaScript.
    fn read_module_imports(&mut self, paragraph: Range<usize>) {
        let text = &self.document[paragraph.clone()];
        for module in imports::modules(text) {
            // Formatters write `_` as `\_`, and JavaScript drops that backslash.
            let what = Mentioned::path(&module.replace('\\', ""), PathForm::Module);
            self.add(module, what, paragraph.clone(), Wording::Plain);
        }
    }

    /// Adds a mention that is somewhere in this range of the document.
    fn add(&mut self, text: &str, what: Mentioned, within: Range<usize>, own_wording: Wording) {
        let range = match self.offset_of(text, &within) {
            Some(start) => start..start + text.len(),
            None => within,
        };
        self.mentions.push(Mention {
            wording: own_wording.max(self.inherited_wording()),
            is_dated: self.ticked_depth.is_some()
                || self.headings.iter().any(|heading| heading.is_dated),
            cloned: self.cloned.clone(),
            is_in_new_project: self.is_in_new_project,
            is_for_developers: self.cloned.is_some()
                || self
                    .headings
                    .iter()
                    .any(|heading| heading.is_about_development),
            ..Mention::plain(text, what, range)
        });
    }

    /// Adds a mention that gets its wording from the sentence around it.
    fn add_to_passage(&mut self, text: &str, what: Mentioned, within: Range<usize>) {
        self.passage.mentions.push(PendingMention {
            index: self.mentions.len(),
            prose_offset: self.passage.prose.len(),
        });
        let of_column = self.columns.get(self.column).copied();
        self.add(text, what, within, of_column.unwrap_or_default());
    }

    fn offset_of(&self, text: &str, within: &Range<usize>) -> Option<usize> {
        Some(within.start + self.document[within.clone()].find(text)?)
    }

    fn inherited_wording(&self) -> Wording {
        if self.is_struck_through {
            return Wording::Gone;
        }
        let of_headings = self.headings.iter().map(|heading| heading.wording);
        of_headings.fold(self.introduction, Wording::max)
    }

    /// Whether this is in a link's text, and repeats the target or is another site's.
    fn repeats_target(&self, what: &Mentioned) -> bool {
        let Mentioned::Path { path, .. } = what else {
            return self.open_links.iter().any(|target| target.contains("//"));
        };
        let tail = path.trim_start_matches(['.', '/']).trim_end_matches('/');
        let is_one_name = !tail.contains('/');
        let mut targets = self.open_links.iter();
        targets.any(|target| {
            is_one_name
                || target.trim_start_matches("./").starts_with(path)
                || target.contains("//")
        })
    }

    fn end_passage(&mut self) {
        let passage = mem::take(&mut self.passage);
        let is_dated = !passage.mentions.is_empty() && wording::has_date(&passage.prose);
        for pending in &passage.mentions {
            let mention = &mut self.mentions[pending.index];
            mention.is_dated |= is_dated;
            mention.wording = mention
                .wording
                .max(passage.wording_at(pending.prose_offset));
        }
        if passage.prose.trim_end().ends_with(':') {
            let last_sentence = after_last(&passage.prose, ". ");
            self.introduction = wording::of_label(last_sentence);
        }
    }

    fn read_code_span(&mut self, code: &str, range: Range<usize>) {
        // MyST's roles, as in {doc}`Setup <guide/setup>`.
        let (title, target) = code
            .strip_suffix('>')
            .and_then(|code| code.rsplit_once(" <"))
            .unzip();
        let before = &self.document[..range.start];
        let code = if before.ends_with("{doc}") {
            self.add_target(target.unwrap_or(code), range.clone());
            ""
        } else if before.ends_with('}') && title.is_some() {
            ""
        } else {
            code
        };
        if let Some(folder) = inline::folder_of_pattern(code) {
            self.add_to_passage(
                folder,
                Mentioned::path(folder, PathForm::Word),
                range.clone(),
            );
        }
        for (text, what) in inline::in_code_span(code) {
            if !self.repeats_target(&what) {
                self.add_to_passage(&text, what, range.clone());
            }
        }
        self.passage.prose.push_str(MENTION_MARK);
    }

    fn read_prose(&mut self, text: &str, range: Range<usize>) {
        let mut offset = range.start;
        for word in text.split_inclusive(char::is_whitespace) {
            let start = offset + usize::from(word.starts_with('('));
            offset += word.len();
            let rest = self
                .document
                .get(start..)
                .filter(|rest| rest.starts_with(word.trim_start_matches('(')))
                // In a heading, a version is a topic.
                .filter(|_| !self.is_in_heading);
            if let Some((stated, length, what)) = rest
                .and_then(|rest| versions::stated(&self.passage.prose, word.starts_with('('), rest))
            {
                self.add_to_passage(&stated, what, start..start + length);
            }
            if let Some((path, what)) = inline::in_word(word, self.is_in_heading)
                && self.is_whole_word(path, &range)
                && !self.repeats_target(&what)
            {
                self.add_to_passage(path, what, range.clone());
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
        let is_bold = before.ends_with("**") && after.trim_start_matches(':').starts_with("**");
        let is_link_text = before.ends_with('[') && !self.open_links.is_empty();
        let starts_word = before.is_empty() || before.ends_with([' ', '(', '@', '"', '\n']);
        is_bold || is_link_text || (starts_word && !after.starts_with(['_', '*', ']']))
    }

    fn read_link(&mut self, url: &str, kind: LinkType, range: Range<usize>) {
        let place = match kind {
            LinkType::Email => return,
            LinkType::Inline | LinkType::Autolink => {
                let text_length = self.document[range.clone()].rfind("](").unwrap_or(0);
                range.start + text_length..range.end
            }
            // The target is written, and so is to be corrected, where the label is defined.
            _ => self.definitions.get(url).cloned().unwrap_or(range),
        };
        self.add_target(url, place);
    }

    fn read_html(&mut self, range: Range<usize>) {
        let mut searched_to = HashMap::new();
        let html = &self.document[range.clone()];
        if html.contains(" path=") && !html.contains("<!--") {
            self.add_paths_in(range.clone());
        }
        for address in html::addresses(html) {
            // The same address may stand on several lines of one block.
            let start = searched_to.entry(address.clone()).or_insert(range.start);
            let rest = *start..range.end;
            *start = self
                .offset_of(&address, &rest)
                .map_or(*start, |found| found + address.len());
            let count = self.mentions.len();
            self.add_target(&address, rest);
            self.mentions[count..]
                .iter_mut()
                .for_each(|mention| mention.is_in_html = true);
        }
    }

    fn add_target(&mut self, url: &str, within: Range<usize>) {
        for (text, what) in links::mentions(url) {
            self.add_to_passage(text, what, within.clone());
        }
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
            self.add_requests(&block);
            self.add_variables(&block);
            if block.label != Label::Dotenv {
                self.add_commands(&block);
            }
            for line in block
                .lines
                .iter()
                .filter(|line| block.label == Label::Shell && line.text.starts_with("# "))
            {
                self.add_paths_in(line.offset + 1..line.range().end);
            }
        } else {
            self.add_requests(&block);
            block
                .lines
                .iter()
                .for_each(|line| self.add_paths_in(line.range()));
            self.add_imports_and_keys(&block);
        }
        if self.list_depth == 0 {
            self.introduction = Wording::Plain;
        }
    }

    fn add_drawing(&mut self, tree: &[TreeEntry]) {
        let all_paths: Arc<[String]> = tree.iter().map(|entry| entry.path.clone()).collect();
        for entry in tree {
            let what = Mentioned::path(&entry.path, PathForm::Drawn(all_paths.clone()));
            let wording = wording::in_sentence("", &entry.remark.replace('#', " "));
            self.add(entry.name, what, entry.range.clone(), wording);
        }
    }

    /// Code, a shell comment or a tag may name one of the project's files. Only history can show that.
    fn add_paths_in(&mut self, range: Range<usize>) {
        let document = self.document;
        for path in inline::paths_in_code(&document[range.clone()]) {
            self.add(
                path,
                Mentioned::path(path, PathForm::Word),
                range.clone(),
                Wording::Example,
            );
        }
    }

    fn add_imports_and_keys(&mut self, block: &CodeBlock) {
        let (Some(first), Some(last)) = (block.lines.first(), block.lines.last()) else {
            return;
        };
        let document = self.document;
        for (range, what) in
            interface::imports(&block.language, &document[first.offset..last.range().end])
        {
            let range = first.offset + range.start..first.offset + range.end;
            self.add(&document[range.clone()], what, range, Wording::Plain);
        }
        for line in &block.lines {
            if let Some(key) = interface::key(&block.language, line.text) {
                let what = Mentioned::Interface {
                    key: key.to_owned(),
                    part: Interface::Key(key.to_owned()),
                };
                self.add(key, what, line.range(), Wording::Example);
            }
        }
    }

    fn add_requests(&mut self, block: &CodeBlock) {
        for line in &block.lines {
            if let Some((text, what)) = shape::request(line.text.trim_start()) {
                self.add(text, what, line.range(), Wording::Tentative);
            }
        }
    }

    fn add_variables(&mut self, block: &CodeBlock) {
        for line in &block.lines {
            if let Some(name) = line.variable() {
                let what = Mentioned::Symbol(name.to_owned());
                self.add(name, what, line.range(), Wording::Tentative);
            }
        }
    }

    fn add_commands(&mut self, block: &CodeBlock) {
        let mut folder = PathBuf::new();
        let mut continued = None;
        for (line, command) in block.commands() {
            self.cloned = commands::cloned_repository(command)
                .map(Arc::from)
                .or(self.cloned.take());
            self.is_in_new_project = commands::makes_project(command)
                || self.is_in_new_project && !command.contains("git clone ");
            // After a `\`, the words are further arguments, and the first is no program.
            let whole = match continued {
                Some(program) if !command.trim_start().starts_with(['&', '|']) => {
                    format!("{program} {command}")
                }
                _ => command.to_owned(),
            };
            let is_chained = command.trim_end().ends_with(['&', '|', ';']);
            let program = whole.split_whitespace().find(|word| !word.contains('='));
            continued = program
                .filter(|_| line.text.ends_with('\\') && !is_chained)
                .map(str::to_owned);
            let mut mentions = commands::mentions(&whole, &mut folder);
            mentions.retain(|mention| whole == command || command.contains(&mention.text));
            for mention in mentions {
                // A block without a label may hold anything, and its lines are often templates.
                let wording = if command.contains("2>/dev/null") {
                    // Whoever hides the error expects that the file may be missing.
                    Wording::Optional
                } else if block.label == Label::Shell || is_one_task(&mention.what) {
                    Wording::Plain
                } else {
                    Wording::Tentative
                };
                self.add(&mention.text, mention.what, line.range(), wording);
            }
        }
    }
}

fn is_one_task(what: &Mentioned) -> bool {
    matches!(what, Mentioned::Command(invocation) if invocation.names.len() == 1)
}
