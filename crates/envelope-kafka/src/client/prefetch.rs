//! Hints that bring a record's memory into the cache before librdkafka touches it.
//!
//! librdkafka makes an allocation for each header of a record, and then one for the rest. They live until the broker
//! answers, so the allocator waits for cold memory twice: to hand them out, and to take them back. It hands them out
//! side by side, so the addresses can be guessed. A wrong guess costs a few cycles, and nothing is read or written.

use std::ptr;

use branches::prefetch_write_data;
use envelope::Wire;
use rdkafka::message::{BorrowedMessage, OwnedHeaders};

const CACHE_LINE: usize = 64;
/// Past this, the processor sees the pattern by itself.
const MOST_LINES: usize = 40;
/// About what librdkafka and the allocator add.
const FOR_EACH_HEADER: usize = 56;
const FOR_EACH_RECORD: usize = 400;
const USUAL_HEADERS: usize = 1024;

/// The next record is likely to be like this one, and to lie behind it.
pub(super) fn next_record(headers: &OwnedHeaders, wire: &Wire<'_>) {
    let overhead = FOR_EACH_RECORD + FOR_EACH_HEADER * wire.header_count();
    let size = overhead + wire.header_bytes() + wire.body().map_or(0, <[u8]>::len);
    prefetch(ptr::from_ref(headers.as_borrowed()).cast::<u8>().wrapping_add(size), size);
}

/// A record is freed soon after its report, and its headers lie before it.
pub(super) fn headers_of(record: &BorrowedMessage<'_>) {
    prefetch(record.ptr().cast::<u8>().wrapping_sub(USUAL_HEADERS), USUAL_HEADERS);
}

fn prefetch(start: *const u8, size: usize) {
    for offset in (0..size).step_by(CACHE_LINE).take(MOST_LINES) {
        prefetch_write_data::<u8, 0>(start.wrapping_add(offset));
    }
}
