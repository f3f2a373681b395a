//! Compiles the owner's words into a mail rule, in a session that sees nothing else.

use std::time::Duration;

use matins_actions::{Occasion, Tally};
use matins_attention::Evidence;
use matins_domain::text::one_line;
use matins_domain::{Failure, Label, Result};

use crate::process::RULE;
use crate::{Agent, Answer, Ending};

const PATIENCE: Duration = Duration::from_secs(300);

impl Agent {
    /// Unless it `saves`, the rule waits as an approval, which shows its preview.
    pub async fn compile_rule(&self, words: &str, saves: bool, occasion: &Occasion) -> Result<Answer> {
        let scene = self.app.scene_for(occasion)?;
        let mut model = self.model(&scene, &RULE)?;
        (model.terms.is_sealed, model.terms.speaks_for_owner) = (true, saves);
        (model.terms.said, model.terms.occasion) = (words.to_owned(), Some(occasion.clone()));
        let mut dossier = model.dossier();
        dossier.heading("The owner's words");
        dossier.passage(words, &Label::default());
        let outcome = model.work(&dossier, None, PATIENCE, |tally: &Tally| !tally.is_blank()).await?;
        if outcome.tally.is_blank() {
            let said = one_line(&Evidence::new(dossier.text.clone(), true).vet(&outcome.text), 300);
            let cause = ["the model made no rule of that", &said].join(": ");
            return Err(Failure::rephrase(cause.trim_end_matches([':', ' ']))
                .with_fix("Say which mail, and whether to label, archive, move or mark it; or give the fields yourself."));
        }
        Ok(Answer::new(String::new(), outcome.tally, Ending::Finished))
    }
}
