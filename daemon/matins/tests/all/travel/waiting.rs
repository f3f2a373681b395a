//! Messages that waited while the laptop slept.

use matins_domain::Clock;
use serde_json::json;

use super::{Laptop, saying, utc};
use crate::fixtures::*;
use crate::talk::*;

#[tokio::test]
async fn in_20_minutes_counts_from_the_sending_on_every_path_even_after_a_long_weekend() {
    let desk = Desk::with_mail(&[]);
    let laptop = Laptop::new(&desk, "UTC", "2026-03-06T17:00");
    let snoozed = laptop.remind("in 2 weeks", "Snoozed");
    laptop.wake("2026-03-09T12:00").await;
    let comes_late = async |words: &str, text: &str| {
        laptop.hear(words, utc("2026-03-06T18:00")).await;
        let sent = laptop.settle(false).await;
        assert_eq!(saying(&sent, "Late"), ["Late: this was due 3 days ago 18:20."], "{words}: {sent:?}");
        assert_eq!(saying(&sent, text).len(), 1, "{words}: {sent:?}");
    };
    comes_late("/remind in 20 minutes Commanded", "Commanded").await;
    comes_late("Remind me in 20 minutes to Stretch", "Stretch").await;
    comes_late(&format!("/snooze {snoozed} in 20 minutes"), "Snoozed").await;
    let model = Puppet::connect(&desk, "openai");
    model.will([calls(json!([["remind", { "when": "in 20 minutes", "text": "Modelled" }]]))]);
    comes_late("Nudge me in twenty", "Modelled").await;
    assert_has(&model.last_chat().user, &["[Written 3 days ago 18:00."]);

    let answer = laptop
        .hear("/remind in 20 minutes Tea", laptop.clock.now() - jiff::SignedDuration::from_mins(5))
        .await;
    assert_has(&answer, &["12:15"]);
}
