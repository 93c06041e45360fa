//! What a transport carries, and the part of it that is no event's.

mod capture;
mod entry;
mod foreign;
mod lent;
mod packed;

use std::borrow::Cow;
use std::fmt;

use bytes::Bytes;

pub use entry::{Entry, Header, Place};
pub(crate) use entry::{REDACTED, is_credential};
pub use foreign::Foreign;
use lent::Lent;
use packed::Packed;

use crate::{MediaType, Quoted};

/// A message as a transport sees it: ordered headers, a body and a key.
///
/// Headers may repeat, hold any bytes, or be null. No body differs from an empty one. A wire borrows
/// from the event or the client's message that it was made from; [`into_owned`](Self::into_owned) frees it.
///
/// ```
/// use envelope::Wire;
///
/// let wire = Wire::new().with_content_type("text/plain").with_header("Hop", "1").with_body("hi");
/// assert_eq!(wire.header("hop"), Some(&b"1"[..]));
/// ```
#[derive(Clone, Default)]
pub struct Wire<'a> {
    /// The first headers, where they live elsewhere. The others follow in `copied`.
    lent: Lent<'a>,
    copied: Packed,
    body: Option<Body<'a>>,
    key: Option<Cow<'a, [u8]>>,
}

#[derive(Clone)]
enum Body<'a> {
    Slice(&'a [u8]),
    Shared(Cow<'a, Bytes>),
}

impl<'a> Wire<'a> {
    /// An empty wire.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the content type, which travels as the `content-type` header.
    #[inline(always)]
    #[must_use]
    pub fn with_content_type(mut self, media_type: &'a str) -> Self {
        if self.header_count() > 0 {
            self.retain_headers(|header| !header.is_content_type());
        }
        self.lend_header(Header::new("content-type", media_type));
        self
    }

    /// Adds a header, after any of the same name.
    #[must_use]
    pub fn with_header(mut self, name: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Self {
        self.push_header(Header::new(&name, &value));
        self
    }

    /// Sets the body.
    #[inline(always)]
    #[must_use]
    pub fn with_body(mut self, body: impl Into<Bytes>) -> Self {
        self.body = Some(Body::Shared(Cow::Owned(body.into())));
        self
    }

    /// Sets the body to bytes that an event read from this wire shares, with no copy.
    #[inline(always)]
    #[must_use]
    pub fn with_shared_body(mut self, body: Option<&'a Bytes>) -> Self {
        self.body = body.map(|bytes| Body::Shared(Cow::Borrowed(bytes)));
        self
    }

    /// Sets the body to bytes that an event read from this wire has to copy.
    #[inline(always)]
    #[must_use]
    pub fn with_borrowed_body(mut self, body: Option<&'a [u8]>) -> Self {
        self.body = body.map(Body::Slice);
        self
    }

    /// Sets the key, which decides the partition on Kafka. Transports without keys ignore it.
    #[must_use]
    pub fn with_key(mut self, key: impl AsRef<[u8]>) -> Self {
        self.key = Some(Cow::Owned(key.as_ref().to_vec()));
        self
    }

    /// Sets or clears the key, with no copy.
    #[inline(always)]
    #[must_use]
    pub fn with_borrowed_key(mut self, key: Option<&'a [u8]>) -> Self {
        self.key = key.map(Cow::Borrowed);
        self
    }

    /// Adds the headers that came beside another event. It leaves out body members, credentials,
    /// `content-type` and names that start with `ce-` or `ce_`, so it cannot add or change an attribute. It also
    /// leaves out `Nats-` headers, which a server would obey: `Nats-Rollup` empties a stream.
    #[must_use]
    pub fn with_foreign(mut self, foreign: &Foreign) -> Self {
        foreign.iter().filter(Entry::can_be_forwarded).for_each(|entry| self.push_header(entry.as_header()));
        self
    }

    /// Sets the key of a wire that stays where it is, with no copy.
    #[inline(always)]
    pub fn lend_key(&mut self, key: &'a [u8]) {
        self.key = Some(Cow::Borrowed(key));
    }

    /// Adds a header that outlives the wire, and so need not be copied.
    #[inline(always)]
    pub fn lend_header(&mut self, header: Header<'a>) {
        if self.copied.len() == 0 {
            self.lent.push(header, || 0);
        } else {
            self.copy_header(header.name, header.value);
        }
    }

    /// Adds a copy of a header, which may be null.
    pub fn push_header(&mut self, header: Header<'_>) {
        self.copied.push(b"", header.into());
    }

    /// Adds a copy of a header, under its name with a prefix.
    #[inline]
    pub fn push_prefixed_header(&mut self, prefix: &str, header: Header<'_>) {
        self.copied.push(prefix.as_bytes(), header.into());
    }

    /// Makes room to copy this many headers, whose names and values take `bytes` in all.
    #[inline]
    pub fn reserve_headers(&mut self, count: usize, bytes: usize) {
        self.copied.reserve(count, bytes);
    }

    /// Keeps only the headers that `keep` accepts.
    pub fn retain_headers(&mut self, mut keep: impl FnMut(Header<'_>) -> bool) {
        self.lent.retain(&mut keep);
        self.copied = self.copied.iter().filter(|entry| keep(entry.as_header())).collect();
    }

    /// The headers, in order.
    #[inline(always)]
    pub fn headers(&self) -> impl Iterator<Item = Header<'_>> + Clone {
        // This is a chain, but inlines better than `Iterator::chain` does.
        let (mut lent, mut copied) = (self.lent.iter(), self.copied.iter());
        std::iter::from_fn(
            #[inline(always)]
            move || match lent.next() {
                Some(header) => Some(*header),
                None => copied.next().map(|entry| entry.as_header()),
            },
        )
    }

    /// How many headers there are.
    #[inline]
    pub fn header_count(&self) -> usize {
        self.lent.len() + self.copied.len()
    }

    /// The length of all header names and values.
    #[inline]
    pub fn header_bytes(&self) -> usize {
        let lent = self.lent.iter().map(|header| header.name.len() + header.value.map_or(0, <[u8]>::len));
        lent.sum::<usize>() + self.copied.text_len()
    }

    /// The first value under a name, in any letter case.
    pub fn header(&self, name: &str) -> Option<&[u8]> {
        self.headers().filter(|header| header.is(name)).find_map(|header| header.value)
    }

    /// The first `content-type` header that is not empty.
    #[inline(always)]
    pub fn content_type(&self) -> Option<MediaType<'_>> {
        let given = self
            .headers()
            .find(|header| header.is_content_type() && header.value.is_some_and(|value| !value.is_empty()));
        given?.value.map(MediaType::new)
    }

    /// The body.
    #[inline]
    pub fn body(&self) -> Option<&[u8]> {
        self.body.as_ref().map(|body| match body {
            Body::Slice(bytes) => *bytes,
            Body::Shared(bytes) => bytes,
        })
    }

    /// The key.
    #[inline]
    pub fn key(&self) -> Option<&[u8]> {
        self.key.as_deref()
    }

    /// Makes [`Bytes`] of a slice. A part of a body that is held as `Bytes` is shared; all else is copied.
    #[inline]
    pub fn share(&self, part: &[u8]) -> Bytes {
        let within = |body: &[u8]| {
            let (whole, part) = (body.as_ptr_range(), part.as_ptr_range());
            whole.start <= part.start && part.end <= whole.end
        };
        match &self.body {
            Some(Body::Shared(body)) if within(body) => body.slice_ref(part),
            _ => Bytes::copy_from_slice(part),
        }
    }

    /// Takes the body out.
    #[inline]
    pub fn take_body(&mut self) -> Option<Bytes> {
        self.body.take().map(|body| match body {
            Body::Slice(bytes) => Bytes::copy_from_slice(bytes),
            Body::Shared(bytes) => bytes.into_owned(),
        })
    }

    /// Copies whatever is borrowed.
    pub fn into_owned(mut self) -> Wire<'static> {
        let body = self.take_body().map(|bytes| Body::Shared(Cow::Owned(bytes)));
        let copied = if self.lent.is_empty() {
            self.copied
        } else {
            let mut copied = Packed::default();
            copied.reserve(self.header_count(), self.header_bytes());
            self.headers().for_each(|header| copied.push(b"", header.into()));
            copied
        };
        Wire { lent: Lent::default(), copied, body, key: self.key.map(|key| Cow::Owned(key.into_owned())) }
    }

    /// Takes the two apart, so that they stay in registers where it is not called.
    #[inline(never)]
    fn copy_header(&mut self, name: &[u8], value: Option<&[u8]>) {
        self.push_header(Header { name, value });
    }

    /// The same wire, with no more of its body than the first `limit` bytes.
    pub(crate) fn clipped(&self, limit: usize) -> Wire<'_> {
        let body = self.body().map(|body| &body[..body.len().min(limit)]);
        self.headers().collect::<Wire<'_>>().with_borrowed_body(body)
    }
}

/// Borrows the headers. Up to 16 need no allocation.
impl<'a> FromIterator<Header<'a>> for Wire<'a> {
    #[inline(always)]
    fn from_iter<I: IntoIterator<Item = Header<'a>>>(headers: I) -> Self {
        let mut wire = Self::new();
        let mut headers = headers.into_iter();
        while let Some(header) = headers.next() {
            wire.lent.push(header, || headers.size_hint().0);
        }
        wire
    }
}

impl PartialEq for Wire<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.headers().eq(other.headers()) && self.body() == other.body() && self.key() == other.key()
    }
}

impl Eq for Wire<'_> {}

impl fmt::Debug for Wire<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Wire")
            .field("headers", &self.headers().collect::<Vec<_>>())
            .field("body", &self.body().map(Quoted))
            .field("key", &self.key().map(Quoted))
            .finish()
    }
}
