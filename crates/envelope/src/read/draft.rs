//! The one validator: what it collects, and how it reaches a verdict.

use std::fmt;

use bytes::Bytes;

use super::verdict::{Findings, Refusal};
use crate::event::{Core, Data, Store};
use crate::{Code, Decoded, Entry, Event, Fault, Foreign, Limits, MediaType, Place, Quoted, Wire};

/// Of each kind: refusing, and tolerated.
const MOST_FAULTS: usize = 100;
const UNLIMITED: Limits =
    Limits { body: usize::MAX, entries: usize::MAX, value: usize::MAX, batch: usize::MAX };

/// An event that is being read. A [`Format`](crate::Format) reports to it all that it finds: attributes,
/// data, foreign entries and faults.
///
/// The draft applies every rule about attributes, and the reader's limits and strictness. No call fails,
/// so that reading always goes on and a refusal has all that was readable.
#[derive(Clone, Default)]
pub struct Draft {
    pub(super) attributes: Store<Vec<u8>>,
    pub(crate) data: Option<Data>,
    pub(super) foreign: Foreign,
    /// The faults that refuse come first.
    faults: Vec<Fault>,
    refusing: usize,
    pub(super) limits: Limits,
    strict: bool,
    pub(super) members: usize,
    /// The message is past a limit. What seems missing or broken may only be in the part that was not read.
    pub(super) is_cut_short: bool,
}

impl Draft {
    /// Reports the payload.
    #[inline]
    pub fn data(&mut self, data: Bytes) {
        self.set_data(Data::Unchecked(data));
    }

    /// Reports a header or member that is no part of the event.
    #[inline(always)]
    pub fn foreign<'a>(&mut self, entry: impl Into<Entry<'a>>) {
        let entry = entry.into();
        self.admit(entry);
        self.foreign.push(entry);
    }

    /// Reports a header or member that says nothing, such as a null. It only counts toward the limits.
    pub fn ignore<'a>(&mut self, entry: impl Into<Entry<'a>>) {
        self.admit(entry.into());
    }

    /// Reports all headers as foreign, but for the content type that chose the format. This is for a format
    /// whose attributes are in the body. Two content types that differ refuse the message.
    #[inline]
    pub fn foreign_headers(&mut self, wire: &Wire<'_>) {
        let mut chosen = None;
        for header in wire.headers() {
            match header.value.filter(|value| header.is_content_type() && !value.is_empty()) {
                None => self.foreign(header),
                Some(media_type) if *chosen.get_or_insert(media_type) == media_type => {}
                Some(_) => {
                    self.refuse(Fault::new(Code::DuplicateAttribute, "the message has two content types"));
                    self.foreign(header);
                }
            }
        }
    }

    /// Reports a fault that refuses the message.
    #[cold]
    pub fn refuse(&mut self, fault: Fault) {
        if self.has_room_after(self.refusing) {
            self.add_refusing(fault);
        }
    }

    /// Reports a repair. Only a strict reader refuses the message for it.
    #[cold]
    pub fn tolerate(&mut self, fault: Fault) {
        if self.has_room_after(self.faults.len() - self.refusing) {
            self.faults.push(fault);
        }
    }

    /// Whether a fault that refuses the message was reported so far.
    #[inline]
    pub fn is_refused(&self) -> bool {
        self.refusing > 0
    }

    /// The `datacontenttype` reported so far.
    #[inline]
    pub fn content_type(&self) -> Option<MediaType<'_>> {
        Some(self.attributes.core(Core::DataContentType)).filter(|text| !text.is_empty()).map(MediaType::new)
    }

    /// Whether the `specversion` reported so far is 0.3, which had other names for some things.
    #[inline]
    pub fn is_version_0_3(&self) -> bool {
        self.attributes.core(Core::SpecVersion) == b"0.3"
    }

    #[inline]
    pub(super) fn new(limits: Limits, strict: bool) -> Self {
        Self { limits, strict, ..Self::default() }
    }

    #[inline]
    pub(crate) fn for_builder() -> Self {
        Self::new(UNLIMITED, true)
    }

    #[inline(always)]
    pub(crate) fn inherit(&mut self, event: Event) {
        self.attributes = event.attributes.reopen();
        self.data = event.data;
    }

    /// Forgets an attribute and what was wrong with it.
    #[inline]
    pub(crate) fn unset(&mut self, name: &str) {
        self.attributes.remove(name.as_bytes());
        if !self.faults.is_empty() {
            self.forget_faults_of(name);
        }
    }

    #[cold]
    fn forget_faults_of(&mut self, name: &str) {
        let is_stale = |fault: &Fault| fault.attribute() == Some(name);
        self.refusing -= self.faults[..self.refusing].iter().filter(|fault| is_stale(fault)).count();
        self.faults.retain(|fault| !is_stale(fault));
    }

    /// Makes room for the attributes that some headers can hold, or for a usual event if that is more.
    #[inline]
    pub(crate) fn reserve(&mut self, header_bytes: usize, header_count: usize) {
        self.attributes.reserve(header_bytes.max(256), header_count.saturating_sub(Core::REQUIRED.len()));
    }

    /// Lets `read` fill the draft from a wire, and gives the verdict.
    #[inline(always)]
    pub(crate) fn judge(
        mut self,
        wire: &Wire<'_>,
        read: impl Fn(&Wire<'_>, &mut Self),
    ) -> Result<Decoded, Refusal> {
        if let Some(fault) = self.excess(wire) {
            // The start of a body is enough to say whose message this is.
            self.cut_short(fault);
            read(&wire.clipped(64 << 10), &mut self);
            self.data = None;
        } else {
            self.reserve(wire.header_bytes(), wire.header_count());
            read(wire, &mut self);
        }
        self.finish()
    }

    #[inline]
    pub(super) fn excess(&self, wire: &Wire<'_>) -> Option<Fault> {
        let Limits { body, entries, .. } = self.limits;
        if wire.body().is_some_and(|bytes| bytes.len() > body) {
            return Some(Fault::new(Code::TooLarge, format!("the body has more than {body} bytes")));
        }
        (wire.header_count() > entries)
            .then(|| Fault::new(Code::TooLarge, format!("the message has more than {entries} headers")))
    }

    #[cold]
    pub(super) fn cut_short(&mut self, fault: Fault) {
        self.add_refusing(fault);
        self.is_cut_short = true;
    }

    /// A fault takes far more memory than what caused it, so a message gets only so many. A builder keeps all.
    fn has_room_after(&self, faults: usize) -> bool {
        !self.is_cut_short && (faults < MOST_FAULTS || self.limits == UNLIMITED)
    }

    fn add_refusing(&mut self, fault: Fault) {
        self.faults.insert(self.refusing, fault);
        self.refusing += 1;
    }

    /// Whether one more entry is within the limits.
    #[inline(always)]
    pub(super) fn has_room_for(&self, entry: Entry<'_>) -> bool {
        self.is_short_enough(entry) && (entry.place == Place::Header || self.members < self.limits.entries)
    }

    /// Holds an entry against the limits, and says whether its size is within them.
    #[inline(always)]
    pub(super) fn admit(&mut self, entry: Entry<'_>) -> bool {
        if entry.place == Place::Member {
            self.count_member();
        }
        let fits = self.is_short_enough(entry);
        if !fits {
            self.too_long(entry.name);
        }
        fits
    }

    #[inline(always)]
    fn is_short_enough(&self, entry: Entry<'_>) -> bool {
        entry.name.len().max(entry.value.map_or(0, <[u8]>::len)) <= self.limits.value
    }

    #[cold]
    pub(super) fn too_long(&mut self, name: &[u8]) {
        let limit = self.limits.value;
        self.refuse(Fault::new(Code::TooLarge, format!("{} has more than {limit} bytes", Quoted(name))));
    }

    #[inline]
    pub(super) fn count_member(&mut self) {
        self.members += 1;
        if self.members > self.limits.entries && !self.is_cut_short {
            let limit = self.limits.entries;
            self.cut_short(Fault::new(Code::TooLarge, format!("the event has more than {limit} members")));
        }
    }

    #[inline(always)]
    pub(super) fn set_data(&mut self, data: Data) {
        self.count_member();
        match &self.data {
            None => self.data = Some(data),
            Some(first) => {
                let is_same = *first == data;
                self.duplicate("data", is_same, Entry::member("data", data.bytes()));
            }
        }
    }

    #[inline(always)]
    pub(crate) fn finish(mut self) -> Result<Decoded, Refusal> {
        self.close();
        self.verdict()
    }

    /// The half of `finish` that needs no move, for a draft that is boxed.
    #[inline(always)]
    pub(crate) fn close(&mut self) {
        if self.is_version_0_3() {
            self.attributes.remove(b"specversion");
            let _ = self.attributes.insert_core(Core::SpecVersion, b"1.0");
        }
        for core in Core::REQUIRED {
            if !self.attributes.has(core) {
                self.missing(core.name());
            }
        }
    }

    /// The event or the refusal that a closed draft makes.
    #[inline(always)]
    pub(crate) fn verdict(self) -> Result<Decoded, Refusal> {
        let Self { attributes, data, foreign, faults, .. } = self;
        let attributes = attributes.seal();
        if self.refusing > 0 || (self.strict && !faults.is_empty()) {
            let data = data.map(|data| data.bytes().clone());
            return Err(Refusal(Box::new(Findings { faults, partial: attributes, foreign, data })));
        }
        Ok(Decoded { event: Event { attributes, data }, foreign, tolerated: faults })
    }

    #[cold]
    fn missing(&mut self, name: &str) {
        let explains_it = |fault: &Fault| {
            fault.attribute() == Some(name)
                || matches!(
                    fault.code(),
                    Code::NotAnEvent | Code::UnsupportedFormat | Code::Malformed | Code::TooLarge
                )
        };
        if !self.faults[..self.refusing].iter().any(explains_it) {
            self.refuse(Fault::new(Code::MissingAttribute, [name, " is required"].concat()).on(name));
        }
    }
}

impl fmt::Debug for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Draft")
            .field("attributes", &self.attributes.clone().seal())
            .field("faults", &self.faults)
            .finish_non_exhaustive()
    }
}
