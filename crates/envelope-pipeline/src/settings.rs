//! Order, limits and deadlines.

use std::time::Duration;

/// Which records of a partition may be handled at once. The number is the most that are.
///
/// Partitions are independent of each other. Whatever order is chosen holds at the sink too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// One at a time.
    #[default]
    Partition,
    /// Several at once, with their outputs put back in the order of the inputs. This suits handlers that only
    /// look things up.
    Outputs(usize),
    /// Several at once, but one at a time for each key: the message's key, else its `partitionkey`, else its
    /// topic or subject.
    Key(usize),
    /// Several at once, in any order.
    Unordered(usize),
}

impl Order {
    pub(crate) fn in_flight(self) -> usize {
        match self {
            Self::Partition => 1,
            Self::Outputs(most) | Self::Key(most) | Self::Unordered(most) => most.clamp(1, 1 << 20),
        }
    }
}

/// A pipeline's limits and deadlines.
///
/// ```
/// let settings = envelope_pipeline::Settings { attempts: 3, ..Default::default() };
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Partitions whose handlers run at once; 64 by default. With several records in flight for each, it is
    /// their product that is limited.
    pub parallel_partitions: usize,
    /// Records from the oldest unfinished one to the newest, over all partitions; 8,192 by default. A sink that
    /// takes 20 ms to acknowledge then gets up to 400,000 a second, and more would only crowd the cache.
    pub records: usize,
    /// The bytes of those records; 32 MiB by default.
    pub bytes: usize,
    /// How long one attempt at a record may take; 60 seconds by default.
    pub handler_timeout: Duration,
    /// Attempts before a retryable failure is final; 5 by default.
    pub attempts: u32,
    /// The wait before the second attempt, which then doubles; 100 ms by default. Jitter takes up to half off.
    pub first_backoff: Duration,
    /// The longest wait between attempts; 5 seconds by default.
    pub max_backoff: Duration,
    /// Handler failures, or rejected outputs, in a row that may be dead-lettered or skipped before the pipeline stops, so that a bad
    /// deployment cannot divert a topic; 100 by default.
    pub failures_in_a_row: usize,
    /// How long started records have to finish at a rebalance or a shutdown; 10 seconds by default. With zero,
    /// a partition is yielded at once, and its next owner repeats them.
    pub drain: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            parallel_partitions: 64,
            records: 8192,
            bytes: 32 << 20,
            handler_timeout: Duration::from_secs(60),
            attempts: 5,
            first_backoff: Duration::from_millis(100),
            max_backoff: Duration::from_secs(5),
            failures_in_a_row: 100,
            drain: Duration::from_secs(10),
        }
    }
}

impl Settings {
    /// The wait after this many failed attempts.
    pub(crate) fn backoff(&self, failed: u32) -> Duration {
        let doubled = self.first_backoff.saturating_mul(2_u32.saturating_pow(failed.saturating_sub(1)));
        doubled.min(self.max_backoff).mul_f64(0.5 + fastrand::f64() / 2.0)
    }
}
