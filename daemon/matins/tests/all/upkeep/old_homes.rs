//! The homes in `tests/homes`, each made by an earlier version and never changed. All must open whole.

use std::collections::BTreeSet;

use matins_store::DatabaseFile;
use matins_testkit::attachments::pdf_saying;
use matins_testkit::git::WorkTree;
use matins_testkit::model::Answer;
use matins_testkit::process::wait_for;
use matins_testkit::telegram::StandInTelegram;

use super::*;
use crate::papers::{AIRLINE, flight, marked_up, order};

/// Asked as of the moment at which the home was made. None of them connects to anything.
const QUESTIONS: [&[&str]; 18] = [
    &["search", "", "--limit", "100"],
    &["search", "contract"],
    &["agenda"],
    &["loops"],
    &["reminders"],
    &["connections"],
    &["approvals"],
    &["grants"],
    &["audit", "--limit", "500"],
    &["messages"],
    &["routines"],
    &["routes"],
    &["rules"],
    &["senders"],
    &["points"],
    &["receipts"],
    &["trips", "--all"],
    &["skills"],
];
/// What an answer is about, as against how it is worded.
const FACTS: [&str; 8] = ["id", "title", "name", "address", "number", "due", "amount", "channel"];

fn homes() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/homes")
}

fn facts(answer: &Value) -> BTreeSet<String> {
    match answer {
        Value::Array(entries) => entries.iter().flat_map(facts).collect(),
        Value::Object(fields) => {
            let own = FACTS.iter().filter_map(|key| Some(format!("{key}: {}", fields.get(*key)?.as_str()?)));
            own.chain(fields.values().flat_map(facts)).collect()
        }
        _ => BTreeSet::new(),
    }
}

fn ask(home: &TestHome, question: &[&str], now: &str) -> BTreeSet<String> {
    facts(&home.json(&[question, &["--now", now]].concat()))
}

fn rows(home: &TestHome, database: DatabaseFile) -> BTreeMap<String, u64> {
    database.census(&home.path()).unwrap().into_iter().collect()
}

#[test]
fn every_earlier_home_opens_whole_and_so_does_its_backup() {
    let archives: Vec<_> = files_in(&homes()).into_keys().filter(|name| name.ends_with(".zip")).collect();
    assert!(!archives.is_empty());
    for archive in archives.iter().map(|name| homes().join(name)) {
        let then: Value = serde_json::from_slice(&fs::read(archive.with_extension("json")).unwrap()).unwrap();
        // As if a hook had called, or a command would drop the hooks' events for their age.
        let [in_place, restored] = [home(), home()].map(|mut home| {
            home.env.push((matins_domain::HookEvent::VARIABLE.to_owned(), "task_ended".to_owned()));
            home
        });
        let files = unzipped(&archive);
        let made_at: jiff::Timestamp = text(&then["now"]).parse().unwrap();
        for (name, bytes) in &files {
            put(&in_place.path().join(name), bytes);
            let file = fs::File::open(in_place.path().join(name)).unwrap();
            file.set_modified(std::time::UNIX_EPOCH + made_at.as_duration().unsigned_abs()).unwrap();
        }
        restored.ok(&["restore", archive.to_str().unwrap()]);
        for home in [in_place, restored] {
            assert_lacks(&home.run(&["status"]).stderr, &["warning", "error"]);
            let now = rows(&home, DatabaseFile::Records);
            for (table, count) in then["rows"].as_object().unwrap() {
                assert!(now.get(table).copied() >= count.as_u64(), "{archive:?} has lost rows of {table}");
            }
            for asked in then["answers"].as_array().unwrap() {
                let question: Vec<_> = asked["question"].as_array().unwrap().iter().map(text).collect();
                let answer = ask(&home, &question, text(&then["now"]));
                let lost =
                    asked["facts"].as_array().unwrap().iter().find(|fact| !answer.contains(text(fact)));
                assert_eq!(lost, None, "{archive:?}, {question:?}");
            }
            for (name, bytes) in files.iter().filter(|(name, _)| name.contains('/')) {
                assert!(fs::read(home.path().join(name)).unwrap() == *bytes, "{name}");
            }
            for listing in [&["task", "list"][..], &["conversations"]] {
                assert!(!facts(&home.json(listing)).is_empty(), "{listing:?}");
            }
            let secrets = matins_net::secrets::Secrets::new(&home.path());
            let token = matins_domain::Vault::get(&secrets, "telegram").unwrap().unwrap();
            assert_has(token.expose(), &[StandInTelegram::TOKEN]);
            home.ok(&["remind", "in 2 hours", "It still takes changes"]);
        }
    }
}

#[test]
#[ignore = "it adds this version's home to tests/homes"]
fn make_the_next_home() {
    let [records, index] = DatabaseFile::BOTH.map(DatabaseFile::migrations);
    let archive = homes().join(format!("{}-{records}-{index}.zip", env!("CARGO_PKG_VERSION")));
    fs::create_dir_all(homes()).unwrap();
    let desk = with_sources();
    give_orders(&desk);
    hand_off_a_task(&desk);
    converse(&desk);
    desk.ok(&["search", ""]);

    desk.ok(&["backup", "--secrets", archive.to_str().unwrap()]);
    let now = jiff::Timestamp::now().to_string();
    let answer = |question: &[&str]| {
        let facts = ask(&desk, question, &now);
        assert!(!facts.is_empty(), "{question:?}");
        json!({ "question": question, "facts": facts })
    };
    let then =
        json!({ "now": now, "rows": rows(&desk, DatabaseFile::Records), "answers": QUESTIONS.map(answer) });
    put(&archive.with_extension("json"), format!("{then:#}\n"));
    let tables = DatabaseFile::BOTH.into_iter().flat_map(|database| rows(&desk, database));
    println!(
        "Left empty: {:?}",
        tables.filter(|(_, rows)| *rows == 0).map(|(table, _)| table).collect::<Vec<_>>()
    );
}

fn with_sources() -> Desk {
    let desk = busy_desk();
    let in_hours = |hours: i64| jiff::Timestamp::now() + jiff::SignedDuration::from_hours(hours);
    let at = |hours| in_hours(hours).strftime(":%Y%m%dT%H%M00Z").to_string();
    let departure = in_hours(240).strftime("%FT09:00:00").to_string();
    let asked = letter(RAVI, "Budget", "Here is the budget.").hours_ago(50);
    desk.deliver(&sent(RAVI, "Re: Budget", "Thanks.").after(&asked));
    desk.deliver(&asked);
    desk.deliver(&order("Lamps", "12.50", &pdf_saying("One lamp")));
    desk.deliver(&marked_up(AIRLINE, "Your flight", &flight("BER", "LIS", &departure), &[]));
    let one_to_one = invited("ACCEPTED") + "RRULE:FREQ=WEEKLY\n";
    desk.put_calendar(
        "own",
        &[event("Sam / Dana", &at(-1), &at(0), &one_to_one), event("Dentist", &at(3), &at(4), "")],
    );
    desk.put_note("Boat.md", &format!("- [ ] Order paint 📅 {}\n", in_hours(0).strftime("%F")));
    put(
        &desk.path().join("skills/tea/SKILL.md"),
        "---\nname: tea\ndescription: Making tea\n---\nBoil water.\n",
    );
    desk
}

fn give_orders(desk: &Desk) {
    desk.webhook();
    let loops = column(&desk.json(&["loops"]), "id");
    for order in [
        &["remind", "in 3 days", "Call the bank"][..],
        &["remind", "every weekday at 8", "Stretch"],
        &["snooze", &loops[1], "2h"],
        &["mute", "ads@example.com"],
        &["vip", "dana@example.com"],
        &["grant", "mail_send", "ravi@example.com"],
        &["rule", "add", "--subject", "digest", "--mark-read"],
        &["routine", "add", "garden", "every day at 6pm", "What does the garden need?"],
        &["routine", "skip", "garden", "tomorrow"],
        &["raise", "dana@example.com", "The budget"],
        &["noted", "dana@example.com", "I'll send the deck by Friday."],
        &["route", "reviews", "webhook"],
        &["silence", "webhook", "21:00"],
        &["wiki", "ingest", "--text", "Ferns like shade.", "--title", "Ferns"],
    ] {
        desk.ok(order);
    }
}

fn hand_off_a_task(desk: &Desk) {
    let repository = WorkTree::init(&desk.scratch().join("garden"), "Sam", "sam@example.org");
    repository.commit("List the beds", &[("beds.txt", "Ferns\n")]);
    desk.ok(&["connect", "git", "garden"]);
    let _model = connect_model(desk, "local", |asked| match asked.new_results.is_empty() {
        true => crate::tasks::write("beds.txt", "Ferns\nMoss\n"),
        false => Answer::text("Add moss"),
    });
    desk.ok(&["task", "Add moss", "--yes"]);
    desk.ok(&["disconnect", "local"]);
}

/// The webhook of the orders is gone by now, which leaves a problem and a setback.
fn converse(desk: &Desk) {
    let (phone, _smtp) = (Phone::connect(desk), with_smtp(desk));
    desk.set("channel", "telegram");
    let promises = connect_model(desk, "local", |asked| match cited(&asked.user).first() {
        Some(id) if asked.tools.iter().any(|tool| tool == "promise") => {
            Answer::call("promise", json!({ "id": id, "quote": "send the slides", "due": "in 5 days" }))
        }
        _ => Answer::text("NONE"),
    });
    desk.deliver(&sent(DANA, "Slides", "I'll send the slides in 5 days."));
    desk.ok(&["run", "check"]);
    desk.deliver(&newsletter("News <news@example.com>", "Weekly digest"));
    desk.ok(&["run", "garden"]);
    desk.ok(&["run", "morning"]);
    desk.ok(&["rate", "up", &column(&desk.json(&["messages"]), "id")[0]]);
    desk.ok(&["disconnect", "local"]);
    drop(promises);

    let model = Puppet::connect(desk, "openai");
    let reads_then_acts =
        json!([["search", { "query": "contract" }], ["remember", { "text": "Dana wants the contract" }]]);
    model.turn(desk, "What does Dana want?", reads_then_acts);
    model.turn(desk, "Write to Dana", json!([mail_to("dana@example.com")]));
    desk.ok(&["exec", "--new", "Something on the side"]);
    desk.ok(&["connect", "hook", "false"]);
    let daemon = desk.start();
    let origin = json!({ "type": "hidden_user", "date": 1_700_000_000, "sender_user_name": "Lena" });
    let forwarded = json!({ "text": "Can you sign the form?", "forward_origin": origin });
    phone.after(
        |phone| phone.write(StandInTelegram::OWNER, StandInTelegram::OWNER, forwarded),
        "On your list",
    );
    desk.ok(&["file", "user/profile.md"]);
    wait_for("the rule", || (rows(desk, DatabaseFile::Records)["ruled_mail"] > 0).then_some(()));
    desk.ok(&["stop"]);
    drop(daemon);
    desk.run(&["run", "weekly"]);
    model.will((0..4).map(|_| Answer::error(503)));
    desk.run(&["exec", "Are you there?"]);
}
