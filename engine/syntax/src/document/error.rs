//! Why a text is not a valid document.

use truth_model::span::Span;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub message: String,
    pub span: Span,
}

impl SyntaxError {
    pub(super) fn new(message: impl Into<String>, span: Span) -> Self {
        let message = message.into();
        Self { message, span }
    }

    pub(super) fn too_deep(limit: usize, span: Span) -> Self {
        let message = format!("it nests deeper than the limit of {limit} levels");
        Self { message, span }
    }
}
