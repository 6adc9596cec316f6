//! A claim that carries the notes on a document's text that its agent never reads.

use truth_checks::claim::{Check, Claim, Context};
use truth_model::finding::Finding;
use truth_model::judgement::Judgement;
use truth_model::span::Span;
use truth_observe::Pending;

use crate::unread::header_of_document;

pub struct NotLoaded {
    /// The document, as reports name it.
    pub name: String,
    /// The place of the first note.
    pub span: Span,
    pub notes: Vec<Finding>,
}

impl NotLoaded {
    pub fn into_claim(self) -> Claim {
        Claim {
            header: header_of_document(&self.name, self.span),
            check: Box::new(self),
        }
    }
}

impl Check for NotLoaded {
    fn judge(&self, _: &Context) -> Result<Judgement, Pending> {
        Ok(Judgement::of(self.notes.clone()))
    }
}
