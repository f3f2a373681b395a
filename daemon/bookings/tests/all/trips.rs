use jiff::tz::TimeZone;
use matins_bookings::{Leg, itineraries};
use matins_domain::Booking;

use crate::{claims, legs, of_html, parties, script};

const AIRLINE: &str = "booking@air.example";

/// From "NUMBER FROM TO DAY HOUR", in June 2027.
fn flight(words: &str) -> Booking {
    let [number, from, to, day, hour] = words.split(' ').collect::<Vec<_>>()[..] else { panic!("{words}") };
    let json = format!(
        r#"{{"@type": "FlightReservation", "reservationNumber": "{number}", "reservationFor":
            {{"departureAirport": "{from}", "arrivalAirport": "{to}", "departureTime": "2027-06-{day}T{hour}:00"}}}}"#
    );
    of_html(&script(&json)).bookings.remove(0)
}

fn flights(all: &[&str]) -> Vec<Booking> {
    all.iter().map(|words| flight(words)).collect()
}

fn cancellation(number: &str) -> Vec<Booking> {
    let json = format!(
        r#"{{"@type": "Reservation", "reservationNumber": "{number}", "reservationStatus": "http://schema.org/ReservationCancelled"}}"#
    );
    of_html(&script(&json)).bookings
}

fn short(legs: &[Leg]) -> String {
    let one = |leg: &Leg| {
        let (start, marks) = (
            leg.booking.start.unwrap(),
            [(leg.booking.is_cancelled, " ✗"), (!leg.disputes.is_empty(), " ?")],
        );
        let marks: String = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect();
        format!("{} {} {}{marks}", leg.title(), start.date.day(), start.time.unwrap_or_default().hour())
    };
    legs.iter().map(one).collect::<Vec<_>>().join(", ")
}

#[test]
fn later_mail_of_the_same_firm_changes_the_booking() {
    let booked = || (AIRLINE, flights(&["A1 BER LIS 01 09", "A1 BER LIS 01 09", "A1 LIS BER 08 17"]));
    let off = Booking { is_cancelled: true, ..flight("A1 LIS BER 08 17") };
    for (later, expected) in [
        (flights(&["A1 BER LIS 01 09"]), "BER → LIS 1 9, LIS → BER 8 17"),
        (flights(&["a1 BER LIS 03 11"]), "BER → LIS 3 11, LIS → BER 8 17"),
        (flights(&["A1 BER FRA 01 07", "A1 FRA LIS 01 10"]), "BER → FRA 1 7, FRA → LIS 1 10, LIS → BER 8 17"),
        (flights(&["B2 BER LIS 20 09"]), "BER → LIS 1 9, LIS → BER 8 17, BER → LIS 20 9"),
        (vec![off], "BER → LIS 1 9, LIS → BER 8 17 ✗"),
        (cancellation("A1"), "BER → LIS 1 9 ✗, LIS → BER 8 17 ✗"),
        (cancellation("B2"), "BER → LIS 1 9, LIS → BER 8 17"),
    ] {
        assert_eq!(short(&legs(vec![booked(), ("news@mail.air.example", later)])), expected);
    }
}

#[test]
fn a_change_or_a_cancellation_need_not_repeat_the_booking() {
    let read = |json: &str| of_html(&script(json)).bookings;
    let after = |later| {
        short(&legs(vec![(AIRLINE, flights(&["A1 BER FRA 01 07", "A1 FRA LIS 01 10"])), (AIRLINE, later)]))
    };
    assert_eq!(after(flights(&["A1 BER LIS 01 08"])), "BER → LIS 1 8, FRA → LIS 1 10 ✗");
    for kind in [r#""FlightReservation", "provider": {"name": "Acme Air"}"#, r#""ReservationPackage""#] {
        let off =
            format!(r#"{{"@type": {kind}, "reservationNumber": "A1", "reservationStatus": "Cancelled"}}"#);
        assert_eq!(after(read(&off)), "BER → FRA 1 7 ✗, FRA → LIS 1 10 ✗");
    }
    let stay =
        |more| read(&format!(r#"{{"@type": "LodgingReservation", "reservationNumber": "7", {more}}}"#));
    let booked = stay(r#""checkinDate": "2027-06-01", "reservationFor": {"name": "Inn"}"#);
    assert_eq!(
        short(&legs(vec![(AIRLINE, booked), (AIRLINE, stay(r#""checkinDate": "2027-06-03""#))])),
        "Inn 3 0"
    );
}

#[test]
fn nobody_else_can() {
    for (seller, stranger) in [
        (AIRLINE, "booking@air.example.evil.example"),
        (AIRLINE, "booking@evil-air.example"),
        ("inn@gmail.com", "other@gmail.com"),
        ("desk@air.co.uk", "desk@evil.co.uk"),
        ("travel@work.example", "colleague@work.example"),
    ] {
        let booked = || (seller, flights(&["A1 BER LIS 01 09"]));
        for said in [cancellation("A1"), flights(&["A1 BER LIS 02 23"])] {
            assert_eq!(short(&legs(vec![booked(), (stranger, said)])), "BER → LIS 1 9 ?", "{stranger}");
        }
        let echo = (stranger, flights(&["A1 BER LIS 01 09"]));
        assert_eq!(short(&legs(vec![booked(), echo, (stranger, cancellation("A1"))])), "BER → LIS 1 9 ?");
        assert_eq!(short(&legs(vec![(stranger, cancellation("A1")), booked()])), "BER → LIS 1 9 ?");
    }
    let mut forged = claims(vec![(AIRLINE, flights(&["A1 BER LIS 01 09"])), (AIRLINE, cancellation("A1"))]);
    forged[1].is_forged = true;
    assert_eq!(short(&matins_bookings::legs(forged, &parties(), &TimeZone::UTC)), "BER → LIS 1 9 ?");
    let mut forged = claims(vec![(AIRLINE, flights(&["A1 BER LIS 01 09"]))]);
    forged[0].is_forged = true;
    assert_eq!(matins_bookings::legs(forged, &parties(), &TimeZone::UTC), []);
}

#[test]
fn a_trip_lasts_until_the_way_home() {
    let other = |json: &str| of_html(&script(json)).bookings.remove(0);
    let mut all = flights(&[
        "A BER FRA 01 07",
        "A FRA LIS 01 10",
        "B OPO BER 09 17",
        "C BER OSL 10 08",
        "D BER ROM 20 08",
    ]);
    all.extend([
        other(r#"{"@type": "LodgingReservation", "checkinDate": "2027-06-01", "checkoutDate": "2027-06-04", "reservationFor": {"name": "Inn", "address": {"addressLocality": "Lisbon"}}}"#),
        other(r#"{"@type": "EventReservation", "reservationFor": {"name": "Fado", "startDate": "2027-06-06T21:00"}}"#),
        other(r#"{"@type": "EventReservation", "reservationFor": {"name": "Opera", "startDate": "2027-06-15T19:00"}}"#),
    ]);
    let trips = itineraries(legs(vec![(AIRLINE, all)]), &TimeZone::UTC);
    assert_eq!(
        trips.iter().map(|trip| format!("{}: {}", trip.name, short(&trip.legs))).collect::<Vec<_>>(),
        [
            "Lisbon: BER → FRA 1 7, FRA → LIS 1 10, Inn 1 0, Fado 6 21, OPO → BER 9 17",
            "OSL: BER → OSL 10 8",
            "Opera: Opera 15 19",
            "ROM: BER → ROM 20 8"
        ]
    );
}
