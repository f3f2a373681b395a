use std::fs;
use std::time::Duration;

use matins_net::watch::Watch;
use tokio::time::timeout;

async fn wakes(watch: &Watch, seconds: u64) -> bool {
    timeout(Duration::from_secs(seconds), watch.changed(Duration::from_hours(1))).await.is_ok()
}

#[tokio::test]
async fn a_folder_that_comes_late_or_is_swapped_is_watched() {
    let scratch = tempfile::tempdir().unwrap();
    let [vault, restored] = ["vault", "restored"].map(|name| scratch.path().join(name));
    let watch = Watch::tree(&vault, |path| path.extension().is_some_and(|it| it == "md"));
    for former in ["nothing", "old"] {
        fs::create_dir(&restored).unwrap();
        if vault.exists() {
            fs::rename(&vault, scratch.path().join(former)).unwrap();
        }
        fs::rename(&restored, &vault).unwrap();
        assert!(wakes(&watch, 60).await, "{former}");
        while wakes(&watch, 1).await {}
        fs::write(vault.join("Plan.md"), "A plan").unwrap();
        assert!(wakes(&watch, 60).await, "{former}");
    }
}
