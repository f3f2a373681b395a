//! `matins wiki`.

use std::io::{IsTerminal, Read, stderr, stdin};
use std::path::Path;

use matins_actions::Action;
use matins_actions::change::{Approve, Confirmation};
use matins_actions::tasks::{RunCommand, StartTask};
use matins_actions::wiki::{
    Inquiry, WikiBeginRebuild, WikiIngest, WikiIngestFile, WikiLint, WikiNew, WikiPreview, WikiRebuild,
    Wikis, is_address,
};
use matins_domain::{Explain, Failure, Result};
use matins_wiki::LONGEST_TEXT;

use super::{Shell, full_path};
use crate::cli::wiki::{WikiArgs, WikiCommand};
use crate::executor::Executor;
use crate::output;
use crate::server::orders::{WikiCompile, WikiResearch};

pub async fn run(shell: &Shell, WikiArgs { workspace, command }: WikiArgs) -> Result<()> {
    if let Some(other) = workspace.as_ref().filter(|name| !name.starts_with('@')) {
        return Err(Failure::rephrase(format_args!("the wiki has no command \"{other}\""))
            .with_fix("`matins wiki --help` lists them."));
    }
    // Takes `@name` out of the arguments.
    let split = |mut words: Vec<String>| {
        let is_name = |word: &String| word.starts_with('@') && !word.contains(char::is_whitespace);
        let ends = [0, words.len().saturating_sub(1)].into_iter().filter(|_| workspace.is_none());
        let place = ends.into_iter().find(|place| words.get(*place).is_some_and(is_name));
        (place.map(|place| words.remove(place)).or(workspace.clone()), words)
    };
    match command.unwrap_or(WikiCommand::List) {
        WikiCommand::List => {
            let all = shell.reading().await?.as_owner().perform(Wikis {})?;
            shell.output.list(&all, "There is no wiki.", ToString::to_string);
            Ok(())
        }
        WikiCommand::New { name, folder, local_only, sphere } => {
            let folder = folder.as_deref().map(full_path).transpose()?;
            shell.change(WikiNew { name, folder, local_only, sphere }).await
        }
        WikiCommand::Ingest { words, text, title } => ingest(shell, split(words), text, title).await,
        WikiCommand::Compile { words, preview, full } => match split(words) {
            (workspace, words) if words.is_empty() => compile(shell, workspace, preview, full).await,
            _ => Err(Failure::rephrase("compile takes only a workspace, as @name")),
        },
        WikiCommand::Lint { words } => lint(shell, split(words)).await,
        WikiCommand::Ask { words } => {
            research(shell, split(words), |words| Ok(Inquiry::Ask(words.join(" ")))).await
        }
        WikiCommand::Trace { words } => {
            research(shell, split(words), |words| Ok(Inquiry::Trace(words.join(" ")))).await
        }
        WikiCommand::Connect { words } => {
            let pair = |words: &[String]| match words {
                [one, other] => Ok(Inquiry::Connect(one.trim_end_matches(',').to_owned(), other.clone())),
                words => Inquiry::connecting(&words.join(" ")),
            };
            research(shell, split(words), pair).await
        }
    }
}

/// The workspace, and the other arguments.
type Typed = (Option<String>, Vec<String>);

/// A missing file must not be saved as a text that is its name.
fn is_file(word: &str) -> bool {
    let has_ending = word.rsplit_once('.').is_some_and(|(_, ending)| {
        (2..=5).contains(&ending.len()) && ending.chars().all(|c| c.is_ascii_alphabetic())
    });
    let is_one_word = !word.contains(char::is_whitespace);
    Path::new(word).exists()
        || !word.contains('\n')
            && (["/", "./", "../", "~/"].iter().any(|start| word.starts_with(start))
                || (has_ending && !word.contains("://"))
                || (is_one_word && word.contains('/')))
}

async fn ingest(
    shell: &Shell,
    (workspace, words): Typed,
    text: Option<String>,
    title: Option<String>,
) -> Result<()> {
    let are_sources = !words.is_empty() && words.iter().all(|word| is_address(word) || is_file(word));
    let pasted =
        || WikiIngest { workspace: workspace.clone(), title: title.clone(), ..WikiIngest::default() };
    if text.is_some() && !words.is_empty() {
        return Err(Failure::rephrase("give --text or something else to ingest, and not both"));
    }
    if !are_sources {
        let text = text.unwrap_or_else(|| words.join(" "));
        let is_piped = text == "-";
        let text = Some(if is_piped { piped()? } else { text });
        return shell.change(WikiIngest { text, is_piped, ..pasted() }).await;
    }
    let (executor, mut saved, mut failures) = (Executor::find(&shell.home).await?, Vec::new(), Vec::new());
    for word in &words {
        let outcome = if is_address(word) {
            executor.perform(WikiIngest { url: Some(word.clone()), ..pasted() }).await
        } else {
            let (path, workspace, title) = (full_path(Path::new(word))?, workspace.clone(), title.clone());
            executor.perform(WikiIngestFile { path, workspace, title, bytes: None }).await
        };
        outcome.map_or_else(|failure| failures.push(failure), |confirmation| saved.push(confirmation));
    }
    match (&saved[..], words.len()) {
        ([], _) => {}
        ([only], 1) => shell.output.show(only, |only| only.text.clone()),
        _ => shell.output.list(&saved, "", |Confirmation { text, .. }| text.clone()),
    }
    let last = failures.pop();
    failures.iter().for_each(|failure| output::complain("error", failure));
    last.map_or(Ok(()), Err)
}

fn piped() -> Result<String> {
    // UTF-16 takes two bytes for most letters.
    let (mut bytes, most) = (Vec::new(), 2 * LONGEST_TEXT + 2);
    stdin().take(most as u64 + 1).read_to_end(&mut bytes).or_fix("cannot read standard input")?;
    matins_wiki::check_length(bytes.len().saturating_sub(1) / 2)?;
    matins_memory::decode(&bytes, "standard input")
        .and_then(|text| matins_wiki::check_length(text.len()).map(|()| text))
}

async fn compile(shell: &Shell, workspace: Option<String>, preview: bool, full: bool) -> Result<()> {
    let look = async || {
        shell.reading().await?.as_owner().perform(WikiPreview { workspace: workspace.clone(), full })
    };
    if preview {
        return look().await.map(|preview| shell.output.show(&preview, |preview| format!("{preview:#}")));
    }
    if full {
        return shell.change(WikiRebuild { workspace }).await;
    }
    if stderr().is_terminal() {
        Some(look().await?).filter(|due| due.calls > 0).iter().for_each(|due| output::remark(&due.cost()));
    }
    let compiled = Executor::find(&shell.home).await?.order(WikiCompile { workspace }).await?;
    shell.output.show(&compiled, ToString::to_string);
    Ok(())
}

async fn lint(shell: &Shell, (workspace, words): Typed) -> Result<()> {
    let folder = match &words[..] {
        [] => None,
        [folder] if workspace.is_none() => Some(full_path(Path::new(folder))?),
        _ => return Err(Failure::rephrase("lint takes one workspace, or one folder")),
    };
    let report = shell.reading().await?.as_owner().perform(WikiLint { workspace, folder })?;
    shell.output.show(&report, |report| {
        report.findings.iter().map(|finding| format!("{finding}\n")).collect::<String>() + &report.summary()
    });
    Ok(())
}

async fn research(
    shell: &Shell,
    (workspace, words): Typed,
    read: impl Fn(&[String]) -> Result<Inquiry>,
) -> Result<()> {
    let order = WikiResearch { workspace, inquiry: read(&words)? };
    shell.output.show(&Executor::find(&shell.home).await?.order(order).await?, ToString::to_string);
    Ok(())
}

/// `approve` returns when the action is done, which for a rebuild is when its notes are compiled.
pub async fn approve(shell: &Shell, id: Option<String>) -> Result<()> {
    let (app, executor) = (shell.reading().await?, Executor::find(&shell.home).await?);
    let confirmation = executor.perform(Approve { id }).await?;
    shell.output.show(&confirmation, |confirmation| confirmation.text.clone());
    let approval = app.records.approval(confirmation.name.parse()?)?;
    let calls = approval.iter().flat_map(|approval| &approval.calls);
    for call in calls.filter(|call| call.tool == WikiBeginRebuild::NAME) {
        let workspace = call.arguments["workspace"].as_str().unwrap_or_default();
        // A daemon has begun already, and this waits for it.
        let outcome = executor.order(WikiCompile { workspace: Some(workspace.to_owned()) }).await;
        if let Executor::Here { dispatcher, .. } = &executor {
            dispatcher.app.set_rebuild_due(workspace, false)?;
        }
        let compiled = outcome?;
        output::remark(&if compiled.notes > 0 {
            compiled.to_string()
        } else {
            "The rebuild is done.".to_owned()
        });
    }
    let mut tools = approval.iter().flat_map(|approval| &approval.calls).map(|call| call.tool.as_str());
    match tools.find(|tool| [StartTask::NAME, RunCommand::NAME].contains(tool)) {
        Some(_) => super::tasks::work_without_daemon(&app, &executor).await,
        None => Ok(()),
    }
}
