//! The wiki through the binary, with a stand-in model and a web server on loopback.

mod compiling;
mod ingesting;
mod privacy;

use std::fs;
use std::path::PathBuf;

use matins_testkit::home::TestHome;
use matins_testkit::model::{Answer, Asked};

use crate::talk::*;
use crate::{column, home};

pub const RYE: &str = "Rye ferments fast, so a rye dough needs a sour starter.";

/// Writes an article that is named after each note and quotes it, and answers from the first passage.
pub fn librarian(asked: &Asked) -> Answer {
    match asked.user.split_once("The note \"").and_then(|(_, rest)| rest.split_once('"')) {
        Some((title, rest)) => {
            let words: Vec<&str> = rest.lines().filter_map(|line| line.strip_prefix("> ")).collect();
            Answer::text(format!(
                "# {title}\n{}\n\n# Baking\nSee [[{title}]] and [[Nowhere]].",
                words.join(" ")
            ))
        }
        None => Answer::text("It needs a starter [1].\n\nBakers are never wrong.\n\nNor is the moon [99]."),
    }
}

fn ingest(home: &TestHome, title: &str, text: &str) -> PathBuf {
    let saved = home.json(&["wiki", "ingest", "--title", title, "--text", text]);
    path(home, saved["name"].as_str().unwrap())
}

fn path(home: &TestHome, key: &str) -> PathBuf {
    home.path().join("wiki").join(key)
}

fn read(home: &TestHome, key: &str) -> String {
    fs::read_to_string(path(home, key)).unwrap()
}

fn count(home: &TestHome, layer: &str) -> usize {
    fs::read_dir(path(home, layer)).map_or(0, Iterator::count)
}

#[test]
fn a_page_is_ingested_compiled_asked_about_and_found() {
    let home = home();
    let (model, site) = (connect_model(&home, "anthropic", librarian), Site::allowed(&home, RYE));
    let raw = home.json(&["wiki", "ingest", &site.url("/rye"), "--title", "Rye"]);
    assert_has(
        &read(&home, raw["name"].as_str().unwrap()),
        &[&format!("source: \"{}\"", site.url("/rye")), RYE],
    );

    assert_has(&home.ok(&["wiki", "compile", "--preview"]), &["Rye.md (new)", "Cost: about $"]);
    assert_eq!((model.asked().len(), count(&home, "20_wiki")), (0, 0));
    assert_has(&home.ok(&["wiki", "compile"]), &["1 note into 2 articles"]);
    assert_has(&read(&home, "20_wiki/Rye.md"), &[RYE, "[[Baking]]", "Source: [[10_raw/"]);
    assert_has(&read(&home, "20_wiki/_index.md"), &["[[Baking]]", "[[Rye]]"]);
    assert_has(&home.ok(&["wiki", "compile"]), &["nothing to compile"]);
    assert_eq!(model.asked().len(), 1);

    let answer = home.json(&["wiki", "ask", "What does rye dough need?"]);
    assert_eq!(answer["text"], "It needs a starter [1].");
    let saved = read(&home, answer["file"].as_str().unwrap());
    assert_has(
        &saved,
        &["It needs a starter [[", answer["sources"][0].as_str().unwrap().trim_end_matches(".md")],
    );
    assert_lacks(&saved, &["never wrong", "moon"]);
    assert!(model.asked().iter().all(|asked| asked.tools.is_empty()));

    assert_eq!(home.json(&["wiki", "lint"])["findings"], serde_json::json!([]));
    assert!(
        column(&home.json(&["search", "ferments"]), "path").iter().any(|it| it.ends_with("20_wiki/Rye.md"))
    );
}

#[test]
fn an_idea_is_traced_and_two_are_connected_with_or_without_a_model() {
    let home = home();
    ingest(&home, "Later", "---\ndate: 2026-03-01\n---\nSourdough keeps longer. Its yeast is wild.");
    ingest(&home, "Earlier", "---\ndate: 2025-01-05\n---\nSourdough seems hard.");
    ingest(&home, "Brewing", "Beer needs yeast, as sourdough does.");
    let timeline = home.ok(&["wiki", "trace", "sourdough"]);
    assert_has(&timeline, &["- 2025-01-05: Sourdough seems hard. [1]\n- 2026-03-01: ", "without a model"]);
    assert_has(&home.ok(&["wiki", "connect", "sourdough", "beer"]), &["Both are named in: Brewing"]);
    assert_has(&refusal(&home, &["wiki", "ask", "Is sourdough hard?"]), &["model"]);

    let _model = connect_model(&home, "openai", librarian);
    assert_has(&say(&home, "/wiki trace sourdough"), &["It needs a starter [1].", "- 2025-01-05: "]);
    assert_has(&say(&home, "/wiki connect sourdough, beer"), &["It needs a starter [1].", "Brewing"]);
    assert_has(&refusal(&home, &["wiki", "trace", "quokkas"]), &["nothing on \"quokkas\""]);
    assert_eq!(count(&home, "30_outputs"), 4);
}

#[test]
fn every_command_works_from_a_chat_in_a_workspace_in_a_vault() {
    let home = home();
    let (_model, site) = (connect_model(&home, "openai", librarian), Site::allowed(&home, RYE));
    let vault = home.scratch().join("Vault");
    fs::create_dir_all(vault.join(".obsidian")).unwrap();
    fs::write(vault.join("Diary.md"), "[[Mine]] [[Not ours]]").unwrap();
    home.ok(&["wiki", "new", "bread", "--vault", "Vault/Bread"]);
    fs::write(vault.join("Bread/20_wiki/Mine.md"), "---\ntitle: Mine\n---\n[[Diary]] [[Emmer]]").unwrap();
    let (phone, _daemon) = (Phone::connect(&home), home.start());

    phone.ask(&format!("/wiki ingest {} @bread", site.url("/rye")), "Saved 10_raw/");
    phone.ask("/wiki @bread compile —preview", "(new)");
    phone.ask("/wiki compile @bread", "1 note into 2 articles");
    phone.ask("/wiki ask @bread What does rye need?", "It needs a starter");
    assert_has(&phone.ask("/wiki lint @bread", "Broken links: 1.").text, &["Orphans: 0", "Emmer"]);
    phone.ask("/wiki ask @cake Why?", "is no wiki");
    phone.ask(&format!("/wiki ingest {}", vault.join("Diary.md").display()), "cannot name a file");
    assert_has(&home.ok(&["wiki"]), &["@default: 0 raw notes", "@bread: 1 raw note, 3 articles, 1 answer"]);
}
