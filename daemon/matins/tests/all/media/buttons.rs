use jiff::Timestamp;
use matins_testkit::telegram::StandInTelegram;
use serde_json::json;

use super::*;
use crate::column;
use crate::sleep::wake;

#[test]
fn the_buttons_of_a_notice_act_once_and_only_on_what_it_told_of() {
    let desk = busy_desk();
    let (phone, _daemon) = (Phone::connect(&desk), desk.start());
    let request = urgent(RAVI, "Figures");
    let notice = notice_of(&desk, &phone, &request);
    let press = |place: usize, answer| phone.ask(&notice.buttons[place].1, answer);
    phone.tap("Snooze until tomorrow", "✓ Snoozed until tomorrow");
    reply(&desk, &phone, &notice, "Snooze 2h", "✓ Snoozed until today 1");
    reply(&desk, &phone, &notice, "Done.", "✓ Done: Reply to Ravi");
    press(0, "nothing was done");
    press(1, "nothing was done");
    assert_lacks(&desk.loops().concat(), &["Figures"]);

    let nudge = letter(RAVI, "Re: Figures", "Could you also send the forecast?").answering(&request);
    desk.deliver(&Letter { time: nudge.time + jiff::SignedDuration::from_secs(1), ..nudge });
    matins_testkit::process::wait_for("the nudge", || {
        desk.ok(&["sync"]);
        desk.loops().concat().contains("Figures").then_some(())
    });
    press(0, "nothing was done");
    assert_has(&desk.loops().concat(), &["Figures"]);
}

#[tokio::test]
async fn a_fired_reminder_can_be_snoozed_and_done_never_ends_a_series() {
    let desk = busy_desk();
    let webhook = desk.webhook();
    desk.set("brief.time", "03:00");
    desk.ok(&["remind", "in 10 minutes", "Call the bank"]);
    desk.ok(&["remind", "every day at 1:30pm", "Pills"]);
    let later = (Timestamp::now() + jiff::SignedDuration::from_hours(2)).to_string();
    let merged = wake(&desk, &webhook, &later)
        .await
        .into_iter()
        .find(|message| message.text.contains("Pills"))
        .unwrap();
    let press = |label: &str| {
        let button = merged.buttons.iter().find(|button| button.label == label).unwrap();
        desk.ok(&button.command.trim_start_matches('/').split(' ').collect::<Vec<_>>())
    };
    let reminders = || {
        let mut texts = column(&desk.json(&["reminders"]), "text");
        texts.sort();
        texts
    };
    for _ in 0..2 {
        press("Snooze 1 h: Call the bank");
        press("Snooze 1 h: Pills");
        assert_eq!(reminders(), ["Call the bank", "Pills", "Pills"]);
    }
    for _ in 0..2 {
        assert_has(&(press("Done: Call the bank") + &press("Done: Pills")), &["Call the bank", "Pills"]);
        assert_eq!(reminders(), ["Pills"]);
    }
}

#[test]
fn a_yes_approves_only_what_it_replies_to() {
    let desk = busy_desk();
    let (model, phone) = (Puppet::connect(&desk, "openai"), Phone::connect(&desk));
    let (site, _daemon) = (Site::allowed(&desk, "Tides"), desk.start());
    let asking = |path| {
        model.will([calls(json!([["web_fetch", { "url": site.url(path) }]]))]);
        phone.ask("Look it up", "your approval")
    };
    let (first, second) = (asking("/first"), asking("/second"));
    let calls_so_far = model.asked().len();
    reply(&desk, &phone, &first, "No", "Denied");
    ["yes", "/approve"].iter().for_each(|word| drop(reply(&desk, &phone, &first, word, "was denied")));
    assert_eq!(model.asked().len(), calls_so_far);

    let other = phone.ask("yes", "OK.");
    reply(&desk, &phone, &other, "yes", "OK.");
    reply(&desk, &phone, &second, "yes but not that one", "OK.");
    phone.after(|telegram| telegram.forward("approve"), "On your list");
    assert_eq!(site.visits(), [""; 0]);
    reply(&desk, &phone, &second, "Yes!", "Ask me about it");
    assert_eq!(site.visits(), ["/second"]);
}

#[test]
fn a_reply_knows_its_message_though_the_app_quotes_nothing() {
    let desk = busy_desk();
    let (model, phone) = (Puppet::connect(&desk, "openai"), Phone::connect(&desk));
    let _daemon = desk.start();
    let list = phone.ask("/loops", "2. Reply to Ravi");
    phone.ask("/new", "A fresh start");
    let bare_reply = |text: &str, answer| {
        let fields = json!({ "text": text, "reply_to_message": { "message_id": list.id } });
        phone.after(|telegram| telegram.write(StandInTelegram::OWNER, StandInTelegram::OWNER, fields), answer)
    };
    bare_reply("Which first?", "OK.");
    assert_has(&model.last_chat().last_user, &["2. Reply to Ravi", "[ids: 1="]);
    bare_reply("done 2", "✓ Done: Reply to Ravi");
    bare_reply("snooze 1 friday", "✓ Snoozed until");
    assert_eq!(model.asked().len(), 1);
}
