//! Delivery reports, from librdkafka's thread to whoever awaits them.
//!
//! rdkafka's `FutureProducer` makes a channel for each record. Those lie between librdkafka's own allocations until
//! the broker answers, which slows the allocator by about a microsecond a record. One table does not.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

use envelope::Quoted;
use rdkafka::error::KafkaError;
use rdkafka::producer::{DeliveryResult, ProducerContext};
use rdkafka::{ClientContext, Message};
use slab::Slab;

use super::context::Context;
use super::prefetch;
use crate::{Delivery, Error, ErrorKind};

/// Each record has a ticket: its place in the table, which librdkafka hands back with the report.
#[derive(Default)]
pub(super) struct Reports {
    connection: Context,
    /// No waker is woken or dropped under this lock: that may drop a task that has tickets of its own.
    table: Mutex<Slab<Report>>,
}

enum Report {
    Awaited(Option<Waker>),
    Written(Delivery),
    Failed(Box<Error>),
    /// The place stays taken until the report comes, or another record would get that report.
    Unwanted,
}

impl Reports {
    fn table(&self) -> MutexGuard<'_, Slab<Report>> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn expect(&self) -> usize {
        self.table().insert(Report::Awaited(None))
    }

    /// Takes back the ticket of a record that librdkafka did not take.
    pub(super) fn cancel(&self, ticket: usize) {
        self.table().remove(ticket);
    }

    /// The ticket is spent once this is ready.
    pub(super) fn poll(&self, ticket: usize, waker: &Waker) -> Poll<Result<Delivery, Error>> {
        let mut table = self.table();
        if let Report::Awaited(waiting) = &mut table[ticket] {
            let _replaced = waiting.replace(waker.clone());
            drop(table);
            return Poll::Pending;
        }
        Poll::Ready(match table.remove(ticket) {
            Report::Written(delivery) => Ok(delivery),
            Report::Failed(error) => Err(*error),
            Report::Awaited(_) | Report::Unwanted => {
                unreachable!("a ticket is polled only while it is wanted")
            }
        })
    }

    /// Spends a ticket without waiting for its report.
    pub(super) fn forget(&self, ticket: usize) {
        let mut table = self.table();
        let before = std::mem::replace(&mut table[ticket], Report::Unwanted);
        if !matches!(before, Report::Awaited(_)) {
            table.remove(ticket);
        }
        drop(table);
    }

    pub(super) fn not_written(&self, error: KafkaError, topic: &str) -> Error {
        let error = Error::of(error).during(format_args!("write to topic {}", Quoted(topic)));
        match self.connection.trouble().filter(|_| error.kind() == ErrorKind::Unavailable) {
            Some(trouble) => Error::new(error.kind(), format!("{error}; the last trouble was {trouble}")),
            None => error,
        }
    }
}

impl ProducerContext for Reports {
    type DeliveryOpaque = usize;

    fn delivery(&self, outcome: &DeliveryResult<'_>, ticket: usize) {
        outcome.iter().for_each(prefetch::headers_of);
        let report = match outcome {
            Ok(record) => {
                Report::Written(Delivery { partition: record.partition(), offset: record.offset() })
            }
            Err((error, record)) => Report::Failed(Box::new(self.not_written(error.clone(), record.topic()))),
        };
        let mut table = self.table();
        match std::mem::replace(&mut table[ticket], report) {
            Report::Awaited(Some(waker)) => {
                drop(table);
                waker.wake();
            }
            Report::Unwanted => drop(table.remove(ticket)),
            _ => {}
        }
    }
}

impl ClientContext for Reports {
    fn error(&self, error: KafkaError, reason: &str) {
        self.connection.error(error, reason);
    }
}
