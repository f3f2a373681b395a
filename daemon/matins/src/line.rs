//! The way from the terminal chat and from an editor to the executor.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use matins_actions::sides::BeginConversation;
use matins_actions::{App, block_on};
use matins_dispatch::{Event, Exec, Finished, Line};
use matins_domain::{Failure, Result};
use tokio::sync::{Mutex, oneshot};

use crate::executor::Executor;

/// For turns that are being stopped.
const FAREWELL: Duration = Duration::from_secs(2);

pub struct OpenLine {
    app: App,
    /// Held only while a message is in work, so that the daemon and other commands can have the home between.
    executor: Mutex<Weak<Executor>>,
}

impl OpenLine {
    pub fn new(app: App) -> Arc<Self> {
        Arc::new(Self { app, executor: Mutex::default() })
    }

    async fn executor(&self) -> Result<Arc<Executor>> {
        let mut shared = self.executor.lock().await;
        let executor = match shared.upgrade().filter(|it| matches!(**it, Executor::Here { .. })) {
            Some(executor) => executor,
            None => Arc::new(Executor::find(&self.app.home).await?),
        };
        *shared = Arc::downgrade(&executor);
        Ok(executor)
    }

    /// Gives what runs in this process a moment to record how far it has come.
    pub async fn close(&self) {
        let idle = async {
            while self.executor.lock().await.strong_count() > 0 {
                tokio::time::sleep(crate::lock::GLANCE).await;
            }
        };
        let _ = tokio::time::timeout(FAREWELL, idle).await;
    }
}

impl Line for OpenLine {
    fn app(&self) -> &App {
        &self.app
    }

    fn say(self: Arc<Self>, exec: Exec, on_event: Box<dyn Fn(Event) + Send + Sync>) -> oneshot::Sender<()> {
        let (stopper, stopped) = oneshot::channel();
        std::thread::spawn(move || {
            let has_ended = AtomicBool::new(false);
            let pass_on = |event: Event| {
                has_ended.fetch_or(matches!(event, Event::Result(_)), Ordering::Relaxed);
                on_event(event);
            };
            let turn =
                async { self.executor().await?.exec(exec, &pass_on, async { drop(stopped.await) }).await };
            let failure = block_on(turn).flatten().err();
            if !has_ended.load(Ordering::Relaxed) {
                on_event(Finished { failure, ..Finished::default() }.into());
            }
        });
        stopper
    }

    fn begin_conversation(&self, from: Option<String>) -> Result<String> {
        let begin = || block_on(async { self.executor().await?.perform(BeginConversation { from }).await });
        let begun = std::thread::scope(|scope| scope.spawn(begin).join());
        Ok(begun.map_err(|_| Failure::fix("the action crashed"))???.name)
    }
}
