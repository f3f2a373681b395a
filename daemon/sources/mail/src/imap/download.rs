//! Downloads messages, and gets past those that the server cannot deliver.

use std::collections::HashMap;

use async_imap::imap_proto::Response;
use jiff::Timestamp;
use matins_domain::{Failure, Result};

use super::fetched::{Fetched, marks};
use super::mirror::Mirror;
use super::session::Reply;
use super::sync::Run;
use super::uids::{self, Uids};
use crate::parse::{self, Arrival, MAX_BYTES};

/// Keeps a command under the 8,192 bytes of RFC 7162 §4, however scattered the UIDs are.
pub const CHUNK: usize = 700;
/// After this many failures in a row, the fault is the server's and not a message's.
const MAX_FAILURES: usize = 20;

impl Run<'_> {
    /// Downloads at most [`CHUNK`] messages. What arrived is saved even if the rest fails.
    pub async fn download(&mut self, mirror: &mut Mirror<'_>, uids: Uids) -> Result<()> {
        let outcome = self.download_around_failures(mirror, uids).await;
        if outcome.is_err() {
            self.save(mirror)?;
        }
        outcome
    }

    async fn download_around_failures(&mut self, mirror: &mut Mirror<'_>, uids: Uids) -> Result<()> {
        let (mut queue, mut failures) = (vec![uids], 0);
        while let Some(mut uids) = queue.pop() {
            let asked = uids.len();
            self.open(mirror).await?;
            let reply = match self.fetch(mirror, &mut uids).await {
                // Dovecot hangs up on reaching a message that it cannot read.
                Err(failure) if self.session.hung_up => {
                    self.session = self.account.sign_in().await?;
                    Err(failure.cause)
                }
                reply => reply?.0,
            };
            failures = if uids.len() < asked { 0 } else { failures + 1 };
            match (reply, uids.first().copied()) {
                (_, None) => {}
                (Ok(()), _) => {
                    // The others were removed meanwhile, which the next survey will find.
                    let still_there = self.search(&format!("UID {}", uids::write(&uids))).await?;
                    for uid in uids.intersection(&still_there) {
                        self.set_aside(mirror, *uid, "it sent no content");
                    }
                }
                (Err(reason), _) if failures > MAX_FAILURES => {
                    return Err(Failure::wait(format_args!("the server delivers no mail: {reason}")));
                }
                (Err(reason), Some(uid)) if asked == 1 => self.set_aside(mirror, uid, &reason),
                // Servers go through the UIDs in order, so the first one left is the suspect.
                (Err(_), Some(suspect)) => {
                    uids.remove(&suspect);
                    queue.extend([uids, Uids::from([suspect])].into_iter().filter(|part| !part.is_empty()));
                }
            }
        }
        Ok(())
    }

    /// Takes the messages that arrive out of `uids`.
    async fn fetch(&mut self, mirror: &mut Mirror<'_>, uids: &mut Uids) -> Result<Reply> {
        // Asking for a range of bytes bounds memory without a round trip for the sizes.
        let items = format!("{} INTERNALDATE BODY.PEEK[]<0.{}>", marks(mirror.folder), MAX_BYTES + 1);
        let command = format!("UID FETCH {} ({items})", uids::write(uids));
        let (batcher, allowance) = (&mut self.batcher, &mut self.allowance);
        let store = |response: &Response| {
            let Some(message) = Fetched::read(response) else { return Ok(()) };
            let Some(body) = message.body.filter(|body| !body.is_empty() && uids.remove(&message.uid)) else {
                return Ok(());
            };
            let arrival = Arrival::Server(message.stored_at.unwrap_or_else(Timestamp::now))
                .in_sync(batcher.sink.is_first_sync());
            batcher.push_message(mirror.locate(&message), parse::message(body, arrival));
            mirror.missing.remove(&message.uid);
            allowance.spend(body.len());
            if batcher.is_full() {
                batcher.flush(mirror.cursors()?.into_iter().chain(allowance.cursor()).collect())?;
            }
            Ok(())
        };
        self.session.run(&command, store).await
    }

    /// The message stays missing, so it is asked for again later.
    fn set_aside(&mut self, mirror: &Mirror, uid: u32, reason: &str) {
        self.undelivered.entry(mirror.folder.name.clone()).or_default().insert(uid);
        self.batcher
            .push_message(mirror.location(uid), Err(format!("was not delivered by the server: {reason}")));
    }

    /// The newest of these messages that the daily limit leaves room for.
    pub async fn affordable(&mut self, mirror: &Mirror<'_>, mut uids: Uids) -> Result<Uids> {
        let Some(mut left) = self.allowance.left() else { return Ok(uids) };
        self.open(mirror).await?;
        let mut sizes = HashMap::new();
        let read = |response: &Response| {
            sizes.extend(Fetched::read(response).and_then(|message| Some((message.uid, message.size?))));
            Ok(())
        };
        let command = format!("UID FETCH {} (UID RFC822.SIZE)", uids::write(&uids));
        self.session.run(&command, read).await?.or_fail("to tell the size of messages")?;
        // The message that crosses the limit is still taken, or one larger than it would block all others.
        let last = uids.iter().rev().find(|uid| {
            left = left.saturating_sub(sizes.get(*uid).copied().unwrap_or(0).into());
            left == 0
        });
        Ok(last.copied().map(|last| uids.split_off(&last)).unwrap_or(uids))
    }

    pub async fn search(&mut self, query: &str) -> Result<Uids> {
        self.session.search(query).await?.or_fail("to search a folder")
    }

    pub async fn open(&mut self, mirror: &Mirror<'_>) -> Result<()> {
        let name = &mirror.folder.name;
        let opened =
            self.session.examine(&mirror.folder.wire_name).await?.or_fail(&format!("to open {name}"))?;
        match mirror.is_valid_for(opened) {
            true => Ok(()),
            false => Err(Failure::wait(format_args!("the server renumbered {name} while it was being read"))),
        }
    }

    pub fn save(&mut self, mirror: &mut Mirror) -> Result<()> {
        self.batcher.flush(mirror.cursors()?.into_iter().chain(self.allowance.cursor()).collect())
    }
}
