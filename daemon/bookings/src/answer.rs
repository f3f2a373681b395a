//! A model's reading of a mail, of which only what the mail itself says is kept.

use jiff::civil::{Date, Time};
use matins_domain::{Booking, BookingKind, LocalTime, Papers, Purchase, Stop};

use crate::markup::json;
use crate::markup::thing::Thing;
use crate::time::{self, Order};
use crate::words::{Folded, bare, number_after};
use crate::{Cover, money, place, receipt};

const MOST_BOOKINGS: usize = 12;

/// `answer` is the JSON that `prompts/bookings.md` asks for. `sent` is the day of the mail.
pub fn checked_answer(answer: &str, cover: Cover, sent: Date) -> Papers {
    let text = format!("{}\n{}\n{}", cover.name, cover.subject, cover.text);
    let mail = Evidence { words: Folded::of(&text), letters: bare(&text), text: &text, cover, sent };
    let things = json::things(answer);
    let listed = |name| things.iter().flat_map(move |thing| thing.things(name));
    Papers {
        bookings: listed("bookings").take(MOST_BOOKINGS).filter_map(|said| mail.booking(said)).collect(),
        purchases: listed("receipt").take(1).filter_map(|said| mail.purchase(said)).collect(),
    }
}

struct Evidence<'a> {
    cover: Cover<'a>,
    text: &'a str,
    words: Folded,
    letters: String,
    sent: Date,
}

impl Evidence<'_> {
    /// Empty unless the mail has it, however it is spaced.
    fn quoted(&self, said: &Thing, name: &str) -> String {
        let is_there = |value: &String| {
            let letters = bare(value);
            self.words.holds(value) || (letters.len() > 4 && self.letters.contains(&letters))
        };
        said.text(name).filter(is_there).unwrap_or_default()
    }

    fn booking(&self, said: &Thing) -> Option<Booking> {
        let named = said.text("kind").unwrap_or_default();
        let kind = BookingKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(&named));
        let is_cancelled = said.text("cancelled").is_some_and(|it| it == "true");
        let is_journey = kind.is_some_and(BookingKind::is_journey);
        let stop = |name| match self.quoted(said, name) {
            city if !is_journey => Stop { city, ..Stop::default() },
            name => crate::calendar::stop(&name),
        };
        let (origin, destination) = (stop("from"), stop("to"));
        let at = |name, stop: &Stop| {
            let mut written = time::parse(&said.text(name)?, Order::DayFirst)?;
            let LocalTime { date, time, .. } = written.local;
            // The mail's times are local ones, whatever offset a model adds.
            written.local = LocalTime { date, time: time.filter(|time| self.has_time(*time)), offset: None };
            let zone = place::zone_of(stop, kind == Some(BookingKind::Flight), &[]);
            Some(written.placed(zone.as_ref()))
        };
        let start =
            at("start", if is_journey { &origin } else { &destination }).filter(|it| self.has_date(it.date));
        // An arrival often has only its hour.
        let is_borne_out = |end: &LocalTime| {
            let next_day = start.and_then(|start| start.date.tomorrow().ok());
            self.has_date(end.date) || (end.time.is_some() && next_day == Some(end.date))
        };
        let booking = Booking {
            number: self.number(said, "reference"),
            name: self.quoted(said, "name"),
            end: at("end", &destination).filter(is_borne_out),
            by_model: true,
            kind,
            is_cancelled,
            start,
            origin,
            destination,
            ..Booking::default()
        };
        let is_told = match is_cancelled {
            // One whose leg is in doubt must not pass for the cancellation of all legs.
            true => self.words.has("cancelled") && (start.is_some() || said.text("start").is_none()),
            false => {
                kind.is_some()
                    && start.is_some()
                    && booking.name.len() + booking.destination.label().len() > 0
            }
        };
        is_told.then_some(booking).filter(|it| it.start.is_some() || !it.number.is_empty())
    }

    /// A model may have been shown a mask in its place.
    fn number(&self, said: &Thing, labels: &str) -> String {
        let quoted = Some(self.quoted(said, "number")).filter(|number| !number.is_empty());
        quoted.or_else(|| number_after(labels, self.cover)).unwrap_or_default()
    }

    fn purchase(&self, said: &Thing) -> Option<Purchase> {
        let sender = self.cover.address;
        let wanted = money::price(&said.text("total")?, &said.text("currency").unwrap_or_default(), sender)?;
        let figures = self.text.lines().flat_map(|line| money::figures(line, "", sender));
        let fitting =
            figures.filter(|it| it.is_price && it.money.thousandths.abs() == wanted.thousandths.abs());
        let mut total = fitting.map(|figure| figure.money).max_by_key(|money| !money.currency.is_empty())?;
        if total.currency.is_empty() && self.words.holds(&wanted.currency) {
            total.currency = wanted.currency;
        }
        let is_refund = wanted.thousandths < 0 && self.words.has("refund");
        total.thousandths = total.thousandths.abs() * if is_refund { -1 } else { 1 };
        let vendor = Some(self.quoted(said, "vendor")).filter(|it| !it.is_empty());
        let vendor = vendor.unwrap_or_else(|| receipt::vendor(self.cover));
        let category = said.text("category").filter(|it| receipt::CATEGORIES.contains(&it.as_str()));
        let date = said.text("date").and_then(|it| time::parse(&it, Order::DayFirst)).map(|it| it.local.date);
        Some(Purchase {
            category: category.unwrap_or_else(|| receipt::category(&[&vendor, self.cover.subject])),
            number: self.number(said, "order"),
            date: date.filter(|date| self.has_date(*date)),
            total: Some(total),
            is_cancelled: false,
            files: Vec::new(),
            by_model: true,
            vendor,
        })
    }

    /// A year that the mail leaves out is the one that puts the day near the mail's own.
    fn has_date(&self, date: Date) -> bool {
        let is_near = (-31..=334).contains(&(date.duration_since(self.sent).as_hours() / 24));
        let is_it = |written: matins_prose::WrittenDate| {
            (written.month, written.day) == (date.month(), date.day())
                && written.year.map_or(is_near, |year| year == date.year())
        };
        let has = |form: &str| self.words.holds(&date.strftime(form).to_string());
        let in_figures = ["%d %m", "%m %d", "%-d %-m", "%-m %-d"];
        self.text.lines().flat_map(matins_prose::dates).any(is_it)
            || in_figures.iter().any(|form| has(&format!("{form} %Y")) || has(&format!("{form} %y")))
            || ["%d%b%y", "%d%b%Y", "%Y %m %d"].into_iter().any(has)
            || (is_near && has("%d%b"))
    }

    fn has_time(&self, time: Time) -> bool {
        let has = |form: &str| self.words.holds(&time.strftime(form).to_string());
        let on_the_hour = ["%-I %p", "%-I%p", "%-H uhr", "%-Hh"];
        ["%H %M", "%-H %M", "%Hh%M", "%-Hh%M", "%-I %M %p", "%I %M %p", "%-I %M%p", "%I %M%p"]
            .into_iter()
            .any(has)
            || (time.minute() == 0 && on_the_hour.into_iter().any(has))
    }
}
