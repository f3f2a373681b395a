//! What "hello" costs, how soon a message reaches the model, and how soon a command is answered.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use matins_testkit::home::TestHome;
use matins_testkit::process::wait_for;
use matins_testkit::telegram::StandInTelegram;

use crate::measure::{self, Samples};
use crate::report::Row;
use crate::stage::Stage;
use crate::{http, interrupt};

const RUNS: usize = 60;
const LIMIT_KB: f64 = 10.0;
const LIMIT_MS: f64 = 20.0;
const ADDED_LIMIT_MS: f64 = 15.0;
/// Nobody writes again before the daemon has finished with their last message.
const BREATH: Duration = Duration::from_millis(100);

pub fn run(stage: &Stage) -> Result<Vec<Row>> {
    let empty = stage.new_home();
    empty.ok(&["connect", "model", &stage.model.url()]);
    let mut rows = vec![hello(stage, &empty, "in a fresh home")];
    rows.extend(latencies(stage, &empty, "empty home")?);

    let full = stage.stored()?;
    full.ok(&["run", "morning"]);
    rows.push(hello(stage, full, "after a brief"));
    rows.extend(latencies(stage, full, &format!("{} mails", stage.served()?.messages))?);
    Ok(rows)
}

fn hello(stage: &Stage, home: &TestHome, when: &str) -> Row {
    let earlier = stage.model.bodies().len();
    home.ok(&["exec", "hello"]);
    let requests = stage.model.bodies().split_off(earlier);
    let kb = requests.concat().len() as f64 / 1000.0;
    Row::new(format_args!("Requests for \"hello\" {when}"), format_args!("{}, of {kb:.1} kB", requests.len()))
        .target(format_args!("one, of at most {LIMIT_KB} kB"), requests.len() == 1 && kb <= LIMIT_KB)
}

pub fn with_telegram(home: &TestHome) -> StandInTelegram {
    let (telegram, owner) = (StandInTelegram::start(), StandInTelegram::OWNER.to_string());
    let connect = ["telegram", "--api-url", &telegram.url(), "--owner", &owner, "--name", "telegram"];
    home.connect_with_secret(&connect, StandInTelegram::TOKEN);
    telegram
}

fn latencies(stage: &Stage, home: &TestHome, size: &str) -> Result<Vec<Row>> {
    let alone = whole_exec(stage, home, &format!("no daemon, {size}"))?;
    let telegram = with_telegram(home);
    let daemon = home.start();
    measure::settle(daemon.id())?;

    let exec = |text: &str| xtask::read(&mut home.command(&["exec", text]));
    let by_telegram = until_asked(stage, || {
        let earlier = telegram.sent().len();
        let start = Instant::now();
        telegram.say("hello");
        wait_for("an answer on Telegram", || (telegram.sent().len() > earlier).then_some(()));
        Ok(start)
    })?;
    let by_exec = until_asked(stage, || {
        let start = Instant::now();
        exec("hello").map(|_| start)
    })?;
    let mut rows = vec![
        Row::p95(format_args!("From Telegram to the model ({size})"), &by_telegram, Some(LIMIT_MS)),
        Row::p95(format_args!("From starting `exec` to the model ({size})"), &by_exec, Some(LIMIT_MS)),
        whole_exec(stage, home, &format!("with the daemon, {size}"))?,
        alone,
    ];
    // Long answers make the conversation due for a summary, which is no turn and does not stream.
    let turns = || stage.model.asked().iter().filter(|asked| asked.streams).count();
    let earlier = turns();
    for command in ["/today", "/loops", "/status"] {
        let mut samples = Samples::default();
        (0..RUNS).try_for_each(|_| samples.time(|| exec(command)).map(drop))?;
        rows.push(Row::p95(format_args!("`exec {command}` ({size})"), &samples, Some(50.0)));
    }
    ensure!(turns() == earlier, "a command was put to the model");
    Ok(rows)
}

/// Less what the stand-in takes for the same request.
fn whole_exec(stage: &Stage, home: &TestHome, when: &str) -> Result<Row> {
    let port = stage.model.url().rsplit(':').next().unwrap_or_default().parse()?;
    let (mut whole, mut model) = (Samples::default(), Samples::default());
    for _ in 0..RUNS {
        whole.time(|| xtask::read(&mut home.command(&["exec", "hello"])))?;
        std::thread::sleep(BREATH);
        let turn = stage
            .model
            .asked()
            .into_iter()
            .rfind(|asked| asked.streams)
            .context("the model was not asked")?;
        model.time(|| http::post(port, "/v1/chat/completions", "", &turn.body))?;
    }
    let added = Samples(whole.0.iter().map(|ms| ms - model.percentile(50)).collect());
    Ok(Row::p95(
        format_args!("Added by a whole `exec` to the model's time ({when})"),
        &added,
        Some(ADDED_LIMIT_MS),
    ))
}

/// `converse` returns when it has its answer, and says when it began.
fn until_asked(stage: &Stage, converse: impl Fn() -> Result<Instant>) -> Result<Samples> {
    let mut samples = Samples::default();
    for _ in 0..RUNS {
        interrupt::check()?;
        let start = converse()?;
        let asked = stage.asked_at.try_iter().find(|at| *at > start).context("the model was not asked")?;
        samples.0.push((asked - start).as_secs_f64() * 1000.0);
        std::thread::sleep(BREATH);
    }
    Ok(samples)
}
