//! The owner's agent CLIs as models. Each run has a home of its own, none of the CLI's tools, and
//! Matins's over MCP. A call to one of those comes back as the model's reply, so the session loop,
//! the ledger and the gate treat a CLI as they do an API.

mod backend;
mod bridge;
mod connect;
mod connector;
mod probe;
mod program;
mod prompt;
mod refusal;
mod room;
mod run;
mod talk;
mod vendor;

use std::collections::BTreeMap;
use std::path::PathBuf;

use async_trait::async_trait;
use matins_domain::{Connection, Description, Dialog, Integration, Port, Price, Result, Setup, Suggestion};
use serde::{Deserialize, Serialize};

use self::backend::CliBackend;
pub use self::connector::ConnectorIntegration;
use crate::ModelIntegration;

#[derive(Serialize, Deserialize)]
struct Settings {
    target: String,
    #[serde(flatten)]
    place: program::Place,
    api_url: Option<String>,
    lite: String,
    medium: String,
    high: String,
    /// Whether its sign-in is billed by the token, and not as a subscription.
    #[serde(default)]
    metered: bool,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    prices: BTreeMap<String, Price>,
}

/// The kind `model`: an agent CLI if the target names one, and otherwise an API.
pub struct Models {
    /// Where the CLIs may keep their files.
    pub folder: fn() -> Result<PathBuf>,
}

impl Models {
    fn cli(&self, connection: &Connection) -> Result<Option<CliBackend>> {
        let vendor = connection.setting("target").and_then(vendor::named);
        vendor.map(|vendor| CliBackend::of(vendor, connection, (self.folder)()?)).transpose()
    }
}

#[async_trait(?Send)]
impl Integration for Models {
    fn describe(&self) -> &'static Description {
        ModelIntegration.describe()
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        match vendor::named(&request.target) {
            Some(vendor) => connect::connect(vendor, (self.folder)()?, request, dialog).await,
            None => {
                connect::point_to_namesake(&request.target, dialog);
                ModelIntegration.connect(request, dialog).await
            }
        }
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        match self.cli(connection)? {
            Some(backend) => connect::check(&backend.cli, &backend.settings.medium).await,
            None => ModelIntegration.check(connection).await,
        }
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        match self.cli(connection)? {
            Some(backend) => Ok(Port::Backend(Box::new(backend))),
            None => ModelIntegration.open(connection),
        }
    }

    async fn forget(&self, connection: &Connection) -> Result<()> {
        if connection.setting("target").and_then(vendor::named).is_some() {
            room::clear(&(self.folder)()?);
        }
        Ok(())
    }

    async fn suggest(&self) -> Vec<Suggestion> {
        let mut all = ModelIntegration.suggest().await;
        let place = all.iter().take_while(|found| found.group == Suggestion::FOUND).count();
        all.splice(place..place, connect::installed());
        all
    }
}
