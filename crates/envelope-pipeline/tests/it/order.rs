//! Order and concurrency, in the handlers and at the sink.

use std::time::Duration;

use envelope::Wire;
use envelope_pipeline::sink::{Ordering, SinkError};
use envelope_pipeline::{Order, Pipeline, Record, Settings};
use tokio::time::Instant;

use crate::rig::{Answer, Running, Scripted, from_wires, id_on, inputs, taking, wire};

/// Six events with two keys in turn.
fn six() -> impl Iterator<Item = Wire<'static>> {
    (0..6).map(|id| wire(id).with_key([id as u8 % 2]))
}

async fn milliseconds(pipeline: Pipeline) -> u128 {
    let start = Instant::now();
    pipeline.run().await.unwrap();
    start.elapsed().as_millis()
}

#[tokio::test(start_paused = true)]
async fn each_order_gives_its_sequence_in_its_time() {
    for (order, ids, time) in [
        (Order::Partition, [0, 1, 2, 3, 4, 5], 150),
        (Order::Outputs(6), [0, 1, 2, 3, 4, 5], 100),
        (Order::Key(6), [1, 3, 5, 0, 2, 4], 120),
        (Order::Unordered(2), [1, 2, 3, 4, 5, 0], 100),
    ] {
        let sink = Scripted::prompt();
        let pipeline = from_wires(six()).order(order).handle(taking(|id| if id == 0 { 100 } else { 10 }));
        assert_eq!(
            (milliseconds(pipeline.sink(sink.clone())).await, sink.ids()),
            (time, ids.to_vec()),
            "{order:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn the_limit_in_flight_is_kept_and_reached() {
    for order in [Order::Outputs(256), Order::Key(256), Order::Unordered(256)] {
        let wires = (0..2560).map(|id| wire(id).with_key((id % 1000).to_string()));
        assert_eq!(
            milliseconds(from_wires(wires).order(order).handle(taking(|_| 10))).await,
            100,
            "{order:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn partitions_run_in_parallel_up_to_the_limit() {
    for (parallel_partitions, time) in [(1, 400), (2, 200), (64, 100)] {
        let settings = Settings { parallel_partitions, ..Settings::default() };
        let running = Running::start(|pipeline| pipeline.settings(settings).handle(taking(|_| 10))).await;
        let mut partitions = ["a", "b", "c", "d"].map(|name| running.intake.open(name));
        let start = Instant::now();
        partitions.iter_mut().for_each(|partition| partition.push(inputs(0..10)));
        for partition in &mut partitions {
            partition.finish().await;
        }
        assert_eq!(start.elapsed(), Duration::from_millis(time));
    }
}

#[tokio::test(start_paused = true)]
async fn a_sink_is_waited_for_only_where_it_could_reorder() {
    for (ordering, order, time) in [
        (Ordering::Kept, Order::Partition, 100),
        (Ordering::KeptUntilFailure, Order::Partition, 300),
        (Ordering::Lost, Order::Partition, 600),
        (Ordering::Lost, Order::Unordered(1), 100),
    ] {
        let sink = Scripted::new(ordering, |_, _| Answer::After(100));
        let took = milliseconds(from_wires(six()).order(order).sink(sink)).await;
        // Two keys may chance to share a lock.
        assert!(
            took == time || (ordering == Ordering::KeptUntilFailure && took == 600),
            "{ordering:?}: {took}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn an_output_that_is_sent_again_is_not_overtaken() {
    for ordering in [Ordering::KeptUntilFailure, Ordering::Lost] {
        let sink = Scripted::new(ordering, |_, number| match number {
            0 => Answer::Late(10, SinkError::unavailable("busy")),
            _ => Answer::After(1),
        });
        from_wires(six()).order(Order::Key(6)).sink(sink.clone()).run().await.unwrap();
        assert_eq!(sink.ids().into_iter().filter(|id| id % 2 == 0).collect::<Vec<_>>(), [0, 2, 4]);
    }
}

#[tokio::test(start_paused = true)]
async fn an_output_that_stops_the_pipeline_is_not_overtaken() {
    let sink = Scripted::new(Ordering::Lost, |wire, _| match id_on(wire) {
        2 => Answer::Late(10, SinkError::Broken("gone".into())),
        _ => Answer::After(1),
    });
    from_wires(six()).sink(sink.clone()).run().await.unwrap_err();
    assert_eq!(sink.ids(), [0, 1]);
}

#[tokio::test(start_paused = true)]
async fn an_output_with_no_key_is_not_overtaken_either() {
    let sink = Scripted::new(Ordering::KeptUntilFailure, |_, number| match number {
        0 => Answer::Late(10, SinkError::unavailable("full")),
        _ => Answer::After(1),
    });
    from_wires((0..4).map(wire)).sink(sink.clone()).run().await.unwrap();
    assert_eq!(sink.ids(), [0, 1, 2, 3]);
}

#[tokio::test]
async fn a_handler_that_never_waits_leaves_other_partitions_their_turn() {
    for order in [Order::Partition, Order::Key(4)] {
        let sink = Scripted::prompt();
        let busy = |record: Record| async move {
            std::thread::sleep(Duration::from_millis(1));
            Ok(record.event)
        };
        let running = Running::start(|pipeline| pipeline.order(order).handle(busy).sink(sink.clone())).await;
        let (mut long, mut short) = (running.intake.open("long"), running.intake.open("short"));
        long.push(inputs(0..100));
        short.push(inputs([100]));
        tokio::join!(long.finish(), short.finish());
        assert!(sink.ids()[..50].contains(&100), "{order:?}");
    }
}
