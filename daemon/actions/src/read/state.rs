//! How Matins itself is doing.

use std::collections::BTreeMap;

use matins_attention::Problem;
use matins_config::Connected;
use matins_domain::{Connection, Mode, Progress, Purpose, Remedy, Result, Sphere, Spheres};
use matins_store::Spending;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, Effect};

#[derive(Debug, Serialize, JsonSchema)]
pub struct ConnectionState {
    pub name: String,
    pub kind: String,
    pub target: Option<String>,
    pub mode: Mode,
    /// Those that it can be given.
    pub modes: Vec<Mode>,
    /// The MCP server of a source that is delegated or native.
    pub via: Option<String>,
    /// The tool that feeds a delegated source.
    pub tool: Option<String>,
    pub local_only: bool,
    /// Of a source.
    pub sphere: Option<Sphere>,
    /// Of a channel.
    pub carries: Option<Spheres>,
    /// Anyone can read it, so it gets no content.
    pub public: bool,
    pub synced_at: Option<String>,
    /// How many entries a source holds.
    pub items: Option<u64>,
    pub progress: Option<Progress>,
    pub held_back: Option<String>,
    pub set_aside: Vec<String>,
    pub problem: Option<String>,
    pub fix: Option<String>,
    pub needs_sign_in: bool,
    /// The address that it signs in as, if it does so on a vendor's page.
    pub account: Option<String>,
    /// A source's last sync. For the rest only the daemon knows, and only since it started.
    pub worked_at: Option<String>,
}

impl ConnectionState {
    /// "delegated to list_events of google".
    pub fn mode_in_words(&self) -> String {
        match (&self.via, &self.tool) {
            (Some(server), Some(tool)) => format!("{} to {tool} of {server}", self.mode),
            (Some(server), None) => format!("{}, through {server}", self.mode),
            (None, _) => self.mode.to_string(),
        }
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Connections {
    /// Leaves out the count of items, which takes a while for a large mailbox.
    #[serde(default)]
    pub uncounted: bool,
}

impl Action for Connections {
    const NAME: &str = "connections";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<ConnectionState>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        let troubles = scene.records.troubles()?;
        let describe = |known @ Connected { connection, local_only, sphere, carries, .. }: &Connected| {
            let mode = connection.mode();
            let delegation = known.delegation().filter(|_| mode == Mode::Delegated);
            let delegated = |key| delegation?.setting(key).map(str::to_owned);
            let purpose =
                cleared.app.wiring.integration(&connection.kind).ok().map(|it| it.describe().purpose);
            let name = connection.name.clone();
            let source = scene.sources.iter().find(|source| source.name == name);
            // A channel's trouble in listening has the subject "NAME (incoming)".
            let failure =
                troubles.iter().find(|it| it.subject.split(" (").next() == Some(&name)).map(|it| &it.failure);
            let failure = failure.filter(|_| known.in_force().is_some());
            let worked_at =
                source.map_or_else(|| cleared.app.successes().get(&name).copied(), |it| it.synced_at);
            Ok(ConnectionState {
                kind: connection.kind.clone(),
                target: connection.setting("target").or(connection.setting("model")).map(str::to_owned),
                mode,
                modes: cleared.app.wiring.modes(connection),
                via: delegated(Connection::VIA).or(known.native_via.clone().filter(|_| mode == Mode::Native)),
                tool: delegated("target"),
                local_only: *local_only,
                sphere: purpose.is_some_and(Purpose::brings_text).then_some(*sphere),
                carries: (purpose == Some(Purpose::Channel)).then_some(*carries),
                public: scene.carriers.iter().any(|carrier| carrier.name == name && carrier.is_public),
                synced_at: source.and_then(|source| source.synced_at).map(|time| scene.moment.stamp(time)),
                items: source.filter(|_| !self.uncounted).map(|_| scene.index.count(&name)).transpose()?,
                progress: source.and_then(|source| source.progress),
                held_back: source.filter(|_| mode.syncs()).and_then(|source| source.held_back.clone()),
                set_aside: scene.index.set_aside(&name)?,
                problem: failure.map(|failure| failure.cause.clone()),
                fix: failure.and_then(|failure| failure.fix.clone()),
                needs_sign_in: failure.is_some_and(|failure| failure.remedy == Remedy::SignIn),
                account: connection.account(),
                worked_at: worked_at.map(|time| scene.moment.stamp(time)),
                name,
            })
        };
        scene.config.connections.iter().map(describe).collect()
    }
}

/// The names of the sources that were removed without their items.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct KeptSources {}

impl Action for KeptSources {
    const NAME: &str = "kept_sources";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<String>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let (scene, kept) = (cleared.app.scene()?, cleared.app.records.kept_sources()?);
        let names = scene.sources.iter().map(|source| source.name.clone());
        Ok(names.filter(|name| kept.contains(name) && scene.config.connection(name).is_err()).collect())
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Problems {}

impl Action for Problems {
    const NAME: &str = "problems";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Problem>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let problems = cleared.app.scene()?.problems()?;
        problems.iter().for_each(|problem| cleared.quotes(&problem.label));
        Ok(problems)
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Costs {
    pub daily_cap_usd: f64,
    pub monthly_cap_usd: Option<f64>,
    /// The daily cap of each process that has been given one.
    pub process_caps_usd: BTreeMap<String, f64>,
    pub today: Period,
    pub this_month: Period,
    pub last_30_days: Period,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Period {
    /// Without the calls whose price is unknown.
    pub usd: f64,
    pub calls: u64,
    pub by_process: Vec<Spending>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Cost {}

impl Action for Cost {
    const NAME: &str = "cost";
    const EFFECT: Effect = Effect::Read;
    type Output = Costs;

    fn run(self, cleared: &Cleared) -> Result<Costs> {
        let scene = cleared.app.scene()?;
        let since = |first_day| {
            scene.records.spending(scene.moment.day(first_day), scene.until()).map(|by_process| Period {
                usd: by_process.iter().filter_map(|spending| spending.usd).fold(0.0, |sum, usd| sum + usd),
                calls: by_process.iter().map(|spending| spending.calls).sum(),
                by_process,
            })
        };
        Ok(Costs {
            daily_cap_usd: scene.config.settings.daily_usd,
            monthly_cap_usd: scene.config.settings.monthly_usd,
            process_caps_usd: scene.config.settings.process_usd.clone(),
            today: since(0)?,
            this_month: since(1 - i16::from(scene.moment.today().day()))?,
            last_30_days: since(-29)?,
        })
    }
}
