//! The owner's phone, with Matins linked to it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use matins_channels::WhatsAppIntegration;
use matins_domain::{Connection, Dialog, File, Integration, Pairing, Result, Secret, Setup};
use matins_testkit::chat::{Keyboard, Screen, Seen, Speaker};
use tokio::sync::mpsc;
use whatsapp_rust::Jid;
use whatsapp_rust::download::MediaType;
use whatsapp_rust::prelude::{
    Event, InboundMessage, MessageBuilderExt, MessageExt, MessageField, MessageInfo, wa,
};
use whatsapp_rust::types::events::Connected;
use whatsapp_rust::types::message::MessageSource;

use super::display::display;
use super::fake::{Account, FakeLibrary, LID, PHONE};

pub const WHATSAPP: WhatsAppIntegration = WhatsAppIntegration { home, library: &FakeLibrary };
pub const SIGNATURE: &str = "🔔 Matins";
pub const STRANGER: &str = "15550199";

/// A message of this type, for bytes that the phone has uploaded.
macro_rules! stored {
    ($phone:expr, $message:ident, $kind:ident, $bytes:expr, $media_type:expr) => {{
        let file = $phone.account.store_file($bytes, MediaType::$kind);
        wa::message::$message {
            direct_path: Some(file.direct_path),
            media_key: file.media_key,
            file_sha256: Some(file.file_sha256),
            file_enc_sha256: file.file_enc_sha256,
            file_length: Some(file.file_length),
            mimetype: Some($media_type.to_string()),
            ..Default::default()
        }
    }};
}

/// One for each test, since a test has a thread to itself.
pub fn home() -> Result<PathBuf> {
    thread_local!(static HOME: tempfile::TempDir = tempfile::tempdir().unwrap());
    Ok(HOME.with(|home| home.path().to_owned()))
}

/// An owner at a terminal, with their answer to the warning. What they see goes to `shown`.
pub struct Attending {
    pub agrees: bool,
    pub shown: mpsc::UnboundedSender<String>,
}

impl Dialog for Attending {
    fn offered_secret(&mut self) -> Option<Secret> {
        None
    }

    fn secret(&mut self, what: &str) -> Result<Secret> {
        panic!("asked for {what}")
    }

    fn tell(&mut self, sentence: &str) {
        self.shown.send(sentence.to_owned()).unwrap();
    }

    fn is_attended(&self) -> bool {
        true
    }

    fn agrees(&mut self, _: &str) -> bool {
        self.agrees
    }

    fn pair(&mut self, pairing: Pairing) {
        assert!(pairing.step.is_none() && !pairing.sentence.contains(&pairing.link));
        self.tell(&pairing.link);
    }
}

pub fn setup(api_url: &str) -> Setup {
    Setup { options: [("api-url".into(), api_url.into())].into(), ..Setup::default() }
}

pub struct Phone {
    pub account: Arc<Account>,
    connection: Connection,
    count: AtomicUsize,
}

impl Phone {
    /// The owner reads the warning, and is too slow for the first code.
    pub async fn start() -> Self {
        let (account, (shown, mut seen)) = (Account::open(), mpsc::unbounded_channel());
        let (setup, mut dialog) = (setup(&account.files.url()), Attending { agrees: true, shown });
        let owner = async {
            assert!(seen.recv().await.unwrap().contains("bans accounts"));
            assert_eq!(seen.recv().await.unwrap(), "2@first");
            account.show_code("2@second");
            assert_eq!(seen.recv().await.unwrap(), "2@second");
            account.scan().await;
        };
        let (connection, ()) = tokio::join!(WHATSAPP.connect(&setup, &mut dialog), owner);
        Self { account, connection: connection.unwrap(), count: AtomicUsize::new(0) }
    }

    pub fn folder(&self) -> PathBuf {
        home().unwrap().join("whatsapp").join(self.connection.setting("session").unwrap())
    }

    pub fn pass(&self, sender: Jid, chat: Jid, message: wa::Message) {
        let source = MessageSource {
            is_from_me: [PHONE, LID].contains(&&*sender.user),
            sender,
            chat,
            ..Default::default()
        };
        let id = format!("A{}", self.count.fetch_add(1, Ordering::Relaxed));
        let info = MessageInfo {
            source,
            id,
            timestamp: whatsapp_rust::wacore::time::now_utc(),
            ..Default::default()
        };
        let mut state = self.account.state();
        state
            .queue
            .push_back(InboundMessage::builder().message(Arc::new(message)).info(Arc::new(info)).build());
        state.hand_over();
    }

    /// Under each form of the owner's id in turn.
    pub fn note(&self, message: wa::Message) {
        let (forms, count) = ([Jid::pn(PHONE), Jid::lid(LID)], self.count.load(Ordering::Relaxed));
        self.pass(forms[count % 2].clone(), forms[count / 2 % 2].clone(), message);
    }

    fn show(&self, id: &str, message: &wa::Message) -> Seen {
        let text = message.text_content().or(message.get_caption()).unwrap();
        assert!(text.chars().count() <= 65_536);
        let mut seen = Seen {
            key: id.to_owned(),
            has_preview: message.extended_text_message.matched_text.is_some(),
            has_mention: !message.extended_text_message.context_info.mentioned_jid.is_empty(),
            ..Seen::default()
        };
        display(
            text.strip_prefix(SIGNATURE).expect("it passes for the owner's").trim_start_matches('\n'),
            &mut seen,
        );
        let (image, document) = (&message.image_message, &message.document_message);
        seen.file = image.direct_path.as_ref().or(document.direct_path.as_ref()).map(|path| File {
            // A picture is known by its caption alone.
            name: document.file_name.clone().unwrap_or(seen.text.clone()),
            media_type: image.mimetype.clone().or(document.mimetype.clone()).unwrap(),
            bytes: self.account.state().uploads[path].clone(),
        });
        seen
    }

    pub fn recording(&self, ogg: &[u8], context: wa::ContextInfo) -> wa::Message {
        let mut audio = stored!(self, AudioMessage, Audio, ogg, "audio/ogg; codecs=opus");
        (audio.ptt, audio.context_info) = (Some(true), MessageField::some(context));
        wa::Message { audio_message: MessageField::some(audio), ..Default::default() }
    }
}

pub fn forwarded() -> wa::ContextInfo {
    wa::ContextInfo { is_forwarded: Some(true), forwarding_score: Some(1), ..Default::default() }
}

fn is_owner(jid: &Jid) -> bool {
    [Jid::pn(PHONE), Jid::lid(LID)].contains(jid)
}

impl Screen for Phone {
    fn connection(&self) -> Connection {
        self.connection.clone()
    }

    fn seen(&self) -> Vec<Seen> {
        let sent = self.account.state().sent.clone();
        sent.iter().filter(|(to, ..)| is_owner(to)).map(|(_, id, message)| self.show(id, message)).collect()
    }

    fn limit_rate(&self, after: usize, seconds: u64) {
        self.account.state().limit = Some((after, seconds as u32));
    }
}

impl Keyboard for Phone {
    const HAS_BUTTONS: bool = false;
    const ADDS_REACTIONS: bool = false;

    fn say(&self, who: Speaker, text: &str) {
        let message = wa::Message::text(text);
        match who {
            Speaker::Owner => self.note(message),
            Speaker::Stranger => self.pass(Jid::pn(STRANGER), Jid::pn(STRANGER), message),
            Speaker::OwnerInGroup => {
                self.pass(Jid::lid(LID), "120363000000000001@g.us".parse().unwrap(), message)
            }
        }
    }

    fn forward(&self, text: &str) {
        self.note(wa::Message::text_with_context(text, forwarded()));
    }

    fn reply(&self, to: &Seen, text: &str) {
        let quoted = self.account.state().sent.iter().find(|(_, id, _)| *id == to.key).unwrap().2.clone();
        let context = wa::ContextInfo {
            stanza_id: Some(to.key.clone()),
            quoted_message: MessageField::some(quoted),
            ..Default::default()
        };
        self.note(wa::Message::text_with_context(text, context));
    }

    fn press(&self, _: Speaker, _: &Seen, _: &str) {
        unreachable!("there are no buttons");
    }

    fn react(&self, to: &Seen, emoji: &str) {
        let key = MessageField::some(wa::MessageKey {
            id: Some(to.key.clone()),
            from_me: Some(true),
            ..Default::default()
        });
        let reaction = wa::message::ReactionMessage { key, text: Some(emoji.into()), ..Default::default() };
        self.note(wa::Message { reaction_message: MessageField::some(reaction), ..Default::default() });
    }

    fn unreact(&self, to: &Seen, _: &str) {
        self.react(to, "");
    }

    fn attach(&self, file: &File, caption: &str) {
        let mut message = wa::Message::default();
        if file.media_type.starts_with("image/") {
            let mut image = stored!(self, ImageMessage, Image, &file.bytes, &file.media_type);
            image.caption = Some(caption.into());
            message.image_message = MessageField::some(image);
        } else {
            let mut document = stored!(self, DocumentMessage, Document, &file.bytes, &file.media_type);
            (document.caption, document.file_name) = (Some(caption.into()), Some(file.name.clone()));
            let inner = wa::Message { document_message: MessageField::some(document), ..Default::default() };
            let wrapper = wa::message::FutureProofMessage { message: MessageField::some(inner) };
            message.document_with_caption_message = MessageField::some(wrapper);
        }
        self.note(message);
    }

    fn record_voice(&self, ogg: &[u8]) {
        self.note(self.recording(ogg, wa::ContextInfo::default()));
    }

    fn forward_voice(&self, ogg: &[u8]) {
        self.note(self.recording(ogg, forwarded()));
    }

    /// The library connects again by itself, and the server had missed the last acknowledgement.
    fn drop_connections(&self) {
        let mut state = self.account.state();
        state.online.iter().for_each(|device| device.notice(&Event::Connected(Connected::builder().build())));
        state.last.clone().into_iter().for_each(|last| state.queue.push_front(last));
        state.hand_over();
    }

    fn has_typed(&self) -> bool {
        self.account.state().typed_to.iter().any(is_owner)
    }

    fn words_to_others(&self) -> usize {
        let state = self.account.state();
        state.sent.iter().map(|(to, ..)| to).chain(&state.typed_to).filter(|to| !is_owner(to)).count()
    }
}
