//! `matins person`, `prep`, `raise`, `points` and `noted`.

use matins_actions::one_to_ones::{LookUpPerson, Noted, Points, Prep, Raise};
use matins_domain::Result;

use super::Shell;
use crate::cli::one_to_ones::OneToOneCommand;

pub async fn run(shell: &Shell, command: OneToOneCommand) -> Result<()> {
    match command {
        OneToOneCommand::Raise { who, text, about } => {
            return shell
                .change(Raise { who: Some(who), text: Some(text.join(" ")), id: about, ..Raise::default() })
                .await;
        }
        OneToOneCommand::Noted { who, text } => {
            return shell.change(Noted { who, text, question: None }).await;
        }
        OneToOneCommand::Person { who } => {
            let page =
                shell.reading_memory().await?.as_owner().perform(LookUpPerson { who: who.join(" ") })?;
            shell.output.show(&page, |page| page.text.clone());
        }
        OneToOneCommand::Prep { who } => {
            let prepared =
                shell.reading_memory().await?.as_owner().perform(Prep { who: Some(who.join(" ")) })?;
            shell.output.show(&prepared, |prepared| prepared.text.clone());
        }
        OneToOneCommand::Points { who } => {
            let points = shell.reading().await?.as_owner().perform(Points { who: Some(who.join(" ")) })?;
            shell.output.list(&points, "No point is saved.", |point| {
                format!("{}  {}: {}", point.id, point.name, point.text)
            });
        }
    }
    Ok(())
}
