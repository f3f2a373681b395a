//! Notices what the owner changes by hand: the settings, memory, and its inbox; and an approved rebuild of a wiki.

use std::sync::Arc;
use std::time::Duration;

use matins_actions::App;
use matins_dispatch::Dispatcher;
use matins_net::watch::Watch;
use tokio::sync::Notify;

/// In case the file system sends no events.
const BACKSTOP: Duration = Duration::from_secs(120);
/// A folder that is away cannot be watched.
const LOOK_FOR_FOLDER: Duration = Duration::from_secs(2);

pub async fn follow(dispatcher: Arc<Dispatcher>) {
    let memory_changed = Notify::new();
    tokio::join!(
        follow_settings(&dispatcher.app, &memory_changed),
        file_inbox(&dispatcher, &memory_changed),
        rebuild_wikis(&dispatcher)
    );
}

/// Also a rebuild that the last daemon left unfinished.
async fn rebuild_wikis(dispatcher: &Arc<Dispatcher>) {
    loop {
        if dispatcher.app.rebuilds_due().is_ok_and(|due| !due.is_empty()) {
            let dispatcher = dispatcher.clone();
            let rebuild = move || matins_actions::block_on(dispatcher.finish_rebuilds()).flatten();
            if let Ok(Err(failure)) = tokio::task::spawn_blocking(rebuild).await {
                tracing::warn!("cannot rebuild a wiki: {failure}");
            }
        }
        dispatcher.app.rebuild_approved.notified().await;
    }
}

/// Apart from the rest, so that no hand edit waits for a model.
async fn file_inbox(dispatcher: &Arc<Dispatcher>, memory_changed: &Notify) {
    loop {
        memory_changed.notified().await;
        let dispatcher = dispatcher.clone();
        let file =
            move || dispatcher.app.pass_on_ticks().and(matins_actions::block_on(dispatcher.file_inbox()));
        if let Ok(Err(failure)) = tokio::task::spawn_blocking(file).await {
            tracing::warn!("cannot pass on ticks, or file the inbox: {failure}");
        }
    }
}

async fn follow_settings(app: &Arc<App>, memory_changed: &Notify) {
    let path = app.home.config();
    let watch = Watch::file(&path.canonicalize().unwrap_or(path));
    loop {
        let config = app.config.current();
        app.wiring.warnings(&config).iter().for_each(|warning| tracing::warn!("{warning}"));
        let changed = async {
            while Arc::ptr_eq(&config, &app.config.current()) {
                watch.changed(BACKSTOP).await;
            }
        };
        // The settings say where memory is.
        tokio::select! {
            () = changed => {}
            () = follow_memory(app, memory_changed) => {}
        }
        tracing::info!("config.toml has changed");
        app.stirred.notify_one();
    }
}

async fn follow_memory(app: &Arc<App>, changed: &Notify) {
    let folder = app.memory().folder().to_owned();
    loop {
        let is_visible = |path: &std::path::Path| {
            !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let watch = Watch::tree(&folder, is_visible);
        while folder.is_dir() {
            let noticing = app.clone();
            if let Ok(Err(failure)) = tokio::task::spawn_blocking(move || noticing.notice_memory()).await {
                tracing::warn!("cannot index memory: {failure}");
            }
            changed.notify_one();
            watch.changed(BACKSTOP).await;
        }
        tokio::time::sleep(LOOK_FOR_FOLDER).await;
    }
}
