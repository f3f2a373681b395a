//! Pins a reply down for the owner to read, and sends exactly that.

use matins_attention::Scene;
use matins_domain::text::{MASKED, is_invisible, one_line};
use matins_domain::{Details, Failure, FolderRole, Id, Result, days, shifted};
use matins_store::{Approval, Payload, Stage, Stored};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::walk::{Card, Draft, Standing, Walk};
use crate::change::{Approve, BriefLine, Confirmation};
use crate::code::IssueComment;
use crate::gate::Cleared;
use crate::outward::{Letter, MailSend, SlackReply};
use crate::read::{Reply, behind, unknown};
use crate::{Action, Effect};

pub(crate) fn can_be_answered(item: &Stored) -> bool {
    matches!(item.details, Details::Mail(_) | Details::Message(_) | Details::Ticket(_))
}

/// The call that answers an item. Nothing else here depends on what kind of item it is.
fn answer(cleared: &Cleared, scene: &Scene, item: &Stored, body: String) -> Result<Draft> {
    let id = item.id.to_string();
    match item.details {
        Details::Message(_) => pin(cleared, SlackReply::new(id, body.clone()), body),
        Details::Ticket(_) => pin(cleared, IssueComment { id, text: body.clone() }, body),
        _ => {
            let Reply { to, subject, .. } = Reply::to(scene, item);
            let letter =
                Letter { to, subject, body: body.clone(), cc: Vec::new(), reply_to: Some(id), from: None };
            pin(cleared, MailSend { letter }, body)
        }
    }
}

fn pin<A: Action>(cleared: &Cleared, mut action: A, body: String) -> Result<Draft> {
    let shown = action.propose(cleared)?.shown;
    Ok(Draft {
        body,
        shown,
        call: Payload { tool: A::NAME.to_owned(), arguments: serde_json::json!(action) },
    })
}

/// The newest item of its thread that is no draft.
pub(super) fn latest_beside(scene: &Scene, item: &Stored) -> Result<Stored> {
    let thread = match item.thread {
        Some(thread) => scene.index.thread(thread, scene.until())?,
        None => scene.index.conversation_around(item, scene.until())?,
    };
    let place = |it: &Stored| it.details.message().map(|message| message.reply_place());
    let is_said = |it: &Stored| {
        !it.marks.is_in(FolderRole::Drafts) && !it.marks.flags().draft && place(it) == place(item)
    };
    Ok(thread.into_iter().rfind(is_said).unwrap_or_else(|| item.clone()))
}

/// Works out a reply to an item or a loop, and sends nothing.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PrepareReply {
    pub id: String,
    /// Without it, there is only what was asked.
    pub body: Option<String>,
}

impl Action for PrepareReply {
    const NAME: &str = "reply_prepare";
    const EFFECT: Effect = Effect::Read;
    type Output = Card;

    fn run(self, cleared: &Cleared) -> Result<Card> {
        let (scene, id) = (cleared.app.scene()?, self.id.parse()?);
        let is_own =
            scene.records.reminder(id)?.is_some() || BriefLine::find(cleared.app, &scene, id)?.is_some();
        let items = if is_own { Vec::new() } else { behind(&scene, id)?.1 };
        let item = items.into_iter().next().filter(can_be_answered);
        let item = item.ok_or_else(|| Failure::rephrase("there is nobody to answer there"))?;
        let open = cleared
            .app
            .loops(&scene.focused_on(item.id)?)?
            .into_iter()
            .find(|open| open.awaits_reply_to(item.id));
        let mention = open.as_ref().map_or_else(|| item.mention(), |open| open.mention());
        let line = one_line(&mention.line, 200);
        if !cleared.admits(&scene, mention) {
            return Err(unknown(id));
        }
        let (start, latest) = (scene.excerpt(&item)?, latest_beside(&scene, &item)?);
        let question =
            open.as_ref().and_then(|open| open.quote.as_ref()).filter(|quote| !start.contains(*quote));
        let mut asked = format!("“{start}{}”", question.map(|quote| format!(" {quote}")).unwrap_or_default());
        if latest.id != item.id && cleared.shows(&scene, &latest.mention().label) {
            let who = one_line(latest.from.as_ref().map_or("", |from| from.label()), 36);
            let values = [("who", who.as_str()), ("text", &scene.excerpt(&latest)?)];
            asked += &format!("\n{}", scene.phrases.say("walk_latest", &values));
        }
        let draft = self.body.map(|body| answer(cleared, &scene, &item, legible(&body)?)).transpose()?;
        let (token, open) = (cleared.id(), open.map(|open| open.id));
        Ok(Card { token, item: item.id, open, latest: latest.id, line, asked, draft, label: cleared.label() })
    }
}

/// The owner must be able to read all that they approve.
fn legible(body: &str) -> Result<String> {
    let body = body.trim().replace("\r\n", "\n");
    Err(Failure::rephrase(match () {
        () if body.is_empty() => "the reply has no text",
        () if body.chars().any(is_invisible) => "the reply holds control or invisible characters",
        () if body.contains(MASKED) => "the reply holds a code that was hidden from the model",
        () => return Ok(body),
    }))
}

/// The owner's approval of the draft that they were shown under this token. It is tried once.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SendReply {
    pub token: Id,
}

impl Action for SendReply {
    const NAME: &str = "reply_send";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (scene, id) = (cleared.app.scene()?, self.token);
        let card = Walk::load(&scene)?.card.filter(|card| card.token == id);
        let Some(card @ Card { draft: Some(Draft { shown, call, .. }), label, .. }) = &card else {
            return Err(Failure::rephrase("that draft no longer waits, so nothing was sent"));
        };
        if !cleared.shows(&scene, label) {
            return Err(unknown(id));
        }
        if scene.records.approval(id)?.is_none() {
            if card.standing(cleared.app, &scene)? != Standing::AsShown {
                return Err(Failure::rephrase(
                    "the thread has changed since that draft, so nothing was sent",
                ));
            }
            let (at, calls, shown, label) =
                (scene.moment.now, vec![call.clone()], shown.clone(), label.clone());
            let (expires, stage) = (shifted(at, days(1)), Stage::Pending);
            scene.records.add_approval(&Approval {
                id,
                at,
                expires,
                session: None,
                calls,
                shown,
                label,
                stage,
            })?;
        }
        let confirmation = Approve { id: Some(id.to_string()) }.run(cleared)?;
        // The sent mail is evidence only after the next sync, and must not be offered again before.
        scene.records.close_loops(card.open.as_slice(), scene.moment.now).map(|()| confirmation)
    }
}
