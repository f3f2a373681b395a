use matins_testkit::model::{Answer, StandInModel};

use super::*;

fn in_words() -> Letter {
    let text =
        "Booking reference: QW12ER\nXA 400 from Berlin (BER) to Lisbon (LIS) on 5 February 2040 at 18:25";
    letter(AIRLINE, "Your flight booking is confirmed", text)
}

fn reader(desk: &Desk) -> StandInModel {
    let booking = |start| {
        json!({ "kind": "flight", "number": "QW12ER", "name": "XA 400",
        "from": "Berlin (BER)", "to": "Lisbon (LIS)", "start": start })
    };
    let answer = json!({ "bookings": [booking("2040-02-05T18:25"), booking("2040-03-09T07:00")] });
    connect_model(desk, "anthropic", move |_| Answer::text(answer.to_string()))
}

#[test]
fn the_lite_tier_reads_once_what_code_cannot_and_adds_nothing_to_it() {
    let desk = Desk::with_mail(&[in_words().hours_ago(2000)]);
    let model = reader(&desk);
    desk.deliver(&marked_up(AIRLINE, "Your flight", &flight("BER", "JFK", "2040-06-10T09:30"), &[]));
    desk.deliver(&letter(DANA, "Lunch", "Shall I book a table for 12?"));
    desk.ok(&["sync"]);
    assert_eq!(model.asked().len(), 0);

    desk.deliver(&in_words());
    desk.ok(&["sync"]);
    desk.ok(&["sync"]);
    let [asked] = &model.asked()[..] else { panic!("{:?}", model.asked()) };
    assert!(asked.model.contains("haiku") && asked.tools.is_empty());
    let legs = desk.json(&["trips"]);
    assert_eq!(column(&legs, "start"), ["2040-02-05T18:25:00+01:00", "2040-06-10T09:30:00+02:00"]);
    assert_eq!([&legs[0]["by_model"], &legs[1]["by_model"]], [true, false]);
}

#[test]
fn a_local_only_account_keeps_its_bookings_from_a_remote_model() {
    let desk = Desk::with_mail(&[]);
    desk.ok(&["connect", "mail", "Maildir", "--name", "mail", "--local-only"]);
    let model = Puppet::connect(&desk, "openai");
    desk.deliver(&in_words());
    desk.deliver(&marked_up(AIRLINE, "Your flight", &flight("BER", "JFK", "2040-06-10T09:30"), &[]));
    desk.deliver(&order("Lamps", "5", b""));
    desk.ok(&["sync"]);
    assert_has(&say(&desk, "/trips"), &["ZX81QL"]);
    model.turn(&desk, "What is booked and paid?", json!([["trips", {}], ["receipts", {}]]));
    assert_eq!(model.returned().len(), 2);
    assert_lacks(&model.bodies().concat(), &["QW12ER", "ZX81QL", "JFK", "Lamps"]);
}
