//! Asks a model for a book to read next.

use std::time::Duration;

use matins_actions::imports::Bookshelf;
use matins_attention::{Evidence, Scene};
use matins_domain::About;
use matins_domain::text::one_line;

use crate::Agent;
use crate::check::says_none;
use crate::process::READING;

const MOST_TITLES: usize = 150;
const MOST_LINES: usize = 60;
const LONGEST_LINE: usize = 300;
const LONGEST_SUGGESTION: usize = 600;

impl Agent {
    /// Vetted, on one line, and empty if it has none. `None` without a model, or if that fails.
    pub async fn suggest_book(
        &self,
        scene: &Scene<'_>,
        shelf: &Bookshelf,
        patience: Duration,
    ) -> Option<(String, About)> {
        let model = self.model(scene, &READING).ok()?;
        let mut dossier = model.dossier();
        let highlights: Vec<_> =
            shelf.latest_highlights().map(|line| (line.clone(), Bookshelf::label())).collect();
        for (heading, lines, most) in [
            ("Their taste", &shelf.profile, MOST_LINES),
            ("Latest highlights", &highlights, MOST_LINES),
            ("Read already", &shelf.titles, MOST_TITLES),
            ("Suggested already", &shelf.suggested, MOST_LINES),
        ] {
            dossier.heading(heading);
            for (line, label) in lines.iter().skip(lines.len().saturating_sub(most)) {
                dossier.passage(&one_line(&model.mask(line), LONGEST_LINE), label);
            }
        }
        let outcome = model.work(&dossier, None, patience, |_| false).await;
        let outcome =
            outcome.inspect_err(|failure| tracing::info!("no book is suggested: {failure}")).ok()?;
        let said = if says_none(&outcome.text) { "" } else { &outcome.text };
        Some((one_line(&Evidence::new(dossier.text, true).vet(said), LONGEST_SUGGESTION), outcome.tally.seen))
    }
}
