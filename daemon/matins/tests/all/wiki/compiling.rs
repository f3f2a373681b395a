use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use matins_testkit::process::wait_for;

use super::*;

#[test]
fn hand_edits_survive_a_changed_note_a_rebuild_and_an_undo() {
    let home = home();
    let model = connect_model(&home, "openai", librarian);
    let note = ingest(&home, "Rye", RYE);
    home.ok(&["wiki", "compile"]);
    let edited =
        read(&home, "20_wiki/Rye.md").replace("See also", "Mine, inside.\n\nSee also") + "Mine, below.\n";
    fs::write(path(&home, "20_wiki/Rye.md"), edited).unwrap();
    let assert_says =
        |words: &str| assert_has(&read(&home, "20_wiki/Rye.md"), &[words, "Mine, inside.", "Mine, below."]);

    fs::write(&note, fs::read_to_string(&note).unwrap().replace("fast", "slowly")).unwrap();
    assert_has(&home.ok(&["wiki", "compile", "--preview"]), &["Rye.md → 20_wiki/Baking.md, 20_wiki/Rye.md"]);
    home.ok(&["wiki", "compile"]);
    assert_says("ferments slowly");
    home.ok(&["undo"]);
    assert_says("ferments fast");

    let (before, snapshots) = (read(&home, "20_wiki/Rye.md"), ".matins-wiki/snapshots");
    assert_has(&home.ok(&["wiki", "compile", "--full"]), &["Rebuild the wiki @default from 1 note", "Cost"]);
    assert_eq!((model.asked().len(), count(&home, snapshots)), (2, 0));
    home.ok(&["approve"]);
    assert_eq!(model.asked().len(), 3);
    assert_says("ferments slowly");
    let snapshot = fs::read_dir(path(&home, snapshots)).unwrap().next().unwrap().unwrap().path();
    assert_eq!(fs::read_to_string(snapshot.join("20_wiki/Rye.md")).unwrap(), before);
}

#[test]
fn a_killed_compile_goes_on_where_it_was() {
    let (home, hangs) = (home(), Arc::new(AtomicBool::new(true)));
    let switch = hangs.clone();
    let model = connect_model(&home, "openai", move |asked| {
        if asked.user.contains("The note \"Rye\"") && switch.load(Relaxed) {
            Answer::Hang
        } else {
            librarian(asked)
        }
    });
    for title in ["Oats", "Rye", "Spelt"] {
        ingest(&home, title, &format!("{title} grows here."));
    }
    let mut compile = home.command(&["wiki", "compile"]).spawn().unwrap();
    wait_for("the second note", || (model.asked().len() == 2).then_some(()));
    compile.kill().and_then(|()| compile.wait()).unwrap();

    hangs.store(false, Relaxed);
    assert_has(&home.ok(&["wiki", "compile"]), &["Compiled 2 notes"]);
    assert_eq!(model.asked().len(), 4);
    assert_has(&read(&home, "20_wiki/_index.md"), &["[[Oats]]", "[[Rye]]", "[[Spelt]]"]);
}

#[test]
fn the_daemon_carries_out_a_rebuild_that_was_approved_by_phone() {
    let home = home();
    let model = connect_model(&home, "openai", librarian);
    ingest(&home, "Rye", RYE);
    home.ok(&["wiki", "compile"]);
    let (phone, _daemon) = (Phone::connect(&home), home.start());
    phone.ask("/wiki compile --full", "Rebuild the wiki");
    phone.tap("Approve", "Compiled 1 note");
    assert_eq!(model.asked().len(), 2);
}

#[test]
fn a_note_that_the_model_refuses_holds_up_no_other() {
    let home = home();
    let refuse_oats =
        |asked: &Asked| if asked.user.contains("Oats") { Answer::error(400) } else { librarian(asked) };
    let _model = connect_model(&home, "openai", refuse_oats);
    ingest(&home, "Oats", "They grow here.");
    ingest(&home, "Rye", RYE);
    assert_has(&home.ok(&["wiki", "compile"]), &["Compiled 1 note", "Left out: 10_raw/", "Oats.md"]);
}
