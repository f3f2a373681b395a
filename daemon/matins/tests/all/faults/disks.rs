//! A disk that is full, and a folder that cannot be written. Both are real mounts, in a namespace that needs no root.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use matins_testkit::home::TestHome;
use matins_testkit::process::wait_for;
use matins_testkit::webhook::WebhookReceiver;
use tempfile::TempDir;

use crate::column;
use crate::fixtures::*;
use crate::talk::assert_has;

/// A home on a disk of its own. It lasts as long as the keeper's standard input.
struct SmallDisk {
    home: TestHome,
    keeper: Child,
    _folder: TempDir,
}

impl SmallDisk {
    fn mount() -> Option<Self> {
        let folder = tempfile::tempdir().unwrap();
        let home = TestHome::new(folder.path().join("matins"));
        let script = r#"mkdir "$1" && mount -t tmpfs -o size=24m,mode=700 disk "$1" || exit
            printf '#!/bin/sh\nexec nsenter -t %s -U -m --preserve-credentials --wd="$PWD" "%s" "$@"\n' $$ "$3" > "$2"
            chmod +x "$2" && echo ready && read -r _"#;
        let mut keeper = Command::new("unshare");
        keeper.args(["-Urm", "sh", "-c", script, "sh"]).args([home.path(), folder.path().join("matins")]);
        keeper.arg(env!("CARGO_BIN_EXE_matins")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut disk = Self { keeper: keeper.spawn().unwrap(), home, _folder: folder };
        if BufReader::new(disk.keeper.stdout.take()?).lines().next().is_none() {
            let _ = writeln!(std::io::stderr(), "skipped: this system allows no mount in a user namespace");
            return None;
        }
        Some(disk)
    }

    /// A file of the home, as this process reaches it.
    fn file(&self, name: &str) -> PathBuf {
        format!("/proc/{}/root{}/{name}", self.keeper.id(), self.home.path().display()).into()
    }

    fn fill(&self) {
        let mut ballast = std::fs::File::create(self.file("ballast")).unwrap();
        std::io::copy(&mut std::io::repeat(1), &mut ballast).unwrap_err();
    }

    fn run_inside(&self, script: &str) {
        let mut shell = Command::new("nsenter");
        shell.args(["-t", &self.keeper.id().to_string(), "-U", "-m", "--preserve-credentials"]);
        assert!(shell.args(["sh", "-c", script, "sh"]).arg(self.home.path()).status().unwrap().success());
    }

    fn webhook(&self) -> WebhookReceiver {
        let webhook = WebhookReceiver::start();
        self.home.ok(&["config", "set", "timezone", &zone_at_noon()]);
        self.home.ok(&["connect", "webhook", &webhook.url()]);
        webhook
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = self.keeper.wait();
    }
}

#[test]
fn on_a_full_disk_changes_are_refused_and_with_room_again_all_goes_on() {
    let Some(disk) = SmallDisk::mount() else { return };
    let (home, webhook, mails) = (&disk.home, disk.webhook(), disk.home.scratch().join("mails"));
    std::fs::create_dir(&mails).unwrap();
    letter(DANA, "Earlier", "Hello.").save(&mails.join("1.eml"));
    home.ok(&["connect", "mail", "mails"]);
    home.ok(&["sync"]);
    let daemon = home.start();
    let warning = wait_for("a warning", || {
        webhook.messages().into_iter().find(|it| it.text.contains("The disk is nearly full"))
    });
    assert_has(&warning.text, &["MB free", "Free some space"]);
    home.ok(&["run", "morning"]);
    let texts =
        || ["config.toml", "memory/today.md"].map(|name| std::fs::read_to_string(disk.file(name)).unwrap());
    let (before, due) = (texts(), jiff::Timestamp::now() + jiff::SignedDuration::from_secs(3));
    home.ok(&["remind", &due.to_string(), "Due while it is full"]);

    disk.fill();
    letter(RAVI, "Later", &"Could you call me? ".repeat(10_000)).save(&mails.join("2.eml"));
    // A write-ahead log may have room left in it.
    let refusal =
        (0..1000).map(|_| home.run(&["remind", "in 2 days", "No room"])).find(|run| run.code != Some(0));
    assert_has(&refusal.unwrap().stderr, &["disk is full"]);
    assert_has(&home.run(&["sync"]).stderr, &["disk is full"]);
    assert_has(&home.run(&["config", "set", "brief.time", "08:00"]).stderr, &["disk is full"]);
    assert_eq!(column(&home.json(&["search", "", "--kind", "mail"]), "title"), ["Earlier"]);
    wait_for("the reminder's time", || (jiff::Timestamp::now() > due).then_some(()));
    assert_eq!(texts(), before);

    std::fs::remove_file(disk.file("ballast")).unwrap();
    home.ok(&["sync"]);
    assert_eq!(column(&home.json(&["search", "", "--kind", "mail"]), "title"), ["Later", "Earlier"]);
    wait_for("the reminder", || webhook.messages().into_iter().find(|it| it.text == "Due while it is full"));

    // Killed on a full disk, it says why it cannot go on, and has lost nothing.
    let reminders = home.json(&["reminders"]);
    disk.fill();
    drop(daemon);
    let attempt = home.run(&["config", "set", "brief.time", "08:00"]);
    assert!(
        attempt.code == Some(1) && ["disk is full", "No space"].iter().any(|it| attempt.stderr.contains(it)),
        "{attempt:?}"
    );
    std::fs::remove_file(disk.file("ballast")).unwrap();
    let _daemon = home.start();
    assert_eq!(home.json(&["reminders"]), reminders);
}

#[test]
fn a_read_only_memory_folder_is_named_in_the_brief_until_it_can_be_written() {
    let Some(disk) = SmallDisk::mount() else { return };
    let (home, _webhook) = (&disk.home, disk.webhook());
    std::fs::write(disk.file("memory/today.md"), "- [ ] Buy milk\n").unwrap();
    disk.run_inside(r#"mount --bind -o ro "$1/memory" "$1/memory""#);
    let _daemon = home.start();
    assert_has(&home.ok(&["run", "morning"]), &["Buy milk", "today.md", "Read-only file system"]);
    assert_has(&home.run(&["memory", "forget", "Buy milk"]).stderr, &["Read-only file system"]);
    assert_has(&home.ok(&["search", "milk"]), &["today"]);

    disk.run_inside(r#"umount -l "$1/memory""#);
    assert!(!home.ok(&["run", "morning"]).contains("Read-only"));
    assert_has(
        &std::fs::read_to_string(disk.file("memory/today.md")).unwrap(),
        &["Buy milk", "matins:begin"],
    );
}

#[test]
fn a_folder_that_a_task_has_locked_goes_with_the_data() {
    use std::os::unix::fs::PermissionsExt;
    let home = crate::home();
    home.ok(&["remind", "tomorrow", "Water the ferns"]);
    let locked = home.path().join("tasks/a/modules");
    std::fs::create_dir_all(locked.join("cached")).unwrap();
    std::fs::set_permissions(&locked, PermissionsExt::from_mode(0o500)).unwrap();
    // In a namespace that maps no user, root too is bound by permissions.
    let uninstall = home.command(&["uninstall", "--delete-data"]);
    let ended = super::under("unshare", &["--user"], &uninstall).output().unwrap();
    assert!(ended.status.success() && !home.path().exists(), "{ended:?}");
}
