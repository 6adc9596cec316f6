//! Why a reference is left out. An observation that failed is never such a reason.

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
    /// Something like it is there, and may be what is meant.
    #[error("{0}")]
    Ambiguous(String),
}
