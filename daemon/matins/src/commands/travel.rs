//! `matins travel`, `matins back` and `matins alarms`.

use matins_actions::alarms::Alarms;
use matins_actions::change::{Back, Travel};
use matins_actions::read::Zone;
use matins_domain::{Failure, Result};

use super::Shell;
use crate::cli::travel::TravelCommand;

pub async fn run(shell: &Shell, command: TravelCommand) -> Result<()> {
    match command {
        TravelCommand::Travel { words, .. } if words.is_empty() => {
            shell.output.show(&shell.reading().await?.as_owner().perform(Zone {})?, |zone| zone.text.clone());
        }
        TravelCommand::Travel { words, until } => {
            let place = words.join(" ");
            let travel =
                until.map(|until| Travel { place: place.clone(), until }).or_else(|| Travel::said(&place));
            let unsaid = || {
                Failure::rephrase("a stay needs a last day")
                    .with_fix("Say it like `matins travel London until Friday`.")
            };
            shell.change(travel.ok_or_else(unsaid)?).await?;
        }
        TravelCommand::Back { at } => shell.change(Back { at }).await?,
        TravelCommand::Alarms => {
            shell.output.show(&shell.reading().await?.as_owner().perform(Alarms {})?, ToString::to_string);
        }
    }
    Ok(())
}
