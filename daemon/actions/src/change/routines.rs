//! The owner's own routines, and follow-ups.

use matins_attention::{BuiltIn, Scene};
use matins_domain::text::one_line;
use matins_domain::{Failure, Id, Result, Spheres};
use matins_store::OwnRoutine;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::remind::{ahead, check_length};
use super::{Confirmation, Inverse};
use crate::code::Repository;
use crate::gate::{Cleared, Proposal};
use crate::routing::{DEFAULT, Switchboard};
use crate::{Action, Effect};

/// What a routine can be allowed, besides reading. The gate treats each as it would anywhere.
pub const ALLOWANCES: [&str; 7] =
    ["remember", "rewrite", "remind", "mail_draft", "mail_send", "web_fetch", "search_web"];
const MOST_ROUTINES: usize = 50;
const MOST_FOLLOW_UPS: usize = 20;

/// Have a model do something on a schedule and report. Replaces the routine of that name.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SetRoutine {
    /// A word or two
    pub name: String,
    /// In English, such as "every Friday at 5pm"
    pub when: String,
    /// What to do, complete in itself
    pub prompt: String,
    /// Only if needed: remember, rewrite, remind, mail_draft, mail_send, web_fetch, search_web
    #[serde(default)]
    pub tools: Vec<String>,
    /// Only if it is about one repository: its name
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    /// Only if the owner says where to get it, such as email or slack
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub channel: Option<String>,
}

impl Action for SetRoutine {
    const NAME: &str = "routine_set";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let routine = self.resolve(cleared, &scene)?;
        let mut text = describe(&scene, "routine_set", &routine);
        if !self.tools.is_empty() {
            text = format!(
                "{text}\n{}",
                scene.phrases.say("routine_tools", &[("tools", &self.tools.join(", "))])
            );
        }
        if let Some(name) = &routine.repository {
            text = format!("{text}\n{}", scene.phrases.say("routine_repository", &[("name", name)]));
        }
        if let Some(channel) = &routine.channel {
            text = format!("{text}\n{}", scene.phrases.say("routine_channel", &[("channel", channel)]));
        }
        if scene.is_divided() {
            let reach = match cleared.app.audiences_of(&scene, &routine)?[..] {
                [Spheres::Work] => "routine_for_work",
                [Spheres::Personal] => "routine_for_personal",
                [_] => "routine_for_both",
                _ => "routine_for_each",
            };
            text = format!("{text}\n{}", scene.phrases.get(reach));
        }
        save(cleared, &scene, &routine, text)
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let routine = self.resolve(cleared, &scene)?;
        let about = routine.repository.as_ref().map(|name| format!(", about {name}")).unwrap_or_default();
        let sent = routine.channel.as_ref().map(|name| format!(", sent to {name}")).unwrap_or_default();
        let when = routine.timing.in_words(&scene.moment) + &about + &sent;
        self.channel = Some(routine.channel.unwrap_or_else(|| DEFAULT.to_owned()));
        self.repository = routine.repository;
        let tools = ["reading".to_owned()].iter().chain(&self.tools).cloned().collect::<Vec<_>>().join(", ");
        Ok(Proposal::local(format!(
            "Set the routine \"{}\" for {when}, with {tools}: {}",
            slug(&self.name),
            json!(self.prompt)
        )))
    }
}

impl SetRoutine {
    fn resolve(&self, cleared: &Cleared, scene: &Scene) -> Result<OwnRoutine> {
        check_length("a routine", &self.prompt)?;
        let name = slug(&self.name);
        if name.is_empty() || BuiltIn::named(&name).is_some() {
            return Err(Failure::rephrase(format_args!(
                "a routine of your own cannot be named \"{}\"",
                self.name
            ))
            .with_fix("Choose another name."));
        }
        if let Some(tool) = self.tools.iter().find(|tool| !ALLOWANCES.contains(&tool.as_str())) {
            return Err(Failure::rephrase(format_args!("a routine cannot be allowed \"{tool}\""))
                .with_fix(format_args!("It can always read, and be allowed {}.", ALLOWANCES.join(", "))));
        }
        let earlier = find_routine(scene, &name).ok();
        let channel = match &self.channel {
            Some(typed) => Switchboard::of(cleared.app, scene)?.find_or_default(typed)?,
            None => earlier.as_ref().and_then(|earlier| earlier.channel.clone()),
        };
        // Read anew, "every other Friday" would count from today.
        let unchanged = earlier.map(|earlier| earlier.timing).filter(|timing| {
            timing.repeat.as_ref().is_some_and(|repeat| repeat.to_string() == self.when.trim())
        });
        let repository = self.repository.as_deref().filter(|typed| !typed.trim().is_empty());
        let repository = repository.map(|typed| Repository::find(cleared, scene, Some(typed))).transpose()?;
        Ok(OwnRoutine {
            repository: repository.map(|repository| repository.connection),
            id: Id::of(&["routine", &name]),
            name: Some(name),
            channel,
            prompt: self.prompt.clone(),
            tools: self.tools.clone(),
            label: cleared.origin_of(scene, &self.prompt),
            timing: unchanged
                .map_or_else(|| ahead(&self.when, &cleared.asked_at(scene)).map(Into::into), Ok)?,
        })
    }
}

/// Look into something once, later, and tell the owner.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct FollowUp {
    /// In English, such as "Monday"
    pub when: String,
    /// What to find out, complete in itself, with names and ids
    pub prompt: String,
}

impl Action for FollowUp {
    const NAME: &str = "follow_up";
    const EFFECT: Effect = Effect::Note;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        check_length("a follow-up", &self.prompt)?;
        let when = ahead(&self.when, &cleared.asked_at(&scene))?;
        if when.repeat.is_some() {
            return Err(Failure::rephrase("a follow-up happens once").with_fix("Set a routine instead."));
        }
        let (id, label) = (cleared.id(), cleared.origin_of(&scene, &self.prompt));
        let routine = OwnRoutine {
            id,
            name: None,
            prompt: self.prompt,
            tools: Vec::new(),
            repository: None,
            channel: None,
            label,
            timing: when.into(),
        };
        save(cleared, &scene, &routine, describe(&scene, "follow_up_set", &routine))
    }
}

/// Remove a routine or a follow-up.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RemoveRoutine {
    /// Its name or id
    pub name: String,
}

impl Action for RemoveRoutine {
    const NAME: &str = "routine_remove";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let routine = find_routine(&scene, &self.name)?;
        cleared.names(routine.mention());
        scene.records.set_routine(routine.id, None)?;
        let (id, text) = (routine.id, scene.phrases.say("ended", &[("what", &routine.mention().line)]));
        Ok(cleared.confirm(id, text, Some(Inverse::Routine { id, earlier: Some(routine) })))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let mention = find_routine(&cleared.app.scene()?, &self.name)?.mention();
        let shown = format!("Remove the routine {}", json!(mention.line));
        cleared.names(mention);
        Ok(Proposal::local(shown))
    }
}

pub fn find_routine(scene: &Scene, typed: &str) -> Result<OwnRoutine> {
    let is_meant =
        |routine: &OwnRoutine| routine.name == Some(slug(typed)) || typed.parse() == Ok(routine.id);
    scene.records.routines()?.into_iter().find(is_meant).ok_or_else(|| {
        Failure::rephrase(format_args!("there is no routine \"{typed}\"")).with_fix(format_args!(
            "Built in are {}; `matins routines`, or /routines in a chat, lists your own.",
            BuiltIn::all().map(BuiltIn::name).collect::<Vec<_>>().join(", ")
        ))
    })
}

fn slug(name: &str) -> String {
    super::connections::tidy(&name.to_lowercase())
}

fn describe(scene: &Scene, phrase: &str, routine: &OwnRoutine) -> String {
    let (when, text) = (routine.timing.in_words(&scene.moment), one_line(&routine.prompt, 300));
    scene.phrases.say(
        phrase,
        &[("name", routine.name.as_deref().unwrap_or_default()), ("when", &when), ("text", &text)],
    )
}

fn save(cleared: &Cleared, scene: &Scene, routine: &OwnRoutine, text: String) -> Result<Confirmation> {
    let (id, mut alike) = (routine.id, scene.records.routines()?);
    alike.retain(|known| known.name.is_some() == routine.name.is_some());
    let earlier = alike.iter().find(|known| known.id == id).cloned();
    let most = if routine.name.is_some() { MOST_ROUTINES } else { MOST_FOLLOW_UPS };
    if earlier.is_none() && alike.len() >= most {
        return Err(Failure::rephrase(format_args!("there are {most} of them already, which is the limit")));
    }
    scene.records.set_routine(id, Some(routine))?;
    cleared.names(routine.mention());
    Ok(cleared.confirm(id, text, Some(Inverse::Routine { id, earlier })))
}
