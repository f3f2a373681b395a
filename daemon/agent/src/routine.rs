//! One run of a routine of the owner's, or of a follow-up.

use std::sync::Arc;
use std::time::Duration;

use matins_actions::code::READING_TOOLS;
use matins_actions::skills::ReadSkillFile;
use matins_actions::{ACTIONS, Action, Tally};
use matins_attention::{Evidence, Happenings, Scene};
use matins_config::Work;
use matins_domain::{Failure, Label, Result};
use matins_store::OwnRoutine;

use crate::Agent;
use crate::check::says_none;
use crate::model::Model;
use crate::process::ROUTINE;
use crate::prompt::Dossier;
use crate::skill::{self, Loaded, MOST_LOADED};

const PATIENCE: Duration = Duration::from_secs(300);

pub struct Findings {
    pub session: i64,
    /// What it has to say, vetted.
    pub text: Option<String>,
    pub tally: Tally,
}

impl Agent {
    /// The session starts with the label of the one that set the routine, and never speaks for the owner.
    pub async fn carry_out(
        &self,
        scene: &Scene<'_>,
        routine: &OwnRoutine,
        news: Option<&Happenings>,
    ) -> Result<Findings> {
        let work = routine.name.as_deref().map_or(Work::Process(ROUTINE.name), Work::Routine);
        let mut model = self.model_for(scene, &ROUTINE, work)?;
        let allowed = ACTIONS
            .iter()
            .map(|action| action.name)
            .filter(|name| routine.tools.iter().any(|tool| tool == name));
        model.terms.tools.extend(allowed);
        if !self.app.repositories().is_empty() {
            model.terms.tools.extend(READING_TOOLS);
        }
        if !routine.label.outside {
            model.terms.typed.clone_from(&routine.prompt);
        }
        let skills = skills_for(&mut model, routine)?;
        let mut dossier = model.dossier();
        dossier.heading("Skills for the task");
        for text in &skills {
            dossier.passage(text, &Label::OUTSIDE);
        }
        dossier.heading("The task");
        if !dossier.passage(&routine.prompt, &routine.label)
            || news.is_some_and(|news| !add_news(&mut dossier, scene, news))
        {
            return Err(Failure::fix("it draws on a local-only source, and the model is not local"));
        }
        let outcome = model.work(&dossier, None, PATIENCE, |tally| tally.told.is_some()).await?;
        if outcome.tally.is_blank() && !says_none(&outcome.text) {
            return Err(Failure::wait("the model did not report back"));
        }
        let evidence = Evidence::new(format!("{}\n{}", dossier.text, outcome.evidence), true);
        let text = outcome.tally.told.as_ref().map(|told| evidence.vet(told)).filter(|text| !text.is_empty());
        Ok(Findings { session: outcome.session, text, tally: outcome.tally })
    }
}

/// The text of each skill that its prompt names. They add no tool but the one that reads their files.
fn skills_for(model: &mut Model, routine: &OwnRoutine) -> Result<Vec<String>> {
    let skills = Arc::new(model.agent.app.skills());
    let mut named = skills.named_in(&routine.prompt)?;
    named.retain(|skill| !(skill.is_manual && routine.label.outside));
    let loaded: Vec<Loaded> = named.into_iter().take(MOST_LOADED).map(skill::load).collect::<Result<_>>()?;
    model.terms.tools.extend(loaded.iter().any(|skill| skill.has_files).then_some(ReadSkillFile::NAME));
    model.terms.skills = skills;
    Ok(loaded.into_iter().map(|skill| skill.text).collect())
}

/// Says whether the model may see it.
fn add_news(dossier: &mut Dossier, scene: &Scene, news: &Happenings) -> bool {
    let Happenings { connection, since, left_out, .. } = news;
    let (since, label) = (scene.moment.local(*since).date(), Label::of(&[connection]));
    dossier.heading("What has happened");
    let may_see = dossier.passage(&format!("In the repository {connection}, since {since}:"), &label);
    news.tickets.iter().chain(&news.commits).for_each(|mention| dossier.add(mention.clone(), ""));
    may_see
        && (*left_out == 0 || dossier.passage(&format!("And {left_out} more, which `issues` lists."), &label))
}
