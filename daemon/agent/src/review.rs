//! Asks a model for a review's journal entry, and lets it keep the projects and the roadmap current.

use std::sync::Arc;
use std::time::Duration;

use matins_actions::{Occasion, is_kept_by_reviews};
use matins_attention::review::{Cadence, Review};
use matins_attention::{Evidence, Scene};
use matins_domain::text::one_line;
use matins_domain::{About, Failure, Id, Label, Result};
use serde_json::Value;

use crate::Agent;
use crate::check::says_none;
use crate::process::{EVENING, MONTHLY, WEEKLY};
use crate::prompt::Dossier;

const FACTS_PER_LIST: usize = 10;
const LONGEST_EXCERPT: usize = 160;
const MOST_PROJECTS: usize = 12;
const MOST_FOLLOW_UPS: usize = 5;
/// For the earlier entries, and again for the roadmap and the projects.
const MEMORY_BYTES: usize = 2500;
const PAGE_BYTES: usize = 800;
const LONGEST_ENTRY: usize = 700;

pub struct JournalEntry {
    /// Vetted, and on one line. Empty if the model only made changes.
    pub text: String,
    /// All that the session saw.
    pub about: About,
}

impl Agent {
    /// `None` without a model, if it fails, or if the facts hold no news that it has not seen.
    pub async fn journal(
        &self,
        scene: &Scene<'_>,
        review: &Review,
        occasion: &Occasion,
        patience: Duration,
    ) -> Result<Option<JournalEntry>> {
        let process = match review.period.cadence {
            Cadence::Evening => &EVENING,
            Cadence::Weekly => &WEEKLY,
            Cadence::Monthly => &MONTHLY,
        };
        let Ok(mut model) = self.model(scene, process) else { return Ok(None) };
        model.terms.occasion = Some(occasion.clone());
        model.terms.bounds = Some(Arc::new(keeps_to_plans));
        let mut dossier = model.dossier();
        // Even with nothing but the owner's tasks in it, no line of a review may pass for their word.
        dossier.passage(&scene.review_title(review.period), &Label::OUTSIDE);

        let mut news: Vec<Id> = Vec::new();
        for (heading, facts) in
            [("Done", &review.done), ("Still open", &review.carried), ("Mail", &review.heard)]
        {
            dossier.heading(heading);
            let mut facts: Vec<_> = facts.iter().filter(|fact| model.may_see(&fact.mention.label)).collect();
            news.extend(facts.iter().filter(|fact| fact.is_news).map(|fact| fact.mention.id));
            facts.sort_by_key(|fact| !fact.is_news);
            for fact in facts.into_iter().take(FACTS_PER_LIST) {
                dossier.add(fact.mention.clone(), &one_line(&model.mask(&fact.excerpt), LONGEST_EXCERPT));
            }
        }
        let state = scene.key(&format!("{} has seen", process.name));
        let seen: Vec<Id> = scene.records.routine_state(&state)?;
        if news.iter().all(|id| seen.contains(id)) {
            return Ok(None);
        }
        self.add_memory(scene, review, &mut dossier)?;

        let outcome = model.work(&dossier, None, patience, |_| false).await;
        let Ok(outcome) =
            outcome.inspect_err(|failure| tracing::info!("the journal gets no entry: {failure}"))
        else {
            return Ok(None);
        };
        scene.records.keep_routine_state(&state, &news)?;
        let said = if says_none(&outcome.text) { "" } else { &outcome.text };
        let text = one_line(&Evidence::new(dossier.text, true).vet(said), LONGEST_ENTRY);
        Ok(Some(JournalEntry { text, about: outcome.tally.seen }))
    }

    fn add_memory(&self, scene: &Scene, review: &Review, dossier: &mut Dossier) -> Result<()> {
        dossier.heading("Earlier entries");
        add_lines(dossier, &self.app.entries_within(scene, review.period)?, MEMORY_BYTES);

        dossier.heading("Memory");
        let full = dossier.text.len() + MEMORY_BYTES;
        for page in self.app.plans(MOST_PROJECTS)? {
            // A page is named even when there is no room for it, so that it is not started again.
            if let Some(((name, label), lines)) = page.split_first()
                && dossier.passage(name, label)
            {
                add_lines(dossier, lines, full.saturating_sub(dossier.text.len()).min(PAGE_BYTES));
            }
        }
        dossier.heading("Follow-ups that are set already");
        let routines = scene.records.routines()?;
        for follow_up in routines.iter().filter(|routine| routine.name.is_none()).take(MOST_FOLLOW_UPS) {
            dossier.add(follow_up.mention(), "");
        }
        Ok(())
    }
}

/// Whole lines only, since a line has to be quoted whole to be rewritten.
fn add_lines(dossier: &mut Dossier, lines: &[(String, Label)], room: usize) {
    let full = dossier.text.len() + room;
    for (line, label) in lines {
        if dossier.text.len() + line.len() <= full {
            dossier.passage(line, label);
        }
    }
}

/// A refusal, where the gate alone would put a standing change before the owner.
fn keeps_to_plans(tool: &str, arguments: &Value) -> Result<()> {
    if tool == "follow_up" || arguments["file"].as_str().is_some_and(is_kept_by_reviews) {
        return Ok(());
    }
    Err(Failure::rephrase("a review changes only roadmap.md and the pages under projects/"))
}
