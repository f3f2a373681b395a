//! Trips and receipts, from a mailbox to the commands and the brief.

mod by_model;
mod receipts;
mod trips;

use matins_testkit::attachments::{multipart, part};
use serde_json::{Value, json};

use crate::column;
use crate::fixtures::*;
use crate::talk::*;

pub const AIRLINE: &str = "Example Air <booking@air.example>";

pub fn marked_up(from: &'static str, subject: &str, markup: &Value, files: &[String]) -> Letter {
    let html = format!("<script type=\"application/ld+json\">{markup}</script><p>Thank you.</p>");
    let parts = [&[format!("Content-Type: text/html; charset=utf-8\n\n{html}")], files].concat();
    letter(from, subject, "").header(&multipart("Thank you.", &parts))
}

/// Its times are local, with no offset.
pub fn flight(from: &str, to: &str, departure: &str) -> Value {
    json!({
        "@context": "http://schema.org", "@type": "FlightReservation", "reservationNumber": "ZX81QL",
        "reservationFor": {
            "@type": "Flight", "flightNumber": "400", "airline": { "iataCode": "XA" }, "departureTime": departure,
            "departureAirport": { "iataCode": from }, "arrivalAirport": { "iataCode": to },
        },
    })
}

pub fn order(vendor: &str, price: &str, pdf: &[u8]) -> Letter {
    let markup = json!({
        "@context": "http://schema.org", "@type": "Order", "merchant": { "name": vendor },
        "orderNumber": "007", "orderDate": "2026-03-14", "price": price, "priceCurrency": "EUR",
    });
    let files = [part("../invoice.pdf", "application/pdf", pdf)];
    marked_up("Shop <orders@shop.example>", "Your order", &markup, &files).at("2026-03-14T12:00:00Z")
}
