//! Sending many messages once each, without waiting for each acknowledgement in turn.

use std::collections::VecDeque;
use std::fmt::Display;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use envelope::Wire;
use envelope_kafka::Producer;
use envelope_pipeline::Position;
use envelope_pipeline::sink::{Ack, Cause, Sink, SinkError};
use envelope_pipeline::source::clock_offset;

use super::{Access, Endpoint};
use crate::output::report;

/// How often, and for how long, a server's `Retry-After` is obeyed.
const PATIENCE: (usize, Duration) = (5, Duration::from_secs(60));

/// Unlike a pipeline, this does not wait out an outage: a person is waiting for the result.
///
/// `Label` says which message an error is about.
pub struct Outbox<Label> {
    target: Target,
    in_flight: VecDeque<(Label, Ack)>,
    window: usize,
    pub acknowledged: u64,
    pub rejected: u64,
}

enum Target {
    /// A sink would wait for ever, and would refuse settings such as `acks=1`.
    Topic(Producer, String),
    Sink(Box<dyn Sink>, Position),
}

impl<Label: Display> Outbox<Label> {
    pub async fn open(to: &Endpoint, access: &Access) -> Result<Self> {
        let target = if let Endpoint::Kafka(broker) = to {
            let kafka = access.kafka(broker)?;
            kafka.partitions(&broker.channel).await.with_context(|| to.to_string())?;
            Target::Topic(kafka.producer()?, broker.channel.clone())
        } else {
            let position = Position {
                transport: "cli",
                channel: "".into(),
                partition: None,
                offset: 0,
                timestamp: None,
            };
            Target::Sink(access.sink(to).await?, position)
        };
        access.check_headers_are_used()?;
        let window = match to {
            Endpoint::Kafka(_) => 20_000,
            // async-nats lets 5,000 acknowledgements be outstanding.
            Endpoint::JetStream(_) => 1000,
            // Core NATS has none to wait for, and requests side by side would arrive in any order.
            Endpoint::Nats(_) | Endpoint::Http(_) => 0,
        };
        Ok(Self { target, in_flight: VecDeque::new(), window, acknowledged: 0, rejected: 0 })
    }

    /// A message that the endpoint rejects is reported and counted. An error means that no more can be sent.
    pub async fn send(&mut self, label: Label, wire: &Wire<'_>) -> Result<()> {
        if self.window == 0 {
            let outcome = self.send_and_wait(wire).await;
            return self.count(&label, outcome);
        }
        match self.target.enqueue(wire).await {
            Ok(ack) => self.in_flight.push_back((label, ack)),
            Err(error) => self.count(&label, Err(error))?,
        }
        self.settle_down_to(self.window).await
    }

    /// Waits until all that was sent is acknowledged, or for core NATS has reached the server.
    pub async fn finish(&mut self) -> Result<()> {
        self.settle().await?;
        match &self.target {
            Target::Topic(..) => Ok(()),
            Target::Sink(sink, _) => Ok(sink.flush().await?),
        }
    }

    /// Waits for the acknowledgements that are outstanding.
    pub async fn settle(&mut self) -> Result<()> {
        self.settle_down_to(0).await
    }

    async fn settle_down_to(&mut self, most: usize) -> Result<()> {
        while self.in_flight.len() > most
            && let Some((label, ack)) = self.in_flight.pop_front()
        {
            self.count(&label, ack.await)?;
        }
        Ok(())
    }

    async fn send_and_wait(&mut self, wire: &Wire<'_>) -> Result<(), SinkError> {
        let mut waits = 0;
        loop {
            match self.target.enqueue(wire).await?.await {
                Err(SinkError::Unavailable { retry_after: Some(wait), .. })
                    if waits < PATIENCE.0 && wait <= PATIENCE.1 =>
                {
                    waits += 1;
                    report::aside(format_args!("the server asks for a pause of {} s", wait.as_secs()));
                    tokio::time::sleep(wait).await;
                }
                outcome => return outcome,
            }
        }
    }

    fn count(&mut self, label: &Label, outcome: Result<(), SinkError>) -> Result<()> {
        match outcome {
            Ok(()) => self.acknowledged += 1,
            Err(SinkError::Rejected(reason)) => {
                report::line(format_args!("{label}: {reason}"));
                self.rejected += 1;
            }
            Err(error) => {
                return Err(anyhow!("stopped at {label}, with {} sent: {error}", self.acknowledged));
            }
        }
        Ok(())
    }
}

impl Target {
    async fn enqueue(&mut self, wire: &Wire<'_>) -> Result<Ack, SinkError> {
        match self {
            Self::Topic(producer, topic) => Ok(producer.enqueue(&*topic, wire).await?.into()),
            Self::Sink(sink, position) => {
                // With a new position, JetStream takes no message for a repeat of another.
                position.offset = clock_offset();
                sink.send(wire, Cause { position, output: Some(0) }).await
            }
        }
    }
}
