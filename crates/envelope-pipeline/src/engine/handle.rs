//! Running the handlers on a record, again if need be.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use tracing::Instrument;

use super::decode::Events;
use super::flight::{Flight, Setback};
use super::{Engine, Halted};
use crate::handler::{Original, Severity};
use crate::{Failure, Output};

impl Engine {
    /// The outputs of a message's events. One bad event of a batch does not cost the others theirs.
    pub(super) async fn handle(&self, flight: &Flight, events: Events) -> Result<Vec<Output>, Halted> {
        let mut all = Vec::new();
        for result in &events.results {
            match result {
                Err(refusal) if self.profile.answers_refusals => {
                    flight.progress().answer.get_or_insert_with(|| refusal.clone());
                }
                Err(refusal) => self.set_back(flight, refusal.into())?,
                Ok(decoded) if !self.filters.iter().all(|wanted| wanted(&decoded.event)) => {
                    self.monitor.counts.filtered.add(1);
                }
                Ok(decoded) => match self
                    .persist(&Original { decoded, message: flight.message(), format: &events.format })
                    .await
                {
                    Ok(outputs) if all.is_empty() => all = outputs,
                    Ok(outputs) => all.extend(outputs),
                    Err(setback) => {
                        self.failures.extend(self, flight.position(), &setback.reason)?;
                        self.set_back(flight, *setback)?;
                    }
                },
            }
        }
        Ok(all)
    }

    async fn persist(&self, input: &Original<'_>) -> Result<Vec<Output>, Box<Setback>> {
        let (mut attempts, mut waits) = (0, 0);
        loop {
            let failure = match self.attempt(input).await {
                Ok(outputs) => {
                    self.failures.end();
                    return Ok(outputs);
                }
                Err(failure) => failure,
            };
            attempts += u32::from(failure.severity != Severity::Unavailable);
            let is_final = match failure.severity {
                Severity::Permanent => true,
                Severity::Retryable => attempts >= self.settings.attempts,
                Severity::Unavailable => false,
            };
            if is_final {
                let (reason, attributes) =
                    (failure.to_string(), Some(input.decoded.event.attributes().clone()));
                return Err(Box::new(Setback { code: failure.code, reason, attempts, attributes }));
            }
            waits = u32::saturating_add(waits, 1);
            self.monitor.retrying(&input.message.position, &failure);
            Box::pin(tokio::time::sleep(self.settings.backoff(waits))).await;
        }
    }

    async fn attempt(&self, input: &Original<'_>) -> Result<Vec<Output>, Failure> {
        let _turn = match self.turns.try_acquire() {
            Ok(turn) => Ok(turn),
            Err(_) => self.turns.acquire().await,
        };
        let span = tracing::info_span!("handle", pipeline = self.monitor.name, position = %input.message.position, id = input.decoded.event.id());
        let limit = self.settings.handler_timeout;
        let handlers = AssertUnwindSafe(self.handlers.run(input)).catch_unwind().instrument(span);
        tokio::select! {
            biased;
            outcome = handlers => outcome.unwrap_or_else(|panic| Err(Failure::panicked(&*panic))),
            // The clock is read only for a handler that has to wait.
            () = async { tokio::time::sleep(limit).await } => Err(Failure::timed_out(limit)),
        }
    }
}
