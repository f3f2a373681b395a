//! The session loop: call, record, run the tools through the gate.

use std::time::Duration;

use matins_actions::{Mandate, Tally};
use matins_domain::{
    Completion, Failure, HookEvent, Label, OnText, Result, Said, ToolCall, ToolResult, Turn,
};
use matins_store::SessionStart;
use serde_json::json;
use tokio::time::Instant;

use crate::model::Model;
use crate::prompt::Dossier;
use crate::voice::Voice;

pub(crate) const MOST_TOOLS_PER_TURN: usize = 10;

pub(crate) struct Session<'a> {
    pub model: &'a Model<'a>,
    pub request: Completion,
    pub mandate: Mandate,
    pub voice: Voice,
    /// The time that went to models which then gave way.
    pub lost: Duration,
}

pub(crate) struct Outcome {
    pub session: i64,
    /// The last thing that the model said in words.
    pub text: String,
    pub tally: Tally,
    /// What its tools returned.
    pub evidence: String,
}

impl<'a> Model<'a> {
    /// `tally` has what the request's text is about.
    pub fn begin(&'a self, request: Completion, tally: Tally, parent: Option<i64>) -> Result<Session<'a>> {
        let (served, records) = (self.serving(), &self.agent.app.records);
        let start = SessionStart {
            at: self.agent.app.clock.now(),
            process: self.process.name.to_owned(),
            tier: served.tier.name().to_owned(),
            connection: served.connection.clone(),
            model: served.id.clone(),
            parent,
        };
        let (session, meant) =
            (records.begin_session(&start, &request)?, self.lineup().stands_in_for.clone());
        meant.iter().try_for_each(|meant| records.note_stand_in(session, meant))?;
        Ok(self.resume(session, request, tally))
    }

    pub fn resume(&'a self, session: i64, request: Completion, mut tally: Tally) -> Session<'a> {
        tally.seen.session = Some(session);
        let mandate = Mandate::new(session, self.terms_in_force(), tally);
        Session { model: self, request, mandate, voice: Voice::default(), lost: Duration::ZERO }
    }

    /// A background session. `None` when the model had nothing to look at or did not answer, and
    /// the caller goes on without it.
    pub async fn run(&'a self, dossier: &Dossier<'_>, patience: Duration) -> Option<Outcome> {
        if dossier.entries.is_empty() {
            return None;
        }
        let has_reported_all = |tally: &Tally| tally.reports.len() == dossier.entries.len();
        let outcome = self.work(dossier, None, patience, has_reported_all).await;
        outcome
            .inspect_err(|failure| tracing::info!("{} goes on without a model: {failure}", self.process.name))
            .ok()
    }

    pub async fn work(
        &'a self,
        dossier: &Dossier<'_>,
        parent: Option<i64>,
        patience: Duration,
        is_finished: impl Fn(&Tally) -> bool,
    ) -> Result<Outcome> {
        let (mut request, label) = self.prefix(&self.terms.tools, "");
        request.turns.push(Turn::User(dossier.text.trim_end().to_owned()));
        let mut tally = Tally::having_seen(dossier.about.clone());
        tally.seen.label.absorb(&label);
        tally.subjects = dossier.entries.iter().map(|(id, _)| *id).collect();
        self.begin(request, tally, parent)?.work_through(patience, is_finished).await
    }
}

impl Session<'_> {
    /// Runs until the model calls no more tools, or `is_finished`. Once it has brought something
    /// about, a failing call only ends it.
    pub async fn work_through(
        mut self,
        patience: Duration,
        is_finished: impl Fn(&Tally) -> bool,
    ) -> Result<Outcome> {
        let (model, deadline) = (self.model, Instant::now() + patience);
        let (mut text, mut evidence) = (String::new(), String::new());
        for _ in (0..).take_while(|step| *step < model.most_steps()) {
            let said = match self.ask(deadline, None).await {
                Ok(said) => said,
                Err(failure) => {
                    self.make_calls_put_back();
                    if self.mandate.tally().is_blank() {
                        self.end();
                        return Err(failure);
                    }
                    break;
                }
            };
            let results: Vec<ToolResult> = said.calls.iter().map(|call| self.use_tool(call)).collect();
            // So that half a line passes neither for a whole one nor for a shorter name.
            text = if said.is_cut && !said.text.is_empty() { said.text + "…" } else { said.text };
            if results.is_empty() {
                break;
            }
            evidence.extend(results.iter().map(|result| result.text.as_str()));
            self.append(vec![Turn::ToolResults(results)])?;
            if is_finished(&self.mandate.tally()) {
                break;
            }
        }
        self.make_calls_put_back();
        self.mandate.ask_about_held(&model.agent.app)?;
        self.end();
        Ok(Outcome { session: self.mandate.session, text, tally: self.into_tally(), evidence })
    }

    /// For a chat, that is after each turn.
    pub fn end(&self) {
        let Model { agent, process, terms, .. } = self.model;
        if !terms.occasion.as_ref().is_some_and(|occasion| occasion.is_from_hook) {
            let (session, model) = (self.mandate.session, self.model.serving().name());
            let changes = self.mandate.tally().changes.len();
            let details =
                json!({ "session": session, "process": process.name, "model": model, "changes": changes });
            agent.app.tell_hooks(HookEvent::SessionEnded, &Label::default(), details);
        }
    }

    pub fn append(&mut self, turns: Vec<Turn>) -> Result<()> {
        self.model.agent.app.records.add_turns(self.mandate.session, &turns)?;
        self.request.turns.extend(turns);
        Ok(())
    }

    pub async fn ask(&mut self, deadline: Instant, on_text: Option<&OnText<'_>>) -> Result<Said> {
        let mut said = self.answer(deadline, on_text).await?;
        self.voice.begin_step();
        said.calls.truncate(MOST_TOOLS_PER_TURN);
        self.append(vec![Turn::Assistant(said.clone())]).map(|()| said)
    }

    /// For a text that is of use only when it is whole.
    pub async fn ask_for_text(&mut self, deadline: Instant) -> Result<String> {
        let said = self.ask(deadline, None).await?;
        if said.is_cut { Err(self.cut_off()) } else { Ok(said.text) }
    }

    pub fn cut_off(&self) -> Failure {
        let most = self.request.max_output_tokens;
        Failure::fix(format_args!("the answer was cut off at its limit of {most} tokens"))
    }

    pub fn use_tool(&mut self, call: &ToolCall) -> ToolResult {
        let put_back = self.put_back(call);
        let result =
            put_back.unwrap_or_else(|| self.mandate.call(&self.model.agent.app, &call.name, &call.arguments));
        ToolResult { call_id: call.id.clone(), name: call.name.clone(), text: self.model.tool_result(result) }
    }

    pub fn into_tally(self) -> Tally {
        std::mem::take(&mut self.mandate.tally())
    }
}
