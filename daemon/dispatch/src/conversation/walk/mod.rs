//! `catchup` and `reply`: one reply at a time is put before the owner, who sends, edits or passes it.

mod consent;
mod steps;
mod words;

use matins_actions::catchup::{Card, Catchup, PrepareReply, SendReply, Standing, Walk};
use matins_actions::change::{Done, Snooze, Undo};
use matins_actions::{Occasion, outward};
use matins_attention::Scene;
use matins_domain::{Failure, Id, Label, Result};
use matins_store::Stage;

use self::steps::Walker;
use super::commands::{Command, change, settle};
use super::lines;
use super::reference::{Numbers, first_word};
use super::response::Response;
use crate::wording::warning;
use crate::{Dispatcher, numbering};

impl Command<'_> {
    pub fn is_about_replies(&self) -> bool {
        ["catchup", "reply", "send", "edit", "later", "drop", "skip"].contains(&self.name.as_str())
    }
}

pub(super) fn is_on(scene: &Scene) -> Result<bool> {
    Ok(Walk::load(scene)?.card.is_some())
}

/// Says whether a reply was waiting.
pub(super) fn end(scene: &Scene) -> Result<bool> {
    let was_on = is_on(scene)?;
    Walk::default().keep(scene).map(|()| was_on)
}

impl Dispatcher {
    pub(super) async fn walk(
        &self,
        Command { name, rest }: &Command<'_>,
        numbers: &Numbers<'_>,
        occasion: &Occasion,
        hung_up: impl Future<Output = ()>,
    ) -> Result<Response> {
        let mut walker = Walker::new(self, numbers.scene, numbers.channel, occasion)?;
        let first = match name.as_str() {
            "catchup" => walker.catch_up()?,
            "reply" => return walker.reply(numbers, rest, hung_up).await,
            _ => walker.step(name, rest)?,
        };
        match first {
            Step::Stay(response) => Ok(response),
            Step::Next(response) => Ok(response.and(walker.next(hung_up).await?)),
        }
    }
}

enum Step {
    Stay(Response),
    /// The next reply that is owed follows this.
    Next(Response),
}

impl Walker<'_> {
    fn catch_up(&mut self) -> Result<Step> {
        let (changed, trace) = self.owner.trace(Catchup {})?;
        self.owner.perform(changed.caught_up)?;
        let (mut text, mut about) = (changed.text, trace.about);
        numbering::count_on(self.scene, self.channel, &mut text, &mut about)?;
        let summary = Response::saying(text, about);

        let mut ahead: Vec<Id> =
            changed.replies.iter().filter_map(|open| open.sources.first().copied()).collect();
        // A draft that waits may hold the owner's own work.
        let waiting = self.walk.card.take().filter(|card| card.draft.is_some() && ahead.contains(&card.item));
        let (total, saved) = (ahead.len(), waiting.as_ref().and(self.walk.saved));
        ahead.retain(|item| waiting.as_ref().is_none_or(|card| card.item != *item));
        self.walk = Walk { ahead, total, saved, ..Walk::default() };
        Ok(match waiting {
            Some(card) => Step::Stay(summary.and(self.show(self.renewed(&card, card.item)?, false)?)),
            None => Step::Next(summary),
        })
    }

    async fn reply(
        &mut self,
        numbers: &Numbers<'_>,
        typed: &str,
        hung_up: impl Future<Output = ()>,
    ) -> Result<Response> {
        let (referent, wish) = numbers.and_words(typed)?;
        if lines::is_invitation(self.owner, &referent)? {
            return lines::answer_invitation(self.owner, self.scene.phrases, &referent, wish);
        }
        let card =
            self.owner.perform(PrepareReply { id: referent.id.clone(), body: None }).map_err(|failure| {
                let fix = format!("/open {} shows what can be done with it.", referent.name());
                Failure { fix: failure.fix.or(Some(fix)), ..failure }
            })?;
        if self.walk.card.as_ref().is_none_or(|current| current.item != card.item) {
            self.walk = Walk::default();
        }
        let failure = match self.drafted(&card, wish, true, hung_up).await {
            Ok(response) => return Ok(response),
            Err(failure) => failure,
        };
        let note = self.undrafted(&failure);
        match (wish, self.channel) {
            // A script cannot be asked for the words.
            ("", None) => {
                Err(failure.with_fix(format_args!("Give your own words: /reply {} TEXT", referent.name())))
            }
            ("", _) => Ok(note.and(self.show(card, true)?)),
            _ => Ok(note.and(self.show(self.worded(&card, wish)?, false)?)),
        }
    }

    /// A button names its card. A typed command means the one that waits.
    fn step(&mut self, verb: &str, typed: &str) -> Result<Step> {
        let (first, after) = first_word(typed);
        let is_token =
            |_: &Id| verb != "edit" || after.is_empty() || first.contains(|c: char| c.is_ascii_digit());
        let token = first.parse::<Id>().ok().filter(is_token);
        let rest = if token.is_some() { after } else { typed };
        let card = self.walk.card.clone().ok_or_else(|| {
            Failure::rephrase("no draft waits, so nothing was done")
                .with_fix("/catchup has the replies that you owe.")
        })?;
        self.is_step = verb != "edit";
        if token.is_some_and(|token| token != card.token) {
            return self.again("walk_stale", card);
        }
        let open = || card.open.map(String::from).ok_or_else(|| Failure::rephrase("no loop is open there"));
        match verb {
            "edit" if rest.is_empty() => self.ask_for_text(card).map(Step::Stay),
            "edit" => self.show(self.worded(&card, rest)?, false).map(Step::Stay),
            "later" => {
                let when = if rest.is_empty() { "tomorrow" } else { rest }.to_owned();
                settle(self.owner, Snooze { id: open()?, when }).map(Step::Next)
            }
            _ if !rest.is_empty() => Err(Failure::rephrase(format_args!(
                "/{verb} takes no number, and acts on the draft that waits"
            ))),
            "drop" => settle(self.owner, Done { id: open()? }).map(Step::Next),
            "skip" => Ok(Step::Next(Response::default())),
            _ if token.is_some() || card.draft.is_none() => self.send(card),
            _ => match self.doubt_about_send()? {
                Some(phrase) => self.again(phrase, card),
                None => self.send(card),
            },
        }
    }

    fn again(&mut self, phrase: &str, card: Card) -> Result<Step> {
        let asks = card.draft.is_none();
        Ok(Step::Stay(self.saying(phrase).and(self.show(card, asks)?)))
    }

    fn send(&mut self, card: Card) -> Result<Step> {
        if card.draft.is_none() {
            return self.ask_for_text(card).map(Step::Stay);
        }
        let app = &self.dispatcher.app;
        // The owner may have answered in another app a moment ago.
        for connection in app.index.item(card.item)?.iter().flat_map(|item| &item.connections) {
            if let Err(failure) = outward::refresh(app, connection) {
                tracing::info!("a reply goes by what was last synced: {failure}");
            }
        }
        match card.standing(app, &app.scene_for(self.occasion)?)? {
            Standing::Settled => return Ok(Step::Next(self.saying("walk_settled"))),
            Standing::Changed(item) => return self.again("walk_changed", self.renewed(&card, item)?),
            Standing::AsShown => {}
        }
        let failure = match change(self.owner, SendReply { token: card.token }) {
            Ok(response) => {
                if let Some(Err(failure)) =
                    self.walk.saved.map(|id| self.owner.perform(Undo { id: Some(id.into()) }))
                {
                    tracing::info!("a draft that was sent stays in its folder: {failure}");
                }
                return Ok(Step::Next(response));
            }
            Err(failure) => failure,
        };
        let told = Response::saying(warning(&failure), Label { outside: true, ..card.label.clone() }.into());
        match app.records.approval(card.token)?.map(|approval| approval.stage) {
            // It is known not to have left, so the owner may approve it anew.
            None | Some(Stage::Failed) => {
                Ok(Step::Stay(told.and(self.show(self.renewed(&card, card.item)?, false)?)))
            }
            _ => Ok(Step::Next(told)),
        }
    }
}
