//! Folds the older part of a long conversation into a summary, which keeps its labels.

use std::time::Duration;

use matins_attention::Scene;
use matins_domain::text::head;
use matins_domain::{About, Id, Label, Result, Spheres, kind};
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
    pub async fn summarise(&self, side: Option<Id>) -> Result<()> {
        let mut entries = self.app.records.conversation(side)?;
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
        while entries.pop_if(|entry| entry.kind == kind::SUMMARY).is_some() {}
        let Some(covers) = entries.last().map(|entry| entry.number) else { return Ok(()) };

        let (scene, mut summaries) = (self.app.scene()?, Vec::new());
        for part in scene.for_each_of(&[Spheres::Personal, Spheres::Work, Spheres::Both]) {
            let audience_of = |entry: &Entry| {
                entry
                    .about
                    .audience
                    .filter(|audience| scene.is_divided() && audience.only().is_some())
                    .unwrap_or_default()
            };
            let own: Vec<&Entry> =
                entries.iter().filter(|entry| audience_of(entry) == part.spheres()).collect();
            let is_worth_keeping = |entry: &&Entry| {
                !entry.text.is_empty() && (recap::is_dialogue(entry) || entry.kind == kind::SUMMARY)
            };
            match own[..] {
                _ if !own.iter().any(is_worth_keeping) => {}
                [earlier] if earlier.kind == kind::SUMMARY => summaries.push(earlier.clone()),
                _ => match self.summary_of(&part, own).await? {
                    Some(summary) => summaries.push(summary),
                    None => return Ok(()),
                },
            }
        }
        summaries.iter_mut().for_each(|summary| summary.side = side);
        scene.records.summarise(&summaries, covers)
    }

    /// What was said for one audience is summarised apart, so that its channel can go on from there.
    async fn summary_of(&self, scene: &Scene<'_>, entries: Vec<&Entry>) -> Result<Option<Entry>> {
        let model = self.model(scene, &SUMMARY)?;
        let mut dossier = model.dossier();
        dossier.heading("The conversation");
        for entry in recap::within_room(entries) {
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
        let (text, about) = (
            head(outcome.text.trim(), LONGEST_SUMMARY),
            About { audience: Some(scene.spheres()), ..outcome.tally.seen },
        );
        Ok((!text.is_empty()).then(|| Entry::new(scene.moment.now, kind::SUMMARY, text, about)))
    }
}
