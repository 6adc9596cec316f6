//! Whether a citation is a claim, and if not, why not.

use std::fmt;

use truth_observe::ObserveError;
use truth_syntax::markdown::Stance;

use crate::memory::Presence;

pub enum Reading {
    Claimed(Presence),
    LeftOut(Reason),
}

impl Reading {
    pub fn unseen(error: &ObserveError) -> Self {
        Self::Claimed(Presence::Unseen(error.clone()))
    }

    /// For a reason that history could overturn. With a gap in the history, it is a claim.
    pub fn left_out_unless(gap: Option<&ObserveError>, reason: Reason) -> Self {
        gap.map_or(Self::LeftOut(reason), Self::unseen)
    }
}

/// Why a citation that does not resolve is no claim. A look that failed is never such a reason.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    // What the words around it say.
    Denied,
    Discouraged,
    Optional,
    ToBeMade,
    Example,
    ExampleOrToBeMade,

    // What its own shape says.
    Pattern,
    StandIn,
    OutsideProject,
    UrlPath,
    HostOrPackage,
    BuildOutput,
    MadeAtRunTime,
    LocalFile,
    ReadersOwn,

    // What the project says.
    Ignored,
    DrawnUnderMissingFolder,
    NotShownToBeOwnPath,
    NamedByCode,
    NeverDeclared,
    WrittenAfterRemoval,
    DefinedByExample,
    OtherProgram,
    OtherRepository,
    InOtherClone,
    MayBeOnSite,
    PartOfMissingFile,
    NoAnchorsKnown,
    RuleLoadsAnyway,
    NeverHadTask,
    RunOutsideProject,
    NoTaskFile(&'static str),
    MayBeProgram,
    /// With the file that has the task, if one is known to.
    MayRunElsewhere(Option<String>),
    /// Something like it is there, and may be what is meant.
    Ambiguous(String),
}

impl Reason {
    /// For a sentence that is true if the thing is missing.
    pub fn of_statement(stance: Stance) -> Option<Self> {
        match stance {
            Stance::Denied => Some(Self::Denied),
            Stance::Optional => Some(Self::Optional),
            _ => None,
        }
    }

    /// For words that count only if the reference did not resolve when they were written.
    pub fn of_hint(stance: Stance) -> Option<Self> {
        match stance {
            Stance::Discouraged => Some(Self::Discouraged),
            Stance::ToBeMade => Some(Self::ToBeMade),
            _ => None,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const PLACE_UNSAID: &str = "the text does not say where it is run";
        f.write_str(match self {
            Self::Denied => "the text says that it is gone, or not to be used",
            Self::Discouraged => "the text says that it is old",
            Self::Optional => "the text says that it may not be there",
            Self::ToBeMade => "the text says that it is still to be made",
            Self::Example => "it is an example",
            Self::ExampleOrToBeMade => "it is an example, or still to be made",
            Self::Pattern => "it is a pattern",
            Self::StandIn => "it reads as an example",
            Self::OutsideProject => "it is outside the project",
            Self::UrlPath => "it is a URL path, or outside the project",
            Self::HostOrPackage => "it names a host or a package",
            Self::BuildOutput => "it is made by a build or an install",
            Self::MadeAtRunTime => "it is made at run time",
            Self::LocalFile => "it is a local file",
            Self::ReadersOwn => "in a guide, it means the one in the reader's project",
            Self::OtherProgram => "it is given to another program",
            Self::OtherRepository => "nothing shows it to be on this repository's default branch",
            Self::InOtherClone => "its section works in a clone of another repository",
            Self::MayBeOnSite => "a site may generate or redirect it",
            Self::PartOfMissingFile => "the link's file is judged by itself",
            Self::NoAnchorsKnown => "its page has anchors that the file does not show",
            Self::RuleLoadsAnyway => "it never matched, and another of the rule's globs does",
            Self::NeverHadTask => "the project did not have it when the line was written",
            Self::NamedByCode => "the code names it, so the program may provide it",
            Self::DefinedByExample => "an example in the document defines it",
            Self::WrittenAfterRemoval => "the line was written after the code had lost it",
            Self::Ignored => "git ignores it",
            Self::DrawnUnderMissingFolder => "the folder above it is not there either",
            Self::NotShownToBeOwnPath => "nothing shows it to be a path of this project",
            Self::NeverDeclared => "nothing shows that this project ever declared it",
            Self::RunOutsideProject => "it is run outside the project",
            Self::NoTaskFile(name) => return write!(f, "the project has no {name} for it"),
            Self::MayBeProgram => "it may be a program, not a script",
            Self::MayRunElsewhere(None) => PLACE_UNSAID,
            Self::MayRunElsewhere(Some(file)) => {
                return write!(f, "{PLACE_UNSAID}; `{file}` has it");
            }
            Self::Ambiguous(why) => why,
        })
    }
}
