//! Learns tone and lasting facts from the owner's own words, in a session that sees no other.

use std::sync::Arc;
use std::time::Duration;

use matins_actions::{Learned, Occasion, Tally};
use matins_attention::Scene;
use matins_domain::text::one_line;
use matins_domain::{Failure, Label, Result, Spheres};
use serde_json::Value;

use crate::Agent;
use crate::process::LEARNING;

const LONGEST_MESSAGE: usize = 500;
const WORDS_BYTES: usize = 4000;

impl Agent {
    /// Its changes are audited under the occasion. Words that no model got to hear are kept for the next time.
    pub async fn learn(&self, scene: &Scene<'_>, occasion: &Occasion, patience: Duration) -> Result<()> {
        let audiences: &[_] =
            if scene.is_divided() { &[Spheres::Personal, Spheres::Work] } else { &[Spheres::Both] };
        for part in scene.for_each_of(audiences) {
            self.learn_within(&part, occasion, patience).await?;
        }
        Ok(())
    }

    /// What was said on a work channel is work, and the rest is personal.
    async fn learn_within(&self, scene: &Scene<'_>, occasion: &Occasion, patience: Duration) -> Result<()> {
        let is_work = scene.spheres() == Spheres::Work;
        let state = if is_work { scene.key(LEARNING.name) } else { LEARNING.name.to_owned() };
        let mut said = scene.records.owner_said(scene.records.routine_state(&state)?)?;
        said.retain(|entry| {
            scene.spheres() == Spheres::Both || (entry.about.audience == Some(Spheres::Work)) == is_work
        });
        let Some(last) = said.last() else { return Ok(()) };
        let Ok(mut model) = self.model(scene, &LEARNING) else { return Ok(()) };
        let learned = self.app.learned()?;

        let mut room = WORDS_BYTES;
        let latest_first = said.iter().rev().filter(|entry| !learned.was_withdrawn(&entry.text));
        let words: Vec<String> = latest_first
            .map(|entry| format!("- {}", one_line(&model.mask(&entry.text), LONGEST_MESSAGE)))
            .take_while(|line| room.checked_sub(line.len()).inspect(|left| room = *left).is_some())
            .collect();
        if !words.is_empty() {
            model.terms.is_sealed = true;
            model.terms.speaks_for_owner = true;
            model.terms.occasion = Some(occasion.clone());
            model.terms.bounds =
                Some(Arc::new(move |tool, arguments| is_a_lesson(&learned, tool, arguments)));
            let mut dossier = model.dossier();
            dossier.heading("The owner's messages");
            for line in words.iter().rev() {
                dossier.passage(line, &Label::default());
            }
            let is_finished = |tally: &Tally| !tally.changes.is_empty();
            if let Err(failure) = model.work(&dossier, None, patience, is_finished).await {
                tracing::info!("nothing is learned for now: {failure}");
                return Ok(());
            }
        }
        scene.records.keep_routine_state(&state, &last.number)
    }
}

fn is_a_lesson(learned: &Learned, tool: &str, arguments: &Value) -> Result<()> {
    let text = match tool {
        "configure" if arguments["key"] != "character" => {
            return Err(Failure::rephrase("only the setting character is changed here"));
        }
        "configure" => &arguments["value"],
        _ => &arguments["text"],
    };
    let text = text.as_str().unwrap_or_default();
    Err(Failure::rephrase(match () {
        () if text.trim().is_empty() => "there is no text",
        () if text.lines().any(|line| learned.knows(line)) => "that is known already",
        () if text.lines().any(|line| learned.was_withdrawn(line)) => "the owner has taken that back",
        () => return Ok(()),
    }))
}
