//! Entries of the conversation as turns for a model.

use std::mem::take;

use matins_domain::text::head;
use matins_domain::{Image, Label, Mention, Said, Turn, kind};
use matins_store::Entry;

use super::photos;
use crate::model::Model;

/// For what Matins sent on its own. The latest brief is given besides.
const ROOM_FOR_UNPROMPTED: usize = 1000;
/// For commands, their lists and confirmations, of which only the latest are referred to.
const ROOM_FOR_COMMANDS: usize = 1000;
/// For the dialogue, should it not have been summarised.
const ROOM_FOR_DIALOGUE: usize = 24_000;
/// About what an entry's preface and ids add, which for a short one is more than its text.
const FRAME: usize = 60;
const LONGEST_ENTRY: usize = 20_000;
/// For what comes with the message that is being answered.
pub const LONGEST_INPUT: usize = 100_000;

pub(super) fn is_dialogue(entry: &Entry) -> bool {
    [kind::OWNER, kind::QUOTED, kind::MODEL, kind::APPROVAL].contains(&entry.kind.as_str())
}

/// They start and end with a user's turn. Only the model's own words are given as its own, or it
/// would learn to write confirmations itself.
pub(super) fn turns(
    model: &Model,
    entries: Vec<&Entry>,
    steps: &[String],
    in_view: &[Image],
) -> (Vec<Turn>, Label) {
    let (mut unplaced, mut shown) = (in_view.iter().collect::<Vec<_>>(), Vec::new());
    let (mut turns, mut label, mut told) = (Vec::new(), Label::default(), String::new());
    let entries = within_room(entries);
    let is_owners = |entry: &&Entry| [kind::OWNER, kind::QUOTED].contains(&entry.kind.as_str());
    let latest = entries.iter().rposition(|entry| !is_owners(entry)).map_or(0, |place| place + 1);
    for (place, entry) in entries.iter().enumerate() {
        if place == latest {
            told += &model.now();
        }
        let mut text = model.mask(&render(model, entry, &mut label));
        if photos::has_photos(entry) {
            shown.extend(unplaced.extract_if(.., |image| entry.about.photos.contains(&image.id)).cloned());
            if in_view.iter().all(|image| !entry.about.photos.contains(&image.id)) {
                text += "\n[You are not shown this photo now. Do not guess what is in it.]";
            }
        }
        if entry.kind != kind::MODEL {
            told += &format!("{text}\n\n");
        } else if !told.is_empty() {
            let said = Said { text, ..Said::default() };
            turns.extend([users(&take(&mut told), take(&mut shown)), Turn::Assistant(said)]);
        }
    }
    if !steps.is_empty() {
        told += &format!("[Your calls so far for this message]\n{}", steps.join("\n"));
    }
    turns.push(users(&told, shown));
    (turns, label)
}

fn users(text: &str, images: Vec<Image>) -> Turn {
    let text = text.trim_end().to_owned();
    if images.is_empty() { Turn::User(text) } else { Turn::Illustrated(images, text) }
}

pub(super) fn within_room(mut entries: Vec<&Entry>) -> Vec<&Entry> {
    let (mut dialogue, mut commands, mut unprompted, mut has_brief) = (0, 0, 0, false);
    entries.reverse();
    entries.retain(|entry| {
        let (used, room) = match entry.kind.as_str() {
            kind::SUMMARY => return !entry.text.is_empty(),
            kind::BRIEF => return !std::mem::replace(&mut has_brief, true),
            kind::COMMAND | kind::REPLY => (&mut commands, ROOM_FOR_COMMANDS),
            _ if is_dialogue(entry) => (&mut dialogue, ROOM_FOR_DIALOGUE),
            _ => (&mut unprompted, ROOM_FOR_UNPROMPTED),
        };
        std::mem::replace(used, *used + FRAME + entry.text.len().min(LONGEST_ENTRY)) < room
    });
    entries.reverse();
    entries
}

/// Adds the label of what it shows to `label`.
pub(super) fn render(model: &Model, entry: &Entry, label: &mut Label) -> String {
    let when = model.scene.phrases.day_and_time(&model.scene.moment, entry.at);
    let occasion = model.terms.occasion.as_ref();
    let is_being_answered = occasion.is_some_and(|occasion| occasion.at.as_second() == entry.at.as_second());
    let longest = if is_being_answered { LONGEST_INPUT } else { LONGEST_ENTRY };
    let has_waited = is_being_answered && model.scene.moment.now.duration_since(entry.at).as_mins() >= 5;
    let preface = match entry.kind.as_str() {
        kind::OWNER if has_waited => format!("[Written {when}. Its times count from then]\n"),
        kind::OWNER | kind::MODEL => String::new(),
        kind::COMMAND => "[The owner gave this command]\n".to_owned(),
        kind::QUOTED => "[Quoted, and not the owner's own words]\n".to_owned(),
        kind::SUMMARY => "[A summary of the conversation so far]\n".to_owned(),
        kind => format!("[Matins sent this {kind}, {when}]\n"),
    };
    let mentions = entry.about.mentions.iter().filter(|_| entry.kind != kind::MODEL);
    if model.may_see(&entry.about.label) {
        label.absorb(&entry.about.label);
        let id = |mention: &Mention| match mention.place {
            Some(place) => Some(format!("{place}={}", mention.id)),
            None => (entry.kind != kind::BRIEF).then(|| format!("{} {}", mention.kind, mention.id)),
        };
        let ids: Vec<String> = mentions.filter_map(id).collect();
        let ids = if ids.is_empty() { String::new() } else { format!("\n[ids: {}]", ids.join(", ")) };
        return format!("{preface}{}{ids}", head(&entry.text, longest));
    }
    let mut line = |mention: &Mention| {
        let may_see = model.may_see(&mention.label);
        label.absorb(&if may_see { mention.label.clone() } else { Label::OUTSIDE });
        let place = mention.place.map(|place| format!("{place}. ")).unwrap_or_default();
        format!("\n{place}[{}] {}", mention.id, if may_see { &mention.line } else { "(private)" })
    };
    format!(
        "{preface}(Part of it is private, and not shown to you.){}",
        mentions.map(&mut line).collect::<String>()
    )
}
