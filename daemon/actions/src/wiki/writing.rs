//! What Matins writes of a model's words. The model has no tool, so these pass the gate in its place.

use std::sync::PoisonError;

use matins_domain::Result;
use matins_wiki::{Answer, Applied, Catalogue, Due, Reversal};
use serde_json::json;

use super::Workspace;
use crate::change::Inverse;
use crate::gate::Cleared;
use crate::{App, Effect, Occasion};

impl App {
    /// Writes the answers about a note into the articles, and gives their keys. Changes of one occasion are undone together.
    pub fn keep_compiled(
        &self,
        workspace: &Workspace,
        due: &Due,
        catalogue: &mut Catalogue,
        occasion: &Occasion,
    ) -> Result<Vec<String>> {
        self.write_wiki("wiki_compile", workspace, occasion, |cleared| {
            let Applied { articles, reversal } =
                workspace.folder.apply(due, catalogue, self.scene()?.moment.today())?;
            let text = format!("Compiled {} in the wiki @{}.", due.page.key, workspace.name);
            cleared.confirm(
                &due.page.key,
                text,
                Some(Inverse::Compiled { workspace: workspace.name.clone(), reversal }),
            );
            Ok(articles)
        })
    }

    pub fn keep_wiki_index(&self, workspace: &Workspace, catalogue: &Catalogue) -> Result<()> {
        let _alone = self.writing_wiki.lock().unwrap_or_else(PoisonError::into_inner);
        catalogue.write_index(&workspace.folder)
    }

    /// Gives its key.
    pub fn keep_answer(&self, workspace: &Workspace, answer: &Answer, occasion: &Occasion) -> Result<String> {
        self.write_wiki("wiki_answer", workspace, occasion, |cleared| {
            let (key, written) = workspace.folder.save_answer(answer, self.scene()?.moment.today())?;
            let inverse =
                Inverse::Note { connection: workspace.connection.clone(), key: key.clone(), written };
            cleared.confirm(&key, format!("Saved {key} in the wiki @{}.", workspace.name), Some(inverse));
            Ok(key)
        })
    }

    pub(crate) fn take_back_compiled(&self, workspace: &str, reversal: &Reversal) -> Result<()> {
        let workspace = self.wiki(&self.scene()?, Some(workspace))?;
        let _alone = self.writing_wiki.lock().unwrap_or_else(PoisonError::into_inner);
        workspace.folder.take_back(reversal).inspect(|()| self.index_wiki(&workspace.connection))
    }

    fn write_wiki<T>(
        &self,
        action: &str,
        workspace: &Workspace,
        occasion: &Occasion,
        write: impl FnOnce(&Cleared) -> Result<T>,
    ) -> Result<T> {
        let _alone = self.writing_wiki.lock().unwrap_or_else(PoisonError::into_inner);
        let arguments = json!({ "workspace": workspace.name });
        self.as_matins()
            .answering(occasion)
            .carry_out(action, Effect::Note, Some(arguments), |cleared| {
                cleared.require(&cleared.app.scene()?, &workspace.label)?;
                cleared.quotes(&workspace.label);
                write(cleared)
            })
            .map(|(output, _)| output)
    }
}
