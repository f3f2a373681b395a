//! The legs and purchases that stand, and the legs that the next days bring.

use jiff::ToSpan;
use jiff::civil::Date;
use matins_bookings::{Leg, Paid, Parties};
use matins_domain::{Booking, Mention, Result};
use matins_prose::shorten;

use crate::Scene;

/// The brief names a leg from so many days before.
const DAYS_OF_NOTICE: i64 = 7;
/// The other mails about an order or a booking come within so many days of it.
const DAYS_AROUND_A_PURCHASE: i64 = 365;

impl Scene<'_> {
    /// All, or at least those that last until `since`.
    pub fn legs(&self, since: Option<Date>) -> Result<Vec<Leg>> {
        let mut claims = self.index.bookings(since, self.until())?;
        claims.retain(|claim| self.lets_through(&claim.label));
        Ok(matins_bookings::legs(claims, &Parties::new(self.own_addresses()), &self.moment.zone))
    }

    /// Those of `[from, to)`, newest first.
    pub fn purchases(&self, from: Date, to: Date) -> Result<Vec<Paid>> {
        let margin = DAYS_AROUND_A_PURCHASE.days();
        let mut claims =
            self.index.purchases(from.saturating_sub(margin), to.saturating_add(margin), self.until())?;
        claims.retain(|claim| self.lets_through(&claim.label));
        let mut all = matins_bookings::ledger(claims, &Parties::new(self.own_addresses()), &self.moment.zone);
        all.retain(|paid| (from..to).contains(&paid.date));
        Ok(all)
    }

    /// The legs that begin today or in the next days and are not over, each with its day.
    pub(crate) fn booked_ahead(&self) -> Result<Vec<(Date, Mention)>> {
        let (moment, today) = (&self.moment, self.moment.today());
        let mut claims = self.index.bookings(today.yesterday().ok(), self.until())?;
        claims.retain(|claim| {
            let holders: Vec<_> = claim.label.connections().map(|name| name.as_str().into()).collect();
            self.covers(&claim.label) && !self.is_retired(&holders)
        });
        let legs = matins_bookings::legs(claims, &Parties::new(self.own_addresses()), &moment.zone);
        let ahead = |leg: &Leg| {
            let day = leg.booking.start?.date;
            let is_near = (-DAYS_OF_NOTICE..=0).contains(&moment.days_since(day))
                || leg.begins(&moment.zone)? > moment.now && day < today;
            let is_muted = self.is_muted(&matins_domain::Person::new("", &leg.from));
            let stands = !leg.booking.is_cancelled && !is_muted && leg.ends(&moment.zone)? >= moment.now;
            let mail = *leg.sources.last()?;
            (is_near && stands)
                .then(|| (day, Mention::new(mail, "mail", &self.leg_line(leg), leg.label.clone())))
        };
        Ok(legs.iter().filter_map(ahead).collect())
    }

    /// "Friday 20:15 (UTC-08) Flight: UA 110 San Francisco → New York · RXJ34P". The time is that of
    /// the place, whose offset is named unless it is the owner's.
    pub fn leg_line(&self, leg: &Leg) -> String {
        let (Booking { start, kind, number, is_cancelled, .. }, moment) = (&leg.booking, &self.moment);
        let mut words = Vec::from_iter(start.map(|start| match start.date.year() == moment.today().year() {
            true => self.phrases.day(moment, start.date),
            false if moment.days_since(start.date).abs() <= DAYS_OF_NOTICE => {
                self.phrases.day(moment, start.date)
            }
            false => start.date.to_string(),
        }));
        if let Some((start, time)) = start.and_then(|start| Some((start, start.time?))) {
            words.push(time.strftime("%H:%M").to_string());
            let own = moment.zone.to_offset(start.instant(&moment.zone, time));
            let foreign =
                start.offset.and_then(|it| jiff::tz::Offset::from_seconds(it).ok()).filter(|it| *it != own);
            words.extend(foreign.map(|offset| format!("(UTC{offset})")));
        }
        words.extend(kind.map(|kind| format!("{}:", self.phrases.nth("booking_kinds", kind as i8))));
        words.push(shorten(&leg.title(), 90));
        words.extend((!number.is_empty()).then(|| format!("· {}", shorten(number, 24))));
        words.extend(is_cancelled.then(|| format!("({})", self.phrases.get("booking_cancelled"))));
        let doubter = leg.disputes.last().map(|dispute| shorten(&dispute.from, 60));
        words.extend(
            doubter.map(|who| format!("⚠ {}", self.phrases.say("booking_disputed", &[("who", &who)]))),
        );
        words.join(" ")
    }
}
