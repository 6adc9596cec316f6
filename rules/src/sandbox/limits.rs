//! How much time and memory a script may take.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rhai::{Dynamic, Engine};
use truth_observe::host::resident_bytes;
use truth_observe::limits::MIB;

pub const MAX_OPERATIONS: u64 = 200_000_000;
pub const MAX_CALL_DEPTH: usize = 64;
pub const MAX_STRING_LENGTH: usize = 32 << 20;
const MAX_EXPRESSION_DEPTH: usize = 128;
const MAX_ITEMS: usize = 1 << 20;
const MAX_MODULES: usize = 64;
const MAX_TIME: Duration = Duration::from_secs(5);
const MAX_MEMORY_GROWTH: u64 = 512 * MIB;

const OPERATIONS_BETWEEN_CHECKS: u64 = 16;
/// Filling memory takes time, so it is enough to measure it now and then.
const FIRST_MEASUREMENT_MS: u64 = 5;
const MS_BETWEEN_MEASUREMENTS: u64 = 20;

pub fn limit_sizes(engine: &mut Engine) {
    engine
        .set_max_operations(MAX_OPERATIONS)
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH)
        .set_max_string_size(MAX_STRING_LENGTH)
        .set_max_array_size(MAX_ITEMS)
        .set_max_map_size(MAX_ITEMS)
        .set_max_modules(MAX_MODULES);
}

/// Ends the script once it has taken too long, or has made the process grow too much. The time
/// counts from this call.
pub fn watch_time_and_memory(engine: &mut Engine) {
    let watch = Watch {
        started: Instant::now(),
        next_measurement_ms: AtomicU64::new(FIRST_MEASUREMENT_MS),
        first_memory: OnceLock::new(),
    };
    engine.on_progress(move |operations| {
        if operations % OPERATIONS_BETWEEN_CHECKS != 0 {
            return None;
        }
        watch.reason_to_stop().map(Dynamic::from)
    });
}

struct Watch {
    started: Instant,
    next_measurement_ms: AtomicU64,
    /// The size of the process when it was first measured, in bytes.
    first_memory: OnceLock<u64>,
}

impl Watch {
    fn reason_to_stop(&self) -> Option<String> {
        let elapsed = self.started.elapsed();
        if elapsed > MAX_TIME {
            return Some(format!("it ran past the limit of {} s", MAX_TIME.as_secs()));
        }
        if self.memory_growth(elapsed)? > MAX_MEMORY_GROWTH {
            return Some(format!(
                "it took more than the limit of {} MiB",
                MAX_MEMORY_GROWTH / MIB
            ));
        }
        None
    }

    /// `None` if no measurement is due, or if the platform has none.
    fn memory_growth(&self, elapsed: Duration) -> Option<u64> {
        let elapsed_ms = elapsed.as_millis() as u64;
        if elapsed_ms < self.next_measurement_ms.load(Relaxed) {
            return None;
        }
        self.next_measurement_ms
            .store(elapsed_ms + MS_BETWEEN_MEASUREMENTS, Relaxed);
        let memory = resident_bytes()?;
        let first_memory = *self.first_memory.get_or_init(|| memory);
        Some(memory.saturating_sub(first_memory))
    }
}
