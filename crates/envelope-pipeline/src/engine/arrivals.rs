//! A lane's inputs, one by one.

use std::collections::VecDeque;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::coop::consume_budget;

use super::Lane;
use super::flight::Flight;
use crate::source::Input;

pub(super) struct Arrivals<'a> {
    lane: &'a Lane,
    batches: UnboundedReceiver<Vec<Input>>,
    waiting: VecDeque<Flight>,
    count: u64,
}

impl<'a> Arrivals<'a> {
    pub(super) fn new(lane: &'a Lane, batches: UnboundedReceiver<Vec<Input>>) -> Self {
        Self { lane, batches, waiting: VecDeque::new(), count: 0 }
    }

    /// It is safe to cancel.
    pub(super) async fn next(&mut self) -> Option<Flight> {
        // Nothing else need ever wait, and other tasks want their turn.
        consume_budget().await;
        while self.waiting.is_empty() {
            let batch = tokio::select! {
                biased;
                batch = self.batches.recv() => batch?,
                () = self.lane.stop.cancelled(), if self.lane.engine.profile.redelivers => return None,
            };
            self.waiting.extend(Flight::all(batch, self.count));
            self.count += self.waiting.len() as u64;
        }
        if let Some(following) = self.waiting.get(1) {
            following.message().prefetch();
        }
        self.waiting.pop_front()
    }
}
