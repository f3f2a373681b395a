//! The webhook by which a vendor tells the daemon to look at a source now.

use matins_config::Editor;
use matins_domain::{Delivery, Failure, Result, Secret};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Confirmation;
use crate::gate::Cleared;
use crate::{Action, App, Effect};

const SHORTEST_SECRET: usize = 16;

/// Sets up `/hooks/NAME` for a connection, or without a secret ends it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SetHook {
    pub name: String,
    pub secret: Option<Secret>,
}

impl Action for SetHook {
    const NAME: &str = "hook";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, name) = (cleared.app, self.name);
        let integration = app.wiring.integration(&app.config.current().connection(&name)?.connection.kind)?;
        if !integration.describe().keys.contains(&Delivery::SETTING) {
            return Err(Failure::rephrase(format_args!("\"{name}\" is of a kind that takes no webhook")));
        }
        let _editing = app.editing();
        let mut editor = Editor::open(&app.home.config())?;
        let key = format!("connections.{name}.{}", Delivery::SETTING);
        let text = match &self.secret {
            Some(secret) if secret.expose().len() < SHORTEST_SECRET => {
                return Err(Failure::rephrase(format_args!(
                    "the secret needs {SHORTEST_SECRET} characters or more"
                )));
            }
            Some(secret) => {
                app.wiring.vault.set(&secret_name(&name), secret)?;
                editor.set(&key, "true")?;
                format!("A signed POST to /hooks/{name} now makes Matins sync \"{name}\".")
            }
            None => {
                app.wiring.vault.remove(&secret_name(&name))?;
                editor.unset(&key);
                format!("\"{name}\" has no webhook now.")
            }
        };
        editor.save()?;
        app.count_reconnection(&name);
        Ok(cleared.confirm(name, text, None))
    }

    fn audited(&self) -> Value {
        json!({ "name": self.name, "is_on": self.secret.is_some() })
    }
}

/// No connection can have this name.
pub(super) fn secret_name(connection: &str) -> String {
    format!("{connection} (hook)")
}

impl App {
    pub fn hook_secret(&self, connection: &str) -> Result<Option<Secret>> {
        self.wiring.vault.get(&secret_name(connection))
    }
}
