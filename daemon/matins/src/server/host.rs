//! What the dashboard may ask of the dispatcher.

use std::sync::Arc;

use matins_actions::block_on;
use matins_actions::wiki::Inquiry;
use matins_dashboard::Host;
use matins_dispatch::Dispatcher;
use matins_domain::{File, Incoming, Message, Result};

use crate::service::Service;

pub struct DaemonHost(pub Arc<Dispatcher>);

impl Host for DaemonHost {
    fn say(&self, incoming: Incoming, files: Vec<File>) -> Result<()> {
        self.0.hear(Incoming { key: matins_net::token::random()?, ..incoming }, files)
    }

    fn run(&self, routine: &str) -> Result<Vec<Message>> {
        block_on(self.0.run(routine))?.map(|ran| ran.messages)
    }

    fn sync(&self, connection: &str) -> Result<()> {
        let reports = block_on(self.0.sync(Some(connection)))??;
        reports.into_iter().find_map(|report| report.failure).map_or(Ok(()), Err)
    }

    fn compile_wiki(&self, workspace: &str) -> Result<String> {
        block_on(self.0.compile_wiki(Some(workspace)))?.map(|compiled| compiled.to_string())
    }

    fn research(&self, workspace: &str, inquiry: Inquiry) -> Result<(String, String)> {
        let found = block_on(self.0.research(Some(workspace), inquiry))??;
        Ok((found.file, found.remark.unwrap_or_default()))
    }

    fn starts_at_login(&self) -> bool {
        Service::of(&self.0.app.home).is_ok_and(|service| service.is_installed())
    }

    fn set_start_at_login(&self, wanted: bool) -> Result<String> {
        let service = Service::of(&self.0.app.home)?;
        if wanted { service.install() } else { service.uninstall() }
    }
}
