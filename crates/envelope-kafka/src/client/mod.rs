//! A thin client whose defaults lose nothing.

pub(crate) mod consumer;
pub(crate) mod context;
mod prefetch;
mod producer;
mod reports;
mod settings;
pub(crate) mod topic;

pub use consumer::{Consumer, Record};
pub use producer::{Delivery, Destination, Pending, Producer};
pub use settings::Kafka;
pub use topic::Start;
