//! Reads bookings and receipts from mail, and works out what stands. No I/O.
//!
//! One mail gives `Papers`: from `markup`, else from a `calendar` attachment, else from the total in its
//! text (`receipt`) or from a model's `answer`. `trips` and `ledger` then put all mails' claims together.

mod answer;
mod calendar;
mod csv;
mod ledger;
mod markup;
mod money;
mod party;
mod place;
mod receipt;
mod time;
mod trips;
mod words;

use matins_domain::{Class, Papers, Person};

pub use answer::checked_answer;
pub use csv::{Cell, csv_line};
pub use ledger::{Paid, ledger, totals};
pub use markup::may_have_markup;
pub use party::Parties;
pub use receipt::{complete_receipt, file_name};
pub use trips::{Dispute, Itinerary, Leg, itineraries, legs};
pub use words::bare;

/// Of one mail.
const MOST_BOOKINGS: usize = 50;
const MOST_PURCHASES: usize = 10;
/// In characters, of a name or any other value.
const LONGEST: usize = 160;

/// What is known of a mail besides its markup and attachments.
#[derive(Clone, Copy, Default)]
pub struct Cover<'a> {
    /// The sender's name, which may be empty.
    pub name: &'a str,
    pub address: &'a str,
    pub subject: &'a str,
    pub text: &'a str,
}

impl<'a> Cover<'a> {
    pub fn of(from: Option<&'a Person>, subject: &'a str, text: &'a str) -> Self {
        let (name, address) = from.map_or(("", ""), |from| (&from.name, &from.address));
        Self { name, address, subject, text }
    }

    fn speaks_of_a_booking(&self) -> bool {
        words::Folded::of(self.subject).has("booking")
    }
}

/// From a mail's HTML parts and its iCalendar attachments.
pub fn read(cover: Cover, pages: &[&str], calendars: &[&[u8]]) -> Papers {
    let mut papers = markup::read(cover, pages);
    if papers.bookings.iter().all(|booking| booking.start.is_none()) {
        let attached = calendars.iter().take(MOST_BOOKINGS);
        papers.bookings.extend(attached.flat_map(|calendar| calendar::read(cover, calendar)));
    }
    papers.bookings.truncate(MOST_BOOKINGS);
    papers.purchases.truncate(MOST_PURCHASES);
    papers
}

/// Whether the mail is likely to hold a booking or an amount that code could not read.
pub fn needs_a_model(cover: Cover, class: Class, papers: &Papers) -> bool {
    let lacks_total = papers.purchases.iter().all(|it| it.total.is_none() && !it.is_cancelled);
    let is_booking = || cover.speaks_of_a_booking() && words::number_after("reference", cover).is_some();
    papers.bookings.is_empty()
        && match class {
            Class::Travel => true,
            Class::Receipt => lacks_total || cover.speaks_of_a_booking(),
            Class::Notification | Class::Personal | Class::Newsletter => is_booking(),
        }
}
