//! Sending a mail, and saving a draft of one.

use matins_attention::Scene;
use matins_domain::text::one_line;
use matins_domain::{
    Connection, DELEGATED, Details, Draft, Failure, Label, Operation, Origin, Person, Purpose, Result,
};
use matins_prose::bare_subject;
use matins_store::Stored;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::change::{Confirmation, Inverse};
use crate::gate::{Cleared, Proposal};
use crate::{Action, Effect};

const MOST_RECIPIENTS: usize = 20;
/// The setting that a connection needs in order to send.
const OUTGOING: &str = "smtp";
const CANNOT_SEND: &str = "⚠ No account can send yet. First run `matins connect mail … --smtp URL`.\n";

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Letter {
    #[serde(deserialize_with = "one_or_more")]
    pub to: Vec<String>,
    pub subject: String,
    pub body: String,
    #[serde(default, deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    pub cc: Vec<String>,
    /// The id of the mail that it answers
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<String>,
    /// One of the owner's addresses; for a reply, by default the one that received the mail.
    #[schemars(extend("x-api-only" = true))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
}

pub(crate) fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::String(one) => Ok(one.split_terminator(',').map(str::to_owned).collect()),
        serde_json::Value::Null => Ok(Vec::new()),
        more => Vec::deserialize(more).map_err(serde::de::Error::custom),
    }
}

/// Send a mail to someone else. Matins asks the owner to approve it, so you need not.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MailSend {
    #[serde(flatten)]
    pub letter: Letter,
}

impl Action for MailSend {
    const NAME: &str = "mail_send";
    const EFFECT: Effect = Effect::Outward;
    type Output = Confirmation;

    fn run(mut self, cleared: &Cleared) -> Result<Confirmation> {
        self.letter.hand_over(cleared, Operation::SendMail, "mail_sent")
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let (scene, letter) = (cleared.app.scene()?, &mut self.letter);
        let (account, parent) = letter.settle(cleared, &scene)?;
        if letter.to.is_empty() {
            return Err(Failure::rephrase("a mail needs someone to go to"));
        }
        let can_send = account.is_some_and(|account| account.setting(OUTGOING).is_some());
        let warning = if can_send { "" } else { CANNOT_SEND };
        let detour = parent.and_then(|parent| letter.detour(&parent)).unwrap_or_default();
        Ok(Proposal {
            shown: format!("{warning}{detour}Send a mail {}", letter.in_full()),
            destinations: letter.to.iter().chain(&letter.cc).map(|address| address.to_lowercase()).collect(),
        })
    }
}

/// Save a mail in the owner's Drafts folder, unsent.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MailDraft {
    #[serde(flatten)]
    pub letter: Letter,
}

impl Action for MailDraft {
    const NAME: &str = "mail_draft";
    const EFFECT: Effect = Effect::Note;
    type Output = Confirmation;

    fn run(mut self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        // It comes back as a mail of that account, and so of its sphere.
        if let (Some(account), _) = self.letter.clone().settle(cleared, &scene)? {
            cleared.require(&scene, &Label::of(&[&account.name]))?;
        }
        self.letter.hand_over(cleared, Operation::SaveDraft, "mail_drafted")
    }

    /// The draft comes back with the next sync, as a mail of that account.
    fn exposes_local_text(&self, cleared: &Cleared) -> Result<bool> {
        let scene = cleared.app.scene()?;
        if scene.may_leave(&cleared.origin()) {
            return Ok(false);
        }
        let (account, _) = self.letter.clone().settle(cleared, &scene)?;
        Ok(account.is_some_and(|account| scene.may_leave(&Label::of(&[&account.name]))))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        self.letter.settle(cleared, &cleared.app.scene()?)?;
        let letter = self.letter.in_full();
        Ok(Proposal::local(format!("Save a draft, which may quote a local-only source, {letter}")))
    }
}

impl Letter {
    fn in_full(&self) -> String {
        let Self { to, subject, body, cc, from, .. } = self;
        let cc = if cc.is_empty() { String::new() } else { format!("Cc: {}\n", cc.join(", ")) };
        let from = from.as_deref().unwrap_or("your account");
        format!("from {from}\nTo: {}\n{cc}Subject: {subject}\n\n{}", to.join(", "), body.trim_end())
    }

    /// Makes the addresses bare, and fills in the sender and the mail that it answers.
    fn settle<'a>(
        &mut self,
        cleared: &Cleared<'a>,
        scene: &'a Scene,
    ) -> Result<(Option<&'a Connection>, Option<Stored>)> {
        if self.to.len() + self.cc.len() > MOST_RECIPIENTS {
            return Err(Failure::rephrase(format_args!("a mail has at most {MOST_RECIPIENTS} recipients")));
        }
        for address in self.to.iter_mut().chain(&mut self.cc) {
            *address = bare_address(address)?;
        }
        self.subject = one_line(&self.subject, 300);
        let parent = self.parent(scene)?;
        if let Some(from) = self.from.as_ref().filter(|from| !scene.is_owner(&Person::new("", from))) {
            return Err(Failure::rephrase(format_args!("{from} is not an address of the owner's")));
        }
        if let Some(parent) = &parent {
            cleared.quotes(&Label::of(&parent.connections));
            self.follow_reply_to(cleared, scene, parent)?;
            // A stranger chooses what follows the plus.
            let received_as = scene.reply_from(parent).filter(|address| bare_address(address).is_ok());
            self.from = self.from.take().or(received_as);
        }
        let account = self.account(cleared, scene, parent.as_ref())?;
        let usual = account.and_then(|account| account.setting("address"));
        let usual = usual.or(scene.own_addresses().first().map(String::as_str));
        self.from = self.from.take().or(usual.map(str::to_owned));
        self.reply_to = parent.as_ref().map(|parent| parent.id.to_string());
        Ok((account, parent))
    }

    /// A model answers the sender, where a mail program would answer Reply-To. An address that the
    /// owner typed stays, and so does a list's author, since a private answer must not reach the list.
    fn follow_reply_to(&mut self, cleared: &Cleared, scene: &Scene, parent: &Stored) -> Result<()> {
        let (Some(mandate), Some(mail), Some(sender)) =
            (cleared.mandate(), parent.details.mail(), &parent.from)
        else {
            return Ok(());
        };
        let is_meant =
            mail.origin == Origin::List || mandate.terms.typed.to_lowercase().contains(&sender.address);
        let place = self.to.iter().position(|to| to.eq_ignore_ascii_case(&sender.address));
        if let Some(place) = place.filter(|_| !is_meant && !mail.reply_to.is_empty()) {
            self.to.remove(place);
            for person in scene.reply_to(parent) {
                let address = bare_address(&person.address)?;
                if !self.to.iter().any(|to| to.eq_ignore_ascii_case(&address)) {
                    self.to.push(address);
                }
            }
        }
        Ok(())
    }

    /// A warning, if the mail that it answers has sent it to someone other than its sender.
    fn detour(&self, parent: &Stored) -> Option<String> {
        let (mail, sender) = (parent.details.mail()?, &parent.from.as_ref()?.address);
        let is_followed = |person: &&Person| {
            person.address != *sender && self.to.iter().any(|to| to.eq_ignore_ascii_case(&person.address))
        };
        let asked = &mail.reply_to.iter().find(is_followed)?.address;
        Some(format!(
            "⚠ The mail from {} asks for answers to go to {asked} (Reply-To).\n",
            one_line(sender, 80)
        ))
    }

    /// The mail that was named, or else a recent one from the recipient with the same subject.
    fn parent(&self, scene: &Scene) -> Result<Option<Stored>> {
        if let Some(id) = self.reply_to.as_deref().filter(|id| !id.is_empty()) {
            return crate::read::item_or_source(scene, id.parse()?).map(Some);
        }
        let subject = bare_subject(&self.subject);
        let Some(recipient) = self.to.first().filter(|_| subject != self.subject) else { return Ok(None) };
        let mails = scene.index.latest_from(&recipient.to_lowercase(), scene.until())?;
        Ok(mails.into_iter().find(|mail| {
            scene.holds(&mail.connections) && bare_subject(&mail.title).eq_ignore_ascii_case(subject)
        }))
    }

    /// What belongs to an account that cannot be written to never goes through another.
    fn account<'a>(
        &self,
        cleared: &Cleared<'a>,
        scene: &'a Scene,
        parent: Option<&Stored>,
    ) -> Result<Option<&'a Connection>> {
        let (config, sender) = (&scene.config, self.from.as_deref().map(without_tag));
        let origins =
            || parent.iter().flat_map(|it| it.connections.iter()).filter_map(|name| config.origin(name));
        let distance = |account: &&Connection| {
            let is_senders = sender.is_some() && account.setting("address").map(without_tag) == sender;
            let has_parent = origins().any(|origin| origin.connection.name == account.name);
            let can_write = takes_mail(cleared, account) && account.is_on();
            let is_own = is_senders || has_parent;
            let is_covered = scene.covers(&Label::of(&[&account.name]));
            (!is_senders, !is_own, !can_write, !has_parent, !is_covered, account.setting(OUTGOING).is_none())
        };
        let has_mail = |account: &&Connection| {
            takes_mail(cleared, account) || (account.kind == DELEGATED && !distance(account).1)
        };
        match config.connections.iter().map(|known| &known.connection).filter(has_mail).min_by_key(distance) {
            Some(Connection { name, kind, .. }) if kind == DELEGATED => {
                Err(Failure::fix(format_args!("\"{name}\" is delegated, so it can only be read"))
                    .with_fix("Connect the account itself with `matins connect mail`."))
            }
            Some(account) => account.check_on().map(|()| Some(account)),
            None => Ok(None),
        }
    }

    fn hand_over(
        &mut self,
        cleared: &Cleared,
        operation: fn(Draft) -> Operation,
        phrase: &str,
    ) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let (account, parent) = self.settle(cleared, &scene)?;
        let account = account.ok_or_else(|| {
            Failure::fix("no mail account is connected").with_fix("Run `matins connect mail`.")
        })?;
        let from = self.from.as_deref().ok_or_else(|| {
            Failure::fix("Matins does not know your mail address")
                .with_fix("Run `matins config set owner.addresses you@example.com`.")
        })?;
        let ancestors = match parent.map(|parent| parent.details) {
            Some(Details::Mail(mail)) => mail.ancestors.into_iter().chain(mail.message_id).collect(),
            _ => Vec::new(),
        };
        let draft = Draft {
            message_id: message_id(cleared, &scene, from),
            from: Person::new(scene.own_name(), from),
            to: self.to.clone(),
            cc: self.cc.clone(),
            subject: self.subject.clone(),
            body: self.body.clone(),
            ancestors,
            calendar_reply: None,
        };
        let done = scene.phrases.say(phrase, &[("who", &self.to.join(", ")), ("title", &self.subject)]);
        let receipt = super::apply(cleared.app, &account.name, &operation(draft))?;
        let (text, inverse) = cleared.read_receipt(receipt, done)?;
        let inverse =
            inverse.map(|operation| Inverse::Source { connection: account.name.clone(), operation });
        Ok(cleared.confirm(cleared.id(), text, inverse))
    }
}

fn takes_mail(cleared: &Cleared, account: &Connection) -> bool {
    let description = cleared.app.wiring.integration(&account.kind).map(|it| it.describe());
    description.is_ok_and(|it| it.purpose == Purpose::Source && it.keys.contains(&OUTGOING))
}

pub(super) fn message_id(cleared: &Cleared, scene: &Scene, from: &str) -> String {
    format!("{}.{}@{}", scene.moment.now.as_second(), cleared.id(), from.rsplit('@').next().unwrap_or(from))
}

/// `name@` of `name+anything@`.
fn without_tag(address: &str) -> String {
    let (user, domain) = address.rsplit_once('@').unwrap_or((address, ""));
    format!("{}@{domain}", user.split('+').next().unwrap_or(user)).to_lowercase()
}

/// From "Dana <dana@example.com>" too. The name is dropped: it could pose as another address.
pub fn bare_address(typed: &str) -> Result<String> {
    let inner = typed.trim().strip_suffix('>').and_then(|rest| rest.rsplit_once('<')).map(|(_, inner)| inner);
    let address = inner.unwrap_or(typed).trim();
    let is_plain =
        |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || ".-_+'=&#".contains(c));
    match address.split_once('@') {
        Some((user, domain)) if is_plain(user) && is_plain(domain) && address.len() <= 254 => {
            Ok(address.to_owned())
        }
        _ => Err(Failure::rephrase(format_args!("\"{}\" is not a mail address", one_line(typed, 80)))),
    }
}
