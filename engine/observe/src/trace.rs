//! What `TRUTH_LOG` may say about a question.
//!
//! A question can hold a secret: a path or a name that came from a variable. So it is described
//! only on behalf of a claim that holds none, and is otherwise known by that claim's id alone.

use std::cell::RefCell;

use tracing::Level;
use truth_model::claim::ClaimHeader;

struct Asker {
    id: String,
    holds_secret: bool,
}

thread_local! {
    static ASKER: RefCell<Option<Asker>> = const { RefCell::new(None) };
}

pub(crate) fn logs_questions() -> bool {
    tracing::enabled!(Level::DEBUG)
}

/// Runs a claim's judge, so that the log can say who asked each question.
pub fn on_behalf_of<T>(claim: &ClaimHeader, judge: impl FnOnce() -> T) -> T {
    if !logs_questions() {
        return judge();
    }
    let asker = Asker {
        id: claim.id.full(),
        holds_secret: claim.holds_secret,
    };
    let outer = ASKER.replace(Some(asker));
    let result = judge();
    ASKER.set(outer);
    result
}

/// The words for a question that is being asked on this thread.
pub(crate) fn label(description: String, may_hold_secret: bool) -> String {
    ASKER.with_borrow(|asker| match asker {
        Some(asker) if asker.holds_secret && may_hold_secret => {
            format!("(hidden) for {}", asker.id)
        }
        Some(asker) => format!("{description} for {}", asker.id),
        None => description,
    })
}
