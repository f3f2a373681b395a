//! From a route in the settings to the models that can serve it, in order.

use matins_config::{Config, Wanted};
use matins_domain::{Backend, Failure, Port, Price, Purpose, Result, Tier};

use crate::Wiring;

/// A model that may serve. It is opened only when its turn comes, which may take a key from the keychain.
#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    pub connection: String,
    tier: Tier,
    model: Option<String>,
    /// The owner has not named it, so it serves only if the text stays on this machine.
    must_be_local: bool,
}

pub struct Served {
    pub connection: String,
    pub id: String,
    pub tier: Tier,
    pub is_remote: bool,
    pub price: Option<Price>,
    pub backend: Box<dyn Backend>,
}

impl Served {
    /// As a route names it.
    pub fn name(&self) -> String {
        format!("{}/{}", self.connection, self.id)
    }
}

impl Wiring {
    /// Where no connection is named, the first one serves, and local ones stand in for it.
    pub fn lineup(&self, config: &Config, route: Vec<Wanted>) -> Vec<Candidate> {
        let is_model =
            |kind| self.integration(kind).is_ok_and(|it| it.describe().purpose == Purpose::Backend);
        // Even while it is disabled, or that would send the owner's mail to a model meant for one task.
        let mut connections = config.connections.iter().map(|known| &known.connection);
        let first = connections.find(|it| is_model(&it.kind)).map(|it| &it.name);
        let mut lineup = Vec::new();
        for Wanted { tier, connection, model } in route {
            let others =
                self.serving(config, Purpose::Backend).map(|it| &it.name).filter(|it| Some(*it) != first);
            let connected = || first.into_iter().chain(others).cloned().collect();
            let chosen = connection.as_ref().or(first).cloned();
            let names = connection.map_or_else(connected, |name| vec![name]);
            lineup.extend(names.into_iter().map(|connection| {
                let is_chosen = chosen.as_ref() == Some(&connection);
                Candidate {
                    connection,
                    tier,
                    model: model.clone().filter(|_| is_chosen),
                    must_be_local: !is_chosen,
                }
            }));
        }
        lineup
    }

    /// `None` for one that the owner has not named, unless it turns out to be local.
    pub fn serve(&self, config: &Config, candidate: &Candidate) -> Result<Option<Served>> {
        let Candidate { connection, tier, model, must_be_local } = candidate.clone();
        let served = self.backend(config, &connection).map(|backend| {
            let id = model.unwrap_or_else(|| backend.model_for(tier));
            Served {
                is_remote: !backend.is_local(&id),
                price: backend.price(&id),
                connection,
                id,
                tier,
                backend,
            }
        });
        if must_be_local { Ok(served.ok().filter(|served| !served.is_remote)) } else { served.map(Some) }
    }

    pub(crate) fn backend(&self, config: &Config, name: &str) -> Result<Box<dyn Backend>> {
        match self.chosen(config, Purpose::Backend, Some(name))?.map(|it| self.open(it)).transpose()? {
            Some(Port::Backend(backend)) => Ok(backend),
            _ => Err(Failure::fix(format_args!("the connection \"{name}\" is not a model"))),
        }
    }

    /// That each connection on the route is there, and is a model.
    pub(crate) fn check_route(&self, config: &Config, route: &[Wanted]) -> Result<()> {
        let unknown = |failure: Failure| {
            let names: Vec<&str> =
                self.serving(config, Purpose::Backend).map(|it| it.name.as_str()).collect();
            match names.join(", ") {
                names if names.is_empty() => {
                    failure.with_fix("Name a tier (lite, medium, high), or run `matins connect model`.")
                }
                names => {
                    failure.with_fix(format_args!("Name a tier (lite, medium, high) or one of {names}."))
                }
            }
        };
        let check =
            |wanted: &Wanted| self.chosen(config, Purpose::Backend, wanted.connection.as_deref()).map(drop);
        route.iter().try_for_each(check).map_err(unknown)
    }
}
