//! Why a reference is left out, or undecided. An observation that failed is never such a reason.

/// Why it is left out.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Reason {
    #[error("the text says that it is gone")]
    SaidToBeGone,
    #[error("it is in a dated passage or a finished task, which tells of the past")]
    Dated,
    #[error("an example or a version in such a note often tells of past work")]
    InLooseNote,
    #[error("the text says that it may not be there")]
    Optional,
    #[error("the words about it were written after it went")]
    WrittenAsItWent,
    #[error("it reads as an example, or as still to be made")]
    Example,
    #[error("it is a pattern")]
    Pattern,
    #[error("it is outside the project")]
    OutsideProject,
    #[error("in a guide, it means the one in the reader's project")]
    ReadersOwn,
    #[error("it belongs to another program")]
    OtherProgram,
    #[error("it is not on this repository's default branch")]
    OtherRepository,
    #[error("its section works in a clone of another repository")]
    InOtherClone,
    #[error("git ignores it")]
    Generated,
    #[error("a site may generate or redirect it")]
    MayBeOnSite,
    /// Its file, or the folder above it in a drawn tree.
    #[error("what it is in is missing, and is judged by itself")]
    InMissingParent,
    #[error("nothing shows that this project had it while the line stood")]
    NeverHeld,
    #[error("the project allows that version")]
    AllowedVersion,
    /// Something like it is there, and may be what is meant. If it held until lately, it is undecided.
    #[error("{0}")]
    Ambiguous(String),
}

/// Why a line may be right although what it cites is gone. Each text follows "it is no longer found, but".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Doubt {
    #[error("the text already called it old while it was there")]
    CalledOld,
    #[error("this sentence was written after it went")]
    NewSentence,
    #[error("the commit that took it also wrote this line")]
    WentAsWritten,
    #[error("this page was never revised, and may be a record of its time")]
    NeverRevised,
    #[error("its files come and go, and git keeps no empty folder")]
    EmptiedFolder,
    #[error("several files had that name, which may be that of a kind of file")]
    KindOfFile,
    #[error("the code has that name, and may write such a file")]
    WrittenByProgram,
    #[error("such a pattern may only guard against files of that name")]
    Guard,
    #[error("only the end of its path fitted, and a guide may mean the reader's own")]
    ReadersOwn,
    #[error("the site may generate or redirect that address")]
    MayBeOnSite,
    #[error("{0}")]
    Ambiguous(String),
}

impl Doubt {
    pub fn help(&self) -> &'static str {
        match self {
            Self::CalledOld | Self::NewSentence | Self::WentAsWritten => {
                "say that it was removed, or correct the line"
            }
            Self::NeverRevised => {
                "correct the line, or date the page: `Date: 2025-03-14` below its title"
            }
            Self::EmptiedFolder => "commit a `.gitkeep` in the folder, or correct the line",
            Self::KindOfFile | Self::WrittenByProgram | Self::Guard => {
                "correct the line, if no such file is to come"
            }
            Self::Ambiguous(_) => "correct the line, if that is not what it means",
            Self::ReadersOwn => "correct the line, if it means this project's",
            Self::MayBeOnSite => "try the link on the site, and correct it if it is dead",
        }
    }
}
