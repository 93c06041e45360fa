//! Counts, metrics and health.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use crate::Position;
use crate::engine::{Totals, Window};

/// What a pipeline has done. Each is also a counter, `envelope_<name>_total`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Messages taken from the source. Those that were not completed come again, where the source can do that.
    pub received: u64,
    /// Messages that are done with, in any of the ways below.
    pub completed: u64,
    /// Outputs that the sink acknowledged.
    pub written: u64,
    /// Events that a filter left out.
    pub filtered: u64,
    /// Messages written as dead letters.
    pub dead_lettered: u64,
    /// Messages that failed and were skipped.
    pub skipped: u64,
    /// Messages whose sender was answered with a refusal.
    pub refused: u64,
    /// Waits before another attempt at a handler or a sink.
    pub retries: u64,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} completed, {} written", self.completed, self.written)?;
        let others = [
            (self.filtered, "filtered out"),
            (self.dead_lettered, "dead-lettered"),
            (self.skipped, "skipped"),
            (self.refused, "refused"),
            (self.received.saturating_sub(self.completed), "unfinished"),
        ];
        others
            .iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, what)| write!(f, ", {count} {what}"))
    }
}

/// A pipeline at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Health {
    /// It has started, and is not shutting down.
    pub is_running: bool,
    /// The partitions that it owns.
    pub partitions: Vec<PartitionHealth>,
    /// What it has done so far.
    pub summary: Summary,
}

/// One partition at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PartitionHealth {
    /// Such as `orders/3`.
    pub name: String,
    /// Records from the oldest unfinished one to the newest.
    pub in_flight: usize,
    /// How long the oldest unfinished record has been here.
    pub oldest_unfinished: Option<Duration>,
    /// The offset up to which all is complete.
    pub finished: Option<u64>,
    /// Messages that the source has and that are not complete, where it can tell.
    pub lag: Option<u64>,
}

/// A view of a pipeline, from [`Pipeline::monitor`](crate::Pipeline::monitor).
#[derive(Clone)]
pub struct Monitor(pub(crate) Arc<State>);

impl Monitor {
    /// The pipeline's health now.
    pub fn health(&self) -> Health {
        self.0.health()
    }
}

pub(crate) struct Count(AtomicU64, metrics::Counter);

impl Count {
    pub(crate) fn add(&self, count: usize) {
        self.0.fetch_add(count as u64, Relaxed);
        self.1.increment(count as u64);
    }
}

pub(crate) struct Counts {
    pub(crate) received: Count,
    pub(crate) completed: Count,
    pub(crate) written: Count,
    pub(crate) filtered: Count,
    pub(crate) dead_lettered: Count,
    pub(crate) skipped: Count,
    pub(crate) refused: Count,
    retries: Count,
}

pub(crate) struct State {
    pub(crate) name: String,
    pub(crate) counts: Counts,
    pub(crate) is_running: AtomicBool,
    pub(crate) latency: metrics::Histogram,
    partitions: Mutex<Vec<Arc<Window>>>,
    totals: Arc<Totals>,
    last_warning: Mutex<Option<Instant>>,
}

impl State {
    pub(crate) fn new(name: String) -> Self {
        let count = |what| {
            Count(
                AtomicU64::new(0),
                metrics::counter!(format!("envelope_{what}_total"), "pipeline" => name.clone()),
            )
        };
        let counts = Counts {
            received: count("received"),
            completed: count("completed"),
            written: count("written"),
            filtered: count("filtered"),
            dead_lettered: count("dead_lettered"),
            skipped: count("skipped"),
            refused: count("refused"),
            retries: count("retries"),
        };
        let latency = metrics::histogram!("envelope_latency_seconds", "pipeline" => name.clone());
        let (is_running, partitions, totals, last_warning) = Default::default();
        Self { name, counts, is_running, latency, partitions, totals, last_warning }
    }

    pub(crate) fn add_partition(&self, name: String) -> Arc<Window> {
        let window = Arc::new(Window::new(name, self.totals.clone()));
        lock(&self.partitions).push(window.clone());
        window
    }

    pub(crate) fn remove_partition(&self, window: &Arc<Window>) {
        lock(&self.partitions).retain(|other| !Arc::ptr_eq(other, window));
    }

    pub(crate) fn partition_count(&self) -> usize {
        lock(&self.partitions).len()
    }

    pub(crate) fn records_in_flight(&self) -> usize {
        self.totals.size().0
    }

    /// In an outage every record in flight retries, so this logs at most once a second.
    pub(crate) fn retrying(&self, position: &Position, reason: &dyn fmt::Display) {
        self.counts.retries.add(1);
        let mut last = lock(&self.last_warning);
        if last.is_none_or(|last| last.elapsed() >= Duration::from_secs(1)) {
            *last = Some(Instant::now());
            tracing::warn!(pipeline = self.name, %position, "will try again: {reason}");
        }
    }

    pub(crate) fn publish_gauges(&self) {
        let partitions = self.health().partitions;
        let oldest = partitions.iter().filter_map(|partition| partition.oldest_unfinished).max();
        let gauges = [
            ("envelope_partitions", partitions.len() as f64),
            ("envelope_in_flight", partitions.iter().map(|partition| partition.in_flight as f64).sum()),
            ("envelope_lag", partitions.iter().filter_map(|partition| partition.lag).sum::<u64>() as f64),
            ("envelope_oldest_unfinished_seconds", oldest.unwrap_or_default().as_secs_f64()),
        ];
        for (name, value) in gauges {
            metrics::gauge!(name, "pipeline" => self.name.clone()).set(value);
        }
    }

    pub(crate) fn health(&self) -> Health {
        let Counts { received, completed, written, filtered, dead_lettered, skipped, refused, retries } =
            &self.counts;
        let [received, completed, written, filtered, dead_lettered, skipped, refused, retries] =
            [received, completed, written, filtered, dead_lettered, skipped, refused, retries]
                .map(|count| count.0.load(Relaxed));
        Health {
            is_running: self.is_running.load(Relaxed),
            partitions: lock(&self.partitions).iter().map(|window| window.health()).collect(),
            summary: Summary {
                received,
                completed,
                written,
                filtered,
                dead_lettered,
                skipped,
                refused,
                retries,
            },
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
