//! The table of figures, and what they were measured on.

use std::fmt::Display;
use std::process::Command;

use anyhow::Result;

use crate::measure::{Samples, proc_field, proc_kib};
use crate::stage::Stage;

pub struct Row {
    pub figure: String,
    target: String,
    pub result: String,
    /// Also where there is no target.
    pub is_met: bool,
}

impl Row {
    pub fn new(figure: impl Display, result: impl Display) -> Self {
        Self { figure: figure.to_string(), target: String::new(), result: result.to_string(), is_met: true }
    }

    pub fn failed(figure: impl Display) -> Self {
        Self::new(figure, "could not be measured").target("", false)
    }

    pub fn p95(figure: impl Display, samples: &Samples, limit_ms: Option<f64>) -> Self {
        let [median, p95, worst] = [50, 95, 100].map(|percent| samples.percentile(percent));
        let result = format!("{p95:.1} ms (median {median:.1}, worst {worst:.1}, {} runs)", samples.0.len());
        let row = Self::new(format_args!("{figure}, p95"), result);
        limit_ms.into_iter().fold(row, |row, limit| row.under(p95, limit, "ms"))
    }

    pub fn target(self, target: impl Display, is_met: bool) -> Self {
        Self { target: target.to_string(), is_met, ..self }
    }

    pub fn under(self, value: f64, limit: f64, unit: &str) -> Self {
        self.target(format_args!("under {limit} {unit}"), value < limit)
    }
}

pub fn markdown(rows: &[Row], stage: &Stage) -> Result<String> {
    let mut text = "| Figure | Target | Result |\n|---|---|---|\n".to_owned();
    for Row { figure, target, result, is_met } in rows {
        let verdict = if *is_met { "" } else { "**Missed:** " };
        text += &format!("| {figure} | {target} | {verdict}{result} |\n");
    }
    stage.tables.borrow().iter().for_each(|table| text += &format!("\n{table}"));
    Ok(format!("{text}\n{}\n{}", hardware()?, stage.describe()?))
}

fn hardware() -> Result<String> {
    // On Arm it names no model.
    let cpu = proc_field("cpuinfo", "model name").unwrap_or_else(|_| std::env::consts::ARCH.to_owned());
    let cores = std::thread::available_parallelism()?;
    let gib = proc_kib("meminfo", "MemTotal")? / f64::from(1 << 20);
    let kernel = xtask::read(Command::new("uname").arg("-sr"))?;
    Ok(format!("Hardware: {cpu}, {cores} cores, {gib:.0} GiB, {}.", kernel.trim()))
}
