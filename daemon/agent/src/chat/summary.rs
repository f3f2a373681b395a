//! Folds the older part of a long conversation into a summary, which keeps its labels.

use std::time::Duration;

use matins_domain::text::head;
use matins_domain::{Label, Result, kind};
use matins_store::Entry;

use super::recap;
use crate::Agent;
use crate::process::SUMMARY;

const LONG: usize = 12_000;
/// So much of the latest dialogue stays word for word.
const KEPT: usize = 3000;
/// And so many entries, whatever their size.
const LAST_TURN: usize = 3;
const LONGEST_SUMMARY: usize = 2000;
const PATIENCE: Duration = Duration::from_secs(120);

impl Agent {
    /// Does nothing while the conversation is short.
    pub async fn summarise(&self) -> Result<()> {
        let mut entries = self.app.records.conversation()?;
        let size = |entry: &Entry| if recap::is_dialogue(entry) { entry.text.len() } else { 0 };
        if entries.iter().map(size).sum::<usize>() < LONG {
            return Ok(());
        }
        let mut kept = 0;
        let latest_covered = entries.iter().rposition(|entry| {
            kept += size(entry);
            kept > KEPT
        });
        entries.truncate(
            latest_covered.map_or(0, |place| place + 1).min(entries.len().saturating_sub(LAST_TURN)),
        );
        entries.pop_if(|entry| entry.kind == kind::SUMMARY);
        let Some(covers) = entries.last().map(|entry| entry.number) else { return Ok(()) };

        let scene = self.app.scene()?;
        let model = self.model(&scene, &SUMMARY)?;
        let mut dossier = model.dossier();
        dossier.heading("The conversation");
        for entry in recap::within_room(entries.iter().collect()) {
            let speaker = match entry.kind.as_str() {
                kind::OWNER => "Owner: ",
                kind::MODEL => "You: ",
                _ => "",
            };
            let mut label = Label::default();
            let text = recap::render(&model, entry, &mut label);
            dossier.passage(&format!("{speaker}{text}"), &label);
        }
        let outcome = model.work(&dossier, None, PATIENCE, |_| true).await?;
        match head(outcome.text.trim(), LONGEST_SUMMARY) {
            "" => Ok(()),
            text => scene
                .records
                .summarise(&Entry::new(scene.moment.now, kind::SUMMARY, text, outcome.tally.seen), covers),
        }
    }
}
