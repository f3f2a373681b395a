use std::fs;

use jiff::{SignedDuration, Timestamp};
use matins_testkit::browser::Browser;
use matins_testkit::dovecot::{Dovecot, PASSWORD};
use matins_testkit::git::Repositories;
use matins_testkit::home::TestHome;
use matins_testkit::loopback::{Loopback, Received, json_response};
use matins_testkit::model::{Answer, Options, StandInModel};
use matins_testkit::radicale::Radicale;
use matins_testkit::telegram::StandInTelegram;
use serde_json::json;

use crate::fixtures::*;
use crate::{column, home};

const USER: &str = "sam@example.org";

/// Thunderbird's directory, which knows one server.
fn directory(port: &str) -> Loopback {
    let config = format!(
        "<clientConfig><emailProvider><incomingServer type=\"imap\"><hostname>127.0.0.1</hostname><port>{port}</port>\
         <socketType>plain</socketType><username>%EMAILADDRESS%</username></incomingServer></emailProvider></clientConfig>"
    );
    Loopback::start(move |_: Received| Some(json_response(200, json!(null)).map(|_| config.clone().into())))
}

/// The error that is tied to the field with this name.
fn error_beside(browser: &mut Browser, name: &str) -> String {
    browser.until(&format!("document.querySelector('[name={name}][aria-invalid=true]')"));
    browser.text(&format!("#about-{name} .error"))
}

fn is_at(browser: &mut Browser, path: &str) {
    browser.until(&format!("location.pathname === '{path}'"));
}

fn setting(home: &TestHome, key: &str) -> String {
    home.ok(&["config", "get", key]).trim().to_owned()
}

#[test]
fn a_new_owner_goes_from_nothing_to_a_brief_of_their_day() {
    let (mut home, dovecot, radicale) = (home(), Dovecot::start(), Radicale::start());
    let (model, telegram) = (StandInModel::start(|_| Answer::text("")), StandInTelegram::start());
    let repositories = Repositories::create();
    let directory = directory(dovecot.url(USER).rsplit(':').next().unwrap());
    let zone = zone_at_noon();
    let arrived = Timestamp::now() - SignedDuration::from_hours(3);
    let request = Letter { time: arrived, ..letter(DANA, "Contract", "Could you sign the contract?") };
    dovecot.append_at(USER, "INBOX", &request.raw(), arrived);
    let today = |time| format!(":{}T{time}", Timestamp::now().in_tz(&zone).unwrap().strftime("%Y%m%d"));
    radicale.make_calendar("work");
    let review = event("Design review", &today("170000"), &today("180000"), "");
    radicale.put_event("work", "review", &calendar(&[review]));
    let (vault, programs) = (home.scratch().join("Documents/Vault"), home.scratch().join("bin"));
    [&vault, &programs].iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    fs::write(vault.join("Diary.md"), "Dear diary\n").unwrap();
    fs::write(programs.join("codex"), "").unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let env =
        [("MATINS_AUTOCONFIG_URL", directory.url()), ("MATINS_MODEL_SERVERS", model.url()), ("PATH", path)];
    home.env.extend(env.map(|(name, value)| (name.to_owned(), value)));
    let _daemon = home.start();

    let mut browser = Browser::signed_in(&home);
    browser.sees("Welcome to Matins");
    browser.sees("UTC (detected)");
    browser.fill("Your name", "Sam Okafor");
    browser.fill("Time zone", &zone);
    browser.fill("Quiet from", "");
    browser.press("Continue");
    assert!(browser.text("[id='about-quiet_hours.start'] .error").contains("is not a time of day"));
    browser.assert_sound();
    browser.fill("Quiet from", "21:30");
    browser.press("Continue");
    assert_eq!((setting(&home, "timezone"), setting(&home, "quiet_hours.start")), (zone, "21:30".into()));

    // Mail: the server is found from the address, and a wrong password saves nothing.
    browser.fill("Mail address", USER);
    browser.press("Connect");
    browser.sees("The mail of sam@example.org is on 127.0.0.1.");
    assert_eq!(browser.evaluate("document.activeElement.type"), "password");
    browser.fill("Password", "hunter2");
    browser.press("Connect");
    assert!(error_beside(&mut browser, "secret").contains("refused the password"));
    browser.assert_sound();
    let served =
        browser.evaluate("fetch(location.href).then(page => page.text()).then(it => it + location.href)");
    assert!(served.as_str().is_some_and(|page| page.contains("refused the") && !page.contains("hunter2")));
    assert_eq!(home.json(&["connections"]), json!([]));
    browser.fill("Password", PASSWORD);
    browser.press("Connect");
    browser.sees("Mail is connected.");
    browser.assert_sound();

    // Leaving and coming back leads to the first open step.
    browser.visit("/setup");
    browser.fill("Calendar address", &radicale.url());
    browser.press("Connect");
    browser.fill("Password", Radicale::PASSWORD);
    browser.press("Connect");
    browser.press("Continue");

    browser.press("Browse folders");
    browser.press("Documents");
    browser.press("Vault");
    browser.sees("There are no folders in here.");
    assert!(!browser.text("main").contains("Diary"));
    browser.assert_sound();
    browser.press("Connect this folder");
    browser.press("Repository");
    browser.fill("Repository folder", "~/Documents");
    browser.press("Connect");
    assert!(error_beside(&mut browser, "target").contains("Documents"));
    browser.fill("Repository folder", repositories.owner.path.to_str().unwrap());
    browser.press("Connect");
    browser.sees("Repository is connected.");
    browser.press("Continue");

    browser.sees("Codex");
    browser.sees("With its own sign-in");
    browser.assert_sound();
    browser.press("Use: Model server");
    browser.press("gpt-6-luna");
    assert_eq!(browser.text("label:has(:checked) .small"), "free");
    browser.assert_sound();
    browser.press("Connect");
    browser.press("Continue");
    assert_eq!(setting(&home, "connections.model.medium"), "gpt-6-luna");

    browser.fill("Bot token", StandInTelegram::TOKEN);
    browser.press("More options");
    browser.fill("Bot API server", &telegram.url());
    browser.press("Connect");
    browser.until("document.querySelector('.qr path')");
    browser.assert_sound();
    telegram.say(&format!("/start {}", browser.text("#code")));
    is_at(&mut browser, "/setup/memory");
    browser.sees("Telegram is connected.");
    assert_eq!(setting(&home, "connections.telegram.owner"), StandInTelegram::OWNER.to_string());

    browser.press("Among your notes");
    browser.assert_sound();
    browser.press("Continue");
    let profile = fs::read_to_string(vault.join("Matins/user/profile.md")).unwrap();
    assert_eq!(profile.matches("My name is Sam Okafor").count(), 1, "{profile}");

    browser.sees("This is your first brief.");
    browser.sees("Reply to Dana Weiss: Contract");
    browser.sees("Design review");
    browser.assert_sound();
    browser.press("Continue");
    browser.sees("While this machine sleeps");
    browser.assert_sound();
    browser.press("run Matins on a machine");
    browser.sees("enable-linger");
    browser.assert_sound();
    browser.press("Setup");
    browser.press("Skip for now");

    is_at(&mut browser, "/");
    browser.sees("Reply to Dana Weiss: Contract");
    browser.sees("Design review");
    let kinds = column(&home.json(&["connections"]), "kind");
    assert_eq!(kinds, ["mail", "calendar", "notes", "git", "model", "telegram"]);
    let written = fs::read_to_string(home.path().join("config.toml")).unwrap()
        + &home.ok(&["logs"])
        + &home.ok(&["audit", "--json"]);
    assert!(!written.contains("hunter2") && !written.contains(StandInTelegram::TOKEN), "{written}");
}

#[test]
fn without_the_script_a_provider_shows_its_prices_and_every_other_step_is_skipped() {
    let home = home();
    let provider =
        StandInModel::with(Options { key: Some("sk-right"), ..Options::default() }, |_| Answer::text(""));
    let _daemon = home.start();
    let mut browser = Browser::signed_in(&home);
    browser.call("Emulation.setScriptExecutionDisabled", json!({ "value": true }));
    browser.visit("/setup");
    for next in ["mail", "calendar", "notes", "model", "chat", "memory", "brief", "login"] {
        browser.press("Skip for now");
        is_at(&mut browser, &format!("/setup/{next}"));
    }
    browser.visit(home.ok(&["open", "--print"]).trim());
    is_at(&mut browser, "/setup/login");
    browser.press("Skip for now");
    is_at(&mut browser, "/");
    for (command, path) in [("open", "/"), ("setup", "/setup/you")] {
        browser.visit(home.ok(&[command, "--print"]).trim());
        assert_eq!(browser.evaluate("location.pathname"), path);
    }

    for name in ["Sam", "Sam Okafor"] {
        browser.visit("/setup/you");
        browser.fill("Your name", name);
        browser.press("Continue");
        is_at(&mut browser, "/setup/mail");
    }
    fs::create_dir(home.scratch().join("Sync")).unwrap();
    browser.visit("/setup/memory");
    browser.press("Somewhere else");
    browser.fill("Folder", "nowhere");
    browser.press("Continue");
    assert!(error_beside(&mut browser, "folder").contains("is not a full path"));
    for button in ["Browse folders", "Sync"] {
        browser.press(button);
    }
    browser.sees("There are no folders in here.");
    browser.press("Make a folder");
    browser.sees("nothing to make one from");
    let profile = fs::read_to_string(home.scratch().join("Sync/Matins/user/profile.md")).unwrap();
    assert_eq!(
        profile.lines().filter(|line| line.contains("Sam")).collect::<Vec<_>>(),
        ["- My name is Sam Okafor"]
    );

    browser.visit("/setup/model");
    browser.fill("Server address", "anthropic");
    browser.press("More options");
    browser.fill("Provider's address", &provider.url());
    browser.press("Connect");
    browser.fill("API key", "sk-wrong");
    browser.press("Connect");
    assert_eq!(error_beside(&mut browser, "secret"), "Anthropic refused the API key.");
    browser.fill("API key", "sk-right");
    browser.press("Connect");
    // 52,500 tokens in at $2 a million, and 3,500 out at $10.
    browser.sees("about $0.14 a day");
    browser.sees("price unknown");
    assert!(!browser.evaluate("document.documentElement.outerHTML").as_str().unwrap().contains("sk-right"));
    browser.press("Connect");
    browser.sees("Model is connected.");
    assert_eq!(setting(&home, "connections.anthropic.medium"), "claude-sonnet-5-5");
}

#[test]
fn setup_starts_the_daemon() {
    let home = home();
    let link = home.run(&["setup"]);
    let was_running = home.json(&["stop"])["was_running"] == true;
    assert!(was_running && link.succeeded().contains("/login?code="));
}
