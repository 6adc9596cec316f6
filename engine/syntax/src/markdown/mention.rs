//! What a document mentions, and how it does so.

use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::sync::Arc;

use truth_model::source_map::SourceFile;
use truth_model::span::Span;

use crate::tasks::Invocation;

/// One place where a document names a path, symbol, flag or command.
#[derive(Clone, Debug)]
pub struct Mention {
    /// The words as the document has them.
    pub text: String,
    pub what: Mentioned,
    pub wording: Wording,
    pub span: Span,
    pub line: usize,
    /// Its section is for a reader who has a clone of the project.
    pub is_for_developers: bool,
    /// It is in a task that is ticked off, or in a passage or a section that has a date.
    pub is_dated: bool,
    /// The name of the repository that its section has told the reader to clone.
    pub cloned: Option<Arc<str>>,
    /// Its section has told the reader to make a new project.
    pub is_in_new_project: bool,
    /// It is in an HTML tag, which a site generator leaves as it is.
    pub is_in_html: bool,
    /// A `<!-- truth: … -->` comment takes it out of the check.
    pub is_silenced: bool,
}

impl Mention {
    /// A mention with plain wording. Call `in_source` on it before it is used.
    pub(crate) fn plain(text: &str, what: Mentioned, range: Range<usize>) -> Self {
        Self {
            text: text.to_owned(),
            what,
            wording: Wording::Plain,
            span: Span::new(range.start, range.end),
            line: 0,
            is_for_developers: true,
            is_dated: false,
            cloned: None,
            is_in_new_project: false,
            is_in_html: false,
            is_silenced: false,
        }
    }

    /// Whether it is a path that a program follows.
    pub fn is_followed(&self) -> bool {
        matches!(&self.what, Mentioned::Path { form, .. } if form.is_followed())
    }

    /// Turns its offsets in this source into a span of the source map, and sets its line.
    pub(crate) fn in_source(self, source: &SourceFile) -> Self {
        let span = self.span.shifted(source.base);
        Self {
            span,
            line: source.locate(span).line,
            ..self
        }
    }
}

#[derive(Clone, Debug)]
pub enum Mentioned {
    Path {
        path: String,
        form: PathForm,
        /// Where a `cd` before the path leads.
        folder: PathBuf,
        part: Option<Box<Part>>,
    },
    /// One of the globs that say when a rule applies.
    Glob {
        pattern: String,
        /// All of the rule's globs.
        all: Arc<[String]>,
    },
    Symbol(String),
    Flag {
        name: String,
        /// The program that it is given to, if it stands in a command.
        program: Option<String>,
    },
    Command(Invocation),
    /// As in `POST /api/cart`. The path has no query.
    Request {
        method: String,
        path: String,
    },
    /// A part of the project's own interface. The key tells it from a namesake.
    Interface {
        key: String,
        part: Interface,
    },
    /// As in "Go 1.24 or later". The subject is in lower case.
    Version {
        subject: String,
        number: String,
        stated: Stated,
    },
    /// A value, with what the comment after it says.
    Tied(String),
    /// A path or a pattern in a program's configuration.
    Configured {
        pattern: String,
        rules: PatternRules,
        must_match: bool,
    },
}

/// Whether it is this project's is known only once the project's own names are.
#[derive(Clone, Debug)]
pub enum Interface {
    Subcommand {
        program: String,
        name: String,
    },
    /// A key in a block of configuration.
    Key(String),
    /// A module, or a name in it.
    Import {
        is_python: bool,
        module: String,
        name: Option<String>,
    },
    /// `of` is the package or the file that the command names, if it names one.
    Listed {
        list: List,
        name: String,
        of: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum List {
    Extras,
    CargoBinaries,
    MageTargets,
    ComposeServices,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stated {
    /// It is the one that the project uses.
    Used,
    /// It is the least that the project needs.
    Least,
    /// A file such as a Dockerfile installs it.
    Installed,
}

/// Whose rules a pattern is read by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PatternRules {
    CodeOwners,
    WorkflowFilter,
    /// As the labeler reads it.
    FileGlob,
    /// It names a file or a folder, or matches one.
    Path,
}

/// A place inside a file.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Anchor(String),
    Lines(RangeInclusive<usize>),
    /// A test or a function, as in `test_cart.py::test_total`.
    Name(String),
}

/// The variables that agents put before a path, and the folder that each stands for.
const VARIABLES: &[(&str, Start)] = &[
    ("$CLAUDE_PROJECT_DIR/", Start::Project),
    ("${CLAUDE_PROJECT_DIR}/", Start::Project),
    ("${CLAUDE_PROJECT_DIR:-.}/", Start::Project),
    ("$GEMINI_PROJECT_DIR/", Start::Project),
    ("${workspaceFolder}/", Start::Project),
    ("$CLAUDE_PLUGIN_ROOT/", Start::Plugin),
    ("${CLAUDE_PLUGIN_ROOT}/", Start::Plugin),
    ("$CLAUDE_SKILL_DIR/", Start::Skill),
    ("${CLAUDE_SKILL_DIR}/", Start::Skill),
    ("{baseDir}/", Start::Skill),
];

/// The folder that a variable stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    Project,
    Plugin,
    Skill,
}

impl Start {
    /// Splits a text that starts with such a variable.
    pub fn split(text: &str) -> Option<(Self, &str)> {
        let after = |(variable, start): &(&str, Self)| Some((*start, text.strip_prefix(variable)?));
        VARIABLES.iter().find_map(after)
    }

    pub fn is_in(text: &str) -> bool {
        let mut variables = VARIABLES.iter();
        variables.any(|(variable, _)| text.contains(variable.trim_end_matches('/')))
    }
}

impl Mentioned {
    pub fn path(path: &str, form: PathForm) -> Self {
        Self::Path {
            path: path.to_owned(),
            form,
            folder: PathBuf::new(),
            part: None,
        }
    }

    /// For a path, the same with a place inside the file.
    pub fn with_part(mut self, inside: Option<Part>) -> Self {
        if let Self::Path { part, .. } = &mut self {
            *part = inside.map(Box::new);
        }
        self
    }

    /// For a path, the same as seen after a `cd`.
    pub fn after_cd(mut self, destination: PathBuf) -> Self {
        if let Self::Path { folder, .. } = &mut self {
            *folder = destination;
        }
        self
    }

    /// Returns what identifies the mention where its text does not. Two folders of a drawn tree
    /// may each have an `index.ts`.
    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Path {
                path,
                form: PathForm::Drawn(_),
                ..
            } => Some(path),
            Self::Interface { key, .. } => Some(key),
            _ => None,
        }
    }
}

/// How a path is written, which says how likely it is to be a path of this project.
#[derive(Clone, Debug, PartialEq)]
pub enum PathForm {
    /// In backticks, or a whole path in prose.
    CodeSpan,
    /// A link or an image, in Markdown or HTML. An empty path means the document itself.
    Link,
    /// A link to a file on a forge, which may be in this very repository.
    Url(Arc<ForgeUrl>),
    /// An `@` import.
    Import,
    /// A link in a rule of Cursor's, which starts with `mdc:`.
    RuleLink,
    /// What an `import` in MDX loads.
    Module,
    /// What mdBook takes in, from the page's folder.
    BookInclude,
    /// What MkDocs takes in, from a folder that its settings name.
    Snippet,
    /// It follows a variable that an agent sets.
    Behind(Start),
    /// The script that a command runs.
    Program,
    /// The script that a hook or an MCP server runs.
    Hook {
        /// It is run by its path, and not given to an interpreter.
        must_be_executable: bool,
    },
    /// A word of a command that reads files.
    Argument,
    /// A word in prose or in a command that may or may not name a file.
    Word,
    /// A word in a line of a code block that is no command, but a listing or a program's output.
    Listed,
    /// An entry of a drawn tree. It holds the paths of all the tree's entries.
    Drawn(Arc<[String]>),
}

impl PathForm {
    /// Whether a program follows the path exactly as it is written, whatever the words around it.
    pub fn is_followed(&self) -> bool {
        matches!(
            self,
            Self::Link
                | Self::Url(_)
                | Self::Import
                | Self::RuleLink
                | Self::Module
                | Self::BookInclude
                | Self::Snippet
                | Self::Behind(_)
                | Self::Hook { .. }
        )
    }
}

#[derive(Debug, PartialEq)]
pub struct ForgeUrl {
    /// As in `github.com/acme/shop`, in lower case.
    pub repository: String,
    pub branch: String,
}

/// What the words around a mention say about it. Where several apply, the greatest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Wording {
    #[default]
    Plain,
    /// Its sentence or its heading has a word such as "if" or "add", or is not in English.
    Tentative,
    /// It is called an example, or is still to be made: "such as `X`", "create `X`".
    Example,
    /// Its sentence or its heading has a word such as "not" or "legacy", perhaps about it.
    Negated,
    /// It is called old: "the old `X`".
    Old,
    /// It may well be missing: "`X`, if it exists".
    Optional,
    /// It is said to be gone: "`X` was removed".
    Gone,
}
