use std::fs;

use matins_memory::Patch;

use crate::{Folder, NOTE, SAVES, lines, page};

const BEGIN: &str = "<!-- matins:status -->\n";
const END: &str = "<!-- /matins:status -->\n";

fn write(folder: &Folder, wanted: &[&str]) -> Patch {
    folder.memory.write_fenced(&page(NOTE), "status", &lines(wanted)).unwrap()
}

#[test]
fn only_the_lines_that_matins_wrote_are_replaced() {
    for save in SAVES {
        let folder = Folder::with_note("# Garden\n");
        write(&folder, &["- a", "- [ ] b", "- c", "- d"]);
        assert_eq!(folder.read(NOTE), format!("# Garden\n\n{BEGIN}- a\n- [ ] b\n- c\n- d\n{END}"));
        folder.write(NOTE, &save(&format!("{BEGIN}- a\n  - mine\n- [x] b\n- c, changed\n- d\n{END}- d\n")));
        write(&folder, &["- new", "- a", "- [ ] b"]);
        let expected = save(&format!("{BEGIN}- new\n- a\n  - mine\n- [x] b\n- c, changed\n{END}- d\n"));
        assert_eq!(folder.read(NOTE), expected);
        let before = folder.memory.pages().unwrap();
        assert!(write(&folder, &["- new", "- a", "- [ ] b"]).is_empty());
        assert_eq!(folder.memory.pages().unwrap(), before);
    }
}

#[test]
fn a_line_that_the_owner_typed_first_stays_theirs() {
    let folder = Folder::new();
    write(&folder, &["- a"]);
    folder.write(NOTE, &format!("{BEGIN}- a\n- mine\n{END}"));
    assert!(write(&folder, &["- a", "- mine"]).is_empty());
    write(&folder, &[]);
    assert_eq!(folder.read(NOTE), format!("{BEGIN}- mine\n{END}"));
}

#[test]
fn a_lost_marker_is_mended() {
    for lost in [BEGIN, END] {
        let folder = Folder::new();
        write(&folder, &["- a", "- b"]);
        folder.write(NOTE, &format!("Above\n{}Below\n", folder.read(NOTE).replace(lost, "")));
        write(&folder, &["- c"]);
        assert_eq!(folder.read(NOTE), format!("Above\n{BEGIN}- c\n{END}Below\n"));
    }
}

#[test]
fn lines_that_an_undo_brings_back_are_generated_again() {
    let folder = Folder::new();
    write(&folder, &["- a"]);
    folder.memory.apply(&write(&folder, &["- b"]).inverse()).unwrap();
    assert_eq!(write(&folder, &["- c"]).removed(), ["- a"]);
    assert!(folder.memory.write_fenced(&page(NOTE), "a --> b", &[]).is_err());
}

#[test]
fn the_index_links_to_pages_and_recent_journals() {
    let folder = Folder::with_note("Peas\n");
    (10..20).for_each(|day| folder.write(&format!("daily/2027-01-{day}.md"), "A day\n"));
    folder.write("projects/a]] ![b](c).md", "");
    folder.memory.write_index().unwrap();
    let index = folder.read("index.md");
    assert!(index.contains("## projects\n\n- [[./projects/note|note]]\n\n## rules"), "{index}");
    assert!(index.contains("01-13") && !index.contains("01-12") && !index.contains("inbox"));
    let links: Vec<&str> = index.lines().filter_map(|line| line.strip_prefix("- ")).collect();
    assert!(links.len() == 15 && links.iter().all(|link| folder.memory.path(&page(link)).exists()));

    let before = folder.memory.pages().unwrap();
    folder.memory.write_index().unwrap();
    assert_eq!(folder.memory.pages().unwrap(), before);
    fs::remove_file(folder.path.join("index.md")).unwrap();
    folder.memory.write_index().unwrap();
    assert!(!folder.path.join("index.md").exists());
}

#[test]
fn a_line_of_the_owners_that_was_moved_and_moved_back_is_still_theirs() {
    let folder = Folder::new();
    write(&folder, &["- [ ] a", "- b", "- c"]);
    folder.write(NOTE, &format!("{BEGIN}- [x] a (done)\n- b\n- c\n{END}"));
    let moved = write(&folder, &["- b", "- c", "- [ ] a"]);
    assert_eq!(moved.removed(), ["- [x] a (done)"]);
    folder.memory.apply(&moved.inverse()).unwrap();
    write(&folder, &[]);
    assert_eq!(folder.read(NOTE), format!("{BEGIN}- [x] a (done)\n{END}"));
}
