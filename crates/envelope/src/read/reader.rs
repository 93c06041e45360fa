//! Choosing a format, and the terms on which it reads.

use std::fmt;
use std::sync::Arc;

use crate::{Batch, Code, Decoded, Draft, Fault, Format, Refusal, Wire};

/// The most that a [`Reader`] takes. Past any of these, a message is refused as `too-large`.
///
/// ```
/// let limits = envelope::Limits { body: 1 << 20, ..Default::default() };
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Bytes in a body; 16 MiB by default.
    pub body: usize,
    /// Headers in a message, and members in an event; 1,024 by default.
    pub entries: usize,
    /// Bytes in the name or value of a header or member, the data aside; 64 KiB by default.
    pub value: usize,
    /// Events in a batch; 10,000 by default.
    pub batch: usize,
}

impl Default for Limits {
    #[inline]
    fn default() -> Self {
        Self { body: 16 << 20, entries: 1024, value: 64 << 10, batch: 10_000 }
    }
}

/// An ordered list of formats. The first one that recognises a wire owns the verdict.
///
/// Each binding crate has a `reader()` with the CloudEvents formats in it; add your own to that.
#[derive(Clone, Default)]
pub struct Reader {
    formats: Vec<Arc<dyn Format>>,
    limits: Limits,
    strict: bool,
}

impl Reader {
    /// A reader with no formats.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a format, after the others.
    #[must_use]
    pub fn with(mut self, format: impl Format + 'static) -> Self {
        self.formats.push(Arc::new(format));
        self
    }

    /// Replaces the default limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Refuses every fault that would be tolerated.
    #[must_use]
    pub fn strict(mut self) -> Self {
        self.strict = true;
        self
    }

    /// The limits, for a transport that has to stop reading a body somewhere.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// The format that would read this wire.
    #[inline]
    pub fn format_of(&self, wire: &Wire<'_>) -> Option<&dyn Format> {
        self.formats.iter().map(|format| &**format).find(|format| format.recognises(wire))
    }

    /// Reads the one event of a wire.
    ///
    /// # Errors
    ///
    /// The wire is not one valid event. A batch is refused too: see [`decode_batch`](Self::decode_batch).
    pub fn decode(&self, wire: &Wire<'_>) -> Result<Decoded, Refusal> {
        self.draft().judge(wire, |wire, draft| match self.format_of(wire) {
            Some(format) => format.read(wire, draft),
            None => unrecognised(wire, draft),
        })
    }

    /// Reads a wire as one event in a given format, with this reader's limits and strictness.
    pub fn decode_as(&self, format: &dyn Format, wire: &Wire<'_>) -> Result<Decoded, Refusal> {
        self.draft().judge(wire, |wire, draft| format.read(wire, draft))
    }

    /// Reads a wire that may be a batch, with a result for each event, so that a bad one does not cost the
    /// others. A single event gives one result, and so does a message that is refused whole.
    pub fn decode_batch(&self, wire: &Wire<'_>) -> Vec<Result<Decoded, Refusal>> {
        match self.draft().excess(wire).is_none().then(|| self.format_of(wire)).flatten() {
            Some(format) => {
                let mut batch = Batch::new(self.limits, self.strict);
                format.read_batch(wire, &mut batch);
                batch.finish()
            }
            None => vec![self.decode(wire)],
        }
    }

    #[inline]
    fn draft(&self) -> Draft {
        Draft::new(self.limits, self.strict)
    }
}

#[cold]
fn unrecognised(wire: &Wire<'_>, draft: &mut Draft) {
    draft.refuse(match wire.content_type() {
        Some(named) if named.is_event_format() => {
            Fault::new(Code::UnsupportedFormat, format!("this reader has no format for {named:?}"))
        }
        _ => Fault::new(Code::NotAnEvent, "no format recognises the message's content type, headers or body"),
    });
    wire.headers().for_each(|header| draft.foreign(header));
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("formats", &self.formats.iter().map(|format| format.name()).collect::<Vec<_>>())
            .field("limits", &self.limits)
            .field("strict", &self.strict)
            .finish()
    }
}
