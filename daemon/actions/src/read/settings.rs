//! The settings, the models that they choose, and the permissions that follow from them.

use matins_config::{Config, Control, DESCRIPTIONS, Description, KEYS, Key, Reach};
use matins_domain::{Failure, Purpose, Result, Tier, Transport};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{ACTIONS, Action, Effect, Registered, Wiring};

const LANGUAGES: [&str; 4] = ["English", "German", "French", "Spanish"];

/// The keys of the settings that can be changed in a chat.
pub fn spoken_settings() -> impl Iterator<Item = &'static str> {
    matins_config::KEYS.iter().map(|key| key.name).filter(|name| !crate::change::is_for_owner_only(name))
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Setting {
    pub key: &'static str,
    pub group: &'static str,
    pub label: &'static str,
    pub description: &'static str,
    pub control: Control,
    pub value: String,
    pub default: &'static str,
    /// Values to choose from, or to suggest.
    pub choices: Vec<String>,
    /// Why what `config.toml` has is not in force.
    pub flaw: Option<Failure>,
}

/// Every setting, in plain words.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Settings {}

impl Action for Settings {
    const NAME: &str = "settings";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Setting>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let config = cleared.app.config.current();
        let describe = |group, &Description { key, label, control, text }: &Description| {
            Ok(Setting {
                description: text,
                value: control.spell(&config.as_written(key).unwrap_or_default()),
                default: Key::named(key)?.default,
                choices: choices(&cleared.app.wiring, &config, control),
                flaw: config.flaws.iter().find(|flaw| flaw.at == key).map(|flaw| flaw.failure.clone()),
                key,
                group,
                label,
                control,
            })
        };
        DESCRIPTIONS.iter().flat_map(|(group, all)| all.iter().map(|one| describe(*group, one))).collect()
    }
}

fn choices(wiring: &Wiring, config: &Config, control: Control) -> Vec<String> {
    let serving =
        |purpose| -> Vec<String> { wiring.serving(config, purpose).map(|it| it.name.clone()).collect() };
    match control {
        Control::Channel => serving(Purpose::Channel),
        Control::Route => serving(Purpose::Backend),
        Control::Tier => {
            [Tier::ALL.map(|tier| tier.name().to_owned()).into(), serving(Purpose::Backend)].concat()
        }
        Control::Transport => Transport::ALL.map(|by| by.name().to_owned()).into(),
        Control::Language => LANGUAGES.map(str::to_owned).into(),
        Control::Zone => {
            let zones = jiff::tz::db().available().map(|name| name.to_string());
            let places = zones.filter(|name| name.contains('/') && !name.starts_with("Etc/"));
            ["system", "UTC"].map(str::to_owned).into_iter().chain(places).collect()
        }
        _ => Vec::new(),
    }
}

/// The names of actions, by what a model needs at most to have one run.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct InForce {
    pub free: Vec<&'static str>,
    pub on_your_word: Vec<&'static str>,
    pub with_approval: Vec<&'static str>,
    pub never: Vec<&'static str>,
    /// The keys that no model can change.
    pub locked_settings: Vec<&'static str>,
    pub sources: Vec<SourceReach>,
    pub private_hosts: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SourceReach {
    pub name: String,
    pub local_only: bool,
}

/// What a model may do, drawn from the registry and the settings.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Permissions {}

impl Action for Permissions {
    const NAME: &str = "permissions";
    const EFFECT: Effect = Effect::Read;
    type Output = InForce;

    fn run(self, cleared: &Cleared) -> Result<InForce> {
        let config = cleared.app.config.current();
        let reach = |name: &String| {
            Ok(SourceReach { local_only: config.connection(name)?.local_only, name: name.clone() })
        };
        let sources = [Purpose::Source, Purpose::Tools]
            .into_iter()
            .flat_map(|it| cleared.app.wiring.serving(&config, it));
        let sources = sources.map(|source| reach(&source.name));
        let locked = KEYS.iter().filter(|key| key.reach == Reach::OwnerOnly);
        let mut rules = InForce {
            locked_settings: locked.map(|key| key.name).collect(),
            sources: sources.collect::<Result<_>>()?,
            private_hosts: config.settings.allowed_hosts.clone(),
            ..InForce::default()
        };
        for Registered { name, effect, tool, .. } in ACTIONS {
            match (effect, tool) {
                // These only fill the owner's own pages.
                (Effect::Read, None) => {}
                // These come only with a task, whose start is listed.
                (Effect::InTask, _) => {}
                (Effect::OwnerOnly, _) | (_, None) => rules.never.push(name),
                (Effect::Read | Effect::Report | Effect::Note, _) => rules.free.push(name),
                (Effect::Standing, _) => rules.on_your_word.push(name),
                (Effect::Outward, _) => rules.with_approval.push(name),
            }
        }
        Ok(rules)
    }
}
