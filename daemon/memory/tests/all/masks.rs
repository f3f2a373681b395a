use std::borrow::Cow;

use crate::{Folder, SAVES, lines, page};

fn with_rules(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("rules/private.md", text);
    folder
}

#[test]
fn a_mask_works_however_it_is_typed() {
    let typed = [
        "- mask: Blue Bird\n",
        "mask:blue bird  \n",
        "  * Mask: `Blue Bird` <!-- the client -->\n",
        "1. `mask: Blue Bird`\n",
        "> - [x] **mask:** \"Blue Bird\"\n",
        "```\n+ mask: `/BLUE\\s+bird/`\n",
        "- mask: /blue\\sb[a-z]+/i\n",
        "- mask: blue\n- mask: ue bi\n- mask: /ird/\n- mask: /x*/\n",
    ];
    for (text, save) in typed.iter().flat_map(|text| SAVES.map(|save| (text, save))) {
        let folder = with_rules(&save(text));
        assert_eq!(folder.memory.masks().unwrap().apply("é BLUE\nbird."), "é [masked].", "{text}");
        assert!(!folder.memory.context(1000, &|_, _| true).unwrap().to_lowercase().contains("mask"));
    }
}

#[test]
fn a_mask_is_not_missed_between_bare_carriage_returns() {
    assert_eq!(
        with_rules("# Rules\r- mask: Bluebird\r").memory.masks().unwrap().apply("Bluebird"),
        "[masked]"
    );
}

#[test]
fn other_lines_hide_nothing() {
    let folder = with_rules("<!-- - mask: Bluebird -->\n- Face mask: Bluebird\n- mask:\n- mask: a.c\n");
    folder.write("projects/note.md", "- mask: Bluebird\n");
    let masks = folder.memory.masks().unwrap();
    assert!(matches!(masks.apply("Project Bluebird ACC-123456 abc"), Cow::Borrowed(_)));
}

#[test]
fn a_mask_that_cannot_be_used_is_an_error_that_does_not_quote_it() {
    for pattern in ["/(Bluebird/", r"/Bluebird\d+", r"/Bluebird\w{999}{999}/", &"Bluebird".repeat(100)] {
        let failure = with_rules(&format!("# Rules\n- mask: {pattern}\n")).memory.masks().err().unwrap();
        assert!(failure.cause.contains("rules/private.md, line 2") && !failure.cause.contains("Bluebird"));
    }
    assert!(with_rules(&"- mask: a\n".repeat(201)).memory.masks().is_err());
    let folder = Folder::new();
    folder.write("rules/.private.md.icloud", "");
    assert!(folder.memory.masks().is_err());
}

#[test]
fn no_edit_adds_changes_or_removes_a_mask() {
    let folder = with_rules("- mask: Bluebird\n- Be brief\n");
    let (memory, page) = (&folder.memory, page("rules/private"));
    assert!(memory.append(&page, None, &lines(&["- mask: e"])).is_err());
    assert!(memory.write_fenced(&page, "a", &lines(&["- mask: e"])).is_err());
    assert!(memory.replace(&page, "Be brief", Some("mask: e")).is_err());
    assert!(memory.replace(&page, "mask: Bluebird", None).is_err());
    memory.remove_where(&page, &|_| true).unwrap();
    assert_eq!(folder.read("rules/private.md"), "- mask: Bluebird\n");
}
