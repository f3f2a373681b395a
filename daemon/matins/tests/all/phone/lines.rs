use std::fs;

use super::*;

async fn full_brief() -> (Desk, String) {
    let body = "Hi Sam,\n\nCould you send the signed contract?\nPage 4 is new.\n\n> An earlier mail";
    let desk =
        Desk::with_mail(&[letter(DANA, "Contract", body).at("2026-03-03T09:00:00Z"), asked(RAVI, "Budget")]);
    let more = format!("LOCATION:Room 2\nDESCRIPTION:Bring the figures\n{}", invited("ACCEPTED"));
    desk.put_calendar("own", &[meeting("Review", "04T10", &more), meeting("Dentist", "04T10", "")]);
    desk.put_note("Flat.md", "The landlord has a new account.\n- [ ] Pay rent 📅 2026-03-04");
    let memory = desk.path().join("memory");
    fs::write(memory.join("user/people.md"), "- Mia's birthday is March 8\n").unwrap();
    fs::write(memory.join("today.md"), "- [ ] Buy milk\r\n  - [ ] Oat\r\n").unwrap();
    let day = Day::of(&desk);
    day.say("06:00", "/remind at 17:00 to call the bank").await;
    day.say("06:00", "/remind every day at 18:00 to take the pills").await;
    let brief = day.say("07:30", "/today").await;
    (desk, brief)
}

#[tokio::test]
async fn every_line_has_a_number_and_opens() {
    let (desk, brief) = full_brief().await;
    let numbers: Vec<usize> =
        brief.lines().filter_map(|line| line.split_once(". ")?.0.parse().ok()).collect();
    assert_eq!(numbers, (1..=11).collect::<Vec<_>>(), "{brief}");
    let day = Day::of(&desk);
    for (line, parts) in [
        (
            "Contract",
            &["Dana Weiss <dana@example.com>", "Page 4 is new.", "reply ", "· done ", "· snooze "][..],
        ),
        ("Clash", &["Review\nWhen", "Dentist\nWhen"]),
        (
            "Room 2",
            &["4 March, 10:00–10:45", "Where: Room 2", "Dana Weiss", "Bring the figures", "decline 5"],
        ),
        ("Pay rent", &["In: Flat", "a new account"]),
        ("Mia", &["Sunday, 8 March", "user/people.md"]),
        ("pills", &["every day at 18:00"]),
        ("Buy milk", &["today.md", "done 10"]),
    ] {
        let opened = day.say("08:00", &format!("Open {}", number_of(&brief, line))).await;
        assert_has(&opened, parts);
        assert_lacks(&opened, &["An earlier mail", "⚠", "<sam@"]);
    }
    let whole = day.say("08:00", &format!("open {} all", number_of(&brief, "Contract"))).await;
    assert_has(&whole, &["An earlier mail"]);
}

#[tokio::test]
async fn every_kind_of_line_is_closed_snoozed_or_clearly_refused() {
    let (desk, brief) = full_brief().await;
    let (day, n) = (Day::of(&desk), |part| number_of(&brief, part));
    let plain = |time: &str| desk.ok(&["brief", "--now", &format!("2026-03-{time}")]);
    for verb in ["done", "snooze"] {
        assert_has(&day.say("08:00", &format!("{verb} {}", n("Room 2"))).await, &["is an event"]);
    }
    assert_has(&day.say("08:00", &format!("reply {} soon", n("Buy milk"))).await, &["nobody to answer"]);
    assert_has(&day.say("08:00", &format!("reply {} soon", n("Room 2"))).await, &["yes, no or maybe"]);
    assert_has(&day.say("08:00", &format!("accept {}", n("Budget"))).await, &["no invitation"]);
    assert_has(&day.say("08:00", "done 1 99").await, &["no number 99"]);
    assert_eq!(plain("04T08:00").trim(), brief, "nothing has changed");

    let (all, parts) = (["Budget", "Mia", "bank", "pills", "Buy milk"].map(n), ["Budget", "Mia", "Buy milk"]);
    assert_eq!(day.say("08:00", &format!("done {}", all.join(", "))).await.matches('✓').count(), 5);
    assert_lacks(&plain("04T08:00"), &[&parts[..], &["bank", "pills"]].concat());
    assert_has(&plain("05T08:00"), &["18:00 take the pills"]);
    assert_has(&page(&desk, "today.md"), &["- [x] Buy milk\r\n  - [ ] Oat\r\n"]);
    day.say("08:01", "/undo").await;
    assert_eq!(plain("04T08:00").trim(), brief);

    let snoozed = day.say("08:02", &format!("snooze {} at 19:00", all.join(" "))).await;
    assert_eq!(snoozed.matches("✓ Snoozed until today 19:00").count(), 5, "{snoozed}");
    assert_lacks(&plain("04T08:05"), &[&parts[..], &["17:00", "18:00"]].concat());
    let webhook = desk.webhook();
    day.dispatcher("18:58").pass(true).await.unwrap();
    day.dispatcher("19:00").pass(true).await.unwrap();
    let returned = webhook.messages().into_iter().filter(|message| message.kind == "reminder");
    let returned: Vec<_> = returned.collect();
    assert_eq!(returned.len(), 5, "{returned:?}");
    let milk = returned.iter().find(|message| message.text == "Buy milk").unwrap();
    day.say("19:01", &milk.buttons[0].command).await;
    assert_has(&page(&desk, "today.md"), &["[x] Buy milk"]);
}

#[test]
fn an_invitation_is_answered_by_its_number() {
    let diary = crate::events::Diary::new();
    let smtp = with_smtp(&diary);
    diary.put("Offsite", 4, "0900", &invited("NEEDS-ACTION"));
    diary.put("Drinks", 5, "1700", &invited("NEEDS-ACTION"));
    let list = say(&diary, "/today");
    assert_has(
        &say(&diary, &format!("accept {}", number_of(&list, "Offsite"))),
        &["✓ Answered “Yes”: Offsite"],
    );
    assert_has(
        &say(&diary, &format!("reply {} no", number_of(&list, "Drinks"))),
        &["✓ Answered “No”: Drinks"],
    );
    assert_eq!((diary.loops().len(), smtp.received().len()), (0, 2));
}

#[test]
fn what_a_message_would_need_a_terminal_for_has_a_command() {
    let desk = busy_desk();
    for number in 0..22 {
        desk.deliver(&letter(RAVI, &format!("Matter {number}"), "Could you call me?"));
    }
    assert_eq!(say(&desk, "/sync"), "Synced.");
    assert_has(&say(&desk, "/today"), &["more (/loops)"]);
    assert_has(&say(&desk, "/loops"), &["+4 (/loops 2)"]);
    assert_has(&say(&desk, "/loops 2"), &["21. ", "24. "]);
    assert_eq!(say(&desk, "done 1 24").matches("✓ Done").count(), 2);

    assert_has(&say(&desk, "/set commute.from 1 Main Street"), &["✓ commute.from = 1 Main Street"]);
    assert_has(&say(&desk, "/set"), &["brief.time = 20:00"]);
    assert_has(&refusal(&desk, &["exec", "/set budget.daily_usd 99"]), &["cannot be changed from a chat"]);
    let audit = say(&desk, "/audit");
    assert_has(&say(&desk, audit.lines().nth(1).unwrap()), &["✓ Undone: commute.from"]);

    desk.ok(&["grant", "mail_send", "dana@example.com"]);
    say(&desk, say(&desk, "/grants").split_once(": ").unwrap().1);
    assert_eq!(say(&desk, "/grants"), "Nothing is granted.");
    std::fs::write(desk.path().join("memory/today.md"), "- [ ] A\n- [ ] B\n- [ ] C\n- [ ] D\n").unwrap();
    assert_eq!(say(&desk, "/tasks"), "1. A\n2. B\n3. C\n4. D");
}
