//! Notices what the owner changes by hand: the settings, and memory.

use std::sync::Arc;
use std::time::Duration;

use matins_actions::App;
use matins_net::watch::Watch;

/// In case the file system sends no events.
const BACKSTOP: Duration = Duration::from_secs(120);
/// A folder that is away cannot be watched.
const LOOK_FOR_FOLDER: Duration = Duration::from_secs(2);

pub async fn follow(app: Arc<App>) {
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
            () = follow_memory(&app) => {}
        }
        tracing::info!("config.toml has changed");
        app.stirred.notify_one();
    }
}

async fn follow_memory(app: &Arc<App>) {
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
            watch.changed(BACKSTOP).await;
        }
        tokio::time::sleep(LOOK_FOR_FOLDER).await;
    }
}
