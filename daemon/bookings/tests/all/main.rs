//! Mails in, lines out.
#![allow(clippy::unwrap_used, reason = "a failed step should stop the test where it failed")]

mod answers;
mod calendars;
mod markup;
mod receipts;
mod trips;

use jiff::tz::TimeZone;
use matins_bookings::{Cover, Leg, Parties};
use matins_domain::{Booking, Claim, Id, Label, Papers, instant};

const COVER: Cover = Cover { name: "Acme", address: "post@acme.example", subject: "Hello", text: "" };

fn script(json: &str) -> String {
    format!("<script type=\"application/ld+json\">{json}</script>")
}

fn of_html(html: &str) -> Papers {
    matins_bookings::read(COVER, &[html], &[])
}

/// Each is a mail's sender and what it says. They came a minute apart.
fn claims<T>(mails: Vec<(&str, Vec<T>)>) -> Vec<Claim<T>> {
    let of_mail = |((from, all), place): ((&str, Vec<T>), i64)| {
        let (mail, time, from) =
            (Id::from_bits(place as u64), instant(1_800_000_000 + 60 * place), from.to_owned());
        let claim = move |about| Claim {
            about,
            mail,
            from: from.clone(),
            is_forged: false,
            time,
            known_at: time,
            label: Label::OUTSIDE,
        };
        all.into_iter().map(claim)
    };
    mails.into_iter().zip(0..).flat_map(of_mail).collect()
}

fn parties() -> Parties {
    Parties::new(&["sam@work.example".to_owned()])
}

fn legs(mails: Vec<(&str, Vec<Booking>)>) -> Vec<Leg> {
    matins_bookings::legs(claims(mails), &parties(), &TimeZone::UTC)
}

fn line(leg: &Leg) -> String {
    let Booking { kind, number, start, end, is_cancelled, .. } = &leg.booking;
    let [start, end] = [start, end].map(|time| time.map_or("-".to_owned(), |it| it.stamp(&TimeZone::UTC)));
    let state = if *is_cancelled { " cancelled" } else { "" };
    format!("{} {number} | {} | {start} {end}{state}", kind.unwrap().name(), leg.title())
}

fn lines(papers: Papers) -> Vec<String> {
    legs(vec![(COVER.address, papers.bookings)]).iter().map(line).collect()
}
