//! `import kindle`.

use std::collections::HashSet;
use std::path::PathBuf;

use matins_domain::text::counted;
use matins_domain::{Id, Result};
use matins_imports::Left;
use matins_imports::kindle::{Clippings, Counts};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::haul::{Draft, Haul};
use crate::gate::Cleared;
use crate::{Action, Effect};

/// Takes a Kindle's highlights and notes into a page for each book.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ImportKindle {
    /// The full path of `My Clippings.txt`, or of the Kindle's drive.
    pub path: PathBuf,
    #[serde(default)]
    pub dry_run: bool,
    /// Also what was taken before, and has been deleted or changed since.
    #[serde(default)]
    pub again: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct KindleImport {
    #[serde(flatten)]
    pub counts: Counts,
    /// The entries that this import has put on a page.
    pub imported: usize,
    /// Those that an earlier one did.
    pub known: usize,
    /// The pages that got any.
    pub pages: Vec<String>,
    pub left: Vec<Left>,
    pub undo: Option<Id>,
}

impl Action for ImportKindle {
    const NAME: &str = "import_kindle";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = KindleImport;

    fn run(self, cleared: &Cleared) -> Result<KindleImport> {
        cleared.app.admit_import(&self.path)?;
        let app = cleared.app;
        let Clippings { books, counts, mut left } = Clippings::read(&self.path)?;
        let (shelved, ledger) = (app.books()?, app.ledger(self.again)?);
        // Many file systems ignore case.
        let mut taken: HashSet<String> =
            app.memory().pages()?.iter().map(|listed| listed.page.as_str().to_lowercase()).collect();
        let (mut drafts, mut known) = (Vec::new(), 0);
        for book in &books {
            let own = shelved.iter().find(|(_, other)| other.id == book.id).map(|(page, _)| page.clone());
            let free = || book.names().find(|page| taken.insert(page.as_str().to_lowercase()));
            let Some(page) = own.or_else(free) else {
                left.push(Left::new(&book.title, "each name that its page could have is taken"));
                continue;
            };
            let seen = app.memory().read(&page)?;
            let merged = book.merged_into(seen.as_deref().unwrap_or_default(), &ledger);
            known += book.clippings.len() - merged.added;
            drafts.push(Draft { page, seen, merged, modified: None });
        }

        let mut haul = Haul::default();
        if !self.dry_run {
            haul.write(app, &mut drafts, &mut left)?;
            match app.write_taste() {
                Ok(_) if haul.pages.is_empty() => {}
                Ok(patch) => haul.pages.extend(patch),
                Err(failure) => left.push(Left::new("the taste profile", failure)),
            }
        }
        drafts.retain(|draft| draft.merged.added > 0);
        let imported = drafts.iter().map(|draft| draft.merged.added).sum();
        let text = format!("Imported {}.", counted(imported, "Kindle clipping"));
        let undo = if self.dry_run { None } else { haul.confirm(cleared, "kindle", text)? };
        let pages = drafts.iter().map(|draft| draft.page.to_string()).collect();
        Ok(KindleImport { counts, imported, known, pages, left, undo })
    }
}
