use matins_testkit::browser::Browser;
use matins_testkit::chat::{Keyboard, Speaker};
use matins_testkit::slack::StandInSlack;

use crate::home;

#[test]
fn the_wizard_takes_slacks_tokens_one_after_the_other_and_pairs() {
    let (home, slack) = (home(), StandInSlack::start());
    let _daemon = home.start();
    let mut browser = Browser::signed_in(&home);
    browser.visit("/setup/chat?kind=slack");
    assert_eq!(browser.text("a[href*=manifest_json]"), "1. Create the app, with its settings filled in");
    browser.assert_sound();
    browser.fill("Tokens", StandInSlack::APP_TOKEN);
    browser.press("More options");
    browser.fill("Web API server", &slack.api_url());
    browser.press("Connect");
    browser.sees("Enter the bot token (xoxb-…) too.");
    browser.fill("Tokens", StandInSlack::BOT_TOKEN);
    browser.press("Connect");
    browser.until("document.querySelector('.qr path')");
    browser.sees("Next, send @matins this code:");
    slack.say(Speaker::Owner, &browser.text("#code"));
    browser.sees("Slack is connected.");
    assert_eq!(home.ok(&["config", "get", "connections.slack.owner"]).trim(), StandInSlack::OWNER);
}
