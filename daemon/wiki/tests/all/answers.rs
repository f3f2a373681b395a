use matins_wiki::{Folder, Inquiry};

use crate::{TODAY, text, wiki};

fn kitchen() -> (tempfile::TempDir, Folder) {
    wiki(&[
        ("10_raw/late.md", "---\ndate: 2026-05-01\n---\nNow the starter lives in the fridge."),
        ("10_raw/2024-01-09 early.md", "It rained. My first starters died of heat."),
        ("10_raw/tokyo.md", "東京で会議がある"),
        ("20_wiki/Bread.md", "Needs [[Yeast]]."),
        ("20_wiki/Yeast.md", "A fungus."),
        ("20_wiki/Beer.md", "Brewed with [[yeast]]."),
        ("30_outputs/old.md", "A starter is a fungus in the fridge."),
    ])
}

#[test]
fn only_lines_that_cite_and_quote_what_was_given_stand() {
    let (_scratch, folder) = kitchen();
    let findings = folder.look_into(Inquiry::Ask("Which fridge?".into())).unwrap();
    assert_eq!(findings.passages().count(), 1);
    let said = "In short:\nIt \"lives in the Fridge\" [1][1].\n\nIt is warm [2].\nIt \"lives on the moon\" [1].\n\
                ## More\nNo source.\nSee ![x](https://example.org/x) in [[late]].";
    let answer = findings.answer(Some(said)).unwrap();
    assert_eq!(
        answer.text,
        "In short:\nIt \"lives in the Fridge\" [1].\n\nSee ![x](https://example.org/x) in late [1]."
    );
    assert_eq!(answer.dropped, 4);
    let saved = text(&folder, &folder.save_answer(&answer, TODAY).unwrap().0);
    assert!(
        saved.contains("Fridge\" [[10_raw/late|(1)]].") && saved.ends_with("1. [[10_raw/late|late]]\n"),
        "{saved}"
    );
    assert!(!saved.contains("!["), "{saved}");
    for (said, cause) in [("It is warm [0].", "cited none"), ("NONE.", "does not answer")] {
        assert!(findings.answer(Some(said)).err().unwrap().cause.contains(cause));
    }
    assert!(folder.look_into(Inquiry::Ask("会議".into())).is_ok());
    assert!(folder.look_into(Inquiry::Ask("submarines".into())).is_err());
}

#[test]
fn a_timeline_and_a_way_by_links_need_no_model() {
    let (_scratch, folder) = kitchen();
    let plain = |inquiry| folder.look_into(inquiry).unwrap().answer(None).unwrap().text;
    assert_eq!(
        plain(Inquiry::Trace("starter".into())),
        "- 2024-01-09: My first starters died of heat. [1]\n- 2026-05-01: Now the starter lives in the fridge. [2]"
    );
    assert_eq!(
        plain(Inquiry::connecting("bread and beer").unwrap()),
        "- No page names both.\n- By links: Bread [1] → Yeast [2] → Beer [3]"
    );
}
