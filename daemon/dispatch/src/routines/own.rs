//! Runs the owner's own routines, and follow-ups.

use jiff::Timestamp;
use matins_actions::routing::spheres_of_routine;
use matins_agent::{Agent, Findings};
use matins_attention::{Happenings, Scene};
use matins_domain::{About, Failure, Mention, Message, Result, Sphere, kind};
use matins_store::{Outgoing, OwnRoutine, Run};

use crate::Dispatcher;
use crate::wording::{confirmations, failed, paragraphs, undo_button};

const OFF: &str = "left out, as you were off work";

impl Dispatcher {
    /// `due` is `None` when the owner has asked for a run now, which leaves the schedule alone.
    pub(crate) async fn run_own(
        &self,
        occasion: &str,
        routine: &OwnRoutine,
        due: Option<Timestamp>,
    ) -> Result<()> {
        let scene = self.app.scene()?;
        let day = due.map(|due| scene.moment.local(due).date());
        let was_off = due.is_some_and(|due| scene.is_off_at(due));
        let is_work = spheres_of_routine(&scene, routine).has(Sphere::Work);
        let (session, outcome, mut messages) = match &self.agent {
            _ if due.map(|due| scene.is_own_paused_at(routine, due)).transpose()? == Some(true) => {
                (None, "paused".to_owned(), Vec::new())
            }
            _ if day.map(|day| scene.records.is_skipped(&routine.id.to_string(), day)).transpose()?
                == Some(true) =>
            {
                (None, "skipped".to_owned(), Vec::new())
            }
            _ if was_off && is_work && routine.timing.repeat.is_some() => (None, OFF.to_owned(), Vec::new()),
            Some(agent) => {
                let whole = if due.is_some() { scene.clone().unasked() } else { scene.clone() };
                let parts = whole.for_each_of(&self.app.audiences_of(&scene, routine)?);
                self.run_for_each(agent, &parts, occasion, routine).await
            }
            None => return Ok(()),
        };
        // The owner chose a routine's hour, but not a follow-up's.
        for outgoing in &mut messages {
            outgoing.asked = (routine.name.is_some() && !(was_off && is_work)) || due.is_none();
            outgoing.wished = routine.channel.clone().filter(|_| outgoing.message.kind == kind::ROUTINE);
        }
        let run = Run { at: scene.moment.now, session, outcome };
        scene.records.finish_run(routine, &run, &messages, due.map(|_| &scene.moment))
    }

    async fn run_for_each(
        &self,
        agent: &Agent,
        parts: &[Scene<'_>],
        occasion: &str,
        routine: &OwnRoutine,
    ) -> (Option<i64>, String, Vec<Outgoing>) {
        let (mut session, mut outcomes, mut messages, mut has_failed) = (None, Vec::new(), Vec::new(), false);
        for scene in parts {
            let (own_session, outcome, told) = match carry_out(agent, scene, routine).await {
                Ok(Some(findings)) => self.report(scene, occasion, routine, findings),
                Ok(None) => (None, "nothing had happened in the repository".to_owned(), Vec::new()),
                // The owner needs to hear that only once.
                Err(_) if std::mem::replace(&mut has_failed, true) => continue,
                Err(failure) => unanswered(scene, occasion, routine, &failure),
            };
            session = session.or(own_session);
            outcomes.push(outcome);
            messages.extend(told);
        }
        outcomes.dedup();
        (session, if parts.is_empty() { OFF.to_owned() } else { outcomes.join("; ") }, messages)
    }

    fn report(
        &self,
        scene: &Scene,
        occasion: &str,
        routine: &OwnRoutine,
        findings: Findings,
    ) -> (Option<i64>, String, Vec<Outgoing>) {
        let Findings { session, text, tally } = findings;
        let (heading, text) = (routine.mention().line + "\n", text.unwrap_or_default());
        let markdown = heading.len()..heading.len() + text.len();
        let body = paragraphs(&[text, confirmations(&tally.changes)]);
        let mut about = tally.seen;
        about.absorb(&tally.touched);
        let told = (!body.is_empty()).then(|| {
            let mut outgoing = outgoing(scene, occasion, heading + &body, about);
            outgoing.message.markdown = markdown;
            outgoing.message.buttons.extend(undo_button(scene.phrases, &tally.changes));
            outgoing
        });
        let requests = tally.approvals.iter().map(|approval| self.app.ask_for(scene, approval));
        let messages: Vec<Outgoing> = told.into_iter().chain(requests).collect();
        let outcome = messages
            .first()
            .map_or("had nothing to say".to_owned(), |first| format!("sent {}", first.message.id));
        (Some(session), outcome, messages)
    }
}

/// `None`, with no model call, if it is about a repository in which nothing has happened.
async fn carry_out(agent: &Agent, scene: &Scene<'_>, routine: &OwnRoutine) -> Result<Option<Findings>> {
    let news = scene.happenings(routine)?;
    if news.as_ref().is_some_and(Happenings::is_empty) {
        return Ok(None);
    }
    let findings = agent.carry_out(scene, routine, news.as_ref()).await?;
    news.iter().try_for_each(|news| news.note_as_reported(scene))?;
    Ok(Some(findings))
}

/// What is due is not lost for want of a model.
fn unanswered(
    scene: &Scene,
    occasion: &str,
    routine: &OwnRoutine,
    failure: &Failure,
) -> (Option<i64>, String, Vec<Outgoing>) {
    let text =
        format!("{}\n⚠ {failure}", scene.phrases.say("routine_unanswered", &[("text", &routine.prompt)]));
    let mut about = About::from_iter([Mention { label: routine.label.clone(), ..routine.mention() }]);
    about.label.outside = true;
    (None, failed(failure), vec![outgoing(scene, occasion, text, about)])
}

fn outgoing(scene: &Scene, occasion: &str, text: String, about: About) -> Outgoing {
    let message = Message::new(kind::ROUTINE, &scene.key(occasion), text);
    scene.addressed(Outgoing::new(message, about, scene.moment.now, Timestamp::MAX))
}
