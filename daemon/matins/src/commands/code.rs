//! The commands for repositories, and their answers in words.

use matins_actions::change::SetHook;
use matins_actions::code::{BuildLog, GitDiff, GitLog, GitShow, IssueClose, IssueComment, IssueOpen, Issues};
use matins_domain::{Build, FailedCheck, Result, Secret};
use serde_json::json;

use super::Shell;
use super::secret::read_secret;
use crate::cli::{CodeCommand, GitCommand, IssueCommand};
use crate::executor::Executor;
use crate::output;

pub async fn run(shell: &Shell, command: CodeCommand) -> Result<()> {
    match command {
        CodeCommand::Issues { of, kind, state, since, limit } => {
            let question = Issues { repository: of.repository, kind, state, since, limit };
            shell.output.list(
                &shell.reading().await?.as_owner().perform(question)?,
                "None.",
                ToString::to_string,
            );
        }
        CodeCommand::Build { id } => {
            shell.output.show(&shell.reading().await?.as_owner().perform(BuildLog { id })?, in_words);
        }
        CodeCommand::Issue(command) => issue(shell, command).await?,
        CodeCommand::Git(command) => git(shell, command).await?,
        CodeCommand::Hook { name, secret_stdin: false, off: false } => new_hook(shell, name).await?,
        CodeCommand::Hook { name, secret_stdin, .. } => {
            shell.change(SetHook { name, secret: secret_stdin.then(read_secret).transpose()? }).await?;
        }
    }
    Ok(())
}

async fn issue(shell: &Shell, command: IssueCommand) -> Result<()> {
    match command {
        IssueCommand::Open { title, body, of } => {
            shell.change(IssueOpen { repository: of.repository, title, body: body.unwrap_or_default() }).await
        }
        IssueCommand::Comment { id, text } => shell.change(IssueComment { id, text }).await,
        IssueCommand::Close { id, not_planned } => shell.change(IssueClose { id, not_planned }).await,
    }
}

async fn git(shell: &Shell, command: GitCommand) -> Result<()> {
    let app = shell.reading().await?;
    let printout = match command {
        GitCommand::Log { revision, path, since, of } => {
            app.as_owner().perform(GitLog { repository: of.repository, revision, path, since })
        }
        GitCommand::Diff { from, to, path, of } => {
            app.as_owner().perform(GitDiff { repository: of.repository, from, to, path })
        }
        GitCommand::Show { revision, path, of } => {
            app.as_owner().perform(GitShow { repository: of.repository, revision, path })
        }
    }?;
    shell.output.show(&printout, |printout| printout.text.trim_end().to_owned());
    if printout.is_cut {
        output::remark("warning: this is only the start; narrow it with --path");
    }
    Ok(())
}

async fn new_hook(shell: &Shell, name: String) -> Result<()> {
    let (path, secret) = (format!("/hooks/{name}"), matins_net::token::random()?);
    let hook = SetHook { name, secret: Some(Secret::new(&secret)) };
    let done = Executor::find(&shell.home).await?.perform(hook).await?;
    shell.output.show(&json!({ "path": path, "secret": secret }), |_| {
        format!(
            "{}\nForward that path to Matins, and sign with this secret, which is not shown again:\n{secret}",
            done.text
        )
    });
    Ok(())
}

fn in_words(build: &Build) -> String {
    let check = |FailedCheck { name, step, url, lines, remark }: &FailedCheck| {
        let step = step.as_ref().map(|step| format!(", in the step \"{step}\"")).unwrap_or_default();
        let below = url.iter().chain(remark).map(String::as_str).chain(lines.lines());
        format!("✗ {name}{step}{}\n\n", below.map(|line| format!("\n  {line}")).collect::<String>())
    };
    build.failed.iter().map(check).chain([build.summary()]).collect()
}
