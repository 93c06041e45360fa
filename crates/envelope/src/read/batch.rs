//! Several events in one message.

use crate::{Code, Decoded, Draft, Fault, Limits, Refusal, Wire};

/// Collects the events of a message for [`Format::read_batch`](crate::Format::read_batch).
#[derive(Debug)]
pub struct Batch {
    limits: Limits,
    strict: bool,
    /// What every event starts from, if not from nothing.
    common: Option<Box<Draft>>,
    results: Vec<Result<Decoded, Refusal>>,
    is_over_limit: bool,
}

impl Batch {
    #[inline]
    pub(super) fn new(limits: Limits, strict: bool) -> Self {
        Self { limits, strict, common: None, results: Vec::with_capacity(1), is_over_limit: false }
    }

    /// Makes the headers foreign to every event, as [`Draft::foreign_headers`] does for one. Call it first.
    pub fn foreign_headers(&mut self, wire: &Wire<'_>) {
        let mut common = Box::new(self.draft());
        common.foreign_headers(wire);
        common.foreign.share();
        self.common = Some(common);
    }

    /// Reads one more event. Past the limit it reads nothing and gives `None`: stop there, and the batch is
    /// refused whole.
    #[inline]
    pub fn push<T>(&mut self, read: impl FnOnce(&mut Draft) -> T) -> Option<T> {
        self.is_over_limit |= self.results.len() >= self.limits.batch;
        if self.is_over_limit {
            return None;
        }
        let mut draft = self.draft();
        draft.reserve(0, 0);
        let outcome = read(&mut draft);
        draft.close();
        self.results.push(draft.verdict());
        Some(outcome)
    }

    #[inline(always)]
    fn draft(&self) -> Draft {
        self.common.as_deref().map_or_else(|| Draft::new(self.limits, self.strict), Draft::clone)
    }

    #[inline]
    pub(super) fn finish(self) -> Vec<Result<Decoded, Refusal>> {
        if self.is_over_limit {
            let (mut draft, limit) = (self.draft(), self.limits.batch);
            draft.cut_short(Fault::new(Code::TooLarge, format!("the batch has more than {limit} events")));
            return vec![draft.finish()];
        }
        self.results
    }
}
