//! One message from a source.

use std::sync::atomic::{AtomicU64, Ordering};

use bytes::BytesMut;
use envelope::{Refusal, Timestamp, Wire};
use tokio::sync::oneshot;

use super::Message;
use crate::Position;

/// A message as it came.
#[derive(Debug)]
pub struct Input {
    pub(crate) message: Message,
    pub(crate) receipt: Option<oneshot::Sender<Outcome>>,
}

impl Input {
    /// A message, and where it was.
    pub fn new(wire: Wire<'_>, position: Position) -> Self {
        Self { message: Message::new(&wire, position, &mut BytesMut::new(), 0), receipt: None }
    }

    /// A way to learn what became of this one message.
    pub fn receipt(&mut self) -> Receipt {
        let (sender, receiver) = oneshot::channel();
        self.receipt = Some(sender);
        Receipt(receiver)
    }

    /// The message.
    pub fn wire(&self) -> Wire<'_> {
        self.message.wire()
    }

    /// Where it was.
    pub fn position(&self) -> &Position {
        &self.message.position
    }

    /// Says what became of it, in place of a pipeline.
    pub fn settle(self, outcome: Outcome) {
        if let Some(receipt) = self.receipt {
            // The sender may have gone.
            let _ = receipt.send(outcome);
        }
    }
}

/// The outcome of one input, still to come.
#[derive(Debug)]
pub struct Receipt(oneshot::Receiver<Outcome>);

impl Receipt {
    /// Waits until the input is complete, or will not be.
    pub async fn outcome(self) -> Outcome {
        self.0.await.unwrap_or(Outcome::Unfinished)
    }
}

/// What became of an input.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// All its outputs, or its dead letter, are acknowledged.
    Complete,
    /// It is complete once the source has told the sender this. Only a source that answers refusals gets it.
    Refused(Refusal),
    /// The pipeline let go of it. It has to come again.
    Unfinished,
}

/// An offset for a transport that has none. It counts up from the clock, so that a restart repeats no position.
pub fn clock_offset() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_max(Timestamp::now().as_nanosecond() as u64, Ordering::Relaxed);
    LAST.fetch_add(1, Ordering::Relaxed)
}
