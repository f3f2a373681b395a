//! How much of an item a caller gets to see.

use std::ops::RangeInclusive;

use matins_attention::Scene;
use matins_domain::{Details, Failure, Id, Label, Mention, Result};
use matins_memory::Page;
use matins_store::Stored;

use crate::gate::Cleared;
use crate::notebook::page_of;

/// Anything can be pasted or clipped into memory, so only the pages about the owner count as their word.
pub(crate) fn label_of_page(page: &Page) -> Label {
    if crate::change::is_standing(page) || page.starts_sessions() { Label::default() } else { Label::OUTSIDE }
}

/// The item with this id, or the one on which the loop with this id rests.
pub fn item_or_source(scene: &Scene, id: Id) -> Result<Stored> {
    let mut item = scene.index.item(id)?;
    if item.is_none() && id.is_of_a_loop() {
        let loops = scene.focused_on(id)?.undecided_loops(&scene.snoozes()?)?;
        let source = loops.iter().find(|open| open.id == id).and_then(|open| open.sources.first());
        item = source.map_or(Ok(None), |source| scene.index.item(*source))?;
    }
    let item = item.filter(|item| item.known_at <= scene.until()).ok_or_else(|| unknown(id))?;
    // A page of memory is judged line by line.
    let is_shown = item.details == Details::Memory || scene.covers(&item.mention().label);
    is_shown.then_some(item).ok_or_else(|| Failure::fix(scene.held_back()))
}

pub(crate) fn unknown(id: Id) -> Failure {
    Failure::fix(format_args!("nothing has the id \"{id}\""))
}

impl Cleared<'_> {
    /// The conversation is for the owner and their chat, whose model has before it all that is not summarised.
    pub(super) fn exchanges_in_reach(&self, scene: &Scene) -> Result<Option<RangeInclusive<i64>>> {
        let reach = |speaks_for_owner| {
            if speaks_for_owner { scene.records.summarised() } else { Ok(0..=0) }
        };
        self.mandate().map(|mandate| reach(mandate.terms.speaks_for_owner)).transpose()
    }

    pub(crate) fn admits_item(&self, scene: &Scene, item: &Stored) -> Result<bool> {
        if let Details::Conversation(exchange) = &item.details
            && self.exchanges_in_reach(scene)?.is_some_and(|entries| !entries.contains(&exchange.entry))
        {
            return Ok(false);
        }
        let mut mention = item.mention();
        if item.details == Details::Memory {
            let labels = match page_of(item) {
                Some(page) => [label_of_page(&page), self.app.label_of_name(&page)?],
                None => [Label::OUTSIDE.or_personal(), self.app.label_of_line(&item.title)?],
            };
            mention = Mention { label: labels.iter().collect(), ..mention };
        }
        Ok(self.admits(scene, mention))
    }

    /// The text without the lines that the caller may not see, and for a model masked.
    pub(super) fn prepare(&self, scene: &Scene, item: &Stored, mut text: String) -> String {
        if item.details == Details::Memory {
            // Without its labels, no line can be vouched for.
            let labels = page_of(item).and_then(|page| self.app.labels_in(&page, text.lines()).ok());
            let labels = labels.unwrap_or_default();
            let visible = text.lines().zip(labels).filter(|(_, label)| self.shows(scene, label));
            text = visible.flat_map(|(line, _)| [line, "\n"]).collect();
        }
        if self.mandate().is_some() { self.mask(&item.title, &text) } else { text }
    }

    /// Before a text is cut, since half a secret is no longer known for one.
    pub(crate) fn mask(&self, title: &str, text: &str) -> String {
        let masked = matins_prose::mask_within(title, text, text);
        self.mandate().map(|mandate| mandate.terms.masks.apply(&masked).into_owned()).unwrap_or(masked)
    }
}
