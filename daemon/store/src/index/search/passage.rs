//! Which of an item's texts a snippet is cut from: its own, or an attachment's.

use matins_domain::Details;
use matins_domain::text::{head, one_line};
use matins_recall::best_passage;
use rusqlite::Connection;

use super::answers::Answers;
use super::{Query, snippet};
use crate::database::Sql;
use crate::index::read::text_of;
use crate::index::{Stored, attachments};

const LONGEST_NAME: usize = 40;

/// An attachment is quoted, under its name, when it has words of the query that the mail itself lacks.
pub(super) fn of(
    db: &Connection,
    item: &Stored,
    query: &Query,
    answers: &Answers,
    prepare: impl Fn(String) -> String,
) -> Sql<String> {
    let own = text_of(db, item)?;
    let by_words = |text: &str| match &query.question {
        Some(question) => {
            snippet::passage_at(text, best_passage(question, &answers.rarities, text).unwrap_or(0))
        }
        None => snippet::around(text, query),
    };
    let attachments = match item.details {
        Details::Mail(_) if !query.terms.is_empty() => attachments::of(db, item)?,
        _ => Vec::new(),
    };
    if !attachments.is_empty() {
        let in_mail = closeness(&format!("{}\n{own}", item.title), query);
        let gain = |text: &str| -> u32 {
            closeness(text, query).iter().zip(&in_mail).map(|(here, there)| here.saturating_sub(*there)).sum()
        };
        let gains =
            attachments.into_iter().rev().map(|attachment| (gain(&attachment.content.text), attachment));
        if let Some((1.., best)) = gains.max_by_key(|(gain, _)| *gain) {
            let name = one_line(&prepare(best.name), LONGEST_NAME);
            return Ok(format!("{name}: {}", by_words(&prepare(best.content.text))));
        }
    }
    let nearest = answers.nearest_passage(item.doc).and_then(|(offset, is_very_near)| {
        Some((head(own.get(offset..)?.lines().next()?, LONGEST_NAME).to_owned(), is_very_near))
    });
    let shown = prepare(own);
    let has_words =
        || query.question.as_ref().and_then(|it| best_passage(it, &answers.rarities, &shown)).is_some();
    // It is looked for anew, since lines may have been left out or masked.
    let nearest = nearest.filter(|(_, is_very_near)| *is_very_near || !has_words());
    let offset = nearest.and_then(|(start, _)| shown.find(&start));
    Ok(offset.map_or_else(|| by_words(&shown), |offset| snippet::passage_at(&shown, offset)))
}

/// For each of the query's words: 2 if the text has it, and 1 if it has one that starts alike.
fn closeness(text: &str, query: &Query) -> Vec<u32> {
    let folded = snippet::fold(text);
    let forms = |term| [term, snippet::stem(term)].iter().map(|form| u32::from(folded.contains(form))).sum();
    query.terms.iter().map(String::as_str).map(forms).collect()
}
