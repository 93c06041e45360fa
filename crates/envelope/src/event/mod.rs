//! The event, and what it is made of.

mod attributes;
mod builder;
mod core;
mod data;
mod store;
mod value;

use std::fmt;

use bytes::Bytes;
use jiff::Timestamp;
use serde::Deserialize;

pub(crate) use self::core::Core;
pub use attributes::Attributes;
pub use builder::Builder;
pub(crate) use data::Data;
pub use data::DataError;
pub(crate) use store::Store;
pub use value::{Kind, Value};

use crate::json::Json;
use crate::{Code, Fault, MediaType};

/// A CloudEvents 1.0 event. It was checked when it was made, and cannot change.
///
/// Events are equal when their data is the same bytes and their attributes have the same canonical
/// strings, so the extension `3` equals the `"3"` that comes back from a header.
#[derive(Clone, PartialEq, Eq)]
pub struct Event {
    pub(crate) attributes: Attributes,
    pub(crate) data: Option<Data>,
}

impl Event {
    /// Starts an event. It needs an id, a source and a type.
    #[inline]
    pub fn builder() -> Builder {
        Builder::new()
    }

    /// Starts a changed copy of this event.
    #[inline]
    pub fn into_builder(self) -> Builder {
        Builder::inheriting(self)
    }

    /// Identifies the occurrence, together with the source.
    #[inline]
    pub fn id(&self) -> &str {
        self.attributes.core(Core::Id)
    }

    /// Where the occurrence happened, exactly as its producer wrote it.
    #[inline]
    pub fn source(&self) -> &str {
        self.attributes.core(Core::Source)
    }

    /// The `type` attribute: what kind of occurrence this is.
    #[inline]
    pub fn ty(&self) -> &str {
        self.attributes.core(Core::Type)
    }

    /// What the occurrence is about, within its source.
    #[inline]
    pub fn subject(&self) -> Option<&str> {
        self.attributes.subject()
    }

    /// When it happened, as RFC 3339 text, with the producer's own digits and offset.
    #[inline]
    pub fn time(&self) -> Option<&str> {
        self.attributes.time()
    }

    /// When it happened, as an instant. A leap second counts as second 59.
    ///
    /// # Errors
    ///
    /// [`Timestamp`] ends on 9999-12-30, a day before RFC 3339 does.
    pub fn timestamp(&self) -> Result<Option<Timestamp>, Fault> {
        let past_the_end = || Fault::new(Code::InvalidAttribute, "time is after 9999-12-30").on("time");
        self.time().map(|text| Value::from(text).to_timestamp().ok_or_else(past_the_end)).transpose()
    }

    /// The `datacontenttype` attribute: the media type of the data.
    #[inline]
    pub fn content_type(&self) -> Option<&str> {
        self.attributes.content_type()
    }

    /// The `dataschema` attribute: the URI of the data's schema.
    #[inline]
    pub fn data_schema(&self) -> Option<&str> {
        self.attributes.data_schema()
    }

    /// An attribute by its name, core or extension.
    #[inline]
    pub fn attribute(&self, name: &str) -> Option<Value<'_>> {
        self.attributes.get(name)
    }

    /// All attributes.
    #[inline]
    pub fn attributes(&self) -> &Attributes {
        &self.attributes
    }

    /// The payload. No data and empty data differ.
    #[inline]
    pub fn data(&self) -> Option<&Bytes> {
        self.data.as_ref().map(Data::bytes)
    }

    /// Parses a JSON payload.
    ///
    /// # Errors
    ///
    /// The event has no data, has a content type that is not JSON, or its data does not fit `T`.
    pub fn json<'e, T: Deserialize<'e>>(&'e self) -> Result<T, DataError> {
        let data = self.data().ok_or_else(|| DataError::new("the event has no data"))?;
        if let Some(other) = self.content_type().filter(|name| !MediaType::new(name).is_json()) {
            return Err(DataError::new(format!("it is {}, not JSON", crate::Quoted(other))));
        }
        // Checking the text in one pass is faster than serde_json's check of each string.
        let text = simdutf8::basic::from_utf8(data).map_err(DataError::new)?;
        serde_json::from_str(text.trim_start_matches('\u{FEFF}')).map_err(DataError::new)
    }

    /// The payload as one JSON value, if its content type is JSON and it really is one. A format can
    /// embed that without escaping it. Data that was written or read as JSON is not checked again.
    #[inline]
    pub fn raw_json(&self) -> Option<Json<'_>> {
        self.content_type().filter(|name| MediaType::new(name).is_json())?;
        self.data.as_ref()?.as_json()
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("attributes", &self.attributes).field("data", &self.data).finish()
    }
}
