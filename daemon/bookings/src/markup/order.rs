//! From a schema.org order or invoice, or the price of a reservation, to a purchase.

use matins_domain::{BookingKind, Money, Purchase};

use super::Graph;
use super::reservation::Reservation;
use super::thing::{Thing, Value};
use crate::time::{self, Order};
use crate::{Cover, money, receipt};

const TOTAL: &str = "totalpaymentdue totalprice price pricespecification";

pub(super) fn purchase<'a>(thing: &'a Thing, graph: &Graph<'a>, cover: Cover) -> Option<Purchase> {
    if !thing.is("order invoice") {
        return None;
    }
    let is_cancelled = thing.is_in_state("orderstatus paymentstatus", &["cancel", "declined"]);
    let total = total(thing, cover).or_else(|| sum(thing.things("acceptedoffer").map(|it| offer(it, cover))));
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
    let orders = [thing].into_iter().chain(thing.things("referencesorder"));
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
    let first = reservations.iter().find(|reservation| !reservation.is_cancelled())?;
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
    thing.all(TOTAL).find_map(|value| {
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
