//! Notices new loops, and gives each hook its events in order.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use matins_domain::{Failure, HookEvent, Id, Port, Result, days, shifted};
use matins_store::Firing;
use serde_json::json;

use crate::Dispatcher;

const KNOWN_LOOPS: &str = "loops known to hooks";
const FIRST_RETRY: SignedDuration = SignedDuration::from_secs(5);
const MOST_DOUBLINGS: u32 = 8;

impl Dispatcher {
    pub(crate) async fn keep_firing_hooks(&self) {
        loop {
            self.notice_loops();
            let next = self.fire_hooks().await.map(|next| next.duration_since(self.app.clock.now()));
            let nap = next.map_or(Duration::MAX, |nap| nap.try_into().unwrap_or_default());
            let _ = tokio::time::timeout(nap, self.app.hooks_due.notified()).await;
        }
    }

    /// Says when an event that has failed is to be tried again.
    pub async fn fire_hooks(&self) -> Option<Timestamp> {
        let outcome = async {
            loop {
                let (now, firings) = (self.app.clock.now(), self.app.records.next_firings()?);
                let due: Vec<_> =
                    firings.iter().filter(|it| it.next_try <= now).map(|it| self.fire(it)).collect();
                if due.is_empty() {
                    return Ok(firings.iter().map(|firing| firing.next_try).min());
                }
                futures_util::future::try_join_all(due).await?;
            }
        };
        outcome.await.inspect_err(|failure: &Failure| tracing::error!("cannot fire hooks: {failure}")).ok()?
    }

    async fn fire(&self, Firing { number, hook, at, event, attempts, .. }: &Firing) -> Result<()> {
        let (app, config) = (&self.app, self.app.config.current());
        let is_fresh = app.clock.now().duration_since(*at) < days(1);
        let Some(known) = config.connection(hook).ok().filter(|known| is_fresh && known.connection.is_on())
        else {
            return app.records.drop_firing(*number);
        };
        let opened = app.wiring.open(&known.connection).and_then(|port| match port {
            Port::Hook(hook) => Ok(hook),
            _ => Err(Failure::fix("it is not a hook")),
        });
        let outcome = async { opened?.fire(event).await }.await;
        app.note_outcome(hook, &outcome);
        if outcome.is_ok() {
            return app.records.drop_firing(*number);
        }
        app.stirred.notify_one();
        let pause = FIRST_RETRY * 2_i32.pow(MOST_DOUBLINGS.min(*attempts));
        app.records.put_off_firing(*number, shifted(app.clock.now(), pause))
    }

    /// Loops are not stored, so a new one is one that was not there at the last look. Those that are
    /// open when the first hook is connected are no news.
    pub fn notice_loops(&self) {
        self.compare_loops()
            .unwrap_or_else(|failure| tracing::error!("cannot look for new loops: {failure}"));
    }

    fn compare_loops(&self) -> Result<()> {
        let app = &self.app;
        let known: Option<BTreeSet<Id>> = app.records.routine_state(KNOWN_LOOPS)?;
        let is_wanted = !app.hooks_on(HookEvent::LoopOpened).is_empty();
        let loops = is_wanted.then(|| app.loops(&app.scene()?)).transpose()?;
        for new in
            loops.iter().flatten().filter(|it| known.as_ref().is_some_and(|known| !known.contains(&it.id)))
        {
            let details = json!({ "loop": new.id, "kind": new.kind, "title": new.title, "text": new.line, "sources": new.sources });
            app.tell_hooks(HookEvent::LoopOpened, &new.label(), details);
        }
        let open = loops.map(|loops| loops.iter().map(|open| open.id).collect());
        if open == known { Ok(()) } else { app.records.keep_routine_state(KNOWN_LOOPS, &open) }
    }
}
