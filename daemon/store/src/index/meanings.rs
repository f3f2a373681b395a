//! Which items an embedding model has still to read, and which of those that it has read are near a question.

use matins_domain::text::head;
use matins_domain::{Class, Result};
use matins_recall::meaning::{Direction, Nearness, standardise};
use rusqlite::{Connection, params};

use super::Index;
use super::search::of_kind;
use crate::database::{Sql, Statements};

/// Of personal mails, and again of chat messages, the newest so many are read. A whole archive would take days.
const NEWEST: usize = 5000;
const PASSAGES_OF_A_WRITING: usize = 200;
const PASSAGES_OF_A_MAIL: usize = 8;
const LONGEST_TITLE: usize = 200;

/// What is worth reading. Its parameters are [`choice`].
const CHOSEN: &str = "SELECT doc FROM (
    SELECT doc, 0 AS turn FROM writings
    UNION ALL SELECT * FROM (SELECT doc, 1 FROM mails WHERE class = ?1 ORDER BY doc DESC LIMIT ?3)
    UNION ALL SELECT * FROM (SELECT rowid, 1 FROM search WHERE search MATCH ?2 ORDER BY rowid DESC LIMIT ?3))";

fn choice() -> (u8, String, usize) {
    (Class::Personal as u8, of_kind("message"), NEWEST)
}

pub struct Unembedded {
    pub(super) doc: i64,
    pub(super) text: String,
    /// Each with its offset in the text.
    passages: Vec<(usize, String)>,
}

/// An item's place in the queue.
#[derive(Clone, Copy)]
pub struct ToEmbed(i64);

impl Unembedded {
    pub fn passages(&self) -> Vec<&str> {
        self.passages.iter().map(|(_, passage)| passage.as_str()).collect()
    }

    pub(super) fn pack(&self, vectors: &[Vec<f32>]) -> Vec<u8> {
        let mut packed = Vec::new();
        for ((offset, _), vector) in self.passages.iter().zip(vectors) {
            Direction::of(vector).pack(*offset, &mut packed);
        }
        packed
    }
}

impl Index {
    /// Writings first, and then the newest.
    pub fn to_embed(&self, model: &str) -> Result<Vec<ToEmbed>> {
        let sql = format!(
            "{CHOSEN} WHERE doc NOT IN (SELECT doc FROM meanings INDEXED BY meanings_model WHERE model = ?4)
             ORDER BY turn, doc DESC"
        );
        let (class, kind, newest) = choice();
        self.0.with(|db| db.all(&sql, params![class, kind, newest, model], |row| row.get(0).map(ToEmbed)))
    }

    /// `None` if it is gone.
    pub fn unembedded(&self, ToEmbed(doc): ToEmbed) -> Result<Option<Unembedded>> {
        let sql = "SELECT kind = 'mail', title, text FROM items JOIN texts USING (text_row) WHERE doc = ?";
        let row =
            self.0.with(|db| db.first(sql, [doc], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?))))?;
        Ok(row.map(|(is_mail, title, text): (bool, String, String)| {
            let own = is_mail.then(|| matins_prose::own_text(&text));
            let most = if is_mail { PASSAGES_OF_A_MAIL } else { PASSAGES_OF_A_WRITING };
            let placed = |(offset, passage): (usize, &str)| {
                let start = passage.lines().next().unwrap_or_default();
                (if is_mail { text.find(start).unwrap_or(0) } else { offset }, passage.to_owned())
            };
            let passages = matins_recall::passages(own.as_deref().unwrap_or(&text)).take(most).map(placed);
            let mut passages: Vec<(usize, String)> = passages.collect();
            let title = head(&title, LONGEST_TITLE);
            match passages.first_mut() {
                Some((_, first)) if first.contains(title) => {}
                Some((_, first)) => *first = format!("{title}. {first}"),
                None => passages.push((0, title.to_owned())),
            }
            Unembedded { doc, text, passages }
        }))
    }
}

/// All that the model has read, the nearest first, in standard deviations from the mean.
pub(super) fn nearest(db: &Connection, model: &str, question: &Direction) -> Sql<Vec<(i64, Nearness)>> {
    let rows = db.all("SELECT doc, vectors FROM meanings NOT INDEXED WHERE model = ?", [model], |row| {
        Ok(Some(row.get(0)?).zip(question.nearness(row.get_ref(1)?.as_blob()?)))
    })?;
    let mut all: Vec<(i64, Nearness)> = rows.into_iter().flatten().collect();
    standardise(&mut all);
    all.sort_unstable_by(|one, other| other.1.score.total_cmp(&one.1.score));
    Ok(all)
}

/// Every question reads all vectors, so those of mail that is no longer among the newest go.
pub(super) fn prune(db: &Connection) -> Sql<()> {
    db.run(&format!("DELETE FROM meanings WHERE doc NOT IN ({CHOSEN})"), choice()).map(drop)
}
