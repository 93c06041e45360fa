//! A cluster's address and settings, and the defaults under them.

use std::collections::BTreeMap;
use std::fmt;

use rdkafka::ClientConfig;

/// A Kafka cluster: where it is and how to talk to it. Producers and consumers are made from this.
///
/// librdkafka's defaults can skip, reorder and duplicate records, so these differ. `docs/kafka.md` lists them.
#[derive(Clone)]
pub struct Kafka {
    settings: BTreeMap<String, String>,
}

/// librdkafka has two names for these, and rdkafka applies settings in no fixed order.
const ALIASES: [(&str, &str); 7] = [
    ("metadata.broker.list", "bootstrap.servers"),
    ("request.required.acks", "acks"),
    ("delivery.timeout.ms", "message.timeout.ms"),
    ("queue.buffering.max.ms", "linger.ms"),
    ("compression.codec", "compression.type"),
    ("message.send.max.retries", "retries"),
    ("sasl.mechanisms", "sasl.mechanism"),
];

impl Kafka {
    /// A cluster at `host:port`, or at several of those with commas between.
    pub fn new(brokers: impl Into<String>) -> Self {
        Self { settings: BTreeMap::new() }.set("bootstrap.servers", brokers)
    }

    /// Passes any librdkafka setting through, over our defaults. Lowering `acks` turns idempotence off.
    #[must_use]
    pub fn set(mut self, name: &str, value: impl Into<String>) -> Self {
        // librdkafka also takes a topic's setting with `topic.` before its name.
        let is_global = name.starts_with("topic.metadata.") || name == "topic.blacklist";
        let name = name.strip_prefix("topic.").filter(|_| !is_global).unwrap_or(name);
        let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, usual)| usual);
        self.settings.insert(name.to_owned(), value.into());
        self
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.settings.get(name).map(String::as_str)
    }

    /// Refuses a setting that has none of the values with which a pipeline loses nothing.
    #[cfg(feature = "pipeline")]
    pub(crate) fn require(&self, safe_values: &[(&str, &[&str])]) -> Result<(), crate::Error> {
        for (name, safe) in safe_values {
            if self.get(name).is_some_and(|value| !safe.iter().any(|safe| safe.eq_ignore_ascii_case(value))) {
                let message =
                    format!("a pipeline needs {name}={}, or it could lose or reorder records", safe[0]);
                return Err(crate::Error::new(crate::ErrorKind::Config, message));
            }
        }
        Ok(())
    }

    pub(crate) fn config(&self, defaults: &[(&str, &str)]) -> ClientConfig {
        let defaults = defaults.iter().map(|&(name, value)| (name.to_owned(), value.to_owned()));
        defaults.chain(self.settings.clone()).collect()
    }

    pub(crate) fn producer_config(&self) -> ClientConfig {
        let waits_for_all = matches!(self.get("acks"), None | Some("all" | "-1"));
        let mut config = self.config(&[
            ("acks", "all"),
            ("enable.idempotence", if waits_for_all { "true" } else { "false" }),
            ("partitioner", "murmur2_random"),
            ("message.timeout.ms", "30000"),
            ("topic.metadata.propagation.max.ms", "8000"),
            ("queue.buffering.max.kbytes", "32768"),
        ]);
        // Without a report of each success, the wait for it would never end.
        config.set("delivery.report.only.error", "false");
        config
    }

    /// With no group, the consumer commits nothing.
    pub(crate) fn consumer_config(&self, group: Option<&str>) -> ClientConfig {
        // librdkafka refuses a fetch that is smaller than the largest message.
        let largest = self.get("message.max.bytes").and_then(|bytes| bytes.parse().ok());
        let fetch_bytes = largest.unwrap_or(0).max(8_u64 << 20).to_string();
        let mut defaults = vec![
            ("enable.auto.offset.store", "false"),
            ("auto.offset.reset", "earliest"),
            ("auto.commit.interval.ms", "1000"),
            ("fetch.queue.backoff.ms", "10"),
            ("fetch.wait.max.ms", "100"),
            ("fetch.max.bytes", &fetch_bytes),
            ("queued.max.messages.kbytes", "16384"),
            ("queued.min.messages", "20000"),
        ];
        if self.get("group.protocol") != Some("consumer") {
            defaults.extend([
                ("partition.assignment.strategy", "cooperative-sticky"),
                ("session.timeout.ms", "12000"),
            ]);
        }
        let mut config = self.config(&defaults);
        match group {
            Some(group) => config.set("group.id", group),
            // librdkafka wants a name even to read without joining.
            None => config
                .set("group.id", self.get("group.id").unwrap_or("envelope-replay"))
                .set("enable.auto.commit", "false"),
        };
        config
    }
}

/// Shows only the names of the other settings, since any value may be a secret.
impl fmt::Debug for Kafka {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kafka")
            .field("brokers", &self.get("bootstrap.servers").unwrap_or_default())
            .field("settings", &self.settings.keys())
            .finish()
    }
}
