//! Takes changes back, by the inverses that the audit log keeps.

use jiff::Timestamp;
use jiff::civil::Date;
use matins_config::Editor;
use matins_domain::{Explain, Failure, Id, Operation, Remedy, Result};
use matins_memory::Patch;
use matins_store::{Audited, Decision, Grant, MailRule, OwnRoutine, Reminder, SenderRule, TimeOff};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Confirmation;
use super::configure::is_for_owner_only;
use super::filing::Filed;
use crate::gate::{Cleared, Proposal};
use crate::outward::tidying::{Reversal, untidy};
use crate::{Action, App, Effect};

/// Its JSON form is stored: only ever add to it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Inverse {
    Setting { key: String, earlier: Option<String>, set: Option<String> },
    Decision { id: Id, earlier: Option<Decision> },
    Reminder { id: Id, earlier: Option<Reminder> },
    Routine { id: Id, earlier: Option<OwnRoutine> },
    Skip { routine: String, date: Date },
    Pause { earlier: Option<Timestamp> },
    Stay { earlier: Option<matins_store::Stay> },
    TimeOff { earlier: Option<TimeOff> },
    Several(Vec<Inverse>),
    RoutinePause { routine: String, earlier: Option<Timestamp> },
    Sender { address: String, earlier: Option<SenderRule> },
    Routing(Vec<crate::routing::Rule>),
    Grant { id: Id, earlier: Option<Grant> },
    MailRule { id: Id, earlier: Option<Box<MailRule>> },
    Pages(Vec<Patch>),
    Matters { added: Vec<Id>, ended: Vec<Id>, page: Option<Patch> },
    Note { connection: String, key: String, written: matins_memory::Written },
    Page { connection: String, operation: Operation },
    Ticked(Box<crate::notes::Ticked>),
    Filed(Vec<Filed>),
    Import(crate::imports::Haul),
    Adopted(Vec<Id>),
    Tidied(Vec<Reversal>),
    Event { connection: String, operation: Operation, uid: String },
    Source { connection: String, operation: Operation },
    Forwards(Vec<Id>),
    Compiled { workspace: String, reversal: matins_wiki::Reversal },
    All(Vec<Inverse>),
}

impl Inverse {
    pub fn of_patches(patches: impl IntoIterator<Item = Patch>) -> Option<Self> {
        let inverses: Vec<Patch> =
            patches.into_iter().filter(|patch| !patch.is_empty()).map(|patch| patch.inverse()).collect();
        (!inverses.is_empty()).then_some(Self::Pages(inverses))
    }

    /// May give a remark on a part that stays as it is.
    fn apply(self, app: &App) -> Result<Option<String>> {
        let (records, now) = (&app.records, app.clock.now());
        match self {
            Self::Setting { key, earlier, set } => restore_setting(app, &key, earlier, set),
            Self::Decision { id, earlier } => records.restore_decision(id, earlier.as_ref()),
            Self::Reminder { earlier: Some(earlier), .. } => records.set_reminder(&earlier, now),
            Self::Reminder { id, earlier: None } => records.end_reminder(id, now),
            Self::Routine { id, earlier } => records.set_routine(id, earlier.as_ref()),
            Self::Skip { routine, date } => records.set_skipped(&routine, date, false),
            Self::Pause { earlier } => records.pause(earlier),
            Self::Stay { earlier } => records.set_stay(earlier.as_ref()),
            Self::TimeOff { earlier } => records.set_time_off(earlier.as_ref()),
            Self::Several(parts) => parts.into_iter().try_for_each(|part| part.apply(app).map(drop)),
            Self::RoutinePause { routine, earlier } => records.pause_routine(&routine, earlier),
            Self::Sender { address, earlier } => records.set_sender_rule(&address, earlier),
            Self::Routing(earlier) => earlier.iter().try_for_each(|rule| rule.keep(records)),
            Self::Grant { id, earlier } => records.set_grant(id, earlier.as_ref()),
            Self::Note { connection, key, written } => {
                let _alone = app.writing_memory.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
                written.take_back().map(|()| crate::notes::take_in(app, &connection, &key))
            }
            Self::Page { connection, operation } => crate::notes::take_back(app, &connection, &operation),
            Self::Ticked(ticked) => return ticked.take_back(app),
            Self::MailRule { id, earlier } => app.set_mail_rule(id, earlier.as_deref()),
            Self::Pages(patches) => app.write_memory(&[], |memory| {
                patches.iter().try_for_each(|patch| memory.apply(patch).map(drop))
            }),
            Self::Matters { added, ended, page } => {
                page.iter()
                    .try_for_each(|patch| app.write_memory(&[], |memory| memory.apply(patch).map(drop)))?;
                records.drop_matters(&added).and_then(|()| records.end_matters(&ended, None))
            }
            Self::Compiled { workspace, reversal } => app.take_back_compiled(&workspace, &reversal),
            Self::Forwards(ids) => records.drop_forwards(&ids),
            Self::All(parts) => parts.into_iter().try_for_each(|part| part.apply(app).map(drop)),
            Self::Import(haul) => return haul.take_back(app),
            Self::Adopted(prints) => app.set_outside(&prints, true),
            Self::Filed(files) => app.unfile(&files),
            Self::Tidied(reversals) => return untidy(app, &reversals),
            Self::Event { connection, operation, uid } => {
                crate::outward::take_back(app, &connection, &operation, &uid)
            }
            Self::Source { connection, operation } => {
                crate::outward::apply(app, &connection, &operation).and_then(crate::outward::undone)
            }
        }
        .map(|()| None)
    }
}

fn restore_setting(app: &App, key: &str, earlier: Option<String>, set: Option<String>) -> Result<()> {
    let _editing = app.editing();
    let mut editor = Editor::open(&app.home.config())?;
    if editor.preview().as_written(key) != set {
        return Err(Failure::rephrase(format_args!(
            "{key} has been changed again since, and stays as it is"
        )));
    }
    match earlier {
        Some(earlier) => editor.set(key, &earlier)?,
        None => editor.unset(key),
    }
    editor.save()
}

/// Take back a change: by default, all that the owner's last message changed.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Undo {
    pub id: Option<String>,
}

impl Action for Undo {
    const NAME: &str = "undo";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, phrases) = (cleared.app, cleared.app.scene()?.phrases);
        let (mut ids, mut lines) = (Vec::new(), Vec::new());
        for (change, inverse) in self.changes(cleared)? {
            let outcome = inverse.apply(app);
            // One that the owner's own edit has overtaken must not stand in the way of earlier ones.
            if outcome.as_ref().err().is_none_or(|failure| failure.remedy == Remedy::Rephrase) {
                app.records.mark_undone(change.id, app.clock.now())?;
            }
            match outcome {
                Ok(remark) => {
                    lines.extend([phrases.say("undone", &[("what", &change.text)])].into_iter().chain(remark))
                }
                Err(failure) if lines.is_empty() => return Err(Failure { remedy: Remedy::Fix, ..failure }),
                Err(failure) => lines.push(format!("⚠ {failure}")),
            }
            ids.push(change.id.to_string());
        }
        Ok(cleared.confirm(ids.join(" "), lines.join("\n"), None))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let changes = self.changes(cleared)?;
        let describe = |(change, _): &(Audited, _)| (change.id.to_string(), format!("Undo: {}", change.text));
        let (ids, lines): (Vec<_>, Vec<_>) = changes.iter().map(describe).unzip();
        self.id = Some(ids.join(" "));
        Ok(Proposal::local(lines.join("\n")))
    }
}

impl Undo {
    /// Newest first. An id may also be that of the thing that changed, or a setting's key.
    fn changes(&self, cleared: &Cleared) -> Result<Vec<(Audited, Inverse)>> {
        let (records, scene) = (&cleared.app.records, cleared.app.scene()?);
        let mut changes = Vec::new();
        for typed in self.id.iter().flat_map(|ids| ids.split_whitespace()) {
            let change =
                records.changes_to(typed.trim_matches(['[', ']']))?.into_iter().find(Audited::can_be_undone);
            changes.push(change.ok_or_else(|| {
                Failure::fix(format_args!("\"{typed}\" is no change that can still be undone"))
                    .with_fix("`matins audit`, or /audit in a chat, lists the changes.")
            })?);
        }
        if changes.is_empty() {
            let last = records.last_undoable()?.ok_or_else(|| Failure::fix("there is nothing to undo"))?;
            changes = last
                .occasion
                .as_deref()
                .map_or_else(|| Ok(vec![last.clone()]), |key| records.changes_for(key))?;
            changes.retain(Audited::can_be_undone);
        }
        let with_inverse = |change: Audited| {
            let inverse =
                Inverse::deserialize(change.inverse.clone().unwrap_or_default()).or_fix("the audit log")?;
            // Taking back what went out reaches others again.
            let is_guarded = |effect| matches!(effect, Effect::OwnerOnly | Effect::Outward);
            let is_owners = match &inverse {
                Inverse::Setting { key, .. } => is_for_owner_only(key),
                _ => crate::ACTIONS
                    .iter()
                    .any(|action| action.name == change.action && is_guarded(action.effect)),
            };
            if is_owners && cleared.mandate().is_some() {
                return Err(Failure::rephrase("only the owner can undo that, with /undo"));
            }
            cleared.require(&scene, &change.label)?;
            cleared.quotes(&change.label);
            Ok((change, inverse))
        };
        changes.into_iter().map(with_inverse).collect()
    }
}
