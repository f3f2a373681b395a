//! Files what was dropped into memory's inbox.

use matins_domain::Result;
use matins_memory::SETTLING;

use crate::Dispatcher;

/// So many get a model's look, and an undo each. The rest go to their plain places as one change.
const ONE_BY_ONE: usize = 12;
const MOST_AT_ONCE: usize = 1000;

impl Dispatcher {
    /// Waits a moment for files that were only just written, so that a drop of many is filed as one.
    pub async fn file_inbox(&self) {
        let _alone = self.filing.lock().await;
        if self.app.memory().is_inbox_settling() {
            tokio::time::sleep(SETTLING).await;
        }
        if let Err(failure) = self.file_waiting().await {
            tracing::warn!("cannot file the inbox: {failure}");
        }
    }

    async fn file_waiting(&self) -> Result<()> {
        let mut names = self.app.waiting_in_inbox()?;
        let Some(agent) = self.agent.as_ref().filter(|_| !names.is_empty()) else { return Ok(()) };
        names.truncate(MOST_AT_ONCE);
        let (first, rest) = names.split_at(names.len().min(ONE_BY_ONE));
        let judged = agent.places(&self.app.scene()?, first).await?;
        let changes = judged.into_iter().map(|file| vec![file]).chain([agent.plain_places(rest)]);
        // One file that cannot be moved must not hold up the others.
        changes
            .filter(|files| !files.is_empty())
            .map(|files| self.app.file_away(files))
            .fold(Ok(()), Result::and)
    }
}
