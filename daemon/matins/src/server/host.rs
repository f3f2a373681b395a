//! What the dashboard may ask of the dispatcher.

use std::sync::Arc;

use matins_dashboard::Host;
use matins_dispatch::{Dispatcher, runtime};
use matins_domain::{Incoming, Message, Result};

pub struct DaemonHost(pub Arc<Dispatcher>);

impl Host for DaemonHost {
    fn say(&self, incoming: Incoming) -> Result<()> {
        self.0.hear(Incoming { key: crate::token::random()?, ..incoming })
    }

    fn run(&self, routine: &str) -> Result<Vec<Message>> {
        runtime()?.block_on(self.0.run(routine)).map(|ran| ran.messages)
    }

    fn sync(&self, connection: &str) -> Result<()> {
        let reports = runtime()?.block_on(self.0.sync(Some(connection)))?;
        reports.into_iter().find_map(|report| report.failure).map_or(Ok(()), Err)
    }
}
