//! Sends the owner a file. There is no recipient to name, so it reaches nobody else.

use std::io::Read;

use matins_attention::Scene;
use matins_domain::text::{one_line, printable};
use matins_domain::{
    About, Details, Explain, Failure, File, Id, Image, Message, Purpose, Result, days, kind, shifted,
};
use matins_memory::Page;
use matins_store::{Outgoing, Stored};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Confirmation;
use crate::gate::{Cleared, Proposal};
use crate::outward::with_source;
use crate::read::{item_or_source, label_of_page, unknown};
use crate::{Action, Effect};

/// What every chat app takes: Discord no more for any file, and Telegram no more for a photo.
const LARGEST: usize = 10_000_000;

/// Send the owner a mail's attachment, a note or a page of memory as a file, in this chat.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SendFile {
    /// Of the mail, note or page
    pub id: String,
    /// Which attachment, if the mail has several
    pub name: Option<String>,
}

enum Wanted {
    Attachment(Stored, String),
    /// A note, or a page in Notion.
    Text(Stored),
    Memory(Page, String),
}

impl Action for SendFile {
    const NAME: &str = "file_send";
    const EFFECT: Effect = Effect::Note;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, scene) = (cleared.app, cleared.app.scene()?);
        let wanted = self.find(cleared, &scene)?;
        if !app.wiring.has(&scene.config, Purpose::Channel) {
            return Err(
                Failure::fix("no channel is connected").with_fix("Connect a chat app to be sent files.")
            );
        }
        cleared.require(&scene, &cleared.label())?;
        let needed = scene.spheres_of(&cleared.label());
        if !scene.carriers.iter().any(|carrier| !carrier.is_public && carrier.carries.covers(needed)) {
            return Err(Failure::fix("no connected channel may carry that file")
                .with_fix("`matins connections` shows what each carries."));
        }
        let what = wanted.in_words(&scene);
        let files = wanted.fetch(cleared, &scene)?.into_iter().map(fit_to_send).collect::<Result<_>>()?;
        let text = scene.phrases.say("file_here", &[("what", &what)]);
        let message = Message { files, ..Message::new(kind::REPLY, &cleared.id().to_string(), text) };
        let channel = cleared.context.occasion.map(|occasion| scene.records.channel_of(&occasion.key));
        let (id, now) = (message.id.clone(), scene.moment.now);
        let about = About { audience: scene.spheres().only().map(Into::into), ..cleared.label().into() };
        let outgoing = Outgoing::new(message, about, now, shifted(now, days(1)));
        scene.records.enqueue_with_files(&Outgoing {
            asked: true,
            channel: channel.transpose()?.flatten(),
            ..outgoing
        })?;
        Ok(cleared.confirm(id, scene.phrases.say("file_queued", &[("what", &what)]), None))
    }

    /// A chat app's servers get all of the file, where otherwise they see a line or two.
    fn exposes_local_text(&self, cleared: &Cleared) -> Result<bool> {
        let scene = cleared.app.scene()?;
        self.find(cleared, &scene).map(|_| !scene.may_leave(&cleared.label()))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let wanted = self.find(cleared, &scene)?;
        if let Wanted::Attachment(mail, name) = &wanted {
            *self = Self { id: mail.id.to_string(), name: Some(name.clone()) };
        }
        Ok(Proposal::local(format!(
            "Send you this through your chat app, though it is local-only: {}",
            wanted.in_words(&scene)
        )))
    }
}

impl SendFile {
    fn find(&self, cleared: &Cleared, scene: &Scene) -> Result<Wanted> {
        let item = match self.id.parse::<Id>().and_then(|id| item_or_source(scene, id)) {
            Ok(item) => item,
            Err(failure) => {
                return Page::parse(&self.id).and_then(|page| of_memory(cleared, page)).or(Err(failure));
            }
        };
        if !cleared.admits_item(scene, &item)? {
            return Err(unknown(item.id));
        }
        match (&item.details, crate::notebook::page_of(&item)) {
            (_, Some(page)) => of_memory(cleared, page),
            (Details::Mail(mail), _) => {
                self.choose(&mail.attachments).map(|name| Wanted::Attachment(item, name))
            }
            (Details::Note(_) | Details::Page(_), _) => Ok(Wanted::Text(item)),
            _ => Err(Failure::rephrase("only a mail's attachment, a note or a page can be sent as a file")),
        }
    }

    /// By its name, or a part of it that no other has.
    fn choose(&self, names: &[String]) -> Result<String> {
        let typed = self.name.as_deref().unwrap_or_default().trim().trim_matches('"').to_lowercase();
        let mut fitting: Vec<&String> =
            names.iter().filter(|name| name.to_lowercase().contains(&typed)).collect();
        fitting.dedup();
        let exact = fitting.iter().find(|name| name.to_lowercase() == typed);
        let chosen = exact.or(fitting.first().filter(|_| fitting.len() == 1));
        chosen.map(|name| (*name).clone()).ok_or_else(|| match names {
            [] => Failure::rephrase("that mail has no attachment"),
            _ => Failure::rephrase("it is not clear which attachment")
                .with_fix(format_args!("Name one of: {}", one_line(&names.join(", "), 500))),
        })
    }
}

fn of_memory(cleared: &Cleared, page: Page) -> Result<Wanted> {
    let memory = cleared.app.memory();
    memory.confine(&page)?;
    let text = memory.read(&page)?.ok_or_else(|| Failure::fix(format_args!("memory has no page {page}")))?;
    cleared.quotes(&label_of_page(&page));
    cleared.quotes(&cleared.app.label_of_name(&page)?);
    cleared.quotes(
        &cleared.app.labels_in(&page, text.lines().filter(|line| !line.trim().is_empty()))?.iter().collect(),
    );
    Ok(Wanted::Memory(page, text))
}

impl Wanted {
    /// With its sender, so that a stranger's file cannot pass for one of Matins's own.
    fn in_words(&self, scene: &Scene) -> String {
        match self {
            Self::Attachment(mail, name) => {
                let who = mail.from.as_ref().map(|from| one_line(&from.address, 80)).unwrap_or_default();
                let origin = scene
                    .phrases
                    .say("mail", &[("who", &who), ("title", &scene.phrases.subject(&mail.title))]);
                format!("{} ({origin})", one_line(name, 80))
            }
            Self::Text(item) => scene.phrases.title(&item.title),
            Self::Memory(page, _) => page.to_string(),
        }
    }

    /// Several only if attachments share a name.
    fn fetch(self, cleared: &Cleared, scene: &Scene) -> Result<Vec<File>> {
        let markdown = |name: &str, bytes| {
            vec![File { name: format!("{name}.md"), media_type: "text/markdown".into(), bytes }]
        };
        match self {
            Self::Attachment(mail, name) => {
                let mut outcome = Err(Failure::wait("the mail is no longer where it was at the last sync"));
                for (connection, location) in scene.index.locations(&mail)? {
                    match with_source(cleared.app, &connection, async |source| source.files(&location).await)
                    {
                        Ok(Some(mut files)) if files.iter().any(|file| file.name == name) => {
                            files.retain(|file| file.name == name);
                            return Ok(files);
                        }
                        Ok(_) => {}
                        Err(failure) => outcome = Err(failure),
                    }
                }
                outcome
            }
            Self::Text(item) => {
                match scene.index.path(&item)?.filter(|_| matches!(item.details, Details::Note(_))) {
                    Some(path) => {
                        let mut bytes = Vec::new();
                        let read = std::fs::File::open(path)
                            .and_then(|file| file.take(LARGEST as u64 + 1).read_to_end(&mut bytes));
                        read.or_fix("cannot read the note").map(|_| markdown(&item.title, bytes))
                    }
                    None => Ok(markdown(&item.title, scene.index.text(&item)?.into_bytes())),
                }
            }
            Self::Memory(page, text) => {
                Ok(markdown(page.name().rsplit('/').next().unwrap_or_default(), text.into_bytes()))
            }
        }
    }
}

/// A stranger chose its name and type, which go into headers. What is an image is told by its content.
fn fit_to_send(File { name, media_type, bytes }: File) -> Result<File> {
    let name = printable(&name).replace(['/', '\\', '"', '\n', '\t'], "_");
    if bytes.is_empty() || bytes.len() > LARGEST {
        let fault = if bytes.is_empty() {
            "empty".to_owned()
        } else {
            format!("larger than {} MB", LARGEST / 1_000_000)
        };
        return Err(Failure::rephrase(format_args!(
            "\"{}\" is {fault}, and cannot be sent",
            one_line(&name, 80)
        )));
    }
    let media_type = media_type.to_ascii_lowercase();
    let is_plain = media_type.contains('/')
        && media_type.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/.+-".contains(&byte));
    let is_credible = is_plain && (!media_type.starts_with("image/") || bytes.starts_with(b"GIF8"));
    let claimed = if is_credible { &media_type } else { "application/octet-stream" };
    Ok(File { name, media_type: Image::type_of(&bytes).unwrap_or(claimed).to_owned(), bytes })
}
