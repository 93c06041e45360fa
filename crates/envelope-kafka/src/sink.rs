//! A topic as a pipeline's sink.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;

use envelope::{Format, Quoted, Wire};
use envelope_pipeline::BoxFuture;
use envelope_pipeline::sink::{self, Ack, Cause, Ordering, SinkError};
use rdkafka::admin::{ConfigResource, ResourceSpecifier};

use crate::client::topic::admin_options;
use crate::{Error, ErrorKind, Kafka, Pending, Producer, binary};

/// The broker counts this against a topic's size limit, and librdkafka does not when it takes a record.
const BATCH_HEADER: u32 = 61;

/// Writes a pipeline's outputs or dead letters to a topic. In an outage it waits, and keeps their order.
#[derive(Clone, Debug)]
pub struct Sink {
    producer: Producer,
    topic: String,
    is_compacted: bool,
}

impl Kafka {
    /// A sink for a topic that exists.
    ///
    /// # Errors
    ///
    /// The topic cannot be reached, or a setting lets an acknowledged record be lost or overtaken.
    pub async fn sink(&self, topic: &str) -> Result<Sink, Error> {
        self.require(&[
            ("acks", &["all", "-1"]),
            ("enable.idempotence", &["true"]),
            ("message.timeout.ms", &["0"]),
            ("retries", &["2147483647"]),
            (
                "partitioner",
                &["murmur2_random", "murmur2", "consistent_random", "consistent", "fnv1a_random", "fnv1a"],
            ),
            ("delivery.report.only.error", &["false"]),
        ])?;
        self.partitions(topic).await?;
        let mut config = self.producer_config();
        config.set("message.timeout.ms", "0");
        // A broker refuses a whole batch for one record that is too large, or has no key for a compacted topic.
        // Knowing the topic, the client refuses just that record, and leaves a dead letter all the room there is.
        let described = self.describe(topic).await;
        let setting = |name| described.as_ref()?.get(name)?.value.as_deref();
        let is_compacted = setting("cleanup.policy").is_some_and(|policy| policy.contains("compact"));
        if let Some(limit) = setting("max.message.bytes").and_then(|bytes| bytes.parse::<u32>().ok()) {
            let limit = limit.saturating_sub(BATCH_HEADER).clamp(1000, 1_000_000_000);
            for (name, bytes) in [("message.max.bytes", limit), ("batch.size", limit.min(1_000_000))] {
                if self.get(name).is_none() {
                    config.set(name, bytes.to_string());
                }
            }
        }
        Ok(Sink { producer: Producer::new(&config)?, topic: topic.to_owned(), is_compacted })
    }

    /// Not every user may read a topic's settings.
    async fn describe(&self, topic: &str) -> Option<ConfigResource> {
        let admin = self.admin().ok()?;
        admin.describe_configs(&[ResourceSpecifier::Topic(topic)], &admin_options()).await.ok()?.pop()?.ok()
    }
}

impl sink::Sink for Sink {
    fn format(&self) -> Arc<dyn Format> {
        Arc::new(binary())
    }

    fn ordering(&self) -> Ordering {
        Ordering::Kept
    }

    fn can_store(&self, wire: &Wire<'_>, _: &str) -> bool {
        // librdkafka cuts a name at a NUL when it reads it.
        wire.headers().all(|header| !header.name.contains(&0))
    }

    fn send<'a>(&'a self, wire: &'a Wire<'a>, _: Cause<'a>) -> BoxFuture<'a, Result<Ack, SinkError>> {
        Box::pin(async move {
            if self.is_compacted && wire.key().is_none() {
                return Err(SinkError::Rejected(format!(
                    "the topic {} is compacted, so it needs a key",
                    Quoted(&self.topic)
                )));
            }
            Ok(self.producer.enqueue(&self.topic, wire).await?.into())
        })
    }
}

impl From<Pending> for Ack {
    fn from(mut pending: Pending) -> Self {
        // An async block would be twice the size, and so be allocated.
        Self::new(poll_fn(move |context| {
            Pin::new(&mut pending).poll(context).map_ok(drop).map_err(Into::into)
        }))
    }
}

/// librdkafka itself retries whatever can be retried. To send again after it gave up would reorder records.
impl From<Error> for SinkError {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::Rejected => Self::Rejected(error.to_string()),
            _ => Self::Broken(error.to_string()),
        }
    }
}
