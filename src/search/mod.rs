//! What engines share: their trait, the limits, the outcome and the running search.

mod context;
mod engine;
mod limits;
mod memory;
mod meter;
mod outcome;
mod pool;
mod solution;
mod threads;
mod walk;

pub use context::Search;
pub use engine::{Engine, Objective, Unsupported};
#[cfg(feature = "cli")]
pub(crate) use limits::Shared;
pub use limits::{Cancel, Limit};
pub(crate) use limits::{Limits, Reach};
pub use memory::Lease;
pub use meter::Meter;
pub use outcome::{Outcome, Report, Stats, Stopped};
#[cfg(feature = "cli")]
pub(crate) use pool::available_cores;
pub(crate) use pool::lock;
pub use solution::{Solution, Solutions};
pub(crate) use walk::{Cutoff, MovesOnly, Walk};
