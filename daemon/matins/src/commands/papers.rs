//! `matins trips` and `matins receipts`.

use matins_actions::papers::{ListedLeg, Receipts, Trips};
use matins_domain::Result;

use super::Shell;
use crate::cli::papers::PapersCommand;
use crate::output;

pub async fn run(shell: &Shell, command: PapersCommand) -> Result<()> {
    let app = shell.reading().await?;
    let phrases = app.scene()?.phrases;
    match command {
        PapersCommand::Trips { all } => shell.output.show(&app.as_owner().perform(Trips { all })?, |legs| {
            let trips = legs.chunk_by(|one, other| one.trip_number == other.trip_number).map(trip);
            let none = legs.is_empty().then(|| phrases.get("no_trips").to_owned());
            trips.chain(none).collect::<Vec<_>>().join("\n\n")
        }),
        PapersCommand::Receipts { words, from, to, csv, all: _ } => {
            let spending =
                app.as_owner().perform(Receipts { from, to, ..Receipts::of_words(&words.join(" ")) })?;
            if csv {
                output::print(spending.csv().trim_end_matches('\n'));
                return Ok(());
            }
            shell.output.show(&spending.receipts, |receipts| {
                let lines = receipts.iter().filter_map(|it| Some(format!("{}  {it}", it.sources.last()?)));
                let last = match receipts.is_empty() {
                    true => phrases.get("no_receipts").to_owned(),
                    false => phrases.say("receipts_total", &[("total", &spending.total())]),
                };
                lines.chain([last]).collect::<Vec<_>>().join("\n")
            });
        }
    }
    Ok(())
}

/// One leg by itself needs no heading.
fn trip(legs: &[ListedLeg]) -> String {
    let heading =
        legs.first().filter(|first| !first.title.starts_with(&first.trip)).map(|first| first.trip.clone());
    let lines = legs.iter().filter_map(|leg| Some(format!("{}  {}", leg.sources.last()?, leg.line)));
    heading.into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}
