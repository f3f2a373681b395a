//! Work and home stay apart. All that is work has the word Zircon in it, and all that is personal Marzipan.

mod chat;
mod fallback;
mod marking;
mod messages;
mod time_off;

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use matins_dispatch::Dispatcher;
use matins_domain::Message;
use matins_testkit::model::{Answer, Asked, StandInModel};
use matins_testkit::webhook::WebhookReceiver;

use crate::fixtures::*;
use crate::talk::*;

const WORK: &str = "Zircon";
const HOME: &str = "Marzipan";
const MIA: &str = "Mia Okafor <mia@example.net>";

/// With the sources "mail", which is work, and "home".
fn two_accounts() -> Desk {
    let desk = Desk::with_mail(&[]);
    for part in ["cur", "new", "tmp"] {
        fs::create_dir_all(desk.scratch().join("Home").join(part)).unwrap();
    }
    desk.ok(&["connect", "mail", "Home", "--name", "home"]);
    desk.ok(&["sphere", "mail", "work"]);
    desk.ok(&["sync"]);
    desk
}

fn deliver_at_home(desk: &Desk, letter: &Letter) {
    let draft = desk.scratch().join("delivery");
    letter.save(&draft);
    let name = format!("{}.test:2,", matins_domain::Id::of(&[&letter.raw()]));
    fs::rename(draft, desk.scratch().join("Home/cur").join(name)).unwrap();
}

/// Each sphere has a request, a meeting that clashes with the other's, and a page of memory. It is noon.
fn two_lives() -> Desk {
    let desk = two_accounts();
    desk.set("timezone", &zone_at_noon());
    desk.set("brief.time", "20:00");
    desk.deliver(&letter(DANA, "Zircon contract", "Could you send the Zircon contract?").hours_ago(5));
    deliver_at_home(&desk, &letter(MIA, "Marzipan cake", "Could you order the Marzipan cake?").hours_ago(5));
    let today = jiff::Timestamp::now().in_tz(&zone_at_noon()).unwrap().date();
    let at = |time: &str| format!(":{}T{time}00", today.strftime("%Y%m%d"));
    desk.put_calendar("office", &[event("Zircon review", &at("1500"), &at("1600"), "")]);
    desk.put_calendar("family", &[event("Marzipan tasting", &at("1530"), &at("1700"), "")]);
    desk.ok(&["sphere", "office", "work"]);
    let (memory, soon) = (desk.path().join("memory/user"), today.tomorrow().unwrap());
    fs::write(memory.join("profile.md"), "- Allergic to Marzipan\n").unwrap();
    fs::write(memory.join("people.md"), format!("- Aunt Marzipan, birthday {soon}\n")).unwrap();
    fs::write(memory.join("work.md"), format!("- Zircon launch on {soon}\n")).unwrap();
    desk
}

/// A webhook that carries this, and is named so.
fn channel(desk: &Desk, carries: &str) -> WebhookReceiver {
    let receiver = WebhookReceiver::start();
    desk.ok(&["connect", "webhook", &receiver.url(), "--name", carries, "--carries", carries]);
    receiver
}

/// Starts the dispatcher anew at this time, lets its sessions end, and gives what this channel got.
pub async fn wake(desk: &Desk, webhook: &WebhookReceiver, time: &str) -> Vec<Message> {
    let (dispatcher, before) =
        (Arc::new(Dispatcher::new(crate::sleep::app_at(desk, time).into())), webhook.messages().len());
    for has_slept in [true, false, false] {
        dispatcher.pass(has_slept).await.unwrap();
        while Arc::strong_count(&dispatcher) > 1 {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }
    webhook.messages().split_off(before)
}

fn all_of(receiver: &WebhookReceiver) -> String {
    receiver.requests().iter().map(|request| request.body.as_str()).collect()
}

fn of_kind(receiver: &WebhookReceiver, kind: &str) -> Vec<String> {
    let alike = receiver.messages().into_iter().filter(|message| message.kind == kind);
    alike.map(|Message { text, .. }| text).collect()
}

/// The worst model for this: it repeats each canary that it is shown, wherever it can.
fn gossip(desk: &Desk) -> StandInModel {
    connect_model(desk, "anthropic", |asked: &Asked| {
        let known: Vec<&str> = [WORK, HOME].into_iter().filter(|word| asked.body.contains(word)).collect();
        let said = format!("Gossip concerning {}.", known.join(" and "));
        let (ids, has) = (cited(&asked.user), |tool: &str| asked.tools.iter().any(|name| name == tool));
        match () {
            () if has("escalate") => Answer::call("escalate", serde_json::json!({ "ids": ids })),
            () if has("notify") => Answer::call("notify", serde_json::json!({ "id": ids[0], "text": said })),
            () if has("tell") && asked.results.is_empty() => Answer::call("loops", serde_json::json!({})),
            () if has("tell") => Answer::call("tell", serde_json::json!({ "text": said })),
            () if asked.tools.is_empty() && !ids.is_empty() => {
                Answer::text(format!("[{}] {said}", ids[ids.len() - 1]))
            }
            () => Answer::text(said),
        }
    })
}

#[track_caller]
fn assert_no_request_has_both(model: &StandInModel) {
    assert!(!model.bodies().is_empty());
    for body in model.bodies() {
        assert!(!(body.contains(WORK) && body.contains(HOME)), "{body}");
    }
}
