//! Splits a shell line into the commands that it would run. This never fails: what does not parse
//! is read as plain words.

use std::iter::Peekable;
use std::mem;
use std::str::Chars;

/// Deeper substitutions are read as further commands of the same level.
const MAX_DEPTH: usize = 64;
const MAX_PLACEHOLDER_LENGTH: usize = 60;
/// How many characters of `$((…))` are searched for a `<`.
const ARITHMETIC_LOOKAHEAD: usize = 200;
/// Stands in a word for what a substitution would give.
const UNKNOWN: char = '$';

#[derive(Debug, Default)]
pub struct Command {
    pub words: Vec<String>,
    /// Its here-document or here-string.
    pub input: Option<String>,
    /// It reads what the command before it prints.
    pub is_piped: bool,
    pub nesting: Nesting,
}

/// Where a command stands among subshells. A `cd` lasts until its subshell ends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Nesting {
    /// How many subshells it is in.
    pub depth: usize,
    /// How many of those the command before it was in too.
    pub shared: usize,
}

impl Nesting {
    fn enter(&mut self, count: usize) {
        self.depth += count;
    }

    fn leave(&mut self, count: usize) {
        self.depth = self.depth.saturating_sub(count);
        self.shared = self.shared.min(self.depth);
    }

    /// Returns the place of a command that ends here.
    fn place_command(&mut self) -> Self {
        let place = *self;
        self.shared = self.depth;
        place
    }
}

impl Command {
    pub fn words(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).collect()
    }
}

/// Returns the commands of a line. A substitution comes before the command that it is in.
pub fn parse(line: &str) -> Vec<Command> {
    parse_with(line, Options::default())
}

/// Returns the words of each command in a line that people are meant to type, without its prompt
/// and its assignments. A `<placeholder>` is kept as part of a word.
pub fn in_document(line: &str) -> Vec<Vec<String>> {
    let options = Options {
        has_placeholders: true,
        ..Options::default()
    };
    parse_with(line, options)
        .into_iter()
        .map(from_program)
        .filter(|words| !words.is_empty())
        .collect()
}

/// The word that ends a here-document, on a line of its own.
#[derive(Clone)]
pub struct Delimiter {
    word: String,
    /// It was opened with `<<-`, so tabs may stand before it.
    allows_tabs: bool,
}

impl Delimiter {
    pub fn ends_at(&self, line: &str) -> bool {
        let line = line.trim_end_matches('\r');
        self.word == line || (self.allows_tabs && self.word == line.trim_start_matches('\t'))
    }

    /// People indent the delimiter with the rest of an example, although a shell would read on.
    pub fn is_meant_by(&self, line: &str) -> bool {
        self.word == line.trim()
    }
}

/// Returns the delimiters of the here-documents that a line of a document opens, in order.
pub fn here_documents(line: &str) -> Vec<Delimiter> {
    let options = Options {
        has_placeholders: true,
        ..Options::default()
    };
    let ended_line = format!("{line}\n");
    let mut parser = Parser::new(&ended_line, options);
    parser.read_list(None, 0);
    parser.delimiters
}

fn from_program(command: Command) -> Vec<String> {
    let is_prompt_or_assignment = |word: &String| word == "$" || word.contains('=');
    let words = command.words.into_iter();
    words.skip_while(is_prompt_or_assignment).collect()
}

fn parse_with(line: &str, mut options: Options) -> Vec<Command> {
    let mut parser = Parser::new(line, options);
    parser.read_list(None, 0);
    // An open quote would hide every command after it, so the line is read again without quotes.
    if parser.has_unclosed_quote {
        options.ignores_quotes = true;
        parser = Parser::new(line, options);
        parser.read_list(None, 0);
    }
    parser.commands
}

#[derive(Clone, Copy, Default)]
struct Options {
    ignores_quotes: bool,
    /// `<name>` is part of a word, and not a redirection.
    has_placeholders: bool,
}

/// What the next word is for.
#[derive(Default, PartialEq)]
enum WordRole {
    #[default]
    Argument,
    RedirectedFile,
    HereString,
    HereDocumentDelimiter {
        allows_tabs: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Single,
    Double,
    /// `$'…'`, which has escapes but no substitutions.
    DollarSingle,
    /// The body of a here-document, which is read like a double-quoted string.
    HereDocument,
}

impl Quoting {
    fn closer(self) -> Option<char> {
        match self {
            Self::Single | Self::DollarSingle => Some('\''),
            Self::Double => Some('"'),
            Self::HereDocument => None,
        }
    }

    fn has_substitutions(self) -> bool {
        matches!(self, Self::Double | Self::HereDocument)
    }
}

struct HereDocument {
    delimiter: Delimiter,
    /// Its delimiter is quoted, so nothing in it is expanded.
    is_quoted: bool,
    /// The index of the command that reads it.
    reader: Option<usize>,
}

/// The state of one list of commands: the whole line, or the inside of a substitution.
#[derive(Default)]
struct List {
    command: Command,
    word: Option<String>,
    is_word_quoted: bool,
    word_role: WordRole,
    open_parentheses: usize,
    /// The here-documents whose bodies start after this line.
    here_documents: Vec<HereDocument>,
}

impl List {
    /// Returns the current word, and starts one if there is none.
    fn word(&mut self) -> &mut String {
        self.word.get_or_insert_default()
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match mem::take(&mut self.word_role) {
            WordRole::Argument => self.command.words.push(word),
            WordRole::RedirectedFile => {}
            WordRole::HereString => self.command.input = Some(word),
            WordRole::HereDocumentDelimiter { allows_tabs } => {
                self.here_documents.push(HereDocument {
                    delimiter: Delimiter { word, allows_tabs },
                    is_quoted: self.is_word_quoted,
                    reader: None,
                })
            }
        }
        self.is_word_quoted = false;
    }

    fn end_command(&mut self, commands: &mut Vec<Command>, nesting: &mut Nesting) {
        self.end_word();
        if self.command.words.is_empty() {
            return;
        }
        let newest_first = self.here_documents.iter_mut().rev();
        for document in newest_first.take_while(|document| document.reader.is_none()) {
            document.reader = Some(commands.len());
        }
        self.command.nesting = nesting.place_command();
        commands.push(mem::take(&mut self.command));
    }

    /// Forgets the words so far, which turned out not to be a command.
    fn discard_command(&mut self) {
        *self = Self {
            open_parentheses: self.open_parentheses,
            here_documents: mem::take(&mut self.here_documents),
            ..Self::default()
        };
    }

    fn is_after_equals_sign(&self) -> bool {
        self.word.as_ref().is_some_and(|word| word.ends_with('='))
    }

    /// Whether the current word is a file descriptor, as the 2 of `2>` is.
    fn is_after_descriptor(&self) -> bool {
        let is_number = |word: &String| word.chars().all(|char| char.is_ascii_digit());
        !self.is_word_quoted && self.word.as_ref().is_some_and(is_number)
    }
}

struct Parser<'a> {
    chars: Peekable<Chars<'a>>,
    options: Options,
    commands: Vec<Command>,
    nesting: Nesting,
    /// Those of all the here-documents so far.
    delimiters: Vec<Delimiter>,
    has_unclosed_quote: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, options: Options) -> Self {
        Self {
            chars: text.chars().peekable(),
            options,
            commands: Vec::new(),
            nesting: Nesting::default(),
            delimiters: Vec::new(),
            has_unclosed_quote: false,
        }
    }

    /// Takes the next character if it is this one.
    fn accept(&mut self, wanted: char) -> bool {
        self.chars.next_if_eq(&wanted).is_some()
    }

    fn skip_until(&mut self, end: char) {
        while self.chars.next_if(|char| *char != end).is_some() {}
    }

    fn skip_past(&mut self, end: char) {
        self.skip_until(end);
        self.chars.next();
    }

    /// Reads commands up to `closer`, or to the end of the text.
    fn read_list(&mut self, closer: Option<char>, depth: usize) {
        let mut list = List::default();
        let own_subshell = usize::from(closer.is_some());
        self.nesting.enter(own_subshell);
        while let Some(char) = self.chars.next() {
            let closes_subshell = char == ')' && list.open_parentheses > 0;
            if Some(char) == closer && !closes_subshell {
                break;
            }
            self.read_character(char, &mut list, depth);
        }
        list.end_command(&mut self.commands, &mut self.nesting);
        self.nesting.leave(own_subshell + list.open_parentheses);
    }

    fn read_character(&mut self, char: char, list: &mut List, depth: usize) {
        match char {
            '\\' => self.read_escape(list),
            '\'' | '"' if self.options.ignores_quotes => {}
            '\'' => {
                list.is_word_quoted = true;
                self.read_quoted(Quoting::Single, list.word(), depth);
            }
            '"' => {
                list.is_word_quoted = true;
                self.read_quoted(Quoting::Double, list.word(), depth);
            }
            '$' if self.accept('\'') => self.read_quoted(Quoting::DollarSingle, list.word(), depth),
            '$' | '`' => self.read_substitution(char, list.word(), depth),
            '#' if list.word.is_none() => self.skip_until('\n'),
            '<' if let Some(length) = self.placeholder_length() => {
                list.word().push('<');
                list.word().extend(self.chars.by_ref().take(length));
            }
            '<' | '>' if depth < MAX_DEPTH && self.accept('(') => {
                self.read_list(Some(')'), depth + 1);
            }
            '<' | '>' => self.read_redirection(char, list),
            '&' if self.chars.peek() == Some(&'>') => list.end_word(),
            // `name=(a b)` is an array.
            '(' if list.is_after_equals_sign() => self.skip_past(')'),
            // A `<<` in arithmetic must not start a here-document.
            '(' if self.is_at_arithmetic_with_less_than() => {
                self.skip_past(')');
                self.accept(')');
            }
            // `name()` starts the definition of a function.
            '(' if self.accept(')') => list.discard_command(),
            // A lone `)` ends a pattern of `case`.
            ')' if list.open_parentheses == 0 => list.discard_command(),
            '\n' | ';' | '&' | '|' | '(' | ')' => self.read_separator(char, list, depth),
            _ if char.is_whitespace() => list.end_word(),
            _ => list.word().push(char),
        }
    }

    fn read_escape(&mut self, list: &mut List) {
        // A backslash before LF or CRLF continues the line.
        self.accept('\r');
        if let Some(escaped) = self.chars.next()
            && escaped != '\n'
        {
            list.word().push(escaped);
        }
        list.is_word_quoted |= list.word.is_some();
    }

    fn read_separator(&mut self, separator: char, list: &mut List, depth: usize) {
        list.end_command(&mut self.commands, &mut self.nesting);
        match separator {
            '(' => {
                list.open_parentheses += 1;
                self.nesting.enter(1);
            }
            ')' => {
                list.open_parentheses -= 1;
                self.nesting.leave(1);
            }
            '|' if !self.accept('|') => list.command.is_piped = true,
            '\n' => {
                for document in mem::take(&mut list.here_documents) {
                    self.read_here_document(document, depth);
                }
            }
            _ => {}
        }
    }

    /// After a `<`, returns how many characters the rest of a placeholder has, with its `>`.
    fn placeholder_length(&self) -> Option<usize> {
        if !self.options.has_placeholders {
            return None;
        }
        let ahead: String = self.chars.clone().take(MAX_PLACEHOLDER_LENGTH).collect();
        let (name, _) = ahead.split_once('>')?;
        let is_placeholder = name.trim() == name && !name.starts_with(['<', '(']);
        is_placeholder.then(|| name.chars().count() + 1)
    }

    fn read_redirection(&mut self, first: char, list: &mut List) {
        if list.is_after_descriptor() {
            list.word = None;
        }
        list.end_word();
        let is_inline_input = first == '<' && self.accept('<');
        list.word_role = if !is_inline_input {
            WordRole::RedirectedFile
        } else if self.accept('<') {
            WordRole::HereString
        } else {
            let allows_tabs = self.accept('-');
            WordRole::HereDocumentDelimiter { allows_tabs }
        };
        // The operator may have one more character, as in `>>`, `>&` and `>|`.
        if !is_inline_input {
            self.chars.next_if(|char| matches!(char, '>' | '&' | '|'));
        }
    }

    /// Reads up to the closing quote, and adds the text to `word`.
    fn read_quoted(&mut self, quoting: Quoting, word: &mut String, depth: usize) {
        let closer = quoting.closer();
        while let Some(char) = self.chars.next() {
            match char {
                _ if Some(char) == closer => return,
                '\\' if quoting != Quoting::Single => match self.chars.next() {
                    Some('n') if quoting == Quoting::DollarSingle => word.push('\n'),
                    escaped => word.extend(escaped),
                },
                '$' | '`' if quoting.has_substitutions() => {
                    self.read_substitution(char, word, depth);
                }
                _ => word.push(char),
            }
        }
        self.has_unclosed_quote |= closer.is_some();
    }

    /// Reads the commands that follow `mark`, which is a `$` or a backtick.
    fn read_substitution(&mut self, mark: char, word: &mut String, depth: usize) {
        word.push(UNKNOWN);
        if depth >= MAX_DEPTH {
            // Its quotes can no longer be paired, so they must not hide a command.
            self.has_unclosed_quote = true;
        } else if mark == '`' {
            self.read_list(Some('`'), depth + 1);
        } else if self.accept('(') {
            // A `<<` in arithmetic must not start a here-document.
            if self.is_at_arithmetic_with_less_than() {
                self.skip_past(')');
            }
            self.read_list(Some(')'), depth + 1);
        }
    }

    fn is_at_arithmetic_with_less_than(&mut self) -> bool {
        if self.chars.peek() != Some(&'(') {
            return false;
        }
        let ahead = self.chars.clone().take(ARITHMETIC_LOOKAHEAD);
        let mut expression = ahead.take_while(|char| *char != ')');
        expression.any(|char| char == '<')
    }

    fn read_here_document(&mut self, document: HereDocument, depth: usize) {
        let body = self.read_lines_until(&document.delimiter);
        self.delimiters.push(document.delimiter);
        if !document.is_quoted {
            let mut inner = Parser::new(&body, self.options);
            inner.nesting = self.nesting;
            inner.read_quoted(Quoting::HereDocument, &mut String::new(), depth + 1);
            self.commands.extend(inner.commands);
        }
        if let Some(reader) = document.reader {
            self.commands[reader].input = Some(body);
        }
    }

    fn read_lines_until(&mut self, delimiter: &Delimiter) -> String {
        let mut body = String::new();
        while self.chars.peek().is_some() {
            let rest_of_line = self.chars.by_ref().take_while(|char| *char != '\n');
            let line: String = rest_of_line.collect();
            if delimiter.is_meant_by(&line) {
                break;
            }
            body.extend([&line, "\n"]);
        }
        body
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_splits_into_the_commands_that_would_run() {
        for (line, expected) in [
            ("a 'b; c' && d\\ e # f", &["a,b; c", "d e"][..]),
            ("a \"$(b `c`)\" 2>&1 >log", &["c", "b,$", "a,$"]),
            ("a <<E\n$(b)\nE\nc <<'E'\n$(d)\nE", &["a", "b", "c"]),
            ("a $((1 << 2))\nb", &["a,$", "b"]),
            ("f() { a; }", &["{,a", "}"]),
            ("echo it's; b", &["echo,its", "b"]),
        ] {
            let commands = parse(line);
            let found = commands.iter().map(|command| command.words.join(","));
            assert_eq!(found.collect::<Vec<_>>(), expected, "{line}");
        }
    }

    #[test]
    fn a_command_knows_the_subshells_that_it_is_in() {
        let commands = parse("a; (b; c $(d)); (e)");
        let places = commands.iter().map(|command| {
            let Nesting { depth, shared } = command.nesting;
            format!("{}{depth}{shared}", command.words[0])
        });
        assert_eq!(
            places.collect::<Vec<_>>(),
            ["a00", "b10", "d21", "c11", "e10"]
        );
    }

    #[test]
    fn a_command_knows_where_its_input_comes_from() {
        let commands = parse("a <<< text | b || c");
        assert_eq!(commands[0].input.as_deref(), Some("text"));
        assert!(commands[1].is_piped);
        assert!(!commands[2].is_piped);
    }

    #[test]
    fn a_documents_line_splits_as_a_shell_splits_it_but_keeps_its_placeholders() {
        for (line, expected) in [
            (
                "$ cd web&&CI=1 make test;make lint # both",
                &["cd web", "make test", "make lint"][..],
            ),
            (
                "make test-<suite name> <a|b> 2>log",
                &["make test-<suite name> <a|b>"],
            ),
            ("(sort <in >out|tee a)", &["sort", "tee a"]),
        ] {
            let commands = in_document(line);
            let found: Vec<_> = commands.iter().map(|words| words.join(" ")).collect();
            assert_eq!(found, expected);
        }
    }
}
