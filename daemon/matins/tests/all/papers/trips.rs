use matins_testkit::shared_data;

use super::*;

const BOOKED: &str = "2026-05-01T09:00:00Z";

fn lines_at(desk: &Desk, now: &str) -> Vec<String> {
    let legs = desk.json(&["trips", "--now", now]);
    let [trips, starts] = ["trip", "start"].map(|field| column(&legs, field));
    trips.iter().zip(starts).map(|(trip, start)| format!("{trip} {start}")).collect()
}

#[test]
fn a_trip_is_put_together_moved_and_cancelled_in_the_time_of_each_place() {
    let there_and_back =
        json!([flight("BER", "JFK", "2026-06-10T09:30"), flight("JFK", "BER", "2026-06-14T18:00")]);
    let hotel = event("Hotel Astor", ";VALUE=DATE:20260610", ";VALUE=DATE:20260614", "LOCATION:New York\n");
    let hotel = part("stay.ics", "text/calendar", calendar(&[hotel]).as_bytes());
    let desk = Desk::with_mail(&[
        marked_up(AIRLINE, "Your flight", &there_and_back, &[]).at(BOOKED),
        letter("Astor <desk@astor.example>", "Your booking", "")
            .header(&multipart("Welcome.", &[hotel]))
            .at(BOOKED),
        marked_up(AIRLINE, "A change", &flight("JFK", "BER", "2026-06-15T20:15"), &[])
            .at("2026-05-10T09:00:00Z"),
    ]);
    desk.set("timezone", "Europe/Berlin");
    let legs = desk.json(&["trips", "--now", "2026-06-01"]);
    assert_eq!(column(&legs, "kind"), ["flight", "hotel", "flight"]);
    assert_eq!(
        column(&legs, "start"),
        ["2026-06-10T09:30:00+02:00", "2026-06-10", "2026-06-15T20:15:00-04:00"]
    );
    assert!(legs.as_array().unwrap().iter().all(|leg| leg["trip_number"] == 1), "{legs}");
    assert_eq!(legs[2]["sources"].as_array().unwrap().len(), 2);

    let brief = |now| desk.ok(&["brief", "--now", now]);
    assert_lacks(&brief("2026-06-01T07:30"), &["ZX81QL"]);
    assert_has(
        &brief("2026-06-09T07:30"),
        &["Booked", "09:30 Flight: XA 400 BER → JFK · ZX81QL", "20:15 (UTC-04)"],
    );

    let off = json!({ "@context": "http://schema.org", "@type": "FlightReservation",
        "reservationNumber": "ZX81QL", "reservationStatus": "ReservationCancelled" });
    desk.deliver(&marked_up(DANA, "Cancelled", &off, &[]).at("2026-05-20T09:00:00Z"));
    desk.ok(&["sync"]);
    assert_has(&desk.ok(&["trips", "--all"]), &["ZX81QL ⚠ dana@example.com says otherwise"]);
    desk.deliver(&marked_up(AIRLINE, "Cancelled", &off, &[]).at("2026-05-21T09:00:00Z"));
    desk.ok(&["sync"]);
    assert_eq!(column(&desk.json(&["trips", "--all"]), "status"), ["cancelled", "confirmed", "cancelled"]);
    assert_has(&say(&desk, "/trips all"), &["1. ", "Hotel Astor", "(cancelled)"]);
    assert_eq!(lines_at(&desk, "2026-07-01"), [""; 0]);
}

#[test]
fn an_invitation_junk_and_broken_markup_are_no_bookings_and_stay_mail() {
    let meeting = event("Flight review", ":20260610T090000Z", ":20260610T100000Z", &invited("NEEDS-ACTION"));
    let meeting = calendar(&[meeting]).replace("VERSION", "METHOD:REQUEST\r\nVERSION");
    let desk = Desk::with_mail(&[
        letter(DANA, "Invitation", "")
            .header(&multipart("", &[part("invite.ics", "text/calendar", meeting.as_bytes())])),
        marked_up(AIRLINE, "Junk", &flight("BER", "JFK", "2026-06-10T09:30"), &[]).folder(".Junk"),
        marked_up(AIRLINE, "Your flight", &json!("{".repeat(50_000) + "Reservation"), &[]),
    ]);
    assert_eq!(desk.json(&["trips", "--all"]), json!([]));
    assert_eq!(column(&desk.json(&["search", "your flight"]), "title")[0], "Your flight");
}

/// KItinerary's answers. Two of its dates are left as the airline wrote them, month first.
#[test]
fn every_generic_booking_gives_its_expected_answer() {
    let Some(folder) = shared_data("bookings") else { return };
    let (home, rows) = (crate::home(), std::fs::read_to_string(folder.join("expected.jsonl")).unwrap());
    let rows = rows.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let generic: Vec<Value> = rows.filter(|row| row["generic"] == true).collect();
    assert!(!generic.is_empty());
    let stamp = |time: &str| match jiff::civil::DateTime::strptime("%m-%d-%Y %H:%M", time) {
        Ok(local) => local.to_string(),
        Err(_) => time.to_owned(),
    };
    for row in generic {
        let file = folder.join(row["file"].as_str().unwrap());
        home.ok(&["connect", "mail", file.to_str().unwrap(), "--name", "case"]);
        home.ok(&["sync"]);
        let (legs, items) = (home.json(&["trips", "--all"]), row["items"].as_array().unwrap());
        assert_eq!(legs.as_array().unwrap().len(), items.len(), "{file:?}: {legs}");
        for (leg, item) in legs.as_array().unwrap().iter().zip(items) {
            for (field, expected) in item.as_object().unwrap() {
                let (expected, actual) =
                    (expected.as_str().unwrap(), leg[field].as_str().unwrap_or_default());
                let is_right = match field.as_str() {
                    "type" => {
                        leg["kind"] == if expected == "FlightReservation" { "flight" } else { "ticket" }
                    }
                    "name" => actual.ends_with(expected),
                    "start" | "end" => actual.starts_with(&stamp(expected)),
                    _ => actual == expected,
                };
                assert!(is_right, "{file:?}: {field} should be {expected} in {leg}");
            }
        }
        home.ok(&["disconnect", "case"]);
    }
}
