//! Search by meaning, with the real intfloat/e5-small-v2.

use matins_testkit::embeddings::{e5_small, hub};
use matins_testkit::process::wait_for;

use super::*;

const NOTES: [(&str, &str); 4] = [
    (
        "Monday",
        "Rain all morning, so we stayed in and played cards until noon.\n\nThe mechanic replaced the brakes and the clutch.",
    ),
    ("Tuesday", "Baked rye bread with caraway."),
    ("Wednesday", "The vet says that Bello needs his rabies shot."),
    ("Thursday", "Practised scales on the cello."),
];

#[test]
fn a_downloaded_model_finds_what_has_none_of_the_words() {
    let mail = [letter(DANA, "Saturday", "Our plane lands in Lisbon at nine.")];
    let (desk, hub) = (with_notes(Desk::with_mail(&mail), &NOTES), hub());
    assert_eq!(titles(&desk, "Who repaired my car?"), [""; 0]);
    desk.ok(&["connect", "embeddings", "--hub", &hub.url()]);
    desk.ok(&["sync"]);
    let found = desk.json(&["search", "Who repaired my car?"]);
    assert_eq!(found[0]["title"], "Monday");
    assert_eq!(found[0]["snippet"], "…The mechanic replaced the brakes and the clutch.");
    assert_eq!(titles(&desk, "dog vaccination")[0], "Wednesday");
    assert_eq!(titles(&desk, "Which flight to Portugal?")[0], "Saturday");
    assert_lacks(&desk.ok(&["search", "Which flight to Portugal?", "--kind", "note"]), &["Saturday"]);
    assert_eq!(titles(&desk, "INV-2041"), [""; 0]);

    // A damaged model costs the meaning, and not the search.
    let weights = desk.path().join("models/intfloat/e5-small-v2/model.safetensors");
    fs::File::options().write(true).open(weights).unwrap().set_len(1 << 20).unwrap();
    assert_eq!(titles(&desk, "Who baked the bread?"), ["Tuesday"]);
    assert_has(&desk.run(&["doctor"]).stdout, &["it is cut short", "matins reconnect embeddings"]);
    let missing = ["connect", "embeddings", "--model", "intfloat/none", "--hub", &hub.url()];
    assert_has(&refusal(&desk, &missing), &["has no public model intfloat/none"]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_daemon_follows_edits_and_keeps_no_model_loaded() {
    let desk = with_notes(Desk::with_mail(&[]), &NOTES);
    desk.ok(&["connect", "embeddings", "--model", e5_small().to_str().unwrap()]);
    let daemon = desk.start();
    let first = || titles(&desk, "Which musical instrument?").into_iter().next();
    wait_for("the notes to be read", || first().filter(|title| title == "Thursday"));
    fs::write(desk.scratch().join("vault/Thursday.md"), "Paid the rent.").unwrap();
    fs::write(desk.scratch().join("vault/Tuesday.md"), "Tuned the violin.").unwrap();
    wait_for("the edits to be read", || first().filter(|title| title == "Tuesday"));
    let children =
        |thread: fs::DirEntry| fs::read_to_string(thread.path().join("children")).unwrap_or_default();
    wait_for("the model to be unloaded", || {
        let mut threads = fs::read_dir(format!("/proc/{}/task", daemon.id())).unwrap().flatten();
        threads.all(|thread| children(thread).is_empty()).then_some(())
    });
}
