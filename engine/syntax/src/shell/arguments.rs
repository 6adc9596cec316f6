//! Reads a command's words the way getopt does.

#[derive(Debug, PartialEq)]
pub enum Argument<'w> {
    /// A name such as `-C` or `--file`, and its value if it has one.
    Option(String, Option<&'w str>),
    Operand(&'w str),
    /// `--`, after which every word is an operand.
    EndOfOptions,
}

/// Which options take a value.
#[derive(Clone, Copy)]
pub enum Valued<'a> {
    Only(&'a [&'a str]),
    /// For a program with many options, of which only these are switches.
    AllBut(&'a [&'a str]),
}

impl Valued<'_> {
    pub fn includes(self, option: &str) -> bool {
        match self {
            Self::Only(valued) => valued.contains(&option),
            Self::AllBut(switches) => !switches.contains(&option),
        }
    }
}

pub struct Arguments<'a, 'w> {
    words: &'a [&'w str],
    valued: Valued<'a>,
    /// The rest of a word of joined short options, such as `C.` of `-sC.`.
    joined: &'w str,
    have_options_ended: bool,
}

/// An option in `value_options` takes the rest of its word, or else the next word.
pub fn arguments<'a, 'w>(words: &'a [&'w str], value_options: &'a [&'a str]) -> Arguments<'a, 'w> {
    Arguments::new(words, Valued::Only(value_options))
}

impl<'a, 'w> Arguments<'a, 'w> {
    pub fn new(words: &'a [&'w str], valued: Valued<'a>) -> Self {
        Self {
            words,
            valued,
            joined: "",
            have_options_ended: false,
        }
    }

    /// The words that have not been read yet.
    pub fn rest(&self) -> &'a [&'w str] {
        self.words
    }

    pub fn skip_word(&mut self) {
        self.take_word();
    }

    fn take_word(&mut self) -> Option<&'w str> {
        self.words.split_off_first().copied()
    }

    fn short_option(&mut self, letter: char) -> Argument<'w> {
        let name = format!("-{letter}");
        self.joined = &self.joined[letter.len_utf8()..];
        if !self.valued.includes(&name) {
            return Argument::Option(name, None);
        }
        let value = match std::mem::take(&mut self.joined) {
            "" => self.take_word(),
            attached => Some(attached.trim_start_matches('=')),
        };
        Argument::Option(name, value)
    }

    fn long_option(&mut self, word: &'w str) -> Argument<'w> {
        match word.split_once('=') {
            Some((name, value)) => Argument::Option(name.to_owned(), Some(value)),
            None if self.valued.includes(word) => {
                Argument::Option(word.to_owned(), self.take_word())
            }
            None => Argument::Option(word.to_owned(), None),
        }
    }
}

impl<'w> Iterator for Arguments<'_, 'w> {
    type Item = Argument<'w>;

    fn next(&mut self) -> Option<Argument<'w>> {
        if let Some(letter) = self.joined.chars().next() {
            return Some(self.short_option(letter));
        }
        let word = self.take_word()?;
        match word.strip_prefix('-') {
            _ if self.have_options_ended => Some(Argument::Operand(word)),
            None | Some("") => Some(Argument::Operand(word)),
            Some("-") => {
                self.have_options_ended = true;
                Some(Argument::EndOfOptions)
            }
            Some(long) if long.starts_with('-') => Some(self.long_option(word)),
            Some(letters) => {
                self.joined = letters;
                self.next()
            }
        }
    }
}
