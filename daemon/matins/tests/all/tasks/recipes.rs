//! Recipes, and the helpers that a task may ask.

use super::*;

#[test]
fn a_reviewer_runs_on_its_tier_and_changes_nothing() {
    let shop = Shop::open();
    shop.will([mend(), run("echo x > sum.sh"), run("cat sum.sh")]);
    let id = shop.begin(&["--recipe", "Reviewer"]);
    let last = shop.task_requests().pop().unwrap();
    assert_has(&last.model, &["opus"]);
    assert_has(&last.system, &["Review what was asked"]);
    assert_has(&last.results[0], &["there is no tool"]);
    assert_has(&last.results[2], &["$1 - $2"]);
    assert_eq!(shop.until(&id, "done")["branch"], Value::Null);
}

#[test]
fn the_owners_recipe_is_read_as_they_saved_it_and_gives_no_other_tool() {
    let shop = Shop::open();
    let folder = shop.path().join("recipes");
    std::fs::create_dir(&folder).unwrap();
    for (file, text) in [
        (
            "Spell Check.md",
            "\u{feff}---\r\nTools: [read_file, Edit_File]\r\ntier: Lite\r\n---\r\nMend the spelling.\r\n",
        ),
        ("mailer.md", "---\ntools: read_file mail_send\n---\n"),
        ("tester.md", "Just test."),
    ] {
        std::fs::write(folder.join(file), text).unwrap();
    }
    assert_has(&shop.ok(&["task", "recipes"]), &["mailer.md: there is no tool \"mail_send\"", "spell-check"]);
    assert_has(
        &refusal(&shop, &["task", "Test it", "--recipe", "tester"]),
        &["tester.md has no front matter"],
    );
    shop.begin(&["--recipe", "spell-check"]);
    let asked = shop.task_requests().remove(0);
    assert_eq!(asked.tools, ["read_file", "edit_file"]);
    assert_has(&format!("{} {}", asked.model, asked.system), &["haiku", "Mend the spelling."]);
}

#[test]
fn a_helper_only_reads_and_hands_back_its_answer() {
    let shop = Shop::open();
    shop.will([
        Answer::call("ask_helper", json!({ "question": "Where is the sum?" })),
        calls(json!([["read_file", { "path": "sum.sh" }], ["write_file", { "path": "x", "text": "" }], ["ask_helper", { "question": "?" }]])),
        Answer::text("In sum.sh, line 1."),
    ]);
    let id = shop.begin(&[]);
    let [_, _, helper, main] = &shop.task_requests()[..] else { panic!("{:?}", shop.results(&id)) };
    assert_eq!(helper.tools, ["read_file", "list_files", "search_files"]);
    assert_eq!(helper.results.iter().filter(|result| result.contains("there is no tool")).count(), 2);
    assert_eq!(main.results, ["\"In sum.sh, line 1.\""]);
    assert_has(
        &shop.ok(&["task", "show"]),
        &["1. (helper) read_file sum.sh", "2. ask_helper Where", "4 calls"],
    );
}
