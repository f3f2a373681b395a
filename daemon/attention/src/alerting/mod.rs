//! Which meetings are worth an alert. What the owner does every week, or alone, is worth one only
//! when there is news about it.

mod changes;
mod mail;

use jiff::SignedDuration;
use matins_domain::series::{Occurrence, Series};
use matins_domain::text::words_of;
use matins_domain::{Details, Id, Mention, Result, days, shifted};

use crate::{Meeting, Scene};

/// A weekly meeting is still routine after a holiday of two weeks. A monthly one never is.
const ROUTINE_DAYS: i64 = 22;
/// News that comes later than this after the start is news for the next time.
const GRACE: SignedDuration = SignedDuration::from_mins(5);
const DAYS_EXPLAINED: i16 = 31;
/// In a title, they tell of someone or something that will not wait, though no guest is listed.
const APPOINTMENTS: &str = "with call meeting interview appointment dentist doctor dr vet haircut flight train \
    pick pickup mit anruf telefonat termin gespräch arzt zahnarzt friseur flug zug abholen avec appel réunion \
    entretien rdv rendez dentiste médecin coiffeur vol con llamada reunión entrevista cita dentista médico \
    peluquería vuelo tren recoger";
/// A location made of these is where the owner is anyway.
const OWN_PLACES: &str = "my at home desk office homeoffice zuhause zu hause büro maison bureau casa oficina";
/// Google makes a shared calendar the organiser of whatever is entered in it.
const NO_PERSON: &str = "calendar.google.com";

impl Scene<'_> {
    pub fn is_worth_an_alert(&self, meeting: &Meeting) -> Result<bool> {
        if !meeting.is_appointment() {
            return Ok(false);
        }
        if self.reason_for_quiet(meeting)?.is_none() {
            return Ok(true);
        }
        Ok(self.moment.now < shifted(meeting.start, GRACE) && self.has_news(meeting)?)
    }

    /// Whatever makes a routine meeting or a solo block worth an alert belongs here, and in the alert's text.
    fn has_news(&self, meeting: &Meeting) -> Result<bool> {
        Ok(!self.news_about(meeting)?.is_empty() || self.has_one_to_one_news(meeting)?)
    }

    /// What is different this time, a line each.
    pub(crate) fn news_about(&self, meeting: &Meeting) -> Result<Vec<Mention>> {
        let Some(series) = self.series_of(meeting)? else { return Ok(Vec::new()) };
        let previous = self.previous(&series, meeting);
        let changes = self.changes_to(meeting, &series, previous.as_ref())?;
        let mail = self.mail_about(meeting, previous.as_ref())?;
        Ok(changes.iter().map(|line| meeting.mention(line)).chain(mail).collect())
    }

    /// For `why`: a sentence on the event's next occurrence, if that alerts only with news or never.
    pub fn why_no_alert(&self, event: Id) -> Result<Option<String>> {
        let ahead = self.whole_agenda(self.moment.day(0), self.moment.day(DAYS_EXPLAINED))?;
        let Some(meeting) = ahead.iter().find(|meeting| meeting.id == event) else { return Ok(None) };
        Ok(match () {
            () if !meeting.is_mine => {
                Some("It raises no alert: its calendar is only for information.".into())
            }
            () if !meeting.is_appointment() => {
                Some("It raises no alert: it is all day, or shown as free.".into())
            }
            () => self
                .reason_for_quiet(meeting)?
                .map(|reason| format!("It raises an alert only when there is news about it: {reason}.")),
        })
    }

    fn reason_for_quiet(&self, meeting: &Meeting) -> Result<Option<&'static str>> {
        if self.is_solo_block(meeting) {
            return Ok(Some("it is a block of your own, with no guest, place or link"));
        }
        let series = if meeting.occurrence.recurring { self.series_of(meeting)? } else { None };
        Ok(series.and_then(|series| self.previous(&series, meeting)).map(|_| "it is a routine"))
    }

    fn is_solo_block(&self, meeting: &Meeting) -> bool {
        let is_among = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
        let occurrence = &meeting.occurrence;
        let place = occurrence.location.as_deref().unwrap_or_default().to_lowercase();
        let title = occurrence.title.to_lowercase();
        // German joins its words: "Zahnarzttermin".
        let names_appointment = |word: &str| is_among(APPOINTMENTS, word) || word.ends_with("termin");
        occurrence.attendees.iter().all(|guest| self.owner.is(&guest.person))
            && meeting.host.as_ref().is_none_or(|host| host.address.ends_with(NO_PERSON))
            && occurrence.link.is_none()
            && words_of(&place).all(|word| is_among(OWN_PLACES, word))
            && !words_of(&title).any(names_appointment)
    }

    fn series_of(&self, meeting: &Meeting) -> Result<Option<Box<Series>>> {
        Ok(match self.index.item(meeting.id)?.map(|item| item.details) {
            Some(Details::Event(series)) => Some(series),
            _ => None,
        })
    }

    /// The last time that it took place, if that was recent enough to make it a routine.
    fn previous(&self, series: &Series, meeting: &Meeting) -> Option<Occurrence> {
        let from = shifted(meeting.start, -days(ROUTINE_DAYS));
        let earlier = matins_recurrence::expand(series, &self.moment.zone, from, meeting.start);
        earlier.into_iter().rfind(|earlier| !earlier.cancelled)
    }
}
