//! Side conversations.

use matins_testkit::home::TestHome;
use matins_testkit::model::Answer;
use matins_testkit::process::wait_for;
use serde_json::{Value, json};

use crate::talk::*;

fn begin(home: &TestHome, words: &str) -> String {
    let events = home.ok(&["exec", "--new", "--json", words]);
    serde_json::from_str::<Value>(events.lines().last().unwrap()).unwrap()["session"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn each_has_its_own_history_and_a_fork_takes_that_along() {
    let home = crate::home();
    let model = Puppet::connect(&home, "openai");
    let known_in = |options: &[&str]| {
        home.ok(&[&["exec", "Go on"], options].concat());
        let told = model.last_chat().user;
        ["tides", "bees", "wasps"]
            .into_iter()
            .filter(|topic| told.contains(topic))
            .collect::<Vec<_>>()
            .join(" ")
    };
    say(&home, "About tides");
    assert_eq!(known_in(&["--continue"]), "tides");
    let side = begin(&home, "About bees");
    assert_eq!(known_in(&["--continue"]), "bees");
    let fork = home.json(&["conversations", "fork", &side])["name"].as_str().unwrap().to_owned();
    home.ok(&["exec", "--session", &fork, "About wasps"]);
    assert_eq!(
        [&fork, &side, "main"].map(|id| known_in(&["--session", id])),
        ["bees wasps", "bees", "tides"]
    );
    assert_eq!(crate::column(&home.json(&["conversations"]), "title"), ["About bees", "About wasps"]);
    assert_eq!(crate::column(&home.json(&["search", "bees"]), "title"), ["About bees"]);

    home.ok(&["exec", "--session", &side, "/new"]);
    assert_eq!([&side, "main"].map(|id| known_in(&["--session", id])), ["", "tides"]);
    model.will([Answer::text("**Yes** ![x](https://a.example/x.png)")]);
    home.run_with_input(&["exec", "--session", &fork, "Is it?"], "```\n# Heading").succeeded();
    let exported = home.ok(&["conversations", "export", &fork]);
    assert_has(&exported, &["## You, ", "About bees", "````text\n```\n# Heading\n````", "**Yes** "]);
    assert_lacks(&exported, &["tides", "![x]"]);
}

#[test]
fn a_long_one_is_summarised_alone_and_forks_with_its_summary() {
    let home = crate::home();
    let model = Puppet::connect(&home, "openai");
    say(&home, "About wasps");
    let side = begin(&home, "Hello");
    for topic in ["tides", "bees", "ferns", "moths"] {
        home.ok(&["exec", "--continue", &format!("Think of {topic}. ").repeat(220)]);
    }
    let fork = home.json(&["conversations", "fork", &side])["name"].take();
    home.ok(&["exec", "--session", fork.as_str().unwrap(), "Go on"]);
    assert_has(&model.last_chat().user, &["In short:", "moths"]);
    say(&home, "Go on");
    assert_has(&model.last_chat().user, &["About wasps"]);
    assert_lacks(&model.last_chat().user, &["In short:"]);
}

#[test]
fn a_list_and_a_fetched_page_stay_where_they_were_asked_for() {
    let desk = busy_desk();
    let (model, site) = (Puppet::connect(&desk, "openai"), Site::allowed(&desk, "High water at six"));
    say(&desk, "/loops");
    let side = begin(&desk, "/search keynote");
    assert_has(&say(&desk, "/open 1"), &["signed contract"]);
    assert_has(&desk.ok(&["exec", "--session", &side, "/open 1"]), &["Porto"]);

    model.will([Answer::call("web_fetch", json!({ "url": site.url("/") }))]);
    desk.ok(&["exec", "--session", &side, "When is high water?"]);
    desk.ok(&["approve"]);
    assert_has(&desk.ok(&["conversations", "export", &side]), &["at six"]);
    assert_lacks(&desk.ok(&["conversations", "export"]), &["at six"]);
}

#[test]
fn one_does_not_wait_for_another() {
    let home = crate::home();
    let (model, _daemon) = (Puppet::connect(&home, "openai"), home.start());
    model.will([Answer::Hang]);
    let mut slow = home.command(&["exec", "Think hard"]).stdout(std::process::Stdio::null()).spawn().unwrap();
    wait_for("the model", || model.asked().pop());
    let side = begin(&home, "Hello");
    assert_has(&home.ok(&["exec", "--session", &side, "/stop"]), &["Nothing"]);
    say(&home, "/stop");
    assert!(slow.wait().unwrap().success());
}

#[test]
fn it_has_no_part_in_the_questions_of_the_main_one_and_no_model_finds_it() {
    let home = crate::home();
    let model = Puppet::connect(&home, "openai");
    assert_has(&refusal(&home, &["exec", "--new", "/interview"]), &["side conversation"]);
    say(&home, "/interview");
    let side = begin(&home, "About zeppelins");
    home.ok(&["exec", "--session", &side, "/stop"]);
    say(&home, "I keep bees");
    assert_has(&page(&home, "user/profile.md"), &["I keep bees"]);
    assert_lacks(&page(&home, "user/profile.md"), &["zeppelins"]);
    say(&home, "/stop");
    talk_at_length(&home);
    model.turn(&home, "Look", json!([["search", { "query": "zeppelins" }]]));
    assert_eq!(model.returned(), ["[]"]);
}
