use envelope::{Format, Header, Timestamp, Wire};
use envelope_kafka::{Destination, ErrorKind, Kafka, Start, binary, structured};
use envelope_testbed::events::{minimal, samples};
use envelope_testbed::services::unique;

use crate::{new_topic, next};

#[tokio::test]
#[ignore = "needs Kafka"]
async fn events_come_back_equal_in_both_modes() {
    let (kafka, topic) = new_topic(1).await;
    let (producer, mut consumer) =
        (kafka.producer().unwrap(), kafka.consumer(&topic, &[&topic]).await.unwrap());
    for event in samples().into_iter().chain(minimal("empty").data("").build()) {
        for format in [&binary() as &dyn Format, &structured()] {
            let delivery = producer.send(&topic, format.encode(&event).unwrap()).await.unwrap();
            let record = next(&mut consumer).await;
            assert_eq!(record.decode().unwrap().event, event);
            assert_eq!((record.partition, record.offset), (delivery.partition, delivery.offset));
        }
    }
}

#[tokio::test]
#[ignore = "needs Kafka"]
async fn plain_records_keep_every_byte() {
    let (kafka, topic) = new_topic(1).await;
    let odd = [Header::new(b"\xFF", b"\xFE"), Header { name: b"a", value: None }, Header::new("a", "")];
    let wires = [
        Wire::from_iter(odd).with_body([0xFF].as_slice()),
        Wire::new().with_key(""),
        Wire::new().with_body(""),
    ];
    let (producer, mut consumer) =
        (kafka.producer().unwrap(), kafka.replay(&topic, Start::End).await.unwrap());
    for wire in wires {
        producer.send(&topic, wire.clone()).await.unwrap();
        let record = next(&mut consumer).await;
        assert_eq!(record.wire, wire);
        assert_eq!(record.decode().unwrap_err().foreign().len(), wire.headers().count());
    }
}

#[tokio::test]
#[ignore = "needs Kafka"]
async fn each_record_gets_its_own_report_whichever_others_are_dropped() {
    let (kafka, topic) = new_topic(1).await;
    let producer = kafka.set("delivery.report.only.error", "true").producer().unwrap();
    let mut offsets = 0..;
    for _ in 0..3 {
        let (mut awaited, mut dropped_late) = (Vec::new(), Vec::new());
        for offset in offsets.by_ref().take(300) {
            let pending = producer.enqueue(&topic, &Wire::new()).await.unwrap();
            match offset % 3 {
                0 => drop(pending),
                1 => dropped_late.push(pending),
                _ => awaited.push((offset, pending)),
            }
        }
        let too_large = Wire::new().with_body(vec![0; 2 << 20]);
        assert!(producer.enqueue(&topic, &too_large).await.is_err());
        for (offset, pending) in awaited.into_iter().rev() {
            assert_eq!(pending.await.unwrap().offset, offset);
        }
    }
}

#[tokio::test]
#[ignore = "needs Kafka"]
async fn a_group_resumes_after_what_was_done_and_not_after_what_was_read() {
    for protocol in ["classic", "consumer"] {
        let (kafka, topic) = new_topic(1).await;
        let kafka = kafka.set("group.protocol", protocol).set("message.max.bytes", "20000000");
        let producer = kafka.producer().unwrap();
        for body in ["done", "only read"] {
            producer.send(&topic, Wire::new().with_body(body)).await.unwrap();
        }
        let mut first = kafka.consumer(&topic, &[&topic]).await.unwrap();
        let record = next(&mut first).await;
        first.done(&record).unwrap();
        assert_eq!(next(&mut first).await.offset, 1);
        first.close().await.unwrap();

        assert_eq!(next(&mut kafka.consumer(&topic, &[&topic]).await.unwrap()).await.offset, 1);
    }
}

#[tokio::test]
#[ignore = "needs Kafka"]
async fn a_replay_starts_at_an_offset_or_a_time() {
    let (kafka, topic) = new_topic(1).await;
    let now = Timestamp::now().as_second();
    let at = |minutes: i64| Timestamp::from_second(now + 60 * (minutes - 10)).unwrap();
    let producer = kafka.producer().unwrap();
    for minute in 0..4 {
        producer.send(Destination { topic: &topic, timestamp: Some(at(minute)) }, Wire::new()).await.unwrap();
    }
    for (start, offset) in [(Start::Beginning, 0), (Start::Offset(2), 2), (Start::Time(at(3)), 3)] {
        let record = next(&mut kafka.replay(&topic, start).await.unwrap()).await;
        assert_eq!((record.offset, record.timestamp), (offset, Some(at(offset))));
    }
    for start in [Start::End, Start::Offset(99), Start::Time(at(9))] {
        assert_eq!(kafka.offsets(&topic, start).await.unwrap(), [4]);
    }
}

/// Java's murmur2 of "foobar" is -790332482, which is 1357151166 once its sign bit is cleared.
#[tokio::test]
#[ignore = "needs Kafka"]
async fn a_key_lands_where_java_puts_it_whatever_the_acks() {
    let (kafka, topic) = new_topic(7).await;
    for acks in ["all", "1", "0"] {
        let producer = kafka.clone().set("acks", acks).producer().unwrap();
        let delivery = producer.send(&topic, Wire::new().with_key("foobar")).await.unwrap();
        assert_eq!(delivery.partition, 1_357_151_166 % 7);
    }
}

#[tokio::test]
#[ignore = "needs Kafka"]
async fn errors_name_their_cause() {
    let (kafka, topic) = new_topic(1).await;
    assert_eq!(kafka.create_topic(&topic, 1, 1).await.unwrap_err().kind(), ErrorKind::TopicExists);
    let error = kafka.create_topic(&unique("wide"), 1, 9).await.unwrap_err();
    assert!(error.to_string().contains("replication factor"), "{error}");

    let error = kafka.consumer("group", &["missing"]).await.unwrap_err();
    assert_eq!(error.to_string(), r#"the topic "missing" does not exist"#);
    let producer = kafka.producer().unwrap();
    assert_eq!(producer.send("missing", Wire::new()).await.unwrap_err().kind(), ErrorKind::UnknownTopic);
    let large = Wire::new().with_body(vec![0; 2 << 20]);
    assert_eq!(producer.send(&topic, large).await.unwrap_err().kind(), ErrorKind::Rejected);
}

#[tokio::test]
async fn an_unreachable_cluster_is_named() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let kafka = Kafka::new(&closed).set("message.timeout.ms", "1000");
    let producer = kafka.producer().unwrap();
    let (asked, sent) = tokio::join!(kafka.partitions("orders"), producer.send("orders", Wire::new()));
    for error in [asked.unwrap_err(), sent.unwrap_err()] {
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        assert!(error.to_string().contains(&closed), "{error}");
    }
}
