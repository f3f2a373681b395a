//! Brings the index in step with the modes in the settings, however those were changed.

use jiff::Timestamp;
use matins_domain::Result;
use matins_store::SourceSink;

use crate::App;

impl App {
    /// Where a connection's sync goes, in the mode that it has now.
    pub fn sink(&self, name: &str) -> Result<SourceSink> {
        let config = self.config.current();
        // Registering a source that has just been disconnected would bring it back.
        let connection = &config.connection(name)?.connection;
        if !connection.mode().syncs() {
            connection.check_on()?;
        }
        self.writer()?.take_up(name, connection.mode(), self.clock.now())?;
        self.writer()?.sink(name, self.clock.clone())
    }

    /// Notes which sources are not synced on purpose, so that none announces what it has missed.
    pub fn rest_sources(&self) -> Result<()> {
        let config = self.config.current();
        if config.connections.iter().all(|known| known.in_force().is_some()) {
            return Ok(());
        }
        let mut sources = self.index.sources()?;
        sources.retain(|source| !source.is_resting && config.is_switched_off(&source.name));
        sources.iter().try_for_each(|source| self.writer()?.lay_to_rest(&source.name))
    }

    /// A record that has changed is news again, whatever was made of it before.
    pub fn reopen_records(&self, connection: &str, changed_since: Timestamp) -> Result<()> {
        let changed = self.index.records_observed_since(connection, changed_since)?;
        changed.into_iter().try_for_each(|id| self.records.drop_verdict(id))
    }
}
