//! A full rebuild: asked for, approved with its cost in view, and then due until a compile has taken it up.

use std::collections::BTreeSet;
use std::sync::PoisonError;

use matins_domain::text::counted;
use matins_domain::{Failure, Result};
use matins_store::Payload;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::WikiPreview;
use crate::change::Confirmation;
use crate::gate::{self, Caller, Cleared};
use crate::{Action, App, Effect};

/// The state that names the workspaces whose rebuild is approved and has not run to an end.
const DUE: &str = "wiki rebuilds";

/// Asks for the approval to compile every note anew. The answer's `name` is the approval's id.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WikiRebuild {
    pub workspace: Option<String>,
}

impl Action for WikiRebuild {
    const NAME: &str = "wiki_rebuild";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let preview = WikiPreview { workspace: self.workspace, full: true }.run(cleared)?;
        let name = &preview.workspace;
        if preview.notes.is_empty() {
            return Err(Failure::fix(format_args!("the wiki @{name} has no raw notes to rebuild from")));
        }
        if preview.model.is_none() {
            return Err(Failure::fix(format_args!("no model is connected that may read the wiki @{name}"))
                .with_fix("Run `matins connect model`."));
        }
        let shown = format!(
            "Rebuild the wiki @{name} from {}, after a snapshot. Your own edits stay; what came of deleted notes goes.\n{}",
            counted(preview.notes.len(), "note"),
            preview.cost()
        );
        let call =
            Payload { tool: WikiBeginRebuild::NAME.to_owned(), arguments: json!({ "workspace": name }) };
        let id = gate::file_approval(cleared.app, None, vec![call], shown.clone(), cleared.label())?.id;
        cleared.app.pulse.beat();
        let text = format!("{shown}\n\nmatins approve {id} · matins deny {id}");
        Ok(Confirmation { name: id.to_string(), text, undo: None })
    }
}

/// What that approval runs: it takes the snapshot, and makes every note due.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WikiBeginRebuild {
    pub workspace: Option<String>,
}

impl Action for WikiBeginRebuild {
    const NAME: &str = "wiki_begin_rebuild";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        if !matches!(cleared.context.caller, Caller::Approved(_)) {
            return Err(Failure::rephrase("a rebuild needs an approval, which wiki_rebuild asks for"));
        }
        let (app, moment) = (cleared.app, cleared.app.scene()?.moment);
        let workspace = app.wiki_to_write(cleared.wiki(&self.workspace)?)?;
        let snapshot = {
            let _alone = app.writing_wiki.lock().unwrap_or_else(PoisonError::into_inner);
            let snapshot =
                workspace.folder.snapshot(&moment.local(moment.now).strftime("%F-%H%M%S").to_string())?;
            workspace.folder.begin_rebuild()?;
            workspace.folder.root().join(snapshot)
        };
        app.set_rebuild_due(&workspace.name, true)?;
        app.rebuild_approved.notify_one();
        let text =
            format!("Rebuilding the wiki @{}. Its snapshot is {}.", workspace.name, snapshot.display());
        Ok(cleared.confirm(workspace.connection, text, None))
    }
}

impl App {
    pub fn rebuilds_due(&self) -> Result<BTreeSet<String>> {
        self.records.routine_state(DUE)
    }

    pub fn set_rebuild_due(&self, workspace: &str, is_due: bool) -> Result<()> {
        let _alone = self.writing_wiki.lock().unwrap_or_else(PoisonError::into_inner);
        let mut due = self.rebuilds_due()?;
        let has_changed = if is_due { due.insert(workspace.to_owned()) } else { due.remove(workspace) };
        if has_changed { self.records.keep_routine_state(DUE, &due) } else { Ok(()) }
    }
}
