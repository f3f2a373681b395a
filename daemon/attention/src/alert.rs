//! The message before a meeting.

use matins_domain::text::one_line;
use matins_domain::{About, FolderRole, Origin, Result, days, shifted};

use crate::loops::Letter;
use crate::phrases::clock;
use crate::{Meeting, Preparation, Scene};

/// Older mail is unlikely to bear on the meeting.
const MAIL_REACH: i64 = 30;
const MAILS_SHOWN: usize = 2;
const GUESTS_LOOKED_UP: usize = 20;

impl Scene<'_> {
    pub fn is_recent_mail(&self, time: jiff::Timestamp) -> bool {
        time >= shifted(self.moment.now, -days(MAIL_REACH))
    }

    pub fn alert(&self, meeting: &Meeting, preparation: Option<&Preparation>) -> Result<(String, About)> {
        let occurrence = &meeting.occurrence;
        let (time, title) = (clock(&self.moment, meeting.start), self.phrases.title(&occurrence.title));
        let mut lines = vec![self.phrases.say("starts", &[("time", &time), ("title", &title)])];
        let mut about = About::from_iter([meeting.mention(&lines[0])]);
        let news = self.news_about(meeting)?;
        lines.extend(news.iter().map(|news| news.line.clone()));
        news.iter().for_each(|news| about.mention(news.clone()));
        let place = occurrence.location.as_ref().filter(|place| Some(*place) != occurrence.link.as_ref());
        let place = place.filter(|place| news.iter().all(|news| !news.line.ends_with(*place)));
        lines.extend(place.map(|place| one_line(place, 120)));
        if let Some(journey) = self.journey_to(meeting)? {
            about.label.absorb(&journey.trip.label);
            lines.push(self.journey_line(&journey));
        }
        lines.extend(occurrence.link.clone());

        let guests = meeting.host.iter().chain(occurrence.attendees.iter().map(|guest| &guest.person));
        let mut latest = Vec::new();
        for guest in
            guests.filter(|guest| !self.owner.is(guest) && !self.is_muted(guest)).take(GUESTS_LOOKED_UP)
        {
            let mut mails = self.index.latest_from(&guest.address, self.until())?.into_iter();
            latest.extend(mails.find(|item| {
                let is_letter =
                    Letter::of(self, item).is_some_and(|letter| letter.mail.origin == Origin::Direct);
                is_letter
                    && self.holds(&item.connections)
                    && self.is_recent_mail(item.known_at)
                    && !item.marks.is_in(FolderRole::Trash)
            }));
        }
        latest.retain(|item| preparation.is_none_or(|prepared| !prepared.sources.contains(&item.id)));
        latest.sort_by_key(|item| std::cmp::Reverse((item.known_at, item.id)));
        latest.dedup_by_key(|item| item.id);
        for item in latest.iter().filter(|item| news.iter().all(|news| news.id != item.id)).take(MAILS_SHOWN)
        {
            about.mention(item.mention());
            let who = item.from.as_ref().map(crate::loops::name).unwrap_or_default();
            let when = self.phrases.day(&self.moment, self.moment.local(item.known_at).date());
            let title = self.phrases.subject(&item.title);
            lines.push(self.phrases.say("latest_mail", &[("who", &who), ("when", &when), ("title", &title)]));
        }
        let prepared = preparation.map(|prepared| prepared.word(self, true, &mut about)).unwrap_or_default();
        Ok(([vec![lines.join("\n")], prepared].concat().join("\n\n"), about))
    }
}
