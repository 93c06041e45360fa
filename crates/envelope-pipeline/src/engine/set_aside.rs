//! What becomes of an input that was refused or failed.

use envelope::{Attributes, Quoted};

use super::deliver::write;
use super::flight::{Flight, Setback};
use super::{Engine, Halted, OnFailure};
use crate::dead_letter::Detail;
use crate::sink::{Cause, Sink, SinkError};
use crate::source::Message;
use crate::{DeadLetter, Error};

impl Engine {
    /// Notes a refusal or a final failure, or stops the pipeline if it has nowhere to go.
    pub(super) fn set_back(&self, flight: &Flight, setback: Setback) -> Result<(), Halted> {
        let id = setback.attributes.as_ref().and_then(Attributes::id);
        let event = id.map_or("a message with no id".into(), |id| format!("event {}", Quoted(id)));
        let what = format!("{event}: {}: {}", setback.code, setback.reason);
        if matches!(self.on_failure, OnFailure::Stop) {
            return Err(self.halt(Error::bad_record(flight.position(), what)));
        }
        tracing::warn!(pipeline = self.monitor.name, position = %flight.position(), "set aside {what}");
        flight.progress().setback.get_or_insert_with(|| Box::new(setback));
        Ok(())
    }

    pub(super) async fn set_aside(&self, message: &Message, setback: Setback) -> Result<(), Halted> {
        let OnFailure::DeadLetter(sink) = &self.on_failure else {
            self.monitor.counts.skipped.add(1);
            return Ok(());
        };
        if let Err(error) = self.dead_letter(&**sink, message, setback).await {
            return Err(self.halt(Error::at(
                &message.position,
                format_args!("its dead letter cannot be written: {error}"),
            )));
        }
        self.monitor.counts.dead_lettered.add(1);
        Ok(())
    }

    async fn dead_letter(
        &self,
        sink: &dyn Sink,
        message: &Message,
        setback: Setback,
    ) -> Result<(), SinkError> {
        let mut original = message.wire().into_owned();
        original.retain_headers(|header| self.profile.keeps_in_dead_letter(header));
        let Setback { code, reason, attempts, attributes } = setback;
        let letter =
            DeadLetter::new(original, &message.position, attributes.as_ref()).because(code, reason, attempts);
        let as_capture = !sink.can_store(&letter.original, &letter.transport);
        let cause = Cause { position: &message.position, output: None };
        let send = async |detail| {
            let wire = letter.to_wire(as_capture, detail);
            self.wait_out(write(sink, &wire, cause).await, sink, &wire, cause).await
        };
        match send(Detail::Full).await {
            // The headers may be what took it over the size limit.
            Err(SinkError::Rejected(_)) => send(Detail::Brief).await,
            other => other,
        }
    }
}
