//! A URL as a pipeline's sink.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use envelope::{Format, Wire};
use envelope_pipeline::BoxFuture;
use envelope_pipeline::sink::{self, Ack, Cause, Ordering, SinkError};
use http::header::RETRY_AFTER;
use http::{HeaderMap, HeaderValue, Method};
use reqwest::{Client, Url};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep_until};

use crate::client::{self, Error, without_secrets};
use crate::source::rules::{ALLOWED_ORIGIN, ALLOWED_RATE, REQUEST_ORIGIN};
use crate::{binary, headers};

const MOST_REQUESTS: usize = 64;
const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 60 * 60);

/// POSTs a pipeline's outputs or dead letters to a URL. A 2xx answer is the acknowledgement.
///
/// | Answer | Meaning |
/// |---|---|
/// | none, 408, 425, 429, 5xx | an outage: wait, and send nothing until `Retry-After` |
/// | 400, 409, 413, 415, 422, 431 | this event is rejected, and its input becomes a dead letter |
/// | any other, such as 301, 401, 404 or 410 | the pipeline stops |
#[derive(Clone)]
pub struct Sink {
    client: Client,
    url: Url,
    headers: HeaderMap,
    turns: Arc<Semaphore>,
    /// The time between requests that the target allows.
    gap: Duration,
    /// No request starts before this.
    not_before: Arc<Mutex<Instant>>,
}

impl Sink {
    /// A sink for a URL. Make the client from [`client::builder`], with any credentials as default headers.
    pub fn new(client: Client, url: Url) -> Self {
        let (turns, not_before) =
            (Arc::new(Semaphore::new(MOST_REQUESTS)), Arc::new(Mutex::new(Instant::now())));
        Self { client, url, headers: HeaderMap::new(), turns, gap: Duration::ZERO, not_before }
    }

    /// Asks the target for consent by the CloudEvents webhook handshake. The sink then names `origin` in every
    /// request, and keeps to the rate that the target allowed.
    ///
    /// # Errors
    ///
    /// The target did not allow this origin at once. A callback is not offered.
    pub async fn handshake(mut self, origin: &str) -> Result<Self, Error> {
        let refused = || {
            Error::Transport(format!("{} does not allow events from this origin", without_secrets(&self.url)))
        };
        let name = HeaderValue::from_str(origin).map_err(|_| refused())?;
        let request = self.client.request(Method::OPTIONS, self.url.clone()).header(REQUEST_ORIGIN, &name);
        let answer = request.send().await.map_err(Error::transport)?;
        let allows = |allowed: &HeaderValue| {
            allowed == "*" || allowed.as_bytes().eq_ignore_ascii_case(name.as_bytes())
        };
        if !answer.headers().get(ALLOWED_ORIGIN).is_some_and(allows) {
            return Err(refused());
        }
        self.headers.extend([(REQUEST_ORIGIN, name.clone()), (http::header::ORIGIN, name)]);
        let a_minute = answer.headers().get(ALLOWED_RATE).and_then(|rate| rate.to_str().ok()?.parse().ok());
        self.gap =
            a_minute.and_then(|requests| Duration::from_secs(60).checked_div(requests)).unwrap_or_default();
        Ok(self)
    }

    async fn wait_until_allowed(&self) {
        loop {
            let due = {
                let mut not_before = self.not_before.lock().unwrap_or_else(PoisonError::into_inner);
                if *not_before <= Instant::now() {
                    *not_before = Instant::now() + self.gap;
                    return;
                }
                *not_before
            };
            sleep_until(due).await;
        }
    }
}

impl sink::Sink for Sink {
    fn format(&self) -> Arc<dyn Format> {
        Arc::new(binary())
    }

    fn ordering(&self) -> Ordering {
        Ordering::Lost
    }

    /// HTTP changes the letter case of names, and has neither keys nor nulls.
    fn can_store(&self, wire: &Wire<'_>, transport: &str) -> bool {
        transport == "http" && headers::to_map(wire).is_ok()
    }

    fn send<'a>(&'a self, wire: &'a Wire<'a>, _: Cause<'a>) -> BoxFuture<'a, Result<Ack, SinkError>> {
        Box::pin(async move {
            if !matches!(self.url.scheme(), "http" | "https") {
                return Err(SinkError::Broken(
                    "the sink's URL does not start with http:// or https://".into(),
                ));
            }
            let turn = self.turns.clone().acquire_owned().await;
            self.wait_until_allowed().await;
            let not_before = self.not_before.clone();
            let request = self.client.post(self.url.clone()).headers(self.headers.clone());
            let wire = wire.clone().into_owned();
            Ok(Ack::new(async move {
                let outcome = client::send(request, wire).await.map(drop).map_err(sink_error);
                if let Err(SinkError::Unavailable { retry_after: Some(pause), .. }) = outcome {
                    let mut not_before = not_before.lock().unwrap_or_else(PoisonError::into_inner);
                    *not_before = (*not_before).max(Instant::now() + pause);
                }
                drop(turn);
                outcome
            }))
        })
    }
}

fn sink_error(error: Error) -> SinkError {
    let reason = error.to_string();
    match error {
        Error::Encode(_) => SinkError::Rejected(reason),
        Error::Transport(_) => SinkError::unavailable(reason),
        Error::Status { status, headers, .. } => match status.as_u16() {
            408 | 425 | 429 | 500.. => SinkError::Unavailable { reason, retry_after: retry_after(&headers) },
            400 | 409 | 413 | 415 | 422 | 431 => SinkError::Rejected(reason),
            _ => SinkError::Broken(reason),
        },
    }
}

/// Seconds, or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?;
    let until_date = || httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok();
    value.parse().ok().map(Duration::from_secs).or_else(until_date).map(|pause| pause.min(LONGEST_PAUSE))
}

impl fmt::Debug for Sink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sink").field(&without_secrets(&self.url)).finish()
    }
}
