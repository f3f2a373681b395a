//! `matins stale`.

use matins_actions::change::{CloseStale, Stale};
use matins_domain::Result;

use super::Shell;
use crate::cli::stale::StaleCommand;

pub async fn run(shell: &Shell, command: Option<StaleCommand>) -> Result<()> {
    if let Some(StaleCommand::Close { ids, except }) = command {
        return shell.change(CloseStale { ids: Some(ids).filter(|ids| !ids.is_empty()), except }).await;
    }
    let app = shell.reading().await?;
    let (stale, none) = (app.as_owner().perform(Stale {})?, app.scene()?.phrases.get("stale_none"));
    shell.output.list(&stale, none, |open| format!("{}  {}", open.id, open.line));
    Ok(())
}
