//! From a schema.org order or invoice, or the price of a reservation, to a purchase.

use matins_domain::{BookingKind, Money, Purchase};

use super::Graph;
use super::reservation::Reservation;
use super::thing::{Thing, Value};
use crate::time::{self, Order};
use crate::{Cover, MOST_PURCHASES, money, receipt};

const TOTAL: &str = "totalpaymentdue totalprice price pricespecification";

/// `things` are in the order of their nesting. An invoice speaks for the orders in it.
pub(super) fn purchases<'a>(things: &[&'a Thing], graph: &Graph<'a>, cover: Cover) -> Vec<Purchase> {
    let (mut found, mut billed) = (Vec::new(), Vec::<&Thing>::new());
    for thing in things {
        let is_open = found.len() < MOST_PURCHASES && !billed.iter().any(|it| std::ptr::eq(*it, *thing));
        if let Some(purchase) = is_open.then(|| purchase(thing, graph, cover)).flatten() {
            let is_nil = purchase.total.as_ref().is_some_and(|total| total.thousandths == 0);
            billed.extend(thing.things("referencesorder").filter(|_| !is_nil));
            found.push(purchase);
        }
    }
    found.dedup_by(|later, first| {
        let is_another = later.number != first.number && !later.number.is_empty() && !first.number.is_empty();
        later.total == first.total && later.vendor == first.vendor && !is_another
    });
    found
}

fn purchase<'a>(thing: &'a Thing, graph: &Graph<'a>, cover: Cover) -> Option<Purchase> {
    if !thing.is("order invoice") {
        return None;
    }
    let is_cancelled = thing.is_in_state("orderstatus paymentstatus", &["cancel", "declined"]);
    let total = total(thing, cover).or_else(|| sum(thing.things("acceptedoffer").map(|it| offer(it, cover))));
    let sign = if thing.is_in_state("orderstatus", &["returned"]) { -1 } else { 1 };
    let total = total.map(|total| Money { thousandths: sign * total.thousandths, ..total });
    // A parcel's markup names its order too. If this is a receipt, its text has the total.
    if total.is_none() && !is_cancelled {
        return None;
    }
    let vendor = thing.all("merchant seller provider broker").find_map(|value| graph.text(value));
    let goods: Vec<String> = thing
        .within(|_| false)
        .iter()
        .filter_map(|it| it.text("itemoffered ordereditem category"))
        .take(20)
        .collect();
    let orders = thing.things("referencesorder").chain([thing]);
    let vendor = vendor.unwrap_or_else(|| receipt::vendor(cover));
    Some(Purchase {
        category: receipt::category(&[
            &vendor,
            &goods.join(" "),
            cover.subject,
            if thing.is("order") { "order" } else { "" },
        ]),
        number: orders
            .filter_map(|it| it.text("ordernumber confirmationnumber identifier"))
            .next()
            .unwrap_or_default(),
        date: thing
            .text("orderdate")
            .and_then(|it| time::parse(&it, Order::DayFirst))
            .map(|it| it.local.date),
        vendor,
        total,
        is_cancelled,
        files: Vec::new(),
        by_model: false,
    })
}

/// Each leg repeats the price of the whole booking, while each ticket has its own.
pub(super) fn fare(reservations: &[Reservation], cover: Cover) -> Option<Purchase> {
    let Some(first) = reservations.iter().find(|reservation| !reservation.is_cancelled()) else {
        // A ticket stays paid until a refund comes, but a room or a table is seldom paid ahead.
        let stay = reservations
            .first()
            .filter(|it| matches!(it.kind, Some(BookingKind::Hotel | BookingKind::Restaurant)))?;
        return Some(Purchase { number: stay.number(), is_cancelled: true, ..Purchase::default() });
    };
    let mut numbers = Vec::new();
    let is_new = |it: &&Reservation| {
        let key = (it.number(), total(it.own(), cover));
        !numbers.contains(&key) && {
            numbers.push(key);
            true
        }
    };
    let booked = || reservations.iter().filter(|it| !it.is_cancelled());
    let tickets = booked().flat_map(|it| it.own().things("reservedticket")).map(|it| total(it, cover));
    let total = (first.package().and_then(|package| total(package, cover)))
        .or(sum(booked().filter(is_new).filter_map(|it| total(it.own(), cover)).map(Some)))
        .or_else(|| sum(tickets))?;
    let category = match first.kind {
        Some(BookingKind::Restaurant) => "food",
        Some(BookingKind::Ticket) => "entertainment",
        Some(BookingKind::Taxi) => "transport",
        _ => "travel",
    };
    Some(Purchase {
        vendor: first.seller().unwrap_or_else(|| receipt::vendor(cover)),
        number: first.number(),
        date: first
            .text("bookingtime")
            .and_then(|it| time::parse(&it, Order::DayFirst))
            .map(|it| it.local.date),
        total: Some(total),
        category: category.to_owned(),
        is_cancelled: false,
        files: Vec::new(),
        by_model: false,
    })
}

fn total(thing: &Thing, cover: Cover) -> Option<Money> {
    const CURRENCY: &str = "pricecurrency currency";
    let outer = || thing.within(|_| false).iter().find_map(|it| it.text(CURRENCY));
    thing.all(TOTAL).take(8).find_map(|value| {
        let (amount, currency) = match value {
            // Such as the postage.
            Value::Thing(inner) if inner.is("deliverychargespecification paymentchargespecification") => {
                return None;
            }
            Value::Thing(inner) => (inner.text("price value @value")?, inner.text(CURRENCY)),
            text => (text.text()?, None),
        };
        money::price(&amount, &currency.or_else(outer).unwrap_or_default(), cover.address)
    })
}

fn offer(offer: &Thing, cover: Cover) -> Option<Money> {
    let quantity = offer.things("eligiblequantity").find_map(|it| it.text("value")?.parse::<u8>().ok());
    let each = total(offer, cover)?;
    Some(Money { thousandths: each.thousandths * i64::from(quantity.unwrap_or(1)), ..each })
}

/// `None` unless all are known, and in one currency.
fn sum(mut amounts: impl Iterator<Item = Option<Money>>) -> Option<Money> {
    let first = amounts.next()??;
    amounts.try_fold(first, |sum, next| {
        let next = next.filter(|next| next.currency == sum.currency)?;
        Some(Money { thousandths: sum.thousandths.checked_add(next.thousandths)?, ..sum })
    })
}
