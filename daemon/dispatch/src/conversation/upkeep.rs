//! The chat commands for what messages would otherwise send the owner to a terminal for.

use std::time::Duration;

use matins_actions::change::{Configure, is_for_owner_only};
use matins_actions::{Context, read};
use matins_domain::{About, Failure, Result};

use super::commands::{change, numbered, show, without_courtesies};
use super::reference::first_word;
use super::response::Response;
use crate::Dispatcher;
use crate::wording::warning;

const SYNC_PATIENCE: Duration = Duration::from_secs(60);
const AUDIT_REACH: u32 = 200;

impl Dispatcher {
    pub(super) async fn sync_now(&self, name: &str) -> Result<Response> {
        let sync = tokio::time::timeout(SYNC_PATIENCE, self.sync(Some(name).filter(|name| !name.is_empty())));
        let reports = sync.await.map_err(|_| Failure::wait("the sync is still under way"))??;
        let failed = reports.iter().filter(|report| report.failure.is_some()).count();
        let failure = Failure::wait(format_args!("{failed} of {} sources did not sync", reports.len()));
        let text = match failed {
            _ if reports.is_empty() => "No source is connected.".to_owned(),
            0 => "Synced.".to_owned(),
            _ => warning(&failure.with_fix("/status says why.")),
        };
        Ok(Response::saying(text, About::default()))
    }

    /// Whoever has the phone must not be able to raise a budget or lift a privacy setting.
    pub(super) fn set(&self, owner: Context, typed: &str) -> Result<Response> {
        let (key, value) = first_word(typed);
        if is_for_owner_only(key) {
            return Err(Failure::rephrase(format_args!("{key} cannot be changed from a chat"))
                .with_fix("Use Settings in the dashboard, or `matins config set`, at your computer."));
        }
        if !value.is_empty() {
            return change(owner, Configure { key: key.to_owned(), value: value.to_owned() });
        }
        let config = self.app.config.current();
        let keys = read::spoken_settings().filter(|name| name.starts_with(key));
        let lines =
            keys.map(|name| Ok(format!("{name} = {}", config.get(name)?))).collect::<Result<Vec<_>>>()?;
        let lines = if lines.is_empty() { vec![config.get(key)?] } else { lines };
        Ok(Response::saying(lines.join("\n"), About::default()))
    }
}

/// The latest changes that can still be taken back.
pub(super) fn audit(owner: Context) -> Result<Response> {
    let (mut log, trace) = owner.trace(read::Audit { limit: Some(AUDIT_REACH), ..read::Audit::default() })?;
    log.retain(|entry| entry.can_be_undone);
    let line = |entry: &read::Logged| {
        format!("{}\n/undo {}", matins_domain::text::one_line(&entry.text, 120), entry.id)
    };
    let lines: Vec<String> = log.iter().take(10).map(line).collect();
    let text = if lines.is_empty() { "There is nothing to undo.".to_owned() } else { lines.join("\n\n") };
    Ok(Response::saying(text, trace.about.label.into()))
}

/// All the owner's own tasks, of which a brief numbers only the first.
pub(super) fn tasks(owner: Context) -> Result<Response> {
    let about = owner.trace(read::Brief {})?.1.about;
    let tasks = about.mentions.iter().filter(|mention| mention.kind == matins_attention::OWN_TASK);
    let lines = tasks.map(|task| (Some(task.id), task.line.clone())).collect();
    Ok(numbered(lines, about, "Your list in today.md is empty.", 1))
}

pub(super) fn manual(owner: Context, question: &str) -> Result<Response> {
    show(owner, read::Manual { question: question.to_owned() }, |sections| match &sections[..] {
        [] => "The manual has nothing on that.".to_owned(),
        [best, others @ ..] => {
            let others: String =
                others.iter().map(|it| format!("\nSee also {} ({})", it.title, it.page)).collect();
            format!("{} ({})\n\n{}\n{others}", best.title, best.page, best.text)
        }
    })
}

/// "How do I connect …", when no model can take it.
pub(super) fn manual_unaided(owner: Context, words: &str) -> Option<Result<Response>> {
    let question = without_courtesies(words).to_lowercase();
    let topic =
        ["how do i ", "how can i ", "how to "].iter().find_map(|start| question.strip_prefix(start))?;
    let is_about_matins = ["connect ", "set up ", "install ", "uninstall", "back up", "restore "];
    is_about_matins.iter().any(|verb| topic.starts_with(verb)).then(|| manual(owner, words))
}
