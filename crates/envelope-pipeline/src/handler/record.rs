//! An event on its way through a pipeline.

use std::fmt;
use std::sync::Arc;

use envelope::{Bytes, Decoded, Event, Foreign, Timestamp};

use crate::source::Message;

/// What a handler gets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// The event.
    pub event: Event,
    /// The headers and members that came with it.
    pub foreign: Foreign,
    /// The message's key.
    pub key: Option<Bytes>,
    /// Where the message was.
    pub position: Position,
    /// The name of the format that the message was in.
    pub format: Arc<str>,
}

/// What a record is made from, afresh for each attempt.
pub(crate) struct Original<'a> {
    pub(crate) decoded: &'a Decoded,
    pub(crate) message: &'a Message,
    pub(crate) format: &'a Arc<str>,
}

impl Original<'_> {
    #[inline(always)]
    pub(crate) fn record(&self, event: Event, key: Option<Bytes>) -> Record {
        let (foreign, position) = (self.decoded.foreign.clone(), self.message.position.clone());
        Record { event, foreign, key, position, format: self.format.clone() }
    }
}

/// Where a message was in its source. It displays as `kafka:orders/3@17`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// `kafka`, `jetstream`, `nats`, `http` or `memory`.
    pub transport: &'static str,
    /// The topic, subject or path.
    pub channel: Arc<str>,
    /// The partition, on Kafka.
    pub partition: Option<i32>,
    /// The offset or sequence number. A transport without one counts up from the clock.
    pub offset: u64,
    /// When the broker has the message down as written.
    pub timestamp: Option<Timestamp>,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Escaping goes character by character, and each plain record's id is made here.
        if self.channel.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._/".contains(&byte)) {
            write!(f, "{}:{}", self.transport, self.channel)?;
        } else {
            write!(f, "{}:{}", self.transport, self.channel.escape_debug())?;
        }
        if let Some(partition) = self.partition {
            write!(f, "/{partition}")?;
        }
        write!(f, "@{}", self.offset)
    }
}
