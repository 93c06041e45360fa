//! What a handler gives.

use std::fmt;
use std::sync::Arc;

use envelope::{Bytes, Code, EncodeError, Event, Fault, Foreign, Format, Header, Quoted, Wire};

/// An event to write, with more than the event says. A handler that needs none of this returns the event.
#[derive(Clone)]
pub struct Output {
    pub(crate) event: Event,
    pub(crate) key: Option<Bytes>,
    pub(crate) extras: Option<Box<Extras>>,
}

#[derive(Clone, Default)]
pub(crate) struct Extras {
    headers: Wire<'static>,
    format: Option<Arc<dyn Format>>,
}

impl Output {
    /// Sets the key. Otherwise an output keeps its input's, unless the handler changed `partitionkey`.
    #[must_use]
    pub fn with_key(mut self, key: impl Into<Bytes>) -> Self {
        self.key = Some(key.into());
        self
    }

    /// Adds a header. One that would pass for an attribute or the content type fails the record.
    #[must_use]
    pub fn with_header(mut self, header: Header<'_>) -> Self {
        self.extras.get_or_insert_default().headers.push_header(header);
        self
    }

    /// Adds foreign headers, by the rules of [`Wire::with_foreign`].
    #[must_use]
    pub fn with_foreign(self, foreign: &Foreign) -> Self {
        let forwarded = foreign.iter().filter(envelope::Entry::can_be_forwarded);
        forwarded.fold(self, |output, entry| output.with_header(entry.as_header()))
    }

    /// Writes this output in a format other than the pipeline's.
    #[must_use]
    pub fn with_format(mut self, format: Arc<dyn Format>) -> Self {
        self.extras.get_or_insert_default().format = Some(format);
        self
    }

    /// Takes on the headers and format that an earlier handler chose.
    pub(crate) fn inherit(&mut self, earlier: &Extras) {
        let own = self.extras.replace(Box::new(earlier.clone()));
        if let (Some(own), Some(merged)) = (own, &mut self.extras) {
            own.headers.headers().for_each(|header| merged.headers.push_header(header));
            merged.format = own.format.or(merged.format.take());
        }
    }

    #[inline(always)]
    pub(crate) fn encode(&self, usual: &dyn Format) -> Result<Wire<'_>, EncodeError> {
        let format = self.extras.as_ref().and_then(|extras| extras.format.as_deref());
        // A wire is large, so it is finished where it is.
        let mut encoded = format.unwrap_or(usual).encode(&self.event);
        let Ok(wire) = &mut encoded else { return encoded };
        for header in self.extras.iter().flat_map(|extras| extras.headers.headers()) {
            if header.is_attribute() || header.is_content_type() {
                let message = format!("the added header {} would change the event", Quoted(header.name));
                return Err(Fault::new(Code::WrongHeader, message).into());
            }
            wire.push_header(header);
        }
        if let Some(key) = &self.key {
            wire.lend_key(key);
        }
        encoded
    }
}

impl From<Event> for Output {
    fn from(event: Event) -> Self {
        Self { event, key: None, extras: None }
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output").field("event", &self.event).field("key", &self.key).finish_non_exhaustive()
    }
}

/// What a handler may return: `()`, an [`Event`], an [`Output`], or an `Option` or a `Vec` of those.
pub trait IntoOutputs {
    /// The outputs, in the order to write them.
    fn into_outputs(self) -> Vec<Output>;
}

impl IntoOutputs for () {
    fn into_outputs(self) -> Vec<Output> {
        Vec::new()
    }
}

impl IntoOutputs for Event {
    fn into_outputs(self) -> Vec<Output> {
        vec![self.into()]
    }
}

impl IntoOutputs for Output {
    fn into_outputs(self) -> Vec<Output> {
        vec![self]
    }
}

impl<T: IntoOutputs> IntoOutputs for Option<T> {
    fn into_outputs(self) -> Vec<Output> {
        self.map(T::into_outputs).unwrap_or_default()
    }
}

impl<T: Into<Output>> IntoOutputs for Vec<T> {
    fn into_outputs(self) -> Vec<Output> {
        self.into_iter().map(T::into).collect()
    }
}
