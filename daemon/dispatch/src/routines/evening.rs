//! The evening's message: tomorrow, and what the daily cap has held back so far. No model is involved.

use jiff::civil::Time;
use matins_attention::review::Cadence;
use matins_attention::{BuiltIn, Preview, Scene};
use matins_domain::{Message, Result, kind};
use matins_store::Outgoing;

use crate::Dispatcher;
use crate::schedule::{Job, Routine, Schedule};
use crate::wording::paragraphs;

impl Schedule<'_> {
    /// Today's, at the evening review's time, or with the digest if that time is no good for a message.
    pub fn preview(&self) -> Result<Option<Job>> {
        let Self(scene) = self;
        let (settings, today) = (&scene.config.settings, scene.moment.today());
        let is_fit = |time: Time| time.hour() >= 12 && !settings.quiet_hours.contains(time);
        let due = match settings.evening_time {
            Some(time) if is_fit(time) => scene.moment.at(today, time),
            Some(_) => self.digest().due,
            None => return Ok(None),
        };
        let is_left_out = scene.is_left_out(BuiltIn::Review(Cadence::Evening).name(), today, due)?;
        Ok((!is_left_out).then(|| Job { key: format!("preview {today}"), routine: Routine::Preview, due }))
    }
}

impl Dispatcher {
    pub(crate) fn preview(&self, occasion: &str) -> Result<()> {
        self.app
            .scenes(kind::REVIEW, false)?
            .iter()
            .try_for_each(|part| self.preview_for(part, &part.key(occasion)))
    }

    fn preview_for(&self, scene: &Scene, occasion: &str) -> Result<()> {
        let now = scene.moment.now;
        // After a crash, what has been held back since must not join a message that is queued already.
        let is_queued =
            scene.records.track_message(&Message::new(kind::REVIEW, occasion, String::new()).id)?.is_some();
        if is_queued || scene.is_quiet_at(now) {
            return Ok(());
        }
        let Some(Preview { mut text, mut about, .. }) = self.tomorrow(scene)? else {
            // By the digest's own time, the laptop may be shut or the channel silent.
            return self.digest_for(scene, occasion);
        };
        let (held, digest, about_held) = self.held_back(scene)?;
        crate::numbering::append(&mut text, &mut about, digest, about_held);
        let message = Message::new(kind::REVIEW, occasion, text);
        // From midnight on, "tomorrow" would be wrong.
        scene.records.merge_messages(
            &held,
            &scene.addressed(Outgoing::new(message, about, now, scene.moment.day(1))),
            now,
        )
    }

    pub(crate) fn tomorrow(&self, scene: &Scene) -> Result<Option<Preview>> {
        let Some(preview) = scene.preview(&self.app.brief(scene)?)? else { return Ok(None) };
        let offer = if preview.has_early_reminder { self.app.offer_alarms(scene)? } else { None };
        Ok(Some(Preview { text: paragraphs(&[preview.text, offer.unwrap_or_default()]), ..preview }))
    }
}
