//! `cargo xtask bench`: measures the real binary from outside, and prints a Markdown table.

mod figures;
mod homes;
mod http;
mod interrupt;
mod isolation;
mod made_up;
mod measure;
mod paths;
mod peers;
mod real_mail;
mod report;
mod resident;
mod served;
mod stage;

use std::path::PathBuf;
use std::process::{ExitCode, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::Value;
use xtask::tools;

use crate::figures::Benchmark;
use crate::homes::Size;
use crate::stage::Stage;

/// Measures the real binary against its targets, on Linux. Exits with 1 if one is missed.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench", args_override_self = true)]
pub struct Options {
    /// All, unless given
    names: Vec<Benchmark>,
    /// Messages in the made-up mailbox
    #[arg(long, value_name = "N", default_value_t = 100_000, default_value_if("list_resident", "true", "500"), value_parser = clap::value_parser!(u32).range(100..))]
    count: u32,
    /// Chooses the made-up data and the queries
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Serve a copy of this Maildir (Maildir++ layout) in place of the made-up mailbox
    #[arg(long, value_name = "PATH", conflicts_with = "count")]
    maildir: Option<PathBuf>,
    /// Measure this binary in place of a new release build
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// How long to watch the idle daemon; its slowest timer for mail takes 300
    #[arg(long, value_name = "N", default_value_t = 360, value_parser = clap::value_parser!(u32).range(1..))]
    idle_seconds: u32,
    /// The homes that `everything` is timed on
    #[arg(long, value_delimiter = ',', default_value = "empty,real,usual,tenfold")]
    sizes: Vec<Size>,
    /// Keep those homes' data and indexes in this folder, and use them again for two days
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// Sync the kept homes from nothing, to time that too
    #[arg(long, requires = "keep")]
    sync_afresh: bool,
    /// Have `everything` time only the paths with one of these texts in their names
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    only: Vec<String>,
    /// Measure nothing, and write daemon/matins/resident.txt anew
    #[arg(long, conflicts_with = "names")]
    list_resident: bool,
    #[arg(long, hide = true, requires = "binary")]
    isolated: bool,
}

impl Options {
    fn wants(&self, benchmark: Benchmark) -> bool {
        self.names.is_empty() || self.names.contains(&benchmark)
    }
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    ensure!(cfg!(target_os = "linux"), "the benchmarks need Linux, for /proc and a network namespace");
    if let Some(maildir) = &options.maildir {
        ensure!(maildir.join("cur").is_dir(), "{} is not a Maildir: it has no `cur`", maildir.display());
    }
    let binary = options.binary.clone().map_or_else(|| build(options.list_resident), Ok)?;
    ensure!(binary.is_file(), "there is no binary at {}", binary.display());
    if !options.isolated {
        tools::provide(tools::FOR_BENCHMARKS)?;
        if options.list_resident {
            tools::provide(&[tools::VALGRIND])?;
        } else if options.wants(Benchmark::FirstSync) {
            tools::provide(tools::PEERS)?;
        }
        if !options.list_resident && options.wants(Benchmark::Recall) {
            tools::provide_embedding_model()?;
        }
        match isolation::start_again(&binary)? {}
    }
    isolation::open_loopback()?;
    interrupt::watch()?;
    let stage = Stage::new(options, &binary)?;
    if stage.options.list_resident {
        resident::write(&stage).map(|()| ExitCode::SUCCESS)
    } else {
        run(&stage)
    }
}

fn build(with_symbols: bool) -> Result<PathBuf> {
    let mut cargo = xtask::cargo("rustc");
    cargo.args(["--locked", "--release", "--package", "matins", "--message-format=json-render-diagnostics"]);
    cargo.args(["--bin", "matins"]).args(if with_symbols { &["--", "-Cstrip=none"][..] } else { &[] });
    let executable = |line| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into());
    xtask::read(cargo.stderr(Stdio::inherit()))?.lines().find_map(executable).context("cargo built no binary")
}

fn run(stage: &Stage) -> Result<ExitCode> {
    let mut rows = Vec::new();
    for benchmark in Benchmark::all().filter(|benchmark| stage.options.wants(*benchmark)) {
        eprintln!("Running {benchmark}");
        let measured = benchmark.run(stage).unwrap_or_else(|error| {
            eprintln!("{benchmark} failed: {error:#}");
            vec![report::Row::failed(benchmark)]
        });
        interrupt::check()?;
        measured.iter().for_each(|row| eprintln!("  {}: {}", row.figure, row.result));
        rows.extend(measured);
    }
    println!("{}", report::markdown(&rows, stage)?);
    Ok(if rows.iter().all(|row| row.is_met) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
