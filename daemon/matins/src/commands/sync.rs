//! `matins sync`, with a progress bar.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use matins_actions::App;
use matins_dispatch::SyncReport;
use matins_domain::{Failure, Remedy, Result};

use super::Shell;
use crate::executor::Executor;
use crate::output;
use crate::server::orders::{Embed, Sync};

const SET_ASIDE_SHOWN: usize = 10;

pub async fn run(shell: &Shell, name: Option<String>, attachment_seconds: u32) -> Result<()> {
    let executor = Executor::find(&shell.home).await?;
    let (app, bar) = (shell.reading().await?, ProgressBar::no_length());
    let reports = tokio::select! {
        reports = executor.order(Sync { name, attachment_seconds }) => reports,
        Err(failure) = show_progress(&app, &bar), if !bar.is_hidden() => Err(failure),
    };
    bar.finish_and_clear();
    let reports = reports?;
    shell.output.list(&reports, "No source is connected. See `matins connect --help`.", summary);

    for SyncReport { name, set_aside, held_back, .. } in &reports {
        set_aside
            .iter()
            .take(SET_ASIDE_SHOWN)
            .for_each(|reason| output::remark(&format!("{name}: set aside: {reason}")));
        held_back.iter().for_each(|sentence| output::remark(&format!("{name}: {sentence}")));
    }
    let has_daemon = matches!(executor, Executor::Daemon(_));
    reports.iter().filter_map(|report| left_over(report, has_daemon)).for_each(|it| output::remark(&it));
    let named = |report: &SyncReport| {
        let failure = report.failure.clone()?;
        Some(Failure { cause: format!("{}: {failure}", report.name), ..failure })
    };
    let mut failures: Vec<Failure> = reports.iter().filter_map(named).collect();
    if app.embedding_model().is_some() {
        let patience = has_daemon.then(|| Duration::from_secs(attachment_seconds.into()));
        failures.extend(embed(&executor, patience).await.err());
    }
    // The last one sets the exit status, and "try again later" holds only if it holds for all.
    failures.sort_by_key(|failure| failure.remedy != Remedy::Wait);
    let last = failures.pop();
    failures.iter().for_each(|failure| output::complain("error", failure));
    last.map_or(Ok(()), Err)
}

/// Until the model has read everything, or for `patience` if a daemon is there to go on.
async fn embed(executor: &Executor, patience: Option<Duration>) -> Result<()> {
    let (began, bar) = (Instant::now(), ProgressBar::new_spinner().with_message("Reading for meaning"));
    bar.enable_steady_tick(Duration::from_millis(100));
    let outcome = loop {
        match executor.order(Embed {}).await {
            Ok(left @ 1..) if patience.is_none_or(|patience| began.elapsed() < patience) => {
                bar.set_message(format!("Reading for meaning; items left: {left}"));
            }
            outcome => break outcome,
        }
    };
    bar.finish_and_clear();
    if let left @ 1.. = outcome? {
        output::remark(&format!(
            "Items that are found only by their words so far: {left}. The daemon goes on."
        ));
    }
    Ok(())
}

/// Reads the progress from the index, which works whichever process does the syncing.
async fn show_progress(app: &App, bar: &ProgressBar) -> Result<()> {
    let style =
        |template| ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.set_style(style("{spinner} Syncing"));
    loop {
        tokio::time::sleep(Duration::from_millis(100)).await;
        let sources = app.index.sources()?;
        let running: Vec<_> = sources.iter().filter_map(|source| source.progress).collect();
        if !running.is_empty() {
            bar.set_style(style("{spinner} Syncing {wide_bar} {human_pos}/{human_len}"));
            bar.set_length(running.iter().map(|progress| progress.total).sum());
            bar.set_position(running.iter().map(|progress| progress.done).sum());
        } else if let left @ 1.. =
            sources.iter().map(|it| app.index.count_queued(&it.name)).sum::<Result<u64>>()?
        {
            bar.set_style(style("{spinner} Reading attachments; mails left: {human_len}"));
            bar.set_length(left);
        }
        bar.tick();
    }
}

fn left_over(report: &SyncReport, has_daemon: bool) -> Option<String> {
    let mails = match report.attachments_left {
        0 => return None,
        1 => "1 mail".to_owned(),
        left => format!("{left} mails"),
    };
    let why = report.attachments_held_back.as_ref().map(|clause| format!(": {clause}")).unwrap_or_default();
    let next = if has_daemon { "The daemon" } else { "The next `matins sync`, or `matins start`," };
    Some(format!(
        "{}: The attachments of {mails} are not searchable yet{why}. {next} goes on with them.",
        report.name
    ))
}

fn summary(report: &SyncReport) -> String {
    let outcome = match (&report.failure, report.changes) {
        (Some(_), _) => "failed".to_owned(),
        (None, 0) => "up to date".to_owned(),
        (None, changes) => format!("{changes} changed"),
    };
    let set_aside =
        Some(report.set_aside.len()).filter(|count| *count > 0).map(|count| format!(", {count} set aside"));
    format!(
        "{}: {}, {outcome}{}",
        report.name,
        matins_domain::text::counted(report.items as usize, "item"),
        set_aside.unwrap_or_default()
    )
}
