//! Changes how a connection is reached, once the new way has been seen to work.

use std::collections::BTreeMap;

use matins_config::{Config, Connected, DELEGATE, Editor, MODE, NATIVE_VIA, Work};
use matins_domain::{
    Connection, DELEGATED, Dialog, Failure, Field, Mode, Purpose, Result, Secret, Setup, Spheres, Topic,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Confirmation;
use crate::gate::Cleared;
use crate::outward::wait_for;
use crate::{Action, App, Effect};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SetMode {
    pub name: String,
    pub mode: Mode,
    /// For `delegated`: the tool, if it is not the one that it had.
    #[serde(default)]
    pub tool: Option<String>,
    /// For `delegated`: options of `connect delegated`, of which an empty one is taken out. For `native`: `via`.
    #[serde(default)]
    pub options: BTreeMap<String, String>,
}

/// What a probe has found.
#[derive(Default)]
struct Probed {
    delegate: Option<Connection>,
    native_via: Option<String>,
    /// The delegate's server is. That is written down, since its items outlast the delegate.
    is_local_only: bool,
    remarks: Vec<String>,
}

impl Action for SetMode {
    const NAME: &str = "mode";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, before) = (cleared.app, cleared.app.config.current());
        let known = before.connection(&self.name)?;
        self.check_request(app, known)?;
        let (name, mode) = (&self.name, self.mode);
        let probed = wait_for(async || self.probe(app, &before, known).await).map_err(|failure| Failure {
            cause: format!("\"{name}\" stays {}: {failure}", known.connection.mode()),
            ..failure
        })?;
        // What another call lists is history too.
        if probed
            .delegate
            .as_ref()
            .is_some_and(|new| known.delegation().is_some_and(|old| old.settings != new.settings))
        {
            app.writer()?.lay_to_rest(name)?;
        }
        let after = self.save(app, &probed)?;
        app.rest_sources()?;
        for trouble in app.records.troubles()?.iter().filter(|it| it.subject.split(" (").next() == Some(name))
        {
            app.note_outcome(&trouble.subject, &Ok(()));
        }
        app.stirred.notify_one();
        // Like any change to a connection, it is not for a channel that carries only one sphere.
        cleared.quotes(&Spheres::Both.into());
        let verb = if known.connection.mode() == mode { "is" } else { "is now" };
        let text =
            [vec![format!("\"{name}\" {verb} {mode}.")], probed.remarks, self.consequences(app, &after)?];
        Ok(cleared.confirm(name, text.concat().join(" "), None))
    }
}

impl SetMode {
    fn check_request(&self, app: &App, known: &Connected) -> Result<()> {
        let (name, modes) = (&self.name, app.wiring.modes(&known.connection));
        if !modes.contains(&self.mode) {
            let modes: Vec<&str> = modes.iter().map(|mode| mode.name()).collect();
            let hint = match self.mode {
                Mode::Delegated => " `matins connect delegated` adds a source that a tool feeds.",
                _ => "",
            };
            return Err(Failure::rephrase(format_args!("\"{name}\" cannot be {}", self.mode))
                .with_fix(format_args!("Its modes are {}.{hint}", modes.join(", "))));
        }
        let options = app.wiring.integration(DELEGATED)?.describe().options;
        let applies = |option: &&str| match self.mode {
            Mode::Delegated => *option == "tool" || options.iter().any(|field| field.name == *option),
            mode => mode == Mode::Native && *option == Connection::VIA,
        };
        let mut given = self.options.keys().map(String::as_str).chain(self.tool.as_ref().map(|_| "tool"));
        match given.find(|option| !applies(option)) {
            Some(option) => Err(Failure::rephrase(format_args!("{} takes no --{option}", self.mode))),
            None => Ok(()),
        }
    }

    async fn probe(&self, app: &App, config: &Config, known: &Connected) -> Result<Probed> {
        match self.mode {
            Mode::Disabled => Ok(Probed::default()),
            Mode::Delegated => self.probe_tool(app, config, known).await,
            mode if mode == Mode::usual_for(&known.connection.kind) => {
                app.wiring.check(&Connection { chosen_mode: None, ..known.connection.clone() }).await?;
                Ok(Probed::default())
            }
            _ => self.probe_server(app, config, known).await,
        }
    }

    async fn probe_tool(&self, app: &App, config: &Config, known: &Connected) -> Result<Probed> {
        let integration = app.wiring.integration(DELEGATED)?;
        let earlier = known.delegation().map(|delegation| integration.retype(delegation));
        let earlier = earlier.filter(|setup| self.tool.as_ref().is_none_or(|tool| *tool == setup.target));
        let mut setup = match (earlier, &self.tool) {
            (Some(earlier), _) => earlier,
            (None, Some(tool)) => {
                Setup { target: tool.clone(), options: implied_by(app, &known.connection)? }
            }
            (None, None) => {
                let failure = Failure::rephrase("no tool is named").in_field(Field::TARGET);
                return Err(failure.with_fix("Name one that you have marked as read-only, with --tool."));
            }
        };
        setup.options.extend(self.options.clone());
        setup.options.retain(|_, value| !value.trim().is_empty());
        let mut listener = Listener { app, config, heard: Vec::new() };
        let delegate = integration.connect(&setup, &mut listener).await?;
        let server = config.connection(delegate.setting(Connection::VIA).unwrap_or_default())?;
        let leak =
            known.way_around(server).map(|it| format!("⚠ {it}. {}", it.fix.as_deref().unwrap_or_default()));
        let remarks = listener.heard.into_iter().chain(leak).collect();
        Ok(Probed {
            delegate: Some(delegate),
            is_local_only: server.local_only,
            remarks,
            ..Probed::default()
        })
    }

    async fn probe_server(&self, app: &App, config: &Config, known: &Connected) -> Result<Probed> {
        let given = self.options.get(Connection::VIA).map(|via| via.trim()).filter(|via| !via.is_empty());
        let earlier = || known.native_via.as_deref().or(known.delegation()?.setting(Connection::VIA));
        let name = given.or_else(earlier).ok_or_else(|| {
            Failure::rephrase("no MCP server is named")
                .with_fix("Name the one that reaches it, with --via.")
                .in_field(Connection::VIA)
        })?;
        let probe = async {
            app.wiring.chosen(config, Purpose::Tools, Some(name))?;
            let server = config.connection(name)?;
            known.way_around(server).map_or(Ok(()), Err)?;
            app.wiring.count_tools(&server.connection).await
        };
        let count = probe.await.map_err(|failure| failure.in_field(Connection::VIA))?;
        let remarks = vec![format!("In a chat, \"{name}\" reaches it; tools on offer: {count}.")];
        Ok(Probed { native_via: Some(name.to_owned()), remarks, ..Probed::default() })
    }

    /// Gives the settings as they are afterwards.
    fn save(&self, app: &App, probed: &Probed) -> Result<Config> {
        let _editing = app.editing();
        let mut editor = Editor::open(&app.home.config())?;
        // It may have been removed during the probe.
        let own = editor.preview().connection(&self.name)?.connection.clone();
        let key = |key: &str| format!("connections.{}.{key}", self.name);
        let mut settings = Map::new();
        match &probed.delegate {
            Some(delegate) if own.kind == DELEGATED => {
                let options = app.wiring.integration(DELEGATED)?.describe().options.iter();
                let dropped = options.filter(|option| !delegate.settings.contains_key(option.name));
                dropped.for_each(|option| editor.unset(&key(option.name)));
                settings.clone_from(&delegate.settings);
            }
            Some(delegate) => {
                editor.unset(&key(DELEGATE));
                settings.insert(DELEGATE.to_owned(), Value::Object(delegate.settings.clone()));
            }
            None => {}
        }
        settings.extend(probed.native_via.clone().map(|server| (NATIVE_VIA.to_owned(), server.into())));
        match self.mode == Mode::usual_for(&own.kind) {
            true => editor.unset(&key(MODE)),
            false => editor.set(&key(MODE), self.mode.name())?,
        }
        editor.connect(&Connection { settings, ..own }, probed.is_local_only)?;
        editor.save().map(|()| editor.preview())
    }

    /// What else stops when it is not served by its own integration.
    fn consequences(&self, app: &App, config: &Config) -> Result<Vec<String>> {
        let connection = &config.connection(&self.name)?.connection;
        if connection.is_on() {
            return Ok(Vec::new());
        }
        let purpose = app.wiring.integration(&connection.kind).map(|it| it.describe().purpose).ok();
        let is_last = purpose.is_some_and(|purpose| !app.wiring.has(config, purpose));
        let has_no_other = |process| {
            let route = config.settings.models.of(Work::Process(process));
            route.iter().all(|wanted| wanted.connection.as_ref() == Some(&self.name))
        };
        let own = match purpose {
            Some(Purpose::Source) if self.mode.syncs() => "Matins itself no longer reads or writes there.",
            Some(Purpose::Source) => "It is no longer synced or written to. Its items stay searchable.",
            Some(Purpose::Channel) if is_last => "No channel is left, so nothing will be sent.",
            Some(Purpose::Backend) if is_last => "No model is left.",
            Some(Purpose::Backend) if Work::processes().any(has_no_other) => {
                "Some routes name no other model."
            }
            Some(Purpose::Backend) => {
                "Only a local model, or one that a route names, serves in its place; see `matins models`."
            }
            _ => "Its settings are kept.",
        };
        let goes_through = |other: &&Connected| other.server() == Some(&self.name);
        let others = config.connections.iter().filter(goes_through);
        let stopped = others.map(|other| format!("\"{}\" needs it, and stops too.", other.connection.name));
        Ok([own.to_owned()].into_iter().chain(stopped).collect())
    }
}

/// The options that follow from what the connection is.
fn implied_by(app: &App, connection: &Connection) -> Result<BTreeMap<String, String>> {
    let shape = match app.wiring.integration(&connection.kind)?.describe().topic {
        Topic::Mail => Some("mail"),
        Topic::Calendar => Some("event"),
        _ => None,
    };
    let options = [("as", shape), ("address", connection.setting("address"))].into_iter();
    Ok(options.filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))).collect())
}

/// Hears what the probe has to say, and has no secret to give.
struct Listener<'a> {
    app: &'a App,
    config: &'a Config,
    heard: Vec<String>,
}

impl Dialog for Listener<'_> {
    fn offered_secret(&mut self) -> Option<Secret> {
        None
    }

    fn secret(&mut self, what: &str) -> Result<Secret> {
        Err(Failure::sign_in(format_args!("{what} is needed")))
    }

    fn tell(&mut self, sentence: &str) {
        self.heard.push(sentence.to_owned());
    }

    fn is_attended(&self) -> bool {
        false
    }

    fn connected(&mut self, kind: &str) -> Result<Vec<Connection>> {
        Ok(self.app.wiring.connected(self.config, kind))
    }
}
