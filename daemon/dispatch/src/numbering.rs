//! What the numbers in messages stand for. A brief, and a list that the owner asks for, start from 1.
//! Whatever else has numbers goes on counting, so that those before it keep their meaning.

use jiff::Timestamp;
use matins_attention::Scene;
use matins_domain::{About, Mention, Result, days, kind, shifted};
use matins_store::{Entry, Outgoing};

/// An older list is no longer what a bare number means.
const DAYS_VALID: i64 = 7;

/// The mentions whose numbers the text really shows. An answer may only have drawn on a list.
pub(crate) fn numbered_in(text: &str, about: &About) -> Vec<Mention> {
    let is_shown = |place: usize| text.lines().any(|line| line.starts_with(&format!("{place}. ")));
    about.mentions.iter().filter(|mention| mention.place.is_some_and(is_shown)).cloned().collect()
}

#[derive(Default)]
pub(crate) struct InForce {
    /// Of the newest list first.
    pub lines: Vec<Mention>,
    /// When that was sent.
    pub at: Option<Timestamp>,
    pub was_asked_for: bool,
}

impl InForce {
    /// A channel that has had a list today goes by its own.
    pub fn on(scene: &Scene, channel: Option<&str>, until: Timestamp) -> Result<Self> {
        let read = |channel: Option<&str>| -> Result<Self> {
            let mut lists =
                scene.records.lists(channel, scene.side(), shifted(until, -days(DAYS_VALID)), until)?;
            lists.retain(|list| {
                channel.is_some() || scene.spheres().covers(list.about.audience.unwrap_or_default())
            });
            Ok(Self::of(lists))
        };
        let own = read(channel)?;
        if channel.is_none() || own.is_of_the_day(scene, until) { Ok(own) } else { read(None) }
    }

    fn of(lists: Vec<Entry>) -> Self {
        let mut found = Self::default();
        for list in
            lists.iter().filter(|list| ![kind::MODEL, kind::QUOTED, kind::SUMMARY].contains(&&*list.kind))
        {
            let lines = numbered_in(&list.text, &list.about);
            let is_first = lines.iter().any(|line| line.place == Some(1));
            found.was_asked_for |= found.lines.is_empty() && !lines.is_empty() && list.kind == kind::REPLY;
            found.at = found.at.or(lines.first().map(|_| list.at));
            found.lines.extend(lines);
            if is_first {
                break;
            }
        }
        found
    }

    fn is_of_the_day(&self, scene: &Scene, time: Timestamp) -> bool {
        self.at.is_some_and(|at| scene.moment.local(at).date() == scene.moment.local(time).date())
    }
}

/// Has the text's numbers go on after those that the owner has had today.
pub(crate) fn count_on(
    scene: &Scene,
    channel: Option<&str>,
    text: &mut String,
    about: &mut About,
) -> Result<()> {
    let before = InForce::on(scene, channel, scene.moment.now)?;
    let last = if before.is_of_the_day(scene, scene.moment.now) { highest(&before.lines) } else { 0 };
    renumber(text, about, last);
    Ok(())
}

/// For a message that is about to leave: only now is it known what has gone before it.
pub(crate) fn before_leaving(scene: &Scene, channel: &str, mut outgoing: Outgoing) -> Result<Outgoing> {
    let Outgoing { message, about, channel: None, attempts: 0, .. } = &mut outgoing else {
        return Ok(outgoing);
    };
    if message.kind != kind::BRIEF
        && message.markdown.is_empty()
        && !numbered_in(&message.text, about).is_empty()
    {
        count_on(scene, Some(channel), &mut message.text, about)?;
        scene.records.renumber_message(&outgoing)?;
    }
    Ok(outgoing)
}

/// For the parts of one message. A brief keeps its numbers.
pub(crate) fn keep_apart(parts: &mut [Outgoing]) {
    let (briefs, others): (Vec<_>, Vec<_>) =
        parts.iter_mut().partition(|part| part.message.kind == kind::BRIEF);
    let mut last = 0;
    for part in briefs.into_iter().chain(others) {
        renumber(&mut part.message.text, &mut part.about, last);
        last = last.max(highest(&part.about.mentions));
    }
}

/// Adds a paragraph whose numbers go on after the text's.
pub(crate) fn append(text: &mut String, about: &mut About, mut more: String, mut more_about: About) {
    renumber(&mut more, &mut more_about, highest(&about.mentions));
    *text = crate::wording::paragraphs(&[std::mem::take(text), more]);
    about.absorb(&more_about);
}

fn highest(mentions: &[Mention]) -> usize {
    mentions.iter().filter_map(|mention| mention.place).max().unwrap_or(0)
}

fn renumber(text: &mut String, about: &mut About, after: usize) {
    let mut places = about.mentions.iter_mut().filter_map(|mention| mention.place.as_mut()).peekable();
    let mut last = after;
    let line = |line: &str| {
        let Some(rest) = places.peek().and_then(|place| line.strip_prefix(&format!("{place}. "))) else {
            return line.to_owned();
        };
        last += 1;
        places.next().into_iter().for_each(|place| *place = last);
        format!("{last}. {rest}")
    };
    *text = text.split_inclusive('\n').map(line).collect();
}
