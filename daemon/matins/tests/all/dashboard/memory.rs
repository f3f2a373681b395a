use std::fs;
use std::os::unix::fs::symlink;

use matins_testkit::browser::Browser;
use serde_json::{Value, json};

use super::request;
use crate::home;

const SHED: &str =
    "# Shed\n\nPaint it red.\n\nFix the door.\n\nAsk [[people#Family]] about [[./Tools|tools]].\n";

fn from_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

/// In the tree. A page of that folder may be listed under the same name too.
fn open_folder(browser: &mut Browser, name: &str) {
    browser.until(&format!(
        "window.folder = [...document.querySelectorAll('summary')].find(it => it.innerText === '{name}')"
    ));
    browser.evaluate("folder.click()");
}

fn typed(browser: &mut Browser) -> Value {
    browser.evaluate("document.querySelector('textarea').value")
}

#[test]
fn a_page_is_edited_merged_undone_and_restored() {
    let home = home();
    home.ok(&["sync"]);
    let file = home.path().join("memory/projects/shed.md");
    let (read, write) =
        (|| fs::read_to_string(&file).unwrap(), |text: &str| fs::write(&file, from_windows(text)).unwrap());
    write(SHED);
    let _daemon = home.start();
    let mut browser = Browser::signed_in(&home);
    browser.visit("/memory");
    open_folder(&mut browser, "projects");
    browser.assert_sound();
    browser.press("shed");
    browser.assert_sound();

    browser.press("Edit");
    assert_eq!(typed(&mut browser), SHED);
    let green = SHED.replace("red", "**green** </textarea> &amp;");
    browser.fill("Text of the page", &green);
    browser.until("document.querySelector('#preview strong')?.innerText === 'green'");
    browser.assert_sound();
    browser.press("Save");
    browser.sees("Saved projects/shed.md.");
    assert_eq!(read(), from_windows(&green));
    browser.press("Edit");
    assert_eq!(typed(&mut browser), green);

    // The file changes, and the page hears of it, while the editor looks untouched.
    browser.fill("Text of the page", &green);
    browser.evaluate(
        "new Promise(done => { window.beats = 0; new EventSource('/live').onmessage = () => done(++beats) })",
    );
    write(&green.replace("door", "roof"));
    browser.until("beats > 1");
    browser.evaluate("new Promise(done => setTimeout(done, 500))");
    assert_eq!(typed(&mut browser), green);
    browser.fill("Text of the page", SHED);
    browser.press("Save");
    browser.sees("merged with what had changed on disk");
    assert_eq!(read(), from_windows(&SHED.replace("door", "roof")));
    browser.press("Undo");
    assert_eq!(read(), from_windows(&green.replace("door", "roof")));

    browser.press("History");
    let authors = "[...document.querySelectorAll('#versions .grow .small')].map(it => it.innerText)";
    assert_eq!(browser.evaluate(authors), json!(["Matins", "You", "You", "You", "You"]));
    assert_eq!(browser.text(".diff del"), "-Paint it red.");
    browser.assert_sound();
    browser.evaluate("document.querySelector('#versions li:last-child button').click()");
    browser.sees("Restored projects/shed.md");
    assert_eq!(read(), from_windows(SHED));

    for (choice, wanted) in [("Keep both", "green.\nPaint it pink"), ("Keep yours", "green")] {
        write(SHED);
        browser.visit("/memory/projects/shed.md?edit");
        browser.fill("Text of the page", &SHED.replace("red", "green"));
        for (colour, button) in [("blue", "Save"), ("pink", choice)] {
            write(&SHED.replace("red", colour));
            browser.press(button);
            let shown = browser.text("#clashes");
            assert!(shown.contains("Paint it green.") && shown.contains(colour), "{shown}");
            assert_eq!(read(), from_windows(&SHED.replace("red", colour)));
            assert_eq!(typed(&mut browser), SHED.replace("red", "green"));
        }
        browser.assert_sound();
        browser.press(choice);
        assert_eq!(read(), from_windows(&SHED.replace("red", wanted)));
    }
    browser.press("History");
    assert_eq!(browser.text(".diff del"), "-Paint it pink.");
}

#[test]
fn pages_are_linked_made_and_found_among_thousands() {
    let home = home();
    home.ok(&["sync"]);
    let memory = home.path().join("memory");
    fs::write(memory.join("projects/shed.md"), SHED).unwrap();
    for number in 0..2000 {
        fs::write(memory.join(format!("daily/day {number:04}.md")), "Rain.\n").unwrap();
    }
    let _daemon = home.start();
    assert!(request(&home, "GET /memory/daily/day%201000.md", "").len() < 10_000);
    let mut browser = Browser::signed_in(&home);
    browser.visit("/memory");
    open_folder(&mut browser, "daily");
    browser.press("Show all 2000");
    browser.press("Next");
    assert_eq!(browser.text("#listing .line"), "day 1899");
    browser.assert_sound();
    browser.fill("Find a page", "SHED");
    browser.press("projects/shed");
    let link = "document.querySelector('.prose a').getAttribute('href')";
    assert_eq!(browser.evaluate(link), "/memory/user/people.md#h-family");

    browser.call("Emulation.setScriptExecutionDisabled", json!({ "value": true }));
    browser.press("tools");
    browser.press("Make this page");
    browser.fill("Text of the page", "A saw.");
    browser.press("Save");
    browser.sees("Saved projects/Tools.md.");
    assert_eq!(fs::read_to_string(memory.join("projects/Tools.md")).unwrap(), "A saw.\n");

    browser.visit("/memory?new=a:b");
    browser.sees("cannot name a page");
    browser.fill("Name of a new page", " ideas/Café & co ");
    browser.press("New page");
    browser.fill("Text of the page", "Later.");
    browser.press("Save");
    browser.sees("Saved ideas/Café & co.md.");
    browser.press("Undo");
    browser.sees("There is no such page yet");
    assert!(!memory.join("ideas/Café & co.md").exists());
}

#[test]
fn no_path_or_link_leads_out_of_the_folder() {
    const SECRET: &str = "The zebra is outside.\n";
    let home = home();
    home.ok(&["sync"]);
    let (memory, outside) = (home.path().join("memory"), home.path().join("outside"));
    fs::create_dir(&outside).unwrap();
    let secrets = [outside.join("secret.md"), memory.join(".hidden.md")];
    secrets.iter().for_each(|file| fs::write(file, SECRET).unwrap());
    fs::write(memory.join("was-a-file.md"), "Inside.\n").unwrap();
    home.ok(&["search", "inside"]);
    fs::remove_file(memory.join("was-a-file.md")).unwrap();
    for (target, name) in [
        (outside.join("secret.md"), "was-a-file.md"),
        ("../outside/secret.md".into(), "relative.md"),
        ("relative.md".into(), "chained.md"),
        (".hidden.md".into(), "to-hidden.md"),
        (outside.join("new.md"), "broken.md"),
        (outside.clone(), "folder"),
        ("roadmap.md".into(), "inner.md"),
    ] {
        symlink(target, memory.join(name)).unwrap();
    }
    fs::write(memory.join("last.md"), "A zebra crossing.\n").unwrap();
    home.ok(&["search", "crossing"]);
    let _daemon = home.start();
    let absolute = outside.join("secret.md").display().to_string();
    for path in [
        "../outside/secret.md",
        "%2e%2e/outside/secret.md",
        "%2E%2E%2Foutside%2Fsecret.md",
        "..%5Coutside%5Csecret.md",
        "user/../../outside/secret",
        "user%5C..%5C..%5Coutside%5Csecret.md",
        "user/%00/../secret.md",
        "../config.toml",
        &absolute,
        &absolute.replace('/', "%2F"),
        ".hidden.md",
        "%2ehidden",
        "was-a-file.md",
        "relative",
        "chained.md",
        "to-hidden.md",
        "broken.md",
        "folder/secret.md",
        "folder/new.md",
    ] {
        for query in ["", "?edit", "?history"] {
            let page = request(&home, &format!("GET /memory/{path}{query}"), "");
            assert!(page.starts_with("HTTP/1.1 400") && !page.contains("zebra"), "{path}{query}: {page}");
        }
        let form = format!("file={path}&base=&text=Written");
        assert!(request(&home, &format!("GET /api/page?{form}"), "").starts_with("HTTP/1.1 400"), "{path}");
        assert!(
            request(&home, &format!("GET /api/clashes?{form}"), "").starts_with("HTTP/1.1 400"),
            "{path}"
        );
        assert!(request(&home, "POST /memory/any.md", &form).contains("?edit&said="), "{path}");
    }
    // Decoded once, these are odd names inside the folder.
    assert!(request(&home, "GET /memory/%252e%252e/outside/secret.md", "").contains("no such page yet"));
    for address in ["/api/history", "/search?q=zebra", "/search", "/memory", "/api/pages"] {
        let page = request(&home, &format!("GET {address}"), "");
        assert!(page.contains("last") && !page.contains("is outside"), "{address}: {page}");
    }
    assert!(!request(&home, "GET /api/pages", "").contains("chained"));
    let history = request(&home, "GET /api/history?file=was-a-file.md", "");
    let history: Value = serde_json::from_str(history.split_once("\r\n\r\n").unwrap().1).unwrap();
    assert!(
        history
            .as_array()
            .unwrap()
            .iter()
            .all(|version| version["diff"].as_str().unwrap().contains("+Inside"))
    );
    request(&home, "POST /do/restore", &format!("version%23={}", history[0]["version"].as_i64().unwrap()));

    secrets.iter().for_each(|file| assert_eq!(fs::read_to_string(file).unwrap(), SECRET));
    assert_eq!(outside.read_dir().unwrap().count(), 1);
    assert!(request(&home, "GET /memory/inner.md", "").contains("Roadmap"));
}
