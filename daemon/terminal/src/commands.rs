//! The commands that only the terminal has, and the completion of all.

use std::fs::File;
use std::io::Write;

use matins_actions::sides::{Conversations, ExportConversation, MAIN};
use matins_dispatch::Exec;
use matins_domain::{Explain, Failure, Result, Tier};

use crate::chat::Chat;

const OWN: [&str; 8] = [
    "/side",
    "/fork",
    "/conversations",
    "/switch ID|main",
    "/export [FILE]",
    "/model [NAME or TIER]",
    "/keys",
    "/quit",
];
const KEYS: &str = "\
Enter sends; while an answer is on its way, it steers.
Alt-Enter, Ctrl-J or \\ and Enter begin a new line.
Esc interrupts. Tab completes a command.
Up and Down go through what you have typed, and Ctrl-R searches it.
Ctrl-Y approves, Ctrl-N denies. Ctrl-O unfolds the steps.
Page Up and Page Down scroll. Ctrl-D leaves.";

/// The usages of the commands that begin with this, which has its slash.
pub fn beginning_with(typed: &str) -> Vec<&'static str> {
    let typed = typed.to_lowercase();
    matins_dispatch::commands().chain(OWN).filter(|usage| usage.starts_with(&typed)).collect()
}

impl Chat {
    /// `None` for whatever is not the terminal's own.
    pub(crate) fn obey(&mut self, text: &str) -> Option<Result<()>> {
        let (name, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        let given = Some(rest.trim().to_owned()).filter(|rest| !rest.is_empty());
        let said = match name.to_lowercase().as_str() {
            "/quit" | "/exit" => {
                self.is_over = true;
                return Some(Ok(()));
            }
            "/side" | "/fork" | "/switch" if self.is_busy() => {
                Err(Failure::wait("an answer is still on its way"))
            }
            "/side" => self.begin(None),
            "/fork" => self.begin(Some(self.session().to_owned())),
            "/switch" if given.is_some() => {
                self.switch_to(given).map(|()| format!("This is {}.", self.session()))
            }
            "/switch" | "/conversations" => self.conversations(),
            "/export" => self.export(given),
            "/model" => self.choose_model(given),
            "/keys" => Ok(format!("{KEYS}\n{}", OWN.join(" · "))),
            _ => return None,
        };
        Some(said.map(|text| self.transcript.note(text)))
    }

    fn begin(&mut self, from: Option<String>) -> Result<String> {
        self.switch_to(Some(self.line.begin_conversation(from)?))?;
        Ok(format!("This is the side conversation {}. /switch {MAIN} leads back.", self.session()))
    }

    fn conversations(&self) -> Result<String> {
        let sides = self.line.app().as_owner().perform(Conversations {})?;
        Ok([MAIN.to_owned()]
            .into_iter()
            .chain(sides.iter().take(20).map(ToString::to_string))
            .collect::<Vec<_>>()
            .join("\n"))
    }

    fn export(&self, file: Option<String>) -> Result<String> {
        let markdown = self
            .line
            .app()
            .as_owner()
            .perform(ExportConversation { session: self.manner.session.clone() })?;
        let file = file.unwrap_or_else(|| format!("matins-{}.md", self.session()));
        let in_home = file.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let written = File::create_new(in_home.unwrap_or_else(|| file.clone().into()));
        written
            .and_then(|mut new| new.write_all(markdown.as_bytes()))
            .or_fix(format_args!("cannot write {file}"))?;
        Ok(format!("Saved as {file}."))
    }

    fn choose_model(&mut self, name: Option<String>) -> Result<String> {
        let tier = Tier::ALL.into_iter().find(|tier| name.as_deref() == Some(tier.name()));
        let manner = Exec { tier, model: name.filter(|_| tier.is_none()), ..self.manner.clone() };
        self.spent.model = manner.model_meant(self.line.app())?;
        self.manner = manner;
        Ok(format!("This chat uses {}.", self.spent.model.as_deref().unwrap_or("no model")))
    }
}
