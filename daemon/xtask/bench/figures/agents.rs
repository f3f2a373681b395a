//! Matins beside the other personal agents that are on the PATH: nothing connected, and the same stand-in model.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use matins_testkit::model::{Answer, Options, StandInModel};
use matins_testkit::process::{Server, free_port};
use xtask::tools::locate;

use crate::interrupt;
use crate::measure::{Samples, cpu_seconds, family, pss_mib};
use crate::report::Row;
use crate::stage::Stage;

const RUNS: usize = 5;
const ANSWER: &str = "Good morning.";
/// Some never rest entirely, so a daemon has started once it uses 2% of a core.
const GLANCE: Duration = Duration::from_secs(5);
const RESTING_CPU_SECONDS: f64 = 0.1;
const PATIENCE: Duration = Duration::from_mins(5);

struct Agent {
    program: &'static str,
    /// Below HOME.
    settings_file: &'static str,
    /// With MODEL for the stand-in's address and PORT for a free one.
    settings: &'static str,
    daemon: &'static [&'static str],
    hello: &'static [&'static str],
}

const PEERS: [Agent; 3] = [
    Agent {
        program: "zeroclaw",
        settings_file: ".zeroclaw/config.toml",
        settings: r#"
            default_provider = "custom:MODEL/v1"
            default_model = "older-stand-in"
            api_key = "dummy-key"
            gateway.port = PORT
        "#,
        daemon: &["daemon"],
        hello: &["agent", "--message", "hello"],
    },
    Agent {
        program: "hermes",
        settings_file: ".hermes/config.yaml",
        settings: "model: {provider: custom, default: stand-in, base_url: 'MODEL/v1', api_key: dummy-key}",
        daemon: &["gateway", "run"],
        hello: &["--oneshot", "hello"],
    },
    Agent {
        program: "openclaw",
        settings_file: ".openclaw/openclaw.json",
        settings: r#"{
            "gateway": {"mode": "local", "port": PORT, "bind": "loopback", "auth": {"mode": "token", "token": "dummy-token"}},
            "agents": {"defaults": {"model": {"primary": "local/stand-in"}}},
            "models": {"providers": {"local": {"baseUrl": "MODEL/v1", "apiKey": "dummy-key", "api": "openai-completions",
                "models": [{"id": "stand-in", "name": "stand-in"}]}}}
        }"#,
        daemon: &["gateway", "run"],
        hello: &["agent", "--agent", "main", "--message", "hello"],
    },
];

/// Idle PSS in MiB, CPU seconds for a start, kB sent for the first "hello", and a turn's milliseconds.
type Figures = [f64; 4];

pub fn run(stage: &Stage) -> Result<Vec<Row>> {
    let (model, home) = (StandInModel::start(|_| Answer::text(ANSWER)), stage.new_home());
    home.ok(&["connect", "model", &model.url()]);
    let daemon = ["start", "--foreground", "--no-open"];
    let ours = measure(&model, |arguments| home.command(arguments), &daemon, &["exec", "hello"])?;
    let mut table =
        "| Agent | Idle PSS | Start, CPU time | Sent for \"hello\" | Added to the model's answer |\n"
            .to_owned()
            + "|---|---|---|---|---|\n"
            + &line("Matins", ours, None);
    // ZeroClaw always sets a temperature, which only an older model takes.
    let options = Options { models: Some(vec!["stand-in", "older-stand-in"]), ..Options::default() };
    let (model, mut rows) = (StandInModel::with(options, |_| Answer::text(ANSWER)), Vec::new());
    for agent in &PEERS {
        if locate(agent.program).is_err() {
            rows.push(Row::new(format_args!("`{}`", agent.program), "Not on the PATH"));
            continue;
        }
        eprintln!("  Running {}", agent.program);
        match agent.measure(&model) {
            Ok((version, figures)) => table += &line(&version, figures, Some(ours)),
            Err(error) => {
                eprintln!("{} failed: {error:#}", agent.program);
                rows.push(Row::failed(format_args!("`{}`", agent.program)));
            }
        }
    }
    stage.tables.borrow_mut().push(table);
    Ok(rows)
}

impl Agent {
    fn measure(&self, model: &StandInModel) -> Result<(String, Figures)> {
        let (home, program) = (tempfile::tempdir()?, locate(self.program)?);
        let file = home.path().join(self.settings_file);
        file.parent().map(fs::create_dir_all).transpose()?;
        fs::write(
            file,
            self.settings.replace("MODEL", &model.url()).replace("PORT", &free_port().to_string()),
        )?;
        let command = |arguments: &[&str]| {
            let mut command = Command::new(&program);
            command.args(arguments).current_dir(home.path()).stdin(Stdio::null()).env_clear();
            command.env("HOME", home.path()).env("LANG", "C.UTF-8");
            command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
            command
        };
        let version = xtask::read(&mut command(&["--version"]))?;
        let version = version.split(['(', '\n']).next().unwrap_or_default().trim().to_owned();
        Ok((version, measure(model, command, self.daemon, self.hello)?))
    }
}

fn measure(
    model: &StandInModel,
    command: impl Fn(&[&str]) -> Command,
    daemon: &[&str],
    hello: &[&str],
) -> Result<Figures> {
    let start = || {
        let server = Server::spawn(command(daemon).stdout(Stdio::null()).stderr(Stdio::null()));
        come_to_rest(server.id()).map(|cpu| (server, cpu))
    };
    // The first start lays out the home, and fills caches.
    drop(start()?);
    let (server, cpu) = start()?;
    let pss = family(server.id()).into_iter().map(pss_mib).sum::<Result<f64>>()?;
    let (earlier, mut turns, mut sent) = (model.bodies().len(), Samples::default(), None);
    for _ in 0..RUNS {
        let said = turns.time(|| xtask::read(&mut command(hello)))?;
        ensure!(said.contains(ANSWER), "it did not give the model's answer, but {said:.300}");
        // The largest, since some also ask for a title.
        sent = sent.or_else(|| model.bodies().split_off(earlier).iter().map(String::len).max());
    }
    Ok([pss, cpu, sent.unwrap_or_default() as f64 / 1000.0, turns.percentile(50)])
}

/// Gives the CPU time until then, and at least the kernel's least unit of it.
fn come_to_rest(pid: u32) -> Result<f64> {
    let used = || {
        anyhow::Ok(
            cpu_seconds(pid)? + family(pid)[1..].iter().flat_map(|child| cpu_seconds(*child)).sum::<f64>(),
        )
    };
    let start = Instant::now();
    loop {
        let before = used()?;
        std::thread::sleep(GLANCE);
        interrupt::check()?;
        let after = used()?;
        if after - before <= RESTING_CPU_SECONDS {
            return Ok(after.max(0.01));
        }
        ensure!(start.elapsed() < PATIENCE, "it never came to rest");
    }
}

fn line(name: &str, figures: Figures, ours: Option<Figures>) -> String {
    let cell = |(place, (unit, digits)): (usize, (&str, usize))| {
        let ratio = ours.map(|ours| format!(" ({:.1} times)", figures[place] / ours[place]));
        format!("{:.digits$} {unit}{}", figures[place], ratio.unwrap_or_default())
    };
    let cells: Vec<_> =
        [("MiB", 1), ("s", 2), ("kB", 1), ("ms", 1)].into_iter().enumerate().map(cell).collect();
    format!("| {name} | {} |\n", cells.join(" | "))
}
