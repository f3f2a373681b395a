//! An item with what surrounds it: its thread, its loops, and who is at the other end.

use std::collections::HashSet;

use matins_attention::{Loop, Scene};
use matins_domain::text::{head, one_line};
use matins_domain::{Details, FolderRole, Id, Person, Result};
use matins_store::{Marks, SenderRule, Stored};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Read, Shown, item_or_source};
use crate::gate::Cleared;
use crate::notebook::page_of;
use crate::{Action, Effect};

/// Of the mail that was asked for.
pub const LONGEST_TEXT: usize = 200_000;
/// Of all the others together.
const TEXT_AROUND: usize = 40_000;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Opened {
    pub item: Shown,
    pub from: Option<Person>,
    /// For a page of memory.
    pub file: Option<String>,
    /// For a pull request or an issue.
    pub ticket: Option<crate::code::Listed>,
    /// For a mail: its thread's latest 200, oldest first, and always itself.
    pub mails: Vec<ThreadMail>,
    /// Those that are open, and rest on the item or its thread.
    pub loops: Vec<Loop>,
    /// The sender and the recipients, without the owner.
    pub others: Vec<Person>,
    /// For the first of them.
    pub rule: Option<SenderRule>,
    pub reply: Reply,
    pub whereabouts: Whereabouts,
}

/// Of any mail of a thread.
#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Whereabouts {
    pub is_in_inbox: bool,
    pub is_unread: bool,
}

/// How a reply to the mail is addressed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Reply {
    /// `None` if it names no address of the owner's, and the account's own is used.
    pub from: Option<String>,
    pub to: Vec<String>,
    /// Reply-To sends it to someone other than the sender.
    pub is_redirected: bool,
    pub subject: String,
}

impl Reply {
    pub fn to(scene: &Scene, mail: &Stored) -> Self {
        let to: Vec<String> = scene.reply_to(mail).into_iter().map(|person| person.address).collect();
        let sender = mail.from.as_ref().filter(|from| !scene.is_owner(from));
        Self {
            from: scene.reply_from(mail),
            is_redirected: sender.is_some_and(|sender| to.iter().any(|to| *to != sender.address)),
            subject: format!("Re: {}", matins_prose::bare_subject(&mail.title)),
            to,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ThreadMail {
    pub id: Id,
    pub from: Option<Person>,
    pub to: Vec<Person>,
    pub cc: Vec<Person>,
    pub time: String,
    pub attachments: Vec<String>,
    pub is_draft: bool,
    pub snippet: String,
    /// `None` in a long thread, for the mails furthest from the one that was asked for.
    pub parts: Option<Vec<Part>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Part {
    pub is_quoted: bool,
    pub text: String,
}

/// Takes the id of an item or of a loop.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Thread {
    pub id: String,
}

impl Action for Thread {
    const NAME: &str = "thread";
    const EFFECT: Effect = Effect::Read;
    type Output = Opened;

    fn run(self, cleared: &Cleared) -> Result<Opened> {
        let scene = cleared.app.scene()?;
        let stored = item_or_source(&scene, self.id.parse()?)?;
        let item = Read { id: stored.id.to_string() }.run(cleared)?;
        let thread = stored.thread.map(|thread| scene.index.thread(thread, scene.until())).transpose()?;
        let marks = || thread.iter().flatten().chain([&stored]).map(|mail| mail.marks);
        let is_received = |marks: Marks| marks.is_in(FolderRole::Inbox) || marks.is_in(FolderRole::Other);
        let whereabouts = Whereabouts {
            is_in_inbox: marks().any(|marks| marks.is_in(FolderRole::Inbox)),
            is_unread: marks().any(|marks| is_received(marks) && !marks.flags().seen),
        };
        let mails = thread.map_or_else(|| Ok(Vec::new()), |thread| mails(&scene, &stored, thread))?;
        let mut loops = cleared.app.loops(&scene.focused_on(stored.id)?)?;
        let lines = || item.chat.iter().flat_map(|chat| &chat.lines).map(|line| line.id);
        let is_here =
            |id: &Id| mails.iter().map(|mail| mail.id).chain(lines()).chain([stored.id]).any(|it| it == *id);
        loops.retain(|open| open.sources.iter().any(is_here));

        let own = mails.iter().find(|mail| mail.id == stored.id);
        let people = own.into_iter().flat_map(|mail| mail.from.iter().chain(&mail.to).chain(&mail.cc));
        let people = people.chain(item.chat.iter().flat_map(|chat| &chat.other));
        let mut seen = HashSet::new();
        let others: Vec<Person> = people
            .filter(|person| !scene.is_owner(person) && seen.insert(&person.address))
            .cloned()
            .collect();
        let rules = scene.records.sender_rules()?;
        Ok(Opened {
            file: page_of(&stored).map(|page| page.to_string()),
            rule: others.first().and_then(|other| rules.get(&other.address).copied()),
            ticket: crate::code::Listed::of(&scene, &stored),
            reply: Reply::to(&scene, &stored),
            from: stored.from,
            item,
            mails,
            loops,
            others,
            whereabouts,
        })
    }
}

fn mails(scene: &Scene, opened: &Stored, mut stored: Vec<Stored>) -> Result<Vec<ThreadMail>> {
    let place = stored.iter().position(|mail| mail.id == opened.id).unwrap_or_else(|| {
        stored.insert(0, opened.clone());
        0
    });
    let mut nearest_first: Vec<(usize, Stored)> = stored.into_iter().enumerate().collect();
    nearest_first.sort_by_key(|(at, _)| at.abs_diff(place));
    let (mut mails, mut room) = (Vec::new(), TEXT_AROUND);
    for (at, item) in nearest_first {
        let Details::Mail(mail) = item.details.clone() else { continue };
        let text = if room > 0 { Some(scene.index.text(&item)?) } else { None };
        let fits = at == place || text.as_ref().is_some_and(|text| text.len() <= room);
        if at != place {
            room = room.saturating_sub(text.as_ref().map_or(0, String::len));
        }
        let parts = text.filter(|_| fits).map(|text| parts(head(&text, LONGEST_TEXT)));
        let own_words = parts.iter().flatten().find(|part| !part.is_quoted);
        let shown = ThreadMail {
            id: item.id,
            time: scene.moment.stamp(item.time),
            is_draft: item.marks.is_in(FolderRole::Drafts),
            snippet: own_words.map(|part| one_line(&part.text, 120)).unwrap_or_default(),
            from: item.from,
            to: mail.to,
            cc: mail.cc,
            attachments: mail.attachments,
            parts,
        };
        mails.push((at, shown));
    }
    mails.sort_by_key(|(at, _)| *at);
    Ok(mails.into_iter().map(|(_, mail)| mail).collect())
}

/// Every line of the text, in runs of the sender's own words and of earlier mail.
fn parts(text: &str) -> Vec<Part> {
    let text = text.trim_start_matches('\u{feff}');
    // The same words may be both, so a line is known by where it starts.
    let own: HashSet<*const u8> = matins_prose::unquoted(text).into_iter().map(str::as_ptr).collect();
    let mut parts: Vec<Part> = Vec::new();
    for line in text.split_inclusive('\n') {
        let (is_blank, is_quoted) = (line.trim().is_empty(), !own.contains(&line.as_ptr()));
        match parts.last_mut() {
            Some(last) if is_blank || last.is_quoted == is_quoted => last.text.push_str(line),
            None if is_blank => {}
            _ => parts.push(Part { is_quoted, text: line.to_owned() }),
        }
    }
    parts
}
