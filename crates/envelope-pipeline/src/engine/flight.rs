//! An input between its arrival and its completion.

use std::iter::repeat_n;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use envelope::{Attributes, Refusal};
use tokio::sync::oneshot;

use crate::Position;
use crate::source::{Input, Message, Outcome};

/// A hold on an input. Each output in flight has one, and the last to be let go completes the input. If one is
/// merely dropped, the input never completes.
pub(super) struct Flight {
    /// Inputs that came together stay together, which spares each an allocation and many moves.
    batch: Arc<[Entry]>,
    index: usize,
}

struct Entry {
    message: Message,
    progress: Mutex<Progress>,
}

#[derive(Default)]
pub(super) struct Progress {
    /// The input's number in its window.
    pub(super) number: u64,
    other_holds: usize,
    /// The first thing that went wrong with the input for good.
    pub(super) setback: Option<Box<Setback>>,
    /// The first refusal, where the source tells the sender of that. It is then no setback.
    pub(super) answer: Option<Refusal>,
    pub(super) receipt: Option<oneshot::Sender<Outcome>>,
}

impl Flight {
    /// The first hold on each input. They are numbered from `first`.
    pub(super) fn all(inputs: Vec<Input>, first: u64) -> impl ExactSizeIterator<Item = Self> {
        let entry = |(index, Input { message, receipt })| Entry {
            message,
            progress: Mutex::new(Progress { number: first + index as u64, receipt, ..Progress::default() }),
        };
        let batch: Arc<[Entry]> = inputs.into_iter().enumerate().map(entry).collect();
        let count = batch.len();
        repeat_n(batch, count).enumerate().map(|(index, batch)| Self { batch, index })
    }

    pub(super) fn message(&self) -> &Message {
        &self.batch[self.index].message
    }

    pub(super) fn position(&self) -> &Position {
        &self.message().position
    }

    pub(super) fn progress(&self) -> MutexGuard<'_, Progress> {
        self.batch[self.index].progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn another_hold(&self) -> Self {
        self.progress().other_holds += 1;
        Self { batch: self.batch.clone(), index: self.index }
    }

    /// Says how the input fared, if this was its last hold.
    pub(super) fn let_go(self) -> Option<Landed> {
        let mut shared = self.progress();
        if shared.other_holds > 0 {
            shared.other_holds -= 1;
            return None;
        }
        let progress = std::mem::take(&mut *shared);
        drop(shared);
        Some(Landed { progress, flight: self })
    }
}

/// An input with no output in flight.
pub(super) struct Landed {
    pub(super) progress: Progress,
    flight: Flight,
}

impl Landed {
    pub(super) fn message(&self) -> &Message {
        self.flight.message()
    }
}

/// A refusal or a final failure.
pub(super) struct Setback {
    pub(super) code: &'static str,
    pub(super) reason: String,
    pub(super) attempts: u32,
    pub(super) attributes: Option<Attributes>,
}

impl From<&Refusal> for Setback {
    fn from(refusal: &Refusal) -> Self {
        let messages: Vec<_> = refusal.faults().iter().take(3).map(envelope::Fault::message).collect();
        let (code, attributes) = (refusal.code().as_str(), Some(refusal.partial().clone()));
        Self { code, reason: messages.join("; "), attempts: 1, attributes }
    }
}
