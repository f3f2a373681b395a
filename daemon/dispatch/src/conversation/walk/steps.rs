//! Makes the card of a reply, and shows it.

use std::time::Duration;

use matins_actions::catchup::{Card, PrepareReply, Walk};
use matins_actions::{Context, Occasion};
use matins_agent::{Agent, Answer};
use matins_attention::Scene;
use matins_domain::text::one_line;
use matins_domain::{About, Failure, Id, Label, Mention, Purpose, Result};

use crate::Dispatcher;
use crate::conversation::response::Response;
use crate::wording::paragraphs;

/// The summary and the last confirmation wait for the draft.
const PATIENCE: Duration = Duration::from_secs(90);

pub(super) struct Walker<'a> {
    pub dispatcher: &'a Dispatcher,
    pub scene: &'a Scene<'a>,
    pub channel: Option<&'a str>,
    pub occasion: &'a Occasion,
    pub owner: Context<'a>,
    pub walk: Walk,
    /// The message sends the card, or passes it.
    pub is_step: bool,
}

impl<'a> Walker<'a> {
    pub fn new(
        dispatcher: &'a Dispatcher,
        scene: &'a Scene<'a>,
        channel: Option<&'a str>,
        occasion: &'a Occasion,
    ) -> Result<Self> {
        let owner = dispatcher.app.as_owner().answering(occasion);
        Ok(Self { walk: Walk::load(scene)?, dispatcher, scene, channel, occasion, owner, is_step: false })
    }

    pub fn saying(&self, phrase: &str) -> Response {
        Response::saying(self.scene.phrases.get(phrase), About::default())
    }

    /// The next reply that is still owed.
    pub async fn next(&mut self, hung_up: impl Future<Output = ()>) -> Result<Response> {
        let (app, was_first) = (&self.dispatcher.app, self.walk.card.take().is_none());
        // The list has just been made, so only its first is looked at again.
        let (scene, fresh) = (app.scene_for(self.occasion)?, self.walk.ahead.first().filter(|_| was_first));
        let mut loops = fresh.map_or(Ok(Vec::new()), |first| app.loops(&scene.focused_on(*first)?))?;
        let stands = fresh.is_some_and(|first| loops.iter().any(|open| open.awaits_reply_to(*first)));
        if !stands && !self.walk.ahead.is_empty() {
            loops = app.loops(&scene)?;
        }
        let owed = |item: &Id| loops.iter().find(|open| open.awaits_reply_to(*item));
        self.walk.ahead.retain(|item| stands || owed(item).is_some());
        let Some(open) = self.walk.ahead.first().and_then(owed) else {
            Walk::default().keep(self.scene)?;
            return Ok(match self.walk.total {
                _ if was_first => self.saying("catchup_none_owed"),
                0 => Response::default(),
                _ => self.saying("walk_over"),
            });
        };
        self.walk.ahead.remove(0);
        self.walk.saved = None;
        // What was dealt with must not come back if the daemon ends while the model is at work.
        self.walk.keep(self.scene)?;
        let card = self.owner.perform(PrepareReply { id: open.id.into(), body: None })?;
        let late = |_| Err(Failure::wait("the model took too long"));
        let drafted = tokio::time::timeout(PATIENCE, self.drafted(&card, "", false, hung_up)).await;
        drafted
            .unwrap_or_else(late)
            .or_else(|failure| Ok(self.undrafted(&failure).and(self.show(card, true)?)))
    }

    /// Has a model word it, and shows it.
    pub async fn drafted(
        &mut self,
        card: &Card,
        wish: &str,
        saved: bool,
        hung_up: impl Future<Output = ()>,
    ) -> Result<Response> {
        let occasion = self.occasion;
        let work = async |agent: &Agent| agent.draft_reply(card.item, wish, saved, occasion).await;
        let Some(answer) = self.dispatcher.unless_stopped(self.occasion, work, hung_up).await? else {
            return Walk::default().keep(self.scene).map(|()| self.saying("stopped"));
        };
        let mut card = self.worded(card, &answer.text)?;
        card.label.absorb(&answer.tally.seen.label);
        self.walk.saved = answer.tally.changes.first().map(|change| change.id);
        let mut saving = Answer { text: String::new(), ..answer };
        saving.tally.touched.mentions.clear();
        let has_saved = !saving.tally.is_blank() || saving.tally.failures > 0;
        let saving =
            if has_saved { Response::of_answer(self.scene.phrases, saving) } else { Response::default() };
        Ok(saving.and(self.show(card, false)?))
    }

    /// An owner without a model needs no telling that there is none.
    pub fn undrafted(&self, failure: &Failure) -> Response {
        if !self.dispatcher.app.wiring.has(&self.scene.config, Purpose::Backend) {
            return Response::default();
        }
        let why = one_line(failure.cause.trim_end_matches('.'), 200);
        let calls = self.scene.records.calls_for(&self.occasion.key).unwrap_or_default();
        let label = calls.iter().map(|call| &call.label).chain([&Label::OUTSIDE]).collect::<Label>();
        Response::saying(self.scene.phrases.say("walk_undrafted", &[("why", &why)]), label.into())
    }

    pub fn worded(&self, card: &Card, body: &str) -> Result<Card> {
        self.remade(card, card.item, Some(body.to_owned()))
    }

    /// With the same words, for the thread as it is now.
    pub fn renewed(&self, card: &Card, item: Id) -> Result<Card> {
        self.remade(card, item, card.draft.as_ref().map(|draft| draft.body.clone()))
    }

    fn remade(&self, card: &Card, item: Id, body: Option<String>) -> Result<Card> {
        let mut new = self.owner.perform(PrepareReply { id: item.into(), body })?;
        new.label.absorb(&card.label);
        Ok(new)
    }

    pub fn show(&mut self, card: Card, asks_for_text: bool) -> Result<Response> {
        let (phrases, Walk { total, ahead, .. }) = (self.scene.phrases, &self.walk);
        let (count, of) = ((total - ahead.len()).to_string(), total.to_string());
        let heading = match total {
            0 => card.line.clone(),
            _ => phrases.say("walk_place", &[("count", &count), ("total", &of), ("what", &card.line)]),
        };
        let draft = card.draft.as_ref().map(|draft| draft.shown.clone()).unwrap_or_default();
        let text = paragraphs(&[format!("{heading}\n{}", card.asked), draft]);
        self.present(card, text, asks_for_text)
    }

    pub fn ask_for_text(&mut self, card: Card) -> Result<Response> {
        self.present(card, String::new(), true)
    }

    fn present(&mut self, card: Card, text: String, asks_for_text: bool) -> Result<Response> {
        let (id, kind) = card.open.map_or((card.item, "mail"), |open| (open, "reply"));
        let about = About::from_iter([Mention::new(id, kind, &card.line, card.label.clone())]);
        let walk = &mut self.walk;
        (walk.card, walk.asks_for_text, walk.shown_at) =
            (Some(card), asks_for_text, self.dispatcher.app.clock.now());
        (walk.occasion, walk.channel) = (self.occasion.key.clone(), self.channel.map(str::to_owned));
        walk.follows_a_step = self.is_step;
        walk.keep(self.scene)?;

        let (phrases, buttons) = (self.scene.phrases, walk.buttons(self.scene.phrases));
        let request = if asks_for_text { phrases.get("walk_type") } else { "" };
        let words: Vec<String> = buttons.iter().map(|button| button.label.to_lowercase()).collect();
        let text = paragraphs(&[text, request.to_owned(), words.join(" · ")]);
        Ok(Response::saying(text, about).with_buttons(buttons))
    }
}
