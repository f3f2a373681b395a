//! Where a message went, or what it waits for, as `why` says it.

use jiff::civil::Time;
use matins_attention::Scene;
use matins_store::{Choice, Detour, Outgoing, Passage};

use super::Switchboard;

pub(super) fn clock(time: Time) -> String {
    time.strftime("%H:%M").to_string()
}

pub(crate) fn passage_in_words(Passage { channel, meant, choice, detour, veil, .. }: &Passage) -> String {
    if veil.is_some() {
        return format!(
            "No channel may carry it, so \"{channel}\" got only word of it. `matins messages` shows it."
        );
    }
    let chosen = match choice {
        Choice::Answer => "where you had written",
        Choice::Routine => "the channel of its routine",
        Choice::Route => "the channel that you chose for its kind",
        Choice::Default => "the default channel",
        Choice::Sphere => "the first channel that may carry it",
    };
    let hindrance = match detour {
        None => return format!("It went to \"{channel}\", {chosen}."),
        Some(Detour::Silent) => "was in its silent hours",
        Some(Detour::Failing) => "was not working",
        Some(Detour::Limited) => "had asked for a long pause",
    };
    format!("It went to \"{channel}\", because \"{meant}\", {chosen}, {hindrance}.")
}

impl Switchboard {
    /// Completes "it waits".
    pub(crate) fn delay_in_words(&self, scene: &Scene, outgoing: &Outgoing) -> String {
        let Some(itinerary) = self.channels_for(scene, outgoing) else {
            let carrying = if self.lines.is_empty() { "" } else { " that may carry it" };
            return format!("for a channel{carrying} to be connected");
        };
        let Some(line) = itinerary.lines.first() else {
            return "for a channel that works and is not in its silent hours".to_owned();
        };
        match &line.setback {
            Some(setback) if setback.is_demanded => {
                let until = scene.phrases.day_and_time(&scene.moment, setback.next_try);
                format!("for \"{}\", which has asked for a pause until {until}", line.name)
            }
            Some(_) => format!("for \"{}\", which is failing", line.name),
            None => "for the end of the quiet hours or of a pause".to_owned(),
        }
    }
}
