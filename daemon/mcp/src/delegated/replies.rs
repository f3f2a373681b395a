//! From when on all of the owner's replies have been seen. An earlier mail may have been answered
//! unseen, and so opens no loop.

use std::collections::HashMap;

use jiff::Timestamp;
use matins_domain::FolderRole;
use serde::{Deserialize, Serialize};

use super::entry::{Entry, Part};
use super::feed::Listing;
use super::mail;
use super::template::{OVERLAP, Template, Window};
use super::time::When;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Sight {
    /// `None` while no sent mail is listed.
    pub blind_until: Option<Timestamp>,
    /// Some mail of the owner's has said whom it went to.
    knows_recipients: bool,
}

impl Sight {
    /// Takes in a listing of sent mail, whose new entries are in full. Says why it cannot be relied on, if so.
    pub fn follow(
        &mut self,
        sent: &Listing,
        is_readable: bool,
        template: &Template,
        window: Window,
        address: Option<&str>,
    ) -> Option<&'static str> {
        let is_own = |entry: &&Entry| mail::role(entry, true, address) == FolderRole::Sent;
        let own: Vec<&Entry> = sent.entries.iter().filter(is_own).collect();
        self.knows_recipients |= own.iter().any(|entry| entry.get(Part::TO).is_some());
        let is_vague = |entry: &&Entry| matches!(entry.when(Part::TIME), None | Some(When::Day(_)));
        let flaw = match () {
            () if sent.entries.is_empty() => None,
            () if own.is_empty() => Some("none of the sent mail is known to be yours; --address may help"),
            () if !self.knows_recipients => {
                Some("the sent mail does not say whom it went to; --read may help")
            }
            () if !is_readable || own.iter().any(is_vague) => {
                Some("the sent mail lacks its sender or its time of day")
            }
            () => None,
        };
        let gap = if flaw.is_some() { Some(window.now) } else { gap(sent, template, window) };
        self.blind_until = self.blind_until.max(gap);
        flaw
    }
}

/// The end of a stretch since the last sync that the listing may not cover.
fn gap(sent: &Listing, template: &Template, window: Window) -> Option<Timestamp> {
    // A thread is listed for its latest mail.
    let mut latest = HashMap::new();
    for (place, entry) in sent.entries.iter().enumerate() {
        let group = entry.line(Part::THREAD).filter(|_| entry.is_in_thread).ok_or(place);
        let time = latest.entry(group).or_insert(None);
        *time = entry.when(Part::TIME).map(When::instant).max(*time);
    }
    let oldest = latest.into_values().flatten().min().unwrap_or(window.now).min(window.now);
    let is_recent = window.last.is_some_and(|last| window.now.duration_since(last) < OVERLAP);
    let reach = match () {
        () if sent.may_be_cut => oldest,
        () if template.uses("since") => window.since(),
        () if is_recent => return None,
        () => oldest,
    };
    Some(reach).filter(|reach| Some(*reach) > window.last)
}
