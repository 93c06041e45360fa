//! Waiting for acknowledgements, and completing the inputs that have all theirs.

use std::pin::pin;

use futures_util::StreamExt;
use futures_util::future::poll_immediate;
use futures_util::stream::FuturesUnordered;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use super::Lane;
use super::deliver::Sent;
use super::flight::Progress;
use crate::source::Outcome;

/// The most that are taken from the queue, and completed, at once.
const CHUNK: usize = 256;

impl Lane {
    /// Takes the acknowledgements of a sink that keeps order in turn, which is cheapest. It passes on all that may
    /// have to wait for more than that.
    pub(super) async fn settle_in_turn(
        &self,
        mut sent: UnboundedReceiver<Sent>,
        slow: UnboundedSender<Sent>,
    ) {
        let (mut chunk, mut ended) = (Vec::new(), Vec::new());
        while sent.recv_many(&mut chunk, CHUNK).await > 0 {
            for mut next in chunk.drain(..) {
                if let Some(ack) = next.ack.take_if(|_| next.spare.is_none()) {
                    let mut ack = pin!(ack);
                    let outcome = match poll_immediate(&mut ack).await {
                        Some(outcome) => outcome,
                        None => {
                            self.complete(&mut ended);
                            ack.await
                        }
                    };
                    if self.engine.conclude(&next.flight, outcome).is_err() {
                        self.block();
                        continue;
                    }
                }
                if next.spare.is_some() || next.flight.progress().setback.is_some() {
                    let _ = slow.send(next);
                } else {
                    ended.extend(next.flight.let_go().map(|landed| landed.progress));
                }
            }
            self.complete(&mut ended);
        }
    }

    pub(super) async fn settle_side_by_side(&self, mut slow: UnboundedReceiver<Sent>) {
        let mut waiting = FuturesUnordered::new();
        loop {
            tokio::select! {
                biased;
                Some(()) = waiting.next() => {}
                Some(next) = slow.recv() => waiting.push(self.settle(next)),
                else => return,
            }
        }
    }

    async fn settle(&self, Sent { flight, ack, spare }: Sent) {
        if let Some(ack) = ack {
            let mut outcome = ack.await;
            if let (Err(_), Some(spare)) = (&outcome, &spare) {
                outcome = Box::pin(self.engine.send_again(outcome, &flight, spare)).await;
            }
            if self.engine.conclude(&flight, outcome).is_err() {
                return self.block();
            }
        }
        drop(spare);
        let Some(mut landed) = flight.let_go() else { return };
        if let Some(setback) = landed.progress.setback.take()
            && Box::pin(self.engine.set_aside(landed.message(), *setback)).await.is_err()
        {
            return;
        }
        self.complete(&mut vec![landed.progress]);
    }

    /// Completes inputs, and empties their list.
    fn complete(&self, ended: &mut Vec<Progress>) {
        let monitor = &self.engine.monitor;
        self.window.complete(ended.iter().map(|progress| progress.number), |latency| {
            monitor.latency.record(latency)
        });
        monitor.counts.completed.add(ended.len());
        for Progress { answer, receipt, .. } in ended.drain(..) {
            let refusal = answer.inspect(|_| monitor.counts.refused.add(1));
            if let Some(receipt) = receipt {
                let _ = receipt.send(refusal.map_or(Outcome::Complete, Outcome::Refused));
            }
        }
    }
}
