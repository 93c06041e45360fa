//! What is in flight is bounded.

use envelope_pipeline::sink::{Ordering, SinkError};
use envelope_pipeline::source::Partition;
use envelope_pipeline::{Order, Pipeline, Settings, Summary};

use crate::rig::{Answer, Running, Scripted, from_wires, inputs, pass, taking, wire};

/// What a pipeline has done after half a minute.
async fn stalled(pipeline: Pipeline) -> Summary {
    let monitor = pipeline.monitor();
    tokio::spawn(pipeline.run());
    pass(30_000).await;
    monitor.health().summary
}

fn fill(partition: &mut Partition) -> u64 {
    let mut count = 0;
    while !partition.is_full() {
        partition.push(inputs([count]));
        count += 1;
    }
    count
}

#[tokio::test(start_paused = true)]
async fn a_slow_sink_holds_the_source_back_by_records_and_by_bytes() {
    let sinks = [
        Scripted::new(Ordering::Kept, |_, _| Answer::After(1_000_000)),
        Scripted::new(Ordering::Kept, |_, _| Answer::Now(SinkError::unavailable("down"))),
    ];
    for sink in sinks {
        let pipeline =
            || from_wires((0..500).map(|id| wire(id).with_body(vec![0; 10_000]))).sink(sink.clone());
        assert_eq!(
            stalled(pipeline().settings(Settings { records: 100, ..Settings::default() })).await.received,
            100
        );
        assert_eq!(
            stalled(pipeline().settings(Settings { bytes: 100_000, ..Settings::default() })).await.received,
            10
        );
    }
}

#[tokio::test(start_paused = true)]
async fn records_that_finish_behind_a_hung_one_count() {
    let pipeline = from_wires((0..500).map(wire)).settings(Settings { records: 100, ..Settings::default() });
    let summary =
        stalled(pipeline.order(Order::Unordered(8)).handle(taking(|id| if id == 10 { 50_000 } else { 1 })))
            .await;
    assert_eq!((summary.received, summary.completed), (110, 109));
}

#[tokio::test(start_paused = true)]
async fn a_message_larger_than_the_bound_still_passes() {
    let settings = Settings { records: 0, bytes: 0, ..Settings::default() };
    assert_eq!(from_wires((0..3).map(wire)).settings(settings).run().await.unwrap().completed, 3);
}

#[tokio::test(start_paused = true)]
async fn a_stuck_partition_leaves_the_others_their_reserve() {
    let settings = Settings { records: 128, ..Settings::default() };
    let running = Running::start(|pipeline| pipeline.settings(settings).handle(taking(|_| 50_000))).await;
    let mut partitions = ["a", "b", "c", "d"].map(|name| running.intake.open(name));
    assert_eq!(partitions.each_mut().map(fill), [80, 16, 16, 16]);
    assert_eq!(running.intake.spare_records(), 0);

    let [first, mut second, _third, _fourth] = partitions;
    drop(first);
    pass(1).await;
    assert_eq!(running.intake.spare_records(), 80);
    assert!(fill(&mut second) > 30, "what a revoked partition held is free again");
}
