//! All of an event's attributes, in one buffer.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Attributes, Core};
use crate::{Kind, Value};

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// An extension's name stands right before its value.
#[derive(Clone, Copy)]
struct Extension {
    start: u32,
    value: Span,
    kind: Kind,
}

impl Extension {
    #[inline]
    fn name(self) -> Range<usize> {
        self.start as usize..self.value.start as usize
    }
}

/// Text, and where each attribute is in it. A draft fills it as bytes; an event reads it as a string.
#[derive(Default)]
pub(crate) struct Store<Text> {
    text: Text,
    /// An empty span is unset, since no core attribute may be empty.
    core: [Span; 8],
    /// Sorted by name, so that finding a duplicate among a thousand stays cheap.
    extensions: SmallVec<[Extension; 8]>,
    /// How far to grow, if there are more than fit inline.
    expected_extensions: u32,
    /// Some value has a character that a format may have to escape.
    pub(crate) has_special: bool,
}

/// `SmallVec`'s own clone goes item by item.
impl<Text: Clone> Clone for Store<Text> {
    #[inline]
    fn clone(&self) -> Self {
        Self { text: self.text.clone(), extensions: SmallVec::from_slice(&self.extensions), ..*self }
    }
}

impl<Text: AsRef<[u8]>> Store<Text> {
    #[inline(always)]
    pub(crate) fn has(&self, core: Core) -> bool {
        self.core[core as usize].end > 0
    }

    #[inline]
    fn search(&self, name: &[u8]) -> Result<usize, usize> {
        self.extensions.binary_search_by(|extension| self.text.as_ref()[extension.name()].cmp(name))
    }

    #[inline]
    fn with_text<Other>(self, convert: impl FnOnce(Text) -> Other) -> Store<Other> {
        let Self { text, core, extensions, expected_extensions, has_special } = self;
        Store { text: convert(text), core, extensions, expected_extensions, has_special }
    }
}

impl Store<Vec<u8>> {
    #[inline]
    pub(crate) fn reserve(&mut self, bytes: usize, extensions: usize) {
        self.text = Vec::with_capacity(bytes);
        self.expected_extensions = extensions.try_into().unwrap_or(0);
    }

    /// Whether offsets of 32 bits can still reach this much more text.
    #[inline]
    pub(crate) fn has_room_for(&self, bytes: usize) -> bool {
        u32::try_from(self.text.len() + bytes).is_ok()
    }

    #[inline]
    pub(crate) fn core(&self, core: Core) -> &[u8] {
        &self.text[self.core[core as usize].range()]
    }

    /// Sets an attribute, or gives the value that it already has.
    #[inline(always)]
    pub(crate) fn insert_core(&mut self, core: Core, value: &[u8]) -> Result<(), &[u8]> {
        if self.has(core) {
            return Err(self.core(core));
        }
        self.core[core as usize] = self.append(value);
        Ok(())
    }

    /// Sets an extension, or gives the value that it already has.
    #[inline(always)]
    pub(crate) fn insert_extension(&mut self, name: &[u8], kind: Kind, value: &[u8]) -> Result<(), &[u8]> {
        // Senders mostly write extensions in order.
        let is_last = self.extensions.last().is_none_or(|last| self.text[last.name()] < *name);
        let earlier_place = match (!is_last).then(|| self.search(name)) {
            Some(Ok(at)) => return Err(&self.text[self.extensions[at].value.range()]),
            place => place.and_then(Result::err),
        };
        if self.extensions.len() == self.extensions.capacity() {
            self.extensions.grow((self.expected_extensions as usize).max(2 * self.extensions.len()));
        }
        let extension = Extension { start: self.append(name).start, value: self.append(value), kind };
        match earlier_place {
            Some(at) => self.extensions.insert(at, extension),
            None => self.extensions.push(extension),
        }
        Ok(())
    }

    #[inline(always)]
    fn append(&mut self, bytes: &[u8]) -> Span {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(bytes);
        Span { start, end: self.text.len() as u32 }
    }

    /// Unsets an attribute and closes the gap, so that an event changed many times does not grow.
    #[inline(always)]
    pub(crate) fn remove(&mut self, name: &[u8]) {
        let gap = match Core::named(name) {
            Some(core) => std::mem::take(&mut self.core[core as usize]),
            None => self.search(name).map_or_else(
                |_| Span::default(),
                |at| {
                    let removed = self.extensions.remove(at);
                    Span { start: removed.start, end: removed.value.end }
                },
            ),
        };
        if gap.end > 0 {
            self.close(gap);
        }
    }

    fn close(&mut self, gap: Span) {
        self.text.drain(gap.range());
        let width = gap.end - gap.start;
        for span in self.core.iter_mut().filter(|span| span.start >= gap.end) {
            *span = Span { start: span.start - width, end: span.end - width };
        }
        for extension in self.extensions.iter_mut().filter(|extension| extension.start >= gap.end) {
            extension.start -= width;
            extension.value = Span { start: extension.value.start - width, end: extension.value.end - width };
        }
    }

    #[inline(always)]
    pub(crate) fn seal(self) -> Attributes {
        Attributes(self.with_text(|text| String::from_utf8(text).expect("a draft stores only UTF-8")))
    }
}

impl Store<String> {
    #[inline]
    pub(super) fn core(&self, core: Core) -> &str {
        &self.text[self.core[core as usize].range()]
    }

    #[inline]
    pub(super) fn extension(&self, name: &str) -> Option<Value<'_>> {
        // Most names differ in length, so for the usual few a scan is quicker than a binary search.
        let found = if self.extensions.spilled() {
            &self.extensions[self.search(name.as_bytes()).ok()?]
        } else {
            self.extensions
                .iter()
                .find(|extension| self.text.as_bytes()[extension.name()] == *name.as_bytes())?
        };
        Some(self.value(found))
    }

    #[inline]
    pub(super) fn extensions(&self) -> impl ExactSizeIterator<Item = (&str, Value<'_>)> {
        self.extensions.iter().map(|extension| (&self.text[extension.name()], self.value(extension)))
    }

    #[inline]
    pub(super) fn text_len(&self) -> usize {
        self.text.len()
    }

    pub(super) fn reopen(self) -> Store<Vec<u8>> {
        self.with_text(String::into_bytes)
    }

    #[inline]
    fn value(&self, extension: &Extension) -> Value<'_> {
        Value::new(extension.kind, &self.text[extension.value.range()])
    }
}
