use std::fs;

use matins_wiki::{Applied, Catalogue, Clipping, Flaw, Folder, INDEX, lint};

use crate::{TODAY, put, text, wiki};

/// Compiles the one note that is due.
fn compile(folder: &Folder, answer: &str) -> Applied {
    let (plan, mut catalogue) = (folder.plan(false).unwrap(), Catalogue::of(folder).unwrap());
    assert_eq!(plan.due.len(), 1);
    folder.keep_answers(&plan.due[0], &[answer.to_owned()]).unwrap();
    let applied = folder.apply(&plan.due[0], &mut catalogue, TODAY).unwrap();
    catalogue.write_index(folder).unwrap();
    applied
}

fn edit(folder: &Folder, key: &str, old: &str, new: &str) {
    assert!(text(folder, key).contains(old));
    put(folder, key, text(folder, key).replace(old, new));
}

#[test]
fn a_note_rewrites_only_its_own_sections_and_hand_edits_stand() {
    let (_scratch, folder) = wiki(&[("10_raw/a.md", "One")]);
    compile(&folder, "Sure!\n# Rye\nA grain, unlike [[Stone]].\n\nIt is dark.\n# Bread\nMade of [[rye]].");
    put(&folder, "10_raw/b.md", "Two");
    compile(&folder, "# RYE\nIt likes the cold.");
    edit(&folder, "20_wiki/Rye.md", "It is dark.", "It is grey.");
    edit(&folder, INDEX, "- [[Rye]]", "Mine\n- [[Rye]]");
    fs::rename(folder.root().join("20_wiki/Rye.md"), folder.root().join("20_wiki/Secale.md")).unwrap();
    put(&folder, "20_wiki/Secale.md", text(&folder, "20_wiki/Secale.md").replace('\n', "\r\n") + "Below\r\n");

    put(&folder, "10_raw/a.md", "One more");
    let applied = compile(&folder, "# Rye\nA cereal.\n\nIt is dark.");
    assert_eq!(folder.keys("20_wiki").unwrap(), ["20_wiki/Secale.md", INDEX]);
    let rye = text(&folder, "20_wiki/Secale.md");
    assert!(
        ["A cereal.\r\n", "It is grey.", "It likes the cold.", "Below"].iter().all(|part| rye.contains(part)),
        "{rye}"
    );
    assert!(
        !rye.contains("A grain") && !rye.contains("dark") && !rye.replace("\r\n", "").contains('\n'),
        "{rye}"
    );
    assert!(text(&folder, INDEX).contains("Mine") && text(&folder, INDEX).contains("[[Secale]]: A cereal."));
    assert!(lint(folder.root()).unwrap().findings.iter().all(|finding| finding.kind != Flaw::BrokenLink));
    assert_eq!(folder.plan(false).unwrap().unchanged, 2);

    folder.take_back(&applied.reversal).unwrap();
    assert!(text(&folder, "20_wiki/Bread.md").contains("Made of [[Rye|rye]]."));
    assert!(text(&folder, "20_wiki/Secale.md").contains("It is grey."));
    assert!(!folder.root().join("20_wiki/Rye.md").exists());
    assert_eq!(folder.plan(false).unwrap().due.len(), 1);
}

#[test]
fn a_reworded_line_does_not_come_back_and_a_repeated_run_changes_nothing() {
    let (_scratch, folder) = wiki(&[("10_raw/a.md", "One")]);
    compile(&folder, "# Rye\nIt is dark.");
    edit(&folder, "20_wiki/Rye.md", "dark", "grey");
    put(&folder, "10_raw/a.md", "Two");
    compile(&folder, "# Rye\nIt is dark.\n\nIt is old.");
    let once = text(&folder, "20_wiki/Rye.md");
    assert!(!once.contains("dark") && once.contains("grey") && once.contains("old"), "{once}");

    // As after a crash just before the note was marked.
    fs::remove_file(folder.root().join(".matins-wiki/compiled.json")).unwrap();
    let due = folder.plan(false).unwrap().due.remove(0);
    assert_eq!(folder.answers(&due).unwrap().len(), 1);
    folder.apply(&due, &mut Catalogue::of(&folder).unwrap(), TODAY).unwrap();
    assert_eq!(text(&folder, "20_wiki/Rye.md"), once);
}

#[test]
fn a_title_is_only_ever_a_name_in_the_articles_folder() {
    let (_scratch, folder) = wiki(&[("10_raw/a.md", "One")]);
    let titles = ["../../escape", "/tmp/x", ".hidden", "_index", "CLAUDE", "C", "C#", "..."];
    let applied = compile(&folder, &titles.map(|title| format!("# {title}\nText\n")).concat());
    let names = ["C sharp", "C", "CLAUDE (topic)", "a", "escape", "hidden", "index", "tmp x"];
    assert_eq!(applied.articles, names.map(|name| format!("20_wiki/{name}.md")));
}

#[test]
fn a_rebuild_drops_what_came_of_a_deleted_note_and_a_compile_does_not() {
    let (_scratch, folder) = wiki(&[("10_raw/a.md", "One")]);
    compile(&folder, "An answer with no title.");
    fs::remove_file(folder.root().join("10_raw/a.md")).unwrap();
    put(&folder, "10_raw/b.md", "Two");
    compile(&folder, "NONE");
    let snapshot = folder.snapshot("then").unwrap();
    folder.begin_rebuild().unwrap();
    assert!(text(&folder, &format!("{snapshot}/20_wiki/a.md")).contains("An answer with no title."));
    assert_eq!(
        (folder.keys("20_wiki").unwrap(), folder.plan(false).unwrap().due.len()),
        (vec![INDEX.to_owned()], 1)
    );
}

#[test]
fn a_clipping_keeps_its_words_and_its_own_front_matter() {
    let (_scratch, folder) = wiki(&[]);
    let add = |text: &str, is_markdown| {
        let clipping = Clipping {
            title: None,
            source: "here: \"now\"".into(),
            text: text.into(),
            is_markdown,
            flaw: None,
        };
        folder.add(&clipping, TODAY).unwrap()
    };
    let clipped = "---\ntitle: Rye\ntags: [grain]\n---\n![[field.png]]";
    let expected = "---\ntitle: Rye\ntags: [grain]\nsource: \"here: \\\"now\\\"\"\ningested: 2027-03-01\n---\n\n![[field.png]]\n";
    assert_eq!(text(&folder, &add(clipped, true).key), expected);
    assert!(add(clipped, true).written.is_none());
    assert_eq!(add(&format!("{clipped} again"), true).key, "10_raw/2027-03-01 Rye (2).md");

    let page = text(
        &folder,
        &add(&format!("![x](https://example.org/x) <% run %>\n{}", "word ".repeat(2000)), false).key,
    );
    let body = page.split("---\n").nth(2).unwrap();
    assert!(!body.contains("![") && !body.contains("<%") && body.matches("word").count() == 2000, "{page}");
}
