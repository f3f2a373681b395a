//! What has passed between the owner and one person: the latest mail, and meetings.

use jiff::Timestamp;
use matins_domain::{Label, Mention, Person, Result};

use crate::loops::{Letter, name};
use crate::{Contact, Loop, LoopKind, Meeting, Scene, is_same_person};

/// Back and ahead.
const DAYS_OF_MEETINGS: [i16; 2] = [-180, 45];
const MEETINGS_SHOWN: usize = 3;
const MAILS_SHOWN: usize = 3;
/// What is open with someone is not brought up at an all-hands.
const LARGEST_MEETING: usize = 12;

/// Something that happened, or will.
pub struct Encounter {
    pub time: Timestamp,
    pub mention: Mention,
}

impl Scene<'_> {
    /// The latest personal mail from or to them, newest first, however old.
    pub fn mail_with(&self, person: &Person) -> Result<Vec<Encounter>> {
        let mut found = Vec::new();
        for item in self.index.mail_with_person(&person.address, Timestamp::UNIX_EPOCH, self.until())? {
            let Some(letter) = Letter::of(self, &item) else { continue };
            let is_theirs =
                if letter.is_own { letter.goes_to(person) } else { letter.from.address == person.address };
            if is_theirs && letter.is_personal() && !letter.is_discarded() && self.holds(&item.connections) {
                let values = [
                    ("who", name(person)),
                    ("when", self.day_with_year(item.known_at)),
                    ("title", self.phrases.subject(&item.title)),
                ];
                let values = values.each_ref().map(|(key, value)| (*key, value.as_str()));
                let line =
                    self.phrases.say(if letter.is_own { "mail_to_them" } else { "mail_from_them" }, &values);
                found.push(Encounter { time: item.known_at, mention: Mention { line, ..item.mention() } });
            }
        }
        found.sort_by_key(|mail| std::cmp::Reverse(mail.time));
        found.truncate(MAILS_SHOWN);
        Ok(found)
    }

    /// The last that have begun, newest first; and the next. A series is in each once.
    pub fn meetings_with(&self, person: &Person) -> Result<[Vec<Encounter>; 2]> {
        let [from, to] = DAYS_OF_MEETINGS.map(|days| self.moment.day(days));
        let longest = matins_prose::folded_words(&person.name).into_iter().max_by_key(String::len);
        let clues: Vec<&str> = longest.iter().chain([&person.address]).map(String::as_str).collect();
        let mut meetings = self.agenda_naming(&clues, from, to)?;
        let is_shared = |meeting: &Meeting| {
            let is_there =
                |(other, has_declined): &(&Person, bool)| !has_declined && is_same_person(other, person);
            meeting.is_mine && self.others_in(meeting).iter().any(is_there)
        };
        meetings.retain(is_shared);
        let (mut past, coming): (Vec<_>, Vec<_>) =
            meetings.iter().partition(|it| it.start <= self.moment.now);
        past.reverse();
        Ok([past, coming].map(|meetings| {
            let mut shown: Vec<Encounter> = Vec::new();
            for meeting in meetings {
                if shown.len() < MEETINGS_SHOWN && shown.iter().all(|known| known.mention.id != meeting.id) {
                    let line = format!("{} ({})", self.title_of(meeting), self.day_with_year(meeting.start));
                    shown.push(Encounter { time: meeting.start, mention: meeting.mention(&line) });
                }
            }
            shown
        }))
    }

    /// Those among the open loops that are with a guest of this meeting.
    pub fn loops_with_guests(&self, meeting: &Meeting, loops: &[Loop]) -> Vec<Mention> {
        let guests = self.guests_worth_a_word(meeting);
        let is_with_one = |open: &&Loop| {
            matches!(open.kind, LoopKind::Reply | LoopKind::Waiting | LoopKind::Promise)
                && open.person.as_ref().is_some_and(|with| guests.iter().any(|it| is_same_person(it, with)))
        };
        loops.iter().filter(is_with_one).map(Loop::mention).collect()
    }

    /// None for a large meeting.
    pub fn guests_worth_a_word<'m>(&self, meeting: &'m Meeting) -> Vec<&'m Person> {
        let guests = Some(self.others_in(meeting)).filter(|guests| guests.len() <= LARGEST_MEETING);
        let coming =
            guests.into_iter().flatten().filter(|(guest, declined)| !declined && !self.is_muted(guest));
        coming.map(|(guest, _)| guest).collect()
    }

    /// Those whom the owner meets or corresponds with these days, each once.
    pub fn acquaintances(&self) -> Result<Vec<Contact>> {
        let mut people = self.guests(&[""])?;
        for item in self.index.conversations_since(self.moment.day(-30), self.until())?.iter().rev() {
            let Some(letter) = Letter::of(self, item).filter(|letter| letter.is_own) else { continue };
            let others = letter.mail.to.iter().filter(|person| !self.owner.is(person));
            people
                .extend(others.map(|it| Contact { person: it.clone(), label: Label::of(&item.connections) }));
        }
        people.retain(|contact| self.covers(&contact.label));
        // A guest may be listed by address alone, and have a name only in mail.
        people.sort_by(|one, other| {
            let key = |it: &Contact| (it.person.address.clone(), it.person.name.is_empty());
            key(one).cmp(&key(other))
        });
        people.dedup_by(|one, other| one.person.address == other.person.address);
        people.sort_by_cached_key(|contact| contact.name().to_lowercase());
        Ok(people)
    }

    fn day_with_year(&self, time: Timestamp) -> String {
        let date = self.moment.local(time).date();
        let day = self.phrases.day(&self.moment, date);
        let is_plain = date.year() == self.moment.today().year() || self.moment.days_since(date).abs() <= 30;
        if is_plain { day } else { format!("{day} {}", date.year()) }
    }
}
