//! Starts a server when it is needed, again after it has failed, and never twice at once.

use std::collections::BTreeMap;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use matins_domain::{Called, Failure, ForeignTool, Remedy, Result, ToolOutput, ToolServer};
use rmcp::ServiceError;
use rmcp::model::{CallToolRequestParams, CallToolResponse, ErrorCode};
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::running::Running;
use super::settings::Launch;
use super::{complaint, content};

const MOST_PAGES: usize = 100;
/// A server that has answered within this time is taken to be still there.
const FRESH: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Failures further apart than this are not a run.
const MEMORY: Duration = Duration::from_secs(600);
/// So many in a row will not pass by themselves.
const LASTING: u32 = 3;

#[derive(Clone)]
pub struct Client {
    launch: Arc<Launch>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    running: Option<Arc<Running>>,
    listed_at: Option<Instant>,
    setback: Option<Setback>,
}

struct Setback {
    failure: Failure,
    at: Instant,
    in_a_row: u32,
}

fn pool() -> MutexGuard<'static, BTreeMap<String, Client>> {
    static POOL: std::sync::Mutex<BTreeMap<String, Client>> = std::sync::Mutex::new(BTreeMap::new());
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Client {
    pub(super) fn alone(launch: Launch) -> Self {
        Self { launch: Arc::new(launch), state: Arc::default() }
    }

    /// A changed setting or secret makes a new one, and the old server stops.
    pub(super) fn shared(name: &str, launch: Launch) -> Self {
        let mut pool = pool();
        let known = pool.get(name).filter(|known| *known.launch == launch).cloned();
        let client = known.unwrap_or_else(|| Self::alone(launch));
        pool.insert(name.to_owned(), client.clone());
        client
    }

    pub(super) fn forget(name: &str) {
        pool().remove(name);
    }

    /// The next start waits for nothing.
    pub(super) async fn forgive(&self) {
        self.state.lock().await.setback = None;
    }

    /// And whether it was running before.
    async fn running(&self) -> Result<(Arc<Running>, bool)> {
        let mut state = self.state.lock().await;
        if let Some(running) = state.running.clone().filter(|running| !running.peer.is_transport_closed()) {
            running.note_use();
            return Ok((running, true));
        }
        state.running = None;
        state.setback.iter().try_for_each(Setback::has_passed)?;
        let slot = Arc::downgrade(&self.state);
        let when_idle = move || {
            let Some(slot) = slot.upgrade() else { return };
            // Whoever holds the lock, or the server, is using it.
            if let Ok(mut state) = slot.try_lock() {
                state.running.take_if(|running| Arc::strong_count(running) == 1);
            }
        };
        match Running::start(self.launch.clone(), when_idle).await {
            Ok(running) => Ok((state.running.insert(Arc::new(running)).clone(), false)),
            Err(failure) => Err(state.suffer(failure)),
        }
    }

    /// Stops a run that is of no more use, such as one that hangs.
    async fn retire(&self, running: &Arc<Running>) {
        self.state.lock().await.running.take_if(|current| Arc::ptr_eq(current, running));
    }

    async fn give_up(&self, running: &Arc<Running>, error: Option<ServiceError>) -> Failure {
        let late = || {
            Failure::wait(format_args!("the server did not answer in {} s", self.launch.timeout.as_secs()))
        };
        let failure = error.as_ref().map_or_else(late, complaint::in_use);
        let has_died =
            running.peer.is_transport_closed() || matches!(error, Some(ServiceError::TransportClosed));
        let noise = if has_died { running.last_words().await } else { String::new() };
        self.retire(running).await;
        self.state.lock().await.suffer(complaint::quoting(&self.launch, failure, &noise))
    }
}

#[async_trait]
impl ToolServer for Client {
    async fn tools(&self) -> Result<Vec<ForeignTool>> {
        let mut may_ask_again = true;
        loop {
            let (running, is_old) = self.running().await?;
            let listed =
                timeout(self.launch.timeout, running.peer.list_all_tools_with_max_pages(MOST_PAGES)).await;
            match listed {
                Ok(Ok(listed)) => {
                    self.state.lock().await.listed_at = Some(Instant::now());
                    return content::tools(listed.items);
                }
                Ok(Err(ServiceError::McpError(error))) if error.code == ErrorCode::METHOD_NOT_FOUND => {
                    return Ok(Vec::new());
                }
                // It may have been restarted, and forgotten the session.
                Ok(Err(_)) if is_old && std::mem::take(&mut may_ask_again) => self.retire(&running).await,
                failed => return Err(self.give_up(&running, failed.ok().and_then(Result::err)).await),
            }
        }
    }

    async fn call(&self, tool: &str, arguments: &Value) -> Result<Called> {
        let arguments = match arguments {
            Value::Null => serde_json::Map::new(),
            other => other
                .as_object()
                .cloned()
                .ok_or_else(|| Failure::rephrase("the arguments are not an object"))?,
        };
        // A list can be asked for twice and a call cannot, so the list finds out that a session is dead.
        if self.state.lock().await.listed_at.is_none_or(|at| at.elapsed() > FRESH) {
            self.tools().await?;
        }
        let (running, _) = self.running().await?;
        let call = running
            .peer
            .call_tool_once(CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments));
        let refusal = |text: &str| ToolOutput {
            text: self.launch.without_secrets(text),
            structured: None,
            is_error: true,
        };
        let output = match timeout(self.launch.timeout, call).await {
            Ok(Ok(CallToolResponse::Complete(result))) => content::output(&self.launch, result),
            Ok(Ok(CallToolResponse::InputRequired(_))) => {
                refusal("it has a question, and Matins passes none on")
            }
            Ok(Ok(_)) => {
                return Ok(Called::Unknown(Failure::fix("the server goes on with it in the background")));
            }
            Ok(Err(ServiceError::McpError(error))) => refusal(&error.message),
            Ok(Err(error)) if complaint::was_turned_away(&error) => {
                return Err(self.give_up(&running, Some(error)).await);
            }
            failed => {
                return Ok(Called::Unknown(self.give_up(&running, failed.ok().and_then(Result::err)).await));
            }
        };
        running.note_use();
        self.forgive().await;
        Ok(Called::Answered(output))
    }
}

impl State {
    fn suffer(&mut self, mut failure: Failure) -> Failure {
        let earlier = self.setback.as_ref().filter(|setback| setback.at.elapsed() < MEMORY);
        let in_a_row = earlier.map_or(1, |setback| setback.in_a_row + 1);
        if in_a_row >= LASTING && failure.remedy == Remedy::Wait {
            failure.remedy = Remedy::Fix;
        }
        self.setback = Some(Setback { failure: failure.clone(), at: Instant::now(), in_a_row });
        failure
    }
}

impl Setback {
    /// There is no pause after the first failure, then one of 2 seconds, which doubles.
    fn has_passed(&self) -> Result<()> {
        let seconds = if self.in_a_row == 1 { 0 } else { 2_u64.saturating_pow(self.in_a_row - 1) };
        let pause = Duration::from_secs(seconds).min(LONGEST_PAUSE);
        let Some(left) = pause.checked_sub(self.at.elapsed()).filter(|left| !left.is_zero()) else {
            return Ok(());
        };
        let cause = format!("{} (the next try is in {} s)", self.failure.cause, left.as_secs() + 1);
        Err(Failure { cause, ..self.failure.clone() }.retry_after(left))
    }
}
