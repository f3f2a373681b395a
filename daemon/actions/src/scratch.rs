//! A throwaway copy of a home, for a replay to change as it likes.

use std::fs;
use std::path::Path;

use matins_config::{Editor, Home};
use matins_domain::{Connection, Explain, Purpose, Result};

use crate::App;

/// Takes the messages of a home that has no channel.
const ONLY_CHANNEL: &str = "replay";

impl App {
    pub(crate) fn copy_home_to(&self, folder: &Path) -> Result<Home> {
        let home = Home::create(folder)?;
        fs::copy(self.home.config(), home.config()).or_fix("cannot copy config.toml")?;
        let mut editor = Editor::open(&home.config())?;
        editor.set("memory.folder", "")?;
        let mut kinds = self.wiring.integrations.iter().map(|integration| integration.describe());
        if !self.wiring.has(&self.config.current(), Purpose::Channel)
            && let Some(any) = kinds.find(|description| description.purpose == Purpose::Channel)
        {
            editor.connect(&Connection::new(ONLY_CHANNEL, any.kind, &serde_json::json!({}), None)?, false)?;
        }
        editor.save()?;
        self.copy_memory_to(&home.memory(&editor.preview().settings)).or_fix("cannot copy memory")?;
        Ok(home)
    }

    /// Without `today.md` and the inbox, which belong to the present, and without what cannot be read just now.
    fn copy_memory_to(&self, folder: &Path) -> std::io::Result<()> {
        let memory = self.memory();
        fs::create_dir(folder)?;
        for page in memory.pages().unwrap_or_default().into_iter().map(|listed| listed.page) {
            let is_of_today =
                memory.path(&page) == memory.today_path() || page.as_str().starts_with("inbox/");
            if let (false, Ok(Some(text))) = (is_of_today, memory.read(&page)) {
                let copy = folder.join(page.as_str());
                copy.parent().map(fs::create_dir_all).transpose()?;
                fs::write(copy, text)?;
            }
        }
        Ok(())
    }
}
