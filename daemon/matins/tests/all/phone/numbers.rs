//! What a number means after other things have been said.

use matins_testkit::model::Answer;

use super::*;

#[test]
fn numbers_outlast_reminders_answers_and_a_summary() {
    let desk = busy_desk();
    let (model, phone, _daemon) = (Puppet::connect(&desk, "openai"), Phone::connect(&desk), desk.start());
    phone.after(|_| drop(desk.ok(&["run", "morning"])), "2. Reply to Ravi");
    phone.ask("/remind in 2 hours to stretch", "✓ Reminder");
    talk_at_length(&desk);
    assert_has(&say(&desk, "/search porto"), &["1. "]);
    let calls = model.asked().iter().filter(|asked| is_chat(asked)).count();
    phone.ask("open 1", "signed contract");
    phone.tap("Snooze", "✓ Snoozed until tomorrow");
    assert_eq!(model.asked().iter().filter(|asked| is_chat(asked)).count(), calls);

    ["open 2 windows", "snooze 2 hours", "done 2 of them"]
        .iter()
        .for_each(|words| drop(phone.ask(words, "OK.")));
    say(&desk, "/today");
    model.will([Answer::text("1. Tea\n2. Coffee")]);
    phone.ask("What is there to drink?", "Coffee");
    phone.ask("done 2", "OK.");
    phone.ask("/done 2", "✓ Done: Reply to Ravi");
}

#[tokio::test]
async fn the_digest_and_the_evening_count_on_from_the_brief() {
    let desk = Desk::with_mail(&[asked(DANA, "Contract"), asked(RAVI, "Budget")]);
    let (day, webhook) = (Day::of(&desk), desk.webhook());
    desk.set("notices.daily_cap", "0");
    day.dispatcher("07:30").pass(true).await.unwrap();
    let urgent = letter(RAVI, "Figures", "Could you send the figures today? It is urgent.");
    desk.deliver(&urgent.at("2026-03-04T09:30:00Z"));
    for time in ["10:05", "11:05", "21:00"] {
        day.dispatcher(time).pass(true).await.unwrap();
    }
    day.dispatcher("21:05").run("evening").await.unwrap();
    let text = |kind: &str| webhook.messages().into_iter().rfind(|it| it.kind == kind).unwrap().text;
    let (brief, digest, review) = (text("brief"), text("digest"), text("review"));
    let [early, held, late] = [(&brief, "Contract"), (&digest, "Figures"), (&review, "Budget")]
        .map(|(list, part)| number_of(list, part).parse::<usize>().unwrap());
    assert!(early <= 2 && held > 2 && late > held, "{brief}\n{digest}\n{review}");
    assert_has(&day.say("21:10", &format!("open {held}")).await, &["the figures today"]);
    let closed = day.say("21:10", &format!("done {early} {held} {late}")).await;
    assert_has(&closed, &["Dana Weiss: Contract", "Ravi Menon: Figures", "Ravi Menon: Budget"]);
}

#[tokio::test]
async fn what_a_digest_could_not_deliver_is_in_the_next() {
    let desk = Desk::with_mail(&[]);
    let (day, webhook) = (Day::of(&desk), desk.webhook());
    desk.set("notices.daily_cap", "0");
    day.dispatcher("07:30").pass(true).await.unwrap();
    let urgent = letter(RAVI, "Figures", "Could you send the figures? It is urgent.");
    desk.deliver(&urgent.at("2026-03-04T09:30:00Z"));
    for time in ["10:05", "11:05"] {
        day.dispatcher(time).pass(true).await.unwrap();
    }
    webhook.fail_with(Some(503));
    day.dispatcher("21:00").pass(true).await.unwrap();
    let is_digest = |body: &[u8]| String::from_utf8_lossy(body).contains("Figures");
    assert!(webhook.requests().iter().any(|request| is_digest(request.body.as_ref())));

    let wake = async |time| crate::sleep::wake(&desk, &webhook, time).await;
    wake("2026-03-06T12:00:00Z").await;
    webhook.fail_with(None);
    let sent = wake("2026-03-06T21:00:00Z").await;
    let is_evenings = |kind: &str| ["digest", "review"].contains(&kind);
    assert!(sent.iter().any(|it| is_evenings(&it.kind) && it.text.contains("Figures")), "{sent:?}");
}

#[tokio::test]
async fn a_number_means_what_the_owner_saw_when_they_wrote_it() {
    let contract = asked(DANA, "Contract");
    let desk = Desk::with_mail(std::slice::from_ref(&contract));
    let day = Day::of(&desk);
    assert_has(&day.say("01:00", "/today").await, &["1. Reply to Dana"]);
    desk.deliver(&letter(RAVI, "Fire", "Could you call me today? It is urgent.").at("2026-03-04T05:00:00Z"));
    desk.ok(&["sync"]);
    assert_has(&day.say("07:30", "/today").await, &["1. Reply to Ravi"]);
    let sent_at = "2026-03-04T01:05:00Z".parse().ok();
    let overnight = Incoming { text: "snooze 1 friday".to_owned(), sent_at, ..Incoming::default() };
    assert_has(&day.hear("07:31", overnight).await, &["✓ Snoozed until Friday", "Dana"]);

    desk.deliver(&letter(DANA, "Re: Contract", "Could you also date it?").after(&contract));
    desk.ok(&["sync"]);
    assert_has(&day.say("08:00", "done 2").await, &["has changed since, so nothing was done"]);
    assert_has(&day.say("08:00", "open 2").await, &["look at the Contract"]);
}
