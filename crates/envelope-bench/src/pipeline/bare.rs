//! A bare, pipelined rdkafka loop. The floor and the Rust SDK's peer both build this file.
//!
//! It has the settings of envelope's own clients. It waits for no acknowledgement, and stores each offset on
//! receipt, so unlike a pipeline it can lose records.

use std::time::Duration;

use anyhow::Result;
use rdkafka::ClientConfig;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::message::{BorrowedMessage, ToBytes};
use rdkafka::producer::{BaseProducer, BaseRecord};

/// Taking delivery reports in the loop is about 5% faster than leaving them to a thread.
const RECORDS_A_POLL: usize = 64;

pub struct Producer(BaseProducer);

impl Producer {
    pub fn send<P: ToBytes + ?Sized>(&self, mut record: BaseRecord<'_, [u8], P>) -> Result<()> {
        while let Err((error, unsent)) = self.0.send(record) {
            anyhow::ensure!(error == KafkaError::MessageProduction(RDKafkaErrorCode::QueueFull), error);
            self.0.poll(Duration::from_millis(1));
            record = unsent;
        }
        Ok(())
    }
}

/// What every producer in the benchmark is held to.
pub const PRODUCER: [(&str, &str); 4] = [
    ("acks", "all"),
    ("enable.idempotence", "true"),
    ("partitioner", "murmur2_random"),
    ("queue.buffering.max.kbytes", "32768"),
];

/// With librdkafka's own defaults, a consumer stalls for a second whenever its queue is full.
pub const CONSUMER: [(&str, &str); 6] = [
    ("auto.offset.reset", "earliest"),
    ("fetch.queue.backoff.ms", "10"),
    ("fetch.wait.max.ms", "100"),
    ("fetch.max.bytes", "8388608"),
    ("queued.max.messages.kbytes", "16384"),
    ("queued.min.messages", "20000"),
];

/// Calls `forward` with each record of a topic, until the process is killed.
pub fn relay(
    brokers: &str,
    from: &str,
    group: &str,
    forward: impl Fn(&BorrowedMessage<'_>, &Producer) -> Result<()>,
) -> Result<()> {
    let config = |settings: &[(&str, &str)]| -> ClientConfig {
        settings
            .iter()
            .chain(&[("bootstrap.servers", brokers)])
            .map(|&(name, value)| (name.into(), value.into()))
            .collect()
    };
    let producer = Producer(config(&PRODUCER).create()?);
    let consumer: BaseConsumer = config(&CONSUMER).set("group.id", group).create()?;
    consumer.subscribe(&[from])?;
    for (count, message) in consumer.iter().enumerate() {
        forward(&message?, &producer)?;
        if count % RECORDS_A_POLL == 0 {
            producer.0.poll(Duration::ZERO);
        }
    }
    Ok(())
}
