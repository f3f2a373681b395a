use matins_attention::Scene;
use matins_domain::{Details, Failure, Id, Label, Result};
use matins_store::SenderRule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Confirmation, Inverse};
use crate::gate::{Cleared, Proposal};
use crate::outward::bare_address;
use crate::{Action, Effect};

/// Never, or always and at once, tell the owner about a sender's mail.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Sender {
    /// An address, or the id of a mail from them
    pub sender: String,
    /// mute, vip or normal
    pub rule: String,
}

impl Action for Sender {
    const NAME: &str = "sender";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let (rule, address) = (self.rule()?, self.address(cleared, &scene)?);
        let earlier = scene.records.sender_rules()?.remove(&address);
        scene.records.set_sender_rule(&address, rule)?;
        let text = scene.phrases.say(&format!("sender_{}", self.rule), &[("who", &address)]);
        Ok(cleared.confirm(address.clone(), text, Some(Inverse::Sender { address, earlier })))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let verb = match self.rule()? {
            Some(SenderRule::Mute) => "Never tell you about mail from",
            Some(SenderRule::Vip) => "Always tell you at once about mail from",
            None => "Treat as anyone else:",
        };
        self.sender = self.address(cleared, &scene)?;
        // A session that sees no outside text can still name the sender by a mail of theirs.
        if let Some(mail) = scene.index.latest_from(&self.sender, scene.until())?.first() {
            cleared.names(mail.mention());
        }
        Ok(Proposal::local(format!("{verb} {}", self.sender)))
    }
}

impl Sender {
    fn rule(&self) -> Result<Option<SenderRule>> {
        match self.rule.as_str() {
            "mute" => Ok(Some(SenderRule::Mute)),
            "vip" => Ok(Some(SenderRule::Vip)),
            "normal" => Ok(None),
            other => Err(Failure::rephrase(format_args!("\"{other}\" is not mute, vip or normal"))),
        }
    }

    fn address(&self, cleared: &Cleared, scene: &Scene) -> Result<String> {
        let Ok(id) = self.sender.parse::<Id>() else {
            return bare_address(&self.sender).map(|a| a.to_lowercase());
        };
        let item = crate::read::item_or_source(scene, id)?;
        cleared.names(item.mention());
        let other = match &item.details {
            Details::Mail(mail) => item.from.iter().chain(&mail.to).find(|person| !scene.is_owner(person)),
            Details::Message(message) => message.other(item.from.as_ref()),
            _ => item.from.as_ref(),
        };
        cleared.quotes(&Label::OUTSIDE);
        other
            .map(|person| person.address.clone())
            .ok_or_else(|| Failure::rephrase(format_args!("{id} has no sender")))
    }
}
