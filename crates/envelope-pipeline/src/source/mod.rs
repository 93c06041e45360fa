//! The seam for places that a pipeline reads from.
//!
//! A source opens a [`Partition`] for each ordered run of messages that it owns, and pushes [`Input`]s into
//! it. It learns what is complete from [`Partition::finished`], or message by message from
//! [`Input::receipt`]. When it loses a partition, or the pipeline stops, it drains the partition.

mod input;
mod message;
mod partition;

use std::sync::Arc;

use envelope::{Header, Reader};

pub use input::{Input, Outcome, Receipt, clock_offset};
pub(crate) use message::Message;
pub use partition::Partition;

use crate::engine::Engine;
use crate::{BoxFuture, Error, Order};

/// A place to read wires from.
pub trait Source: Send + 'static {
    /// What the pipeline needs to know of this source before it starts.
    fn profile(&self) -> Profile;

    /// Feeds the pipeline until [`Intake::stopping`] or the end of the input. Before it returns, it drains its
    /// partitions and commits what they finished.
    fn run(self: Box<Self>, intake: Intake) -> BoxFuture<'static, Result<(), Error>>;
}

impl<S: Source> From<S> for Box<dyn Source> {
    fn from(source: S) -> Self {
        Box::new(source)
    }
}

/// How a source's messages are to be treated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// The reader to use where the pipeline names none.
    pub reader: Reader,
    /// What is unfinished comes again. If not, a shutdown goes on with all that was pushed until the source calls
    /// [`Partition::finish`] and it is done, or the deadline passes.
    pub redelivers: bool,
    /// The source tells the sender of a refusal, which completes the message.
    pub answers_refusals: bool,
    /// If set, a dead letter keeps only the event's own headers and these.
    pub dead_letter_headers: Option<Vec<String>>,
}

impl Profile {
    /// The profile of a broker: nobody to answer, and every header worth keeping.
    pub fn new(reader: Reader) -> Self {
        Self { reader, redelivers: true, answers_refusals: false, dead_letter_headers: None }
    }

    pub(crate) fn keeps_in_dead_letter(&self, header: Header<'_>) -> bool {
        self.dead_letter_headers.as_ref().is_none_or(|named| {
            header.is_attribute() || header.is_content_type() || named.iter().any(|name| header.is(name))
        })
    }
}

/// A source's way into a running pipeline. It works from any thread.
#[derive(Clone)]
pub struct Intake(pub(crate) Arc<Engine>);

impl Intake {
    /// Starts to handle a partition. `name` is what health and metrics call it.
    pub fn open(&self, name: impl Into<String>) -> Partition {
        Partition::open(&self.0, name.into())
    }

    /// The order that the pipeline keeps, for a source that has to work to deliver in order.
    pub fn order(&self) -> Order {
        self.0.order
    }

    /// The reader that the pipeline uses, for its limits.
    pub fn reader(&self) -> &Reader {
        &self.0.profile.reader
    }

    /// How many more records [`Settings::records`](crate::Settings::records) allows, over all partitions.
    pub fn spare_records(&self) -> usize {
        self.0.settings.records.saturating_sub(self.0.monitor.records_in_flight())
    }

    /// Whether the pipeline is shutting down.
    pub fn is_stopping(&self) -> bool {
        self.0.stop.is_cancelled()
    }

    /// Waits until the pipeline is shutting down.
    pub async fn stopping(&self) {
        self.0.stop.cancelled().await;
    }
}
