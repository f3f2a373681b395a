use matins_testkit::browser::Browser;
use matins_testkit::slack::StandInSlack;

use crate::talk::found;

#[test]
fn a_workspace_is_connected_and_a_message_is_read_and_answered() {
    let (home, slack) = (crate::home(), StandInSlack::start());
    let root = slack.said(30, "URAVI", "CGENERAL", "&lt;b&gt;The build is red");
    slack.replied(20, "UDANA", &root, &format!("<@{}> can you look at the linker?", StandInSlack::OWNER));
    let _daemon = home.start();
    let mut browser = Browser::signed_in(&home);
    browser.visit("/connections/add/slack-inbox");
    browser.fill("User token", StandInSlack::USER_TOKEN);
    browser.press("More options");
    browser.fill("Web API server", &slack.api_url());
    browser.press("Connect");
    browser.sees("Slack inbox is connected");
    home.ok(&["sync"]);

    browser.visit(&format!("/items/{}", found(&home, "linker")));
    browser.sees("Reply to Dana Weiss (#general): can you look at the linker?");
    browser.sees("Open in Slack");
    assert!(browser.text("#lines").contains("<b>The build is red"));
    browser.assert_sound();
    browser.fill("Your reply", "Looking now");
    browser.press("Send now");
    browser.sees("Replied to #general on Slack");
    assert!(browser.text("#lines").contains("Looking now"));
    assert_eq!(slack.posted()[0]["thread_ts"], root);
}
