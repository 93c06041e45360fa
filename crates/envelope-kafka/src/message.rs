//! rdkafka's messages, to and from wires.

use envelope::Wire;
use rdkafka::message::{BorrowedHeaders, BorrowedMessage, OwnedHeaders, OwnedMessage};
use rdkafka::producer::FutureRecord;

use crate::headers;

/// rdkafka's borrowed or owned message.
pub trait Message: rdkafka::Message {
    /// The headers, in the one form that both kinds of message can lend.
    fn borrowed_headers(&self) -> Option<&BorrowedHeaders>;
}

impl Message for BorrowedMessage<'_> {
    fn borrowed_headers(&self) -> Option<&BorrowedHeaders> {
        rdkafka::Message::headers(self)
    }
}

impl Message for OwnedMessage {
    fn borrowed_headers(&self) -> Option<&BorrowedHeaders> {
        rdkafka::Message::headers(self).map(OwnedHeaders::as_borrowed)
    }
}

/// Borrows a message as a wire. Unlike rdkafka's own `headers`, it never panics on a name that is not UTF-8.
#[inline(always)]
pub fn to_wire(message: &impl Message) -> Wire<'_> {
    let mut wire = Wire::new().with_borrowed_key(message.key()).with_borrowed_body(message.payload());
    if let Some(list) = message.borrowed_headers() {
        headers::read(list).for_each(|header| wire.lend_header(header));
    }
    wire
}

/// Makes a record for an rdkafka `FutureProducer`. A wire with no body is a tombstone.
#[inline]
pub fn to_record<'a>(topic: &'a str, wire: &'a Wire<'_>) -> FutureRecord<'a, [u8], [u8]> {
    let headers = (wire.header_count() > 0).then(|| {
        let mut list = OwnedHeaders::new_with_capacity(wire.header_count());
        wire.headers().for_each(|header| headers::append(&mut list, header));
        list
    });
    FutureRecord { topic, partition: None, payload: wire.body(), key: wire.key(), timestamp: None, headers }
}
