use super::*;

fn add_ours(text: &str) -> Result<String> {
    Ok(if text.contains("ours") { text.to_owned() } else { format!("ours\n{text}") })
}

/// Edits a file that holds "old", after `prepare`, while the owner makes these saves one by one.
fn result_of(prepare: impl FnOnce(&Path), saves: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.md");
    fs::write(&path, "old\n").unwrap();
    prepare(&path);
    let mut saves = saves.iter();
    let change = |text: &str| {
        saves.next().inspect(|save| fs::write(&path, save).unwrap());
        add_ours(text)
    };
    edit(&path, change).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    fs::read_to_string(path).unwrap()
}

fn displaced(path: &Path) -> PathBuf {
    displaced_path(path, "old\n", "ours\nold\n")
}

#[test]
fn a_save_between_our_read_and_our_write_wins() {
    assert_eq!(result_of(|_| (), &["reworded\n"]), "ours\nreworded\n");
}

#[test]
fn an_edit_on_top_of_an_unmerged_one_loses_neither() {
    let crash_then_edit = |path: &Path| {
        fs::write(displaced(path), "old\nfirst\n").unwrap();
        fs::write(path, "ours\nold\nsecond\n").unwrap();
    };
    assert_eq!(result_of(crash_then_edit, &[]), "ours\nold\nsecond\n\nfirst\n");
}

#[test]
fn every_state_that_a_crash_can_leave_is_finished() {
    let staged = |path: &Path| fs::write(displaced(path), "ours\nold\n").unwrap();
    assert_eq!(result_of(staged, &[]), "ours\nold\n");
    let moved_away = |path: &Path| fs::rename(path, displaced(path)).unwrap();
    assert_eq!(result_of(moved_away, &[]), "ours\nold\n");
    let exchanged = |path: &Path| assert!(swap(path, "old\n", "ours\nold\n").unwrap());
    assert_eq!(result_of(exchanged, &[]), "ours\nold\n");
    let exchanged_with_an_edit = |path: &Path| {
        exchanged(path);
        fs::write(displaced(path), "reworded\n").unwrap();
    };
    assert_eq!(result_of(exchanged_with_an_edit, &[]), "ours\nreworded\n");
}

#[test]
fn the_effect_is_that_on_the_version_which_stands() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.md");
    fs::write(&path, "old\n").unwrap();
    let mut save = Some("ours, typed by the owner\n");
    let change = |text: &str| {
        save.take().inspect(|save| fs::write(&path, save).unwrap());
        add_ours(text)
    };
    let effect = edit(&path, change).unwrap();
    assert_eq!(effect.before, effect.after);
}

#[test]
fn a_save_that_lands_after_a_prompt_edit_has_returned_is_merged() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.md");
    fs::write(&path, "ours\nold\nkept\n").unwrap();
    // Just emptied, as by an editor that saves in place, so that it is waited for longer than a busy machine takes.
    let displaced = displaced_path(&path, "old\nkept\n", "ours\nold\nkept\n");
    fs::write(&displaced, "").unwrap();
    merge_later(path.clone(), "old\nkept\n".to_owned(), "ours\nold\nkept\n".to_owned());
    fs::write(displaced, "old\nreworded\n").unwrap();
    edit(&path, |text| Ok(text.to_owned() + if text.contains("next") { "" } else { "next\n" })).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "ours\nold\nreworded\nnext\n");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_page_that_is_deleted_just_after_a_prompt_edit_stays_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.md");
    fs::write(&path, "old\n").unwrap();
    assert_eq!(edit_promptly(&path, add_ours).unwrap().after, "ours\nold\n");
    fs::remove_file(path).unwrap();
    settle();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
