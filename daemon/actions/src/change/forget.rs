//! Taking something out of memory, and out of history too.

use matins_domain::text::one_line;
use matins_domain::{Explain, Failure, Result};
use matins_memory::{Memory, Patch};
use matins_store::Payload;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Confirmation, Inverse};
use crate::gate::{Cleared, Proposal};
use crate::{Action, App, Effect};

const SHORTEST: usize = 3;
const MOST_LINES: usize = 50;

/// Remove every line of memory that has these words.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Forget {
    /// Words as they stand in memory, such as a name
    pub text: String,
    /// True only if the owner also wants it wiped from history
    #[serde(default)]
    pub history: bool,
}

impl Action for Forget {
    const NAME: &str = "forget";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, scene) = (cleared.app, cleared.app.scene()?);
        // Nothing that a model asks for is permanent without the owner's tap.
        let erasure = match (self.history, cleared.mandate()) {
            (true, None) => return Erase { text: self.text }.run(cleared),
            (true, mandate) => mandate,
            (false, _) => None,
        };
        let patches = remove(app, &self.text)?;
        if let Some(mandate) = erasure {
            let call = Payload { tool: Erase::NAME.to_owned(), arguments: json!({ "text": self.text }) };
            mandate.ask_owner(app, vec![call], erasure_in_words(&self.text))?;
        } else if patches.is_empty() {
            return Err(Failure::rephrase(format_args!("no line of memory has \"{}\"", self.text))
                .with_fix("Search memory, and use words as they stand there."));
        }
        app.hide_exchanges(has_words(&self.text)?, cleared.mandate().is_some())?;
        let mut lines = Vec::new();
        for patch in &patches {
            let removed = patch.removed();
            cleared.quotes(&app.labels_in(patch.page(), removed.iter().copied())?.iter().collect());
            cleared.quotes(&app.label_of_name(patch.page())?);
            cleared.quotes(&crate::read::label_of_page(patch.page()));
            let text = one_line(&removed.join(" "), 200);
            lines.push(scene.phrases.say("forgotten", &[("page", patch.page().as_str()), ("text", &text)]));
        }
        Ok(cleared.confirm("memory", lines.join("\n"), Inverse::of_patches(patches)))
    }

    /// An entry that is written after the erasure must not bring the words back.
    fn audited(&self) -> serde_json::Value {
        json!({ "text": (!self.history).then_some(&self.text), "history": self.history })
    }

    fn propose(&mut self, _: &Cleared) -> Result<Proposal> {
        needle(&self.text)?;
        let removal = || format!("Remove every line of memory that has {}", json!(self.text));
        Ok(Proposal::local(if self.history { erasure_in_words(&self.text) } else { removal() }))
    }
}

fn erasure_in_words(text: &str) -> String {
    format!("Erase for good, from memory and all history, whatever has {}", json!(text))
}

/// `forget`, for good: also from the conversation, transcripts, the audit log and earlier versions.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Erase {
    pub text: String,
}

impl Action for Erase {
    const NAME: &str = "erase";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        remove(cleared.app, &self.text)?;
        cleared.app.records.erase(&needle(&self.text)?)?;
        cleared.app.notice_conversation()?;
        cleared.app.writer()?.compact()?;
        let transcripts = cleared.app.home.agent_clis().join("runs");
        if transcripts.exists() {
            std::fs::remove_dir_all(&transcripts)
                .or_fix(format_args!("cannot erase {}", transcripts.display()))?;
        }
        Ok(cleared.confirm("memory", cleared.app.scene()?.phrases.get("erased").to_owned(), None))
    }

    fn audited(&self) -> serde_json::Value {
        serde_json::Value::Null
    }
}

fn needle(text: &str) -> Result<String> {
    let needle = text.trim().trim_start_matches("- ").trim_end_matches('.').to_lowercase();
    // One or two CJK characters are a whole word.
    (needle.len() >= SHORTEST)
        .then_some(needle)
        .ok_or_else(|| Failure::rephrase(format_args!("name what to forget by at least {SHORTEST} letters")))
}

fn has_words(text: &str) -> Result<impl Fn(&str) -> bool> {
    // Markdown's escapes are no part of the words.
    needle(text).map(|needle| move |line: &str| line.replace('\\', "").to_lowercase().contains(&needle))
}

fn remove(app: &App, text: &str) -> Result<Vec<Patch>> {
    let matches = has_words(text)?;
    app.write_memory(&[], |memory: &Memory| {
        let (mut pages, mut count) = (Vec::new(), 0);
        for page in memory.confined_pages()? {
            let found = memory.read(&page)?.unwrap_or_default().lines().filter(|line| matches(line)).count();
            count += found;
            pages.extend((found > 0).then_some(page));
        }
        if count > MOST_LINES {
            return Err(Failure::rephrase(format_args!(
                "{count} lines have \"{text}\", and the limit is {MOST_LINES}"
            ))
            .with_fix("Use more words, or edit the files."));
        }
        let patches = pages.iter().map(|page| memory.remove_where(page, &matches));
        patches.filter(|patch| !patch.as_ref().is_ok_and(Patch::is_empty)).collect()
    })
}
