//! A typed value that passes through layers which need not know its type.

use std::any::Any;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// Carries a value from an importer to a kind, or from a judge to whoever reads the outcome.
#[derive(Clone, Default)]
pub struct Attachment(Option<Arc<dyn Any + Send + Sync + RefUnwindSafe>>);

impl Attachment {
    pub fn new(value: impl Any + Send + Sync + RefUnwindSafe) -> Self {
        Self(Some(Arc::new(value)))
    }

    /// The value, if there is one of this type.
    pub fn get<T: Any>(&self) -> Option<&T> {
        let value: &dyn Any = self.0.as_deref()?;
        value.downcast_ref()
    }

    /// As `get`, for a caller that keeps the value.
    pub fn shared<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        let value: Arc<dyn Any + Send + Sync> = self.0.clone()?;
        value.downcast().ok()
    }
}

impl std::fmt::Debug for Attachment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Attachment")
    }
}
