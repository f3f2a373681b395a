//! Saves, tests and removes connections. Before saving comes a live check, in the process that the owner talks to.

use matins_config::{Config, Editor};
use matins_domain::{Connection, DELEGATED, Failure, Purpose, Referred, Remedy, Result, TOOL_SERVER};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Confirmation;
use super::sphere::sphere_setting;
use crate::foreign::McpCall;
use crate::gate::Cleared;
use crate::{Action, App, Effect, block_on};

const LONGEST_NAME: usize = 40;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Connect {
    pub connection: Connection,
    /// The owner's choice, in place of the connection's suggestion.
    pub name: Option<String>,
    pub local_only: bool,
    /// A source's sphere, or what a channel carries. Without it, that stays as it was.
    #[serde(default)]
    pub sphere: Option<String>,
    /// Where the secret came from, if only that is to be kept.
    #[serde(default)]
    pub secret_from: Option<Referred>,
}

impl Action for Connect {
    const NAME: &str = "connect";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let app = cleared.app;
        let editing = app.editing();
        let mut editor = Editor::open(&app.home.config())?;
        let config = editor.preview();
        let kind = self.connection.kind.clone();
        let joined = self.joined(app, &config)?;
        let keeps_secret = joined.is_some() && self.connection.secret.is_none();
        let connection = match joined {
            Some(joined) => joined,
            None => {
                let name = self.choose_name(app, &config).map_err(|failure| failure.in_field("name"))?;
                Connection { name, ..self.connection }
            }
        };
        let name = connection.name.clone();
        let integration = app.wiring.integration(&connection.kind)?;
        integration.open(&connection)?;

        // What is left of an earlier sign-in, such as its issuer or lender, would be taken for part of this one.
        let can_borrow = integration.describe().keys.contains(&Connection::VIA);
        let is_server = connection.kind == TOOL_SERVER;
        let is_model = integration.describe().purpose == Purpose::Backend;
        if can_borrow
            || is_server
            || is_model
            || config.connection(&name).is_ok_and(|known| known.connection.account().is_some())
        {
            let keys = integration.describe().options.iter().map(|option| option.name.replace('-', "_"));
            for key in keys.filter(|key| !connection.settings.contains_key(key)) {
                editor.unset(&format!("connections.{name}.{key}"));
            }
        }
        let server = connection.setting(Connection::VIA).filter(|_| kind == DELEGATED);
        let server = server.and_then(|server| config.connection(server).ok());
        editor.connect(&connection, self.local_only || server.is_some_and(|it| it.local_only))?;
        let mut marked = String::new();
        let inherited = server.filter(|_| config.connection(&name).is_err()).map(|it| it.sphere.name());
        if let Some(typed) = self.sphere.as_deref().or(inherited) {
            let (key, value) = sphere_setting(integration.describe().purpose, typed)?;
            editor.set(&format!("connections.{name}.{key}"), value)?;
            marked = format!(" {}", app.scene()?.phrases.say(&format!("{key}_{value}"), &[("name", &name)]));
        }
        if !keeps_secret {
            marked += &super::secret::keep(app, &config, &connection, self.secret_from.as_ref())?;
        }
        if let Some(known) = config.connection(&name).ok().filter(|known| !known.connection.is_on()) {
            marked += &format!(" It stays {} until `matins mode` changes that.", known.connection.mode());
        }
        editor.save()?;
        app.count_reconnection(&name);
        app.records.set_kept(&name, false)?;
        app.forget_tools(&name)?;
        app.records.forget_rests(&name)?;
        drop(editing);
        app.note_outcome(&name, &Ok(()));
        app.note_outcome(&format!("{name}{}", matins_store::Trouble::INCOMING), &Ok(()));
        if let Some(replaced) =
            config.connection(&name).ok().filter(|it| it.connection.settings != connection.settings)
        {
            forget(app, &replaced.connection)?;
        }
        let verb = if config.connection(&name).is_ok() { "Reconnected" } else { "Connected" };
        Ok(cleared.confirm(&name, format!("{verb} {kind} as \"{name}\".{marked}"), None))
    }

    fn audited(&self) -> Value {
        json!({ "kind": self.connection.kind, "settings": self.connection.settings, "name": self.name })
    }
}

impl Connect {
    /// The known connection that this is a further part of, unless the owner has chosen another name.
    fn joined(&self, app: &App, config: &Config) -> Result<Option<Connection>> {
        let (new, integration) = (&self.connection, app.wiring.integration(&self.connection.kind)?);
        let known = config.connections.iter().map(|known| known.connection.clone());
        let known: Vec<_> =
            known.filter(|it| self.name.as_ref().is_none_or(|name| *name == it.name)).collect();
        let with_secret = |joined: Connection| match joined.secret {
            Some(_) => Ok(joined),
            None => app.wiring.with_secret(&joined),
        };
        crate::outward::wait_for(async || Ok(integration.join(new, &known).await))?
            .map(with_secret)
            .transpose()
    }

    fn choose_name(&self, app: &App, config: &Config) -> Result<String> {
        if let Some(name) = &self.name {
            let is_elsewhere =
                config.connection(name).is_ok_and(|known| !self.has_target_of(&known.connection));
            return match () {
                () if name.is_empty() || tidy(name) != *name => {
                    Err(Failure::rephrase(format_args!("\"{name}\" cannot be a connection's name"))
                        .with_fix(format_args!("Use up to {LONGEST_NAME} letters, digits, - and _.")))
                }
                () if is_elsewhere => Err(Failure::fix(format_args!(
                    "another connection is named \"{name}\""
                ))
                .with_fix(format_args!("Choose another name, or run `matins disconnect {name}` first."))),
                () => Ok(name.clone()),
            };
        }
        for known in config.connections.iter().map(|known| &known.connection) {
            if self.has_target_of(known) && self.renews(app, known)? {
                return Ok(known.name.clone());
            }
        }
        let stem = Some(tidy(&self.connection.name.to_lowercase())).filter(|name| !name.is_empty());
        let stem = stem.unwrap_or_else(|| self.connection.kind.clone());
        let stored = app.index.sources()?;
        let is_free = |name: &String| {
            let is_broken = config.broken_connection(name).is_some();
            config.connection(name).is_err() && !is_broken && stored.iter().all(|source| source.name != *name)
        };
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        Ok(std::iter::once(stem.clone()).chain(numbered).find(is_free).unwrap_or(stem))
    }

    fn has_target_of(&self, known: &Connection) -> bool {
        known.kind == self.connection.kind && known.setting("target") == self.connection.setting("target")
    }

    /// Two feeds on one host have the same target, and differ only in their secret addresses.
    fn renews(&self, app: &App, known: &Connection) -> Result<bool> {
        // An account's other calendars, in another role, are a second connection.
        if ["role", "calendars"].iter().all(|key| known.setting(key) != self.connection.setting(key)) {
            return Ok(false);
        }
        let is_server = known.kind == TOOL_SERVER;
        // So is one command with another environment, or for another account. Its @ is a package's.
        if is_server && ["env", "folder"].iter().any(|key| known.setting(key) != self.connection.setting(key))
        {
            return Ok(false);
        }
        // So is another call to the same tool.
        let differs = |key: &&str| known.setting(key) != self.connection.setting(key);
        if known.kind == DELEGATED && [Connection::VIA, "arguments"].iter().any(differs) {
            return Ok(false);
        }
        // A reference that leads nowhere just now must not keep another connection from being made.
        let vault = &app.wiring.vault;
        let is_readable = || vault.referred(&known.name).is_ok();
        let is_locked_out = |trouble: &matins_store::Trouble| {
            trouble.subject == known.name && trouble.failure.remedy == Remedy::SignIn
        };
        Ok(known.setting("target").is_some_and(|target| target.contains('@') && !is_server)
            || app.records.troubles()?.iter().any(is_locked_out)
            || (is_readable() && vault.get(&known.name)? == self.connection.secret))
    }
}

fn forget(app: &App, connection: &Connection) -> Result<()> {
    let Ok(integration) = app.wiring.integration(&connection.kind) else { return Ok(()) };
    crate::outward::wait_for(async || integration.forget(connection).await)
}

pub(crate) fn tidy(name: &str) -> String {
    let words: Vec<&str> =
        name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    words.join("-").chars().take(LONGEST_NAME).collect()
}

/// Checks a connection live, as `doctor` does. It sends no message and syncs nothing.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CheckConnection {
    pub name: String,
}

impl Action for CheckConnection {
    const NAME: &str = "check_connection";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, name) = (cleared.app, self.name);
        let config = app.config.current();
        let outcome = block_on(app.wiring.examine(&config, config.connection(&name)?))?;
        app.doubts_secret(&name, &outcome);
        let state = outcome?;
        app.successes().insert(name.clone(), app.clock.now());
        // Nothing else would try it before its next use.
        if config.connection(&name)?.connection.serves_tools() {
            app.note_outcome(&name, &Ok(()));
        }
        Ok(cleared.confirm(&name, format!("\"{name}\" {state}."), None))
    }
}

/// Removes a connection, its secret, and Matins's copy of its items.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Disconnect {
    pub name: String,
    /// Its items stay searchable, and count as local-only.
    #[serde(default)]
    pub keep_data: bool,
}

impl Action for Disconnect {
    const NAME: &str = "disconnect";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, name) = (cleared.app, self.name);
        let keeps = self.keep_data && app.index.sources()?.iter().any(|source| source.name == name);
        if keeps {
            // First, or the source would be a problem for a moment, and be announced as one.
            app.records.set_kept(&name, true)?;
        }
        let config = app.config.current();
        let was_configured = {
            let _editing = app.editing();
            let mut editor = Editor::open(&app.home.config())?;
            let was_configured = editor.disconnect(&name);
            editor.save()?;
            was_configured
        };
        app.stirred.notify_one();
        if !keeps && !app.writer()?.forget(&name)? && !was_configured {
            app.config.current().connection(&name)?;
        }
        app.records.set_kept(&name, keeps)?;
        app.forget_tools(&name)?;
        revoke_grants_for(app, &name)?;
        app.wiring.vault.remove(&name)?;
        app.wiring.vault.remove(&super::hook::secret_name(&name))?;
        app.note_outcome(&name, &Ok(()));
        config.connection(&name).map_or(Ok(()), |known| forget(app, &known.connection))?;
        let kept = if keeps { " Its items stay searchable." } else { "" };
        Ok(cleared.confirm(&name, format!("Disconnected \"{name}\".{kept}"), None))
    }
}

/// They go by the server's name, which another may take.
fn revoke_grants_for(app: &App, server: &str) -> Result<()> {
    let mut grants = app.records.grants(app.clock.now())?;
    grants.retain(|it| it.tool == McpCall::NAME && it.destination.split('/').next() == Some(server));
    grants.iter().try_for_each(|grant| app.records.set_grant(grant.id, None))
}
