//! Keeps one source in sync, on a thread of its own.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use matins_actions::App;
use matins_domain::{Connection, DELEGATED, Explain, Failure, Port, Remedy, Result, Source};
use tokio::sync::{mpsc, oneshot, watch};

use crate::attachments::Lane;

const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(300);
/// Providers lock an account that keeps trying a wrong password.
const SIGN_IN_RETRY: Duration = Duration::from_secs(1800);
/// A source that says "changed" without end must not spin.
const BREATH: Duration = Duration::from_millis(100);

/// Gets the number of changes that the next whole sync made.
type Ask = oneshot::Sender<Result<usize>>;

/// Dropping it stops the thread.
pub(crate) struct Runner {
    asks: mpsc::UnboundedSender<Ask>,
    pub attachments: Arc<Lane>,
    /// When the latest sync ended.
    pub tried_at: watch::Receiver<Timestamp>,
    _alive: oneshot::Sender<()>,
}

impl Runner {
    /// Unless it `watches`, it syncs only when asked.
    pub fn start(app: Arc<App>, connection: Connection, watches: bool) -> Result<Self> {
        let (asks, asked) = mpsc::unbounded_channel();
        let (alive, dropped) = oneshot::channel();
        let (tried, tried_at) = watch::channel(Timestamp::UNIX_EPOCH);
        let runtime = matins_actions::runtime()?;
        let thread = std::thread::Builder::new().name(connection.kind.clone());
        let attachments = Lane::new(app.clone(), connection.clone());
        let lane = attachments.clone();
        let work = move || async move {
            tokio::select! {
                () = run(&app, &connection, &lane, watches, asked, tried) => {}
                _ = dropped => {}
            }
            lane.stop();
        };
        thread.spawn(move || runtime.block_on(work())).or_wait("cannot start a thread")?;
        Ok(Self { asks, attachments, tried_at, _alive: alive })
    }

    pub fn is_alive(&self) -> bool {
        !self.asks.is_closed()
    }

    pub fn sync(&self) -> impl Future<Output = Result<usize>> + use<> {
        let (ask, answer) = oneshot::channel();
        let _ = self.asks.send(ask);
        async { answer.await.unwrap_or_else(|_| Err(Failure::wait("the sync was cut short"))) }
    }
}

async fn run(
    app: &App,
    connection: &Connection,
    attachments: &Arc<Lane>,
    watches: bool,
    mut asked: mpsc::UnboundedReceiver<Ask>,
    tried: watch::Sender<Timestamp>,
) {
    let mut source = None;
    let mut failures = 0;
    let mut first_ask = if watches { None } else { asked.recv().await };
    loop {
        let asks: Vec<Ask> =
            first_ask.into_iter().chain(std::iter::from_fn(|| asked.try_recv().ok())).collect();
        let is_first = source.is_none();
        let mut outcome = sync(app, connection, &mut source).await;
        if failures == 0 && app.doubts_secret(&connection.name, &outcome) {
            outcome = sync(app, connection, &mut source).await;
        }
        // Before anyone hears of the sync, so that no notice gets ahead of a rule.
        let outcome = outcome.and_then(|changes| app.apply_rules(&connection.name).map(|()| changes));
        app.note_outcome(&connection.name, &outcome);
        tried.send_replace(app.clock.now());
        if outcome != Ok(0) || is_first {
            app.stirred.notify_one();
        }
        asks.into_iter().for_each(|ask| drop(ask.send(outcome.clone())));
        if watches && outcome.is_ok() {
            attachments.follow_sync();
            app.rest();
        }

        failures = if outcome.is_ok() { 0 } else { failures + 1 };
        let next_turn = async {
            match (&outcome, &mut source) {
                (Err(failure), _) => tokio::time::sleep(pause(failure, failures)).await,
                (Ok(_), source) => {
                    tokio::time::sleep(BREATH).await;
                    if let Some(source) = source {
                        source.changed().await;
                    }
                }
            }
        };
        first_ask = tokio::select! {
            () = next_turn, if watches => None,
            Some(ask) = asked.recv() => Some(ask),
            else => return,
        };
    }
}

/// A source that fails is dropped, so that the next try starts clean and reads its secret again.
async fn sync(app: &App, connection: &Connection, kept: &mut Option<Box<dyn Source>>) -> Result<usize> {
    let _turn = app.turn_to_sync(&connection.name).await;
    let (config, began) = (app.config.current(), app.clock.now());
    let is_unchanged = |it: &Connection| (&it.kind, &it.lender) == (&connection.kind, &connection.lender);
    if !config.connection(&connection.name)?.in_force().is_some_and(is_unchanged) {
        return Err(Failure::wait("its settings have just been changed"));
    }
    let mut sink = app.sink(&connection.name)?;
    let mut source =
        match kept.take().map_or_else(|| app.wiring.open(connection), |source| Ok(Port::Source(source)))? {
            Port::Source(source) => source,
            _ => return Err(Failure::fix("it is not a source")),
        };
    let synced = source.sync(&mut sink).await?;
    sink.finish(synced)?;
    if connection.kind == DELEGATED && sink.changes() > 0 {
        app.reopen_records(&connection.name, began)?;
    }
    *kept = Some(source);
    Ok(sink.changes())
}

pub(crate) fn pause(failure: &Failure, failures: u32) -> Duration {
    let backoff = match failure.remedy {
        Remedy::SignIn => SIGN_IN_RETRY,
        _ => (FIRST_RETRY * (1 << (failures - 1).min(10))).min(LONGEST_RETRY),
    };
    backoff.mul_f64(0.75 + fastrand::f64() / 2.0).max(failure.retry_after.unwrap_or_default())
}
