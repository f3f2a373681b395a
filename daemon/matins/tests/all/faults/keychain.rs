//! gnome-keyring stops answering, as any keychain does while it asks to be unlocked.

use matins_testkit::keyring::Keyring;
use matins_testkit::process::wait_for;
use matins_testkit::webhook::WebhookReceiver;

#[test]
fn a_keychain_that_does_not_answer_holds_up_only_what_it_has_not_given_yet() {
    let (folder, webhook, mut home) = (tempfile::tempdir().unwrap(), WebhookReceiver::start(), crate::home());
    let keyring = Keyring::start(folder.path());
    home.env.push(("MATINS_SECRETS".into(), String::new()));
    home.env.push(("DBUS_SESSION_BUS_ADDRESS".into(), keyring.bus()));
    home.ok(&["connect", "webhook", &webhook.url()]);
    let remind = |text| home.ok(&["remind", "in 1 second", text]);
    let arrives = |text| wait_for(text, || webhook.messages().into_iter().find(|it| it.text.contains(text)));

    let _daemon = keyring.while_silent(|| {
        let daemon = home.start();
        remind("Feed the cat");
        wait_for("the problem", || home.run(&["status"]).stdout.contains("has not answered").then_some(()));
        daemon
    });
    arrives("Feed the cat");
    keyring.while_silent(|| {
        remind("Water the ferns");
        arrives("Water the ferns");
    });
}
