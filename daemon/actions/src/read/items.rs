//! Finding and reading items.

use std::collections::HashSet;

use matins_attention::Scene;
use matins_domain::text::{head, one_line, words_of};
use matins_domain::{Class, Details, Failure, Id, Result, Spheres};
use matins_store::{Forward, Hit, Query, Stored};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Attachment;
use super::sight::{item_or_source, unknown};
use crate::gate::Cleared;
use crate::{Action, Effect};

const USUAL_RESULTS: usize = 10;
const MOST_RESULTS_FOR_A_MODEL: usize = 6;
const MOST_TEXT_FOR_A_MODEL: usize = 5000;
/// Its tokens are not on Matins's budget.
pub(crate) const MOST_RESULTS_FOR_A_CLIENT: usize = 30;
const MOST_TEXT_FOR_A_CLIENT: usize = 30_000;
/// How many hits are looked through for those of one sphere.
const HITS_SIFTED: usize = 300;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Found {
    pub id: Id,
    pub kind: &'static str,
    pub title: String,
    pub from: Option<String>,
    pub time: String,
    pub path: Option<String>,
    pub snippet: String,
    /// The same for the mails of one conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<Class>,
}

impl Found {
    fn new(scene: &Scene, item: &Stored, path: Option<String>, snippet: String) -> Self {
        Self {
            id: item.id,
            kind: item.details.kind(),
            title: item.title.clone(),
            from: item.from.as_ref().map(|person| person.address.clone()),
            time: scene.moment.stamp(item.time),
            thread: item.thread.map(Id::from_bits),
            class: item.details.mail().map(|mail| mail.class),
            path,
            snippet,
        }
    }
}

/// Search the owner's mail, events, commits, notes and memory.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Search {
    /// Words or a question, with from:, after:YYYY-MM-DD or before: if needed
    pub query: String,
    /// Such as mail or memory
    pub kind: Option<String>,
    #[schemars(extend("x-api-only" = true))]
    pub limit: Option<u32>,
}

impl Action for Search {
    const NAME: &str = "search";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Found>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let found = self.find(cleared, true)?;
        if found.is_empty() { self.by_meaning(cleared) } else { Ok(found) }
    }
}

impl Search {
    /// For keywords that nothing has, if there is an embedding model.
    pub(super) fn by_meaning(self, cleared: &Cleared) -> Result<Vec<Found>> {
        let is_plain = |scene: Scene| Query::parse(&self.query, None, &scene.moment).is_plain_words();
        match cleared.app.embedding_model().is_some() && is_plain(cleared.app.scene()?) {
            true => Self { query: format!("{} ?", self.query), ..self }.find(cleared, true),
            false => Ok(Vec::new()),
        }
    }

    pub(super) fn find(&self, cleared: &Cleared, heeds_meaning: bool) -> Result<Vec<Found>> {
        let is_sealed = cleared.mandate().is_some_and(|mandate| mandate.terms.is_sealed);
        let kind =
            if is_sealed { Some("memory") } else { self.kind.as_deref().filter(|kind| !kind.is_empty()) };
        if let Some(kind) = kind.filter(|kind| !Details::KINDS.contains(kind)) {
            let kinds = Details::KINDS.join(", ");
            return Err(Failure::rephrase(format_args!("there is no kind \"{kind}\""))
                .with_fix(format_args!("Use one of {kinds}.")));
        }
        let scene = cleared.app.scene()?;
        let mut query = Query::parse(&self.query, kind, &scene.moment);
        cleared.exchanges_in_reach(&scene)?.into_iter().for_each(|entries| query.limit_conversation(entries));
        if heeds_meaning {
            cleared.app.add_meaning(&mut query);
        }
        let wanted = self.limit.map_or(USUAL_RESULTS, |limit| limit as usize);
        let limit = match cleared.mandate() {
            Some(mandate) if mandate.terms.client.is_some() => wanted.min(MOST_RESULTS_FOR_A_CLIENT),
            Some(_) => MOST_RESULTS_FOR_A_MODEL,
            None => wanted,
        };
        let is_narrowed = scene.spheres() != Spheres::Both;
        let sifted = if is_narrowed { limit.max(HITS_SIFTED) } else { limit };
        let mut hits = scene
            .index
            .search(&query, scene.cutoff(), sifted, |item, text| cleared.prepare(&scene, item, text))?;
        let gives_way =
            |hit: &&Hit| hit.item.is_shelved() && hits.iter().any(|other| hit.item.gives_way_to(&other.item));
        let doubles: HashSet<Id> = hits.iter().filter(gives_way).map(|hit| hit.item.id).collect();
        hits.retain(|hit| !doubles.contains(&hit.item.id));
        let (mut found, mut meetings) = (Vec::new(), HashSet::new());
        for hit in hits.into_iter().filter(|hit| !is_narrowed || !self.rests_on_hidden_lines(hit)) {
            if found.len() == limit {
                break;
            }
            // One meeting may be in several calendars.
            let meeting = match &hit.item.details {
                Details::Event(series) => Some((series.uid.clone(), hit.item.time)),
                _ => None,
            };
            let is_copy = meeting.as_ref().is_some_and(|meeting| meetings.contains(meeting));
            if !is_copy && cleared.admits_item(&scene, &hit.item)? {
                meetings.extend(meeting);
                found.push(Found::new(
                    &scene,
                    &hit.item,
                    hit.path.filter(|_| cleared.mandate().is_none()),
                    hit.snippet,
                ));
            }
        }
        Ok(found)
    }

    /// That a page of memory is found at all would tell what its other sphere's lines say.
    fn rests_on_hidden_lines(&self, hit: &Hit) -> bool {
        let (shown, query) =
            (format!("{} {}", hit.item.title, hit.snippet).to_lowercase(), self.query.to_lowercase());
        let stems: Vec<String> = words_of(&query).map(|word| word.chars().take(4).collect()).collect();
        hit.item.details == Details::Memory
            && !stems.is_empty()
            && !stems.iter().any(|stem| shown.contains(stem))
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Shown {
    #[serde(flatten)]
    pub found: Found,
    pub to: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// Where the sender wants answers to go, if not to them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answers_to: Vec<String>,
    pub text: String,
    pub attachments: Vec<Attachment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chat: Option<super::Chat>,
}

impl Shown {
    fn of_forward(cleared: &Cleared, scene: &Scene, forward: &Forward) -> Result<Self> {
        let open = scene.loop_of_forward(forward);
        if !cleared.admits(scene, open.mention()) {
            return Err(unknown(forward.id));
        }
        let text = match cleared.mandate() {
            Some(_) => head(&cleared.mask("", &forward.message.text), MOST_TEXT_FOR_A_MODEL).to_owned(),
            None => forward.message.text.clone(),
        };
        let found = Found {
            id: forward.id,
            kind: "forward",
            title: open.line,
            from: None,
            time: scene.moment.stamp(forward.at),
            path: None,
            snippet: one_line(&text, 160),
            thread: None,
            class: None,
        };
        let (to, labels, answers_to, attachments) = Default::default();
        Ok(Self { found, to, labels, answers_to, text, attachments, chat: None })
    }
}

/// Read one mail, event or note in full, by an id that you were given.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Read {
    pub id: String,
}

impl Action for Read {
    const NAME: &str = "read";
    const EFFECT: Effect = Effect::Read;
    type Output = Shown;

    fn run(self, cleared: &Cleared) -> Result<Shown> {
        let scene = cleared.app.scene()?;
        let id: Id = self.id.parse()?;
        if let Some(forward) = scene.records.forward(id)? {
            return Shown::of_forward(cleared, &scene, &forward);
        }
        let item = item_or_source(&scene, id)?;
        if !cleared.admits_item(&scene, &item)? {
            return Err(unknown(id));
        }
        let (mut text, mut path) =
            (cleared.prepare(&scene, &item, scene.index.text(&item)?), scene.index.path(&item)?);
        if let Some(mandate) = cleared.mandate() {
            let most =
                if mandate.terms.client.is_some() { MOST_TEXT_FOR_A_CLIENT } else { MOST_TEXT_FOR_A_MODEL };
            (text, path) = (head(&text, most).to_owned(), None);
        }
        let mail = if let Details::Mail(mail) = &item.details { mail.clone() } else { Default::default() };
        Ok(Shown {
            found: Found::new(&scene, &item, path, one_line(&text, 160)),
            labels: scene.index.labels(&item)?,
            to: mail.to.into_iter().chain(mail.cc).map(|person| person.address).collect(),
            attachments: cleared.attachments(&scene, &item, mail.attachments)?,
            answers_to: mail.reply_to.into_iter().map(|person| person.address).collect(),
            chat: cleared.chat_around(&scene, &item)?,
            text,
        })
    }
}
