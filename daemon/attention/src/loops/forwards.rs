//! Messages that the owner forwarded. Only the owner closes these.

use matins_domain::Result;
use matins_prose::shorten;
use matins_store::Forward;

use super::{Loop, LoopKind};
use crate::Scene;

pub(super) fn loops(scene: &Scene) -> Result<Vec<Loop>> {
    Ok(scene.records.forwards(scene.until())?.iter().map(|forward| scene.loop_of_forward(forward)).collect())
}

impl Scene<'_> {
    pub fn loop_of_forward(&self, Forward { id, at, message, note, due, label }: &Forward) -> Loop {
        let phrase = if message.author.is_empty() { "forward" } else { "forward_from" };
        let (who, title) = (shorten(&message.author, 36), self.phrases.title(&message.text));
        let mut line = self.phrases.say(phrase, &[("who", &who), ("title", &title)]);
        if let Some(due) = due {
            let when = self.phrases.day(&self.moment, *due);
            line = self.phrases.say("with_due", &[("what", &line), ("when", &when)]);
        }
        let age = self.moment.days_since(self.moment.local(*at).date());
        Loop {
            id: *id,
            kind: LoopKind::Forward,
            title: shorten(&message.text, 200),
            sources: Vec::new(),
            line,
            quote: (!note.is_empty()).then(|| shorten(note, 200)),
            due: *due,
            person: None,
            adjustment: None,
            witness: None,
            is_timeless: false,
            since: *at,
            weight: match due {
                Some(due) => (74 - 4 * self.moment.days_since(*due).abs()).max(32),
                None => 56 - age.clamp(0, 16),
            },
            is_pressing: false,
            connections: Vec::new(),
            quoted: label.clone(),
        }
    }
}
