//! Order, retry and completion, with no transport in them.
//!
//! Each partition is a `Lane`: one task. `schedule` decides when a record is handled, `handle`
//! runs the handlers, `deliver` writes the outputs, and `settle` completes the input in its `Window`.

mod arrivals;
mod decode;
mod deliver;
mod flight;
mod gates;
mod handle;
mod lane;
mod running;
mod schedule;
mod set_aside;
mod settle;
mod streak;
mod window;

use std::sync::{Arc, OnceLock};

use envelope::{Event, Format};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

pub(crate) use lane::Lane;
use streak::Streak;
pub(crate) use window::{Totals, Window};

use crate::handler::Chain;
use crate::monitor::State;
use crate::sink::Sink;
use crate::source::Profile;
use crate::{Error, Order, Settings};

pub(crate) type Filter = Box<dyn Fn(&Event) -> bool + Send + Sync>;

/// What becomes of a refusal or a final failure.
pub(crate) enum OnFailure {
    Stop,
    Skip,
    DeadLetter(Arc<dyn Sink>),
}

/// What the lanes of a running pipeline share.
pub(crate) struct Engine {
    pub(crate) profile: Profile,
    pub(crate) plain_type: Option<String>,
    pub(crate) filters: Vec<Filter>,
    pub(crate) handlers: Chain,
    pub(crate) sink: Option<(Arc<dyn Sink>, Arc<dyn Format>)>,
    pub(crate) on_failure: OnFailure,
    pub(crate) order: Order,
    pub(crate) settings: Settings,
    pub(crate) monitor: Arc<State>,
    pub(crate) runtime: Handle,
    pub(crate) stop: CancellationToken,
    /// One permit for each handler that may run.
    pub(crate) turns: Semaphore,
    pub(crate) failures: Streak,
    pub(crate) rejections: Streak,
    pub(crate) error: OnceLock<Error>,
}

/// The pipeline is stopping for an error that [`Engine::halt`] has kept.
pub(crate) struct Halted;

impl Engine {
    /// Starts a shutdown. The first error is the one that the pipeline ends with.
    pub(crate) fn halt(&self, error: Error) -> Halted {
        let _ = self.error.set(error);
        self.stop.cancel();
        Halted
    }
}
