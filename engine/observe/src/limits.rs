//! The limits that several sources share. `docs/limits.md` lists them for users.

use std::time::Duration;

pub const MIB: u64 = 1 << 20;

/// The most bytes in a manifest, a script or a dotenv file.
pub const MANIFEST_LIMIT: u64 = 16 * MIB;

/// The most bytes in an imported document or a searched source file.
pub const DOCUMENT_LIMIT: u64 = 64 * MIB;

/// The most bytes that a child program or a supervisor may send.
pub const OUTPUT_LIMIT: u64 = 256 * MIB;

/// How long a request, a handshake or a child program may take, unless the manifest says otherwise.
pub const TIMEOUT: Duration = Duration::from_secs(10);
