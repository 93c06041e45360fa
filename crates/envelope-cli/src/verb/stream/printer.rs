//! Standard output as a sink: one event a line, in JSON.

use std::sync::{Arc, Mutex, mpsc};

use anyhow::{Error, Result};
use envelope::{Bytes, Format, Wire};
use envelope_pipeline::BoxFuture;
use envelope_pipeline::sink::{Ack, Cause, Ordering, Sink, SinkError};
use tokio::sync::oneshot;

use crate::output::Stdout;

type Line = (Bytes, oneshot::Sender<()>);

#[derive(Clone)]
pub struct Printer {
    lines: mpsc::Sender<Line>,
    error: Arc<Mutex<Option<Error>>>,
}

impl Printer {
    /// Prints on a thread of its own, since a slow reader blocks it.
    pub fn start() -> Self {
        let (lines, queue) = mpsc::channel();
        let error = Arc::new(Mutex::new(None));
        let printer = Self { lines, error: error.clone() };
        std::thread::spawn(move || {
            let mut unacknowledged = Vec::new();
            let outcome = print(&queue, &mut unacknowledged);
            if let Ok(mut error) = error.lock() {
                *error = outcome.err();
            }
        });
        printer
    }

    /// Why it stopped printing, if it did.
    pub fn error(&self) -> Option<Error> {
        self.error.lock().ok()?.take()
    }
}

/// A line is acknowledged only once it has left this process.
fn print(queue: &mpsc::Receiver<Line>, batch: &mut Vec<Line>) -> Result<()> {
    let mut out = Stdout::new();
    while let Ok(first) = queue.recv() {
        batch.extend([first].into_iter().chain(queue.try_iter()));
        batch.iter().try_for_each(|(json, _)| out.json(|line| line.extend_from_slice(json)))?;
        out.flush()?;
        for (_, printed) in batch.drain(..) {
            let _ = printed.send(());
        }
    }
    Ok(())
}

impl Sink for Printer {
    fn format(&self) -> Arc<dyn Format> {
        Arc::new(envelope_kafka::structured())
    }

    fn ordering(&self) -> Ordering {
        Ordering::Kept
    }

    fn can_store(&self, _: &Wire<'_>, _: &str) -> bool {
        false
    }

    fn send<'a>(&'a self, wire: &'a Wire<'a>, _: Cause<'a>) -> BoxFuture<'a, Result<Ack, SinkError>> {
        let (printed, ack) = oneshot::channel();
        let _ = self.lines.send((wire.share(wire.body().unwrap_or_default()), printed));
        let ack = async { ack.await.map_err(|_| SinkError::Broken("the output was closed".to_owned())) };
        Box::pin(async { Ok(Ack::new(ack)) })
    }
}
