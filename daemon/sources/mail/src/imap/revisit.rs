//! Goes back to messages for their attachments, all over one connection.

use async_imap::imap_proto::Response;
use async_trait::async_trait;
use matins_domain::{Attached, Batch, Location, Result, Sink};

use super::account::Account;
use super::allowance::{ATTACHMENTS, Allowance};
use super::fetched::Fetched;
use super::folders::{self, Folder};
use super::mirror::read_key;
use super::session::Session;
use crate::parse::{self, MAX_BYTES};
use crate::source::Revisit;

pub struct ImapRevisit {
    account: Account,
    signed_in: Option<(Session, Vec<Folder>)>,
}

impl ImapRevisit {
    pub fn new(account: Account) -> Self {
        Self { account, signed_in: None }
    }

    async fn sign_in(&self) -> Result<(Session, Vec<Folder>)> {
        let mut session = self.account.sign_in().await?;
        let folders = folders::every(&mut session).await?;
        Ok((session, folders))
    }
}

#[async_trait(?Send)]
impl Revisit for ImapRevisit {
    async fn attached(&mut self, mail: &Location, sink: &mut dyn Sink) -> Result<Attached> {
        let mut allowance = Allowance::load(self.account.daily_mb, ATTACHMENTS, sink)?;
        if let (Some(limit), Some(0)) = (allowance.daily_mb, allowance.left()) {
            return Ok(Attached::HeldBack(format!("the download limit of {limit} MB a day is reached")));
        }
        let (mut session, folders) = match self.signed_in.take() {
            Some(signed_in) => signed_in,
            None => self.sign_in().await?,
        };
        let mut attached = Attached::Missing;
        let take = |raw: &[u8]| {
            allowance.spend(raw.len());
            attached = parse::attached(raw);
        };
        match fetch(&mut session, &folders, mail, take).await {
            Ok(()) => self.signed_in = Some((session, folders)),
            // Dovecot hangs up on reaching a message that it cannot read.
            Err(_) if session.hung_up => {}
            Err(failure) => return Err(failure),
        }
        if let Some(cursor) = allowance.cursor() {
            sink.commit(Batch { cursors: vec![cursor], ..Batch::default() })?;
        }
        Ok(attached)
    }

    async fn raw(&mut self, mail: &Location) -> Result<Option<Vec<u8>>> {
        let ((mut session, folders), mut found) = (self.sign_in().await?, None);
        fetch(&mut session, &folders, mail, |raw| found = Some(raw.to_vec())).await.map(|()| found)
    }
}

/// A refusal means that the folder or the message has gone since the last sync.
async fn fetch(
    session: &mut Session,
    folders: &[Folder],
    mail: &Location,
    mut take: impl FnMut(&[u8]),
) -> Result<()> {
    let Some(folder) = folders.iter().find(|folder| folder.name == mail.folder) else { return Ok(()) };
    let Ok(opened) = session.examine(&folder.wire_name).await?.0 else { return Ok(()) };
    let Some((uid, _)) = read_key(&mail.key).filter(|(_, validity)| *validity == opened.validity) else {
        return Ok(());
    };
    let read = |response: &Response| {
        let body = Fetched::read(response).filter(|it| it.uid == uid).and_then(|it| it.body);
        body.filter(|raw| !raw.is_empty()).into_iter().for_each(&mut take);
        Ok(())
    };
    session.run(&format!("UID FETCH {uid} (UID BODY.PEEK[]<0.{}>)", MAX_BYTES + 1), read).await.map(drop)
}
