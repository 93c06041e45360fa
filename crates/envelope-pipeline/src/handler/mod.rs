//! What a handler takes and gives.

mod chain;
mod failure;
mod output;
mod record;

pub(crate) use chain::Chain;
pub use failure::Failure;
pub(crate) use failure::Severity;
pub use output::{IntoOutputs, Output};
pub(crate) use record::Original;
pub use record::{Position, Record};
