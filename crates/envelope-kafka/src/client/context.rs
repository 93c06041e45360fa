//! Keeping the reason that librdkafka gives only to a callback.

use std::sync::Mutex;

use rdkafka::ClientContext;
use rdkafka::consumer::ConsumerContext;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};

use crate::{Error, ErrorKind};

/// A failed call says only "timed out". The callback knows that it was a wrong password.
#[derive(Default)]
pub(crate) struct Context {
    last_trouble: Mutex<Option<Error>>,
}

impl Context {
    pub(crate) fn trouble(&self) -> Option<Error> {
        self.last_trouble.lock().ok()?.clone()
    }
}

impl ClientContext for Context {
    fn error(&self, error: KafkaError, reason: &str) {
        // This one only sums up the reasons that came before it.
        if error.rdkafka_error_code() == Some(RDKafkaErrorCode::AllBrokersDown) {
            return;
        }
        tracing::warn!(reason, "Kafka connection trouble");
        if let Ok(mut last) = self.last_trouble.lock()
            && last.as_ref().is_none_or(|last| last.kind() != ErrorKind::Denied)
        {
            *last = Some(Error::new(Error::of(error).kind(), reason.replace(char::is_control, " ")));
        }
    }
}

impl ConsumerContext for Context {}
