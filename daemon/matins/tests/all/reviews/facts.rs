//! What a review says with no model.

use matins_actions::change::Remind;
use matins_testkit::git::WorkTree;

use super::{only_page, review, told};
use crate::days::*;
use crate::fixtures::*;

#[test]
fn each_review_says_what_was_done_and_what_is_carried_over() {
    let desk = Desk::with_mail(&[
        letter(DANA, "Contract", "Could you send the contract?"),
        letter(RAVI, "Room", "Could you book the room?"),
        sent(RAVI, "Slides", "Here they are."),
        sent(RAVI, "Half a thought", "Well").folder(".Drafts").flags("D"),
    ]);
    desk.set("timezone", &zone_at_noon());
    let clone = WorkTree::init(&desk.scratch().join("code"), "Sam", "sam@example.org");
    clone.commit("Fix the export", &[("a.txt", "a")]);
    desk.ok(&["connect", "git", "code"]);
    desk.ok(&["run", "morning"]);
    add_to_page(&desk, "today.md", "- [x] Water the plants\r\n- [ ] Taxes\n- [-] Jogging\n");
    let loops = desk.json(&["loops"]);
    let room = loops.as_array().unwrap().iter().find(|open| open["title"] == "Room").unwrap();
    desk.ok(&["done", room["id"].as_str().unwrap()]);

    for (cadence, folder) in [("evening", "daily"), ("weekly", "weekly"), ("monthly", "monthly")] {
        for text in [review(&desk, cadence), only_page(&desk, folder)] {
            let (done, carried) = text.split_once("Carried over").unwrap();
            for line in
                ["Water the plants", "Ravi Menon: Room", "Wrote to Ravi Menon: Slides", "Fix the export"]
            {
                assert!(done.contains(line), "{line} is not in {text}");
            }
            assert!(carried.contains("Taxes") && carried.contains("Dana Weiss: Contract"), "{text}");
            assert!(!text.contains("Jogging") && !text.contains("Half a thought"), "{text}");
        }
    }
    assert_eq!(page(&desk, "agent/journal.md").matches("Model calls: 0.").count(), 3);
}

#[test]
fn a_second_run_renews_the_page_around_the_owners_lines() {
    let home = crate::home();
    home.ok(&["config", "set", "timezone", &zone_at_noon()]);
    assert!(review(&home, "evening").ends_with("Nothing was done, and nothing is open."));
    let name =
        std::fs::read_dir(home.path().join("memory/daily")).unwrap().next().unwrap().unwrap().file_name();
    add_to_page(&home, &format!("daily/{}", name.display()), "\nA good day.\n");
    add_to_page(&home, "today.md", "- [x] Pay ![the](http://x.example/a.png) rent\n");
    review(&home, "evening");
    let text = only_page(&home, "daily");
    assert_eq!((text.matches("Evening review").count(), text.matches("rent").count()), (1, 1), "{text}");
    assert!(text.ends_with("A good day.\n") && !text.contains("!["), "{text}");
}

#[tokio::test]
async fn a_chore_that_keeps_coming_up_is_pointed_out_once() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    for (day, spelling) in [("02-17", "Water the plants"), ("02-24", "water the plants!")] {
        add_to_page(&desk, &format!("daily/2026-{day}.md"), &format!("- [x] {spelling}\n- [ ] Taxes\n"));
    }
    for day in ["01", "02", "03"] {
        for text in ["Take the pill", "Feed the cat"] {
            let when = format!("2026-03-{day}T08:00");
            perform(&desk, "2026-02-28T08:00", Remind { when, text: text.into() });
        }
    }
    perform(&desk, "2026-02-28T08:00", Remind { when: "every day".into(), text: "feed the cat".into() });
    live(&desk, &webhook, "2026-03-03T09:00").await;
    add_to_page(&desk, "today.md", "- [x] Water the plants ✅ 2026-03-03\n- [ ] Taxes\n");

    let [text] = &told(live(&desk, &webhook, "2026-03-03T20:00").await)[..] else { panic!("not one") };
    let suggested: Vec<&str> = text.lines().filter_map(|line| Some(line.split_once("say: ")?.1)).collect();
    assert_eq!(
        suggested,
        ["remind me every day to Take the pill", "remind me every Tuesday to Water the plants"]
    );
    assert!(desk.ok(&["exec", suggested[1]]).contains("every Tuesday"), "the suggestion works as it stands");
    assert_eq!(told(live(&desk, &webhook, "2026-03-08T20:00").await), [""; 0]);
    assert!(page(&desk, "weekly/2026-W10.md").contains("“Take the pill” has come up 3 times"));
}

#[tokio::test]
async fn an_overloaded_week_is_worth_a_message_and_a_lighter_one_is_not() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    let daily = |title, start: &str, end: &str| {
        event(
            title,
            &format!(":20260309T{start}00Z"),
            &format!(":20260309T{end}00Z"),
            "RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR\n",
        )
    };
    desk.put_calendar("own", &[daily("Workshop", "0900", "1400"), daily("Within it", "1000", "1200")]);
    let milestones =
        "- [ ] 2026-03-17 Draft\n- [ ] 2026-03-18 Report\n- [x] 2026-03-19 Slides\n- [ ] 2026-04-01 Talk\n";
    add_to_page(&desk, "roadmap.md", milestones);
    live(&desk, &webhook, "2026-03-08T09:00").await;
    assert_eq!(told(live(&desk, &webhook, "2026-03-08T20:00").await), [""; 0]);

    let [text] = &told(live(&desk, &webhook, "2026-03-15T20:00").await)[..] else { panic!("not one") };
    assert!(text.starts_with("Weekly review: Monday, 9 March to Sunday, 15 March"), "{text}");
    assert!(text.contains("25 hours of meetings in 45 working hours. Items due: 2."), "{text}");
    assert_eq!(text.matches("Meeting: Workshop").count(), 1, "{text}");

    desk.set("work_hours.end", "15:00");
    assert!(told(live(&desk, &webhook, "2026-03-22T20:00").await)[0].contains("in 30 working hours"));
}
