//! Asks a model what should lead the brief, and why.

use std::time::Duration;

use jiff::Timestamp;
use matins_attention::{Brief, LastBrief, Perspective, Remark, Scene, vet};
use matins_domain::{Id, Result};

use crate::Agent;
use crate::process::BRIEF;
use crate::prompt::Dossier;
use crate::session::Outcome;

const LOOPS_SHOWN: usize = 12;
const EVENTS_SHOWN: usize = 12;
const LOOP_REMARKS: usize = 3;

impl Agent {
    /// Empty without a model, or if it fails or says nothing usable. It is asked only when the
    /// facts hold something that it has not seen, and then its session is given too.
    pub async fn remarks(
        &self,
        scene: &Scene<'_>,
        brief: &Brief,
        patience: Duration,
    ) -> Result<(Vec<Remark>, Option<i64>)> {
        let Ok(model) = self.model(scene, &BRIEF) else { return Ok(Default::default()) };
        let state = scene.key(LastBrief::STATE);
        let mut last: LastBrief = scene.records.routine_state(&state)?;
        last.remarks.retain(|remark| scene.covers(&remark.label));
        let voice = format!("{}\n{}", scene.config.settings.language, scene.config.settings.character);
        if last.voice != voice {
            last = LastBrief::default();
        }
        let is_new = |id: Id, known_at: Timestamp| match scene.perspective {
            Perspective::Replay(start) if !(start..=scene.moment.now).contains(&known_at) => false,
            _ => !last.seen.contains(&id),
        };

        let mut dossier = model.dossier();
        let mut has_news = false;
        dossier.heading("Today's events");
        for meeting in brief.events.iter().take(EVENTS_SHOWN) {
            dossier.add(meeting.mention(&scene.agenda_line(meeting)), "");
            let is_routine = !meeting.is_mine || meeting.occurrence.recurring && last.date.is_some();
            has_news |=
                dossier.entry(meeting.id).is_some() && !is_routine && is_new(meeting.id, meeting.known_at);
        }
        dossier.heading("Open items");
        for open in brief.candidates(scene).take(LOOPS_SHOWN) {
            dossier.add(open.mention(), open.quote.as_deref().unwrap_or_default());
            has_news |= dossier.entry(open.id).is_some() && is_new(open.id, open.since);
        }
        let today = scene.moment.today();
        if !has_news {
            return Ok((last.remarks_on(today), None));
        }
        // Each model that stands in gets the same time again, and the brief must not be late.
        let patience = patience / model.chances();
        let Some(outcome) = model.run(&dossier, patience).await else { return Ok(Default::default()) };
        let remarks = read_remarks(&outcome, &dossier, brief);
        let seen =
            brief.candidates(scene).map(|open| open.id).chain(brief.events.iter().map(|meeting| meeting.id));
        let last = LastBrief { date: Some(today), voice, seen: seen.collect(), remarks };
        scene.records.keep_routine_state(&state, &last)?;
        Ok((last.remarks, Some(outcome.session)))
    }
}

/// Keeps the lines that cite an id from the dossier and pass the vetting.
fn read_remarks(outcome: &Outcome, dossier: &Dossier, brief: &Brief) -> Vec<Remark> {
    let mut remarks: Vec<Remark> = Vec::new();
    let is_loop = |id: Id| brief.loops.iter().any(|open| open.id == id);
    let events = dossier.entries.iter().filter(|(id, _)| !is_loop(*id));
    let agenda: String = events.map(|(_, line)| format!("{line}\n")).collect();
    for line in outcome.text.lines() {
        let cited = dossier
            .entries
            .iter()
            .find_map(|(id, entry)| Some((*id, entry, line.split_once(&id.to_string())?.1)));
        let Some((id, entry, rest)) = cited else { continue };
        let sentence = rest.trim_start_matches([']', ')', '*', ':', '-', '–', '—', ' ']).trim();
        let room = if is_loop(id) { LOOP_REMARKS } else { 1 };
        let alike = remarks.iter().filter(|remark| is_loop(remark.id) == is_loop(id)).count();

        if alike < room && remarks.iter().all(|remark| remark.id != id && remark.text != sentence) {
            remarks.extend(vet(sentence, &format!("{entry}\n{agenda}")).map(|text| Remark {
                id,
                text,
                label: outcome.tally.seen.label.clone(),
                session: Some(outcome.session),
            }));
        }
    }
    remarks
}
