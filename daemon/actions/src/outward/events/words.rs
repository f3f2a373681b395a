//! A plan in words, for its approval and for its confirmation.

use jiff::ToSpan;
use jiff::civil::Date;
use matins_attention::{Meeting, Scene};
use matins_domain::series::{Answer, Extent};
use matins_domain::{EventChange, Label, Result};

use super::plan::{Messenger, Plan};
use super::timing::instants;
use crate::gate::Cleared;

const CLASHES_SHOWN: usize = 3;
const GUESTS_SHOWN: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tense {
    Asked,
    Done,
}

impl Tense {
    fn pick(self, asked: &'static str, done: &'static str) -> &'static str {
        if self == Self::Asked { asked } else { done }
    }
}

/// "Tuesday, 5 January, 09:00–10:00". Never "tomorrow": an approval may be read a day later.
pub(crate) fn in_words(scene: &Scene, extent: Extent) -> String {
    match extent {
        Extent::AllDay { start, end } => match end.saturating_sub(1.day()) {
            last if last > start => format!("{} – {}", date(scene, start), date(scene, last)),
            _ => date(scene, start),
        },
        Extent::Timed { start, end } => {
            let [start, end] = [start, end].map(|time| scene.moment.local(time));
            let [from, to] = [start, end].map(|time| time.strftime("%H:%M"));
            match start.date() == end.date() {
                true => format!("{}, {from}–{to}", date(scene, start.date())),
                false => format!("{}, {from} – {}, {to}", date(scene, start.date()), date(scene, end.date())),
            }
        }
    }
}

fn date(scene: &Scene, date: Date) -> String {
    let year = (date.year() != scene.moment.today().year()).then(|| format!(" {}", date.year()));
    scene.phrases.date(date) + &year.unwrap_or_default()
}

impl Plan {
    /// What changes, and what that clashes with.
    pub(super) fn lines(&self, cleared: &Cleared, scene: &Scene, tense: Tense) -> Result<Vec<String>> {
        let (phrases, mut calendar) = (scene.phrases, self.connection.clone());
        let (phrase, extent, takes_time) = match &self.change {
            EventChange::Create(new) => {
                calendar.extend(new.calendar.iter().map(|name| format!("/{name}")));
                (tense.pick("event_add", "event_added"), new.extent, true)
            }
            EventChange::Move { to, .. } => (tense.pick("event_move", "event_moved"), *to, true),
            EventChange::Cancel(event) => {
                (tense.pick("event_cancel", "event_cancelled"), event.extent, false)
            }
            EventChange::Answer { event, answer, .. } => {
                (tense.pick("event_answer", "event_answered"), event.extent, *answer != Answer::Declined)
            }
        };
        let from = self.chosen().map(|event| in_words(scene, event.extent)).unwrap_or_default();
        let (when, answer) = (in_words(scene, extent), self.answer(scene));
        let title = if self.title.is_empty() { phrases.get("untitled") } else { &self.title };
        let values = [
            ("calendar", &*calendar),
            ("title", title),
            ("from", &from),
            ("when", &when),
            ("answer", answer),
        ];
        let mut lines = vec![phrases.say(phrase, &values)];
        if let Some(event) = self.chosen().filter(|event| event.slot.is_some()) {
            lines.push(phrases.get(if event.is_whole_series { "event_all" } else { "event_one" }).to_owned());
        }
        if let Some((rhythm, last_day)) = &self.rhythm {
            let last = last_day.map(|day| date(scene, day)).unwrap_or_default();
            let phrase = if last_day.is_some() { "event_repeats_until" } else { "event_repeats" };
            lines.push(phrases.say(phrase, &[("rhythm", rhythm), ("when", &last)]));
        }
        if let EventChange::Create(new) = &self.change {
            lines.extend(new.location.iter().map(|place| phrases.say("event_place", &[("text", place)])));
        }
        if takes_time {
            lines.extend(self.clashes(cleared, scene, extent)?);
        }
        Ok(lines)
    }

    fn clashes(&self, cleared: &Cleared, scene: &Scene, extent: Extent) -> Result<Vec<String>> {
        let Extent::Timed { .. } = extent else { return Ok(Vec::new()) };
        let ((start, end), copies) =
            (instants(extent, &scene.moment), scene.index.series_with_uid(self.uid())?);
        let is_itself = |meeting: &Meeting| {
            let is_same = |event: &matins_domain::ChosenEvent| {
                let is_copy = copies.iter().any(|copy| copy.id == meeting.id);
                (is_copy && (event.is_whole_series || event.slot == meeting.occurrence.slot))
                    || (meeting.occurrence.extent, &meeting.occurrence.title) == (event.extent, &self.title)
            };
            self.chosen().is_some_and(is_same)
        };
        let mut meetings = scene.whole_agenda(start, end)?;
        meetings
            .retain(|meeting| meeting.is_appointment() && meeting.start < meeting.end && !is_itself(meeting));
        let line = |meeting: &Meeting| {
            if scene.holds(&meeting.connections) {
                cleared.quotes(&Label::of(&meeting.connections));
            }
            let title = scene.title_of(meeting);
            scene.phrases.say(
                "event_clash",
                &[("title", &title), ("when", &in_words(scene, meeting.occurrence.extent))],
            )
        };
        Ok(meetings.iter().take(CLASHES_SHOWN).map(line).collect())
    }

    /// Who hears of it, if there is anyone who should.
    pub(super) fn told(&self, scene: &Scene, tense: Tense) -> Option<String> {
        let mut who: Vec<String> = self.others.iter().take(GUESTS_SHOWN).cloned().collect();
        let hidden = self.others.len() - who.len();
        who.extend((hidden > 0).then(|| scene.phrases.count("more_events", hidden)));
        let phrase = match self.messenger {
            Messenger::Mail(_) if tense == Tense::Asked => "event_mail",
            // With no mail to send, the server has taken that over since the owner was asked.
            Messenger::Server | Messenger::Mail(_) => "event_told",
            Messenger::Nobody => "event_untold",
        };
        (!who.is_empty())
            .then(|| scene.phrases.say(phrase, &[("who", &who.join(", ")), ("from", self.guest())]))
    }

    /// Quoted, so that no line of them can pose as one of Matins's.
    pub(super) fn notes(&self) -> Vec<String> {
        let EventChange::Create(new) = &self.change else { return Vec::new() };
        new.notes.iter().flat_map(|notes| notes.lines()).map(|line| format!("> {line}")).collect()
    }

    /// For the organiser.
    pub(super) fn answer_in_words(&self, scene: &Scene) -> String {
        scene.phrases.say("event_reply", &[("answer", self.answer(scene)), ("title", &self.title)])
    }

    fn answer(&self, scene: &Scene) -> &'static str {
        scene.phrases.get(match self.change {
            EventChange::Answer { answer: Answer::Accepted, .. } => "answer_yes",
            EventChange::Answer { answer: Answer::Declined, .. } => "answer_no",
            _ => "answer_maybe",
        })
    }
}
