//! A connection's secret, which is stored or kept by reference.

use matins_config::Config;
use matins_domain::{CLIENT_ID_KEY, Connection, Referred, Remedy, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, App, Effect};

/// Gives what the confirmation should say about it, if anything.
pub(super) fn keep(
    app: &App,
    config: &Config,
    connection: &Connection,
    given: Option<&Referred>,
) -> Result<String> {
    let (vault, name) = (&app.wiring.vault, &connection.name);
    let Some(secret) = &connection.secret else {
        let remark = given.map(|it| format!(" It needs no secret, so {} is not used.", it.reference));
        return vault.remove(name).map(|()| remark.unwrap_or_default());
    };
    if let Some(referred) = given.cloned().or_else(|| of_same_client(app, config, connection))
        && vault.refer(name, secret, &referred)?
    {
        return Ok(format!(" Its secret comes from {}.", referred.reference));
    }
    let remark = given.map(|it| {
        format!(" It has a secret of its own, which is stored; {} is not used again.", it.reference)
    });
    vault.set(name, secret).map(|()| remark.unwrap_or_default())
}

/// A sign-in takes over the client secret of an earlier one, and must not store what that does not.
fn of_same_client(app: &App, config: &Config, connection: &Connection) -> Option<Referred> {
    let client = connection.setting(CLIENT_ID_KEY)?;
    let all = config.connections.iter().map(|known| &known.connection);
    all.filter(|known| known.setting(CLIENT_ID_KEY) == Some(client))
        .find_map(|known| app.wiring.vault.referred(&known.name).ok()?)
}

impl App {
    /// After a refusal, has a secret that is kept by reference looked up anew, since the owner may
    /// have changed it. Says whether another try could therefore fare better.
    pub fn doubts_secret<T>(&self, name: &str, outcome: &Result<T>) -> bool {
        outcome.as_ref().is_err_and(|failure| failure.remedy == Remedy::SignIn) && {
            let config = self.config.current();
            let lender = config.connection(name).ok().and_then(|known| known.in_force()?.lender.as_deref());
            self.wiring.vault.doubt(lender.map_or(name, |lender| &lender.name))
        }
    }
}

/// Looks up anew a secret that is kept by reference, to show that this process can.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CheckSecret {
    pub name: String,
}

impl Action for CheckSecret {
    const NAME: &str = "check_secret";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = ();

    fn run(self, cleared: &Cleared) -> Result<()> {
        let vault = &cleared.app.wiring.vault;
        vault.doubt(&self.name);
        vault.referred(&self.name).map(drop)
    }
}
