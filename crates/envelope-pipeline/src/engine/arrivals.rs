//! A lane's inputs, one by one.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::Instant;

use super::Lane;
use super::flight::Flight;
use crate::source::Input;

/// How long a lane that never has to wait keeps its thread. With shorter turns, partitions reach the sink
/// interleaved, and it sends many small batches.
const TURN: Duration = Duration::from_millis(5);
const RECORDS_A_CLOCK_READ: usize = 16;

pub(super) struct Arrivals<'a> {
    lane: &'a Lane,
    batches: UnboundedReceiver<Vec<Input>>,
    waiting: VecDeque<Flight>,
    count: u64,
    turn_began: Instant,
}

impl<'a> Arrivals<'a> {
    pub(super) fn new(lane: &'a Lane, batches: UnboundedReceiver<Vec<Input>>) -> Self {
        Self { lane, batches, waiting: VecDeque::new(), count: 0, turn_began: Instant::now() }
    }

    /// It is safe to cancel.
    pub(super) async fn next(&mut self) -> Option<Flight> {
        if self.waiting.len().is_multiple_of(RECORDS_A_CLOCK_READ) && self.turn_began.elapsed() > TURN {
            self.turn_began = Instant::now();
            tokio::task::yield_now().await;
        }
        while self.waiting.is_empty() {
            let has_to_wait = self.batches.is_empty();
            let batch = tokio::select! {
                biased;
                batch = self.batches.recv() => batch?,
                () = self.lane.stop.cancelled(), if self.lane.engine.profile.redelivers => return None,
            };
            if has_to_wait {
                self.turn_began = Instant::now();
            }
            self.waiting.extend(Flight::all(batch, self.count));
            self.count += self.waiting.len() as u64;
        }
        if let Some(following) = self.waiting.get(1) {
            following.message().prefetch();
        }
        self.waiting.pop_front()
    }
}
