//! The only ways for a background session to be heard. Its free text is dropped.

use matins_domain::{Failure, Id, Result};
use matins_store::Promised;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, Effect};

const MOST_PROMISES_PER_MAIL: u32 = 2;

#[derive(Debug, Clone, PartialEq)]
pub struct Report {
    pub item: Id,
    /// The model's words, not yet vetted.
    pub text: String,
}

/// Pass on the items that may not be able to wait for the next morning's brief.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Escalate {
    pub ids: Vec<String>,
    /// In a few words.
    #[serde(default)]
    pub reason: String,
}

impl Action for Escalate {
    const NAME: &str = "escalate";
    const EFFECT: Effect = Effect::Report;
    type Output = &'static str;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        file(cleared, &self.ids, &self.reason)
    }
}

/// Keep track of something that the owner promised in a mail, or of a deadline that a mail sets the
/// owner. Not for what others will do, offers or pleasantries. It interrupts nobody.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Promise {
    pub id: String,
    /// The one sentence, word for word
    pub quote: String,
    /// Its words for when it is due, such as "by Friday", if it has any
    pub due: Option<String>,
}

impl Action for Promise {
    const NAME: &str = "promise";
    const EFFECT: Effect = Effect::Report;
    type Output = &'static str;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let (mandate, scene) = (cleared.mandate().ok_or_else(unknown)?, cleared.app.scene()?);
        let id = self.id.parse().ok().filter(|id| mandate.tally().subjects.contains(id));
        let mail = scene.index.item(id.ok_or_else(unknown)?)?.ok_or_else(unknown)?;
        let (quote, due) = scene
            .obligation_in(&mail, &self.quote, &self.due.unwrap_or_default())?
            .ok_or_else(|| Failure::rephrase("the mail's writer has no such sentence"))?;
        let promises = &mut mandate.tally().promises;
        let of_mail = || promises.iter().filter(|known| known.item == mail.id);
        let place = of_mail().count() as u32;
        if of_mail().any(|known| known.quote == quote) {
            return Ok("noted");
        }
        if place >= MOST_PROMISES_PER_MAIL {
            return Err(Failure::rephrase(format_args!("a mail holds at most {MOST_PROMISES_PER_MAIL}")));
        }
        promises.push(Promised {
            item: mail.id,
            place,
            quote,
            due,
            since: mail.known_at,
            session: mandate.session,
        });
        Ok("noted")
    }
}

/// Interrupt the owner about one item. Its sender and subject are added for you.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Notify {
    pub id: String,
    /// One sentence: what is wanted, and by when.
    pub text: String,
}

impl Action for Notify {
    const NAME: &str = "notify";
    const EFFECT: Effect = Effect::Report;
    type Output = &'static str;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        file(cleared, &[self.id], &self.text)
    }
}

/// Send the owner your result. Nothing else that you write reaches them.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Tell {
    pub text: String,
}

impl Action for Tell {
    const NAME: &str = "tell";
    const EFFECT: Effect = Effect::Report;
    type Output = &'static str;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let mandate = cleared.mandate().filter(|_| !self.text.trim().is_empty());
        mandate.ok_or_else(|| Failure::rephrase("there is no text"))?.tally().told = Some(self.text);
        Ok("noted")
    }
}

fn unknown() -> Failure {
    Failure::rephrase("use the id of an item that you were asked about")
}

fn file(cleared: &Cleared, ids: &[String], text: &str) -> Result<&'static str> {
    let mandate = cleared.mandate().ok_or_else(unknown)?;
    let is_cited = |subject: &&Id| ids.iter().any(|id| id.parse() == Ok(**subject));
    let mut tally = mandate.tally();
    let cited: Vec<Id> = tally.subjects.iter().filter(is_cited).copied().collect();
    if cited.is_empty() && !ids.is_empty() {
        return Err(unknown());
    }
    let reports = &mut tally.reports;
    for item in cited {
        if reports.iter().all(|report| report.item != item) {
            reports.push(Report { item, text: text.to_owned() });
        }
    }
    Ok("noted")
}
