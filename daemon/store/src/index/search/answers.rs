//! Answers a question in two steps: the index proposes a few dozen items, and those are read and ranked.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use matins_domain::text::head;
use matins_recall::meaning::Nearness;
use matins_recall::{Candidate, Matches, Question, rarity, scores};
use rusqlite::Connection;

use super::rank::{RANKED_ANEW, RARE, Search, Sought};
use super::words;
use crate::database::{Columns, Sql, Statements};
use crate::index::meanings;

/// How many are proposed for their sender, for their date and for their meaning.
const BY_ANOTHER_WAY: usize = 12;
/// How far down the nearest are tried against the filters.
const NEAREST_TRIED: usize = 300;
/// In standard deviations: from the first on an item is proposed, and from the second on its nearest passage is
/// the one shown.
const NEAR: f32 = 0.5;
const VERY_NEAR: f32 = 1.5;
/// The bytes that are read in all, and those of each text when these are used up.
const READ_IN_ALL: usize = 2 << 20;
const READ_AT_LEAST: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Answers {
    pub docs: Vec<i64>,
    /// Of the question's terms.
    pub rarities: Vec<f32>,
    /// For those that the model has read.
    nearness: HashMap<i64, Nearness>,
}

impl Answers {
    pub fn of_keywords(docs: Vec<i64>) -> Self {
        Self { docs, ..Self::default() }
    }

    /// The offset of the passage that is nearest in meaning, and whether it is near enough to go before the words'.
    pub fn nearest_passage(&self, doc: i64) -> Option<(usize, bool)> {
        self.nearness.get(&doc).map(|near| (near.offset, near.score >= VERY_NEAR))
    }
}

pub(super) fn to(question: &Question, search: &Search, limit: usize) -> Sql<Answers> {
    let (db, query) = (search.db, search.query);
    let phrases: Vec<String> = question.terms.iter().map(|term| query.any_form_of(term)).collect();
    let counts = search.counts(&phrases)?;
    let all = count_items(db)?;
    // Counting stops at what is common, so of such a word only bounds are known.
    let having = |count: usize| if count > RARE { (RARE * all).isqrt() } else { count };
    let rarities = counts.iter().map(|count| if *count == 0 { 0.0 } else { rarity(having(*count), all) });

    let counted: Vec<(usize, &str)> =
        counts.iter().copied().zip(phrases.iter().map(String::as_str)).collect();
    let is_subject = |place: &usize| !question.terms[*place].is_of_the_date();
    let sought = |places: &mut dyn Iterator<Item = usize>| Sought::new(places.map(|place| counted[place]));
    let subject = sought(&mut (0..counted.len()).filter(is_subject));
    let mut by_words = match subject.is_empty() {
        true => search.all_or_some(&sought(&mut (0..counted.len())), limit.max(RANKED_ANEW))?,
        false => search.all_or_some(&subject, limit.max(RANKED_ANEW))?,
    };
    let unread = by_words.split_off(by_words.len().min(RANKED_ANEW));

    let mut docs = of_period(question, search, &subject, limit)?;
    docs.extend(by_words);
    if docs.is_empty() && !subject.is_empty() && query.literal.is_empty() {
        docs = of_period(question, search, &Sought::new(std::iter::empty()), limit)?;
    }
    if let Some(speaker) = question.speaker {
        let theirs = search.narrowed(format!("sender : {}", words::phrase(question.terms[speaker].word())));
        let said = sought(&mut (0..counted.len()).filter(is_subject).filter(|place| *place != speaker));
        docs.extend(theirs.all_some_or_latest(&said, BY_ANOTHER_WAY)?);
    }
    let nearest = query.meaning.as_ref().map(|(model, direction)| meanings::nearest(db, model, direction));
    let nearest = nearest.transpose()?.unwrap_or_default();
    let near = nearest.iter().take(NEAREST_TRIED).take_while(|(_, near)| near.score >= NEAR);
    let admitted = search.admitted(&near.map(|(doc, _)| *doc).collect::<Vec<_>>())?;
    docs.extend(admitted.into_iter().take(BY_ANOTHER_WAY));

    let mut answers = Answers { docs, rarities: rarities.collect(), nearness: nearest.into_iter().collect() };
    answers.drop_repeats();
    answers.rank(question, search)?;
    answers.docs.extend(unread);
    if !query.literal.is_empty() && !subject.is_empty() {
        answers.docs.splice(..0, search.with_each(&query.literal, limit)?);
    }
    answers.drop_repeats();
    answers.docs.truncate(limit);
    Ok(answers)
}

impl Answers {
    fn drop_repeats(&mut self) {
        let mut seen = HashSet::new();
        self.docs.retain(|doc| seen.insert(*doc));
    }

    fn rank(&mut self, question: &Question, search: &Search) -> Sql<()> {
        let (mut room, mut candidates) = (READ_IN_ALL, Vec::new());
        for doc in &self.docs {
            let meaning = self.nearness.get(doc).map_or(0.0, |near| near.score);
            candidates.push(Candidate { meaning, ..read(question, search, *doc, &mut room)? });
        }
        let mut ranked: Vec<(f32, i64)> =
            scores(question, &self.rarities, &candidates).into_iter().zip(self.docs.drain(..)).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        self.docs.extend(ranked.into_iter().map(|(_, doc)| doc));
        Ok(())
    }
}

/// Exact for a small index. For a large one the last row number of `texts` will do, and costs nothing.
fn count_items(db: &Connection) -> Sql<usize> {
    let sql = "SELECT iif(count(*) > ?1, (SELECT max(text_row) FROM texts), count(*))
               FROM (SELECT 1 FROM items LIMIT ?1 + 1)";
    db.query_row(sql, [RARE], |row| row.get(0))
}

/// The writings that say they are of the period, and then whatever has its time in it.
fn of_period(question: &Question, search: &Search, subject: &Sought, limit: usize) -> Sql<Vec<i64>> {
    let Some(period) = question.period else { return Ok(Vec::new()) };
    let ((first, last), most) = match subject.is_empty() {
        true => ((period.first, period.last), limit.clamp(BY_ANOTHER_WAY, 100)),
        false => (period.with_margins(), BY_ANOTHER_WAY),
    };
    let writings = format!("SELECT doc FROM writings WHERE day BETWEEN '{first}' AND '{last}'");
    let bounds = search
        .db
        .query_row(&format!("SELECT min(doc), max(doc) FROM ({writings})"), [], |row| row.try_into())?;
    let mut found = match bounds {
        (Some(least), Some(greatest)) => {
            search.among(writings, least..=greatest).all_some_or_latest(subject, most)?
        }
        _ => Vec::new(),
    };
    let moment = &search.query.moment;
    let times = moment.start_of(first)..moment.start_of(last.tomorrow().unwrap_or(last));
    found.extend(search.during(times).all_some_or_latest(subject, most)?);
    Ok(found)
}

fn read(question: &Question, search: &Search, doc: i64, room: &mut usize) -> Sql<Candidate> {
    let mut read_on = |matches: &mut Matches, text: &str| {
        let text = head(text, READ_AT_LEAST.max(*room / 2));
        *room = room.saturating_sub(text.len());
        matches.read_on(question, text);
    };
    let sql = "SELECT title, concat_ws(' ', from_name, from_address), time, kind, day, text,
                      iif(kind = 'mail', concat_ws(' ', details -> '$.mail.to', details -> '$.mail.attachments'), '')
               FROM items JOIN texts USING (text_row) LEFT JOIN writings USING (doc) WHERE doc = ?";
    let candidate = search.db.first(sql, [doc], |row| {
        let column =
            |column: usize| -> Sql<&str> { Ok(row.get_ref(column)?.as_str_or_null()?.unwrap_or_default()) };
        let mut text = Matches::of(question, &column(6)?.replace("\"name\"", "").replace("\"address\"", ""));
        read_on(&mut text, column(5)?);
        let written: Option<Date> = column(4)?.parse().ok();
        Ok(Candidate {
            title: Matches::of(question, column(0)?),
            sender: Matches::of(question, column(1)?),
            day: written.unwrap_or(search.query.moment.local(row.instant(2)?).date()),
            is_hearsay: column(3)? == "conversation",
            meaning: 0.0,
            text,
        })
    })?;
    let mut candidate = candidate.unwrap_or_default();
    search.db.all("SELECT text FROM attachments WHERE doc = ?", [doc], |row| {
        read_on(&mut candidate.text, row.get_ref(0)?.as_str()?);
        Ok(())
    })?;
    Ok(candidate)
}
