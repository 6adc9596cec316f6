//! Splitting a shell line into the commands that it would run. It never fails: what does not parse is read as words.

use std::iter::Peekable;
use std::str::Chars;

/// Substitutions nest no deeper; past it their text is read as further commands of the same level.
const DEEPEST: usize = 64;
const LONGEST_PLACEHOLDER: usize = 60;
/// Stands in a word for what a substitution would give.
const UNKNOWN: char = '$';

#[derive(Debug, Default)]
pub struct Command {
    pub words: Vec<String>,
    /// Its here-document or here-string.
    pub input: Option<String>,
    /// It reads what the command before it prints.
    pub is_piped: bool,
}

impl Command {
    pub fn words(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).collect()
    }
}

struct Parser<'a> {
    chars: Peekable<Chars<'a>>,
    commands: Vec<Command>,
    /// Quotes are plain characters, in a second reading of a line that leaves one open.
    ignores_quotes: bool,
    /// `<name>` is part of a word, and no redirection.
    has_placeholders: bool,
    unclosed: bool,
}

/// What the next word is for.
#[derive(Default, PartialEq)]
enum Role {
    #[default]
    Argument,
    File,
    HereString,
    Delimiter,
}

/// The state of one list of commands.
#[derive(Default)]
struct List {
    command: Command,
    word: Option<String>,
    is_quoted: bool,
    role: Role,
    /// The here-documents that start after this line.
    documents: Vec<HereDocument>,
}

struct HereDocument {
    delimiter: String,
    /// Nothing in it is expanded.
    is_quoted: bool,
    /// The index of the command that reads it.
    reader: Option<usize>,
}

pub fn parse(line: &str) -> Vec<Command> {
    commands(line, false)
}

pub(super) fn with_placeholders(line: &str) -> Vec<Command> {
    commands(line, true)
}

fn commands(line: &str, has_placeholders: bool) -> Vec<Command> {
    let read = |ignores_quotes| {
        let chars = line.chars().peekable();
        let mut parser = Parser {
            chars,
            commands: Vec::new(),
            ignores_quotes,
            has_placeholders,
            unclosed: false,
        };
        parser.list(None, 0);
        parser
    };
    Some(read(false))
        .filter(|parser| !parser.unclosed)
        .unwrap_or_else(|| read(true))
        .commands
}

impl List {
    fn word(&mut self) -> &mut String {
        self.word.get_or_insert_default()
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match std::mem::take(&mut self.role) {
            Role::Argument => self.command.words.push(word),
            Role::File => {}
            Role::HereString => self.command.input = Some(word),
            Role::Delimiter => self.documents.push(HereDocument {
                delimiter: word,
                is_quoted: self.is_quoted,
                reader: None,
            }),
        }
        self.is_quoted = false;
    }

    fn end_command(&mut self, commands: &mut Vec<Command>) {
        self.end_word();
        if !self.command.words.is_empty() {
            for document in self
                .documents
                .iter_mut()
                .rev()
                .take_while(|document| document.reader.is_none())
            {
                document.reader = Some(commands.len());
            }
            commands.push(std::mem::take(&mut self.command));
        }
    }
}

impl Parser<'_> {
    fn next_is(&mut self, wanted: char) -> bool {
        self.chars.next_if_eq(&wanted).is_some()
    }

    fn list(&mut self, closer: Option<char>, depth: usize) {
        let (mut list, mut open_parentheses) = (List::default(), 0_usize);
        while let Some(char) = self.chars.next() {
            match char {
                _ if Some(char) == closer && (char != ')' || open_parentheses == 0) => break,
                '\\' => {
                    self.next_is('\r');
                    if let Some(escaped) = self.chars.next().filter(|it| *it != '\n') {
                        list.word().push(escaped);
                    }
                    list.is_quoted |= list.word.is_some();
                }
                '\'' | '"' if self.ignores_quotes => {}
                '\'' | '"' => {
                    list.is_quoted = true;
                    self.quoted(Some(char), list.word(), depth);
                }
                '$' if self.next_is('\'') => self.quoted(Some('$'), list.word(), depth),
                '$' | '`' => self.expansion(char, list.word(), depth),
                '#' if list.word.is_none() => {
                    while self.chars.next_if(|it| *it != '\n').is_some() {}
                }
                '<' if let Some(length) = self.placeholder_length() => {
                    list.word()
                        .extend(['<'].into_iter().chain(self.chars.by_ref().take(length)));
                }
                '<' | '>' if depth < DEEPEST && self.next_is('(') => {
                    self.list(Some(')'), depth + 1)
                }
                '<' | '>' => self.redirection(char, &mut list),
                '&' if self.chars.peek() == Some(&'>') => list.end_word(),
                // `name=(a b)` is a list of words, and `name()` starts a definition.
                '(' if list.word.as_ref().is_some_and(|word| word.ends_with('=')) => {
                    while self.chars.next().is_some_and(|it| it != ')') {}
                }
                '(' if self.next_is(')') => {
                    list = List {
                        documents: list.documents,
                        ..List::default()
                    }
                }
                // A pattern of `case`.
                ')' if open_parentheses == 0 => {
                    list = List {
                        documents: list.documents,
                        ..List::default()
                    }
                }
                '\n' | ';' | '&' | '|' | '(' | ')' => {
                    open_parentheses =
                        open_parentheses + usize::from(char == '(') - usize::from(char == ')');
                    list.end_command(&mut self.commands);
                    list.command.is_piped |= char == '|' && !self.next_is('|');
                    if char == '\n' {
                        std::mem::take(&mut list.documents)
                            .into_iter()
                            .for_each(|it| self.here_document(it, depth));
                    }
                }
                _ if char.is_whitespace() => list.end_word(),
                _ => list.word().push(char),
            }
        }
        list.end_command(&mut self.commands);
    }

    /// After a `<`: the characters up to and with the `>` of a placeholder.
    fn placeholder_length(&self) -> Option<usize> {
        let ahead: String = self
            .has_placeholders
            .then(|| self.chars.clone().take(LONGEST_PLACEHOLDER).collect())?;
        let (name, _) = ahead.split_once('>')?;
        (name.trim() == name && !name.starts_with(['<', '('])).then(|| name.chars().count() + 1)
    }

    fn redirection(&mut self, first: char, list: &mut List) {
        // The 2 of `2>` is no argument.
        list.word
            .take_if(|word| !list.is_quoted && word.chars().all(|char| char.is_ascii_digit()));
        list.end_word();
        list.role = match first == '<' && self.next_is('<') {
            true if self.next_is('<') => Role::HereString,
            true => Role::Delimiter,
            false => Role::File,
        };
        let tail = if list.role == Role::Delimiter {
            "-"
        } else {
            ">&|"
        };
        self.chars.next_if(|char| tail.contains(*char));
    }

    /// Reads up to the closing quote: `'`, `"`, `$` for `$'…'`, or none for a here-document.
    fn quoted(&mut self, quote: Option<char>, word: &mut String, depth: usize) {
        let closer = quote.map(|quote| if quote == '$' { '\'' } else { quote });
        while let Some(char) = self.chars.next() {
            match char {
                _ if Some(char) == closer => return,
                '\\' if quote != Some('\'') => word.extend(self.chars.next().map(|it| {
                    if it == 'n' && quote == Some('$') {
                        '\n'
                    } else {
                        it
                    }
                })),
                '$' | '`' if closer != Some('\'') => self.expansion(char, word, depth),
                _ => word.push(char),
            }
        }
        self.unclosed |= quote.is_some();
    }

    fn expansion(&mut self, mark: char, word: &mut String, depth: usize) {
        word.push(UNKNOWN);
        if depth >= DEEPEST {
            self.unclosed = true;
        } else if mark == '`' {
            self.list(Some('`'), depth + 1);
        } else if self.next_is('(') {
            // `<<` in arithmetic starts no here-document.
            if self.chars.peek() == Some(&'(')
                && self
                    .chars
                    .clone()
                    .take(200)
                    .take_while(|it| *it != ')')
                    .any(|it| it == '<')
            {
                while self.chars.next_if(|it| *it != ')').is_some() {}
                self.chars.next();
            }
            self.list(Some(')'), depth + 1);
        }
    }

    fn here_document(&mut self, document: HereDocument, depth: usize) {
        let mut body = String::new();
        while self.chars.peek().is_some() {
            let line: String = self
                .chars
                .by_ref()
                .take_while(|char| *char != '\n')
                .collect();
            if line.trim() == document.delimiter {
                break;
            }
            body.extend([&line, "\n"]);
        }
        if !document.is_quoted {
            let mut inner = Parser {
                chars: body.chars().peekable(),
                commands: Vec::new(),
                ..*self
            };
            inner.quoted(None, &mut String::new(), depth + 1);
            self.commands.extend(inner.commands);
        }
        if let Some(reader) = document.reader {
            self.commands[reader].input = Some(body);
        }
    }
}
