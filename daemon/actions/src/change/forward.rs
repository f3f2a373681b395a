//! Forwarded messages become loops.

use jiff::civil::Date;
use matins_attention::CONFIRMED;
use matins_domain::text::{head, printable};
use matins_domain::{Failure, Forwarded, Id, Label, Moment, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Confirmation, Inverse};
use crate::gate::Cleared;
use crate::{Action, Effect};

/// As many as Telegram forwards at once.
const MOST_MESSAGES: usize = 100;
const MOST_CONFIRMED: usize = 10;
const LONGEST_TEXT: usize = 20_000;
const BEFORE_A_DATE: [&str; 3] = ["by", "before", "due"];

/// Opens a loop for each message.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Forward {
    pub messages: Vec<Forwarded>,
    /// The owner's own words, which may end in a day: "by Friday"
    #[serde(default)]
    pub note: String,
}

impl Action for Forward {
    const NAME: &str = "forward";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        if !(1..=MOST_MESSAGES).contains(&self.messages.len()) {
            return Err(Failure::rephrase(format_args!(
                "forward from 1 to {MOST_MESSAGES} messages at once"
            )));
        }
        let scene = cleared.app.scene()?;
        let (moment, note) = (cleared.asked_at(&scene), head(self.note.trim(), LONGEST_TEXT));
        let (due, says_more) = due_in(note, &moment).map_or((None, true), |(due, more)| (Some(due), more));
        let mut forwards = Vec::new();
        for (place, Forwarded { author, text }) in self.messages.iter().enumerate() {
            let text = printable(head(text, LONGEST_TEXT));
            forwards.push(matins_store::Forward {
                id: Id::of_loop(&["forward", &cleared.id().to_string(), &place.to_string()]),
                at: moment.now,
                // One of our own messages keeps its marks.
                label: [&Label::OUTSIDE, &cleared.origin(), &scene.records.about_quoted(&text)?.label]
                    .into_iter()
                    .collect(),
                message: Forwarded { author: printable(head(author, 200)), text },
                note: if says_more { note.to_owned() } else { String::new() },
                due,
            });
        }
        scene.records.keep_forwards(&forwards)?;

        let mut lines = Vec::new();
        for open in forwards.iter().map(|forward| scene.loop_of_forward(forward)) {
            lines.push(scene.phrases.say("forward_kept", &[("what", &open.line)]));
            cleared.names(open.mention());
        }
        let hidden = lines.split_off(lines.len().min(MOST_CONFIRMED)).len();
        lines.extend((hidden > 0).then(|| scene.phrases.count("more_loops", hidden)));
        let ids: Vec<Id> = forwards.iter().map(|forward| forward.id).collect();
        let subject = ids.iter().map(Id::to_string).collect::<Vec<_>>().join(" ");
        Ok(cleared.confirm(subject, lines.join(&format!("\n{CONFIRMED} ")), Some(Inverse::Forwards(ids))))
    }

    /// The audit log does not say who wrote a text, so it gets none.
    fn audited(&self) -> serde_json::Value {
        serde_json::json!({ "messages": self.messages.len(), "note": self.note })
    }
}

/// The day with which a note ends, and whether the note says more than that.
pub fn due_in(note: &str, moment: &Moment) -> Option<(Date, bool)> {
    const LONGEST_PHRASE: usize = 6;
    let words: Vec<&str> = note.trim_end_matches(['.', '!']).split_whitespace().collect();
    (words.len().saturating_sub(LONGEST_PHRASE)..words.len()).find_map(|start| {
        let (before, phrase) = (&words[..start], words[start..].join(" "));
        let when = matins_when::parse(&phrase, moment).ok()?;
        let leads_in = |word: &&str| BEFORE_A_DATE.contains(&word.to_lowercase().as_str());
        // In "invoice 17", the number is no time.
        (when.repeat.is_none() && phrase.parse::<u32>().is_err())
            .then(|| (moment.local(when.first).date(), !before.iter().all(leads_in)))
    })
}
