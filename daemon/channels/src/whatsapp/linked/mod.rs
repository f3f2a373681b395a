//! Links, checks and unlinks the device.

mod chat;
mod client;
mod companion;
mod guard;
mod hearing;
mod media;
mod seam;
mod session;
mod store;
mod text;
mod trouble;
mod wire;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use matins_domain::{
    Connection, Description, Dialog, Explain, Failure, Integration, Pairing, Port, Result, Setup,
};
use serde_json::json;
use tempfile::TempDir;
use tokio::time::timeout;

pub use self::companion::Companion;
pub use self::seam::{Library, Link, Uploaded};
pub use self::store::Store;

use self::chat::WhatsApp;
use self::companion::Status;
use self::session::{Place, Session};
use self::wire::Wire;
use super::description::{ACCEPTANCE, DESCRIPTION, RISK};
use super::folder;
use crate::chat::Chat;

/// Longer than a QR code stands, and than the library gives its first sync.
const LONGEST_STEP: Duration = Duration::from_secs(200);
const UNLINKING: Duration = Duration::from_secs(10);
const HOW_TO_SCAN: &str = "In WhatsApp on your phone, open Linked devices, choose Link a device, and scan the code. It changes every 20 seconds or so.";

pub struct WhatsAppIntegration {
    pub home: fn() -> Result<PathBuf>,
    pub library: &'static dyn Library,
}

impl WhatsAppIntegration {
    pub const fn new(home: fn() -> Result<PathBuf>) -> Self {
        Self { home, library: &client::WhatsAppRust }
    }

    fn place(&self, connection: &Connection) -> Result<Place> {
        let (folder, wire) =
            (folder::of(&(self.home)()?, connection)?, Wire::new(connection.setting("api_url"))?);
        Ok(Place { folder, wire, library: self.library })
    }
}

#[async_trait(?Send)]
impl Integration for WhatsAppIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let api_url = request.option("api-url").map(str::trim);
        let wire = Wire::new(api_url).map_err(|failure| failure.in_field("api-url"))?;
        have_risk_accepted(request, dialog)?;
        let fresh =
            fresh_folder(&(self.home)()?.join(folder::ALL)).or_fix("cannot make a folder for the keys")?;
        let session =
            Session::start(&Place { folder: fresh.path().to_owned(), wire, library: self.library })?;
        let paired = show_codes(&session.companion, dialog).await;
        session.close(paired.is_err()).await;
        paired?;
        let number = format!("+{}", session.companion.owner()?.phone.user);
        dialog.tell(&format!("Linked with {number}. While Matins runs, write to it in the chat \"Message yourself\"; /help lists the commands."));
        dialog.tell("WhatsApp may not notify you of messages in that chat, so have reminders sent through another channel.");
        let name = fresh.keep().file_name().map(|name| name.display().to_string());
        let settings = json!({ "target": number, "session": name, "api_url": api_url });
        Connection::new("whatsapp", DESCRIPTION.kind, &settings, None)
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        match Session::unless_elsewhere(&self.place(connection)?).await? {
            Some(session) => session.companion.ready().await,
            // A second connection would replace the daemon's, which notes any refusal where we have just looked.
            None => Ok(()),
        }
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Channel(Box::new(Chat::new(WhatsApp::new(self.place(connection)?), chat::OWNER))))
    }

    async fn forget(&self, connection: &Connection) -> Result<()> {
        // If WhatsApp cannot be told, the phone goes on listing a device that has no keys.
        if let Ok(session) = async { Session::of(&self.place(connection)?).await }.await {
            let _ = timeout(UNLINKING, session.companion.ready()).await;
            session.close(true).await;
        }
        folder::remove(&(self.home)()?, connection)
    }
}

fn have_risk_accepted(request: &Setup, dialog: &mut dyn Dialog) -> Result<()> {
    let answer = request.option(ACCEPTANCE).map(str::trim);
    dialog.tell(RISK);
    if answer.map_or_else(|| dialog.agrees("Link it all the same?"), |it| it.eq_ignore_ascii_case("yes")) {
        return Ok(());
    }
    let fix = (!dialog.is_attended())
        .then(|| format!("To accept it, run `matins connect whatsapp --{ACCEPTANCE} yes`."));
    Err(Failure {
        fix,
        ..Failure::rephrase("nothing is linked until you accept the risk of a ban").in_field(ACCEPTANCE)
    })
}

/// It goes again unless it is kept. So do those of earlier pairings that were cut short.
fn fresh_folder(all: &Path) -> std::io::Result<TempDir> {
    fs::create_dir_all(all)?;
    for earlier in fs::read_dir(all)?.flatten().map(|entry| entry.path()) {
        let store = Store::at(&earlier);
        if store.is_unpaired() && store.lock().is_ok_and(|lock| lock.is_some()) {
            let _ = fs::remove_dir_all(earlier);
        }
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("").rand_bytes(12).tempdir_in(all)
}

async fn show_codes(companion: &Companion, dialog: &mut dyn Dialog) -> Result<()> {
    let mut changes = companion.status.subscribe();
    loop {
        let status = changes.borrow_and_update().clone();
        match status {
            Status::Connecting => {}
            Status::Showing(code) => {
                dialog.pair(Pairing { sentence: HOW_TO_SCAN.into(), link: code.clone(), code, step: None })
            }
            Status::Ready => return Ok(()),
            Status::Ended(failure) => return Err(failure),
        }
        let _ = timeout(LONGEST_STEP, changes.changed()).await.map_err(|_| trouble::silence())?;
    }
}
