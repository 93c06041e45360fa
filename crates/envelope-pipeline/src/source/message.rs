//! A message, kept in little memory until it is complete.

use std::ops::Range;

use branches::prefetch_read_data;
use bytes::{Bytes, BytesMut};
use envelope::{Header, Wire};

use crate::Position;

/// Small messages may share blocks of this size.
pub(super) const BLOCK: usize = 16 << 10;
const LARGEST_COPIED_BODY: usize = BLOCK / 4;
/// In place of a length.
const NULL: usize = usize::MAX;
const LENGTH: usize = size_of::<usize>();
const CACHE_LINE: usize = 64;
/// Past this, the processor sees the pattern by itself.
const MOST_PREFETCHED_LINES: usize = 32;

#[derive(Debug)]
pub(crate) struct Message {
    /// The key, and then each header's name and value, each after its length.
    head: Bytes,
    body: Option<Bytes>,
    pub(crate) position: Position,
}

impl Message {
    /// Takes its memory from `block`, which it replaces with one of at least `refill` bytes if need be.
    pub(super) fn new(wire: &Wire<'_>, position: Position, block: &mut BytesMut, refill: usize) -> Self {
        let head_size =
            LENGTH * (1 + 2 * wire.header_count()) + wire.header_bytes() + wire.key().map_or(0, <[u8]>::len);
        let small_body = wire.body().filter(|body| body.len() <= LARGEST_COPIED_BODY);
        let size = head_size + small_body.map_or(0, <[u8]>::len);

        if block.capacity() < size {
            *block = BytesMut::with_capacity(size.max(refill));
        }
        // The next message usually lies right behind this one, both in the client's buffer and in the block.
        prefetch(block, size..2 * size);
        if let Some(body) = small_body {
            prefetch(body, size..2 * size + 128);
        }
        block.resize(head_size, 0);
        let room = &mut &mut block[..];
        put_field(room, wire.key());
        for Header { name, value } in wire.headers() {
            put_field(room, Some(name));
            put_field(room, value);
        }
        block.extend_from_slice(small_body.unwrap_or_default());
        let mut head = block.split().freeze();
        let body = match small_body {
            Some(_) => Some(head.split_off(head_size)),
            None => wire.body().map(|body| wire.share(body)),
        };
        Self { head, body, position }
    }

    #[inline(always)]
    pub(crate) fn wire(&self) -> Wire<'_> {
        let mut unread = &self.head[..];
        let key = take_field(&mut unread).flatten();
        let mut wire = Wire::new().with_borrowed_key(key).with_shared_body(self.body.as_ref());
        while let (Some(Some(name)), Some(value)) = (take_field(&mut unread), take_field(&mut unread)) {
            wire.lend_header(Header { name, value });
        }
        wire
    }

    pub(crate) fn key(&self) -> Option<Bytes> {
        take_field(&mut &self.head[..])?.map(|key| self.head.slice_ref(key))
    }

    /// Starts to load the message into this core's cache. Another core wrote it, and some time ago.
    pub(crate) fn prefetch(&self) {
        prefetch(&self.head, 0..self.size());
    }

    pub(crate) fn size(&self) -> usize {
        self.head.len() + self.body.as_ref().map_or(0, Bytes::len)
    }
}

/// A hint to the processor, which is harmless for a range past the end of `bytes`.
#[inline(always)]
fn prefetch(bytes: &[u8], range: Range<usize>) {
    for offset in range.step_by(CACHE_LINE).take(MOST_PREFETCHED_LINES) {
        prefetch_read_data::<u8, 0>(bytes.as_ptr().wrapping_add(offset));
    }
}

/// Writes into the front of `room`.
#[inline(always)]
fn put_field(room: &mut &mut [u8], field: Option<&[u8]>) {
    let bytes = field.unwrap_or_default();
    let (length, rest) =
        room.split_off_mut(..LENGTH + bytes.len()).expect("all was measured").split_at_mut(LENGTH);
    length.copy_from_slice(&field.map_or(NULL, <[u8]>::len).to_ne_bytes());
    rest.copy_from_slice(bytes);
}

/// Gives `None` at the end, and `Some(None)` for a null.
#[inline(always)]
fn take_field<'a>(unread: &mut &'a [u8]) -> Option<Option<&'a [u8]>> {
    let (length, rest) = unread.split_first_chunk()?;
    *unread = rest;
    match usize::from_ne_bytes(*length) {
        NULL => Some(None),
        length => unread.split_off(..length).map(Some),
    }
}
