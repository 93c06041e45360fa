//! The task of one partition.

use std::collections::VecDeque;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use futures_util::FutureExt;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_util::sync::CancellationToken;

use super::arrivals::Arrivals;
use super::deliver::Sent;
use super::flight::Flight;
use super::gates::Gates;
use super::running::Running;
use super::schedule::{Schedule, Ticket};
use super::{Engine, Halted, Window};
use crate::source::Input;
use crate::{Error, Failure, Order};

pub(crate) struct Lane {
    pub(crate) engine: Arc<Engine>,
    pub(crate) window: Arc<Window>,
    pub(crate) stop: CancellationToken,
    /// An output may not have been written, so no more may be sent: they would overtake it.
    pub(crate) is_blocked: AtomicBool,
}

impl Lane {
    pub(crate) async fn run(self, inputs: UnboundedReceiver<Vec<Input>>) {
        let (sent, to_settle) = unbounded_channel();
        let (slow, to_settle_slowly) = unbounded_channel();
        let stages = async {
            tokio::join!(
                self.handle_and_send(inputs, sent),
                self.settle_in_turn(to_settle, slow),
                self.settle_side_by_side(to_settle_slowly),
            )
        };
        let deadline = async {
            self.stop.cancelled().await;
            tokio::time::sleep(self.engine.settings.drain).await;
        };
        tokio::select! {
            biased;
            () = deadline => tracing::warn!("the deadline to drain passed; unfinished records will come again"),
            // A filter, a format or a sink may panic too.
            outcome = AssertUnwindSafe(stages).catch_unwind() => if let Err(panic) = outcome {
                self.engine.halt(Error::new(Failure::panicked(&*panic)));
            },
        }
    }

    async fn handle_and_send(&self, inputs: UnboundedReceiver<Vec<Input>>, sent: UnboundedSender<Sent>) {
        let (arrivals, gates) = (Arrivals::new(self, inputs), Gates::new(&self.engine));
        match self.engine.order {
            Order::Partition => self.one_at_a_time(arrivals, &gates, &sent).await,
            _ => self.side_by_side(arrivals, &gates, &sent).await,
        }
    }

    async fn one_at_a_time(&self, mut arrivals: Arrivals<'_>, gates: &Gates, sent: &UnboundedSender<Sent>) {
        let mut decoder = self.engine.decoder();
        while let Some(flight) = arrivals.next().await
            && !self.is_draining()
            && let Ok(outputs) = self.engine.handle(&flight, decoder.decode(flight.message()).1).await
        {
            self.send(flight, outputs, gates, sent).await;
        }
    }

    /// Takes each record as far as it can go before it looks at the next, while its memory is still in the cache.
    async fn side_by_side(&self, mut arrivals: Arrivals<'_>, gates: &Gates, sent: &UnboundedSender<Sent>) {
        let engine = &self.engine;
        let (mut decoder, mut schedule) = (engine.decoder(), Schedule::new(engine.order));
        let (mut handling, mut handled, mut sending) =
            (Running::default(), VecDeque::new(), Running::default());
        let (mut admitted, mut queued, mut is_open) = (0, 0, true);
        // Beyond those that run, records wait for their key, for an earlier output, or for the sink.
        let lookahead = 8 * engine.order.in_flight() as u64 + 64;
        let handle = async |(ticket, (flight, events)): (Ticket, (Flight, _))| {
            engine.handle(&flight, events).await.map(|outputs| (ticket, (flight, outputs)))
        };
        loop {
            while sending.is_empty()
                && let Some((flight, outputs)) = handled.pop_front()
            {
                queued +=
                    u64::from(sending.start(|| self.send(flight, outputs, gates, sent)).await.is_some());
            }
            let is_draining = self.is_draining();
            let mut done = None;
            if let Some(job) = schedule.start(is_draining) {
                done = handling.start(|| handle(job)).await;
            } else {
                let admits = is_open && !is_draining && admitted - queued < lookahead;
                tokio::select! {
                    biased;
                    _ = sending.next(), if !sending.is_empty() => queued += 1,
                    next = handling.next(), if !handling.is_empty() => done = next,
                    input = arrivals.next(), if admits => match input {
                        Some(flight) => {
                            let (key, events) = decoder.decode(flight.message());
                            let ticket = Ticket { number: admitted, key };
                            schedule.admit(ticket, (flight, events));
                            admitted += 1;
                        }
                        None => is_open = false,
                    },
                    else => return,
                }
            }
            match done {
                Some(Ok((ticket, done))) => schedule.finish(ticket, done, |done| handled.push_back(done)),
                Some(Err(Halted)) => schedule.abandon(),
                None => {}
            }
        }
    }

    /// Whether records that have not started are dropped.
    fn is_draining(&self) -> bool {
        self.stop.is_cancelled() && (self.engine.profile.redelivers || self.engine.error.get().is_some())
    }
}
