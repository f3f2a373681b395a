//! Has reminders mirrored as alarms as soon as they change, since the lid may close at any moment.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use matins_attention::Scene;
use matins_domain::{About, Explain, Message, Result, days, kind, shifted};
use matins_store::Outgoing;

use crate::Dispatcher;

const JOB: &str = "alarms";
/// A reminder that is this late was slept through.
const MISSED: SignedDuration = SignedDuration::from_mins(30);

impl Dispatcher {
    /// Says when to come back. It writes beside the dispatcher's loop, so nothing waits for a calendar.
    pub(crate) async fn mirror_alarms(self: &Arc<Self>) -> Result<Option<Timestamp>> {
        let due = self.app.alarms_due()?;
        if due.is_none_or(|due| due > self.app.clock.now()) || !self.running().insert(JOB.to_owned()) {
            return Ok(due);
        }
        let (dispatcher, app) = (self.clone(), self.app.clone());
        let work = async move {
            let outcome = tokio::task::spawn_blocking(move || app.mirror_alarms()).await;
            if let Err(failure) = outcome.or_fix("the mirror crashed").flatten() {
                tracing::error!("cannot mirror alarms: {failure}");
                // Nothing on record says when to try again, so it would be at once.
                tokio::time::sleep(std::time::Duration::from_mins(1)).await;
            }
            dispatcher.running().remove(JOB);
            dispatcher.app.stirred.notify_one();
        };
        if self.app.is_replay() {
            work.await
        } else {
            drop(tokio::spawn(work))
        }
        self.app.alarms_due()
    }

    /// For a reminder that is being sent. The offer leaves in one message with it.
    pub(crate) fn offer_alarms_if_missed(&self, scene: &Scene, due: Timestamp) -> Result<()> {
        let now = scene.moment.now;
        let offer = if now.duration_since(due) > MISSED { self.app.offer_alarms(scene)? } else { None };
        let Some(message) = offer.map(|text| Message::new(kind::NOTICE, JOB, text)) else { return Ok(()) };
        scene.records.enqueue(&Outgoing::new(message, About::default(), now, shifted(now, days(1))))
    }
}
