//! The sources of a model's answer. It cites ids, and what they stand for comes from the store.

use matins_agent::Answer;
use matins_attention::{Phrases, Scene};
use matins_domain::text::one_line;
use matins_domain::{Details, Mention, Result};

const MOST_SOURCES: usize = 6;

/// Those of the items that it was shown which its text cites, in the order of the text.
pub(super) fn cited<'a>(text: &str, seen: &'a [Mention]) -> Vec<&'a Mention> {
    let items = seen.iter().filter(|mention| Details::KINDS.contains(&mention.kind.as_str()));
    let mut cited: Vec<(usize, &Mention)> =
        items.filter_map(|mention| Some((text.find(&mention.id.to_string())?, mention))).collect();
    cited.sort_by_key(|(at, _)| *at);
    cited.dedup_by_key(|(at, _)| *at);
    cited.into_iter().map(|(_, mention)| mention).take(MOST_SOURCES).collect()
}

/// An answer may also cite what an earlier turn, or the brief, has found.
pub(super) fn add_earlier(scene: &Scene, Answer { text, tally, .. }: &mut Answer) -> Result<()> {
    let mut earlier: Vec<Mention> =
        scene.conversation()?.into_iter().flat_map(|it| it.about.mentions).collect();
    earlier.retain(|mention| scene.covers(&mention.label));
    cited(text, &earlier)
        .into_iter()
        .for_each(|it| tally.seen.mention(Mention { place: None, ..it.clone() }));
    Ok(())
}

pub(super) fn in_words(phrases: &Phrases, cited: &[&Mention]) -> Option<String> {
    let line = |it: &&Mention| format!("\n[{}] {}", it.id, one_line(&phrases.title(&it.line), 80));
    (!cited.is_empty())
        .then(|| phrases.get("sources").to_owned() + &cited.iter().map(line).collect::<String>())
}
