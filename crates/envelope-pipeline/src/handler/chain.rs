//! Handlers, one after another.

use envelope::{Bytes, Event};
use futures_util::FutureExt;

use super::Original;
use crate::{BoxFuture, Failure, IntoOutputs, Output, Record};

type Handler = Box<dyn Fn(Record) -> BoxFuture<'static, Result<Vec<Output>, Failure>> + Send + Sync>;

/// Each output of a handler is a record for the next. With no handler, the event is the output.
#[derive(Default)]
pub(crate) struct Chain(Vec<Handler>);

impl Chain {
    pub(crate) fn push<F, O>(&mut self, handler: impl Fn(Record) -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<O, Failure>> + Send + 'static,
        O: IntoOutputs,
    {
        self.0.push(Box::new(move |record| Box::pin(handler(record).map(|done| done.map(O::into_outputs)))));
    }

    pub(crate) async fn run(&self, input: &Original<'_>) -> Result<Vec<Output>, Failure> {
        let mut handlers = self.0.iter();
        let mut outputs = match handlers.next() {
            Some(first) => first(input.record(input.decoded.event.clone(), input.message.key())).await?,
            None => input.decoded.event.clone().into_outputs(),
        };
        for handler in handlers {
            outputs = Box::pin(pass_on(outputs, input, handler)).await?;
        }
        for output in &mut outputs {
            output.key = output.key.take().or_else(|| key_for(&output.event, input));
        }
        Ok(outputs)
    }
}

async fn pass_on(
    outputs: Vec<Output>,
    input: &Original<'_>,
    handler: &Handler,
) -> Result<Vec<Output>, Failure> {
    let mut all = Vec::new();
    for Output { event, key: chosen, extras } in outputs {
        let key = chosen.clone().or_else(|| key_for(&event, input));
        for mut output in handler(input.record(event, key)).await? {
            output.key = output.key.or_else(|| chosen.clone());
            extras.iter().for_each(|extras| output.inherit(extras));
            all.push(output);
        }
    }
    Ok(all)
}

/// The input's key, unless there is none or a handler gave the event another `partitionkey`.
fn key_for(event: &Event, input: &Original<'_>) -> Option<Bytes> {
    let key = input.message.key();
    match event.attribute("partitionkey") {
        Some(own)
            if key.is_none() || input.decoded.event.attribute("partitionkey").as_ref() != Some(&own) =>
        {
            Some(Bytes::copy_from_slice(own.as_str().as_bytes()))
        }
        _ => key,
    }
}
