//! Where a command's writes go: to the daemon if one runs, else to this process under the lock.

use std::sync::Arc;

use matins_actions::Action;
use matins_config::Home;
use matins_dispatch::{Dispatcher, Event, Exec};
use matins_domain::{Explain, Failure, HookEvent, Result, Secret};
use matins_net::http;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::lock::{self, Address, Holder, Lock};
use crate::server::orders::Order;
use crate::{token, wiring};

/// A first sync may take hours.
const TIMEOUT: std::time::Duration = std::time::Duration::from_secs(48 * 3600);

const UNREADABLE: &str = "the daemon's answer is unreadable";

pub enum Executor {
    Here { dispatcher: Arc<Dispatcher>, _hold: Hold },
    Daemon(Client),
}

pub struct Hold {
    lock: Option<Lock>,
    dispatcher: Arc<Dispatcher>,
}

impl Drop for Hold {
    /// Hooks are fired once the home is free, since they may call Matins. What such a call sets off is
    /// left to whoever fired its hook.
    fn drop(&mut self) {
        self.dispatcher.notice_loops();
        self.lock = None;
        let has_events = self.dispatcher.app.records.next_firings().is_ok_and(|waiting| !waiting.is_empty());
        if has_events && std::env::var_os(HookEvent::VARIABLE).is_none() {
            std::thread::scope(|scope| {
                drop(scope.spawn(|| matins_actions::block_on(self.dispatcher.fire_hooks())))
            });
        }
    }
}

impl Executor {
    pub async fn find(home: &Home) -> Result<Self> {
        Ok(match lock::holder(home).await? {
            Holder::Us(lock) => {
                let dispatcher = Arc::new(Dispatcher::new(wiring::executing(home, &lock)?));
                Self::Here { _hold: Hold { lock: Some(lock), dispatcher: dispatcher.clone() }, dispatcher }
            }
            Holder::Daemon(address) => Self::Daemon(Client::new(home, address)?),
        })
    }

    pub async fn perform<A: Action<Output: DeserializeOwned>>(&self, action: A) -> Result<A::Output> {
        match self {
            Self::Here { dispatcher, .. } => {
                dispatcher.app.as_owner().perform(action).inspect(|_| mirror_alarms(dispatcher))
            }
            Self::Daemon(client) => client.post(&format!("actions/{}", A::NAME), &action).await,
        }
    }

    /// Takes in the owner's edits, if no daemon has followed them.
    pub fn notice_memory(&self) {
        if let Self::Here { dispatcher, .. } = self
            && let Err(failure) = dispatcher.app.notice_memory()
        {
            tracing::warn!("cannot index memory: {failure}");
        }
    }

    /// The turn stops when `stop` returns. From a daemon, no further event comes then.
    pub async fn exec(
        &self,
        exec: Exec,
        on_event: &(dyn Fn(Event) + Send + Sync),
        stop: impl Future<Output = ()>,
    ) -> Result<()> {
        match self {
            Self::Here { dispatcher, .. } => {
                self.notice_memory();
                let said = exec.text.trim_start_matches([' ', '/', '!']).to_lowercase();
                let starters = ["approve", "deny", "task steer", "task resume"];
                let may_start_one =
                    !exec.read_only && starters.iter().any(|command| said.starts_with(command));
                let side = dispatcher.exec(exec, on_event, stop).await;
                mirror_alarms(dispatcher);
                let afterwards = async {
                    dispatcher.tidy_conversation(side).await;
                    // The turn may have approved either.
                    dispatcher.finish_rebuilds().await?;
                    if may_start_one { dispatcher.finish_tasks(false).await } else { Ok(()) }
                };
                tokio::select! {
                    outcome = afterwards => outcome,
                    _ = tokio::signal::ctrl_c() => Ok(()),
                }
            }
            Self::Daemon(client) => tokio::select! {
                outcome = client.exec(&exec, on_event) => outcome,
                () = stop => Ok(()),
            },
        }
    }

    pub async fn order<O: Order>(&self, order: O) -> Result<O::Output> {
        match self {
            Self::Here { dispatcher, .. } => {
                order.carry_out(dispatcher.clone()).await.inspect(|_| mirror_alarms(dispatcher))
            }
            Self::Daemon(client) => client.post(O::NAME, &order).await,
        }
    }
}

/// No daemon is there to follow a change to the reminders.
fn mirror_alarms(dispatcher: &Dispatcher) {
    if let Err(failure) = dispatcher.app.mirror_alarms() {
        tracing::warn!("cannot mirror alarms: {failure}");
    }
}

pub struct Client {
    pub address: Address,
    token: Secret,
}

impl Client {
    pub fn new(home: &Home, address: Address) -> Result<Self> {
        Ok(Self { address, token: token::of(home)? })
    }

    pub async fn post<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> Result<T> {
        self.send(route, body).await?.json().await.or_fix(UNREADABLE)
    }

    async fn exec(&self, exec: &Exec, on_event: &(dyn Fn(Event) + Send + Sync)) -> Result<()> {
        let (mut response, mut unread) = (self.send("exec", exec).await?, Vec::new());
        while let Some(chunk) = response.chunk().await.or_wait("the daemon broke off")? {
            unread.extend(chunk);
            while let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
                on_event(serde_json::from_slice(unread.drain(..=end).as_slice()).or_fix(UNREADABLE)?);
            }
        }
        Ok(())
    }

    async fn send(&self, route: &str, body: &impl Serialize) -> Result<reqwest::Response> {
        let url = format!("http://127.0.0.1:{}/api/{route}", self.address.port);
        let request =
            http::pinned_client()?.post(url).bearer_auth(self.token.expose()).json(body).timeout(TIMEOUT);
        let response = http::send(request).await.or_wait("the daemon does not answer")?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let refused =
            || Failure::fix(format_args!("the daemon answered {status}")).with_fix("Run `matins restart`.");
        Err(response.json().await.unwrap_or_else(|_| refused()))
    }
}
