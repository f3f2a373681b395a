//! Chooses a folder for each file that was dropped into the inbox.

use std::time::Duration;

use matins_actions::change::Filing;
use matins_attention::Scene;
use matins_domain::text::{head, one_line, words_of};
use matins_domain::{Label, Result};

use crate::Agent;
use crate::process::FILING;

/// All that a model can choose from. A stranger's text may steer it, so none of these has authority.
const FOLDERS: [&str; 3] = ["projects", "clippings", FOR_TEXT];
const FOR_TEXT: &str = "notes";
const FOR_THE_REST: &str = "files";
const EXCERPT_LENGTH: usize = 300;
/// So much is masked before the excerpt is cut, since half a secret is no longer known for one.
const MASKED_BYTES: usize = 20 * EXCERPT_LENGTH;
const PATIENCE: Duration = Duration::from_secs(40);

impl Agent {
    /// The place that each gets with no model.
    pub fn plain_places(&self, names: &[String]) -> Vec<Filing> {
        let place = |name: &String| {
            let is_text = self.app.memory().dropped_text(name).is_ok_and(|text| text.is_some());
            Filing { name: name.clone(), folder: if is_text { FOR_TEXT } else { FOR_THE_REST }.to_owned() }
        };
        names.iter().map(place).collect()
    }

    /// One call for all of them. Whatever a model does not place gets its plain place.
    pub async fn places(&self, scene: &Scene<'_>, names: &[String]) -> Result<Vec<Filing>> {
        let mut places = self.plain_places(names);
        let Ok(model) = self.model(scene, &FILING) else { return Ok(places) };
        let (mut dossier, mut shown) = (model.dossier(), Vec::new());
        dossier.heading("Files");
        for place in &mut places {
            let Ok(Some(text)) = self.app.memory().dropped_text(&place.name) else { continue };
            let start = head(&text, MASKED_BYTES);
            // It may hold lines from the journal.
            let label = self.app.labels_of(start.lines())?.iter().chain([&Label::OUTSIDE]).collect();
            let (name, excerpt) = (one_line(&place.name, 80), one_line(&model.mask(start), EXCERPT_LENGTH));
            if dossier.passage(&format!("{} {name}\n  > {excerpt}", shown.len() + 1), &label) {
                shown.push(place);
            }
        }
        if shown.is_empty() {
            return Ok(places);
        }
        match model.work(&dossier, None, PATIENCE, |_| true).await {
            Ok(outcome) => {
                for (place, folder) in outcome.text.lines().filter_map(choice) {
                    shown.get_mut(place).into_iter().for_each(|file| folder.clone_into(&mut file.folder));
                }
            }
            Err(failure) => tracing::info!("filing goes on without a model: {failure}"),
        }
        Ok(places)
    }
}

/// The file's place in the list, and its folder. A folder alone is about the first.
fn choice(line: &str) -> Option<(usize, &'static str)> {
    let words: Vec<&str> = words_of(line).collect();
    let folder = FOLDERS
        .into_iter()
        .find(|folder| words.last().is_some_and(|last| last.eq_ignore_ascii_case(folder)))?;
    let number: usize = if words.len() == 1 { 1 } else { words.first()?.parse().ok()? };
    Some((number.checked_sub(1)?, folder))
}
