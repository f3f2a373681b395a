//! Five interruptions a day, some of them kept for what is urgent.

use super::replayed;
use crate::fixtures::*;

const ASK: &str = "Could you look at the figures?";
const URGENT: &str = "The notary is waiting. Please send the signed contract, it is urgent.";

#[test]
fn a_busy_morning_leaves_room_for_what_is_urgent() {
    // The owner usually answers Dana, so each of her requests is worth a notice, after an hour.
    let history = (10..18).flat_map(|day| {
        let earlier = letter(DANA, &format!("Old {day}"), ASK).at(&format!("2026-01-{day}T09:00:00Z"));
        [sent(DANA, &format!("Re: Old {day}"), "Sure.").after(&earlier), earlier]
    });
    let at = |from, subject: &str, body, time: &str| {
        letter(from, subject, body).at(&format!("2026-03-02T{time}:00Z"))
    };
    let trifles = ["09:05", "09:20", "09:40", "10:10", "10:30"]
        .map(|time| at(DANA, &format!("Trifle {time}"), ASK, time));
    let answer = sent(DANA, "Re: Trifle 09:40", "Sure.").after(&trifles[2]);
    let urgent =
        ["11:30", "15:10", "17:10", "18:10"].map(|time| at(RAVI, &format!("Urgent {time}"), URGENT, time));
    let desk = Desk::with_mail(&history.chain(trifles).chain([answer]).chain(urgent).collect::<Vec<_>>());

    let day = |kind| replayed(&desk, kind, "2026-03-02T08:00", "2026-03-03");
    let notices = day("notice");
    let times: Vec<String> = notices.iter().map(|text| text.chars().take(9).collect()).collect();
    assert_eq!(times, ["Mon 10:10", "Mon 10:30", "Mon 11:30", "Mon 15:10", "Mon 17:10"]);
    let [digest] = &day("digest")[..] else { panic!("not one digest") };
    crate::talk::assert_has(&notices[2], &["Urgent 11:30", "Trifle 10:10", "Trifle 10:30"]);
    crate::talk::assert_has(digest, &["Urgent 18:10"]);
    crate::talk::assert_lacks(&(notices.concat() + digest), &["Trifle 09:40"]);
}

#[test]
fn an_urgent_request_on_a_list_is_a_notice_though_no_other_mail_comes_with_it() {
    let post = letter("Kim Lee <kim@example.org>", "Outage", &format!("Sam, {}", URGENT.to_lowercase()))
        .to("dev@lists.example.org")
        .header("List-Id: <dev.lists.example.org>\nList-Post: <mailto:dev@lists.example.org>");
    let desk = Desk::with_mail(&[post.at("2026-03-02T11:30:00Z")]);
    crate::talk::assert_has(
        &replayed(&desk, "notice", "2026-03-02T08:00", "2026-03-03").concat(),
        &["Outage"],
    );
}
