//! Recent mail about a meeting. That a guest has written is not enough: colleagues write every day.

use std::sync::Arc;

use matins_domain::series::{Extent, Occurrence};
use matins_domain::text::words_of;
use matins_domain::{Label, Mention, Person, Result, days, shifted};

use crate::loops::{Letter, name};
use crate::{Meeting, Scene};

const RECENT_DAYS: i64 = 3;
/// A mail can be about "Weekly design review" without them.
const FILLERS: &str = "the a our with and daily weekly biweekly meeting time der die das mit und le la les de avec et \
                       el con y wöchentlich wöchentliches hebdo hebdomadaire semanal";

impl Scene<'_> {
    /// The latest since it last took place.
    pub(super) fn mail_about(
        &self,
        meeting: &Meeting,
        previous: Option<&Occurrence>,
    ) -> Result<Option<Mention>> {
        let attendees = meeting.occurrence.attendees.iter().map(|guest| &guest.person);
        let guests: Vec<&Person> = attendees.chain(&meeting.host).collect();
        let names = guests.iter().map(|guest| &guest.name).chain(&self.owner.names);
        let names: Vec<String> = names.flat_map(|name| words(name)).collect();
        let mut topic = words(&meeting.occurrence.title);
        topic
            .retain(|word| !names.contains(word) && !FILLERS.split_whitespace().any(|filler| filler == word));
        if topic.is_empty() {
            return Ok(None);
        }
        let names_it = |text: &str| words(text).windows(topic.len()).any(|run| run == topic);

        let sphere = |connections: &[Arc<str>]| self.spheres_of(&Label::of(connections));
        let mut since = shifted(meeting.start, -days(RECENT_DAYS));
        if let Some(Extent::Timed { end, .. }) = previous.map(|previous| previous.extent) {
            since = since.max(end);
        }
        for item in self.index.conversations_since(since, self.until())?.iter().rev() {
            let is_apart = self.is_divided() && sphere(&item.connections) != sphere(&meeting.connections);
            let Some(letter) = Letter::of(self, item).filter(|_| !is_apart) else { continue };
            if letter.is_own || !letter.is_personal() || letter.is_discarded() || self.is_muted(letter.from) {
                continue;
            }
            // One word, such as "Lunch" or "Review", may be about anything.
            let is_guest = guests.iter().any(|guest| guest.address == letter.from.address);
            let is_telling = topic.len() > 1;
            if (is_guest || is_telling) && names_it(&item.title) || is_guest && names_it(&self.excerpt(item)?)
            {
                let when = self.phrases.day(&self.moment, self.moment.local(item.known_at).date());
                let values = [
                    ("who", &*name(letter.from)),
                    ("when", &when),
                    ("title", &self.phrases.subject(&item.title)),
                ];
                return Ok(Some(Mention { line: self.phrases.say("news_mail", &values), ..item.mention() }));
            }
        }
        Ok(None)
    }
}

/// "Stand-up" and "standup" are one word, as is "1:1".
fn words(text: &str) -> Vec<String> {
    let joined = text.to_lowercase().replace('-', "").replace("1:1", "1on1");
    words_of(&joined).map(str::to_owned).collect()
}
