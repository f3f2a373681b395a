//! Drafts a reply in one call. Code finds the mail, the owner's style and the addresses, so the model
//! has only the wording to get right.

use std::time::Duration;

use matins_actions::read::{Reply, item_or_source};
use matins_actions::{Occasion, Tally};
use matins_attention::{Evidence, Scene};
use matins_domain::text::head;
use matins_domain::{Failure, Id, Label, Result, Turn};
use matins_store::Stored;
use serde_json::json;
use tokio::time::Instant;

use crate::process::REPLY;
use crate::{Agent, Answer, Ending};

const PATIENCE: Duration = Duration::from_secs(300);
const MOST_TEXT: usize = 5000;
const MOST_LINES: usize = 8;

impl Agent {
    /// `wish` is what the owner wants said, if they said so. The answer's text is the draft's.
    /// One to a mail is also put in the Drafts folder, if it is to be `saved`.
    pub async fn draft_reply(&self, id: Id, wish: &str, saved: bool, occasion: &Occasion) -> Result<Answer> {
        let scene = self.app.scene_for(occasion)?;
        let mail = item_or_source(&scene, id)?;
        let Reply { to, subject, .. } = Reply::to(&scene, &mail);
        let mut model = self.model(&scene, &REPLY)?;
        model.terms.occasion = Some(occasion.clone());

        let mut dossier = model.dossier();
        if let Some(recipient) = to.first()
            && let Some(style) = scene.style_toward(recipient, |label| model.may_see(label))?
        {
            dossier.passage(&style.notes, &style.label);
        }
        let (text, from) = (scene.index.text(&mail)?, mail.from.clone().unwrap_or_default());
        let text = model.mask(&matins_prose::mask_within(&mail.title, &text, &text));
        let letter = format!(
            "From: {} <{}>\nSubject: {}\n\n{}",
            from.name,
            from.address,
            mail.title,
            head(&text, MOST_TEXT)
        );
        let letter = chat_up_to(&scene, &mail)?.map_or(letter, |chat| model.mask(&chat));
        let is_mail = mail.details.mail().is_some();
        dossier.heading(if is_mail {
            "The mail"
        } else {
            "The message (no mail: answer briefly, with no greeting or sign-off)"
        });
        if !dossier.passage(&letter, &Label::of(&mail.connections)) {
            return Err(Failure::fix("that mail is local-only, and the model is not local"));
        }
        dossier.about.mention(mail.mention());
        dossier.heading("What the owner wants said");
        dossier.passage(if wish.is_empty() { "They did not say." } else { wish }, &Label::default());

        let (mut request, label) = model.prefix(&[], "");
        let evidence = Evidence::new(format!("{}\n{}", request.system, dossier.text), true);
        request.turns.push(Turn::User(dossier.text.trim_end().to_owned()));
        dossier.about.label.absorb(&label);
        let mut session = model.begin(request, Tally::having_seen(dossier.about), None)?;
        let body = evidence.vet(&session.ask_for_text(Instant::now() + PATIENCE).await?);
        if body.is_empty() {
            return Err(Failure::wait("the model wrote no reply"));
        }
        if !saved || to.is_empty() {
            return Ok(Answer::new(body, session.into_tally(), Ending::Finished));
        }
        let draft = json!({ "to": to, "subject": subject, "body": body, "reply_to": mail.id });
        let result = session.mandate.call(&self.app, "mail_draft", &draft);
        let ending = result["error"].as_str().map_or(Ending::Finished, |cause| {
            let fix = result["fix"].as_str().map(str::to_owned);
            Ending::Failed(Failure { fix, ..Failure::fix(format_args!("the draft was not saved: {cause}")) })
        });
        Ok(Answer::new(body, session.into_tally(), ending))
    }
}

/// A chat message means little without the lines before it. `None` for anything else.
fn chat_up_to(scene: &Scene, message: &Stored) -> Result<Option<String>> {
    let around = scene.index.conversation_around(message, scene.until())?;
    let mut lines = Vec::new();
    for item in around.iter().rev().skip_while(|item| item.id != message.id).take(MOST_LINES) {
        let is_own = item.details.message().is_some_and(|said| said.is_own);
        let who = item.from.as_ref().filter(|_| !is_own).map_or("The owner", |from| from.label());
        let room = if item.id == message.id { MOST_TEXT } else { MOST_TEXT / MOST_LINES };
        lines.insert(0, format!("{who}: {}", head(&matins_prose::mask(&scene.index.text(item)?), room)));
    }
    Ok((!lines.is_empty()).then(|| lines.join("\n")))
}
