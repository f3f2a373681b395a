//! Weighs candidates against each other: mostly by their best passage, and a little as wholes.

use jiff::civil::Date;

use crate::matches::Match;
use crate::{Matches, Question};

/// In words: about a sentence, and about a paragraph.
const WINDOWS: [usize; 2] = [25, 100];
const WHOLE: f32 = 0.4;
/// For two of the question's words that follow each other in it, and stand this near in the text.
const TOGETHER: f32 = 0.3;
const NEAR: usize = 3;
/// BM25's `k1`. In a passage, a further word of the question is worth much more than one said again.
const SATURATION_IN_WHOLE: f32 = 1.2;
const SATURATION_IN_PASSAGE: f32 = 0.6;
/// How often a word of the title or the sender counts.
const IN_HEADING: usize = 3;
/// This and the next count in mean weights of a term.
const SPEAKER: f32 = 1.5;
const MEANING: f32 = 0.7;

#[derive(Debug, Default)]
pub struct Candidate {
    pub title: Matches,
    pub sender: Matches,
    pub text: Matches,
    pub day: Date,
    /// By how many standard deviations it is nearer in meaning than the mean item.
    pub meaning: f32,
    /// It only repeats what was found elsewhere, and should not come before that.
    pub is_hearsay: bool,
}

/// BM25's weight for a word that so many of all items have.
pub fn rarity(having: usize, all: usize) -> f32 {
    (1.0 + (all.saturating_sub(having) as f32 + 0.5) / (having as f32 + 0.5)).ln()
}

/// `rarities` has one for each term, 0 if no item has it.
pub fn scores(question: &Question, rarities: &[f32], candidates: &[Candidate]) -> Vec<f32> {
    let words = candidates.iter().map(|candidate| candidate.text.length).sum::<usize>().max(1) as f32;
    // What the candidates go on about does not tell them apart, however rare it is elsewhere.
    let among_them = |term| {
        let count: usize = candidates.iter().map(|candidate| candidate.text.count(term)).sum();
        0.7 * (1.0 + words / WINDOWS[1] as f32 / (count + 1) as f32).ln()
    };
    let blend =
        |(term, rarity): (usize, &f32)| if *rarity > 0.0 { rarity.midpoint(among_them(term)) } else { 0.0 };
    let blended: Vec<f32> = rarities.iter().enumerate().map(blend).collect();
    let known = blended.iter().filter(|weight| **weight > 0.0).count();
    let mean = if known == 0 { 1.0 } else { blended.iter().sum::<f32>() / known as f32 };
    let weights: Vec<f32> = blended.iter().zip(&question.terms).map(|(it, term)| it * term.weight).collect();

    let score = |candidate: &Candidate| {
        let by_words = by_words(candidate, &weights, words / candidates.len() as f32);
        let is_speaker = question.speaker.is_some_and(|term| candidate.sender.count(term) > 0);
        let by_date = question.period.map_or(0.0, |period| {
            let precision = match period.days() {
                ..=7 => 3.5,
                8..=100 => 2.5,
                _ => 1.0,
            };
            precision * period.nearness(candidate.day)
        });
        let score =
            by_words + mean * (by_date + SPEAKER * f32::from(is_speaker) + MEANING * candidate.meaning);
        if candidate.is_hearsay { score.min(score / 2.0) } else { score }
    };
    candidates.iter().map(score).collect()
}

fn by_words(Candidate { title, sender, text, .. }: &Candidate, weights: &[f32], mean_length: f32) -> f32 {
    // The heading belongs to every passage.
    let headed: Vec<usize> =
        (0..weights.len()).map(|term| (title.count(term) + sender.count(term)).min(1)).collect();
    let damping = SATURATION_IN_WHOLE * (0.25 + 0.75 * text.length as f32 / mean_length);
    let in_whole = |(term, weight): (usize, &f32)| {
        let count = (text.count(term) + IN_HEADING * headed[term]) as f32;
        weight * count * (SATURATION_IN_WHOLE + 1.0) / (count + damping)
    };
    let passages = WINDOWS.map(|width| best_window(&text.found, &headed, weights, width).0);
    let are_together = |term: &usize| {
        [title, text].iter().flat_map(|matches| matches.found.windows(2)).any(|pair| {
            let (one, other) = (pair[0].term, pair[1].term);
            pair[1].place - pair[0].place <= NEAR && (one.min(other) + 1, one.max(other)) == (*term, *term)
        })
    };
    let together = (1..weights.len()).filter(are_together).map(|term| weights[term - 1].min(weights[term]));
    WHOLE * weights.iter().enumerate().map(in_whole).sum::<f32>()
        + passages.iter().sum::<f32>() / WINDOWS.len() as f32
        + TOGETHER * together.sum::<f32>()
}

/// The score of the best stretch of `width` words, and the offset of its first match.
fn best_window(found: &[Match], headed: &[usize], weights: &[f32], width: usize) -> (f32, Option<usize>) {
    let score = |counts: &[usize]| -> f32 {
        let saturated = |count: f32| count * (SATURATION_IN_PASSAGE + 1.0) / (count + SATURATION_IN_PASSAGE);
        counts.iter().zip(weights).map(|(count, weight)| weight * saturated(*count as f32)).sum()
    };
    let (mut counts, mut first, mut best) = (headed.to_vec(), 0, (score(headed), None));
    for last in found {
        counts[last.term] += 1;
        while found[first].place + width <= last.place {
            counts[found[first].term] -= 1;
            first += 1;
        }
        let score = score(&counts);
        if score > best.0 {
            best = (score, Some(found[first].offset));
        }
    }
    best
}

/// The offset of the first match in the passage that has most of the question.
pub fn best_passage(question: &Question, rarities: &[f32], text: &str) -> Option<usize> {
    let matches = Matches::of(question, text);
    // A word that is all over this text points nowhere in it.
    let weight = |(term, rarity): (usize, &f32)| {
        question.terms[term].weight * rarity / (matches.count(term).max(1) as f32).sqrt()
    };
    let weights: Vec<f32> = rarities.iter().enumerate().map(weight).collect();
    best_window(&matches.found, &vec![0; weights.len()], &weights, WINDOWS[0]).1
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;
    use crate::question::asked;

    /// Each is a sender, a text, and a month of 2026.
    fn winner(typed: &str, items: &[(&str, &str, i8)]) -> usize {
        let question = asked(typed);
        let candidate = |(sender, text, month): &(&str, &str, i8)| Candidate {
            sender: Matches::of(&question, sender),
            text: Matches::of(&question, text),
            day: date(2026, *month, 10),
            ..Candidate::default()
        };
        let candidates: Vec<Candidate> = items.iter().map(candidate).collect();
        let scores = scores(&question, &vec![2.0; question.terms.len()], &candidates);
        (0..items.len()).rev().max_by(|one, other| scores[*one].total_cmp(&scores[*other])).unwrap()
    }

    #[test]
    fn words_in_one_passage_beat_more_of_them_far_apart() {
        let gap = "and so on ".repeat(50);
        let (apart, close) =
            (format!("boiler boiler {gap} noise noise"), format!("{gap} The boiler is all noise"));
        assert_eq!(winner("what noise was the boiler", &[("", &apart, 1), ("", &close, 1)]), 1);
        let offset = best_passage(&asked("boiler noise"), &[1.0; 2], &format!("boiler {close}"));
        assert_eq!(offset, Some("boiler ".len() + close.find("boiler").unwrap()));
    }

    #[test]
    fn the_speaker_and_the_date_decide_between_equals() {
        let items =
            [("Ravi", "Dana has the lease", 6), ("Dana", "The lease is fine", 6), ("Li", "A lease", 3)];
        assert_eq!(winner("what Dana said about the lease", &items), 1);
        assert_eq!(winner("the lease last March", &items), 2);
    }
}
