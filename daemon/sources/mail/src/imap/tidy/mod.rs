//! Archives, moves, labels and marks mail, over a connection of its own.

mod marking;
mod moving;

use std::collections::BTreeMap;

use async_imap::imap_proto::{Response, ResponseCode};
use matins_domain::{Chore, Failure, Flags, FolderRole, Location, Result, Tidied, Tidying};

use super::account::Account;
use super::fetched::{Fetched, marks};
use super::folders::{self, Folder};
use super::mirror::{key, read_key};
use super::session::{Session, quote};
use super::uids::{self, Uids};

/// Well within the length of a command.
const CHUNK: usize = 200;

/// A mail as the server has it just now.
#[derive(Clone, Default)]
struct Held {
    uid: u32,
    flags: Flags,
    role: Option<FolderRole>,
    is_in_inbox: bool,
    labels: Vec<String>,
    message_id: Option<String>,
}

/// The folder that is open for writing.
struct Selected {
    folder: Folder,
    validity: u32,
    /// The keywords that it keeps beyond this session. `None` if it keeps any.
    keywords: Option<Vec<String>>,
}

struct Tidier {
    session: Session,
    folders: Vec<Folder>,
}

pub async fn tidy(account: &Account, chores: &[Chore]) -> Result<Vec<Tidied>> {
    let mut session = account.sign_in().await?;
    let mut tidier = Tidier { folders: folders::every(&mut session).await?, session };
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for (place, chore) in chores.iter().enumerate() {
        alike.entry((&chore.location.folder, &chore.tidying)).or_default().push((place, chore));
    }
    let mut outcomes = BTreeMap::new();
    for ((folder, tidying), group) in alike {
        for chunk in group.chunks(tidier.session.at_most(CHUNK)) {
            let (places, chores): (Vec<usize>, Vec<&Chore>) = chunk.iter().copied().unzip();
            let done = tidier.tidy(folder, tidying, &chores).await;
            let done = done.unwrap_or_else(|failure| vec![Tidied::Failed(failure); chores.len()]);
            outcomes.extend(places.into_iter().zip(done));
        }
    }
    tidier.session.leave().await;
    Ok(outcomes.into_values().collect())
}

impl Tidier {
    /// A failure means that none of the mails was touched.
    async fn tidy(&mut self, folder: &str, tidying: &Tidying, chores: &[&Chore]) -> Result<Vec<Tidied>> {
        let Some(folder) = self.folders.iter().find(|known| known.name == folder).cloned() else {
            return Ok(vec![Tidied::Gone; chores.len()]);
        };
        let selected = self.select(folder).await?;
        let uids = chores.iter().map(|chore| selected.uid(chore)).collect::<Result<Vec<_>>>()?;
        let mut mails = self.look(&selected, &uids.iter().copied().collect()).await?;
        for (uid, chore) in uids.iter().zip(chores) {
            mails.entry(*uid).and_modify(|mail| mail.message_id.clone_from(&chore.message_id));
        }
        let mails: Vec<Held> = mails.into_values().filter(|mail| !mail.flags.deleted).collect();
        let mut outcomes = match tidying {
            _ if mails.is_empty() => BTreeMap::new(),
            Tidying::Archive | Tidying::Move(_) | Tidying::Return(_) => {
                self.place(&selected, tidying, &mails).await?
            }
            _ => self.mark(&selected, tidying, &mails).await?,
        };
        Ok(uids.iter().map(|uid| outcomes.remove(uid).unwrap_or(Tidied::Gone)).collect())
    }

    async fn select(&mut self, folder: Folder) -> Result<Selected> {
        let (mut validity, mut keywords) = (0, None);
        let read = |response: &Response| {
            match code(response) {
                Some(ResponseCode::UidValidity(number)) => validity = *number,
                Some(ResponseCode::PermanentFlags(kept)) if !kept.iter().any(|flag| flag == "\\*") => {
                    keywords = Some(kept.iter().map(|flag| flag.to_string()).collect());
                }
                _ => {}
            }
            Ok(())
        };
        let reply = self.session.run(&format!("SELECT {}", quote(&folder.wire_name)), read).await?;
        reply.or_fail(&format!("to open {}", folder.name))?;
        Ok(Selected { folder, validity, keywords })
    }

    async fn look(&mut self, selected: &Selected, uids: &Uids) -> Result<BTreeMap<u32, Held>> {
        let mut mails = BTreeMap::new();
        let read = |response: &Response| {
            // News of another client's change comes without the labels.
            let is_whole = |it: &Fetched| uids.contains(&it.uid) && it.has_labels == selected.folder.labelled;
            if let Some(Fetched { uid, flags: Some(flags), role, is_in_inbox, labels, .. }) =
                Fetched::read(response).filter(is_whole)
            {
                mails.insert(uid, Held { uid, flags, role, is_in_inbox, labels, message_id: None });
            }
            Ok(())
        };
        let command = format!("UID FETCH {} ({})", uids::write(uids), marks(&selected.folder));
        self.session.run(&command, read).await?.or_fail("to look at the mail")?;
        Ok(mails)
    }
}

impl Selected {
    /// After a new UIDVALIDITY, the old number may be another mail's.
    fn uid(&self, chore: &Chore) -> Result<u32> {
        let valid = read_key(&chore.location.key).filter(|(_, validity)| *validity == self.validity);
        valid.map(|(uid, _)| uid).ok_or_else(|| {
            Failure::wait(format_args!("the server has renumbered {}", self.folder.name))
                .with_fix("Say /sync or run `matins sync`, and try again.")
        })
    }
}

impl Held {
    fn location(&self, folder: &Folder, uid: u32, validity: u32) -> Location {
        Location {
            folder: folder.name.clone(),
            key: key(uid, validity),
            role: self.role.filter(|_| folder.labelled).unwrap_or(folder.role),
            flags: self.flags,
            labels: self.labels.clone(),
            ..Location::default()
        }
    }
}

fn code<'a>(response: &'a Response) -> Option<&'a ResponseCode<'a>> {
    match response {
        Response::Data { outcome, .. } | Response::Done { outcome, .. } => outcome.code.as_ref(),
        _ => None,
    }
}

fn for_all(mails: &[Held], outcome: &Tidied) -> BTreeMap<u32, Tidied> {
    mails.iter().map(|mail| (mail.uid, outcome.clone())).collect()
}
