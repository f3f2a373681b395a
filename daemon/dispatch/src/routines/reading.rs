//! The weekly suggestion: an old highlight by code, and a new book by a model if the owner has read on.

use jiff::SignedDuration;
use matins_actions::imports::Bookshelf;
use matins_attention::review::Cadence;
use matins_domain::{About, Failure, Id, Message, Result, days, kind, shifted};
use matins_store::Outgoing;
use serde::{Deserialize, Serialize};

use super::PATIENCE;
use crate::Dispatcher;
use crate::schedule::{Job, Routine, Schedule};
use crate::wording::paragraphs;

pub(crate) const READING: &str = "reading";
const WORTH_MAKING_UP: SignedDuration = days(2);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct State {
    /// The version of the shelf that a model last saw.
    seen: Option<Id>,
    /// The hash of the highlight that was sent last. They come in the order of their hashes.
    quoted: Option<Id>,
}

impl Schedule<'_> {
    /// On the last day of the owner's week.
    pub fn reading(&self) -> Vec<Job> {
        let Self(scene) = self;
        let Some(time) = scene.config.settings.reading_time else { return Vec::new() };
        let week = scene.period(Cadence::Weekly, scene.moment.today());
        let jobs = [scene.period_before(week).last, week.last].map(|day| Job {
            key: format!("{READING} {day}"),
            routine: Routine::Reading,
            due: scene.moment.at(day, time),
        });
        jobs.into_iter().filter(|job| shifted(job.due, WORTH_MAKING_UP) > scene.moment.now).collect()
    }
}

impl Dispatcher {
    pub(crate) async fn suggest_reading(&self, occasion: &str, asked: bool) -> Result<()> {
        let Some(shelf) = self.app.bookshelf()? else {
            let none =
                Failure::fix("there is no book in memory yet").with_fix("Run `matins import kindle PATH`.");
            return if asked { Err(none) } else { Ok(()) };
        };
        let scenes = self.app.scenes(kind::ROUTINE, asked)?;
        let Some(scene) = scenes.iter().find(|scene| scene.covers(&Bookshelf::label())) else {
            return Ok(());
        };
        let mut state: State = scene.records.routine_state(READING)?;
        let (mut parts, mut about) = (Vec::new(), About::from(Bookshelf::label()));

        if let Some(agent) = self.agent.as_ref().filter(|_| state.seen != Some(shelf.version))
            && let Some((book, seen)) = agent.suggest_book(scene, &shelf, PATIENCE).await
        {
            state.seen = Some(shelf.version);
            if !book.is_empty() {
                about.absorb(&seen);
                self.app.keep_suggestion(&book, &about.label)?;
                parts.push(scene.phrases.say("reading_next", &[("text", &book)]));
            }
        }
        let hashed = shelf.highlights.iter().map(|text| (Id::of(&[text]), text));
        if let Some((hash, text)) = hashed.min_by_key(|(hash, _)| (Some(*hash) <= state.quoted, *hash)) {
            state.quoted = Some(hash);
            parts.push(scene.phrases.say("reading_again", &[("text", text)]));
        }
        if !parts.is_empty() {
            let (message, now) =
                (Message::new(kind::ROUTINE, occasion, paragraphs(&parts)), scene.moment.now);
            let outgoing =
                Outgoing { asked, ..Outgoing::new(message, about, now, shifted(now, WORTH_MAKING_UP)) };
            scene.records.enqueue(&scene.addressed(outgoing))?;
        }
        scene.records.keep_routine_state(READING, &state)
    }
}
