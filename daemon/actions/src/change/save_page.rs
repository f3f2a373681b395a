//! Saving a whole page of memory from the owner's editor.

use matins_domain::{Failure, Id, Result};
use matins_memory::{Clash, Edit};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Confirmation, Inverse};
use crate::gate::Cleared;
use crate::read::named_page;
use crate::{Action, Effect};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Keep {
    Both,
    /// The file's side stays in the page's history.
    Typed,
}

/// Makes the change from `base` to `text` in the file as it is now. If both have changed the same
/// lines, nothing is saved without `keep`, and the `seen` that `clashes` gives.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SavePage {
    pub file: String,
    /// The page as it was opened, and empty for a new one.
    #[serde(default)]
    pub base: String,
    pub text: String,
    pub keep: Option<Keep>,
    pub seen: Option<Id>,
}

impl Action for SavePage {
    const NAME: &str = "save_page";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let edit = Edit { base: &self.base, text: &self.text };
        let (phrase, patch) = cleared.app.write_memory_as_owner(|memory| {
            let page = named_page(memory, &self.file)?;
            let (clashes, found) = (memory.clashes(&page, &edit)?, memory.open(&page)?);
            if found.is_none() && self.text.trim().is_empty() {
                return Err(Failure::rephrase("a new page needs some text"));
            }
            let keep = self.keep.filter(|_| self.seen == Some(Clash::fingerprint(&clashes)));
            if keep.is_none() && !clashes.is_empty() {
                let cause = format!("the same lines of {page} were changed on disk since you opened it");
                return Err(Failure::rephrase(cause).with_fix("Nothing is saved yet: choose what to keep."));
            }
            let has_moved_on = found.is_some_and(|found| !found.lines().eq(self.base.lines()));
            let patch = memory.save(&page, &edit, self.seen.filter(|_| keep == Some(Keep::Typed)))?;
            Ok((if has_moved_on { "page_merged" } else { "page_saved" }, patch))
        })?;
        let page = patch.page().to_string();
        let text = cleared.app.scene()?.phrases.say(phrase, &[("page", &page)]);
        Ok(cleared.confirm(page, text, Inverse::of_patches([patch])))
    }

    /// The page's history has the text.
    fn audited(&self) -> Value {
        json!({ "file": self.file, "keep": self.keep })
    }
}
