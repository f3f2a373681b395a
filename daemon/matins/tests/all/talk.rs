//! Stand-in models to talk to, and the ways of talking to them.

use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use matins_store::{Access, Fate, Records};
use matins_testkit::home::TestHome;
use matins_testkit::loopback::{End, Loopback, streamed_response};
use matins_testkit::model::{Answer, Asked, Options, StandInModel};
use matins_testkit::process::wait_for;
use matins_testkit::smtp::Smtp;
use matins_testkit::telegram::{Shown, StandInTelegram};
use serde_json::{Value, json};

use crate::fixtures::*;

pub fn is_chat(asked: &Asked) -> bool {
    asked.tools.iter().any(|tool| tool == "skill")
}

/// The fresh session that is given the owner's words alone.
pub fn is_sealed(asked: &Asked) -> bool {
    !is_chat(asked) && asked.tools.iter().any(|tool| tool == "configure")
}

pub fn is_summary(asked: &Asked) -> bool {
    asked.system.contains("Summarise this conversation")
}

/// From a JSON list of `[name, arguments]`.
pub fn calls(list: Value) -> Answer {
    Answer::Calls(serde_json::from_value(list).unwrap())
}

/// `provider` is a vendor, whose models are remote, or `local`. It is also the connection's name.
pub fn connect_model(
    home: &TestHome,
    provider: &str,
    script: impl Fn(&Asked) -> Answer + Send + Sync + 'static,
) -> StandInModel {
    let model = StandInModel::with(Options::default(), script);
    if provider == "local" {
        home.ok(&["connect", "model", &model.url(), "--name", provider]);
    } else {
        let arguments = ["model", provider, "--api-url", &model.url(), "--name", provider];
        home.connect_with_secret(&arguments, "dummy-key");
    }
    model
}

/// A model that answers a chat with what it was handed, in order, and then with "OK.". A summary
/// repeats the start of the conversation, and any other session gets "NONE".
pub struct Puppet {
    model: StandInModel,
    script: Arc<Mutex<VecDeque<Answer>>>,
}

impl Deref for Puppet {
    type Target = StandInModel;

    fn deref(&self) -> &StandInModel {
        &self.model
    }
}

impl Puppet {
    pub fn connect(home: &TestHome, provider: &str) -> Self {
        let script = Arc::new(Mutex::new(VecDeque::new()));
        let lines = script.clone();
        let model = connect_model(home, provider, move |asked| match () {
            () if is_chat(asked) => lines.lock().unwrap().pop_front().unwrap_or(Answer::text("OK.")),
            () if is_summary(asked) => Answer::text(format!("In short: {:.600}", asked.user)),
            () => Answer::text("NONE"),
        });
        Self { model, script }
    }

    pub fn will(&self, answers: impl IntoIterator<Item = Answer>) {
        self.script.lock().unwrap().extend(answers);
    }

    /// The owner says `words`, the model makes these calls, and the owner reads what is returned.
    #[track_caller]
    pub fn turn(&self, home: &TestHome, words: &str, list: Value) -> String {
        self.will([calls(list)]);
        say(home, words)
    }

    pub fn last_chat(&self) -> Asked {
        self.asked().into_iter().rfind(is_chat).unwrap()
    }

    /// What the tools returned in the latest turn.
    pub fn returned(&self) -> Vec<String> {
        self.last_chat().new_results
    }
}

#[track_caller]
pub fn say(home: &TestHome, words: &str) -> String {
    home.ok(&["exec", words]).trim_end().to_owned()
}

/// What a command that must fail complains of.
#[track_caller]
pub fn refusal(home: &TestHome, arguments: &[&str]) -> String {
    let finished = home.run(arguments);
    assert_ne!(finished.code, Some(0), "{finished:?}");
    finished.stderr
}

/// A message arrives a moment before the daemon has noted that it did.
pub fn wait_for_an_empty_outbox(home: &TestHome) {
    let records = Records::open(&home.path(), Access::Read).unwrap();
    wait_for("an empty outbox", || records.outbox(Fate::Waiting).unwrap().is_empty().then_some(()));
}

/// Enough talk for the conversation to be summarised.
pub fn talk_at_length(home: &TestHome) {
    for topic in ["tides", "bees", "ferns", "moths"] {
        say(home, &format!("Think of {topic}. ").repeat(220));
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(!text.contains(part), "{part:?} in:\n{text}"));
}

/// The id of the best hit.
pub fn found(home: &TestHome, query: &str) -> String {
    crate::column(&home.json(&["search", query]), "id").remove(0)
}

pub fn setting(home: &TestHome, key: &str) -> String {
    home.ok(&["config", "get", key]).trim().to_owned()
}

pub fn page(home: &TestHome, name: &str) -> String {
    std::fs::read_to_string(home.path().join("memory").join(name)).unwrap_or_default()
}

/// "type result" of each entry of the audit log that passes these filters, oldest first.
pub fn audited(home: &TestHome, filters: &[&str]) -> Vec<String> {
    let log = home.json(&[&["audit", "--limit", "500"], filters].concat());
    let entries = crate::column(&log, "type").into_iter().zip(crate::column(&log, "result"));
    entries.rev().map(|(action, result)| format!("{action} {result}")).collect()
}

/// Dana and Ravi wait for an answer, in that order. It is noon, and no brief is due.
pub fn busy_desk() -> Desk {
    let earlier =
        |letter: Letter| Letter { time: letter.time - jiff::SignedDuration::from_hours(5), ..letter };
    let desk = Desk::with_mail(&[
        earlier(letter(DANA, "Contract", "Could you send the signed contract today? It is urgent.")),
        earlier(letter(RAVI, "Keynote", "Could you give the keynote in Porto?")),
    ]);
    desk.set("timezone", &zone_at_noon());
    desk.set("brief.time", "20:00");
    desk
}

pub fn mail_to(address: &str) -> Value {
    json!(["mail_send", { "to": [address], "subject": "Hello", "body": "See you on Friday." }])
}

/// The owner's Telegram chat.
pub struct Phone(StandInTelegram);

impl Deref for Phone {
    type Target = StandInTelegram;

    fn deref(&self) -> &StandInTelegram {
        &self.0
    }
}

impl Phone {
    pub fn connect(home: &TestHome) -> Self {
        let (telegram, owner) = (StandInTelegram::start(), StandInTelegram::OWNER.to_string());
        let arguments = ["telegram", "--api-url", &telegram.url(), "--owner", &owner];
        home.connect_with_secret(&arguments, StandInTelegram::TOKEN);
        Self(telegram)
    }

    /// The first message to arrive after `act` that has `part`.
    #[track_caller]
    pub fn after(&self, act: impl FnOnce(&StandInTelegram), part: &str) -> Shown {
        let before = self.shown().len();
        act(self);
        let arrived = || self.shown().into_iter().skip(before).find(|message| message.text.contains(part));
        wait_for(&format!("a message with {part:?}"), arrived)
    }

    #[track_caller]
    pub fn ask(&self, words: &str, part: &str) -> Shown {
        self.after(|telegram| telegram.say(words), part)
    }

    #[track_caller]
    pub fn tap(&self, button: &str, part: &str) -> Shown {
        self.after(|telegram| telegram.press(button), part)
    }
}

/// A web server with the same page everywhere, which never answers for `/slow`.
pub struct Site {
    server: Loopback,
    visits: Arc<Mutex<Vec<String>>>,
}

impl Site {
    pub fn start(text: &str) -> Self {
        let visits = Arc::new(Mutex::new(Vec::new()));
        let (log, html) =
            (visits.clone(), format!("<html><title>A page</title><body><p>{text}</p></body></html>"));
        let server = Loopback::start(move |request| {
            log.lock().unwrap().push(request.uri.to_string());
            (request.uri != "/slow").then(|| streamed_response("text/html", vec![html.clone()], End::Clean))
        });
        Self { server, visits }
    }

    /// One that `home` may fetch from, though it is on this machine.
    pub fn allowed(home: &TestHome, text: &str) -> Self {
        let site = Self::start(text);
        home.ok(&["config", "set", "web.allow_hosts", &site.host()]);
        site
    }

    pub fn host(&self) -> String {
        self.server.url().replace("http://", "")
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.server.url())
    }

    pub fn visits(&self) -> Vec<String> {
        self.visits.lock().unwrap().clone()
    }
}

/// Lets the account "mail" send.
pub fn with_smtp(desk: &Desk) -> Smtp {
    let smtp = Smtp::start();
    desk.ok(&[
        "connect",
        "mail",
        "Maildir",
        "--name",
        "mail",
        "--address",
        "sam@example.org",
        "--smtp",
        &smtp.url(),
    ]);
    smtp
}
