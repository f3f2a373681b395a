//! Saying what is work, and what a channel carries.

use super::*;

#[test]
fn repositories_are_work_all_else_is_personal_and_channels_carry_both_until_the_owner_says() {
    let (desk, repository) = (Desk::with_mail(&[]), tempfile::tempdir().unwrap());
    assert!(
        std::process::Command::new("git")
            .args(["init", "-q"])
            .current_dir(&repository)
            .status()
            .unwrap()
            .success()
    );
    desk.ok(&["connect", "git", repository.path().to_str().unwrap(), "--name", "code"]);
    let _hook = desk.webhook();
    let listed = desk.json(&["connections"]);
    assert_eq!(
        [&listed[0]["sphere"], &listed[1]["sphere"], &listed[2]["carries"]],
        ["personal", "work", "both"]
    );

    assert_has(&desk.ok(&["connect", "mail", "Maildir", "--name", "mail", "--sphere", "work"]), &["is work"]);
    desk.ok(&["connect", "mail", "Maildir", "--name", "mail"]);
    assert_eq!(setting(&desk, "connections.mail.sphere"), "work");
    assert_has(&desk.ok(&["sphere", "webhook", " Personal"]), &["carries only personal"]);
    assert_has(&desk.ok(&["connections"]), &["carries personal"]);
    desk.ok(&["undo"]);
    assert_eq!(setting(&desk, "connections.webhook.carries"), "both");
    assert_has(&refusal(&desk, &["sphere", "mail", "both"]), &["not work or personal"]);
    assert_has(&refusal(&desk, &["config", "set", "connections.mail.carries", "work"]), &["no setting"]);
}

#[test]
fn a_mistyped_mark_lets_nothing_through() {
    let desk = two_lives();
    let work = channel(&desk, "work");
    let path = desk.path().join("config.toml");
    let settings = fs::read_to_string(&path).unwrap();
    for (typo, complaint) in [("carry = \"work\"", "did you mean carries"), ("carries = \"wrok\"", "wrok")] {
        fs::write(&path, settings.replace("carries = \"work\"", typo)).unwrap();
        assert_has(&desk.run(&["run", "morning"]).stderr, &[complaint]);
        assert!(work.requests().is_empty());
    }
}

#[test]
fn what_is_in_both_spheres_is_personal_and_comes_once() {
    let desk = two_accounts();
    let (work, personal) = (channel(&desk, "work"), channel(&desk, "personal"));
    let to_both = letter(MIA, "Keys", "Could you bring the keys?").hours_ago(5);
    desk.deliver(&to_both);
    deliver_at_home(&desk, &to_both);
    desk.ok(&["run", "morning"]);
    assert_has(&all_of(&personal), &["1. Reply to Mia"]);
    assert_lacks(&all_of(&work), &["Keys"]);
}
