//! The polling thread: records in, offsets out, and backpressure.

use std::time::{Duration, Instant};

use envelope_pipeline::Position;

use rdkafka::consumer::Consumer as _;
use rdkafka::message::BorrowedMessage;
use rdkafka::{Message as _, TopicPartitionList};

use super::assignment::{Consumer, Owned};
use crate::client::consumer::{survive, timestamp_of};
use crate::{Error, to_wire};

/// Records cross to the pipeline in batches, since waking its task costs more than decoding one.
const BATCH_RECORDS: usize = 256;
/// Where there is room, a batch goes on to the end of a partition's run. Any wait then comes between runs, and a run
/// reaches the sink in one piece, which makes for fewer requests.
const LONGEST_RUN: usize = 1024;
const BATCH_BYTES: usize = 1 << 20;
const TICK: Duration = Duration::from_millis(50);
/// How long to wait for a full partition before pausing it. A pause throws prefetched records away.
const GRACE: Duration = Duration::from_millis(400);
const SHORTEST_GRACE: Duration = Duration::from_millis(20);

pub(super) fn until_stopped(consumer: &Consumer) -> Result<(), Error> {
    let assignment = consumer.context();
    let mut outcome = Ok(());
    let (mut stored_at, mut left_over) = (Instant::now(), None);
    while outcome.is_ok() && !assignment.intake.is_stopping() {
        outcome = poll_batch(consumer, &mut left_over);
        let mut topics = assignment.owned();
        // The wait holds up every other partition, and the more there are, the more often one is full.
        let grace_ends = Instant::now() + (GRACE / topics.iter().count().max(1) as u32).max(SHORTEST_GRACE);
        for owned in topics.iter().filter(|owned| !owned.polled.is_empty() || owned.is_paused) {
            if !owned.polled.is_empty() {
                let next = Vec::with_capacity(owned.polled.len().min(BATCH_RECORDS));
                owned.partition.push(std::mem::replace(&mut owned.polled, next));
                // Positions count references to the name. With one name, both threads would fight over the count.
                owned.topic = (*owned.topic).into();
            }
            outcome = outcome.and(regulate(consumer, owned, grace_ends));
        }
        if stored_at.elapsed() >= TICK {
            assignment.store(consumer, topics.iter());
            stored_at = Instant::now();
        }
    }
    outcome.and(commit_at_the_end(consumer))
}

/// `left_over` is the first record of the next batch. It is taken before any poll, and so before any rebalance.
fn poll_batch<'c>(consumer: &'c Consumer, left_over: &mut Option<BorrowedMessage<'c>>) -> Result<(), Error> {
    let (mut bytes, mut run) = (0, None);
    for count in 0..consumer.context().intake.spare_records().clamp(BATCH_RECORDS, LONGEST_RUN) {
        let wait = if count == 0 { TICK } else { Duration::ZERO };
        let message = match left_over.take().map(Ok).or_else(|| consumer.poll(wait)) {
            Some(Ok(message)) => message,
            Some(Err(error)) => return survive(error),
            None => break,
        };
        if count >= BATCH_RECORDS && run != Some(message.partition()) {
            *left_over = Some(message);
            break;
        }
        run = Some(message.partition());
        let wire = to_wire(&message);
        if let Some(owned) = consumer.context().owned().get(message.topic(), message.partition()) {
            let position = Position {
                transport: "kafka",
                channel: owned.topic.clone(),
                partition: Some(owned.number),
                offset: message.offset() as u64,
                timestamp: timestamp_of(&message),
            };
            owned.polled.push(owned.partition.input(&wire, position));
        }
        bytes += message.key_len() + wire.header_bytes() + message.payload_len();
        if bytes >= BATCH_BYTES {
            break;
        }
    }
    Ok(())
}

/// Waits a moment for a partition that is merely busy, and pauses one that is slow. Polling then goes on,
/// which keeps the other partitions moving and the worker in its group.
fn regulate(consumer: &Consumer, owned: &mut Owned, grace_ends: Instant) -> Result<(), Error> {
    let partition = &owned.partition;
    let should_pause = if owned.is_paused {
        partition.load() > 0.5
    } else if partition.is_full() {
        while partition.load() > 0.9 && Instant::now() < grace_ends {
            std::thread::sleep(Duration::from_millis(1));
        }
        partition.load() > 0.9
    } else {
        false
    };
    if should_pause == std::mem::replace(&mut owned.is_paused, should_pause) {
        return Ok(());
    }
    let mut list = TopicPartitionList::new();
    list.add_partition(&owned.topic, owned.number);
    if should_pause { consumer.pause(&list) } else { consumer.resume(&list) }.map_err(Error::of)
}

/// A commit fails while the group rebalances, and only polling takes the rebalance to its end.
fn commit_at_the_end(consumer: &Consumer) -> Result<(), Error> {
    let assignment = consumer.context();
    let hand_over = || assignment.hand_over(consumer, assignment.owned().iter().collect());
    let mut outcome = hand_over();
    let deadline = Instant::now() + Duration::from_secs(3);
    while outcome.is_err() && Instant::now() < deadline {
        std::thread::sleep(TICK);
        drop(consumer.poll(Duration::ZERO));
        outcome = hand_over();
    }
    *assignment.owned() = Default::default();
    outcome
}
