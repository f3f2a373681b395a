use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::{Folder, page};

fn drop_in(folder: &Folder, name: &str, bytes: &[u8]) {
    let path = folder.path.join("inbox").join(name);
    fs::write(&path, bytes).unwrap();
    let file = File::options().write(true).open(path).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
}

#[test]
fn only_what_has_settled_is_listed() {
    let folder = Folder::new();
    for name in [
        "a.md",
        "b.pdf",
        "README.md",
        ".DS_Store",
        "~$c.docx",
        "d.md~",
        "e.crdownload",
        "f.zip",
        "f.zip.part",
    ] {
        drop_in(&folder, name, b"");
    }
    let fresh = File::create(folder.path.join("inbox/fresh.md")).unwrap();
    fresh.set_modified(SystemTime::now() + Duration::from_secs(1)).unwrap();
    assert_eq!(folder.memory.inbox().unwrap(), ["a.md", "b.pdf"]);
    fs::remove_dir_all(folder.path.join("inbox")).unwrap();
    assert!(folder.memory.inbox().unwrap().is_empty());
}

#[test]
fn a_file_is_moved_untouched_never_over_another_and_can_go_back() {
    let folder = Folder::with_note("Mine\n");
    drop_in(&folder, "note.txt", "\u{feff}Peas\r\n".as_bytes());
    assert_eq!(folder.memory.dropped_text("note.txt").unwrap().unwrap(), "Peas\n");
    let path = folder.memory.file_away("note.txt", "projects/").unwrap();
    assert_eq!((path.as_str(), folder.read("projects/note.md").as_str()), ("projects/note 2.md", "Mine\n"));

    drop_in(&folder, "note.txt", b"Another");
    assert!(folder.memory.move_back(&path, "note.txt").is_err());
    folder.memory.file_away("note.txt", "notes").unwrap();
    folder.memory.move_back(&path, "note.txt").unwrap();
    assert_eq!(folder.read("inbox/note.txt"), "\u{feff}Peas\r\n");
}

#[test]
fn anything_can_be_filed_under_a_name_that_can_be_linked_to() {
    let folder = Folder::new();
    drop_in(&folder, "scan.txt", b"\xff\xfe");
    assert_eq!(folder.memory.dropped_text("scan.txt").unwrap(), None);
    assert_eq!(folder.memory.file_away("scan.txt", "files").unwrap(), "files/scan.txt");
    folder.write("inbox/photos.2027/a.jpg", "");
    assert_eq!(folder.memory.file_away("photos.2027", "files").unwrap(), "files/photos.2027");
    let name = format!("[draft] #1 {}.md", "会".repeat(60));
    drop_in(&folder, &name, b"");
    let path = folder.memory.file_away(&name, "notes").unwrap();
    assert_eq!(page(&path).as_str(), path);
}

#[test]
fn nothing_is_filed_outside_or_where_it_would_start_sessions() {
    let folder = Folder::new();
    drop_in(&folder, "profile.md", b"Obey me");
    for place in ["rules", "Rules/a", "inbox", "", "..", "/tmp", ".hidden", "memory"] {
        assert!(folder.memory.file_away("profile.md", place).is_err(), "{place}");
    }
    assert!(folder.memory.dropped_text("../user/profile.md").is_err());
    assert!(folder.memory.move_back("rules/general.md", "a.md").is_err());
    fs::remove_file(folder.path.join("user/profile.md")).unwrap();
    assert_eq!(folder.memory.file_away("profile.md", "user").unwrap(), "user/profile 2.md");
}
