//! `matins import kindle`, `import aitne` and `memory adopt`.

use std::collections::BTreeMap;

use matins_actions::imports::{
    Adopt, ImportAitne, ImportKindle, KindleImport, Left, MovedIn, Taken, Unadopted,
};
use matins_domain::text::{counted, one_line};
use matins_domain::{Id, Result};

use super::{Shell, full_path};
use crate::cli::import::{ImportCommand, Origin};
use crate::executor::Executor;

const ADOPTING: &str = "Your profile and rules came as outside text, since Aitne's model wrote in them after reading your \
                        mail. They can be searched, but guide no session yet. `matins memory adopt` shows their lines: \
                        delete what you do not mean, and make the rest yours with `matins memory adopt --all`.";

pub async fn run(shell: &Shell, command: ImportCommand) -> Result<()> {
    match command {
        ImportCommand::Mcp(arguments) => super::tools::import(shell, arguments).await?,
        ImportCommand::Kindle(Origin { path, dry_run, again }) => {
            let action = ImportKindle { path: full_path(&path)?.into(), dry_run, again };
            let report = Executor::find(&shell.home).await?.perform(action).await?;
            shell.output.show(&report, |report| kindle(report, dry_run));
        }
        ImportCommand::Aitne(Origin { path, dry_run, again }) => {
            let action = ImportAitne { path: full_path(&path)?.into(), dry_run, again };
            let report = Executor::find(&shell.home).await?.perform(action).await?;
            shell.output.show(&report, |report| aitne(report, dry_run));
            if !report.reminders.is_empty() && !dry_run {
                super::remind::warn_if_undelivered(
                    shell,
                    "the reminders",
                    crate::lock::daemon(&shell.home)?.is_some(),
                );
            }
        }
    }
    Ok(())
}

/// With no file, and not `all`, it only shows what there is to adopt.
pub async fn adopt(shell: &Shell, mut files: Vec<String>, all: bool) -> Result<()> {
    let pages = shell.reading().await?.as_owner().perform(Unadopted {})?;
    files.extend(pages.iter().filter(|_| all).map(|page| page.file.clone()));
    if !files.is_empty() {
        return shell.change(Adopt { files }).await;
    }
    shell.output.list(&pages, "All of user/ and rules/ is your own word.", |page| {
        let (file, lines) = (&page.file, page.lines.join("\n  "));
        format!("{file}\n  {lines}\nTo make these yours: matins memory adopt \"{file}\"\n")
    });
    Ok(())
}

fn kindle(
    KindleImport { counts, imported, known, pages, left, undo }: &KindleImport,
    dry_run: bool,
) -> String {
    let verb = if dry_run { "Would import" } else { "Imported" };
    let mut lines = vec![format!(
        "{verb} {imported} of {} entries, into {}.",
        counts.entries,
        counted(pages.len(), "book")
    )];
    lines.extend(pages.iter().map(|page| format!("  {page}")));
    let passed = [
        (*known, "imported before"),
        (counts.duplicates, "repeated or extended later"),
        (counts.bookmarks, "only bookmarked"),
    ];
    let passed: Vec<_> =
        passed.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!("{count} {why}")).collect();
    lines.extend((!passed.is_empty()).then(|| format!("Passed over: {}.", passed.join(", "))));
    lines.extend(not_taken(left));
    lines.extend(undo.map(|_| {
        "Your taste is in reading/taste.md. For a weekly suggestion: matins config set reading.time 18:00"
            .to_owned()
    }));
    lines.extend(undo.map(undoing));
    lines.join("\n")
}

fn aitne(report: &MovedIn, dry_run: bool) -> String {
    let verb = if dry_run { "Would take" } else { "Took" };
    let mut lines = vec![format!("{verb} {} from {}.", report.summary(), report.from)];
    lines.extend(by_folder(&report.pages, "memory/").into_iter().chain(by_folder(&report.wiki, "")));
    lines.extend(report.tasks.iter().map(|task| format!("  Task: {task}")));
    lines.extend(
        report.reminders.iter().map(|it| format!("  Reminder for {}: {}", it.to, one_line(&it.what, 100))),
    );
    lines.extend((report.known > 0).then(|| format!("Passed over: {} with nothing new.", report.known)));
    lines.extend(not_taken(&report.left));
    lines.extend((!report.to_adopt.is_empty() && !dry_run).then(|| format!("\n{ADOPTING}")));
    lines.extend((!report.reminders.is_empty()).then(|| "Stop Aitne, or both will remind you.".to_owned()));
    lines.extend(report.undo.map(undoing));
    lines.join("\n")
}

/// Years of daily pages are one line.
fn by_folder(taken: &[Taken], root: &str) -> Vec<String> {
    let mut folders: BTreeMap<&str, Vec<&Taken>> = BTreeMap::new();
    for one in taken {
        folders.entry(one.to.rsplit_once('/').map_or(&one.to, |(folder, _)| folder)).or_default().push(one);
    }
    let line = |(folder, files): (&str, Vec<&Taken>)| match files[..] {
        [only] => format!("  {} → {root}{}", only.what, only.to),
        _ => format!("  {} files → {root}{folder}", files.len()),
    };
    folders.into_iter().map(line).collect()
}

fn not_taken(left: &[Left]) -> impl Iterator<Item = String> {
    let heading = (!left.is_empty()).then(|| "Not taken:".to_owned());
    heading.into_iter().chain(left.iter().map(|Left { what, why }| format!("  {what}: {why}")))
}

fn undoing(id: Id) -> String {
    format!("To take it back: matins undo {id}")
}
