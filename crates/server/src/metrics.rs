//! What the server counts. No metric names a token or a collection.

use std::time::Duration;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub struct Metrics {
    calls: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
    pub queries: Counter,
    pub unauthorised: Counter,
    pub turned_away: Counter,
    pub received: Counter,
    pub sent: Counter,
    pub connections: Gauge,
    pub running: Gauge,
    pub parties: Gauge,
    pub warm: Gauge,
    registry: Registry,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("hushmatch");
        let r = &mut registry;
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(0.004, 4.0, 10));
        Self {
            calls: add(r, "calls", "Finished calls", Family::default()),
            seconds: add(r, "call_seconds", "How long calls took", Family::new_with_constructor(histogram)),
            queries: add(r, "queries", "Queries charged to rate limits", Counter::default()),
            unauthorised: add(r, "unauthorised", "Requests without a valid token", Counter::default()),
            turned_away: add(r, "turned_away", "Connections refused as too many", Counter::default()),
            received: add(r, "received_bytes", "Bytes received in finished calls", Counter::default()),
            sent: add(r, "sent_bytes", "Bytes sent in finished calls", Counter::default()),
            connections: add(r, "connections", "Open connections that showed a token", Gauge::default()),
            running: add(r, "running_calls", "Calls running on galleries and vaults", Gauge::default()),
            parties: add(r, "parties", "Parties comparing sets or waiting to", Gauge::default()),
            warm: add(r, "warm_bytes", "Bytes of collections in memory", Gauge::default()),
            registry,
        }
    }

    pub fn finished(&self, call: &'static str, outcome: &'static str, took: Duration) {
        self.calls.get_or_create(&[("call", call), ("outcome", outcome)]).inc();
        self.seconds.get_or_create(&[("call", call)]).observe(took.as_secs_f64());
    }

    pub fn render(&self) -> String {
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a string takes any text");
        text
    }
}
