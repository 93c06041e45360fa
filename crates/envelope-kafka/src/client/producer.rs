//! Writing records.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, task};

use envelope::{Timestamp, Wire};
use rdkafka::ClientConfig;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{BaseRecord, FutureRecord, Producer as _, ThreadedProducer};

use super::prefetch;
use super::reports::Reports;
use crate::{Error, Kafka, to_record};

/// Writes wires to topics: events in any format, or plain records. Clones share one connection.
#[derive(Clone)]
pub struct Producer(Arc<Connection>);

struct Connection {
    client: ThreadedProducer<Reports>,
    /// A larger record would wait for room for ever.
    queue_bytes: usize,
}

/// A topic, and perhaps a timestamp for the record. A topic's name converts into one.
#[derive(Clone, Copy, Debug)]
pub struct Destination<'a> {
    /// The topic.
    pub topic: &'a str,
    /// The record's timestamp. `None` is now, and to librdkafka so is the Unix epoch.
    pub timestamp: Option<Timestamp>,
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for Destination<'a> {
    fn from(topic: &'a T) -> Self {
        Self { topic: topic.as_ref(), timestamp: None }
    }
}

/// Where an acknowledged record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivery {
    /// The partition that the key chose.
    pub partition: i32,
    /// The offset in it. With `acks=0` the broker does not say, and this is negative.
    pub offset: i64,
}

impl Kafka {
    /// Makes a producer. It connects when it first sends.
    pub fn producer(&self) -> Result<Producer, Error> {
        Producer::new(&self.producer_config())
    }
}

impl Producer {
    pub(crate) fn new(config: &ClientConfig) -> Result<Self, Error> {
        let client = config.create_with_context(Reports::default()).map_err(Error::of)?;
        let kilobytes = config.get("queue.buffering.max.kbytes").and_then(|text| text.parse::<usize>().ok());
        let queue_bytes = kilobytes.unwrap_or(usize::MAX).saturating_mul(1024);
        Ok(Self(Arc::new(Connection { client, queue_bytes })))
    }

    /// Writes a record and waits for its acknowledgement. For many records, [`enqueue`](Self::enqueue) is
    /// hundreds of times faster.
    pub async fn send(&self, to: impl Into<Destination<'_>>, wire: Wire<'_>) -> Result<Delivery, Error> {
        self.enqueue(to, &wire).await?.await
    }

    /// Queues a record behind those queued before it, waiting only if the queue is full. Await what it
    /// gives later, and before the program ends.
    pub async fn enqueue(&self, to: impl Into<Destination<'_>>, wire: &Wire<'_>) -> Result<Pending, Error> {
        let to = to.into();
        let fits_queue = wire.body().map_or(0, <[u8]>::len) <= self.0.queue_bytes;
        loop {
            match self.try_enqueue(to, wire) {
                Err(KafkaError::MessageProduction(RDKafkaErrorCode::QueueFull)) if fits_queue => {}
                outcome => return outcome.map_err(|error| self.reports().not_written(error, to.topic)),
            }
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }

    fn try_enqueue(&self, to: Destination<'_>, wire: &Wire<'_>) -> Result<Pending, KafkaError> {
        let FutureRecord { topic, key, payload, headers, .. } = to_record(to.topic, wire);
        headers.iter().for_each(|headers| prefetch::next_record(headers, wire));
        let (timestamp, ticket) = (to.timestamp.map(Timestamp::as_millisecond), self.reports().expect());
        let record =
            BaseRecord { key, payload, headers, timestamp, ..BaseRecord::with_opaque_to(topic, ticket) };
        if let Err((error, _)) = self.0.client.send(record) {
            self.reports().cancel(ticket);
            return Err(error);
        }
        Ok(Pending { ticket: Some(ticket), producer: self.clone() })
    }

    fn reports(&self) -> &Reports {
        self.0.client.context()
    }
}

/// The acknowledgement of a queued record, still to come.
#[must_use = "await it to learn whether the record was written"]
pub struct Pending {
    /// `None` once the outcome is given.
    ticket: Option<usize>,
    /// Dropping the last producer would purge the record.
    producer: Producer,
}

impl Future for Pending {
    type Output = Result<Delivery, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut task::Context<'_>) -> task::Poll<Self::Output> {
        let ticket = self.ticket.expect("a future is not polled after it is ready");
        let outcome = task::ready!(self.producer.reports().poll(ticket, context.waker()));
        self.ticket = None;
        task::Poll::Ready(outcome)
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        if let Some(ticket) = self.ticket {
            self.producer.reports().forget(ticket);
        }
    }
}

impl fmt::Debug for Producer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Producer").finish_non_exhaustive()
    }
}
