//! A core NATS subject as a pipeline's sink.

use std::sync::Arc;

use async_nats::Client;
use async_nats::connection::State;
use envelope::{Format, Wire};
use envelope_pipeline::BoxFuture;
use envelope_pipeline::sink::{self, Ack, Cause, Ordering, SinkError};

use crate::{Error, ErrorKind, binary, confirm, message, publish};

/// Publishes a pipeline's outputs **at most once**: core NATS acknowledges nothing, and keeps nothing for a
/// subscriber that is away. To lose nothing, use [`jetstream::Sink`](crate::jetstream::Sink).
#[derive(Clone, Debug)]
pub struct Sink {
    client: Client,
    subject: String,
}

impl Sink {
    /// A sink for a subject.
    pub fn new(client: &Client, subject: &str) -> Self {
        Self { client: client.clone(), subject: subject.to_owned() }
    }
}

impl sink::Sink for Sink {
    fn format(&self) -> Arc<dyn Format> {
        Arc::new(binary())
    }

    fn ordering(&self) -> Ordering {
        Ordering::Kept
    }

    fn can_store(&self, wire: &Wire<'_>, transport: &str) -> bool {
        can_store(wire, transport)
    }

    fn send<'a>(&'a self, wire: &'a Wire<'a>, _: Cause<'a>) -> BoxFuture<'a, Result<Ack, SinkError>> {
        Box::pin(async move {
            if self.client.connection_state() != State::Connected {
                return Err(SinkError::unavailable("the NATS server is away"));
            }
            publish(&self.client, &self.subject, wire.clone()).await.map_err(sink_error)?;
            Ok(Ack::new(async { Ok(()) }))
        })
    }

    fn flush(&self) -> BoxFuture<'_, Result<(), SinkError>> {
        Box::pin(async { confirm(&self.client).await.map_err(sink_error) })
    }
}

/// NATS has no key, no null body and no order among header names, all of which Kafka has. Its server obeys `Nats-`
/// headers; `Nats-Msg-Id` is replaced anyway.
pub(crate) fn can_store(wire: &Wire<'_>, transport: &str) -> bool {
    let gives_orders =
        wire.headers().any(|header| header.name_after("Nats-").is_some() && !header.is("Nats-Msg-Id"));
    transport != "kafka"
        && wire.key().is_none()
        && wire.body().is_some()
        && !gives_orders
        && message::headers(wire).is_ok()
}

pub(crate) fn sink_error(error: Error) -> SinkError {
    match error.kind() {
        // A stream that was there at start has no responders while its server restarts.
        ErrorKind::Unavailable | ErrorKind::NoResponders => SinkError::unavailable(error),
        ErrorKind::Rejected => SinkError::Rejected(error.to_string()),
        ErrorKind::Other => SinkError::Broken(error.to_string()),
    }
}
