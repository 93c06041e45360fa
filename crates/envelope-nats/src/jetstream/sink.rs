//! A stream as a pipeline's sink.

use std::sync::Arc;

use async_nats::jetstream::Context;
use envelope::{Format, Wire};
use envelope_pipeline::BoxFuture;
use envelope_pipeline::sink::{self, Ack, Cause, Ordering, SinkError};

use super::publish::enqueue_as;
use super::stream_of;
use crate::sink::{can_store, sink_error};
use crate::{Error, binary};

/// Stores a pipeline's outputs or dead letters under a subject.
///
/// A message's `Nats-Msg-Id` comes from its content and its input's position. So the stream drops what a
/// redelivered input writes again, and keeps equal outputs of different inputs.
#[derive(Clone, Debug)]
pub struct Sink {
    context: Context,
    subject: String,
}

impl Sink {
    /// A sink for a subject that a stream stores.
    pub async fn new(context: &Context, subject: &str) -> Result<Self, Error> {
        stream_of(context, subject).await?;
        Ok(Self { context: context.clone(), subject: subject.to_owned() })
    }
}

impl sink::Sink for Sink {
    fn format(&self) -> Arc<dyn Format> {
        Arc::new(binary())
    }

    fn ordering(&self) -> Ordering {
        Ordering::KeptUntilFailure
    }

    fn can_store(&self, wire: &Wire<'_>, transport: &str) -> bool {
        can_store(wire, transport)
    }

    fn send<'a>(&'a self, wire: &'a Wire<'a>, cause: Cause<'a>) -> BoxFuture<'a, Result<Ack, SinkError>> {
        Box::pin(async move {
            // A stream or a topic that is made anew uses its offsets again, but not its times.
            let time = cause.position.timestamp.map(|time| time.as_nanosecond());
            let occasion = format!("{} {time:?} {:?}", cause.position, cause.output);
            let ack = enqueue_as(&occasion, &self.context, &self.subject, wire.clone())
                .await
                .map_err(sink_error)?;
            Ok(Ack::new(async { ack.await.map(drop).map_err(sink_error) }))
        })
    }
}
