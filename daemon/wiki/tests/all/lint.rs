use std::path::Path;
use std::process::Command;

use matins_wiki::{Flaw, lint};

use crate::{put, wiki};

fn found(folder: &Path, kind: Flaw) -> Vec<String> {
    lint(folder).unwrap().findings.iter().filter(|it| it.kind == kind).map(ToString::to_string).collect()
}

#[test]
fn links_follow_obsidians_rules() {
    let target = "# Top\n## What's new?\nA block ^abc-1\n";
    let (_scratch, folder) = wiki(&[
        ("a/Plan.md", &format!("---\naliases: [Scheme]\n---\n{target}")),
        ("a/Cafe\u{301}.md", ""),
        ("a/v1.2.md", ""),
        ("a/My map.png", ""),
        ("b/c/Plan.md", ""),
    ]);
    let check = |link: &str| {
        put(&folder, "a/Note.md", format!("# Here\n\n{link}\n"));
        found(folder.root(), Flaw::BrokenLink).len()
    };
    for sound in [
        "[[plan]] [[Plan.md|label]] [[ Plan ]] [[c/Plan]] [[/a/Plan]] [[../b/c/Plan]] [[./Plan]] [[Café]] [[v1.2]]",
        "[[Plan#top]] [[Plan#Top#What's new]] [[Plan#^abc-1]] [[#Here]] ![[My map.png|100]] [[My map.png#page=2]]",
        "[x](Plan.md) [x](Plan.md#Top) ![x](My%20map.png) ![x](<My map.png>) [x](https://example.org/no) [x](mailto:a@b.c)",
        "| a | b |\n|---|---|\n| [[Plan\\|label]] | c |",
        "`[[No]]` \\[\\[No]] <!-- [[No]] --> $[[1, 2]]$ [^1]\n\n```\n[[No]]\n```\n\n    [[No]]\n\n[^1]: No",
    ] {
        assert_eq!(check(sound), 0, "{sound}");
    }
    for broken in [
        "[[No]]",
        "[[Scheme]]",
        "[[My map]]",
        "[[x/Plan]]",
        "[[/Plan]]",
        "[[../Plan]]",
        "[[../../../Plan]]",
        "[[Plan#No]]",
        "[[Plan#^no]]",
        "[[Plan#What's new#Top]]",
        "[[c/Plan#Top]]",
        "[[#No]]",
        "![[No.png]]",
        "[x](No.md)",
        "> - [[No]]",
    ] {
        assert_eq!(check(broken), 1, "{broken}");
    }
}

#[test]
fn a_workspace_in_a_vault_is_checked_against_all_of_it() {
    let (_scratch, folder) = wiki(&[
        (".obsidian/app.json", "{}"),
        ("Diary.md", "[[Rye]] [[Not ours]]"),
        ("W/20_wiki/_index.md", "[[Rye]] [[Oats]] [[Spelt]]"),
        ("W/20_wiki/Rye.md", "---\ntitle: Rye\nsee: [\"[[Spelt]]\", \"[[Emmer]]\"]\n---\n[[Diary]]"),
        ("W/20_wiki/Oats.md", "---\ntitle: Oats\n---\n[[Oats]]\n\n[[Barley]]"),
        ("W/20_wiki/Spelt.md", "No front matter"),
        ("W/10_raw/Clip.md", "---\nsource: x\n---\n"),
    ]);
    let workspace = folder.root().join("W");
    let broken =
        ["20_wiki/Oats.md:6: [[Barley]] leads to no file", "20_wiki/Rye.md:3: [[Emmer]] leads to no file"];
    assert_eq!(found(&workspace, Flaw::BrokenLink), broken);
    assert_eq!(found(&workspace, Flaw::Orphan), ["20_wiki/Oats.md: no other note links to it"]);
    assert_eq!(found(&workspace, Flaw::FrontMatter), ["20_wiki/Spelt.md: it has no \"title\""]);
}

#[test]
fn front_matter_that_is_broken_or_unlike_the_rest_has_drifted() {
    let (_scratch, folder) = wiki(&[
        ("books/Type.md", "---\ntags: book\nread: last May\n---\n"),
        ("books/Name.md", "---\nTag: [book]\nread:\n---\n"),
        ("books/Lack.md", "---\ntags: [book]\n---\n"),
        ("Open.md", "---\ntags: [book]\n"),
        ("Twice.md", "---\na: 1\na: 2\n---\n"),
        ("Rule.md", "---\nNo front matter, only a rule.\n"),
        ("Templates/Book.md", "---\nread: {{date}}\n---\n[[{{title}}]]"),
    ]);
    (0..4).for_each(|number| {
        put(&folder, &format!("books/{number}.md"), "---\ntags: [book]\nread: 2026-05-01\n---\n")
    });
    let drift = found(folder.root(), Flaw::FrontMatter);
    let expected = [
        "Open.md: its front matter is never closed",
        "Twice.md: its front matter is not valid YAML",
        "books/Lack.md: it has no \"read\"",
        "books/Name.md: \"Tag\" is \"tags\" in most notes",
        "books/Type.md: \"read\" is text here, and a date",
        "books/Type.md: \"tags\" is text here, and a list",
    ];
    assert!(
        drift.len() == expected.len() && drift.iter().zip(expected).all(|(it, start)| it.starts_with(start)),
        "{drift:#?}"
    );
    assert_eq!(found(folder.root(), Flaw::BrokenLink), [""; 0]);
}

#[test]
fn a_note_is_the_same_however_it_was_saved() {
    let (_scratch, folder) = wiki(&[]);
    let clean = "---\nup: \"[[Größe]]\"\n---\n\n[[No]]\n";
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for saved in
        [clean.into(), format!("\u{feff}{clean}").into(), clean.replace('\n', "\r\n").into(), utf16(clean)]
    {
        put(&folder, "A.md", saved);
        let expected = ["A.md:2: [[Größe]] leads to no file", "A.md:5: [[No]] leads to no file"];
        assert_eq!(found(folder.root(), Flaw::BrokenLink), expected);
    }
    put(&folder, "A.md", b"Gr\xf6\xdfe");
    assert_eq!(found(folder.root(), Flaw::Unreadable), ["A.md: A.md is not text in UTF-8 or UTF-16"]);
}

#[test]
fn a_real_vault_has_only_those_broken_links_that_no_file_answers_to() {
    let Some(data) = matins_testkit::shared_data("vault") else { return };
    let (_scratch, folder) = wiki(&[]);
    let unpacked =
        Command::new("tar").arg("xf").arg(data.join("vault.tar.xz")).arg("-C").arg(folder.root()).status();
    assert!(unpacked.unwrap().success());
    let broken = found(folder.root(), Flaw::BrokenLink);
    let has = |part: &str| broken.iter().any(|finding| finding.contains(part));
    assert!(
        has("[[Ridley Scott]] leads to no file") && !has("[[Movies]]") && !has("Templates/"),
        "{broken:#?}"
    );
    assert_eq!(found(folder.root(), Flaw::Unreadable), [""; 0]);
}
