//! Archiving, moving, labelling and marking mail, as one change for a whole batch.

use std::collections::HashSet;

use matins_attention::Scene;
use matins_domain::text::one_line;
use matins_domain::{Details, Failure, FolderRole, Id, Result, Tidying};
use matins_store::{Query, Stored};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Confirmation;
use crate::gate::{Cleared, Proposal};
use crate::outward::one_or_more;
use crate::outward::tidying::tidy;
use crate::read::item_or_source;
use crate::{Action, Effect};

/// So that the owner can read what they approve.
const MOST_MAILS: usize = 100;
const MOST_CONFIRMED_BY_NAME: usize = 10;
/// A marked session can point a sealed one at this many. A larger choice of its own needs an approval.
const MOST_POINTED_AT: usize = 3;

/// Archive, move, label or mark up to 100 mails in one call. It deletes nothing.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct TidyMail {
    #[serde(default, deserialize_with = "one_or_more")]
    pub ids: Vec<String>,
    /// archive, move, label, unlabel, read or unread
    pub how: String,
    /// The folder or label
    pub name: Option<String>,
    /// In place of ids: all mail that this search finds
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// The other mails of their threads too.
    #[schemars(extend("x-api-only" = true))]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub threads: bool,
}

impl Action for TidyMail {
    const NAME: &str = "mail_tidy";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let (tidying, mails) = self.settle(cleared, &scene)?;
        let outcome = tidy(cleared.app, &mails, &tidying)?;
        if let ([], [], Some((_, failure))) = (&*outcome.changed, &*outcome.unknown, outcome.failed.first()) {
            return Err(failure.clone());
        }
        let among = |ids: &[Id]| Vec::from_iter(mails.iter().filter(|mail| ids.contains(&mail.id)));
        let (changed, (how, name)) = (among(&outcome.changed), tidying.words());
        changed.iter().take(MOST_CONFIRMED_BY_NAME).for_each(|mail| cleared.names(mail.mention()));
        let say = |phrase: &str, mails: &[&Stored], why: &str| {
            let what = listed(&scene, mails, MOST_CONFIRMED_BY_NAME);
            scene.phrases.say(phrase, &[("what", &what), ("name", name.unwrap_or_default()), ("why", why)])
        };
        let mut parts =
            Vec::from_iter((!changed.is_empty()).then(|| say(&format!("tidy_{how}"), &changed, "")));
        for (phrase, troubles) in [("tidy_failed", &outcome.failed), ("tidy_unknown", &outcome.unknown)] {
            for alike in troubles.chunk_by(|one, other| one.1 == other.1) {
                let ids: Vec<Id> = alike.iter().map(|(id, _)| *id).collect();
                parts.extend(alike.first().map(|(_, failure)| say(phrase, &among(&ids), &failure.cause)));
            }
        }
        if parts.is_empty() {
            parts.push(say("tidy_unchanged", &Vec::from_iter(&mails), ""));
        }
        if !outcome.unknown.is_empty() {
            cleared.doubt_outcome();
        }
        let subject = if let [mail] = &*mails { mail.id } else { cleared.id() };
        Ok(cleared.confirm(subject, parts.join("\n"), outcome.inverse()))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let (tidying, mails) = self.settle(cleared, &scene)?;
        if self.query.is_none() && mails.len() <= MOST_POINTED_AT {
            mails.iter().for_each(|mail| cleared.names(mail.mention()));
        }
        let (how, name) = tidying.words();
        let ids = mails.iter().map(|mail| mail.id.to_string()).collect();
        *self = Self { ids, how: how.to_owned(), name: name.map(str::to_owned), ..Self::default() };
        let (name, what) = (name.unwrap_or_default(), listed(&scene, &Vec::from_iter(&mails), MOST_MAILS));
        Ok(Proposal::local(match how {
            "archive" => format!("Archive: {what}"),
            "move" => format!("Move to \"{name}\": {what}"),
            "label" => format!("Label as \"{name}\": {what}"),
            "unlabel" => format!("Take the label \"{name}\" off: {what}"),
            state => format!("Mark as {state}: {what}"),
        }))
    }
}

impl TidyMail {
    fn settle(&self, cleared: &Cleared, scene: &Scene) -> Result<(Tidying, Vec<Stored>)> {
        let tidying = Tidying::of(&self.how, self.name.as_deref())?;
        let mut mails = match self.query.as_deref().filter(|query| !query.trim().is_empty()) {
            Some(_) if !self.ids.is_empty() => {
                return Err(Failure::rephrase("give ids or a query, not both"));
            }
            Some(query) => matching(cleared, scene, query, &tidying)?,
            None if self.ids.is_empty() => return Err(Failure::rephrase("no mail was named")),
            None if self.ids.len() > MOST_MAILS => return Err(too_many()),
            None => self.ids.iter().map(|id| mail(scene, id)).collect::<Result<_>>()?,
        };
        if self.threads {
            for thread in Vec::from_iter(mails.iter().filter_map(|mail| mail.thread)) {
                let others = scene.index.thread(thread, scene.until())?.into_iter().rev();
                mails.extend(others.filter(|other| goes_with_its_thread(other, &tidying)));
            }
            // A thread is often opened at the owner's own answer, which stays in Sent.
            let is_own =
                |mail: &Stored| mail.marks.is_in(FolderRole::Sent) && !goes_with_its_thread(mail, &tidying);
            if matches!(tidying, Tidying::Move(_)) && !mails.iter().all(is_own) {
                mails.retain(|mail| !is_own(mail));
            }
        }
        let mut known = HashSet::new();
        mails.retain(|mail| known.insert(mail.id));
        if mails.len() > MOST_MAILS && !(self.threads && cleared.mandate().is_none()) {
            return Err(too_many());
        }
        mails.iter().for_each(|mail| cleared.quotes(&mail.mention().label));
        Ok((tidying, mails))
    }
}

fn mail(scene: &Scene, id: &str) -> Result<Stored> {
    let item = item_or_source(scene, id.parse()?)?;
    match item.details {
        Details::Mail(_) => Ok(item),
        _ => Err(Failure::rephrase(format_args!("{} is not a mail", id.trim()))),
    }
}

/// What the owner has sent or binned is left alone, and what they have filed stays unless it is called back.
fn goes_with_its_thread(mail: &Stored, tidying: &Tidying) -> bool {
    let takes_filed = match tidying {
        Tidying::Archive => false,
        Tidying::Move(name) => name.eq_ignore_ascii_case("inbox"),
        _ => true,
    };
    mail.marks.is_in(FolderRole::Inbox) || (takes_filed && mail.marks.is_in(FolderRole::Other))
}

/// Every word has to match, and what is so already does not count towards the limit.
fn matching(cleared: &Cleared, scene: &Scene, typed: &str, tidying: &Tidying) -> Result<Vec<Stored>> {
    if cleared.mandate().is_some_and(|mandate| mandate.terms.is_sealed) {
        return Err(Failure::rephrase("only ids work here; a search for mail is taken care of"));
    }
    let narrowed = match tidying {
        Tidying::Archive => format!("in:inbox {typed}"),
        Tidying::Read => format!("is:unread {typed}"),
        _ => typed.to_owned(),
    };
    let none = || Failure::rephrase(format_args!("no mail matches \"{}\"", one_line(&narrowed, 120)));
    if !typed.contains(char::is_alphanumeric) {
        return Err(none());
    }
    let query = Query::exact(&narrowed, Some("mail"), &scene.moment);
    let hits = scene.index.search(&query, scene.cutoff(), MOST_MAILS + 1, |_, _| String::new())?;
    if hits.len() > MOST_MAILS {
        return Err(too_many());
    }
    let mut mails: Vec<Stored> = hits.into_iter().map(|hit| hit.item).collect();
    mails.retain(|mail| cleared.shows(scene, &mail.mention().label));
    if mails.is_empty() { Err(none()) } else { Ok(mails) }
}

fn too_many() -> Failure {
    Failure::rephrase(format_args!("at most {MOST_MAILS} mails can be tidied at once"))
        .with_fix("Take fewer, as with after: and before: in a search.")
}

/// One mail on the same line, or a count and a line for each.
pub(crate) fn listed(scene: &Scene, mails: &[&Stored], most: usize) -> String {
    let line = |mail: &Stored| {
        let who = mail.from.as_ref().map_or("?", |person| person.label());
        scene
            .phrases
            .say("mail", &[("who", &one_line(who, 40)), ("title", &scene.phrases.title(&mail.title))])
    };
    if let [mail] = mails {
        return line(mail);
    }
    let more = (mails.len() > most).then(|| scene.phrases.count("review_more", mails.len() - most));
    let lines = mails.iter().take(most).map(|mail| line(mail)).chain(more);
    lines.fold(scene.phrases.count("tidy_mails", mails.len()), |text, line| format!("{text}\n- {line}"))
}
