//! How long a turn takes when the first model refuses the connection.

use anyhow::{Result, ensure};
use matins_testkit::loopback::ClosedPort;

use crate::interrupt;
use crate::measure::Samples;
use crate::report::Row;
use crate::stage::Stage;

const RUNS: usize = 20;
const LIMIT_MS: f64 = 1000.0;

pub fn run(stage: &Stage) -> Result<Vec<Row>> {
    let (home, closed) = (stage.new_home(), ClosedPort::new());
    home.connect_with_secret(&["model", "anthropic", "--api-url", &stage.model.url()], "dummy-key");
    home.ok(&["connect", "model", &stage.model.url(), "--name", "spare"]);
    home.ok(&["config", "set", "connections.anthropic.api_url", &closed.url()]);
    let _daemon = home.start();
    let mut samples = Samples::default();
    for run in 0..RUNS {
        interrupt::check()?;
        // Another model each time, since one that has failed rests and would not be tried.
        home.ok(&["config", "set", "tiers.medium", &format!("anthropic/model-{run}, spare")]);
        samples.time(|| xtask::read(&mut home.command(&["exec", "hello"])))?;
    }
    ensure!(home.json(&["cost"])["last_30_days"]["calls"] == 2 * RUNS, "not every turn tried both models");
    Ok(vec![Row::p95(
        "`exec` to the fallback's whole answer, after a refused connection",
        &samples,
        Some(LIMIT_MS),
    )])
}
