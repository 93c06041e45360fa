//! The pipeline benchmark, on real Kafka.

pub mod bare;
mod cases;
mod side;
pub mod topic;
pub mod watch;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use envelope::Format;

use crate::peer::Sdk;
use crate::report::{FLOOR, Report, Row};
use crate::workspace;
use cases::{Case, Flow, Program};
pub use side::Side;
use topic::Cluster;
use watch::{Cost, Watched};

#[derive(clap::Args)]
pub struct Options {
    /// Run the cases whose names start with any of these.
    filter: Vec<String>,
    /// The brokers, which compose/with-services provides.
    #[arg(long, env = "ENVELOPE_KAFKA")]
    brokers: String,
    /// The events in a run of the `relay` case. Other cases scale with it.
    #[arg(long, default_value_t = 300_000, value_parser = clap::value_parser!(u64).range(10_000..))]
    events: u64,
    /// How often the sides take turns. Each one's fastest run counts, and its highest peak of memory.
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// The peers to run beside ours, if not all.
    #[arg(long, value_delimiter = ',')]
    peers: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let is_selected = |case: &&Case| {
        options.filter.is_empty() || options.filter.iter().any(|start| case.name.starts_with(start))
    };
    let selected: Vec<_> = cases::ALL.iter().filter(is_selected).collect();
    ensure!(!selected.is_empty(), "the cases are {}", cases::ALL.map(|case| case.name).join(", "));

    let cluster = Cluster::new(options.brokers.clone())?;
    let mut report =
        Report::start(vec![FLOOR, Sdk::Rust.name(), Sdk::Go.name(), cases::KCAT, cases::LIBRARY]);
    for case in selected {
        let costs = measure(case, &cluster, options).with_context(|| format!("in the case {}", case.name))?;
        let mut peers: Vec<_> = costs[1..].iter().map(|(peer, cost)| (*peer, cost.ns)).collect();
        if case.name == cases::SLOW_HANDLER.name {
            peers.push((FLOOR, side::HANDLER_TIME.as_nanos() as f64 / side::IN_FLIGHT as f64));
        }
        report.add(Row { case: case.name.into(), ours_ns: costs[0].1.ns, peers });
        for (name, Cost { ns, cpu_ns, peak_mb }) in costs {
            println!(
                "  {name:<16}{:>9.0} events/s{cpu_ns:>9.0} ns of CPU for each event{peak_mb:>7.0} MB at the peak",
                1e9 / ns
            );
        }
    }
    report.save("pipeline")
}

/// Gives our cost, and then those of the peers.
fn measure(case: &Case, cluster: &Cluster, options: &Options) -> Result<Vec<(&'static str, Cost)>> {
    let peers = case
        .peers
        .iter()
        .filter(|(name, _)| options.peers.is_empty() || options.peers.iter().any(|peer| peer == name));
    let built = [("ours", case.ours)]
        .into_iter()
        .chain(peers.copied())
        .map(|(name, program)| Ok((name, program, program.build()?)));
    let sides: Vec<_> = built.collect::<Result<_>>()?;

    let events = (options.events as f64 * case.scale) as u64;
    let (input, file) = (cluster.topic(case.partitions)?, workspace::output("pipeline-input.jsonl")?);
    let from = if case.flow == Flow::FileToTopic {
        write_events(&file, events)?;
        file.to_str().context("the path is not UTF-8")?
    } else {
        input.fill(events)?;
        &input.name
    };

    let mut costs: Vec<_> =
        sides.iter().map(|side| (side.0, Cost { ns: f64::MAX, cpu_ns: 0.0, peak_mb: 0.0 })).collect();
    for _ in 0..(f64::from(options.rounds) / case.scale.max(1.0)).ceil() as u16 {
        for ((name, program, path), (_, best)) in sides.iter().zip(&mut costs) {
            let cost = run_once(case, cluster, (*program, path), from, events)
                .with_context(|| format!("{name} failed"))?;
            *best = Cost {
                peak_mb: best.peak_mb.max(cost.peak_mb),
                ..if cost.ns < best.ns { cost } else { *best }
            };
        }
    }
    if case.flow == Flow::FileToTopic {
        fs::remove_file(file)?;
    }
    Ok(costs)
}

fn run_once(
    case: &Case,
    cluster: &Cluster,
    (program, path): (Program, &OsStr),
    from: &str,
    events: u64,
) -> Result<Cost> {
    let output = cluster.topic(case.partitions)?;
    // Or this run would pay for writing the last one's records to disk.
    ensure!(Command::new("sync").status()?.success(), "cannot flush the disk");
    let mut side = Watched::start(Command::new(path).args(program.arguments(
        case.flow,
        &cluster.brokers,
        from,
        &output.name,
    )))?;
    if case.flow == Flow::TopicToPipe {
        let lines = side.lines();
        return side.until(events, lines);
    }
    let cost = side.until(events, || output.records())?;
    output.check(program.new_type(), case.flow == Flow::TopicToTopic)?;
    Ok(cost)
}

fn write_events(path: &Path, count: u64) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for keyed in topic::events(count)? {
        file.write_all(envelope_kafka::structured().encode(&keyed?.1)?.body().unwrap_or_default())?;
        file.write_all(b"\n")?;
    }
    Ok(file.into_inner()?.sync_all()?)
}
