//! Says once that the zone has changed.

use matins_attention::KnownZone;
use matins_domain::{About, Message, Result, days, kind, shifted};
use matins_store::Outgoing;

use crate::Dispatcher;

const KNOWN: &str = "known zone";

impl Dispatcher {
    pub(crate) fn tell_of_zone(&self) -> Result<()> {
        let scene = self.app.scene()?;
        let (now, known): (_, Option<KnownZone>) = (scene.moment.now, scene.records.routine_state(KNOWN)?);
        let (change, current) = scene.changed_zone(known.as_ref())?;
        if let Some(text) = change.filter(|_| self.has_channel(&scene)) {
            // It is worded when it can go, since the zone may change again in the night.
            if scene.is_quiet_at(now) || scene.records.paused_until(now)?.is_some() {
                return Ok(());
            }
            let message = Message::new(kind::NOTICE, &format!("{known:?}"), text);
            scene.records.enqueue(&Outgoing::new(message, About::default(), now, shifted(now, days(1))))?;
        }
        scene.records.keep_routine_state(KNOWN, &current)
    }
}
