//! Which models serve which work, and which others the connections have.

use std::fmt::{self, Display, Formatter};

use matins_attention::Scene;
use matins_config::{Wanted, Work};
use matins_domain::text::one_line;
use matins_domain::{Failure, ListedModel, Price, Purpose, Result, Tier};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::minute;
use crate::gate::Cleared;
use crate::outward::wait_for;
use crate::{Action, Effect, Served, Wiring};

#[derive(Debug, Serialize, JsonSchema)]
pub struct TierInEffect {
    /// The setting that holds this route: that of a tier, or of work that does not simply use one.
    pub key: String,
    pub tier: Tier,
    /// Those that the settings give to it.
    pub processes: Vec<String>,
    /// `None` if no model is connected, or none on the route can be opened.
    pub model: Option<ModelInEffect>,
    /// In the order in which they stand in.
    pub fallbacks: Vec<ModelInEffect>,
    pub problem: Option<Failure>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ModelInEffect {
    pub connection: String,
    pub id: String,
    pub is_local: bool,
    pub price: Option<Price>,
    /// It has failed, and is passed over until then.
    pub rests_until: Option<String>,
}

/// Which models serve each tier and each process with a route of its own.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Models {}

impl Action for Models {
    const NAME: &str = "models";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<TierInEffect>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let (scene, wiring) = (cleared.app.scene()?, &cleared.app.wiring);
        let routes = &scene.config.settings.models;
        let name = |work: Work| work.key().replacen("processes.", "", 1);
        let of_tiers = Tier::ALL.into_iter().map(|tier| {
            let processes = routes.work().filter(|work| routes.plain_tier(*work) == Some(tier)).map(name);
            in_effect(
                wiring,
                &scene,
                format!("tiers.{}", tier.name()),
                processes.collect(),
                routes.of_tier(tier),
            )
        });
        let own = routes.work().filter(|work| routes.plain_tier(*work).is_none());
        of_tiers
            .chain(own.map(|work| in_effect(wiring, &scene, work.key(), vec![name(work)], routes.of(work))))
            .collect()
    }
}

fn in_effect(
    wiring: &Wiring,
    scene: &Scene,
    key: String,
    processes: Vec<String>,
    route: Vec<Wanted>,
) -> Result<TierInEffect> {
    let tier = route.first().map(|wanted| wanted.tier).unwrap_or_default();
    let (mut models, mut problem) = (Vec::<ModelInEffect>::new(), None);
    for candidate in wiring.lineup(&scene.config, route) {
        let served = wiring.serve(&scene.config, &candidate).unwrap_or_else(|failure| {
            problem.get_or_insert(failure);
            None
        });
        let Some(Served { connection, id, is_remote, price, .. }) = served else { continue };
        let until = scene.records.rest_of(&connection, &id)?.map(|rest| rest.until);
        let rests_until =
            until.filter(|until| *until > scene.moment.now).map(|until| scene.moment.stamp(until));
        if models.iter().all(|known| known.connection != connection || known.id != id) {
            models.push(ModelInEffect { connection, id, is_local: !is_remote, price, rests_until });
        }
    }
    let mut models = models.into_iter();
    Ok(TierInEffect { key, tier, processes, model: models.next(), fallbacks: models.collect(), problem })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ModelList {
    pub connection: String,
    /// `None` if it keeps no list, or with a `problem`.
    pub models: Option<Vec<ListedModel>>,
    pub problem: Option<Failure>,
}

/// Asks the connections which models they have now. It spends no tokens.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ModelLists {
    /// Without it, all of them.
    pub connection: Option<String>,
}

impl Action for ModelLists {
    const NAME: &str = "model_lists";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<ModelList>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let (config, wiring) = (cleared.app.config.current(), &cleared.app.wiring);
        let only = self.connection.as_deref().filter(|name| !name.is_empty());
        wiring.chosen(&config, Purpose::Backend, only)?;
        let names = wiring.serving(&config, Purpose::Backend).map(|known| known.name.clone());
        let list = |connection: String| {
            let listed =
                wiring.backend(&config, &connection).and_then(|it| wait_for(async || it.models().await));
            ModelList {
                connection,
                problem: listed.as_ref().err().cloned(),
                models: listed.unwrap_or_default(),
            }
        };
        Ok(names.filter(|name| only.is_none_or(|only| only == name)).map(list).collect())
    }
}

/// For a million tokens.
pub fn price_in_words(price: Option<Price>) -> String {
    match price {
        Some(price) if price.input + price.output == 0.0 => "free".to_owned(),
        Some(price) => format!("${} in and ${} out", price.input, price.output),
        None => "price unknown".to_owned(),
    }
}

impl Display for ModelInEffect {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let terms = if self.is_local { "on this machine".to_owned() } else { price_in_words(self.price) };
        write!(formatter, "{}/{} ({terms})", self.connection, one_line(&self.id, 100))?;
        self.rests_until.iter().try_for_each(|until| write!(formatter, ", resting until {}", minute(until)))
    }
}

impl Display for TierInEffect {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.key)?;
        if self.key.starts_with("tiers.") && !self.processes.is_empty() {
            write!(formatter, ", for {}", self.processes.join(", "))?;
        }
        for (model, place) in self.model.iter().chain(&self.fallbacks).zip(1..) {
            write!(formatter, "\n  {place}. {model}")?;
        }
        self.problem.iter().try_for_each(|problem| write!(formatter, "\n  ⚠ {problem}"))
    }
}

impl Display for ModelList {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let connection = &self.connection;
        let models = match (&self.models, &self.problem) {
            (_, Some(problem)) => return write!(formatter, "⚠ {connection}: {problem}"),
            (None, None) => return write!(formatter, "{connection} keeps no list of its models."),
            (Some(models), None) => models,
        };
        write!(formatter, "{connection} has these now (prices for a million tokens):")?;
        models.iter().try_for_each(|ListedModel { id, price, price_from }| {
            write!(formatter, "\n  {:<32}  {}", one_line(id, 100), price_in_words(*price))?;
            price_from.iter().try_for_each(|origin| write!(formatter, " ({origin})"))
        })
    }
}
