//! From a message to events.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use envelope::{Decoded, Event, Refusal};

use super::Engine;
use crate::plain::Placed;
use crate::source::Message;
use crate::{Order, plain};

/// The events of one message: several if it is a batch.
pub(super) struct Events {
    pub(super) results: Vec<Result<Decoded, Refusal>>,
    pub(super) format: Arc<str>,
}

impl Events {
    pub(super) fn first(&self) -> Option<&Event> {
        self.results.iter().flatten().next().map(|decoded| &decoded.event)
    }
}

pub(super) struct Decoder<'a> {
    engine: &'a Engine,
    hasher: RandomState,
    /// Most messages are in the format of the one before.
    format: Arc<str>,
    plain: Option<Placed<'a>>,
}

impl Engine {
    pub(super) fn decoder(&self) -> Decoder<'_> {
        let plain = self.plain_type.as_deref().map(Placed::new);
        Decoder { engine: self, hasher: RandomState::new(), format: plain::NAME.into(), plain }
    }
}

impl Decoder<'_> {
    /// Gives the hash of the key to order by, too.
    pub(super) fn decode(&mut self, message: &Message) -> (u64, Events) {
        let (wire, position) = (&message.wire(), &message.position);
        let reader = &self.engine.profile.reader;
        let format = reader.format_of(wire);
        let results = match &mut self.plain {
            Some(plain)
                if format.is_none() && !wire.content_type().is_some_and(|named| named.is_event_format()) =>
            {
                vec![reader.decode_as(plain.at(position), wire)]
            }
            _ => reader.decode_batch(wire),
        };
        let name = format.map_or(plain::NAME, |format| format.name());
        if *self.format != *name {
            self.format = name.into();
        }
        let events = Events { results, format: self.format.clone() };

        let Order::Key(_) = self.engine.order else { return (0, events) };
        let own = events.first().and_then(|event| event.attribute("partitionkey"));
        let key = wire.key().or(own.as_ref().map(|key| key.as_str().as_bytes()));
        (self.hasher.hash_one(key.unwrap_or(position.channel.as_bytes())), events)
    }
}
