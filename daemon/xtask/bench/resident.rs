//! Lists the code that a daemon runs in an ordinary hour, for `daemon/matins/build.rs`.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use matins_testkit::chat::{Keyboard, Speaker};
use matins_testkit::discord::StandInDiscord;
use matins_testkit::dovecot::PASSWORD;
use matins_testkit::home::TestHome;
use matins_testkit::process::wait_for;
use matins_testkit::slack::StandInSlack;
use xtask::tools::{in_workspace, locate};

use crate::figures::with_telegram;
use crate::made_up::OWNER;
use crate::measure::{settle, under};
use crate::stage::Stage;

const HEADING: &str = "# Written by `cargo xtask bench --list-resident`. A name that is gone does no harm.\n";
/// Longer ones would make the list three times as long, and the code in it 8% less.
const LONGEST_PATTERN: usize = 40;

pub fn write(stage: &Stage) -> Result<()> {
    let (dovecot, mut home) = (&stage.served()?.dovecot, stage.new_home());
    home.env.push(("SSL_CERT_FILE".to_owned(), dovecot.ca().display().to_string()));
    home.connect_with_secret(&["mail", &dovecot.tls_url(OWNER)], PASSWORD);
    stage.furnish(&home)?;
    let (telegram, slack, discord) =
        (with_telegram(&home), StandInSlack::connect(&home), StandInDiscord::connect(&home));

    let profile = home.scratch().join("profile");
    let mut valgrind = Command::new(locate("valgrind")?);
    valgrind.args(["--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]);
    valgrind.arg(format!("--callgrind-out-file={}", profile.display()));
    let start = home.command(&["start", "--foreground", "--no-open"]);
    let mut daemon = under(&mut valgrind, &start).stdout(Stdio::null()).spawn()?;
    settle(daemon.id())?;
    dovecot.append(
        OWNER,
        "INBOX",
        &format!("From: a@example.org\nTo: {OWNER}\n\nUrgent: can you call me?\n"),
    );
    settle(daemon.id())?;
    talk(&telegram);
    talk(&slack);
    talk(&discord);
    run_routines(&home);
    home.ok(&["stop"]);
    daemon.wait()?;

    let profile = fs::read_to_string(profile).context("Callgrind wrote no profile")?;
    let names: BTreeSet<String> =
        profile.lines().filter_map(|line| pattern(line.strip_prefix("fn=")?)).collect();
    ensure!(names.iter().any(|name| name.contains("matins")), "the binary has no symbols");
    let lines: String = names.into_iter().map(|name| name + "\n").collect();
    Ok(fs::write(in_workspace("daemon/matins/resident.txt"), HEADING.to_owned() + &lines)?)
}

fn talk(app: &impl Keyboard) {
    for text in ["!today", "hello", "!remind in 1 second stretch", "!done"] {
        let earlier = app.count();
        app.say(Speaker::Owner, text);
        wait_for("an answer", || (app.count() > earlier).then_some(()));
    }
}

fn run_routines(home: &TestHome) {
    for routine in ["morning", "check", "evening"] {
        home.ok(&["run", routine]);
    }
}

/// For a function in C, its name. For one in Rust, the start of its mangled path, without the hash.
fn pattern(function: &str) -> Option<String> {
    // Callgrind adds the depth of a recursion.
    let name = function.split('\'').next()?;
    match name.rsplit_once("17h").filter(|_| name.starts_with("_ZN")) {
        Some((path, _)) => Some(format!("{path:.LONGEST_PATTERN$}*")),
        None => {
            (name.starts_with(char::is_alphabetic) && !name.contains([' ', '@'])).then(|| name.to_owned())
        }
    }
}

#[test]
fn a_pattern_outlasts_a_build() {
    let of = |function| pattern(function).unwrap_or_default();
    assert_eq!(of("_ZN4jiff2tz8TimeZone3get17h0123456789abcdefE'2"), "_ZN4jiff2tz8TimeZone3get*");
    assert_eq!(["sqlite3_step", "0x0000000000012340", "_RNvCs1_3std"].map(of), ["sqlite3_step", "", ""]);
}
