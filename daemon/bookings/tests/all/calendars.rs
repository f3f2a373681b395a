use matins_bookings::Cover;
use matins_domain::Papers;

use crate::{COVER, legs, line, lines};

fn attached(subject: &str, method: &str, event: &str) -> Papers {
    let ics = format!(
        "BEGIN:VCALENDAR\r\nMETHOD:{method}\r\nBEGIN:VEVENT\r\nUID:u1\r\n{event}\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
    );
    matins_bookings::read(Cover { subject, ..COVER }, &[], &[ics.as_bytes()])
}

const HOURS: &str = "DTSTART:20270601T200000Z\nDTEND:20270602T063000Z";

#[test]
fn journeys_stays_and_tables_are_read() {
    for (method, event, expected) in [
        (
            "REQUEST",
            "SUMMARY:Flight BA 112 JFK-LHR\nDESCRIPTION:Confirmation code: QWERTY",
            vec!["flight QWERTY | BA 112 JFK → LHR | 2027-06-01T16:00:00-04:00 2027-06-02T07:30:00+01:00"],
        ),
        (
            "PUBLISH",
            "SUMMARY:Wien -> Zug\nDESCRIPTION:ab 22:00 Wien Hbf - Gleis 8 (NJ  466)\\nan 07:20 Zürich HB\\n\\nab 08:05 Zürich HB (IR 70)\\nan 08:30 Zug",
            vec![
                "train  | NJ 466 Wien Hbf → Zürich HB | 2027-06-01T22:00:00+02:00 2027-06-02T07:20:00+02:00",
                "train  | IR 70 Zürich HB → Zug | 2027-06-02T08:05:00+02:00 2027-06-02T08:30:00+02:00",
            ],
        ),
        (
            "PUBLISH",
            "SUMMARY:Stay at Casa Azul\nLOCATION:Rua Nova 1\\, Lisbon\nDESCRIPTION:Booking number: 881234",
            vec!["hotel 881234 | Stay at Casa Azul | 2027-06-01T21:00:00+01:00 2027-06-02T07:30:00+01:00"],
        ),
    ] {
        assert_eq!(lines(attached("Hello", method, &format!("{HOURS}\n{event}"))), expected);
    }
    let fair = attached(
        "Your tickets",
        "PUBLISH",
        "SUMMARY:Fair\nDTSTART;VALUE=DATE:20270601\nDTEND;VALUE=DATE:20270604",
    );
    assert_eq!(lines(fair), ["ticket  | Fair | 2027-06-01 2027-06-03"]);
}

#[test]
fn a_meeting_is_no_booking() {
    for (subject, method, event) in [
        ("Invitation: Hotel booking system", "REQUEST", "SUMMARY:Hotel booking system"),
        ("Invitation", "REQUEST", "SUMMARY:Flight software Q3 2027"),
        (
            "Invitation",
            "REQUEST",
            "SUMMARY:From idea to product\nDESCRIPTION:from 10:00 Welcome\\nto 11:00 Coffee",
        ),
        ("Slides", "PUBLISH", "SUMMARY:Train the trainers"),
        ("Cancelled", "CANCEL", "SUMMARY:Standup"),
        ("Accepted: your booking", "REPLY", "SUMMARY:Flight BA 112 JFK-LHR"),
    ] {
        assert_eq!(lines(attached(subject, method, &format!("{HOURS}\n{event}"))), [""; 0], "{event}");
    }
}

#[test]
fn an_event_is_moved_and_cancelled_by_its_uid() {
    let table = |sequence, hour| {
        let event = format!("SUMMARY:Table for 2\nSEQUENCE:{sequence}\nDTSTART:20270601T{hour}0000Z");
        (COVER.address, attached("Your reservation", "PUBLISH", &event).bookings)
    };
    let after = |mails| legs(mails).iter().map(line).collect::<Vec<_>>();
    assert_eq!(
        after(vec![table(0, 18), table(2, 20), table(1, 19)]),
        ["restaurant  | Table for 2 | 2027-06-01T20:00:00+00:00 -"]
    );
    let cancelled = (COVER.address, attached("Sorry", "CANCEL", "SEQUENCE:1").bookings);
    assert_eq!(
        after(vec![table(0, 18), cancelled]),
        ["restaurant  | Table for 2 | 2027-06-01T18:00:00+00:00 - cancelled"]
    );
}
