//! What is added to a message as it leaves.

use matins_attention::Scene;
use matins_domain::{Cover, Message, Result, kind};
use matins_store::{Detour, Outgoing, Passage, Veil};

use super::batching::is_late;

pub(super) fn wrap(scene: &Scene, outgoing: &Outgoing, passage: &Passage) -> Result<Message> {
    let phrases = scene.phrases;
    let title = phrases.get(&format!("title_{}", outgoing.message.kind)).to_owned();
    let message = match passage.veil {
        Some(veil) => signal(scene, outgoing, &title, veil),
        None => in_full(scene, outgoing, passage)?,
    };
    let link = scene.config.settings.dashboard_link("/chat").unwrap_or_default();
    let cover = Cover { title: format!("Matins: {title}"), more: phrases.say("read_on", &[("link", &link)]) };
    Ok(Message { cover, ..message })
}

/// Made anew, so that nothing but the id and the kind can come along.
fn signal(scene: &Scene, Outgoing { message, about, .. }: &Outgoing, title: &str, veil: Veil) -> Message {
    let is_a_list = [kind::NOTICE, kind::VIP, kind::DIGEST, kind::REMINDER].contains(&&*message.kind);
    let count = if is_a_list { about.mentions.len().max(1) } else { 1 };
    let phrase = if veil == Veil::Ahead { "signal_ahead" } else { "signal_instead" };
    let text = scene.phrases.say(phrase, &[("what", title), ("count", &count.to_string())]);
    Message { id: message.id.clone(), kind: message.kind.clone(), text, ..Message::default() }
}

fn in_full(scene: &Scene, outgoing: &Outgoing, passage: &Passage) -> Result<Message> {
    let (mut message, phrases) = (outgoing.message.clone(), scene.phrases);
    message.files = scene.records.files_of(&message.id)?;
    // These say "today" of the day on which they were written.
    let is_of_another_day = [kind::NOTICE, kind::VIP, kind::DIGEST].contains(&&*message.kind)
        && outgoing.due < scene.moment.day(0);
    if is_late(scene, outgoing) || is_of_another_day {
        let when = phrases.day_and_time(&scene.moment, outgoing.due);
        let note = phrases.say("late", &[("when", &when)]) + "\n\n";
        message.markdown = message.markdown.start + note.len()..message.markdown.end + note.len();
        message.text.insert_str(0, &note);
    }
    // At the end, since a phone shows only the first line.
    if let Some(detour) = passage.detour {
        let phrase = match detour {
            Detour::Silent => "detour_silent",
            Detour::Failing => "detour_failing",
            Detour::Limited => "detour_limited",
        };
        message.text += &format!("\n\n{}", phrases.say(phrase, &[("name", &passage.meant)]));
    }

    Ok(message)
}
