//! A source and a sink that do as a test tells them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use envelope::{Event, Format, Wire};
use envelope_cloudevents::{Binary, Binding, reader};
use envelope_pipeline::sink::{Ack, Cause, Ordering, Sink, SinkError};
use envelope_pipeline::source::{Input, Intake, Profile, Source};
use envelope_pipeline::{BoxFuture, Error, Failure, Monitor, Pipeline, Position, Record, Summary, memory};
use envelope_testbed::events::minimal;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

pub const FORMAT: Binary = Binary(Binding::KAFKA);

pub async fn pass(milliseconds: u64) {
    tokio::time::sleep(Duration::from_millis(milliseconds)).await;
}

/// An event whose id is a number.
pub fn wire(id: u64) -> Wire<'static> {
    FORMAT.encode(&minimal(id.to_string()).json(&id).build().unwrap()).unwrap().into_owned()
}

pub fn junk() -> Wire<'static> {
    Wire::new().with_body("junk")
}

pub fn input(wire: Wire<'_>, offset: u64) -> Input {
    Input::new(
        wire,
        Position { transport: "test", channel: "in".into(), partition: Some(0), offset, timestamp: None },
    )
}

/// Events whose ids are their offsets.
pub fn inputs(offsets: impl IntoIterator<Item = u64>) -> Vec<Input> {
    offsets.into_iter().map(|offset| input(wire(offset), offset)).collect()
}

pub fn id(record: &Record) -> u64 {
    record.event.id().parse().unwrap()
}

pub fn id_on(wire: &Wire<'_>) -> u64 {
    FORMAT.decode(wire).unwrap().event.id().parse().unwrap()
}

/// A handler that takes some milliseconds, by the event's id.
pub fn taking(time: fn(u64) -> u64) -> impl Fn(Record) -> BoxFuture<'static, Result<Event, Failure>> {
    move |record| {
        Box::pin(async move {
            pass(time(id(&record))).await;
            Ok(record.event)
        })
    }
}

/// A pipeline that reads these messages and ends.
pub fn from_wires(wires: impl IntoIterator<Item = Wire<'static>>) -> Pipeline {
    Pipeline::new("test", memory::Source::new(reader(Binding::KAFKA), wires))
}

/// A running pipeline whose source is the test itself.
pub struct Running {
    pub intake: Intake,
    pub monitor: Monitor,
    shutdown: Option<oneshot::Sender<()>>,
    end: oneshot::Sender<()>,
    outcome: JoinHandle<Result<Summary, Error>>,
}

struct Remote(oneshot::Sender<Intake>, oneshot::Receiver<()>);

impl Source for Remote {
    fn profile(&self) -> Profile {
        Profile::new(reader(Binding::KAFKA))
    }

    fn run(self: Box<Self>, intake: Intake) -> BoxFuture<'static, Result<(), Error>> {
        Box::pin(async move {
            let _ = self.0.send(intake);
            let _ = self.1.await;
            Ok(())
        })
    }
}

impl Running {
    pub async fn start(build: impl FnOnce(Pipeline) -> Pipeline) -> Self {
        let ((lend, intake), (end, ended), (shutdown, shut)) =
            (oneshot::channel(), oneshot::channel(), oneshot::channel());
        let pipeline = build(Pipeline::new("test", Remote(lend, ended)));
        let (monitor, outcome) = (pipeline.monitor(), tokio::spawn(pipeline.run_until(shut)));
        Self { intake: intake.await.unwrap(), monitor, shutdown: Some(shutdown), end, outcome }
    }

    pub fn summary(&self) -> Summary {
        self.monitor.health().summary
    }

    pub async fn shut_down(&mut self) {
        self.shutdown = None;
        self.intake.stopping().await;
    }

    /// The source returns.
    pub async fn end(self) -> Result<Summary, Error> {
        drop(self.end);
        self.outcome.await.unwrap()
    }
}

/// What a sink does with one message.
pub enum Answer {
    /// Stores it, and acknowledges it after some milliseconds.
    After(u64),
    /// Takes it, and says after some milliseconds that it is not stored.
    Late(u64, SinkError),
    /// Does not take it.
    Now(SinkError),
}

type Script = dyn Fn(&Wire<'_>, usize) -> Answer + Send + Sync;

/// A sink that answers by a script, which gets each message and the number of those before it. With
/// [`Ordering::Lost`] a message is stored when it is acknowledged, and otherwise when it is queued.
#[derive(Clone)]
pub struct Scripted {
    ordering: Ordering,
    script: Arc<Script>,
    sent: Arc<Mutex<usize>>,
    stored: Arc<Mutex<Vec<Wire<'static>>>>,
    pub needs_captures: bool,
}

impl Scripted {
    pub fn new(
        ordering: Ordering,
        script: impl Fn(&Wire<'_>, usize) -> Answer + Send + Sync + 'static,
    ) -> Self {
        Self {
            ordering,
            script: Arc::new(script),
            sent: Arc::default(),
            stored: Arc::default(),
            needs_captures: false,
        }
    }

    /// It keeps order, and acknowledges at once.
    pub fn prompt() -> Self {
        Self::new(Ordering::Kept, |_, _| Answer::After(0))
    }

    pub fn wires(&self) -> Vec<Wire<'static>> {
        self.stored.lock().unwrap().clone()
    }

    pub fn take(&self) -> Vec<Wire<'static>> {
        std::mem::take(&mut self.stored.lock().unwrap())
    }

    pub fn ids(&self) -> Vec<u64> {
        self.wires().iter().map(id_on).collect()
    }
}

impl Sink for Scripted {
    fn format(&self) -> Arc<dyn Format> {
        Arc::new(FORMAT)
    }

    fn ordering(&self) -> Ordering {
        self.ordering
    }

    fn can_store(&self, _: &Wire<'_>, _: &str) -> bool {
        !self.needs_captures
    }

    fn send<'a>(&'a self, wire: &'a Wire<'a>, _: Cause<'a>) -> BoxFuture<'a, Result<Ack, SinkError>> {
        Box::pin(async move {
            let mut sent = self.sent.lock().unwrap();
            *sent += 1;
            let (time, outcome) = match (self.script)(wire, *sent - 1) {
                Answer::After(time) => (time, Ok(())),
                Answer::Late(time, error) => (time, Err(error)),
                Answer::Now(error) => return Err(error),
            };
            let (stored, mut wire) =
                (self.stored.clone(), outcome.is_ok().then(|| wire.clone().into_owned()));
            if self.ordering != Ordering::Lost {
                stored.lock().unwrap().extend(wire.take());
            }
            let answered = tokio::time::sleep(Duration::from_millis(time));
            Ok(Ack::new(async move {
                answered.await;
                stored.lock().unwrap().extend(wire);
                outcome
            }))
        })
    }
}
