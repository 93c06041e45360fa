//! The seam for places that a pipeline writes to.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use envelope::{Format, Wire};
use pin_project_lite::pin_project;
use smallbox::{SmallBox, smallbox};

use crate::{BoxFuture, Position};

/// A place to write wires. Order, retry and dead letters are the pipeline's business, not the sink's.
pub trait Sink: Send + Sync + 'static {
    /// The format to write where the pipeline names none.
    fn format(&self) -> Arc<dyn Format>;

    /// What becomes of the order of messages that are in flight together.
    fn ordering(&self) -> Ordering;

    /// Whether a message that came over `transport` can be stored here and read back the same.
    fn can_store(&self, wire: &Wire<'_>, transport: &str) -> bool;

    /// Queues a message behind those queued before it, waiting only for room.
    fn send<'a>(&'a self, wire: &'a Wire<'a>, cause: Cause<'a>) -> BoxFuture<'a, Result<Ack, SinkError>>;

    /// Waits for whatever an acknowledgement did not cover. It is called once, at the end.
    fn flush(&self) -> BoxFuture<'_, Result<(), SinkError>> {
        Box::pin(async { Ok(()) })
    }
}

impl<S: Sink> From<S> for Box<dyn Sink> {
    fn from(sink: S) -> Self {
        Box::new(sink)
    }
}

pin_project! {
    /// A message's acknowledgement, still to come.
    #[must_use = "await it to learn whether the message was written"]
    pub struct Ack {
        #[pin]
        outcome: SmallBox<dyn Future<Output = Result<(), SinkError>> + Send, [usize; 4]>,
    }
}

impl Ack {
    /// Wraps the wait for the outcome. Thousands may be in flight, so a future of up to 4 words is not allocated.
    ///
    /// With [`Ordering::Kept`], the future should only wait for what [`Sink::send`] has started. It is not polled
    /// until earlier ones are ready, so any work in it would run one message at a time.
    pub fn new(outcome: impl Future<Output = Result<(), SinkError>> + Send + 'static) -> Self {
        Self { outcome: smallbox!(outcome) }
    }
}

impl Future for Ack {
    type Output = Result<(), SinkError>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.project().outcome.poll(context)
    }
}

/// How far a sink keeps messages in the order that they were queued. The pipeline holds back what it must.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    /// Always. Once it has queued a message it waits out any outage itself, so an acknowledgement that says
    /// [`SinkError::Unavailable`] stops the pipeline.
    Kept,
    /// Unless one fails and is sent again. Messages with one key, or with none, then go one at a time.
    KeptUntilFailure,
    /// Not at all. Messages whose order matters go one at a time.
    Lost,
}

/// Why a message is sent. It is the same on every retry and redelivery, so a sink can drop repeats by it.
#[derive(Clone, Copy, Debug)]
pub struct Cause<'a> {
    /// The input that led to the message.
    pub position: &'a Position,
    /// Which of that input's outputs it is, or `None` for its dead letter.
    pub output: Option<usize>,
}

/// Why a sink did not take a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SinkError {
    /// The sink is down or busy. The pipeline waits, however long it takes.
    Unavailable {
        /// What happened.
        reason: String,
        /// The least time to wait, if the sink said.
        retry_after: Option<Duration>,
    },
    /// The sink will never take this message. Its input becomes a dead letter.
    Rejected(String),
    /// The sink will take no message until a person steps in. The pipeline stops.
    Broken(String),
}

impl SinkError {
    /// An outage of unknown length.
    pub fn unavailable(reason: impl fmt::Display) -> Self {
        Self::Unavailable { reason: reason.to_string(), retry_after: None }
    }
}

impl fmt::Display for SinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Unavailable { reason, .. } | Self::Rejected(reason) | Self::Broken(reason)) = self;
        f.write_str(reason)
    }
}

impl std::error::Error for SinkError {}
