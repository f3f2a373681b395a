//! Who a meeting is with, and who a name stands for.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use matins_domain::series::Answer;
use matins_domain::{Details, Id, Label, Person, Result, days, shifted};
use matins_prose::{folded_words, is_robot_address, name_in_title};

use crate::loops::{Letter, name};
use crate::{Meeting, Scene};

/// Back and ahead, so that a monthly meeting is found.
const CALENDAR_REACH: i16 = 45;
const MAIL_REACH: i64 = 90;
/// Being at the same all-hands makes nobody an acquaintance.
const LARGEST_MEETING: usize = 12;
const LONGEST_NAME: usize = 5;

#[derive(Debug, Clone, PartialEq)]
pub struct Contact {
    pub person: Person,
    /// Of the calendar or mailbox that knows them.
    pub label: Label,
}

impl Contact {
    pub fn name(&self) -> String {
        name(&self.person)
    }
}

/// By address, or by a full name in any order.
pub fn is_same_person(one: &Person, other: &Person) -> bool {
    let sorted = |person: &Person| {
        let mut words = folded_words(&person.name);
        words.sort_unstable();
        words
    };
    let may_be_full = |person: &Person| person.name.contains(|c: char| !c.is_ascii_alphabetic());
    one.address == other.address
        || may_be_full(one)
            && may_be_full(other)
            && Some(sorted(one)).is_some_and(|name| name.len() > 1 && name == sorted(other))
}

/// The words of their name, and of their address before the `@`.
pub(super) fn name_words(person: &Person) -> Vec<String> {
    let name = if person.name.contains('@') { "" } else { &person.name };
    folded_words(&format!("{name} {}", mailbox(person)))
}

pub(super) fn mailbox(person: &Person) -> &str {
    person.address.split(['@', '+']).next().unwrap_or_default()
}

impl Scene<'_> {
    /// The one other person in a meeting of the owner's, by its guests or else by its title.
    pub fn partner(&self, meeting: &Meeting) -> Result<Option<Contact>> {
        let person = match self.sole_guest(meeting) {
            Some(guest) => Some(self.with_name(guest.clone())?),
            None => match self.name_in_title_of(meeting) {
                Some(name) => self.only_contact(&name)?,
                None => None,
            },
        };
        Ok(person.map(|person| Contact { person, label: Label::of(&meeting.connections) }))
    }

    /// Looks nothing up, so a title may yet name nobody who is known.
    pub fn may_be_one_to_one(&self, meeting: &Meeting) -> bool {
        self.sole_guest(meeting).is_some() || self.name_in_title_of(meeting).is_some()
    }

    /// Everyone whom a name or an address fits, each once: those met alone, other guests, then correspondents.
    pub fn contacts(&self, typed: &str) -> Result<Vec<Contact>> {
        self.contacts_since(typed, shifted(self.moment.now, -days(MAIL_REACH)))
    }

    /// The same, however long ago the last mail was.
    pub fn contacts_of_old(&self, typed: &str) -> Result<Vec<Contact>> {
        self.contacts_since(typed, Timestamp::UNIX_EPOCH)
    }

    fn contacts_since(&self, typed: &str, since: Timestamp) -> Result<Vec<Contact>> {
        let address = Some(typed.trim().to_lowercase()).filter(|typed| typed.contains('@'));
        let words = folded_words(typed);
        // "2" is a line's number, though it is a word of `sam.2@example.org` too.
        let is_name = words.len() <= LONGEST_NAME && typed.contains(char::is_alphabetic);
        let may_fit = address.as_ref().map_or(is_name, |address| !address.contains(char::is_whitespace));
        let Some(first) = words.first().filter(|_| may_fit) else {
            return Ok(Vec::new());
        };
        let fits = |person: &Person| match &address {
            Some(address) => person.address == *address,
            None => {
                Some(name_words(person)).is_some_and(|known| words.iter().all(|word| known.contains(word)))
            }
        };
        let mut found: Vec<Contact> = Vec::new();
        let others =
            [self.correspondents(address.as_ref().unwrap_or(first), since)?, self.people_with_matters()?]
                .concat();
        let addresses = others.iter().map(|it| &it.person).filter(|it| fits(it)).map(|it| &it.address);
        let clues: BTreeSet<&str> =
            addresses.chain([address.as_ref().unwrap_or(first)]).map(String::as_str).collect();
        let guests = self.guests(&Vec::from_iter(clues))?;
        let everyone = [guests, others].concat();
        for contact in everyone.iter().filter(|contact| fits(&contact.person) && self.covers(&contact.label))
        {
            if found.iter().all(|known| !is_same_person(&known.person, &contact.person)) {
                // A guest may be listed by address alone, and have a name only in mail.
                let same = || everyone.iter().filter(|other| other.person.address == contact.person.address);
                let label = same().map(|other| &other.label).find(|label| self.covers(label));
                let named = same().find(|other| !other.person.name.is_empty()).unwrap_or(contact);
                found.push(Contact {
                    person: named.person.clone(),
                    label: label.cloned().unwrap_or_default(),
                });
            }
        }
        Ok(found)
    }

    /// Whom a loop, a mail, a meeting or a pull request is with, if that is plain.
    pub fn person_behind(&self, id: Id) -> Result<Option<Person>> {
        let loops = if id.is_of_a_loop() {
            self.focused_on(id)?.undecided_loops(&self.snoozes()?)?
        } else {
            Vec::new()
        };
        let open = loops.into_iter().find(|open| open.id == id);
        if let Some(person) = open.as_ref().and_then(|open| open.person.clone()) {
            return Ok(Some(person));
        }
        let source = open.and_then(|open| open.sources.first().copied()).unwrap_or(id);
        let Some(item) = self.index.item(source)? else { return Ok(None) };
        if item.details.mail().is_some() {
            return Ok(Letter::of(self, &item).and_then(|letter| letter.other_party(self)).cloned());
        }
        let mut ahead = self.one_to_ones(0, CALENDAR_REACH)?.into_iter();
        Ok(match item.details {
            Details::Ticket(_) => self.author_among(&item, ahead.map(|(_, contact)| contact.person))?,
            _ => ahead.find(|(meeting, _)| meeting.id == item.id).map(|(_, contact)| contact.person),
        })
    }

    /// The next that is not over and is wanted.
    pub fn next_one_to_one(
        &self,
        is_wanted: impl Fn(&Meeting, &Contact) -> bool,
    ) -> Result<Option<(Meeting, Contact)>> {
        let mut ahead = self.one_to_ones(0, CALENDAR_REACH)?.into_iter();
        Ok(ahead.find(|(meeting, contact)| meeting.end > self.moment.now && is_wanted(meeting, contact)))
    }

    /// The latest with this person that has begun, today or yesterday.
    pub fn last_one_to_one(&self, person: &Person) -> Result<Option<(Meeting, Contact)>> {
        let mut recent = self.one_to_ones(-1, 1)?.into_iter();
        Ok(recent.rfind(|(meeting, with)| {
            meeting.start <= self.moment.now && is_same_person(&with.person, person)
        }))
    }

    /// Between the starts of two days, counted from today.
    fn one_to_ones(&self, first: i16, last: i16) -> Result<Vec<(Meeting, Contact)>> {
        let (mut found, mut first_of_series) =
            (Vec::<(Meeting, Contact)>::new(), HashMap::<Id, usize>::new());
        for meeting in self.agenda(self.moment.day(first), self.moment.day(last))? {
            let is_alike = |(other, _): &&(Meeting, Contact)| {
                let (one, other) = (&meeting.occurrence, &other.occurrence);
                (&one.title, &one.attendees, &one.organizer)
                    == (&other.title, &other.attendees, &other.organizer)
            };
            let known = first_of_series.get(&meeting.id).map(|place| &found[*place]).filter(is_alike);
            let partner =
                known.map_or_else(|| self.partner(&meeting), |(_, contact)| Ok(Some(contact.clone())))?;
            if let Some(contact) = partner {
                first_of_series.entry(meeting.id).or_insert(found.len());
                found.push((meeting, contact));
            }
        }
        Ok(found)
    }

    pub(super) fn only_contact(&self, name: &[String]) -> Result<Option<Person>> {
        Ok(<[Contact; 1]>::try_from(self.contacts(&name.join(" "))?).ok().map(|[only]| only.person))
    }

    pub(super) fn own_name_words(&self) -> Vec<String> {
        let addresses = self.owner.addresses.iter().flat_map(|address| name_words(&Person::new("", address)));
        addresses.chain(self.owner.names.iter().flat_map(|name| folded_words(name))).collect()
    }

    /// Without the owner, rooms, calendars that organise, and robots. Each comes with whether they have declined.
    pub(crate) fn others_in<'m>(&self, meeting: &'m Meeting) -> Vec<(&'m Person, bool)> {
        let guests = &meeting.occurrence.attendees;
        let host =
            meeting.host.iter().filter(|host| guests.iter().all(|it| it.person.address != host.address));
        let all = guests.iter().map(|guest| (&guest.person, guest.answer == Answer::Declined));
        let is_someone = |person: &Person| {
            // Google's rooms and shared calendars, which its feeds do not always mark as such.
            let is_thing = person.address.ends_with("calendar.google.com")
                || ["room", "raum", "salle", "sala"]
                    .iter()
                    .any(|word| name_words(person).first().is_some_and(|first| first == word));
            !is_thing && !self.is_owner_by_name(person) && !is_robot_address(&person.address, &person.name)
        };
        all.chain(host.map(|host| (host, false))).filter(|(person, _)| is_someone(person)).collect()
    }

    fn is_owner_by_name(&self, person: &Person) -> bool {
        let is_own = |name: &String| is_same_person(&Person::new(name, ""), person);
        self.owner.is(person) || self.owner.names.iter().any(is_own)
    }

    fn sole_guest<'m>(&self, meeting: &'m Meeting) -> Option<&'m Person> {
        let others = self.others_in(meeting);
        let (first, _) = *others.first().filter(|_| meeting.is_appointment())?;
        // A host who hides the guest list leaves only themselves, as for a webinar.
        let is_listed = !meeting.occurrence.attendees.is_empty();
        (is_listed
            && others.iter().all(|(person, has_declined)| !has_declined && is_same_person(person, first)))
        .then_some(first)
    }

    fn name_in_title_of(&self, meeting: &Meeting) -> Option<Vec<String>> {
        let has_no_guests = meeting.occurrence.attendees.is_empty() || self.others_in(meeting).is_empty();
        (meeting.is_appointment() && has_no_guests)
            .then(|| name_in_title(&meeting.occurrence.title, &self.own_name_words()))?
    }

    fn with_name(&self, person: Person) -> Result<Person> {
        if !person.name.is_empty() && !person.name.contains('@') {
            return Ok(person);
        }
        let mails = self.index.latest_from(&person.address, self.until())?.into_iter();
        let mut senders = mails.filter(|mail| self.holds(&mail.connections)).filter_map(|mail| mail.from);
        Ok(senders.find(|sender| !sender.name.is_empty()).unwrap_or(person))
    }

    /// Those of the meetings that may have one of these words or addresses.
    pub(crate) fn guests(&self, clues: &[&str]) -> Result<Vec<Contact>> {
        let mut meetings =
            self.agenda_naming(clues, self.moment.day(-CALENDAR_REACH), self.moment.day(CALENDAR_REACH))?;
        meetings.retain(|meeting| meeting.is_mine && meeting.occurrence.attendees.len() <= LARGEST_MEETING);
        meetings.sort_by_cached_key(|meeting| (meeting.occurrence.attendees.len(), meeting.id));
        meetings.dedup_by(|one, other| {
            one.id == other.id && one.occurrence.attendees == other.occurrence.attendees
        });
        let guests = |meeting| {
            let contact =
                |(person, _): (&Person, _)| Contact { person: person.clone(), label: label_of(meeting) };
            self.others_in(meeting).into_iter().map(contact).collect::<Vec<_>>()
        };
        Ok(meetings.iter().flat_map(guests).collect())
    }

    /// Whoever has written to the owner in person, or been written to.
    fn correspondents(&self, word: &str, since: Timestamp) -> Result<Vec<Contact>> {
        let mut found = Vec::new();
        for item in self.index.mail_with_person(word, since, self.until())? {
            let Some(letter) = Letter::of(self, &item).filter(Letter::is_personal) else { continue };
            let people = if letter.is_own { letter.mail.to.iter().collect() } else { vec![letter.from] };
            let others = people.into_iter().filter(|person| !self.owner.is(person));
            found.extend(
                others.map(|person| Contact { person: person.clone(), label: Label::of(&item.connections) }),
            );
        }
        Ok(found)
    }

    fn people_with_matters(&self) -> Result<Vec<Contact>> {
        Ok(self
            .open_matters()?
            .into_iter()
            .map(|it| Contact { person: it.person, label: it.label })
            .collect())
    }
}

fn label_of(meeting: &Meeting) -> Label {
    Label::of(&meeting.connections)
}
