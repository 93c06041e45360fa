//! The finished prefix of a partition.

use std::collections::VecDeque;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::Instant;

use crate::PartitionHealth;

/// The records from the oldest unfinished one to the newest. They are numbered from 0 as they come, since
/// offsets have gaps.
pub(crate) struct Window {
    name: String,
    slots: Mutex<Slots>,
    pub(crate) advanced: Notify,
    pub(crate) all: Arc<Totals>,
}

/// What all the windows of a pipeline hold.
#[derive(Default)]
pub(crate) struct Totals {
    records: AtomicUsize,
    bytes: AtomicUsize,
}

impl Totals {
    pub(crate) fn size(&self) -> (usize, usize) {
        (self.records.load(Relaxed), self.bytes.load(Relaxed))
    }

    /// Follows a window from one size to another.
    fn follow(&self, before: (usize, usize), after: (usize, usize)) {
        self.records.fetch_add(after.0.wrapping_sub(before.0), Relaxed);
        self.bytes.fetch_add(after.1.wrapping_sub(before.1), Relaxed);
    }
}

#[derive(Default)]
struct Slots {
    open: VecDeque<Slot>,
    /// The number of the first of `open`.
    first: u64,
    bytes: usize,
    finished: Option<u64>,
    lag: Option<u64>,
}

impl Slots {
    fn size(&self) -> (usize, usize) {
        (self.open.len(), self.bytes)
    }
}

struct Slot {
    offset: u64,
    bytes: usize,
    received: Instant,
    is_complete: bool,
}

impl Window {
    pub(crate) fn new(name: String, all: Arc<Totals>) -> Self {
        Self { name, slots: Mutex::default(), advanced: Notify::new(), all }
    }

    fn slots(&self) -> MutexGuard<'_, Slots> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn extend(&self, offsets_and_sizes: impl Iterator<Item = (u64, usize)>) {
        let received = Instant::now();
        let mut slots = self.slots();
        let before = slots.size();
        for (offset, bytes) in offsets_and_sizes {
            slots.bytes += bytes;
            slots.open.push_back(Slot { offset, bytes, received, is_complete: false });
        }
        self.all.follow(before, slots.size());
    }

    /// Marks records complete, and says how long each was here.
    pub(crate) fn complete(&self, numbers: impl Iterator<Item = u64>, mut took: impl FnMut(Duration)) {
        let now = Instant::now();
        let mut slots = self.slots();
        let (first, before) = (slots.first, slots.size());
        for number in numbers {
            let slot = &mut slots.open[(number - first) as usize];
            slot.is_complete = true;
            took(now - slot.received);
        }
        while let Some(slot) = slots.open.pop_front_if(|slot| slot.is_complete) {
            slots.first += 1;
            slots.bytes -= slot.bytes;
            slots.finished = Some(slot.offset);
        }
        if slots.first != first {
            self.all.follow(before, slots.size());
            drop(slots);
            self.advanced.notify_waiters();
        }
    }

    /// Records and bytes. Those that finished behind an unfinished one count, which bounds the window.
    pub(crate) fn size(&self) -> (usize, usize) {
        self.slots().size()
    }

    pub(crate) fn finished(&self) -> Option<u64> {
        self.slots().finished
    }

    pub(crate) fn set_lag(&self, lag: u64) {
        self.slots().lag = Some(lag);
    }

    pub(crate) fn health(&self) -> PartitionHealth {
        let slots = self.slots();
        PartitionHealth {
            name: self.name.clone(),
            in_flight: slots.open.len(),
            oldest_unfinished: slots.open.front().map(|slot| slot.received.elapsed()),
            finished: slots.finished,
            lag: slots.lag,
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.all.follow(self.size(), (0, 0));
    }
}
