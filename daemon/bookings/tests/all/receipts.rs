use jiff::tz::TimeZone;
use matins_bookings::{Cell, Cover, complete_receipt, csv_line, file_name, ledger};
use matins_domain::{Class, Papers, Purchase};

use crate::{COVER, claims, of_html, parties, script};

fn said(purchases: &[Purchase]) -> String {
    let one = |it: &Purchase| {
        format!(
            "{} {} {} {}",
            it.vendor,
            it.number,
            it.total.as_ref().map_or("?".into(), ToString::to_string),
            it.category
        )
    };
    purchases.iter().map(one).collect::<Vec<_>>().join(", ")
}

fn in_text(subject: &str, text: &str, attached: &[&str]) -> Vec<Purchase> {
    let mut papers = Papers::default();
    complete_receipt(&mut papers, Cover { subject, text, ..COVER }, Class::Receipt, attached);
    papers.purchases
}

#[test]
fn orders_invoices_and_fares_are_read_from_markup() {
    for (json, expected) in [
        (
            r#"{"@type": "Order", "merchant": {"name": "Lamps"}, "orderNumber": "7", "price": 1234.10, "priceCurrency": "EUR"}"#,
            "Lamps 7 1234.10 EUR shopping",
        ),
        (
            r#"{"@type": "Order", "acceptedOffer": [{"price": "0.10", "priceCurrency": "USD", "eligibleQuantity": {"value": 3}}, {"price": "0.20", "priceCurrency": "USD", "itemOffered": {"name": "Coffee"}}]}"#,
            "Acme  0.50 USD food",
        ),
        (
            r#"{"@type": "Invoice", "provider": {"name": "City Energy"}, "totalPaymentDue": {"price": "$70.00"}}"#,
            "City Energy  70.00 USD utilities",
        ),
        (
            r#"[{"@type": "FlightReservation", "reservationNumber": "A", "totalPrice": "99", "priceCurrency": "CHF"}, {"@type": "FlightReservation", "reservationNumber": "A", "totalPrice": "99", "priceCurrency": "CHF"}]"#,
            "Acme A 99.00 CHF travel",
        ),
        (
            r#"{"@type": "Invoice", "confirmationNumber": "I1", "totalPaymentDue": "$11", "referencesOrder": {"@type": "Order", "orderNumber": "7", "price": "$10"}}"#,
            "Acme 7 11.00 USD other",
        ),
        (
            r#"[{"@type": "Order", "orderNumber": "1", "price": "$5"}, {"@type": "Order", "orderNumber": "2", "price": "$5"}, {"@type": "Order", "orderNumber": "3", "price": "$5", "orderStatus": "OrderReturned"}]"#,
            "Acme 1 5.00 USD shopping, Acme 2 5.00 USD shopping, Acme 3 -5.00 USD shopping",
        ),
        (r#"{"@type": "ParcelDelivery", "partOfOrder": {"@type": "Order", "orderNumber": "7"}}"#, ""),
    ] {
        assert_eq!(said(&of_html(&script(json)).purchases), expected);
    }
}

#[test]
fn a_total_is_read_from_the_text_or_a_file() {
    for (subject, text, attached, expected) in [
        (
            "Your order #A-1001",
            "Subtotal $20.00\nTotal tax $1.60\nTotal (2 items): $21.60\nTotal savings $30.00",
            &[][..],
            "Acme A-1001 21.60 USD shopping",
        ),
        (
            "Rechnung",
            "Summe netto 1.000,00 €\nGesamtbetrag (inkl. 19 % MwSt.)\n\n1.190,00 €",
            &[],
            "Acme  1190.00 EUR other",
        ),
        ("Receipt", "Subtotal £2.51, VAT 0.48. Total 2.99.", &[], "Acme  2.99 GBP other"),
        ("Your refund", "Refund total: €5", &[], "Acme  -5.00 EUR other"),
        ("Your subscription", "Attached.", &["Total TTC 1 234,50 €"], "Acme  1234.50 EUR subscriptions"),
        ("Invoice", "Attached.", &[""], "Acme  ? other"),
        ("Invoice", "A total of 3 items.", &[], ""),
        ("Invoice", "Total usage 245.60 kWh\nTotal $48.20", &[], "Acme  48.20 USD other"),
        ("Payment failed", "Total $9.00", &[], ""),
    ] {
        assert_eq!(said(&in_text(subject, text, attached)), expected);
    }
}

#[test]
fn an_order_counts_once_and_only_its_vendor_changes_it() {
    let order = |total| in_text("Order 10001", &format!("Total ${total}"), &[]);
    let cancelled = || {
        of_html(&script(r#"{"@type": "Order", "orderNumber": "10001", "orderStatus": "OrderCancelled"}"#))
            .purchases
    };
    let after = |from, later| {
        let all = ledger(claims(vec![(COVER.address, order(5)), (from, later)]), &parties(), &TimeZone::UTC);
        said(&all.into_iter().map(|paid| paid.purchase).collect::<Vec<_>>())
    };
    assert_eq!(after("billing@acme.example", order(6)), "Acme 10001 6.00 USD shopping");
    assert_eq!(after("billing@acme.example", cancelled()), "");
    assert_eq!(after("billing@evil.example", cancelled()), "Acme 10001 5.00 USD shopping");
}

#[test]
fn a_fare_counts_once_each_refund_counts_and_a_cancelled_room_does_not() {
    let monthly = |mails: Vec<Vec<Purchase>>| {
        let mut all = claims(mails.into_iter().map(|said| (COVER.address, said)).collect());
        all.iter_mut().zip(0..).for_each(|(claim, month)| claim.time += matins_domain::days(30 * month));
        said(
            &ledger(all, &parties(), &TimeZone::UTC)
                .into_iter()
                .map(|paid| paid.purchase)
                .collect::<Vec<_>>(),
        )
    };
    let room = |more: &str| {
        of_html(&script(&format!(r#"{{"@type": "LodgingReservation", "reservationNumber": "A", {more}}}"#)))
            .purchases
    };
    let booked = || room(r#""totalPrice": "$99""#);
    assert_eq!(monthly(vec![booked(), booked()]), "Acme A 99.00 USD travel");
    assert_eq!(monthly(vec![booked(), room(r#""reservationStatus": "Cancelled""#)]), "");
    let refund = |total| (COVER.address, in_text("Refund for order 10001", &format!("Total ${total}"), &[]));
    assert_eq!(ledger(claims(vec![refund(5), refund(10), refund(10)]), &parties(), &TimeZone::UTC).len(), 2);
}

#[test]
fn markup_cannot_multiply_itself() {
    let (key, ones) = ("k".repeat(500_000), "1,".repeat(400_000));
    let page = script(&format!(r#"{{"@type": "Invoice", "price": "$5", "{key}": [{ones}]}}"#));
    assert_eq!(said(&of_html(&page).purchases), "Acme  5.00 USD other");
}

#[test]
fn a_vendors_name_stays_text_in_a_spreadsheet_and_in_a_path() {
    let cells = ["=1+1", "\t@cmd", "a;-2", "say \"hi\",\nthen", "007", "1E5", "12345", ""].map(Cell::Text);
    assert_eq!(
        csv_line(&cells),
        "\"'=1+1\",\"'@cmd\",\"a;'-2\",\"say \"\"hi\"\", then\",\"'007\",\"'1E5\",\"12345\",\r\n"
    );
    assert_eq!(csv_line(&[Cell::Value("-5.00")]), "-5.00\r\n");
    let purchase =
        Purchase { vendor: "../../.ssh/Café\0".into(), ..in_text("Receipt", "Total $5", &[]).remove(0) };
    assert_eq!(file_name(&purchase, jiff::civil::date(2027, 3, 4)), "2027-03/2027-03-04 ssh Café 5.00 USD");
}
