use std::process::{Command, Stdio};

use matins_testkit::keyring::{self, Keyring};
use matins_testkit::webhook::WebhookReceiver;

use super::*;

/// All that a terminal shows of a command at which the owner types this answer.
fn on_terminal(home: &TestHome, command: &str, answer: &str) -> String {
    let plain = home.command(&[]);
    let mut terminal = Command::new("script");
    terminal.args(["-qec", &format!("{:?} {command}", plain.get_program()), "/dev/null"]).env_clear();
    terminal.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut child = terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut keyboard = child.stdin.take().unwrap();
    writeln!(keyboard, "{answer}").unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
fn a_reset_asks_on_a_terminal_and_its_backup_brings_everything_back() {
    let desk = lived_in();
    put(&desk.path().join("my own.txt"), "Mine.");
    let daemon = desk.start();
    assert_has(&on_terminal(&desk, "reset", "no"), &["Remove all settings", "Nothing was changed"]);
    assert_lived_in(&desk);

    let backup = desk.json(&["reset"])["backup"].take();
    assert_eq!(desk.json(&["status"])["pid"], daemon.id());
    for command in [&["reminders"][..], &["connections"], &["search", "lease"], &["search", "hull"]] {
        assert_eq!(desk.json(command), json!([]), "{command:?}");
    }
    assert!(desk.path().join("my own.txt").exists() && desk.path().join("memory/user/profile.md").exists());
    desk.ok(&["restore", text(&backup)]);
    assert_lived_in(&desk);
}

#[test]
fn a_reset_removes_nothing_that_its_backup_lacks() {
    use std::os::unix::ffi::OsStrExt;
    let desk = lived_in();
    put(&desk.path().join("memory").join(std::ffi::OsStr::from_bytes(b"caf\xe9.md")), "Latin-1");
    assert_has(&refusal(&desk, &["reset"]), &["its name is not UTF-8"]);
    assert_lived_in(&desk);
}

#[test]
fn uninstalling_keeps_the_data_unless_told_otherwise() {
    let desk = lived_in();
    let unit = PathBuf::from(text(&desk.json(&["service", "install"])["file"]));
    let _daemon = desk.start();
    let report = desk.json(&["uninstall"]);
    assert!(report["had_service"] == true && report["data_deleted"] == false && !unit.exists(), "{report}");
    assert_eq!(desk.json(&["status"])["running"], false);
    assert_has(&on_terminal(&desk, "uninstall", ""), &["Also delete the data", "Your data is kept"]);
    assert_lived_in(&desk);

    put(&desk.path().join("my own.txt"), "Mine.");
    back_up(&desk);
    assert_has(&on_terminal(&desk, "uninstall", "yes"), &["Other files are left"]);
    let left: Vec<_> = fs::read_dir(desk.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["my own.txt"]);
}

#[test]
fn the_keychain_is_cleared_with_the_data_and_only_of_this_homes_entries() {
    let (folder, webhook) = (tempfile::tempdir().unwrap(), WebhookReceiver::start());
    let keyring = Keyring::start(folder.path());
    let bus = keyring.bus();
    let [first, second] = [home(), home()].map(|mut home| {
        home.env.extend([
            ("MATINS_SECRETS".into(), String::new()),
            ("DBUS_SESSION_BUS_ADDRESS".into(), bus.clone()),
        ]);
        home.ok(&["connect", "webhook", &webhook.url()]);
        home
    });
    first.ok(&["uninstall", "--keep-data"]);
    assert_eq!(keyring::entries(&bus), 2);
    first.ok(&["uninstall", "--delete-data"]);
    assert!(keyring::entries(&bus) == 1 && !first.path().exists());
    assert_has(&second.ok(&["doctor"]), &["✓ secrets: in the OS keychain"]);
    assert_has(&second.ok(&["backup", "--secrets"]), &["in the OS keychain, and stay there"]);

    drop(keyring);
    assert_has(&second.run(&["doctor"]).stdout, &["✗ secrets", "Unlock the keychain"]);
    assert_has(&refusal(&second, &["uninstall", "--delete-data"]), &["out of reach"]);
    assert!(second.path().join("matins.db").exists());
}
