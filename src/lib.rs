//! `truth` as a library: check a manifest, judge processes that you observed, verify a memory, decide a hook payload,
//! compare snapshots.
//!
//! ```
//! let report = truth::Check::new(".").manifest_text("[memory]\n'Cargo.toml' = 'path'").run();
//! assert_eq!(report.verdict, truth::Verdict::Pass);
//! ```

mod check;
pub mod hook;
mod processes;
mod text;

pub use truth_engine::check::memory::{MemoryKind, Verification};
pub use truth_engine::code::{Code, Severity};
pub use truth_engine::finding::{Evidence, Finding, Plane};
pub use truth_engine::observe::supervisor::Startup;
pub use truth_engine::report::{Outcome, Report, Status, Summary, Verdict};
pub use truth_engine::snapshot::{Change, ChangeKind, Snapshot, diff};
pub use truth_engine::source::Location;

pub use self::check::Check;
pub use self::processes::{ExpectedProcess, ObservedProcess, judge_processes};
#[doc(hidden)]
pub use self::text::{brief, is_active, plain};

/// Looks for one path, symbol, flag or command under a folder. A folder that is not there gives `exists: false`.
///
/// ```
/// use truth::{MemoryKind, verify_reference};
///
/// assert!(verify_reference(".", MemoryKind::Path, "Cargo.toml").exists);
/// assert!(!verify_reference("/no/such/folder", MemoryKind::Symbol, "main").exists);
/// ```
pub fn verify_reference(
    folder: impl AsRef<std::path::Path>,
    kind: MemoryKind,
    value: &str,
) -> Verification {
    truth_engine::check::memory::verify(folder.as_ref(), kind, value)
}
