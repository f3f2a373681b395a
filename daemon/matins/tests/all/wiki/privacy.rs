use serde_json::json;

use super::*;

#[test]
fn a_local_only_wiki_and_local_only_files_reach_no_remote_model() {
    let home = home();
    let remote = connect_model(&home, "openai", librarian);
    fs::create_dir(home.scratch().join("diary")).unwrap();
    fs::write(home.scratch().join("diary/Rye.md"), RYE).unwrap();
    home.ok(&["connect", "notes", "diary", "--local-only"]);
    assert_has(&refusal(&home, &["wiki", "ingest", "diary/Rye.md"]), &["that is local-only"]);

    home.ok(&["wiki", "new", "own", "--local-only"]);
    home.ok(&["wiki", "new", "inside", "--folder", "diary/Wiki"]);
    for name in ["@own", "@inside"] {
        home.ok(&["wiki", name, "ingest", "diary/Rye.md"]);
        assert_has(&home.ok(&["wiki", "compile", name, "--preview"]), &["no model is connected that may"]);
        refusal(&home, &["wiki", "compile", name]);
        refusal(&home, &["wiki", "ask", name, "What does rye need?"]);
    }
    let _local = connect_model(&home, "local", librarian);
    assert_has(&home.ok(&["wiki", "compile", "@own"]), &["Compiled 1 note"]);
    assert_has(&say(&home, "/wiki ask @own What does rye need?"), &["It needs a starter"]);
    assert_has(&say(&home, "/ingest The clinic rang @own"), &["in the wiki @own"]);
    refusal(&home, &["exec", "/ingest @onw The clinic rang again"]);
    assert_has(&refusal(&home, &["exec", "/wiki new @more --local-only"]), &["only a name"]);
    assert_eq!(remote.bodies(), [""; 0]);
    say(&home, "Go on");
    assert_lacks(&remote.bodies().concat(), &["starter", "rye", "clinic"]);
}

#[test]
fn disconnecting_opens_no_local_only_wiki() {
    let home = home();
    let remote = connect_model(&home, "openai", librarian);
    fs::create_dir(home.scratch().join("diary")).unwrap();
    home.ok(&["connect", "notes", "diary", "--local-only", "--name", "diary"]);
    home.ok(&["wiki", "new", "inside", "--folder", "diary/Wiki"]);
    home.ok(&["wiki", "new", "default", "--local-only"]);
    for (name, connection) in [("@inside", "diary"), ("@default", "wiki-default")] {
        home.ok(&["wiki", "ingest", name, "--text", RYE]);
        home.ok(&["disconnect", connection]);
        refusal(&home, &["wiki", "compile", name]);
    }
    assert_eq!(remote.bodies(), [""; 0]);
}

#[test]
fn a_model_ingests_unasked_only_the_address_that_the_owner_typed() {
    let home = home();
    let (model, site) = (Puppet::connect(&home, "openai"), Site::allowed(&home, RYE));
    let save = |path| json!(["wiki_ingest", { "url": site.url(path) }]);
    let words = format!("Save {} to my wiki", site.url("/rye"));
    model.turn(&home, &words, json!([save("/rye"), save("/rye?who=sam")]));
    assert_eq!((site.visits(), count(&home, "10_raw")), (vec!["/rye".to_owned()], 1));
    assert_eq!(column(&home.json(&["approvals"]), "tool"), ["wiki_ingest"]);
}
