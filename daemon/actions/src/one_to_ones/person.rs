//! A page for each person: the last contact, what is open, and the meetings with them.

use matins_attention::{Contact, Encounter, Scene};
use matins_domain::{About, Mention, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PrepLine, PrepPart, contact};
use crate::gate::Cleared;
use crate::{Action, Effect};

#[derive(Debug, Serialize, JsonSchema)]
pub struct PersonPage {
    pub name: String,
    pub address: String,
    /// The time of the latest mail or meeting.
    pub last_contact: Option<String>,
    /// When the next meeting starts.
    pub next: Option<String>,
    /// Those that have anything.
    pub parts: Vec<PrepPart>,
    /// All of it, as a message. A model gets the parts alone.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
}

/// What is known of one person: last contact, what each owes, shared meetings, notes.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LookUpPerson {
    /// A name or an address
    pub who: String,
}

impl Action for LookUpPerson {
    const NAME: &str = "person";
    const EFFECT: Effect = Effect::Read;
    type Output = PersonPage;

    fn run(self, cleared: &Cleared) -> Result<PersonPage> {
        let scene = cleared.app.scene()?;
        let with = contact(cleared, &scene, &self.who)?;
        let shows = |label: &_| cleared.shows(&scene, label);
        let [past, coming] = scene.meetings_with(&with.person)?;
        let [mails, past, coming] = [scene.mail_with(&with.person)?, past, coming].map(|mut encounters| {
            encounters.retain(|encounter| shows(&encounter.mention.label));
            encounters
        });
        let last_contact = mails.iter().chain(&past).map(|it| it.time).max();
        let next = coming.first().map(|it| it.time);
        let known = cleared.app.known_of(&with.person, &shows)?;
        let preparation = cleared.app.prepare(&scene, with, None, &shows)?;

        let mut sheet = Sheet { cleared, parts: Vec::new(), about: About::default(), paragraphs: Vec::new() };
        let mentions = |encounters: Vec<Encounter>| encounters.into_iter().map(|it| it.mention).collect();
        sheet.add(scene.phrases.get("person_about"), known.into_iter().collect(), 0);
        sheet.add(scene.phrases.get("person_mail"), mentions(mails), 0);
        for (shown, more) in preparation.parts(false) {
            let lines = shown.iter().map(|(_, mention)| mention.clone()).collect();
            sheet.add(&preparation.heading(&scene, shown[0].0), lines, more);
        }
        sheet.add(scene.phrases.get("person_coming"), mentions(coming), 0);
        sheet.add(scene.phrases.get("person_past"), mentions(past), 0);
        if let Some(notes) = &preparation.notes {
            sheet.add(&preparation.notes_heading(&scene, notes), vec![notes.mention.clone()], 0);
        }
        let [last_contact, next] = [last_contact, next].map(|time| time.map(|time| scene.moment.stamp(time)));
        Ok(PersonPage { last_contact, next, ..sheet.finish(&scene, &preparation.with) })
    }
}

/// The page so far, as parts and as a message whose lines are numbered throughout.
struct Sheet<'a> {
    cleared: &'a Cleared<'a>,
    parts: Vec<PrepPart>,
    paragraphs: Vec<String>,
    about: About,
}

impl Sheet<'_> {
    fn add(&mut self, heading: &str, mentions: Vec<Mention>, more: usize) {
        if mentions.is_empty() {
            return;
        }
        let (mut paragraph, mut lines) = (heading.to_owned(), Vec::new());
        for mention in mentions {
            let place = self.about.mentions.len() + 1;
            paragraph += &format!("\n{place}. {}", mention.line);
            lines.push(PrepLine::of(self.cleared, &mention));
            self.about.mention(Mention { place: Some(place), ..mention });
        }
        self.paragraphs.push(if more > 0 { format!("{paragraph}\n+{more}") } else { paragraph });
        self.parts.push(PrepPart { heading: heading.to_owned(), lines, more });
    }

    fn finish(mut self, scene: &Scene, with: &Contact) -> PersonPage {
        self.about.mentions.into_iter().for_each(|mention| self.cleared.names(mention));
        self.paragraphs.extend(self.parts.is_empty().then(|| scene.phrases.get("person_empty").to_owned()));
        self.paragraphs.insert(0, super::in_full(with));
        let is_for_model = self.cleared.mandate().is_some();
        PersonPage {
            name: if is_for_model { self.cleared.mask("", &with.name()) } else { with.name() },
            address: with.person.address.clone(),
            last_contact: None,
            next: None,
            parts: self.parts,
            text: if is_for_model { String::new() } else { self.paragraphs.join("\n\n") },
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Acquaintance {
    pub name: String,
    pub address: String,
}

/// The people whom a name fits, or with none those of recent and coming meetings and of sent mail.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct People {
    pub name: Option<String>,
}

impl Action for People {
    const NAME: &str = "people";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Acquaintance>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        let people = match super::given(&self.name) {
            Some(name) => super::people_called(&scene, name)?,
            None => scene.acquaintances()?,
        };
        let shown = people.into_iter().filter(|contact| cleared.shows(&scene, &contact.label));
        Ok(shown
            .map(|contact| Acquaintance { name: contact.name(), address: contact.person.address })
            .collect())
    }
}
