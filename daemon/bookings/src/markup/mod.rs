//! schema.org markup, with the older names that Google's documentation for Gmail still uses.

pub mod json;
mod order;
mod page;
mod reservation;
pub mod thing;

use matins_domain::text::head;
use matins_domain::{Booking, Papers};

use self::reservation::Reservation;
use self::thing::{Thing, Value};
use crate::time::Order;
use crate::{Cover, MOST_BOOKINGS, MOST_PURCHASES};

/// Of each page, the rest is not read.
const MAX_BYTES: usize = 2 << 20;

/// Most of a mailbox's bytes pass through here, and no further.
#[inline]
pub fn may_have_markup(html: &str) -> bool {
    html.contains("schema.org") || html.contains("ld+json")
}

pub fn read(cover: Cover, pages: &[&str]) -> Papers {
    // Newsletters and notifications have markup too, for their logo or a button.
    let types = ["Reservation", "reservationNumber", "orderNumber", "Order\"", "/Order", "Invoice"];
    let is_promising = |page: &&str| types.iter().any(|it| page.contains(it)) || cover.speaks_of_a_booking();
    let pages: Vec<&str> = pages.iter().map(|page| head(page, MAX_BYTES)).filter(is_promising).collect();
    let things: Vec<Thing> = pages.iter().take(MOST_PURCHASES).flat_map(|page| page::things(page)).collect();
    of_things(cover, &things, &pages)
}

/// `sources` are the texts that they were read from.
pub fn of_things(cover: Cover, things: &[Thing], sources: &[&str]) -> Papers {
    let all: Vec<&Thing> = things.iter().flat_map(|thing| thing.within(|_| false)).collect();
    let graph = Graph::of(&all);
    let mut reservations = Reservation::all_in(things, &graph);
    // Newsletters advertise events with the same markup.
    if reservations.is_empty() && cover.speaks_of_a_booking() {
        reservations = Reservation::bare_in(things, &graph);
    }
    let read = |order| -> Vec<Booking> {
        reservations.iter().filter_map(|it| it.booking(order)).take(MOST_BOOKINGS).collect()
    };
    let (day_first, month_first) = (read(Order::DayFirst), read(Order::MonthFirst));
    let is_month_first =
        day_first != month_first && doubt(&month_first, sources) < doubt(&day_first, sources);
    let mut purchases = order::purchases(&all, &graph, cover);
    if purchases.is_empty() {
        purchases.extend(order::fare(&reservations, cover));
    }
    Papers { bookings: if is_month_first { month_first } else { day_first }, purchases }
}

/// A ticket's number often holds its date. Failing that, the shorter trip is the likelier.
fn doubt(bookings: &[Booking], sources: &[&str]) -> (usize, i64) {
    let dates: Vec<_> =
        bookings.iter().flat_map(|it| [it.start, it.end]).flatten().map(|it| it.date).collect();
    let is_unheard_of = |date: &&jiff::civil::Date| {
        let forms = [date.to_string(), date.strftime("%Y%m%d").to_string()];
        !forms.iter().any(|form| sources.iter().any(|source| source.contains(form)))
    };
    let span = dates.iter().max().zip(dates.iter().min());
    let hours = span.map_or(0, |(last, first)| last.duration_since(*first).as_hours());
    (dates.iter().filter(is_unheard_of).count(), hours)
}

/// The things that others can refer to by `@id`.
struct Graph<'a>(std::collections::HashMap<String, &'a Thing>);

impl<'a> Graph<'a> {
    fn of(all: &[&'a Thing]) -> Self {
        let typed = all.iter().rev().filter(|thing| thing.types().next().is_some());
        Self(typed.filter_map(|thing| Some((thing.text("@id")?, *thing))).collect())
    }

    fn thing(&self, value: &'a Value) -> Option<&'a Thing> {
        match value {
            Value::Text(id) => self.0.get(id).copied(),
            Value::Thing(thing) if thing.types().next().is_some() => Some(thing),
            Value::Thing(thing) => thing.text("@id").and_then(|id| self.0.get(&id).copied()).or(Some(thing)),
        }
    }

    fn text(&self, value: &'a Value) -> Option<String> {
        self.thing(value).map_or_else(|| value.text(), |thing| thing.text("@value name legalname"))
    }
}
