use matins_store::{Access, Records};

use super::*;
use crate::home;
use crate::talk::*;

const MOST_ADDED: usize = 1200;

/// Long names, and descriptions of full length with what JSON has to escape.
fn install_many(home: &TestHome, count: usize) {
    let description =
        format!("Greets the \"harbour\" in C:\\港. {}", "\"Prepares\" quarterly figures. ".repeat(40));
    for number in 0..count {
        let name = format!("{}-{number}", "department".repeat(number % 6 + 1));
        write(&home.path().join("skills"), &name, &format!("{description:.1024}"), "Do it.");
    }
}

#[test]
fn any_number_of_skills_adds_little_to_a_request() {
    let home = home();
    let model = Puppet::connect(&home, "openai");
    let size = |message: &str| {
        say(&home, "/new");
        say(&home, message);
        model.last_chat().body.len()
    };
    let messages = ["hello", "Greet the harbour with the quarterly figures"];
    let bare = messages.map(size);
    for count in [1, 8, 50, 500] {
        install_many(&home, count);
        for (message, bare) in messages.into_iter().zip(bare) {
            let added = size(message) - bare;
            assert!((300..=MOST_ADDED).contains(&added), "{count} skills add {added} bytes to {message:?}");
        }
    }
}

#[test]
fn the_right_one_of_500_is_found_and_the_session_goes_on() {
    let home = home();
    let model = Puppet::connect(&home, "anthropic");
    install_many(&home, 499);
    install(&home, "zymurgy", "Plans the brewing of beer, from malt to bottle", "Boil for an hour.");
    say(&home, "Hello");
    assert_lacks(&model.last_chat().body, &["zymurgy"]);
    say(&home, "I would like to brew something this quarter");
    assert_has(&model.last_chat().last_user, &["name]\nzymurgy: Plans the brewing"]);
    assert_eq!(Records::open(&home.path(), Access::Read).unwrap().sessions().unwrap().len(), 1);

    model.will([load("making beer")]);
    say(&home, "And an ale?");
    assert_has(&model.returned()[0], &["zymurgy: Plans"]);
    model.will([load("zymurgy")]);
    say(&home, "Yes");
    assert_has(&model.last_chat().system, &["Boil for an hour."]);
}
