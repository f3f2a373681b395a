//! Actions that reach beyond this machine.

mod events;
mod mail;
mod slack;
pub(crate) mod tidying;
mod web;

pub use events::{EventCancel, EventCreate, EventMove, InviteAnswer};
pub(crate) use events::{Target, in_words, take_back};
use mail::message_id;
pub(crate) use mail::one_or_more;
pub use mail::{Letter, MailDraft, MailSend, bare_address};
use matins_domain::{Failure, Mode, Operation, Port, Receipt, Result, Source};
pub use slack::SlackReply;
pub use web::{WebFetch, WebSearch};

use crate::App;
use crate::gate::Cleared;

pub(crate) fn apply(app: &App, connection: &str, operation: &Operation) -> Result<Receipt> {
    with_source(app, connection, async |source| source.apply(operation).await)
}

impl Cleared<'_> {
    /// The confirmation, which is `done` unless nobody knows, and the operation that takes it back.
    pub(crate) fn read_receipt(&self, receipt: Receipt, done: String) -> Result<(String, Option<Operation>)> {
        Ok(match receipt {
            Receipt::Done { remark, inverse } => {
                (remark.into_iter().fold(done, |done, remark| format!("{done}\n{remark}")), inverse)
            }
            Receipt::Unknown(failure) => {
                self.doubt_outcome();
                (format!("{} ({failure})", self.app.scene()?.phrases.get("outcome_unknown")), None)
            }
        })
    }
}

/// An undo that may have happened is not offered again.
pub(crate) fn undone(receipt: Receipt) -> Result<()> {
    match receipt {
        Receipt::Done { .. } => Ok(()),
        Receipt::Unknown(failure) => {
            Err(Failure::rephrase(format_args!("it is not known whether that was undone: {failure}")))
        }
    }
}

/// Takes in what has just been written, whether or not a daemon runs.
pub fn refresh(app: &App, connection: &str) -> Result<()> {
    const PATIENCE: std::time::Duration = std::time::Duration::from_secs(30);
    with_source(app, connection, async |source| {
        let sync = async {
            let _turn = app.turn_to_sync(connection).await;
            let mut sink = app.sink(connection)?;
            let synced = source.sync(&mut sink).await?;
            sink.finish(synced)
        };
        let late = |_| Failure::wait(format_args!("\"{connection}\" is still syncing"));
        tokio::time::timeout(PATIENCE, sync).await.map_err(late)?
    })
}

/// On an instance of its own, so that it never waits for a sync.
pub(crate) fn with_source<T: Send>(
    app: &App,
    connection: &str,
    work: impl AsyncFnOnce(&mut dyn Source) -> Result<T> + Send,
) -> Result<T> {
    let config = app.config.current();
    let known = config.connection(Mode::owner_of_shelf(connection).unwrap_or(connection))?;
    wait_for(async || match app.wiring.open(&known.connection)? {
        Port::Source(mut source) => work(&mut *source).await,
        _ => Err(Failure::fix(format_args!("the connection \"{connection}\" is not a source"))),
    })
}

/// Actions are plain functions, called from inside a runtime or outside any, so this gets its own.
pub(crate) fn wait_for<T: Send>(work: impl AsyncFnOnce() -> Result<T> + Send) -> Result<T> {
    let run = || crate::block_on(work()).flatten();
    std::thread::scope(|scope| scope.spawn(run).join())
        .unwrap_or_else(|_| Err(Failure::fix("the action crashed")))
}
