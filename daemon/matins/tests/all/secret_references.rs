//! Secrets that the owner keeps in a variable, a file or a password manager.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use matins_testkit::dovecot::{Dovecot, PASSWORD};
use matins_testkit::home::TestHome;
use matins_testkit::loopback::{Loopback, json_response};
use matins_testkit::oauth::{CLIENT_ID, CLIENT_SECRET, Issuer};
use matins_testkit::process::wait_for;
use matins_testkit::slack::StandInSlack;
use matins_testkit::webhook::WebhookReceiver;
use serde_json::json;

use crate::fixtures::*;
use crate::home;
use crate::sign_in::{USER, account};
use crate::talk::*;

#[track_caller]
fn assert_in_no_file(folder: &Path, value: &str) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        match fs::read(&path) {
            Ok(bytes) => assert!(!String::from_utf8_lossy(&bytes).contains(value), "{}", path.display()),
            Err(_) if path.is_dir() => assert_in_no_file(&path, value),
            Err(_) => {}
        }
    }
}

fn sent_token(home: &TestHome, hook: &WebhookReceiver) -> String {
    home.ok(&["run", "morning"]);
    hook.requests().last().unwrap().bearer().unwrap().to_owned()
}

/// The real `pass`, with a key and a gpg-agent of its own in the scratch HOME.
struct Pass<'a>(&'a TestHome);

impl<'a> Pass<'a> {
    fn new(home: &'a TestHome) -> Self {
        let pass = Self(home);
        pass.run(&["gpg", "--batch", "--passphrase", "", "--quick-generate-key", USER, "future-default"], "");
        pass.run(&["pass", "init", USER], "");
        pass
    }

    fn insert(&self, entry: &str, text: &str) {
        self.run(&["pass", "insert", "--force", "--multiline", entry], text);
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).env_clear().env("HOME", self.0.scratch());
        command.env("PATH", std::env::var_os("PATH").unwrap()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn run(&self, words: &[&str], input: &str) {
        let mut child = self.command(words).stdin(Stdio::piped()).spawn().expect("run `cargo xtask test`");
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        assert!(child.wait().unwrap().success(), "{words:?}");
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        let _ = self.command(&["gpgconf", "--kill", "gpg-agent"]).status();
    }
}

#[test]
fn a_mailbox_signs_in_with_pass_and_reconnecting_keeps_the_reference() {
    let (home, dovecot) = (home(), Dovecot::start());
    dovecot.append(USER, "INBOX", &letter(DANA, "Contract", "Could you sign it?").raw());
    let pass = Pass::new(&home);
    let (url, command) = (dovecot.url(USER), "pass show 'mail/my work'");
    let connect = ["connect", "mail", &url, "--name", "work", "--secret-command", command];
    assert_has(&refusal(&home, &connect), &["`pass` failed", "lack the entry"]);
    pass.insert("mail/my work", &format!("{PASSWORD}\nuser: sam\n"));
    assert_has(&home.ok(&connect), &["Its secret comes from `pass`."]);
    home.ok(&["sync"]);
    found(&home, "contract");
    assert_has(&home.ok(&["reconnect", "work"]), &["Its secret comes from `pass`."]);
    assert_has(&home.run(&["doctor"]).stdout, &["work: works, with its secret from `pass`"]);
    assert!(!home.path().join("secrets.json").exists());

    home.run_with_input(&["reconnect", "work", "--secret-stdin"], PASSWORD).succeeded();
    pass.run(&["pass", "rm", "--force", "mail/my work"], "");
    home.ok(&["sync"]);
}

#[test]
fn the_daemon_asks_once_and_again_when_it_is_refused() {
    let (home, valid) = (home(), Arc::new(Mutex::new("first-token")));
    let (expected, accepted) = (valid.clone(), Arc::new(Mutex::new(0)));
    let count = accepted.clone();
    let server = Loopback::start(move |request| {
        let is_valid = request.bearer() == Some(*expected.lock().unwrap());
        *count.lock().unwrap() += usize::from(is_valid);
        Some(json_response(if is_valid { 200 } else { 401 }, json!({})))
    });
    let pass = Pass::new(&home);
    pass.insert("hook", "first-token\n");
    let counting = "sh -c 'echo >>asked; pass show hook'";
    home.ok(&["connect", "webhook", &server.url(), "--secret-command", counting]);
    let times_asked = || fs::read(home.scratch().join("asked")).unwrap().len();
    let _daemon = home.start();
    let deliver = || {
        let before = *accepted.lock().unwrap();
        home.ok(&["run", "morning"]);
        wait_for("the brief", || (*accepted.lock().unwrap() > before).then_some(()));
    };
    (0..3).for_each(|_| deliver());
    assert_eq!(times_asked(), 2, "once by `connect`, and once by the daemon");

    pass.insert("hook", "second-token\n");
    *valid.lock().unwrap() = "second-token";
    deliver();
    assert_eq!((times_asked(), home.json(&["status"])["problems"].take()), (3, json!([])));
    ["first-token", "second-token"].iter().for_each(|token| assert_in_no_file(&home.path(), token));
}

#[test]
fn a_file_is_read_anew_and_a_secret_that_looks_like_a_reference_stays_a_secret() {
    let (home, hook) = (home(), WebhookReceiver::start());
    let file = home.scratch().join("my token.txt");
    fs::write(&file, "\u{feff}first-token \r\nA remark\r\n").unwrap();
    home.ok(&["connect", "webhook", &hook.url(), "--secret-file", "my token.txt"]);
    assert_eq!(sent_token(&home, &hook), "first-token");
    fs::write(&file, "second-token").unwrap();
    assert_eq!(sent_token(&home, &hook), "second-token");
    assert_in_no_file(&home.path(), "first-token");
    fs::remove_file(&file).unwrap();
    assert_has(&home.run(&["doctor"]).stdout, &["cannot read the secret from the file", "my token.txt"]);

    for secret in ["env:HOME", "${HOME}", r#"{"from":{"variable":"HOME"}}"#] {
        home.connect_with_secret(&["webhook", &hook.url(), "--name", "webhook"], secret);
        assert_eq!(sent_token(&home, &hook), secret);
    }
}

#[test]
fn connect_and_doctor_say_when_the_daemon_lacks_a_variable() {
    let (mut home, slack) = (home(), StandInSlack::start());
    let daemon = home.start();
    let (api, variable) = (slack.api_url(), ["--secret-env", "SLACK_TOKENS"]);
    let connect =
        [&["connect", "slack", "--api-url", &api, "--owner", StandInSlack::OWNER], &variable[..]].concat();
    assert_has(&refusal(&home, &connect), &["the variable SLACK_TOKENS is not set"]);
    home.env.push(("SLACK_TOKENS".to_owned(), StandInSlack::tokens().replace('\n', " ")));
    let lacking = ["the daemon was started without the variable SLACK_TOKENS", "matins restart"];
    let connected = home.run(&connect);
    assert_has(&connected.stderr, &lacking);
    connected.succeeded();
    assert_has(&home.run(&["doctor"]).stdout, &[&lacking[..], &["slack: works"]].concat());
    assert_in_no_file(&home.path(), StandInSlack::BOT_TOKEN);

    drop(daemon);
    assert_lacks(&home.run(&["doctor"]).stdout, &["starts at login"]);
    if cfg!(target_os = "linux") {
        home.ok(&["service", "install"]);
        assert_has(&home.run(&["doctor"]).stdout, &["starts at login, where it lacks the variable"]);
    }
}

#[test]
fn a_command_that_waits_at_a_prompt_does_not_hang_the_daemon() {
    let (home, hook) = (home(), WebhookReceiver::start());
    let locked = home.scratch().join("locked");
    let command = "sh -c 'while test -e locked; do sleep 0.1; done; echo the-token'";
    home.ok(&["connect", "webhook", &hook.url(), "--secret-command", command]);
    fs::write(&locked, "").unwrap();
    let _daemon = home.start();
    let says_so = || home.ok(&["connections"]).contains("has not answered yet").then_some(());
    wait_for("the problem", says_so);
    home.ok(&["remind", "in 1 hour", "Stretch"]);
    fs::remove_file(locked).unwrap();
    wait_for("the answer", || says_so().is_none().then_some(()));
    assert_eq!(sent_token(&home, &hook), "the-token");
}

#[test]
fn an_oauth_client_secret_stays_by_reference_in_each_sign_in_that_shares_it() {
    let (home, issuer) = (home(), Issuer::google(USER));
    let (dovecot, _relay) = account(&issuer);
    fs::write(home.scratch().join("client.txt"), CLIENT_SECRET).unwrap();
    let (url, at) = (dovecot.url(USER), issuer.url());
    let connect = ["connect", "mail", &url, "--vendor", "google", "--client-id", CLIENT_ID, "--issuer", &at];
    issuer.attend(&home, &[&connect[..], &["--secret-file", "client.txt"]].concat()).succeeded();
    issuer.attend(&home, &[&connect[..], &["--name", "second"]].concat()).succeeded();
    issuer.attend(&home, &["reconnect", "second"]).succeeded();
    home.ok(&["sync"]);
    found(&home, "contract");
    assert_in_no_file(&home.path(), CLIENT_SECRET);
}

#[test]
fn two_sources_of_a_secret_are_wrong_usage_and_one_that_is_not_needed_is_not_kept() {
    let (home, hook) = (home(), WebhookReceiver::start());
    let both = ["connect", "webhook", &hook.url(), "--secret-stdin", "--secret-env", "HOME"];
    assert_eq!(home.run(&both).code, Some(2));
    fs::create_dir(home.scratch().join("vault")).unwrap();
    assert_has(&home.ok(&["connect", "notes", "vault", "--secret-env", "HOME"]), &["It needs no secret"]);
    assert!(!home.path().join("secret-references.json").exists());
}
