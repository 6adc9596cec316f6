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

    // What the project says.
    Ignored,
    DrawnUnderMissingFolder,
    NotShownToBeOwnPath,
    NeverDeclared,
    RunOutsideProject,
    NoTaskFile(&'static str),
    MayBeProgram,
    /// With the file that has the task, if one is known to.
    MayRunElsewhere(Option<String>),
    /// Something like it is there, and may be what is meant.
    Ambiguous(String),
}

impl Reason {
    /// An example is not among these, because history can show that one was real.
    pub fn of_stance(stance: Stance) -> Option<Self> {
        match stance {
            Stance::Denied => Some(Self::Denied),
            Stance::Optional => Some(Self::Optional),
            Stance::ToBeMade => Some(Self::ToBeMade),
            Stance::Plain | Stance::Example => None,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const PLACE_UNSAID: &str = "the text does not say where it is run";
        f.write_str(match self {
            Self::Denied => "the text says that it is gone, or not to be used",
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
