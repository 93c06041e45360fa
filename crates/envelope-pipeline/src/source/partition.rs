//! A source's handle on one ordered run of messages.

use std::sync::Arc;

use bytes::BytesMut;
use envelope::Wire;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::Input;
use super::message::{BLOCK, Message};
use crate::Position;
use crate::engine::{Engine, Lane, Window};

/// One assignment of a partition. Dropping it cancels its handlers at once.
///
/// A partition that comes back is opened anew, so nothing that finishes late can count for the new owner.
pub struct Partition {
    engine: Arc<Engine>,
    window: Arc<Window>,
    /// `None` once the input has ended.
    inputs: Option<mpsc::UnboundedSender<Vec<Input>>>,
    stop: CancellationToken,
    ended: CancellationToken,
    task: tokio::task::AbortHandle,
    block: BytesMut,
}

impl Partition {
    pub(super) fn open(engine: &Arc<Engine>, name: String) -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        let window = engine.monitor.add_partition(name);
        let (stop, ended) = (engine.stop.child_token(), CancellationToken::new());
        let lane = Lane {
            engine: engine.clone(),
            window: window.clone(),
            stop: stop.clone(),
            is_blocked: false.into(),
        };
        let on_end = ended.clone().drop_guard();
        let task = engine.runtime.spawn(async move {
            lane.run(receiver).await;
            drop(on_end);
        });
        Self {
            engine: engine.clone(),
            window,
            inputs: Some(sender),
            stop,
            ended,
            task: task.abort_handle(),
            block: BytesMut::new(),
        }
    }

    /// Like [`Input::new`], but small messages share their memory with their neighbours in this partition. That is
    /// much faster for a source with a thread of its own.
    pub fn input(&mut self, wire: &Wire<'_>, position: Position) -> Input {
        Input { message: Message::new(wire, position, &mut self.block, BLOCK), receipt: None }
    }

    /// Adds messages, in order. It never waits: hold back while [`is_full`](Self::is_full).
    pub fn push(&mut self, inputs: Vec<Input>) {
        self.engine.monitor.counts.received.add(inputs.len());
        self.window
            .extend(inputs.iter().map(|Input { message, .. }| (message.position.offset, message.size())));
        if let Some(sender) = &self.inputs {
            // A lane that has ended leaves them unfinished.
            let _ = sender.send(inputs);
        }
    }

    /// How near the partition is to being full, which is at 1.
    ///
    /// It can count on half of an even share of the pipeline's records and bytes, whatever holds the others up.
    /// Beyond that it takes what they leave, since brokers deliver long runs of one partition.
    pub fn load(&self) -> f64 {
        let settings = &self.engine.settings;
        let part = |(records, bytes): (usize, usize)| {
            f64::max(
                records as f64 / settings.records.max(1) as f64,
                bytes as f64 / settings.bytes.max(1) as f64,
            )
        };
        let count = self.engine.monitor.partition_count() as f64;
        let reserved = 0.5 / count;
        let reserved_for_others = reserved * (count - 1.0);
        f64::min(
            part(self.window.size()) / reserved,
            part(self.window.all.size()) / (1.0 - reserved_for_others),
        )
    }

    /// Whether the source should hold back.
    pub fn is_full(&self) -> bool {
        self.load() >= 1.0
    }

    /// Waits until the partition is not full.
    pub async fn room(&self) {
        loop {
            let advanced = self.window.advanced.notified();
            if !self.is_full() {
                return;
            }
            advanced.await;
        }
    }

    /// The offset of the last message that is complete along with all before it.
    pub fn finished(&self) -> Option<u64> {
        self.window.finished()
    }

    /// Reports how many messages the source has that are not complete.
    pub fn set_lag(&self, lag: u64) {
        self.window.set_lag(lag);
    }

    /// Drops what has not started, now. The future waits for the rest, up to the pipeline's deadline.
    pub fn drain(&self) -> impl Future<Output = ()> + Send + use<> {
        self.stop.cancel();
        self.ended.clone().cancelled_owned()
    }

    /// Waits until every message is complete, for a source whose input has ended.
    pub async fn finish(&mut self) {
        self.inputs = None;
        self.ended.cancelled().await;
    }
}

impl Drop for Partition {
    fn drop(&mut self) {
        self.task.abort();
        self.engine.monitor.remove_partition(&self.window);
    }
}
