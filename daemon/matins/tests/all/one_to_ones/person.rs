//! A person's page, and what it and a project's file add to an alert.

use std::fs;

use super::*;
use crate::talk::*;

fn write_page(office: &Office, name: &str, text: &str) {
    fs::write(office.path().join("memory").join(name), text).unwrap();
}

#[tokio::test]
async fn the_page_has_the_last_contact_what_is_open_and_shared_meetings() {
    let mail = [
        letter(DANA, "Contract", "Could you sign the contract?").at("2026-02-27T09:00:00Z"),
        sent(DANA, "Photos", "Here they are.").at("2024-07-01T09:00:00Z"),
        letter(RAVI, "Keynote", "Thanks for coming.").at("2024-02-27T10:00:00Z"),
    ];
    let office = Office::with(&mail, &[with_dana("WEEKLY", ""), meeting("Alone", 3, "0900", "1000", "")]);
    write_page(&office, "user/people.md", "- Dana Weiss runs the lab\n- Dana Scully is on television\n");
    let page = |who| office.json(&["person", who, "--now", "2026-03-03T12:00:00Z"]);
    assert_eq!(
        page("dana")["text"],
        "Dana Weiss <dana@example.com>\n\nFrom your notes\n1. Dana Weiss runs the lab\n\n\
         Last mail\n2. From Dana Weiss (4 days ago): Contract\n3. To Dana Weiss (1 July 2024): Photos\n\n\
         You owe\n4. Reply to Dana Weiss: Contract (4 days ago)\n\nNext meetings\n5. Dana / Sam (Monday)\n\n\
         Last meetings\n6. Dana / Sam (yesterday)"
    );
    assert_eq!(page("dana")["last_contact"], "2026-03-02T10:00:00+00:00");
    assert_eq!(page("ravi")["last_contact"], "2024-02-27T10:00:00+00:00");
    assert_has(&refusal(&office, &["person", "Nobody"]), &["is called \"Nobody\""]);
    assert_has(&office.say("03T12:00", "/person Ravi").await, &["1. From Ravi Menon", "Keynote"]);
    assert_has(&office.say("03T12:01", "/open 1").await, &["Thanks for coming."]);
}

#[tokio::test]
async fn an_alert_has_what_is_open_with_the_guests_and_the_projects_file() {
    let mail = [letter(RAVI, "Keynote", "Could you give the keynote?").at("2026-02-27T10:00:00Z")];
    let office =
        Office::with(&mail, &[meeting("Green house review", 2, "1000", "1100", &with_guests(&[DANA, RAVI]))]);
    write_page(&office, "projects/green-house.md", "# Green house\n\n- [x] Dig\n- [ ] Order the glass\n");
    write_page(&office, "projects/house.md", "Paint the door.\n");
    office.sent("02T07:30", "brief").await;
    let alert = office.sent("02T09:50", "alert").await.remove(0);
    assert_has(
        &alert,
        &[
            "Open with the guests\n",
            "Reply to Ravi Menon: Keynote",
            "Project green-house\n",
            "Order the glass",
        ],
    );
    assert_lacks(&alert, &["Dig", "door"]);
}

#[tokio::test]
async fn an_alert_recalls_someone_not_heard_of_for_long() {
    let mail = [letter(DANA, "Farewell", "All the best.").at("2024-07-01T09:00:00Z")];
    let office = Office::with(&mail, &[meeting("Coffee", 2, "1000", "1030", &invited("ACCEPTED"))]);
    write_page(&office, "user/people.md", "- dana@example.com: a colleague from Basel\n");
    office.sent("02T07:30", "brief").await;
    assert_has(&office.sent("02T09:50", "alert").await[0], &["a colleague from Basel", "2024): Farewell"]);
}
