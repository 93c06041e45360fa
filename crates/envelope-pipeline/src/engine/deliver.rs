//! Writing outputs in order, without waiting for each acknowledgement in turn.

use std::sync::atomic::Ordering::Relaxed;

use envelope::{Format, Wire};
use tokio::sync::mpsc::UnboundedSender;

use super::flight::{Flight, Setback};
use super::gates::{Gate, Gates};
use super::{Engine, Halted, Lane};
use crate::sink::{Ack, Cause, Ordering, Sink, SinkError};
use crate::{Error, Output};

/// An input that waits for one acknowledgement, or for none. The last of these to settle completes it.
pub(super) struct Sent {
    pub(super) flight: Flight,
    pub(super) ack: Option<Ack>,
    /// A sink that keeps order does its own retries, and then nothing is kept.
    pub(super) spare: Option<Box<Spare>>,
}

/// An output that is kept to be sent again.
pub(super) struct Spare {
    output: Output,
    index: usize,
    _gate: Option<Gate>,
}

impl Lane {
    /// Queues an input's outputs at the sink.
    pub(super) async fn send(
        &self,
        flight: Flight,
        outputs: Vec<Output>,
        gates: &Gates,
        sent: &UnboundedSender<Sent>,
    ) {
        let engine = &self.engine;
        for (index, output) in outputs.iter().enumerate().filter(|_| engine.sink.is_some()) {
            let _gate = gates.pass(output, flight.position()).await;
            if self.is_blocked.load(Relaxed) {
                return;
            }
            let Ok(ack) = engine.queue(&flight, output, index).await else { return self.block() };
            let spare = (gates.ordering != Ordering::Kept)
                .then(|| Box::new(Spare { output: output.clone(), index, _gate }));
            if index + 1 == outputs.len() {
                return drop(sent.send(Sent { flight, ack, spare }));
            }
            let _ = sent.send(Sent { flight: flight.another_hold(), ack, spare });
        }
        let _ = sent.send(Sent { flight, ack: None, spare: None });
    }

    pub(super) fn block(&self) {
        self.is_blocked.store(true, Relaxed);
    }
}

impl Engine {
    fn sink_and_format(&self) -> (&dyn Sink, &dyn Format) {
        let (sink, format) = self.sink.as_ref().expect("outputs are sent only where there is a sink");
        (&**sink, &**format)
    }

    /// Gives no acknowledgement if the output is settled already, one way or the other.
    async fn queue(&self, flight: &Flight, output: &Output, index: usize) -> Result<Option<Ack>, Halted> {
        let (sink, format) = self.sink_and_format();
        let cause = Cause { position: flight.position(), output: Some(index) };
        let outcome = match &output.encode(format) {
            Ok(wire) => match sink.send(wire, cause).await {
                Ok(ack) => return Ok(Some(ack)),
                Err(error) => Box::pin(self.wait_out(Err(error), sink, wire, cause)).await,
            },
            Err(error) => Err(SinkError::Rejected(error.to_string())),
        };
        self.conclude(flight, outcome).map(|()| None)
    }

    pub(super) async fn send_again(
        &self,
        outcome: Result<(), SinkError>,
        flight: &Flight,
        Spare { output, index, .. }: &Spare,
    ) -> Result<(), SinkError> {
        let (sink, format) = self.sink_and_format();
        let Ok(wire) = output.encode(format) else { return outcome };
        self.wait_out(outcome, sink, &wire, Cause { position: flight.position(), output: Some(*index) }).await
    }

    /// Acts on the sink's last word on an output.
    pub(super) fn conclude(&self, flight: &Flight, outcome: Result<(), SinkError>) -> Result<(), Halted> {
        match outcome {
            Ok(()) => {
                self.rejections.end();
                self.monitor.counts.written.add(1);
            }
            Err(SinkError::Rejected(reason)) => {
                self.rejections.extend(self, flight.position(), &reason)?;
                let (_, events) = self.decoder().decode(flight.message());
                let attributes = events.first().map(|event| event.attributes().clone());
                self.set_back(flight, Setback { code: "sink-rejected", reason, attempts: 1, attributes })?;
            }
            Err(broken) => return Err(self.halt(Error::at(flight.position(), broken))),
        }
        Ok(())
    }

    /// Sends a message again for as long as the sink is unavailable.
    pub(super) async fn wait_out(
        &self,
        mut outcome: Result<(), SinkError>,
        sink: &dyn Sink,
        wire: &Wire<'_>,
        cause: Cause<'_>,
    ) -> Result<(), SinkError> {
        let mut waits = 0_u32;
        while let Err(SinkError::Unavailable { reason, retry_after }) = &outcome {
            waits = waits.saturating_add(1);
            self.monitor.retrying(cause.position, reason);
            tokio::time::sleep(self.settings.backoff(waits).max(retry_after.unwrap_or_default())).await;
            outcome = write(sink, wire, cause).await;
        }
        outcome
    }
}

pub(super) async fn write(sink: &dyn Sink, wire: &Wire<'_>, cause: Cause<'_>) -> Result<(), SinkError> {
    sink.send(wire, cause).await?.await
}
