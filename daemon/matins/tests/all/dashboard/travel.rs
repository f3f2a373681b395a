use matins_testkit::browser::Browser;
use matins_testkit::process::wait_for;
use matins_testkit::radicale::Radicale;

#[test]
fn a_stay_and_alarms_are_turned_on_and_off() {
    let (home, server) = (crate::home(), Radicale::start());
    server.make_calendar("home");
    home.connect_with_secret(&["calendar", &server.url()], Radicale::PASSWORD);
    let _daemon = home.start();
    let mut browser = Browser::signed_in(&home);
    browser.visit("/schedule");
    browser.fill("I’m in", "Portland");
    browser.fill("Until", "Friday");
    browser.press("Use its time");
    browser.sees("could be in several time zones");
    browser.assert_sound();
    browser.fill("I’m in", "Seattle");
    browser.press("Use its time");
    browser.sees("on Seattle time through Friday");
    browser.press("I’m back");
    browser.sees("Your stay in Seattle is over");

    browser.press("Turn on alarms");
    browser.sees("Reminders are mirrored as alarms");
    wait_for("the calendar", || home.ok(&["audit", "--type", "alarms"]).contains("done").then_some(()));
    assert!(server.text("matins-reminders").contains("Matins reminders"));
    browser.press("Turn off: alarms");
    browser.sees("no longer mirrored");
}
