//! Starting at login, in a scratch HOME where no systemd session can be reached.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use matins_testkit::home::TestHome;
use matins_testkit::process::wait_for;

#[test]
fn systemd_accepts_the_unit_and_uninstalling_leaves_nothing() {
    let mut home = crate::home();
    let odd = home.scratch().join("a home, 100% mine");
    home.env.push(("MATINS_HOME".to_owned(), odd.display().to_string()));
    let proxies =
        [("HTTPS_PROXY", "http://proxy.invalid:3128"), ("HTTP_PROXY", "http://ann:hush@proxy.invalid")];
    home.env.extend(proxies.map(|(name, value)| (name.to_owned(), value.to_owned())));
    let report = home.json(&["service", "install"]);
    assert!(report["text"].as_str().unwrap().contains("no systemd session answered"), "{report}");
    assert_eq!(home.json(&["service", "install"]), report, "a second time changes nothing");

    let (unit, units) = (report["file"].as_str().unwrap(), home.scratch().join(".config/systemd/user"));
    let enabled = || {
        fs::read_dir(units.join("default.target.wants"))
            .unwrap()
            .map(|link| fs::read_to_string(link.unwrap().path()).unwrap())
    };
    assert_eq!(enabled().collect::<Vec<_>>(), [fs::read_to_string(unit).unwrap()]);

    // At this level it prints the unit as it has understood it.
    let mut verify = Command::new("systemd-analyze");
    verify.args(["--user", "verify", unit]).env_clear().env("SYSTEMD_LOG_LEVEL", "debug");
    let verified =
        verify.env("HOME", home.scratch()).env("XDG_RUNTIME_DIR", home.scratch()).output().unwrap();
    let understood = String::from_utf8_lossy(&verified.stdout);
    assert!(verified.status.success(), "{}", String::from_utf8_lossy(&verified.stderr));
    assert!(understood.contains(&format!("Environment: MATINS_HOME={}\n", odd.display())), "{understood}");
    assert!(understood.contains("HTTPS_PROXY=http://proxy.invalid:3128\n") && !understood.contains("hush"));
    assert!(understood.contains("matins start --foreground --no-open\n"), "{understood}");

    assert_eq!(home.json(&["service", "uninstall"])["installed"], false);
    assert_eq!(enabled().count(), 0);
}

/// Puts a `systemctl` on the PATH that only takes notes, and gives the verbs that it has been told.
fn record_systemctl(home: &mut TestHome) -> impl Fn() -> Vec<String> + use<> {
    let (script, log) = (home.scratch().join("systemctl"), home.scratch().join("systemctl.log"));
    fs::write(&script, format!("#!/bin/sh\necho $2 >> '{}'\n", log.display())).unwrap();
    fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
    home.env.push(("PATH".to_owned(), home.scratch().display().to_string()));
    move || fs::read_to_string(&log).unwrap_or_default().lines().map(str::to_owned).collect()
}

#[test]
fn an_installed_service_is_what_starts_the_daemon_and_is_stopped_before_it_is_removed() {
    let mut home = crate::home();
    let told = record_systemctl(&mut home);
    let _first = home.start();
    home.ok(&["service", "install"]);
    let earlier = told().len();
    let second = std::thread::scope(|scope| {
        let restart = scope.spawn(|| home.ok(&["restart"]));
        wait_for("systemctl start", || (told()[earlier..] == ["stop", "start"]).then_some(()));
        let second = home.spawn();
        restart.join().map(|_| second).unwrap()
    });
    assert_eq!(home.json(&["status"])["pid"], second.id());

    home.ok(&["stop"]);
    home.env.push(("MATINS_PASSPHRASE".to_owned(), "not in the unit".to_owned()));
    home.ok(&["start", "--no-open"]);
    let by_then = told().len();

    home.ok(&["uninstall", "--keep-data"]);
    assert_eq!(by_then, earlier + 2, "the service would lack the passphrase");
    assert_eq!(told()[earlier + 2], "stop");
}
