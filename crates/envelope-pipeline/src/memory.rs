//! A source and a sink in memory, for testing your handlers.

use std::sync::{Arc, Mutex, PoisonError};

use envelope::{Format, Reader, Wire};

use crate::sink::{self, Ack, Cause, Ordering, SinkError};
use crate::source::{self, Input, Intake, Profile};
use crate::{BoxFuture, Error, Position};

/// One partition of given messages. The pipeline ends when they are complete.
#[derive(Debug)]
pub struct Source {
    reader: Reader,
    wires: Vec<Wire<'static>>,
}

impl Source {
    /// Messages, and the reader of the binding that they were written for.
    pub fn new<'w>(reader: Reader, wires: impl IntoIterator<Item = Wire<'w>>) -> Self {
        Self { reader, wires: wires.into_iter().map(Wire::into_owned).collect() }
    }
}

impl source::Source for Source {
    fn profile(&self) -> Profile {
        Profile::new(self.reader.clone())
    }

    fn run(self: Box<Self>, intake: Intake) -> BoxFuture<'static, Result<(), Error>> {
        Box::pin(async move {
            let mut partition = intake.open("memory");
            let first = Position {
                transport: "memory",
                channel: "input".into(),
                partition: None,
                offset: 0,
                timestamp: None,
            };
            for (offset, wire) in (0..).zip(self.wires) {
                tokio::select! {
                    biased;
                    () = intake.stopping() => break,
                    () = partition.room() => partition.push(vec![Input::new(wire, Position { offset, ..first.clone() })]),
                }
            }
            partition.finish().await;
            Ok(())
        })
    }
}

/// Keeps all that it is sent. Clones share one list.
#[derive(Clone)]
pub struct Sink {
    format: Arc<dyn Format>,
    wires: Arc<Mutex<Vec<Wire<'static>>>>,
}

impl Sink {
    /// A sink that writes this format.
    pub fn new(format: impl Format + 'static) -> Self {
        Self { format: Arc::new(format), wires: Arc::default() }
    }

    /// What was sent so far, in order.
    pub fn wires(&self) -> Vec<Wire<'static>> {
        self.wires.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl sink::Sink for Sink {
    fn format(&self) -> Arc<dyn Format> {
        self.format.clone()
    }

    fn ordering(&self) -> Ordering {
        Ordering::Kept
    }

    fn can_store(&self, _: &Wire<'_>, _: &str) -> bool {
        true
    }

    fn send<'a>(&'a self, wire: &'a Wire<'a>, _: Cause<'a>) -> BoxFuture<'a, Result<Ack, SinkError>> {
        self.wires.lock().unwrap_or_else(PoisonError::into_inner).push(wire.clone().into_owned());
        Box::pin(async { Ok(Ack::new(async { Ok(()) })) })
    }
}
