//! Marks a source as work or personal, and says what a channel may carry.

use matins_config::{CARRIES, SPHERE};
use matins_domain::{Failure, Purpose, Result, Sphere, Spheres};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Configure, Confirmation};
use crate::gate::Cleared;
use crate::{Action, Effect};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SetSphere {
    /// Of a source or a channel.
    pub name: String,
    /// `work` or `personal`; for a channel also `both`.
    pub sphere: String,
}

impl Action for SetSphere {
    const NAME: &str = "sphere";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, name) = (cleared.app, self.name.trim());
        let scene = app.scene()?;
        let purpose =
            app.wiring.integration(&scene.config.connection(name)?.connection.kind)?.describe().purpose;
        // Whoever has the use of one channel must not be able to let more into it.
        let is_from_a_chat = cleared.context.occasion.is_some();
        if app.spheres() != Spheres::Both
            || (is_from_a_chat && matches!(purpose, Purpose::Channel | Purpose::Hook))
        {
            return Err(Failure::fix("that cannot be changed from this chat")
                .with_fix("Use Connections in the dashboard, or `matins sphere`."));
        }
        let (key, value) = sphere_setting(purpose, &self.sphere)?;
        let setting = Configure { key: format!("connections.{name}.{key}"), value: value.to_owned() };
        setting.confirmed_as(cleared, Some(scene.phrases.say(&format!("{key}_{value}"), &[("name", name)])))
    }
}

/// The key and the value that say so in the section of a connection with this purpose.
pub(super) fn sphere_setting(purpose: Purpose, typed: &str) -> Result<(&'static str, &'static str)> {
    match purpose {
        Purpose::Source | Purpose::Tools => Ok((SPHERE, typed.parse::<Sphere>()?.name())),
        Purpose::Channel | Purpose::Hook => Ok((CARRIES, typed.parse::<Spheres>()?.name())),
        _ => Err(Failure::rephrase("only sources, MCP servers and channels are work or personal")),
    }
}
