use std::os::unix::fs::{PermissionsExt, symlink};

use matins_testkit::process::wait_for;

use super::*;

#[test]
fn a_running_home_is_saved_while_it_writes_and_opens_elsewhere() {
    let desk = lived_in();
    let kept = ["skills/tea/SKILL.md", "recipes/a.md", "wiki/b.md", "wikis/c/d.md", "receipts/2026-03/é.pdf"];
    let left_out = ["whatsapp/session", "models/weights", "tasks/1/file", "logs/old.log"];
    kept.iter().chain(&left_out).for_each(|name| put(&desk.path().join(name), name));
    put(&desk.scratch().join("elsewhere/SKILL.md"), "linked");
    symlink(desk.scratch().join("elsewhere"), desk.path().join("skills/linked")).unwrap();
    symlink("..", desk.path().join("skills/circle")).unwrap();
    let _daemon = desk.start();
    let files: Vec<String> = std::thread::scope(|scope| {
        let writer = (0..12).map(|number| desk.command(&["mute", &format!("ad{number}@example.com")]));
        let commands: Vec<_> = writer.collect();
        scope
            .spawn(|| commands.into_iter().for_each(|mut it| assert!(it.output().unwrap().status.success())));
        (0..3).map(|_| back_up(&desk)).collect()
    });

    assert_eq!(fs::metadata(&files[0]).unwrap().permissions().mode() & 0o777, 0o600);
    for file in &files {
        let other = home();
        other.ok(&["restore", file]);
        assert_lived_in(&other);
        kept.iter().for_each(|name| assert_eq!(fs::read_to_string(other.path().join(name)).unwrap(), *name));
        assert_eq!(fs::read_to_string(other.path().join("skills/linked/SKILL.md")).unwrap(), "linked");
        let names = unzipped(file).into_keys().collect::<Vec<_>>().join(" ");
        assert_lacks(
            &names,
            &["whatsapp", "models", "tasks", "logs", ".lock", "token", "daemon.json", "backups"],
        );
        assert_has(&other.ok(&["doctor"]), &["both databases are whole"]);
    }
}

#[test]
fn a_restore_beside_the_daemon_keeps_its_process_and_can_be_taken_back() {
    let desk = lived_in();
    let daemon = desk.start();
    let file = back_up(&desk);
    desk.ok(&["remind", "in 4 days", "Water the fern"]);
    put(&desk.path().join("memory/later.md"), "Later.");

    let restored = desk.json(&["restore", &file]);
    assert_eq!(desk.json(&["status"])["pid"], daemon.id());
    assert_lived_in(&desk);
    assert_eq!(page(&desk, "later.md"), "");
    desk.deliver(&letter(RAVI, "Zeppelin", "Up."));
    wait_for("the daemon to sync", || desk.json(&["search", "zeppelin"]).get(0).cloned());

    desk.ok(&["restore", text(&restored["replaced"])]);
    assert_eq!(reminders(&desk), ["Call the bank", "Water the fern"]);
    assert_eq!(page(&desk, "later.md"), "Later.");
    assert!(kept(&desk, ".matins-unfinished").is_empty());
}

#[test]
fn memory_in_a_vault_goes_back_there_but_never_into_another_homes() {
    let desk = lived_in();
    // Another disk, where there is one, so that it cannot simply be renamed.
    let disk = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
    let vault = disk.path().join("Matins");
    put(&vault.join("projects/boat.md"), "- Paint the hull\n");
    desk.set("memory.folder", vault.to_str().unwrap());
    let file = back_up(&desk);
    put(&vault.join("projects/boat.md"), "- Sold\n");
    let before = files_in(&vault);

    let other = home();
    assert_has(&other.ok(&["restore", &file]), &["which this home does not use"]);
    assert_eq!(page(&other, "projects/boat.md"), "- Paint the hull\n");
    assert_eq!(setting(&other, "memory.folder"), "");
    assert_eq!(files_in(&vault), before);

    let replaced = desk.json(&["restore", &file])["replaced"].take();
    assert_eq!(fs::read_to_string(vault.join("projects/boat.md")).unwrap(), "- Paint the hull\n");
    assert_eq!(files_in(&Path::new(text(&replaced)).join("memory")), before);
    assert_eq!(fs::read_dir(disk.path()).unwrap().count(), 1);

    fs::rename(&vault, disk.path().join("unmounted")).unwrap();
    assert_has(&refusal(&desk, &["backup"]), &["lacks the memory folder"]);
}

#[test]
fn passwords_are_saved_only_on_request_and_outlive_a_restore() {
    let (home, other) = (home(), home());
    let webhook = matins_testkit::webhook::WebhookReceiver::start();
    home.ok(&["connect", "webhook", &format!("{}/hush-hush", webhook.url())]);
    let file = back_up(&home);
    assert!(!holds(&unzipped(&file), "hush-hush"));
    home.ok(&["restore", &file]);
    assert_has(&home.ok(&["doctor"]), &["✓ webhook: works"]);

    let left_by_a_crash = home.scratch().join(".matins-unfinished-x");
    fs::File::create(&left_by_a_crash).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let whole = home.json(&["backup", "--secrets", "--no-index", "all.zip"]);
    assert!(!left_by_a_crash.exists());
    assert!(holds(&unzipped(text(&whole["file"])), "hush-hush"));
    assert_has(&other.ok(&["restore", text(&whole["file"])]), &["no index"]);
    assert_has(&other.ok(&["doctor"]), &["✓ webhook: works"]);
    assert_has(&refusal(&home, &["backup", "all.zip"]), &["exists already"]);
    assert_has(&refusal(&home, &["backup", "no/such/folder.zip"]), &["no/such/folder.zip"]);
}

#[test]
fn a_memory_folder_that_is_out_of_use_neither_replaces_the_vault_nor_is_lost() {
    let desk = lived_in();
    let (file, vault) = (back_up(&desk), desk.scratch().join("Matins"));
    desk.set("memory.folder", vault.to_str().unwrap());
    put(&vault.join("later.md"), "Weeks of work.");
    let replaced = desk.json(&["restore", &file])["replaced"].take();
    desk.ok(&["restore", text(&replaced)]);
    assert_eq!(setting(&desk, "memory.folder"), vault.to_str().unwrap());
    assert_eq!(fs::read_to_string(vault.join("later.md")).unwrap(), "Weeks of work.");

    put(&desk.path().join("memory/later.md"), "Only here.");
    desk.ok(&["reset"]);
    assert!(holds(&files_in(&kept(&desk, "memory-unused")[0]), "Only here."));
}

#[cfg(unix)]
#[test]
fn settings_that_are_a_link_stay_one() {
    let desk = lived_in();
    let (file, settings) = (back_up(&desk), desk.path().join("config.toml"));
    fs::rename(&settings, desk.path().join("dotfile.toml")).unwrap();
    std::os::unix::fs::symlink("dotfile.toml", &settings).unwrap();
    desk.set("brief.time", "08:15");
    let replaced = desk.json(&["restore", &file])["replaced"].take();
    assert_eq!(setting(&desk, "brief.time"), "07:30");
    desk.ok(&["restore", text(&replaced)]);
    assert!(settings.is_symlink() && setting(&desk, "brief.time") == "08:15");
}
