//! Wall time, memory and CPU time, as the kernel counts them.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xtask::tools::locate;

use crate::interrupt;

/// `USER_HZ`, which is fixed by Linux's ABI.
const TICKS_PER_SECOND: f64 = 100.0;
const QUIET: Duration = Duration::from_secs(5);
const SETTLE_LIMIT: Duration = Duration::from_mins(20);

#[derive(Clone, Copy)]
pub struct Usage {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_mib: f64,
}

/// Has `tool` run the command, with only the environment that the command sets itself.
pub fn under<'a>(tool: &'a mut Command, command: &Command) -> &'a mut Command {
    tool.arg(command.get_program()).args(command.get_args());
    tool.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))))
}

/// Runs a long command under GNU time.
pub fn usage(command: &Command) -> Result<Usage> {
    // What earlier steps wrote should not be flushed at this one's expense.
    xtask::run(&mut Command::new("sync"))?;
    let report = tempfile::NamedTempFile::new()?;
    let mut time = Command::new(locate("time")?);
    time.args(["--format", "%e %U %S %M", "--output"]).arg(report.path());
    xtask::read(under(&mut time, command))?;
    let report = std::fs::read_to_string(report.path())?;
    let numbers: Vec<f64> = report.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    let [seconds, user, system, kib] = numbers.as_slice().try_into().context("`time` is not GNU time")?;
    Ok(Usage { seconds, cpu_seconds: user + system, peak_mib: kib / 1024.0 })
}

/// Milliseconds.
#[derive(Default)]
pub struct Samples(pub Vec<f64>);

impl Samples {
    pub fn time<T>(&mut self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        interrupt::check()?;
        let start = Instant::now();
        let outcome = work();
        self.0.push(start.elapsed().as_secs_f64() * 1000.0);
        outcome
    }

    /// By nearest rank.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() * percent).div_ceil(100) - 1]
    }
}

pub fn pss_mib(pid: u32) -> Result<f64> {
    Ok(proc_kib(&format!("{pid}/smaps_rollup"), "Pss")? / 1024.0)
}

/// The process, and then all below it.
pub fn family(pid: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("children"))).collect();
    std::iter::once(pid).chain(children.split_whitespace().flat_map(str::parse).flat_map(family)).collect()
}

/// Of all its threads, and of the children that it has waited for.
pub fn cpu_seconds(pid: u32) -> Result<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"))?;
    // proc_pid_stat(5): after the name comes field 3, the state; fields 14 to 17 are the times.
    let fields = stat.rsplit_once(") ").context("an unknown /proc format")?.1;
    ensure!(!fields.starts_with('Z'), "the daemon has ended");
    let ticks: Result<f64, _> = fields.split(' ').skip(11).take(4).map(str::parse::<f64>).sum();
    Ok(ticks? / TICKS_PER_SECOND)
}

/// Waits until the process has used no CPU time for a while.
pub fn settle(pid: u32) -> Result<()> {
    let start = Instant::now();
    loop {
        let before = cpu_seconds(pid)?;
        std::thread::sleep(QUIET);
        interrupt::check()?;
        if cpu_seconds(pid)? == before {
            return Ok(());
        }
        ensure!(start.elapsed() < SETTLE_LIMIT, "the daemon never came to rest");
    }
}

/// The value of a `name: value` line in a file below /proc.
pub fn proc_field(file: &str, name: &str) -> Result<String> {
    let text = std::fs::read_to_string(format!("/proc/{file}"))?;
    let line = text.lines().filter_map(|line| line.split_once(':')).find(|(key, _)| key.trim() == name);
    Ok(line.with_context(|| format!("/proc/{file} has no {name}"))?.1.trim().to_owned())
}

pub fn proc_kib(file: &str, name: &str) -> Result<f64> {
    Ok(proc_field(file, name)?.trim_end_matches(" kB").parse()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_one_of_the_samples() {
        let samples = Samples((1..=30).rev().map(f64::from).collect());
        assert_eq!([50, 95, 100].map(|percent| samples.percentile(percent)), [15.0, 29.0, 30.0]);
    }
}
