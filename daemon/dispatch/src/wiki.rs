//! The wiki's work for a model, when no chat asks for it.

use matins_actions::Occasion;
use matins_actions::wiki::{Inquiry, Workspace};
use matins_agent::{Agent, Compiled, Researched};
use matins_domain::{Failure, Result};

use crate::Dispatcher;

impl Dispatcher {
    pub async fn compile_wiki(&self, name: Option<&str>) -> Result<Compiled> {
        let (agent, workspace, occasion) = self.on_wiki(name)?;
        agent.compile_wiki(workspace, &occasion).await.inspect(|_| self.app.rest())
    }

    pub async fn research(&self, name: Option<&str>, inquiry: Inquiry) -> Result<Researched> {
        let (agent, workspace, occasion) = self.on_wiki(name)?;
        agent.research(workspace, inquiry, &occasion).await.inspect(|_| self.app.rest())
    }

    fn on_wiki(&self, name: Option<&str>) -> Result<(&Agent, Workspace, Occasion)> {
        let agent = self.agent.as_ref().ok_or_else(|| Failure::fix("no model is connected"))?;
        let occasion = Occasion::new(format!("wiki {}", fastrand::u64(..)), self.app.clock.now());
        Ok((agent, self.app.wiki(&self.app.scene()?, name)?, occasion))
    }

    /// Compiles each wiki whose rebuild was approved, and tells the owner how it went. One that a crash
    /// cuts short is still due.
    pub async fn finish_rebuilds(&self) -> Result<()> {
        for name in self.app.rebuilds_due()? {
            let text = match self.compile_wiki(Some(&name)).await {
                Ok(compiled) => compiled.to_string(),
                Err(Failure { cause, fix, .. }) => {
                    format!("⚠ The rebuild of the wiki @{name} stopped: {cause}. {}", fix.unwrap_or_default())
                }
            };
            let workspace =
                self.app.wikis(&self.app.config.current()).into_iter().find(|known| known.name == name);
            let label = workspace.map(|known| known.label).unwrap_or_default();
            self.tell_outcome(&format!("rebuilt {name} {}", self.app.clock.now()), text, label)?;
            self.app.set_rebuild_due(&name, false)?;
        }
        Ok(())
    }
}
