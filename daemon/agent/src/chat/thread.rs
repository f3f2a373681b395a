//! Which session carries the conversation. It goes on while its prefix holds and it stays small;
//! otherwise a linked one starts from a recap.

use jiff::{SignedDuration, Timestamp};
use matins_actions::Tally;
use matins_config::Work;
use matins_domain::{Completion, Image, Label, Result, Turn, kind};
use matins_store::Entry;
use serde::{Deserialize, Serialize};

use super::{photos, recap, skills};
use crate::model::Model;
use crate::process::CHAT;
use crate::session::Session;

/// After this long no provider has it cached, and old tool results are only a cost.
const STALE: SignedDuration = SignedDuration::from_hours(2);
const LARGEST_TRANSCRIPT: usize = 40_000;

/// How the last turn left things.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Left {
    session: Option<i64>,
    connection: String,
    turns: usize,
    at: Timestamp,
    /// The first and the last entry of the conversation, as the session knows it.
    first_entry: i64,
    last_entry: i64,
    label: Label,
    skills: Vec<String>,
    /// The server has refused the photos up to this entry.
    refused_until: i64,
}

fn state(model: &Model) -> String {
    model.scene.side().map_or_else(|| model.scene.key(CHAT.name), |side| format!("{} {side}", CHAT.name))
}

pub(super) struct Thread {
    pub entries: Vec<Entry>,
    /// Those that its sessions are shown.
    pub photos: Vec<Image>,
    left: Left,
}

impl Thread {
    pub fn load(model: &Model, entries: Vec<Entry>) -> Result<Self> {
        let mut left: Left = model.scene.records.routine_state(&state(model))?;
        let is_current = model.scene.moment.now.duration_since(left.at) < STALE
            && entries.first().is_some_and(|first| first.number == left.first_entry);
        if !is_current {
            left = Left { session: left.session, ..Left::default() };
        }
        // A skill with a route of its own lasts one turn, so that the next begins with the chat's model.
        left.skills.retain(|skill| !model.scene.config.settings.models.has_own(Work::Skill(skill)));
        let invoked = matins_skills::invoked(&model.terms.said).and_then(|name| model.terms.skills.get(name));
        skills::load(&mut left.skills, invoked.iter().map(|skill| skill.name.clone()).collect());
        Ok(Self { photos: photos::in_view(model, &entries, left.refused_until)?, entries, left })
    }

    /// So that later turns do not try them again.
    pub fn give_up_photos(&mut self) {
        self.left.refused_until = self.entries.last().map_or(0, |entry| entry.number);
    }

    pub fn open<'a>(&mut self, model: &'a Model<'a>) -> Result<Session<'a>> {
        let (prefix, notes) = skills::prefix(model, &self.left.skills);
        let Some((number, transcript)) = self.resumable(model, &prefix)? else {
            return self.begin(model, (prefix, notes), Tally::default(), &[]);
        };
        let unseen = self
            .entries
            .iter()
            .filter(|entry| entry.number > self.left.last_entry && entry.kind != kind::MODEL);
        let (mut turns, mut label) = recap::turns(model, unseen.collect(), &[], &[]);
        skills::hint(model, &self.left.skills, &mut turns);
        label.absorb(&self.left.label);
        let mut session = model.resume(number, transcript, Tally::having_seen(label.into()));
        session.append(turns).map(|()| session)
    }

    fn resumable(&self, model: &Model, prefix: &Completion) -> Result<Option<(i64, Completion)>> {
        let Left { session, connection, turns, label, .. } = &self.left;
        let Some(session) =
            session.filter(|_| *connection == model.serving().connection && model.may_see(label))
        else {
            return Ok(None);
        };
        let holds = |transcript: &Completion| {
            let text = serde_json::json!(transcript.turns).to_string();
            let has_ended_well = matches!(transcript.turns.last(), Some(Turn::Assistant(said)) if said.calls.is_empty() && !said.text.is_empty());
            // A transcript keeps no photo, and vendors refuse one whose earlier turns have changed.
            let had_photos = transcript.turns.iter().any(|turn| matches!(turn, Turn::Illustrated(..)));
            (&transcript.model, &transcript.system, &transcript.tools)
                == (&prefix.model, &prefix.system, &prefix.tools)
                && transcript.turns.len() == *turns
                && has_ended_well
                && !had_photos
                && self.photos.is_empty()
                && text.len() < LARGEST_TRANSCRIPT
                && model.terms.masks.apply(&text) == text
        };
        Ok(model.scene.records.transcript(session)?.filter(holds).map(|transcript| (session, transcript)))
    }

    /// A new session in mid-turn, with the skills that are loaded by now.
    pub fn take_over<'a>(
        &mut self,
        model: &'a Model<'a>,
        tally: Tally,
        steps: &[String],
    ) -> Result<Session<'a>> {
        self.begin(model, skills::prefix(model, &self.left.skills), tally, steps)
    }

    fn begin<'a>(
        &mut self,
        model: &'a Model<'a>,
        (prefix, notes): (Completion, Label),
        mut tally: Tally,
        steps: &[String],
    ) -> Result<Session<'a>> {
        let (mut turns, recapped) = recap::turns(model, self.entries.iter().collect(), steps, &self.photos);
        skills::hint(model, &self.left.skills, &mut turns);
        tally.seen.label = [&tally.seen.label, &notes, &recapped].into_iter().collect();
        let parent = tally.seen.session.or(self.left.session);
        model.begin(Completion { turns, ..prefix }, tally, parent)
    }

    /// Says whether any was not loaded yet.
    pub fn load_skills(&mut self, wanted: Vec<String>) -> bool {
        skills::load(&mut self.left.skills, wanted)
    }

    pub fn keep(self, model: &Model, session: &Session) -> Result<()> {
        let number = |entry: Option<&Entry>| entry.map_or(0, |entry| entry.number);
        let left = Left {
            session: Some(session.mandate.session),
            connection: model.serving().connection.clone(),
            turns: session.request.turns.len(),
            at: model.scene.moment.now,
            first_entry: number(self.entries.first()),
            last_entry: self.entries.iter().map(|entry| entry.number).max().unwrap_or(0),
            label: session.mandate.label(),
            ..self.left
        };
        model.scene.records.keep_routine_state(&state(model), &left)
    }
}
