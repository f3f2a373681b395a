use matins_config::{CARRIES, Config, Editor, Key, LOCAL_ONLY, MODE, Reach, SPHERE, Work, connection_key};
use matins_domain::{Failure, Purpose, Result, Spheres, Tier};
use matins_memory::Memory;
use matins_store::OwnRoutine;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::sphere::sphere_setting;
use super::{Confirmation, Inverse};
use crate::gate::{Cleared, Proposal};
use crate::{Action, App, Effect, Mandate, Wiring};

const EXPOSED: &str = " (it may quote a local-only source, and remote models will see it)";

/// Change how you behave from now on: quiet hours, days of the hourly check, time of the brief, tone,
/// language, or the model of a process.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Configure {
    /// One of the listed settings
    pub key: String,
    /// The whole new value, in the form of the listed one
    #[serde(deserialize_with = "as_typed")]
    pub value: String,
}

/// Models write a number or a list as JSON has them.
fn as_typed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match Value::deserialize(deserializer)? {
        Value::Array(entries) => Ok(entries.iter().map(bare).collect::<Vec<_>>().join(",")),
        Value::Null | Value::Object(_) => Err(serde::de::Error::custom("the value must be a text")),
        value => Ok(bare(&value)),
    }
}

pub fn is_for_owner_only(key: &str) -> bool {
    connection_key(key).is_some() || Key::named(key).is_ok_and(|key| key.reach == Reach::OwnerOnly)
}

impl Action for Configure {
    const NAME: &str = "configure";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        self.confirmed_as(cleared, None)
    }

    fn effect(&self, _: &Mandate) -> Effect {
        if is_for_owner_only(&self.key) { Effect::OwnerOnly } else { Self::EFFECT }
    }

    /// These two take any text, and start every model's sessions.
    fn exposes_local_text(&self, cleared: &Cleared) -> Result<bool> {
        Ok(["character", "language"].contains(&self.key.as_str())
            && !cleared.app.scene()?.may_leave(&cleared.origin()))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        self.edit(cleared.app)?;
        let caution = if self.exposes_local_text(cleared)? { EXPOSED } else { "" };
        Ok(Proposal::local(format!("Set {} to {}{caution}", self.key, json!(self.value))))
    }

    /// A refused value may be a password that was typed in the wrong place.
    fn audited(&self) -> Value {
        json!({ "key": self.key, "value": Key::named(&self.key).is_ok().then_some(&self.value) })
    }
}

impl Configure {
    /// Without `words`, the confirmation is the key and its new value.
    pub(super) fn confirmed_as(self, cleared: &Cleared, words: Option<String>) -> Result<Confirmation> {
        let _editing = cleared.app.editing();
        let (editor, before, after) = self.edit(cleared.app)?;
        let [old_folder, folder] = [&before, &after].map(|config| cleared.app.home.memory(&config.settings));
        if old_folder != folder && old_folder.is_dir() {
            Memory::new(old_folder).copy_to(&folder)?;
        }
        editor.save()?;
        let [earlier, set] = [&before, &after].map(|config| config.as_written(&self.key));
        let text = words.unwrap_or(format!("{} = {}", self.key, after.get(&self.key)?));
        if connection_key(&self.key).is_some() {
            // So that no channel that carries only one sphere can undo it.
            cleared.quotes(&Spheres::Both.into());
        }
        Ok(cleared.confirm(&self.key, text, Some(Inverse::Setting { key: self.key.clone(), earlier, set })))
    }

    /// The unsaved edit, and the configuration before and after it.
    fn edit(&self, app: &App) -> Result<(Editor, Config, Config)> {
        let mut editor = Editor::open(&app.home.config())?;
        let before = editor.preview();
        editor.set(&self.key, &self.value)?;
        let after = editor.preview();
        self.check_route(app, &after)?;
        self.check_references(&app.wiring, &before, &after).map(|()| (editor, before, after))
    }

    /// What the value's own form cannot show: that the connection exists and takes it.
    fn check_references(&self, wiring: &Wiring, before: &Config, after: &Config) -> Result<()> {
        if let Some((name, key)) = connection_key(&self.key) {
            let integration = wiring.integration(&before.connection(name)?.connection.kind)?;
            if key == MODE {
                return Err(Failure::rephrase("a change of mode is probed first")
                    .with_fix(format_args!("Run `matins mode {name} MODE`.")));
            }
            let keys = integration.describe().keys;
            let marks_sphere = [SPHERE, CARRIES].contains(&key)
                && sphere_setting(integration.describe().purpose, &self.value)?.0 == key;
            if key != LOCAL_ONLY && !marks_sphere && !keys.contains(&key) {
                let failure =
                    Failure::rephrase(format_args!("the connection \"{name}\" has no setting \"{key}\""));
                return Err(failure.with_fix(format_args!("It has {} and {LOCAL_ONLY}.", keys.join(", "))));
            }
            integration.open(&wiring.with_secret(&after.connection(name)?.connection)?)?;
        }
        if self.key == "channel" {
            wiring.chosen(after, Purpose::Channel, Some(&after.settings.channel))?;
        }
        Ok(())
    }

    /// A route can always be emptied, also when its routine is gone.
    fn check_route(&self, app: &App, after: &Config) -> Result<()> {
        let (routes, is_its_tier) =
            (&after.settings.models, |tier: &Tier| self.key == format!("tiers.{}", tier.name()));
        let route = match (Work::of_key(&self.key), Tier::ALL.into_iter().find(is_its_tier)) {
            (Some(work), _) if routes.has_own(work) => require_known(app, work).map(|()| routes.of(work))?,
            (_, Some(tier)) => routes.of_tier(tier),
            _ => return Ok(()),
        };
        app.wiring.check_route(after, &route)
    }
}

fn require_known(app: &App, work: Work) -> Result<()> {
    let is_named = |routine: &OwnRoutine| {
        routine.name.as_deref().is_some_and(|it| Work::Routine(it).key() == work.key())
    };
    let (noun, name) = match work {
        Work::Routine(name) if !app.records.routines()?.iter().any(is_named) => ("routine", name),
        Work::Skill(name) if app.skills().get(name).is_none() => ("skill", name),
        _ => return Ok(()),
    };
    Err(Failure::rephrase(format_args!("there is no {noun} \"{name}\""))
        .with_fix(format_args!("`matins {noun}s` lists them.")))
}
