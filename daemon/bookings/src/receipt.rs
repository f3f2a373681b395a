//! Receipts that have no markup: the total in their text or in their PDF.

use jiff::civil::Date;
use matins_domain::text::{head, one_line, words_of};
use matins_domain::{Class, Money, Papers, Purchase};

use crate::words::{Folded, List, number_after};
use crate::{Cover, LONGEST, money, party};

/// The first that fits counts.
pub const CATEGORIES: [&str; 11] = [
    "groceries",
    "food",
    "transport",
    "travel",
    "health",
    "utilities",
    "entertainment",
    "software",
    "donations",
    "subscriptions",
    "shopping",
];
const MAX_BYTES: usize = 32 << 10;
/// A label stands within so many bytes before its amount.
const NEAR: usize = 60;

/// Gives a receipt, or a paid booking, the purchase that its markup has not. `attached` are its files' texts.
pub fn complete_receipt(papers: &mut Papers, cover: Cover, class: Class, attached: &[&str]) {
    let is_read = papers.purchases.iter().any(|it| it.total.is_some() || it.is_cancelled);
    if is_read || !matches!(class, Class::Receipt | Class::Travel) {
        return;
    }
    let subject = Folded::of(cover.subject);
    let is_refund = subject.has("refund");
    if subject.has("unpaid") || (subject.has("cancelled") && !is_refund) {
        return;
    }
    let mut texts = [cover.text].into_iter().chain(attached.iter().copied());
    let mut total = texts.find_map(|text| total_in(text, cover.address));
    // With a file, it is worth keeping even if nobody can read the amount.
    if total.is_none() && (class != Class::Receipt || attached.is_empty()) {
        return;
    }
    total.iter_mut().filter(|_| is_refund).for_each(|total| total.thousandths = -total.thousandths.abs());
    let (vendor, is_travel) = (vendor(cover), class == Class::Travel);
    let booked = papers.bookings.first().map(|booking| booking.number.clone());
    let labels = if is_travel { ["reference", "order"] } else { ["order", "reference"] };
    papers.purchases = vec![Purchase {
        category: if is_travel { "travel".to_owned() } else { category(&[&vendor, cover.subject]) },
        number: booked.or_else(|| labels.iter().find_map(|it| number_after(it, cover))).unwrap_or_default(),
        vendor,
        total,
        date: None,
        is_cancelled: false,
        files: Vec::new(),
        by_model: false,
    }];
}

/// The amount with the surest label, and of those the largest, since tax and postage have totals too.
fn total_in(text: &str, sender: &str) -> Option<Money> {
    let (labels, partial) = (["amount", "total", "paid"].map(List::named), List::named("partial"));
    let (mut best, mut currency, mut above) = (None::<(usize, Money)>, String::new(), "");
    for line in head(text, MAX_BYTES).lines().filter(|line| !line.trim().is_empty()) {
        let mut from = 0;
        for figure in money::figures(line, "", sender).into_iter().filter(|figure| figure.is_price) {
            if currency.is_empty() {
                currency.clone_from(&figure.money.currency);
            }
            let before = line
                .get(line.ceil_char_boundary(figure.offset.saturating_sub(NEAR)).max(from)..figure.offset);
            let before = before.unwrap_or_default();
            // In a table, the label may be on the line above.
            let is_alone = from == 0
                && before.chars().filter(|c| c.is_alphabetic()).count() <= 3
                && !before.contains('合');
            let label = Folded::of(if is_alone { above } else { before });
            let rank =
                labels.iter().rposition(|labels| labels.is_in(&label)).filter(|_| !partial.is_in(&label));
            from = figure.offset;
            let key =
                |rank: usize, money: &Money| (rank, !money.currency.is_empty(), money.thousandths.abs());
            if let Some(rank) = rank
                && best.as_ref().is_none_or(|(known, money)| key(*known, money) < key(rank, &figure.money))
            {
                best = Some((rank, figure.money));
            }
        }
        above = if from == 0 && line.len() <= NEAR { line } else { "" };
    }
    best.map(|(_, total)| if total.currency.is_empty() { Money { currency, ..total } } else { total })
}

pub fn vendor(cover: Cover) -> String {
    let name = cover.name.trim_matches(['"', '\'', ' ']);
    let is_telling = !name.is_empty() && !name.contains('@') && !crate::words::bare(name).contains("NOREPLY");
    let host = cover.address.rsplit('@').next().unwrap_or_default();
    one_line(if is_telling { name } else { party::registered(host) }, LONGEST)
}

/// By the first of the texts that gives a clue, though any clue counts more than that it is a shop.
pub fn category(texts: &[&str]) -> String {
    let texts: Vec<Folded> = texts.iter().map(|text| Folded::of(text)).collect();
    let (special, general) = CATEGORIES.split_at(CATEGORIES.len() - 1);
    let among = |names: &[&'static str]| {
        texts.iter().find_map(|text| names.iter().copied().find(|name| text.has(name)))
    };
    among(special).or_else(|| among(general)).unwrap_or("other").to_owned()
}

/// From the folder of receipts, without its ending: `2027-03/2027-03-14 Acme 12.50 EUR`. A stranger
/// chose the vendor's name, so only its letters and digits are kept.
pub fn file_name(purchase: &Purchase, date: Date) -> String {
    let vendor = words_of(&purchase.vendor).collect::<Vec<_>>().join(" ");
    let total = purchase.total.as_ref().map(Money::to_string).unwrap_or_default();
    let name = one_line(&format!("{date} {} {total}", head(&vendor, 60)), LONGEST);
    format!("{}/{name}", date.strftime("%Y-%m"))
}
