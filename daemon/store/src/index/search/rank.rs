//! Orders matches in bounded time. BM25 reads every row that holds a word, so only rare words are
//! scored; common ones just have to be there, and among their matches the newest win.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use jiff::Timestamp;
use matins_domain::{days, shifted};
use rusqlite::{Connection, named_params};

use super::Query;
use crate::database::{Sql, Statements, to_json};
use crate::index::docs;

/// A word in more items than this is common.
pub(super) const RARE: usize = 1500;
/// How many rows a question's words may bring to the scoring together.
const SCORED: usize = 4000;
/// How far back a common word in a title still beats a newer match in a body.
const RECENT: usize = 150;
/// How many of a question's matches by words are read and ranked anew.
pub(super) const RANKED_ANEW: usize = 30;
const ALL: RangeInclusive<i64> = 0..=i64::MAX;

#[derive(Clone)]
pub(super) struct Search<'a> {
    pub db: &'a Connection,
    pub query: &'a Query,
    until: Option<Timestamp>,
    /// Beyond the query's own filters: an FTS5 expression, a list or a `SELECT` of row numbers with their
    /// bounds, and a stretch of time.
    filter: String,
    among: Option<(String, RangeInclusive<i64>)>,
    during: Option<Range<Timestamp>>,
}

/// FTS5 expressions.
pub(super) struct Sought<'a> {
    all: Vec<&'a str>,
    /// The rarest of them, as far as they can be afforded.
    scored: Vec<&'a str>,
}

impl<'a> Sought<'a> {
    /// Each comes with how many items have it.
    pub fn new(counted: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let mut counted: Vec<_> = counted.collect();
        counted.sort_unstable();
        let mut rows = 0;
        let affordable = counted.iter().filter(|(count, _)| *count > 0).take_while(|(count, _)| {
            rows += count;
            *count <= RARE && rows <= SCORED
        });
        let scored = affordable.map(|(_, phrase)| *phrase).collect();
        Self { scored, all: counted.into_iter().map(|(_, phrase)| phrase).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}

/// The rows that match and are within the dates. Without dates, `items` is never read.
const MATCHES: &str = "SELECT rowid FROM search WHERE search MATCH :match AND rowid BETWEEN :first AND :last
    AND (NOT :dated OR EXISTS (SELECT 1 FROM items WHERE doc = search.rowid
                               AND time >= :after AND time < :before AND known_at <= :until))
    AND {places}";
/// The same with no full-text condition.
const EVERYTHING: &str = "SELECT doc AS rowid FROM items WHERE :match = '' AND doc BETWEEN :first AND :last
    AND (NOT :dated OR (time >= :after AND time < :before AND known_at <= :until)) AND {places}";

impl<'a> Search<'a> {
    pub fn new(db: &'a Connection, query: &'a Query, until: Option<Timestamp>) -> Self {
        Self { db, query, until, filter: String::new(), among: None, during: None }
    }

    pub fn narrowed(&self, filter: String) -> Self {
        Self { filter, ..self.clone() }
    }

    pub fn among(&self, rows: String, bounds: RangeInclusive<i64>) -> Self {
        Self { among: Some((rows, bounds)), ..self.clone() }
    }

    pub fn during(&self, times: Range<Timestamp>) -> Self {
        Self { during: Some(times), ..self.clone() }
    }

    pub fn by_keywords(&self, limit: usize) -> Sql<Vec<i64>> {
        if self.query.is_hopeless {
            return Ok(Vec::new());
        }
        if self.query.terms.is_empty() {
            return self.latest(limit);
        }
        let phrases: Vec<String> = self.query.terms.iter().map(|term| self.query.phrase(term)).collect();
        self.with_each(&phrases, limit)
    }

    pub fn with_each(&self, phrases: &[String], limit: usize) -> Sql<Vec<i64>> {
        let counted = self.counts(phrases)?.into_iter().zip(phrases.iter().map(String::as_str));
        self.with_all(&Sought::new(counted), limit)
    }

    /// Counting stops just past what is rare.
    pub fn counts(&self, phrases: &[String]) -> Sql<Vec<usize>> {
        let sql = "SELECT count(*) FROM (SELECT 1 FROM search WHERE search MATCH ? LIMIT ?)";
        let count = |phrase| Ok(self.db.first(sql, (phrase, RARE + 1), |row| row.get(0))?.unwrap_or(0));
        phrases.iter().map(count).collect()
    }

    fn with_all(&self, Sought { all, scored }: &Sought, limit: usize) -> Sql<Vec<i64>> {
        match scored.is_empty() {
            true => self.recent(&all.join(" AND "), limit),
            false => self.scored(&all.join(" AND "), &scored.join(" AND "), limit),
        }
    }

    /// Those with all the words, and then those with some.
    pub fn all_or_some(&self, sought: &Sought, limit: usize) -> Sql<Vec<i64>> {
        let mut found = if sought.is_empty() { Vec::new() } else { self.with_all(sought, limit)? };
        if found.len() < limit && sought.all.len() > 1 {
            let rare = sought.scored.join(" OR ");
            let mut more = if rare.is_empty() { Vec::new() } else { self.scored(&rare, &rare, limit)? };
            if more.is_empty() && sought.scored.len() < sought.all.len() {
                more = self.recent(&sought.all.join(" OR "), limit)?;
            }
            let known: HashSet<i64> = found.iter().copied().collect();
            found.extend(more.into_iter().filter(|doc| !known.contains(doc)));
        }
        found.truncate(limit);
        Ok(found)
    }

    pub fn all_some_or_latest(&self, sought: &Sought, limit: usize) -> Sql<Vec<i64>> {
        if sought.is_empty() { self.latest(limit) } else { self.all_or_some(sought, limit) }
    }

    /// Those of `docs` that pass the filters, in their order.
    pub fn admitted(&self, docs: &[i64]) -> Sql<Vec<i64>> {
        if docs.is_empty() {
            return Ok(Vec::new());
        }
        let list = docs.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
        let rows = if self.query.filters.is_empty() { EVERYTHING } else { MATCHES };
        let within = docs.iter().copied().min().unwrap_or(0)..=docs.iter().copied().max().unwrap_or(0);
        let passed = self.among(list, within).rows(&format!("{rows} LIMIT :limit"), "", ALL, docs.len())?;
        Ok(docs.iter().copied().filter(|doc| passed.contains(doc)).collect())
    }

    fn scored(&self, required: &str, scoring: &str, limit: usize) -> Sql<Vec<i64>> {
        let wanted = self.rows(&format!("{MATCHES} LIMIT :limit"), required, ALL, SCORED)?;
        // A question's matches are ranked anew, so a few of them need no order here.
        let is_ranked_anew = self.query.question.is_some() && self.query.literal.is_empty();
        if wanted.len() <= if is_ranked_anew { limit.min(RANKED_ANEW) } else { 1 } {
            return Ok(wanted.into_iter().take(limit).collect());
        }
        let sql =
            "SELECT rowid FROM search WHERE search MATCH ? AND +rowid IN (SELECT value FROM json_each(?))
                   ORDER BY bm25(search, 1, 4, 3, 1, 0), rowid DESC LIMIT ?";
        self.db.all(sql, (scoring, to_json(&wanted)?, limit), |row| row.get(0))
    }

    fn recent(&self, required: &str, limit: usize) -> Sql<Vec<i64>> {
        let last = self.until.map_or(i64::MAX, |until| *docs::of_day(shifted(until, days(1))).end());
        let newest = self.rows(
            &format!("{MATCHES} ORDER BY rowid DESC LIMIT :limit"),
            required,
            0..=last,
            limit.max(RECENT),
        )?;
        // Not FTS5's column filter, which reads on to the oldest row when no title matches.
        let sql = "SELECT doc, concat_ws(' ', title, from_name), time FROM items WHERE doc IN (SELECT value FROM json_each(?))";
        let mut ranked = self.db.all(sql, [to_json(&newest)?], |row| {
            let heading = row.get_ref(1)?.as_str()?.to_lowercase();
            let named = self.query.terms.iter().filter(|term| heading.contains(*term)).count();
            let doc: i64 = row.get(0)?;
            Ok((named, doc >> docs::COUNTER_BITS, row.get::<_, i64>(2)?, doc))
        })?;
        ranked.sort_unstable();
        Ok(ranked.into_iter().rev().take(limit).map(|(.., doc)| doc).collect())
    }

    /// Row numbers are in order by day only, so some more are taken and sorted by time.
    fn latest(&self, limit: usize) -> Sql<Vec<i64>> {
        let rows = if self.query.filters.is_empty() && self.filter.is_empty() { EVERYTHING } else { MATCHES };
        let newest = self.rows(&format!("{rows} ORDER BY rowid DESC LIMIT :limit"), "", ALL, limit)?;
        let Some(oldest) = newest.last() else { return Ok(newest) };
        let sql = format!(
            "SELECT doc FROM items WHERE doc IN ({rows}) ORDER BY doc >> {} DESC, time DESC, doc DESC LIMIT :limit",
            docs::COUNTER_BITS
        );
        self.rows(&sql, "", oldest >> docs::COUNTER_BITS << docs::COUNTER_BITS..=i64::MAX, limit)
    }

    fn rows(&self, sql: &str, required: &str, within: RangeInclusive<i64>, limit: usize) -> Sql<Vec<i64>> {
        let Query { filters, places, after, before, .. } = self.query;
        let parts = filters.iter().chain([&self.filter]).map(String::as_str).chain([required]);
        let parts = parts.filter(|part| !part.is_empty());
        let times = self.during.clone();
        let after = after.iter().copied().chain(times.as_ref().map(|times| times.start)).max();
        let before = before.iter().copied().chain(times.map(|times| times.end)).min();
        let bounds = self.among.as_ref().map_or(&ALL, |(_, bounds)| bounds);
        let params = named_params! {
            ":match": parts.map(|part| format!("({part})")).collect::<Vec<_>>().join(" AND "),
            ":first": after.map_or(0, |time| *docs::of_day(time).start()).max(*within.start()).max(*bounds.start()),
            ":last": before.map_or(i64::MAX, |time| *docs::of_day(time).end()).min(*within.end()).min(*bounds.end()),
            ":dated": after.or(before).or(self.until).is_some(),
            ":after": after.map_or(i64::MIN, Timestamp::as_second),
            ":before": before.map_or(i64::MAX, Timestamp::as_second),
            ":until": self.until.map_or(i64::MAX, Timestamp::as_second),
            ":limit": limit,
            ":labels": places.labels()?,
        };
        // The `+` keeps SQLite from asking FTS5 once for each row of the list.
        let (doc, plus) = if sql.contains(MATCHES) { ("search.rowid", "+") } else { ("items.doc", "") };
        let among = self.among.as_ref().map(|(rows, _)| format!(" AND {plus}{doc} IN ({rows})"));
        let sql = sql.replace("{places}", &(places.condition(doc) + &among.unwrap_or_default()));
        self.db.all(&sql, params, |row| row.get(0))
    }
}
