use matins_bookings::Cover;

use crate::{COVER, lines, of_html, script};

#[test]
fn each_kind_of_reservation_is_read() {
    for (json, expected) in [
        (
            r#"{"@type": "FlightReservation", "reservationId": "K1", "reservationFor": {"@type": "Flight", "flightNumber": "NH204",
               "provider": {"iataCode": "NH"}, "departureAirport": {"iataCode": "FRA"}, "arrivalAirport": "HND",
               "departureTime": "2027-07-01T12:10", "arrivalTime": "2027-07-01T23:10:00Z"}}"#,
            "flight K1 | NH204 FRA → HND | 2027-07-01T12:10:00+02:00 2027-07-02T08:10:00+09:00",
        ),
        (
            r#"{"@type": "TrainReservation", "reservationNumber": 4711, "reservationFor": {"trainName": "ICE", "trainNumber": "72",
               "departureStation": {"name": "Berlin Hbf"}, "arrivalStation": {"name": "Basel SBB"}, "departureTime": "2027-01-04 08:30"}}"#,
            "train 4711 | ICE 72 Berlin Hbf → Basel SBB | 2027-01-04T08:30:00+01:00 -",
        ),
        (
            r#"{"@type": "BusReservation", "reservationNumber": "B", "reservationFor": {"busCompany": {"name": "Swift"},
               "departureBusStop": {"name": "Here"}, "arrivalBusStop": {"name": "There"}, "departureTime": "2027-01-04T12:30:00-05:00"}}"#,
            "bus B | Swift Here → There | 2027-01-04T12:30:00-05:00 -",
        ),
        (
            r#"{"@type": "LodgingReservation", "reservationNumber": "H", "checkinDate": "2027-04-11", "checkoutDate": "2027-04-13",
               "reservationFor": {"@type": "Hotel", "name": "Paris Inn", "checkinTime": "15:00", "address": {"addressLocality": "Tokyo"}}}"#,
            "hotel H | Paris Inn | 2027-04-11T15:00:00+09:00 2027-04-13",
        ),
        (
            r#"{"@type": ["schema:FoodEstablishmentReservation"], "reservationNumber": "T", "startTime": "2027-04-10T19:00:00+00:00",
               "reservationFor": {"name": "Fish &amp; Chips \ud83d\udc1f"}}"#,
            "restaurant T | Fish & Chips 🐟 | 2027-04-10T19:00:00+00:00 -",
        ),
        (
            r#"{"@type": "RentalCarReservation", "reservationNumber": "C", "reservationFor": {"name": "Compact", "rentalCompany": {"name": "Wheels"}},
               "pickupLocation": {"name": "Pier 1"}, "pickupTime": "2027-08-05T16:00:00-07:00", "dropoffTime": "2027-08-06T20:00:00-07:00"}"#,
            "car C | Wheels Compact Pier 1 | 2027-08-05T16:00:00-07:00 2027-08-06T20:00:00-07:00",
        ),
        (
            r##"{"@graph": [{"@type": "ReservationPackage", "reservationNumber": "P", "subReservation": [{"@type": "Reservation", "reservationFor": {"@id": "#gig"}}]},
               {"@type": "MusicEvent", "@id": "#gig", "name": "Gig", "startDate": {"@value": "2027-05-01T20:00:00+02:00"}}]}"##,
            "ticket P | Gig | 2027-05-01T20:00:00+02:00 -",
        ),
    ] {
        assert_eq!(lines(of_html(&script(json))), [expected]);
    }
}

#[test]
fn broken_json_gives_the_same_as_sound() {
    let sound = r#"[{"@type": "EventReservation", "reservationNumber": "E1", "reservationFor": {"name": "The \"Big\" Night", "startDate": "2027-05-01"}}]"#;
    let expected = ["ticket E1 | The \"Big\" Night | 2027-05-01 -"];
    for json in [
        sound.to_owned(),
        sound.replace("\\\"", "\""),
        sound.replace("}}]", ",},},];"),
        sound.replace("}}]", ""),
        sound.replace("\", \"", "\"\n\""),
        sound.replace("\"E1\",", "'E1', // the number\n empty: , "),
        sound.replace(" Night", "\r\n  Night"),
        sound.replace('"', "&quot;"),
        format!("//<![CDATA[\n{sound}\n//]]>"),
        format!("<!-- {sound}{sound} -->"),
    ] {
        assert_eq!(lines(of_html(&script(&json))), expected, "{json}");
    }
}

#[test]
fn sloppy_microdata_gives_the_same_as_sound() {
    let sound = r#"<div itemscope itemtype="https://schema.org/TrainReservation"><span itemprop="reservationNumber"> R<b>7</b> </span>
        <div itemprop="reservationFor" itemscope itemtype="https://schema.org/TrainTrip">
        <p itemprop="departureStation" itemscope><a href="/a" itemprop="name">Aden</a></p>
        <time itemprop="departureTime" datetime="2027-05-01T09:00+03:00">9 am</time>
        <span itemprop="arrivalStation other" itemscope><meta itemprop="name" content="Bern"></span></div></div>"#;
    let time = r#"<time itemprop="departureTime" datetime="2027-05-01T09:00+03:00">9 am</time>"#;
    for html in [
        sound.to_owned(),
        sound.replace("</p>", ""),
        sound.replace("</div>", ""),
        sound.replace(">9 am</time>", "/></tr></font>"),
        sound.replace("<time", "<span").replace("datetime", "content").replace("</time", "</span"),
        sound.replace("itemprop=\"reservationFor\" itemscope", "").replace("itemprop", "ITEMPROP"),
        sound.replace(time, "").replace("TrainTrip\"", "TrainTrip\" itemref=\"when\"") + "<p id=when>" + time,
    ] {
        assert_eq!(lines(of_html(&html)), ["train R7 | Aden → Bern | 2027-05-01T09:00:00+03:00 -"], "{html}");
    }
}

#[test]
fn the_order_of_day_and_month_is_that_of_the_shorter_stay() {
    let stay = |from, to| {
        let json = format!(
            r#"{{"@type": "LodgingReservation", "reservationFor": "Inn", "checkinDate": "{from}", "checkoutDate": "{to}"}}"#
        );
        lines(of_html(&script(&json)))
    };
    assert_eq!(stay("03/04/2027", "03/06/2027"), ["hotel  | Inn | 2027-03-04 2027-03-06"]);
    assert_eq!(stay("04/03/2027", "06/03/2027"), ["hotel  | Inn | 2027-03-04 2027-03-06"]);
}

#[test]
fn an_advertised_event_is_no_booking() {
    let html = script(r#"{"@type": "Event", "name": "Fair", "startDate": "2027-05-01"}"#);
    assert_eq!(lines(of_html(&html)), [""; 0]);
    let booked = matins_bookings::read(Cover { subject: "Your tickets", ..COVER }, &[&html], &[]);
    assert_eq!(lines(booked), ["ticket  | Fair | 2027-05-01 -"]);
}

#[test]
fn markup_without_end_is_cut_off() {
    let leg = r#"<i itemscope itemtype="//schema.org/EventReservation" id=a itemref=a itemprop="a b c"><meta itemprop=reservationNumber content=N>"#;
    assert!((1..=50).contains(&of_html(&leg.repeat(5000)).bookings.len()));
    for piece in ["{", "[", "{\"a\":", "\"", "\\u", "{:"] {
        assert_eq!(of_html(&script(&format!("{{\"Reservation\":{}", piece.repeat(50_000)))).bookings, []);
    }
}
