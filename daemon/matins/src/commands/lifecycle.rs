//! Starting, stopping and reaching the daemon.

use std::io::{IsTerminal, Read};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use matins_actions::read;
use matins_config::Home;
use matins_domain::{Explain, Failure, Result};
use serde_json::json;

use super::Shell;
use crate::cli::StartArgs;
use crate::executor::Client;
use crate::lock::{self, Address, GLANCE, Holder, Lock};
use crate::service::Service;
use crate::{daemon, databases, handover, logging, output, platform, wiring};

const PATIENCE: Duration = Duration::from_secs(30);
pub const FOREGROUND: [&str; 3] = ["start", "--foreground", "--no-open"];

pub async fn start(shell: &Shell, arguments: &StartArgs) -> Result<()> {
    let opens_browser = !arguments.no_open && std::io::stdout().is_terminal();
    let holder = match arguments.foreground {
        true => handover::holder_for_daemon(&shell.home).await?,
        false => lock::holder(&shell.home).await?,
    };
    let (address, news) = match holder {
        Holder::Daemon(Address { pid, .. }) if arguments.foreground => {
            return Err(Failure::fix(format_args!("Matins is running already, as process {pid}"))
                .with_fix("Run `matins stop` first."));
        }
        Holder::Daemon(address) => (address, "is running already"),
        Holder::Us(lock) if arguments.foreground => {
            logging::start(&shell.home)?;
            let app = databases::check_records(&shell.home)
                .and_then(|()| wiring::executing(&shell.home, &lock))
                .inspect_err(|failure| tracing::error!("cannot start: {failure}"))?;
            let greet = |shared: &crate::server::Shared| {
                if let (true, Ok(link)) = (opens_browser, shared.guard.new_link()) {
                    browse(&link);
                }
            };
            tokio::spawn(handover::watch_program(shell.home.clone()));
            daemon::serve(&shell.home, &lock, app, matins_config::port()?, greet)
                .await
                .inspect_err(|failure| tracing::error!("cannot run: {failure}"))?;
            return handover::succeed_if_asked(&shell.home);
        }
        Holder::Us(lock) => (launch(&shell.home, lock).await?, "is running"),
    };
    shell.output.show(&address, |address| {
        format!("Matins {news} on port {}. `matins open` shows the dashboard.", address.port)
    });
    if opens_browser {
        browse(&Client::new(&shell.home, address)?.post::<String>("link", &()).await?);
    }
    Ok(())
}

async fn launch(home: &Home, lock: Lock) -> Result<Address> {
    handover::migrate(home, &lock)?;
    drop(lock);
    // As the service's, it is restarted after a crash and has the variables of its unit.
    if Service::of(home).is_ok_and(|service| service.can_stand_in() && service.start_anew()) {
        return until("start", || Ok(lock::published(home))).await;
    }
    detach(home, None).await
}

/// Without a port, on the usual one.
pub async fn detach(home: &Home, port: Option<u16>) -> Result<Address> {
    let mut command = Command::new(std::env::current_exe().or_fix("cannot find this program")?);
    command.args(FOREGROUND).env("MATINS_HOME", home.root());
    command.envs(port.map(|port| ("MATINS_PORT", port.to_string())));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    platform::detach(&mut command);
    let mut child = command.spawn().or_fix("cannot start the daemon")?;
    let outcome = || {
        if let Some(address) = lock::published(home) {
            return Ok(Some(address));
        }
        let Some(mut stderr) =
            child.try_wait().or_fix("the daemon is lost")?.and_then(|_| child.stderr.take())
        else {
            return Ok(None);
        };
        let mut complaint = String::new();
        let _ = stderr.read_to_string(&mut complaint);
        Err(Failure::fix(complaint.rsplit("error: ").next().unwrap_or_default().trim_end()))
    };
    until("start", outcome).await
}

pub async fn until<T>(verb: &str, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(value) = probe()? {
            return Ok(value);
        }
        tokio::time::sleep(GLANCE).await;
    }
    Err(Failure::wait(format_args!("the daemon did not {verb} in time"))
        .with_fix("`matins logs` may say why."))
}

/// Takes the lock, after stopping the daemon if one runs.
pub async fn vacate(home: &Home) -> Result<Lock> {
    let Some(address) = lock::daemon(home)? else {
        return until("stop", || Lock::try_take(home)).await.map_err(|_| lock::busy());
    };
    let client = Client::new(home, address)?;
    let unheard = |_| {
        Failure::wait("the daemon does not answer").with_fix(format_args!("End process {}.", address.pid))
    };
    tokio::time::timeout(PATIENCE, client.post::<()>("stop", &())).await.map_err(unheard)??;
    until("stop", || Lock::try_take(home)).await
}

/// Says whether it was running.
async fn shut_down(home: &Home) -> Result<bool> {
    match lock::daemon(home)? {
        Some(_) => vacate(home).await.map(|_| true),
        None => Ok(false),
    }
}

pub async fn stop(shell: &Shell) -> Result<()> {
    let was_running = shut_down(&shell.home).await?;
    let news = if was_running { "Matins has stopped." } else { "Matins was not running." };
    shell.output.show(&json!({ "was_running": was_running }), |_| news.to_owned());
    Ok(())
}

pub async fn restart(shell: &Shell, arguments: &StartArgs) -> Result<()> {
    shut_down(&shell.home).await?;
    start(shell, &StartArgs { no_open: true, ..*arguments }).await
}

pub async fn status(shell: &Shell) -> Result<()> {
    if lock::daemon(&shell.home)?.is_some() {
        // An outdated daemon is replaced by this.
        lock::holder(&shell.home).await?;
    }
    let address = lock::daemon(&shell.home)?;
    let problems = shell.reading().await?.as_owner().perform(read::Problems {})?;
    let (pid, port) = address.map(|address| (address.pid, address.port)).unzip();
    let status = json!({ "running": address.is_some(), "pid": pid, "port": port, "home": shell.home.root(), "problems": problems });
    shell.output.show(&status, |_| {
        let running = |Address { pid, port }| format!("Matins is running on port {port}, as process {pid}.");
        let lines = problems.iter().map(|problem| format!("\n{}", problem.line(1000)));
        address.map_or("Matins is not running. `matins start` starts it.".to_owned(), running)
            + &lines.collect::<String>()
    });
    Ok(())
}

pub async fn setup(shell: &Shell, only_print: bool) -> Result<()> {
    if let Holder::Us(lock) = lock::holder(&shell.home).await? {
        launch(&shell.home, lock).await?;
    }
    sign_in(shell, "&setup=true", only_print).await
}

pub async fn open(shell: &Shell, only_print: bool) -> Result<()> {
    sign_in(shell, "", only_print).await
}

/// `wish` is added to the link's query.
async fn sign_in(shell: &Shell, wish: &str, only_print: bool) -> Result<()> {
    let stopped = || Failure::fix("Matins is not running").with_fix("Run `matins start`.");
    let client = Client::new(&shell.home, lock::daemon(&shell.home)?.ok_or_else(stopped)?)?;
    let link = client.post::<String>("link", &()).await? + wish;
    let code = link.find("/login").map_or("", |start| link.split_at(start).1);
    let tunnels: Vec<String> =
        shell.config.settings.dashboard_origins.iter().map(|origin| format!("{origin}{code}")).collect();
    shell.output.show(&json!({ "url": link, "tunnels": tunnels }), |_| link.clone());
    tunnels.iter().filter(|_| !shell.output.json).for_each(|tunnel| output::remark(&format!("or {tunnel}")));
    if !only_print && std::io::stdout().is_terminal() {
        browse(&link);
    }
    Ok(())
}

pub fn browse(link: &str) {
    if open::that_detached(link).is_err() {
        output::remark(&format!("Open this link in a browser. It works once.\n{link}"));
    }
}
