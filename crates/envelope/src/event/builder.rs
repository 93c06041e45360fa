//! Making and changing events.

use bytes::Bytes;
use serde::Serialize;

use super::{Core, Data};
use crate::{Code, Draft, Entry, Event, Fault, Kind, MediaType, Refusal, Value};

/// Makes an [`Event`]. Setting an attribute again replaces it, and all errors wait for
/// [`build`](Self::build).
///
/// A builder repairs nothing: it refuses every value that a reader would only tolerate.
#[derive(Clone, Debug)]
#[must_use = "call `build` to get the event"]
// Boxed, since each call moves it.
pub struct Builder(Box<Draft>);

impl Builder {
    #[inline]
    pub(crate) fn new() -> Self {
        let mut draft = Box::new(Draft::for_builder());
        draft.reserve(0, 0);
        Self(draft).set(Core::SpecVersion, "1.0".into())
    }

    #[inline(always)]
    pub(crate) fn inheriting(event: Event) -> Self {
        let mut draft = Box::new(Draft::for_builder());
        draft.inherit(event);
        Self(draft)
    }

    /// Sets `id`, which must be unique within the source.
    #[inline]
    pub fn id(self, id: impl AsRef<str>) -> Self {
        self.set(Core::Id, id.as_ref().into())
    }

    /// Sets `id` to a new UUID, version 7.
    #[cfg(feature = "uuid")]
    pub fn new_id(self) -> Self {
        self.id(uuid::Uuid::now_v7().hyphenated().encode_lower(&mut uuid::Uuid::encode_buffer()))
    }

    /// Sets `source`, a URI-reference such as `/shop/ingest`.
    #[inline]
    pub fn source(self, source: impl AsRef<str>) -> Self {
        self.set(Core::Source, source.as_ref().into())
    }

    /// Sets `type`, such as `com.example.orders.created`.
    #[inline]
    pub fn ty(self, ty: impl AsRef<str>) -> Self {
        self.set(Core::Type, ty.as_ref().into())
    }

    /// Sets `subject`.
    #[inline]
    pub fn subject(self, subject: impl AsRef<str>) -> Self {
        self.set(Core::Subject, subject.as_ref().into())
    }

    /// Sets `time`, from a [`Timestamp`](crate::Timestamp) or from RFC 3339 text.
    #[inline]
    pub fn time<'v>(self, time: impl Into<Value<'v>>) -> Self {
        self.set(Core::Time, time.into())
    }

    /// Sets `datacontenttype`, the media type of the data.
    #[inline]
    pub fn content_type(self, media_type: impl AsRef<str>) -> Self {
        self.set(Core::DataContentType, media_type.as_ref().into())
    }

    /// Sets `dataschema`, a URI with a scheme.
    #[inline]
    pub fn data_schema(self, uri: impl AsRef<str>) -> Self {
        self.set(Core::DataSchema, uri.as_ref().into())
    }

    /// Sets an extension. Its name is lower-case letters and digits, and not that of a core attribute.
    #[inline]
    pub fn extension<'v>(mut self, name: &str, value: impl Into<Value<'v>>) -> Self {
        if Core::named(name.as_bytes()).is_some() {
            self.0.refuse(Fault::new(
                Code::InvalidName,
                format!("{name} is a core attribute, not an extension"),
            ));
        } else {
            let value = value.into();
            self.replace(name, value.kind(), value.as_str());
        }
        self
    }

    /// Unsets an attribute, core or extension. `specversion` stays.
    pub fn without(mut self, name: &str) -> Self {
        if name != Core::SpecVersion.name() {
            self.0.unset(name);
        }
        self
    }

    /// Sets the payload, as bytes that are never parsed or changed. Give them a
    /// [`content_type`](Self::content_type) too.
    #[inline]
    pub fn data(mut self, data: impl Into<Bytes>) -> Self {
        self.0.data = Some(Data::Unchecked(data.into()));
        self
    }

    /// Sets the payload to a value in JSON, and the content type to `application/json` unless it is a JSON
    /// type already.
    #[inline]
    pub fn json<T: Serialize + ?Sized>(mut self, value: &T) -> Self {
        match serde_json::to_vec(value) {
            Ok(json) => self.0.data = Some(Data::Json(json.into())),
            Err(error) => return self.invalid_data(error),
        }
        if self.0.content_type().is_some_and(MediaType::is_json) {
            self
        } else {
            self.content_type("application/json")
        }
    }

    /// Removes the payload.
    pub fn without_data(mut self) -> Self {
        self.0.data = None;
        self
    }

    /// Makes [`build`](Self::build) fail, for code that writes a kind of payload and could not.
    pub fn invalid_data(mut self, cause: impl std::fmt::Display) -> Self {
        self.0.refuse(Fault::new(Code::InvalidData, format!("the data cannot be written: {cause}")));
        self
    }

    /// Checks the event.
    ///
    /// # Errors
    ///
    /// The refusal lists every attribute that is missing or invalid.
    #[inline]
    pub fn build(mut self) -> Result<Event, Refusal> {
        self.0.close();
        self.0.verdict().map(|decoded| decoded.event)
    }

    #[inline(always)]
    fn set(mut self, core: Core, value: Value<'_>) -> Self {
        self.replace(core.name(), value.kind(), value.as_str());
        self
    }

    #[inline(always)]
    fn replace(&mut self, name: &str, kind: Kind, text: &str) {
        self.0.unset(name);
        self.0.attribute(name, kind, text, Entry::member(name, text));
    }
}
