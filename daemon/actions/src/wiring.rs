//! The integrations and the secret store, which only the binary knows by name.

use std::sync::Arc;

use matins_config::{Config, Connected};
use matins_domain::{
    CLIENT_ID_KEY, Connection, Explain, Extractor, Failure, Fetcher, Integration, Keeper, Mode, Port,
    Purpose, Result, Secret, Vault,
};

/// Waits for an integration, whose futures cannot change threads. Not for the thread of a runtime.
pub fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    let runtime = runtime()?;
    let outcome = runtime.block_on(work);
    // A name look-up that has timed out may still be blocking.
    runtime.shutdown_background();
    Ok(outcome)
}

/// Each lane of work has a thread and one of these.
pub fn runtime() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().or_wait("cannot start a runtime")
}

pub struct Wiring {
    pub integrations: &'static [&'static dyn Integration],
    pub fetcher: &'static dyn Fetcher,
    pub extractor: fn() -> Box<dyn Extractor>,
    /// The name and the text of each page.
    pub manual: &'static [(&'static str, &'static str)],
    pub vault: Arc<dyn Vault>,
    /// In a replay, opens what takes a connection's place.
    pub understudy: Option<Box<Understudy>>,
}

/// `None` leaves the connection to its integration.
type Understudy = dyn Fn(&Connection, Purpose) -> Option<Result<Port>> + Send + Sync;

impl Wiring {
    pub fn integration(&self, kind: &str) -> Result<&'static dyn Integration> {
        let known = self.integrations.iter().find(|integration| integration.describe().kind == kind);
        known.copied().ok_or_else(|| {
            Failure::fix(format_args!("there is no kind of connection \"{kind}\""))
                .with_fix("`matins connect --help` lists the kinds.")
        })
    }

    /// In the order of `config.toml`, and as their modes have it.
    pub fn serving<'a>(
        &'a self,
        config: &'a Config,
        purpose: Purpose,
    ) -> impl Iterator<Item = &'a Connection> {
        let serves = move |connection: &&Connection| {
            self.integration(&connection.kind)
                .is_ok_and(|integration| integration.describe().purpose == purpose)
        };
        config.connections.iter().filter_map(Connected::in_force).filter(serves)
    }

    /// The connection of that name, or with none the first that serves the purpose.
    pub fn chosen<'a>(
        &'a self,
        config: &'a Config,
        purpose: Purpose,
        name: Option<&str>,
    ) -> Result<Option<&'a Connection>> {
        let Some(name) = name.filter(|name| !name.is_empty()) else {
            return Ok(self.serving(config, purpose).next());
        };
        let known = config.connection(name)?;
        if known.in_force().is_none() {
            known.connection.check_on()?;
        }
        let noun = match purpose {
            Purpose::Source => "source",
            Purpose::Backend => "model",
            Purpose::Channel => "channel",
            Purpose::Search => "search provider",
            Purpose::Routes => "route service",
            Purpose::Speech => "speech model",
            Purpose::Embeddings => "embedding model",
            Purpose::Tools => "tool server",
            Purpose::Hook => "hook",
        };
        let named = self.serving(config, purpose).find(|connection| connection.name == name);
        named.map(Some).ok_or_else(|| Failure::fix(format_args!("the connection \"{name}\" is not a {noun}")))
    }

    pub fn has(&self, config: &Config, purpose: Purpose) -> bool {
        self.serving(config, purpose).next().is_some()
    }

    /// All that is amiss in `config.toml`, down to unknown keys.
    pub fn warnings(&self, config: &Config) -> Vec<Failure> {
        let mut warnings: Vec<Failure> = config.flaws.iter().map(|flaw| flaw.failure.clone()).collect();
        warnings.extend(self.unusable(config));
        for Connection { name, kind, settings, .. } in with_delegates(config) {
            let Ok(integration) = self.integration(kind) else { continue };
            let unknown = settings.keys().filter(|key| !integration.describe().keys.contains(&key.as_str()));
            warnings
                .extend(unknown.map(|key| {
                    in_section(name, Failure::fix(format_args!("there is no setting \"{key}\"")))
                }));
        }
        let served = config.connections.iter().filter(|known| known.connection.mode() != Mode::Direct);
        warnings
            .extend(served.filter_map(|known| known.way_around(config.connection(known.server()?).ok()?)));
        warnings
    }

    /// Why each connection with an unknown kind, or a mode that does not suit it, is left out.
    pub fn unusable(&self, config: &Config) -> Vec<Failure> {
        let flaw = |connection: &Connection| {
            let mode = connection.mode();
            let unsuited = || Failure::fix(format_args!("it cannot be {mode}, and is not used"));
            let unknown = self.integration(&connection.kind).err();
            let failure = unknown.or_else(|| (!self.modes(connection).contains(&mode)).then(unsuited))?;
            Some(in_section(&connection.name, failure))
        };
        with_delegates(config).filter(|it| it.mode() != Mode::Disabled).filter_map(flaw).collect()
    }

    pub fn with_secret(&self, connection: &Connection) -> Result<Connection> {
        let (secret, keeper) = (self.vault.get(&connection.name)?, Keeper(Some(self.vault.clone())));
        let lender = connection.lender.as_deref().map(|lender| self.with_secret(lender)).transpose()?;
        Ok(Connection { secret, keeper, lender: lender.map(Box::new), ..connection.clone() })
    }

    /// For [`matins_domain::Dialog::connected`]. One whose secret is locked comes without it.
    pub fn connected(&self, config: &Config, kind: &str) -> Vec<Connection> {
        let all = config.connections.iter().map(|known| &known.connection);
        let with_secret = |it: &Connection| self.with_secret(it).unwrap_or_else(|_| it.clone());
        all.filter(|connection| connection.kind == kind).map(with_secret).collect()
    }

    /// For [`matins_domain::Dialog::earlier_sign_ins`]. One that cannot be read is left out.
    pub fn sign_ins(&self, config: &Config, client_id: &str) -> Vec<Secret> {
        let all = config.connections.iter().map(|known| &known.connection);
        let with_client = all.filter(|connection| connection.setting(CLIENT_ID_KEY) == Some(client_id));
        with_client.filter_map(|connection| self.vault.get(&connection.name).ok()?).collect()
    }

    /// Those that it can be given.
    pub fn modes(&self, connection: &Connection) -> Vec<Mode> {
        let usual = Mode::usual_for(&connection.kind);
        let is_source =
            self.integration(&connection.kind).is_ok_and(|it| it.describe().purpose == Purpose::Source);
        let fits =
            |mode: &Mode| *mode == usual || *mode == Mode::Disabled || (is_source && *mode != Mode::Direct);
        Mode::ALL.into_iter().filter(fits).collect()
    }

    /// The live check of its own integration.
    pub async fn check(&self, connection: &Connection) -> Result<()> {
        connection.check_on()?;
        self.integration(&connection.kind)?.check(&self.with_secret(connection)?).await
    }

    /// The live check that suits its mode. Says how it stands.
    pub async fn examine(&self, config: &Config, known: &Connected) -> Result<String> {
        let mode = known.connection.mode();
        match (known.in_force(), &known.native_via) {
            (Some(connection), _) => self.check(connection).await?,
            (None, Some(server)) if mode == Mode::Native => {
                self.count_tools(&config.connection(server)?.connection).await?;
            }
            (None, _) => return Ok(format!("is {mode}, and was not checked")),
        }
        Ok(if known.connection.is_on() { "works".to_owned() } else { format!("is {mode}, and works") })
    }

    /// Fails if the server has none.
    pub(crate) async fn count_tools(&self, server: &Connection) -> Result<usize> {
        let count = match self.open(server)? {
            Port::Tools(server) => server.tools().await?.len(),
            _ => 0,
        };
        (count > 0)
            .then_some(count)
            .ok_or_else(|| Failure::fix(format_args!("\"{}\" has no tools", server.name)))
    }

    pub fn open(&self, connection: &Connection) -> Result<Port> {
        connection.check_on()?;
        let integration = self.integration(&connection.kind)?;
        let double =
            self.understudy.as_ref().and_then(|open| open(connection, integration.describe().purpose));
        double.unwrap_or_else(|| integration.open(&self.with_secret(connection)?))
    }
}

fn with_delegates(config: &Config) -> impl Iterator<Item = &Connection> {
    config.connections.iter().flat_map(|known| [&known.connection].into_iter().chain(&known.delegate))
}

fn in_section(name: &str, failure: Failure) -> Failure {
    Failure { cause: format!("config.toml: [connections.{name}]: {failure}"), ..failure }
}
