use std::time::Duration;

use matins_domain::{Channel, File, Incoming, Integration, Message, Reaction, Remedy, TwoWay};
use matins_testkit::chat::{Keyboard, Speaker};
use tokio::time::{sleep, timeout};

use crate::{button, deliver, message, open};

const PATIENCE: Duration = Duration::from_secs(60);

/// Listens as the daemon does: it keeps the cursor, drops a key that it has had, and opens anew after a failure.
struct Ear<'a, App> {
    integration: &'a dyn Integration,
    app: &'a App,
    channel: Box<dyn Channel>,
    cursor: Option<String>,
    heard: Vec<Incoming>,
}

impl<'a, App: Keyboard> Ear<'a, App> {
    /// Returns once it is known to hear, as an app need not keep what comes before the first connection.
    async fn new(integration: &'a dyn Integration, app: &'a App) -> Self {
        let channel = open(integration, &app.connection());
        let mut ear = Self { integration, app, channel, cursor: None, heard: Vec::new() };
        let greet = async {
            loop {
                app.say(Speaker::Owner, "ready?");
                sleep(Duration::from_millis(500)).await;
            }
        };
        tokio::select! { _ = ear.until(|incoming| incoming.text == "ready?") => ear, never = greet => never }
    }

    fn two_way(&self) -> &dyn TwoWay {
        self.channel.two_way().unwrap()
    }

    /// What is new, up to the first that is wanted.
    async fn until(&mut self, is_wanted: impl Fn(&Incoming) -> bool) -> Vec<Incoming> {
        let earlier = self.heard.len();
        let listen = async {
            while !self.heard[earlier..].iter().any(&is_wanted) {
                let Ok(received) = self.two_way().receive(self.cursor.as_deref()).await else {
                    self.channel = open(self.integration, &self.app.connection());
                    sleep(Duration::from_millis(50)).await;
                    continue;
                };
                self.cursor = received.cursor;
                for incoming in received.incoming {
                    if self.heard.iter().all(|known| known.key != incoming.key) {
                        self.heard.push(incoming);
                    }
                }
            }
        };
        timeout(PATIENCE, listen).await.expect("it was never heard");
        self.heard[earlier..].iter().filter(|incoming| incoming.text != "ready?").cloned().collect()
    }

    /// All that was said before the owner's next word.
    async fn catch_up(&mut self) -> Vec<Incoming> {
        self.app.say(Speaker::Owner, "over");
        let mut heard = self.until(|incoming| incoming.text == "over").await;
        heard.retain(|incoming| incoming.text != "over");
        heard
    }
}

fn texts(heard: &[Incoming]) -> Vec<&str> {
    heard.iter().map(|incoming| incoming.text.as_str()).collect()
}

pub async fn only_the_owner_in_private_is_heard(integration: &dyn Integration, app: &impl Keyboard) {
    let mut ear = Ear::new(integration, app).await;
    app.say(Speaker::Stranger, "!today");
    app.say(Speaker::OwnerInGroup, "!loops");
    deliver(&*ear.channel, &message("Our own words")).await.unwrap();
    app.say(Speaker::Owner, "Is a < b && c > d? Ask dana@example.com, or see https://a.example/?x=1&y=2");
    let heard = ear.catch_up().await;
    assert_eq!(texts(&heard), ["Is a < b && c > d? Ask dana@example.com, or see https://a.example/?x=1&y=2"]);
    assert!(heard[0].sent_at.is_some() && heard[0].quoted.is_none());
    assert_eq!(app.words_to_others(), 0);
}

pub async fn a_number_is_not_taken_for_a_pairing_code(integration: &dyn Integration, app: &impl Keyboard) {
    let mut ear = Ear::new(integration, app).await;
    app.say(Speaker::Owner, "1234567812345678");
    assert_eq!(texts(&ear.catch_up().await), ["1234567812345678"]);
}

pub async fn a_forward_has_no_authority(integration: &dyn Integration, app: &impl Keyboard) {
    let mut ear = Ear::new(integration, app).await;
    app.forward("!approve a1");
    let heard = ear.catch_up().await;
    assert_eq!(texts(&heard), [""]);
    assert!(heard[0].quoted.as_ref().unwrap().contains("!approve a1"));
    assert_eq!(heard[0].forwarded.iter().map(|it| it.text.as_str()).collect::<Vec<_>>(), ["!approve a1"]);
}

pub async fn buttons_are_pressed_or_typed<App: Keyboard>(integration: &dyn Integration, app: &App) {
    let mut ear = Ear::new(integration, app).await;
    let buttons = vec![button("Done", "/done a1"), button("Snooze", "/snooze a1 1h")];
    deliver(&*ear.channel, &Message { buttons, ..message("Call the dentist") }).await.unwrap();
    let seen = app.seen().remove(0);
    if App::HAS_BUTTONS {
        assert_eq!(seen.buttons, ["Done", "Snooze"]);
        app.press(Speaker::Stranger, &seen, "Done");
        app.press(Speaker::Owner, &seen, "Snooze");
    } else {
        app.say(Speaker::Owner, seen.text.lines().last().unwrap().strip_prefix("Snooze: ").unwrap());
    }
    let heard = ear.until(|incoming| incoming.text.contains("snooze")).await;
    assert!(matches!(texts(&heard)[..], ["/snooze a1 1h" | "!snooze a1 1h"]), "{heard:?}");
}

pub async fn replies_and_thumbs_name_their_message(integration: &dyn Integration, app: &impl Keyboard) {
    let mut ear = Ear::new(integration, app).await;
    let parts = deliver(&*ear.channel, &message("Dana asks for the lease")).await.unwrap();
    let seen = app.seen().remove(0);
    app.reply(&seen, "tomorrow");
    let replied = ear.until(|incoming| incoming.text == "tomorrow").await.remove(0);
    assert_eq!(replied.about_part.as_ref(), parts.first());
    app.react(&seen, "👎");
    let reacted = ear.until(|incoming| incoming.reaction.is_some()).await.remove(0);
    assert_eq!((reacted.reaction, reacted.about_part.as_ref()), (Some(Reaction::Down), parts.first()));
}

/// On the last of several parts, which is the one that the owner has before them.
pub async fn a_thumb_is_changed_and_withdrawn<App: Keyboard>(integration: &dyn Integration, app: &App) {
    let mut ear = Ear::new(integration, app).await;
    let parts = deliver(&*ear.channel, &message(&"word ".repeat(8200))).await.unwrap();
    let seen = app.seen().pop().unwrap();
    app.react(&seen, "👍");
    let mut heard = ear.catch_up().await;
    app.react(&seen, "👎");
    if App::ADDS_REACTIONS {
        app.unreact(&seen, "👍");
    }
    heard.extend(ear.catch_up().await);
    app.unreact(&seen, "👎");
    heard.extend(ear.until(|incoming| incoming.reaction.is_some()).await);
    let thumbs: Vec<_> =
        heard.iter().map(|incoming| (incoming.reaction, incoming.about_part.as_ref())).collect();
    assert_eq!(
        thumbs,
        [Reaction::Up, Reaction::Down, Reaction::Withdrawn].map(|it| (Some(it), parts.last()))
    );
    assert!(parts.len() > 1 && texts(&heard) == [""; 3]);
}

/// A file's name must not pass for the owner's words, nor a stranger's voice for theirs.
pub async fn a_bare_photo_and_a_forwarded_voice_say_nothing(
    integration: &dyn Integration,
    app: &impl Keyboard,
) {
    let mut ear = Ear::new(integration, app).await;
    app.attach(
        &File { name: "approve.jpg".into(), media_type: "image/jpeg".into(), bytes: b"JFIF".into() },
        "",
    );
    app.forward_voice(b"OggS");
    let heard = ear.catch_up().await;
    assert_eq!(texts(&heard), ["", ""]);
    for (incoming, (family, bytes)) in heard.iter().zip([("image/", b"JFIF"), ("audio/", b"OggS")]) {
        let [file] = &incoming.attachments[..] else { panic!("{incoming:?}") };
        assert!(
            file.media_type.starts_with(family) && !file.is_own_voice && !incoming.has_media,
            "{incoming:?}"
        );
        // An album is told by the times of its photos.
        assert!(incoming.sent_at.is_some());
        assert_eq!(ear.two_way().download(file, 99).await.unwrap(), bytes);
    }
}

pub async fn files_and_voice_come_in(integration: &dyn Integration, app: &impl Keyboard) {
    let mut ear = Ear::new(integration, app).await;
    let bytes: Vec<u8> = (0..=255).cycle().take(3000).collect();
    for (name, media_type) in [("photo.jpg", "image/jpeg"), ("März.pdf", "application/pdf")] {
        app.attach(
            &File { name: name.into(), media_type: media_type.into(), bytes: bytes.clone() },
            "What is this?",
        );
    }
    app.record_voice(&bytes);
    let heard = ear.catch_up().await;
    assert_eq!(texts(&heard), ["What is this?", "What is this?", ""]);
    let files: Vec<_> = heard.iter().flat_map(|incoming| &incoming.attachments).collect();
    assert_eq!(files.iter().map(|file| file.is_own_voice).collect::<Vec<_>>(), [false, false, true]);
    assert_eq!((&*files[0].media_type, &*files[1].name), ("image/jpeg", "März.pdf"));
    // On an instance of its own, as after a restart.
    let channel = open(integration, &app.connection());
    for file in files {
        assert_eq!(channel.two_way().unwrap().download(file, 3000).await.unwrap(), bytes);
        let unsized_file = matins_domain::Attachment { size: None, ..file.clone() };
        assert_eq!(
            channel.two_way().unwrap().download(&unsized_file, 2999).await.unwrap_err().remedy,
            Remedy::Rephrase
        );
    }
}

pub async fn typing_is_shown<App: Keyboard>(integration: &dyn Integration, app: &App) {
    let ear = Ear::new(integration, app).await;
    assert!(!app.has_typed());
    ear.two_way().preview("r1", "").await.unwrap();
    assert_eq!((app.has_typed(), app.seen().len()), (App::SHOWS_TYPING, 0));
}

pub async fn nothing_is_lost_or_doubled_across_a_cut_and_a_sleep(
    integration: &dyn Integration,
    app: &impl Keyboard,
) {
    let mut ear = Ear::new(integration, app).await;
    app.say(Speaker::Owner, "one");
    assert_eq!(texts(&ear.catch_up().await), ["one"]);
    app.drop_connections();
    app.say(Speaker::Owner, "two");
    assert_eq!(texts(&ear.catch_up().await), ["two"]);

    ear.channel = open(integration, &app.connection());
    app.drop_connections();
    ["three", "three"].into_iter().for_each(|text| app.say(Speaker::Owner, text));
    assert_eq!(texts(&ear.catch_up().await), ["three", "three"]);
}
