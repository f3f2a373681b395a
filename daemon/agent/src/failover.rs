//! Moves a session to the next model on its route when its own does not answer.

use std::sync::{Mutex, PoisonError};

use matins_actions::Served;
use matins_domain::{Completion, Failure, Label, OnText, Remedy, Result, Said, Turn};
use tokio::time::Instant;

use crate::call::{Fault, Miss, has_images};
use crate::model::{Lineup, Model, NONE_LEFT, may_take_images};
use crate::session::Session;

impl Session<'_> {
    /// From the first model that gives one. The time that the others took does not count.
    pub(crate) async fn answer(&mut self, deadline: Instant, on_text: Option<&OnText<'_>>) -> Result<Said> {
        let (model, mut causes) = (self.model, Vec::new());
        let echo = Mutex::new(Echo::default());
        let echo = || echo.lock().unwrap_or_else(PoisonError::into_inner);
        let pass_on = |piece: &str| {
            let news = echo().hear(piece);
            on_text.iter().filter(|_| !news.is_empty()).for_each(|on_text| on_text(&news));
        };
        loop {
            let (began, seen) = (Instant::now(), self.mandate.label());
            let on_text = on_text.map(|_| &pass_on as &OnText<'_>);
            let calling =
                model.call(self.mandate.session, (&self.request, &seen), deadline + self.lost, on_text);
            let miss = match calling.await? {
                Ok(said) => return Ok(said),
                Err(miss) => miss,
            };
            causes.push(miss.failure.cause.clone());
            if let Err(obstacle) = model.give_way(&miss, &self.request, &seen).await {
                causes.extend(Some(obstacle.cause).filter(|cause| cause != NONE_LEFT));
                let failure = Failure { cause: causes.join("; "), ..miss.failure };
                model.agent.note_outage(&failure);
                return Err(failure);
            }
            self.lost += began.elapsed();
            self.move_on()?;
            echo().start_again();
        }
    }

    /// The tally goes along, so the gate refuses a change that was made already.
    fn move_on(&mut self) -> Result<()> {
        let tally = std::mem::take(&mut *self.mandate.tally());
        let next =
            self.model.begin(self.model.carry_over(&self.request), tally, Some(self.mandate.session))?;
        (self.request, self.mandate) = (next.request, next.mandate);
        Ok(())
    }
}

impl Model<'_> {
    /// The lineup as it would be without the model that serves.
    pub(crate) fn successor(&self, seen: &Label, fault: Fault) -> Result<Lineup> {
        let (candidates, failed) = {
            let Lineup { candidates, failed, serving, .. } = &*self.lineup();
            (candidates.clone(), failed.iter().cloned().chain([serving.name()]).collect())
        };
        let suits = |served: &Served| {
            let is_free = served.price.is_some_and(|price| price.input + price.output == 0.0);
            match fault {
                Fault::Budget if !is_free => Err(Failure::wait(NONE_LEFT)),
                _ => self.may_move(seen, served),
            }
        };
        self.agent.line_up(self.scene, candidates, failed, &suits)
    }

    async fn give_way(
        &self,
        Miss { fault, failure }: &Miss,
        request: &Completion,
        seen: &Label,
    ) -> Result<()> {
        let why = match (fault, failure.remedy) {
            (Fault::Request, _) => return Err(Failure::wait(NONE_LEFT)),
            (Fault::Budget, _) => "would have passed a cap",
            (_, Remedy::SignIn) => "was signed out",
            (_, Remedy::Wait) => "was busy or did not answer",
            _ => "refused to serve",
        };
        let mut next = self.successor(seen, *fault)?;
        // Some servers drop an image in silence, and the model then makes up what it shows.
        if has_images(request) && !may_take_images(&next.serving).await {
            return Err(Failure::wait(format_args!("{} cannot be shown photos", next.serving.name())));
        }
        next.stands_in_for = Some(format!("{}, which {why}", self.serving().name()));
        *self.lineup() = next;
        // The failure may be worth a message, which nothing else in this session would bring about.
        self.agent.app.stirred.notify_one();
        Ok(())
    }

    /// The same transcript for the model that serves now. What the other was given is masked already,
    /// local or not; what it said is masked here, as it may have read a code off a photo.
    fn carry_over(&self, request: &Completion) -> Completion {
        let mut request = Completion { model: self.serving().id.clone(), ..request.clone() };
        // Vendors differ on what an id may be. Nine letters and digits suit the strictest, Mistral.
        let ids = || (1..).map(|number| format!("moved{number:04}"));
        let (mut of_calls, mut of_results) = (ids(), ids());
        for turn in &mut request.turns {
            match turn {
                Turn::Assistant(said) => {
                    (said.text, said.opaque) = (self.mask(&said.text), None);
                    for (call, id) in said.calls.iter_mut().zip(&mut of_calls) {
                        call.id = id;
                        call.arguments = self.terms.masked(call.arguments.take());
                    }
                }
                Turn::ToolResults(results) => {
                    results.iter_mut().zip(&mut of_results).for_each(|(result, id)| result.call_id = id);
                }
                Turn::User(_) | Turn::Illustrated(..) => {}
            }
        }
        request
    }
}

/// Keeps a model that takes over from showing again what the last had streamed before it broke off.
#[derive(Default)]
struct Echo {
    /// Of the answer that was shown last.
    shown: String,
    /// Of the answer that is coming.
    heard: String,
}

impl Echo {
    /// What is to be shown for this piece.
    fn hear(&mut self, piece: &str) -> String {
        self.heard.push_str(piece);
        if self.shown.starts_with(&self.heard) {
            return String::new();
        }
        let news =
            self.heard.strip_prefix(&self.shown).map_or_else(|| format!("\n{}", self.heard), str::to_owned);
        self.shown.clone_from(&self.heard);
        news
    }

    fn start_again(&mut self) {
        self.heard.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_goes_on_from_what_was_shown_or_else_starts_on_a_new_line() {
        let shown = |answers: &[&str]| {
            let (mut echo, mut shown) = (Echo::default(), String::new());
            for answer in answers {
                shown.extend(answer.split('|').map(|piece| echo.hear(piece)));
                echo.start_again();
            }
            shown
        };
        assert_eq!(shown(&["It |is |noon."]), "It is noon.");
        assert_eq!(shown(&["It i", "It |is |noon."]), "It is noon.");
        assert_eq!(shown(&["It is ", "I", "It is noon."]), "It is noon.");
        assert_eq!(shown(&["Well, ", "It |is |noon."]), "Well, \nIt is noon.");
    }
}
