//! What the tests of Slack and Discord share.

use std::time::Duration;

use matins_domain::{
    Channel, Connection, Dialog, Failure, Incoming, Integration, Pairing, Result, Secret, Setup,
};
use matins_testkit::chat::{Keyboard, Speaker};
use matins_testkit::dialog::ScriptedDialog;
use tokio::time::{sleep, timeout};

use crate::open;

const PATIENCE: Duration = Duration::from_secs(60);

/// Unlike the daemon it opens nothing anew, so what it hears after a cut is the adapter's doing.
pub struct Listener {
    pub channel: Box<dyn Channel>,
    cursor: Option<String>,
    pub heard: Vec<Incoming>,
}

impl Listener {
    /// Returns once it has caught up.
    pub async fn join(integration: &dyn Integration, connection: &Connection) -> Self {
        let mut listener = Self { channel: open(integration, connection), cursor: None, heard: Vec::new() };
        listener.receive().await.unwrap();
        listener
    }

    pub async fn receive(&mut self) -> Result<()> {
        let receiving = self.channel.two_way().unwrap().receive(self.cursor.as_deref());
        let received = timeout(PATIENCE, receiving).await.expect("nothing came")?;
        self.cursor = received.cursor;
        for incoming in received.incoming {
            if self.heard.iter().all(|known| known.key != incoming.key) {
                self.heard.push(incoming);
            }
        }
        Ok(())
    }

    /// The texts of all that it has heard, once that is this many.
    pub async fn texts(&mut self, count: usize) -> Vec<String> {
        while self.heard.len() < count {
            self.receive().await.unwrap();
        }
        self.heard.iter().map(|incoming| incoming.text.clone()).collect()
    }

    pub async fn failure(&mut self) -> Failure {
        loop {
            if let Err(failure) = self.receive().await {
                return failure;
            }
        }
    }
}

pub async fn until(is_so: impl Fn() -> bool) {
    let wait = async {
        while !is_so() {
            sleep(Duration::from_millis(10)).await;
        }
    };
    timeout(PATIENCE, wait).await.expect("it never came about");
}

fn setup(api_url: &str, owner: Option<&str>) -> Setup {
    let owner = owner.map(|owner| ("owner".into(), owner.into()));
    Setup {
        options: [("api-url".into(), api_url.into())].into_iter().chain(owner).collect(),
        ..Setup::default()
    }
}

/// Without a terminal.
pub async fn connect(
    integration: &dyn Integration,
    api_url: &str,
    secret: &str,
    owner: Option<&str>,
) -> Result<Connection> {
    integration.connect(&setup(api_url, owner), &mut ScriptedDialog::with_secret(secret)).await
}

/// An owner at a terminal. Others try the code before they do.
struct Attending<'a, App> {
    app: &'a App,
    secrets: &'a [&'a str],
    sentence: String,
}

impl<App: Keyboard> Dialog for Attending<'_, App> {
    fn offered_secret(&mut self) -> Option<Secret> {
        None
    }

    fn secret(&mut self, _: &str) -> Result<Secret> {
        Ok(Secret::new(*self.secrets.split_off_first().unwrap()))
    }

    fn tell(&mut self, _: &str) {}

    fn is_attended(&self) -> bool {
        true
    }

    fn pair(&mut self, Pairing { sentence, code, .. }: Pairing) {
        self.app.say(Speaker::Stranger, "pair0123456789ab");
        self.app.say(Speaker::OwnerInGroup, &code);
        self.app.say(Speaker::Owner, "!approve");
        // As a phone's keyboard writes it.
        self.app.say(Speaker::Owner, &format!("{}.", code.replace('p', "P")));
        self.sentence = sentence;
    }
}

/// Checks that the owner is found and heard from then on only, and gives what they were told to do.
pub async fn pair(
    integration: &dyn Integration,
    app: &impl Keyboard,
    api_url: &str,
    secrets: &[&str],
) -> String {
    let mut dialog = Attending { app, secrets, sentence: String::new() };
    let connection = integration.connect(&setup(api_url, None), &mut dialog).await.unwrap();
    for key in ["owner", "chat"] {
        assert_eq!(connection.settings[key], app.connection().settings[key]);
    }
    assert!(secrets.iter().all(|secret| !format!("{:?}", connection.settings).contains(secret)));
    integration.check(&connection).await.unwrap();
    app.say(Speaker::Owner, "before the start");
    let mut listener = Listener::join(integration, &connection).await;
    app.say(Speaker::Owner, "after it");
    assert_eq!(listener.texts(2).await, ["before the start", "after it"]);
    assert_eq!((app.seen().len(), app.words_to_others()), (0, 0));
    dialog.sentence
}

/// More than a page of it, and `limit_rate` refuses the second.
pub async fn a_backlog_arrives_in_order(
    integration: &dyn Integration,
    app: &impl Keyboard,
    limit_rate: impl FnOnce(),
) {
    let said: Vec<String> = (0..230).map(|number| number.to_string()).collect();
    said.iter().for_each(|text| app.say(Speaker::Owner, text));
    limit_rate();
    assert_eq!(Listener::join(integration, &app.connection()).await.texts(said.len()).await, said);
}

#[track_caller]
pub fn assert_says(failure: &Failure, expected: &str) {
    let text = format!("{failure:?}");
    assert!(text.contains(expected) && !text.contains("stand-in") && !text.contains("stand.in"), "{text}");
}
