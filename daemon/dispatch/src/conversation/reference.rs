//! What "2" in "/done 2" stands for, and what a bare "/done" does.

use jiff::{SignedDuration, Timestamp};
use matins_actions::Occasion;
use matins_attention::Scene;
use matins_domain::{About, Failure, Id, Mention, Result, kind, shifted};

use crate::numbering::{InForce, numbered_in};

/// Between an app's clock and this machine's.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(1);
const MOST_AT_ONCE: usize = 40;

/// The lists as the owner had them when they wrote a message.
pub(super) struct Numbers<'a> {
    pub scene: &'a Scene<'a>,
    pub channel: Option<&'a str>,
    pub written_at: Timestamp,
    /// What the message replies to.
    pub quotes: Vec<(String, About)>,
}

/// What a command acts on.
pub(super) struct Referent {
    pub id: String,
    /// If it was named by its number.
    pub line: Option<Mention>,
}

impl Referent {
    /// As the owner would type it.
    pub fn name(&self) -> String {
        self.line
            .as_ref()
            .and_then(|line| line.place)
            .map_or_else(|| self.id.clone(), |place| place.to_string())
    }
}

impl Numbers<'_> {
    /// Those of the message that is replied to, if it has any.
    pub fn in_force(&self) -> Result<InForce> {
        let mut quoted = self.quotes.iter().rev().map(|(text, about)| numbered_in(text, about));
        if let Some(lines) = quoted.find(|lines| !lines.is_empty()) {
            return Ok(InForce { lines, ..InForce::default() });
        }
        let then = InForce::on(self.scene, self.channel, shifted(self.written_at, CLOCK_SKEW))?;
        if !then.lines.is_empty() {
            return Ok(then);
        }
        // "/loops" and "/done 1" may both have waited for the machine to wake.
        let now = InForce::on(self.scene, self.channel, self.scene.moment.now)?;
        Ok(if now.was_asked_for { now } else { then })
    }

    /// An id for a number, or with nothing typed for the one thing last spoken of.
    pub fn resolve(&self, typed: &str) -> Result<String> {
        self.one(typed).map(|referent| referent.id)
    }

    pub fn one(&self, typed: &str) -> Result<Referent> {
        match number(typed) {
            Some(place) => line_at(&self.in_force()?, place),
            None if typed.is_empty() => Ok(Referent { id: self.last_spoken_of()?.into(), line: None }),
            None => Ok(Referent { id: typed.to_owned(), line: None }),
        }
    }

    /// "1 3", "1, 3 and 5" or "1-3". One unknown number fails them all.
    pub fn several(&self, typed: &str) -> Result<Vec<Referent>> {
        let Some(places) = numbers(typed) else { return Ok(vec![self.one(typed)?]) };
        let in_force = self.in_force()?;
        places.into_iter().map(|place| line_at(&in_force, place)).collect()
    }

    fn last_spoken_of(&self) -> Result<Id> {
        let entries = self.scene.conversation()?;
        let last =
            entries.iter().rfind(|entry| entry.kind != kind::SUMMARY && !entry.about.mentions.is_empty());
        let only = last.and_then(|entry| {
            // An answer may end a list with the one thing that is at hand.
            let is_listed = |mention: &&Mention| entry.kind == kind::REPLY && mention.place.is_some();
            let (listed, others): (Vec<_>, Vec<_>) = entry.about.mentions.iter().partition(is_listed);
            match (others.as_slice(), listed.as_slice()) {
                ([only], _) | ([], [only]) => Some(only.id),
                _ => None,
            }
        });
        only.ok_or_else(|| unclear("it is not clear which one".to_owned()))
    }

    /// Tells "2 gladly" from "gladly".
    pub fn and_words<'t>(&self, typed: &'t str) -> Result<(Referent, &'t str)> {
        let (first, rest) = first_word(typed);
        let names_one = number(first).is_some() || first.parse::<Id>().is_ok();
        let (which, words) = if names_one { (first, rest) } else { ("", typed) };
        Ok((self.one(which)?, words))
    }
}

/// For a command whose message, with what it quotes, has been entered in the conversation.
pub(super) fn resolve(scene: &Scene, occasion: &Occasion, typed: &str) -> Result<String> {
    let (channel, entries) = (scene.records.channel_of(&occasion.key)?, scene.conversation()?);
    let own = entries
        .into_iter()
        .rev()
        .take_while(|entry| entry.at == occasion.at && entry.about.occasion.is_none());
    let quotes =
        own.filter(|entry| entry.kind == kind::QUOTED).map(|entry| (entry.text, entry.about)).collect();
    Numbers { scene, channel: channel.as_deref(), written_at: occasion.at, quotes }.resolve(typed)
}

fn line_at(in_force: &InForce, place: usize) -> Result<Referent> {
    let line = in_force.lines.iter().find(|line| line.place == Some(place));
    let line = line.ok_or_else(|| unclear(format!("the last list has no number {place}")))?;
    Ok(Referent { id: line.id.into(), line: Some(line.clone()) })
}

fn unclear(cause: String) -> Failure {
    Failure::rephrase(cause).with_fix("Name one by its number in /today or /loops.")
}

pub(super) fn first_word(typed: &str) -> (&str, &str) {
    let (first, rest) = typed.trim().split_once(char::is_whitespace).unwrap_or((typed.trim(), ""));
    (first, rest.trim_start())
}

pub(super) fn number(typed: &str) -> Option<usize> {
    let digits = typed.trim_start_matches('#').trim_end_matches(['.', ':', ',', '!']);
    digits.parse().ok().filter(|_| digits.len() <= 3)
}

/// Each once, if nothing else was typed.
pub(super) fn numbers(typed: &str) -> Option<Vec<usize>> {
    let mut places = Vec::new();
    for word in typed.split([' ', ',']).filter(|word| !["", "&", "and", "und", "et", "y"].contains(word)) {
        let (first, last) = word.split_once(['-', '–']).unwrap_or((word, word));
        let range = Some(number(first)?..=number(last)?).filter(|range| !range.is_empty())?;
        places.extend(range.filter(|place| !places.contains(place)).collect::<Vec<_>>());
    }
    (1..=MOST_AT_ONCE).contains(&places.len()).then_some(places)
}

/// Which ones, and until when. Tells "2 tomorrow" and "1 3 friday" from "2 hours".
pub(super) fn split_off_time<'t>(scene: &Scene, typed: &'t str) -> (&'t str, &'t str) {
    let is_time = |phrase| matins_when::parse(phrase, &scene.moment).is_ok();
    let ends = typed.match_indices(' ').map(|(at, _)| at).take(2 * MOST_AT_ONCE).chain([typed.len()]);
    let splits = ends.map(|end| typed.split_at(end)).map(|(which, when)| (which, when.trim()));
    let splits: Vec<_> =
        splits.filter(|(which, _)| numbers(which).is_some() || which.parse::<Id>().is_ok()).collect();
    let fitting = splits.iter().rfind(|(_, when)| when.is_empty() || is_time(when));
    // A time that is not understood is refused in its own words.
    fitting.or(splits.last().filter(|_| !is_time(typed))).copied().unwrap_or(("", typed))
}
