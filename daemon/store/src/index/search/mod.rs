//! One full-text search over everything.

mod answers;
mod passage;
mod places;
mod query;
mod rank;
mod snippet;
mod words;

use jiff::Timestamp;
use matins_domain::{Details, Item, Result};
pub use query::Query;
use rusqlite::{Connection, params};

use self::answers::Answers;
use self::rank::Search;
use super::read::{path_of, select};
use super::{Index, Stored};
use crate::database::{Sql, Statements};

const ATTACHMENT_TAG: &str = "attachment";

pub struct Hit {
    pub item: Stored,
    pub path: Option<String>,
    pub snippet: String,
}

impl Index {
    /// Best first, among the items known by `until`. A text goes through `prepare` before its
    /// snippet is cut from it.
    pub fn search(
        &self,
        query: &Query,
        until: Option<Timestamp>,
        limit: usize,
        prepare: impl Fn(&Stored, String) -> String,
    ) -> Result<Vec<Hit>> {
        self.0.with(|db| {
            let (search, mut hits) = (Search::new(db, query, until), Vec::new());
            let answers = match &query.question {
                Some(question) => answers::to(question, &search, limit)?,
                None => Answers::of_keywords(search.by_keywords(limit)?),
            };
            for doc in &answers.docs {
                for item in select(db, "WHERE i.doc = ?", [doc])? {
                    let snippet = passage::of(db, &item, query, &answers, |text| prepare(&item, text))?;
                    hits.push(Hit { path: path_of(db, &item)?, snippet, item });
                }
            }
            Ok(hits)
        })
    }
}

/// An FTS5 expression for mail from any of `senders`.
pub(super) fn sent_by(senders: &[String], recipient: Option<&str>) -> String {
    let senders: Vec<String> = senders.iter().map(|address| words::phrase(address)).collect();
    let to = recipient.map(|address| format!(" AND people : {}", words::phrase(address))).unwrap_or_default();
    format!("{} AND sender : ({}){to}", of_kind("mail"), senders.join(" OR "))
}

pub(super) fn of_kind(kind: &str) -> String {
    words::phrase(&words::tag(kind))
}

pub(super) fn mail_naming(word: &str) -> String {
    format!("{} AND {{sender people}} : {}", of_kind("mail"), words::phrase(word))
}

pub(super) fn writings_titled(word: &str) -> String {
    let kinds = ["note", "page", "memory"].map(of_kind);
    format!("({}) AND title : {}", kinds.join(" OR "), words::phrase(word))
}

pub(super) fn add(db: &Connection, doc: i64, item: &Item) -> Sql<()> {
    let sender = item.from.as_ref().map(|from| format!("{} {}", from.name, from.address)).unwrap_or_default();
    let mut tags = item.details.kind().to_owned();
    let reference;
    let others: Vec<&str> = match &item.details {
        Details::Mail(mail) => {
            if !mail.attachments.is_empty() {
                tags = format!("{tags} {ATTACHMENT_TAG}");
            }
            let people = mail.to.iter().chain(&mail.cc).flat_map(|person| [&person.name, &person.address]);
            people.chain(&mail.attachments).map(String::as_str).collect()
        }
        Details::Commit(commit) => commit.files.iter().chain([&commit.hash]).map(String::as_str).collect(),
        Details::Ticket(ticket) => {
            reference = ticket.reference();
            vec![&reference]
        }
        _ => Vec::new(),
    };
    let tags: Vec<String> = tags.split(' ').map(words::tag).collect();
    let others = others.join(" ");
    let [body, title, sender, others] =
        [&item.text, &item.title, &sender, &others].map(|text| words::spaced(text));
    let sql = "INSERT INTO search (rowid, body, title, sender, people, tags) VALUES (?, ?, ?, ?, ?, ?)";
    db.run(sql, params![doc, body, title, sender, others, tags.join(" ")]).map(drop)
}
