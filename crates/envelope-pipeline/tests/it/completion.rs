//! An input is complete only when all that came of it is acknowledged.

use envelope_pipeline::sink::{Ordering, SinkError};
use envelope_pipeline::source::Outcome;
use envelope_pipeline::{Order, Record};

use crate::rig::{Answer, Running, Scripted, from_wires, id_on, input, inputs, junk, pass, taking, wire};

#[tokio::test(start_paused = true)]
async fn it_waits_for_the_slowest_of_its_outputs() {
    let sink = Scripted::new(Ordering::Kept, |_, number| Answer::After([10, 300, 20][number]));
    let triple = |record: Record| async move { Ok(vec![record.event; 3]) };
    let running = Running::start(|pipeline| pipeline.handle(triple).sink(sink)).await;
    let (mut partition, mut only) = (running.intake.open("p"), input(wire(0), 5));
    let receipt = tokio::spawn(only.receipt().outcome());
    partition.push(vec![only]);

    pass(299).await;
    assert!(partition.finished().is_none() && !receipt.is_finished());
    pass(2).await;
    assert_eq!(partition.finished(), Some(5));
    assert!(matches!(receipt.await.unwrap(), Outcome::Complete));
}

#[tokio::test(start_paused = true)]
async fn it_does_not_wait_for_the_acknowledgement_of_a_later_one() {
    let sink =
        Scripted::new(Ordering::Kept, |wire, _| Answer::After(if id_on(wire) < 700 { 10 } else { 500 }));
    let running = Running::start(|pipeline| pipeline.sink(sink)).await;
    let mut partition = running.intake.open("p");
    partition.push(inputs(0..1000));
    pass(11).await;
    assert_eq!((partition.finished(), running.summary().completed), (Some(699), 700));
    pass(490).await;
    assert_eq!(partition.finished(), Some(999));
}

#[tokio::test(start_paused = true)]
async fn it_waits_for_its_dead_letter() {
    let dead = Scripted::new(Ordering::Kept, |_, _| Answer::After(100));
    let running = Running::start(|pipeline| pipeline.dead_letters(dead)).await;
    let mut partition = running.intake.open("p");
    partition.push(vec![input(junk(), 0), input(wire(1), 1)]);
    pass(99).await;
    assert_eq!((partition.finished(), running.summary().completed), (None, 1));
    pass(2).await;
    assert_eq!(partition.finished(), Some(1));
}

#[tokio::test(start_paused = true)]
async fn only_the_finished_prefix_counts_and_gaps_do_not_hold_it() {
    let handler = taking(|id| if id == 17 { 1000 } else { 1 });
    let running = Running::start(|pipeline| pipeline.order(Order::Unordered(8)).handle(handler)).await;
    let mut partition = running.intake.open("p");
    partition.push(inputs([3, 9, 17, 18, 400]));
    pass(500).await;
    assert_eq!((partition.finished(), running.summary().completed), (Some(9), 4));
    pass(501).await;
    assert_eq!(partition.finished(), Some(400));
}

#[tokio::test(start_paused = true)]
async fn one_failed_output_leaves_it_unfinished() {
    let sink = Scripted::new(Ordering::Kept, |wire, number| match (id_on(wire), number) {
        (1, 2) => Answer::Late(5, SinkError::Broken("gone".into())),
        _ => Answer::After(50),
    });
    let double = |record: Record| async move { Ok(vec![record.event; 2]) };
    let running = Running::start(|pipeline| pipeline.handle(double).sink(sink)).await;
    let (mut partition, mut three) = (running.intake.open("p"), inputs(0..3));
    let receipt = three[1].receipt();
    partition.push(three);
    running.intake.stopping().await;
    partition.drain().await;
    assert_eq!(partition.finished(), Some(0));
    assert!(matches!(receipt.outcome().await, Outcome::Unfinished));
    assert_eq!(running.end().await.unwrap_err().to_string(), "stopped at test:in/0@1: gone");
}

/// It would have had to be sent again, behind later ones.
#[tokio::test(start_paused = true)]
async fn a_sink_that_keeps_order_may_not_give_a_message_back() {
    let sink = Scripted::new(Ordering::Kept, |_, _| Answer::Late(1, SinkError::unavailable("lost")));
    let error = from_wires([wire(0)]).sink(sink).run().await.unwrap_err();
    assert_eq!(
        (error.to_string().as_str(), error.summary().completed),
        ("stopped at memory:input@0: lost", 0)
    );
}
