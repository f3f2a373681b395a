//! What comes unasked is made for each audience.

use super::*;

#[test]
fn each_channel_gets_its_own_part_of_everything_and_no_model_sees_both() {
    let desk = two_lives();
    let (work, personal, model) = (channel(&desk, "work"), channel(&desk, "personal"), gossip(&desk));
    desk.ok(&["remind", "today at 19:00", "Buy Marzipan"]);
    assert_has(&desk.ok(&["routine", "add", "sum", "every Friday at 5pm", "Sum up"]), &["once for work"]);
    desk.ok(&["run", "morning"]);
    desk.deliver(&letter(RAVI, "Zircon outage", "Could you call me at once? It is urgent."));
    deliver_at_home(&desk, &letter(RAVI, "Marzipan spill", "Could you come home at once? It is urgent."));
    ["check", "evening", "weekly", "sum"].iter().for_each(|routine| drop(desk.ok(&["run", routine])));

    for (receiver, own, other) in [(&work, WORK, HOME), (&personal, HOME, WORK)] {
        assert_lacks(&all_of(receiver), &[other]);
        for (kind, count) in [("brief", 1), ("notice", 1), ("review", 2), ("routine", 1)] {
            let texts = of_kind(receiver, kind);
            assert_eq!(texts.len(), count, "{kind}: {texts:?}");
            assert_has(&texts[0], &[&format!("Gossip concerning {own}.")]);
        }
        assert_has(&of_kind(receiver, "brief")[0], &["\n1. ", "\n2. ", "Busy"]);
    }
    assert_has(&of_kind(&work, "brief")[0], &["Zircon contract", "Zircon review", "Zircon launch"]);
    assert_has(
        &of_kind(&personal, "brief")[0],
        &["Marzipan cake", "Marzipan tasting", "Aunt Marzipan", "Buy Marzipan"],
    );
    assert_no_request_has_both(&model);
    // The machine itself has all of it.
    assert_has(&desk.ok(&["brief"]), &["Zircon review / Marzipan tasting"]);
    let journal = fs::read_dir(desk.path().join("memory/weekly")).unwrap().next().unwrap().unwrap().path();
    assert_has(&fs::read_to_string(journal).unwrap(), &["concerning Zircon", "concerning Marzipan"]);
}

#[test]
fn a_channel_that_carries_both_gets_one_brief_unless_the_brief_is_routed_to_one_that_does_not() {
    let desk = two_lives();
    let (work, both) = (channel(&desk, "work"), channel(&desk, "both"));
    desk.ok(&["run", "morning"]);
    assert!(work.requests().is_empty() && both.messages().len() == 1);
    assert_has(&all_of(&both), &["Zircon contract", "Marzipan cake"]);

    desk.ok(&["route", "brief", "work"]);
    desk.ok(&["run", "morning"]);
    assert_has(&of_kind(&work, "brief")[0], &["Zircon contract"]);
    assert_lacks(&all_of(&work), &[HOME]);
    assert_lacks(&of_kind(&both, "brief")[1], &[WORK]);
}

#[tokio::test]
async fn late_messages_alerts_vips_and_the_digest_keep_to_their_channels() {
    let desk = two_accounts();
    let (work, personal) = (channel(&desk, "work"), channel(&desk, "personal"));
    let guests = invited("ACCEPTED");
    desk.put_calendar("office", &[event("Zircon review", ":20260304T100000Z", ":20260304T110000Z", &guests)]);
    desk.put_calendar(
        "family",
        &[event("Marzipan tasting", ":20260304T100000Z", ":20260304T103000Z", &guests)],
    );
    desk.ok(&["sphere", "office", "work"]);
    desk.deliver(&letter(DANA, "Zircon slides", "Attached.").at("2026-03-03T09:00:00Z"));
    deliver_at_home(&desk, &letter(DANA, "Marzipan recipe", "Attached.").at("2026-03-03T10:00:00Z"));
    wake(&desk, &work, "2026-03-04T10:05:00Z").await;
    for (receiver, words) in [
        (&work, ["At 10:00: Zircon review", "Zircon slides"]),
        (&personal, ["At 10:00: Marzipan", "Marzipan recipe"]),
    ] {
        assert_eq!(receiver.messages().len(), 1, "{:?}", receiver.messages());
        assert_has(&of_kind(receiver, "brief")[0], &[&["Late: "], &words[..]].concat());
    }

    desk.set("notices.daily_cap", "0");
    desk.ok(&["vip", "mia@example.net"]);
    let pressing =
        |from, subject| letter(from, subject, "Could you call? It is urgent.").at("2026-03-04T11:30:00Z");
    [pressing(RAVI, "Zircon outage"), pressing(MIA, "Zircon party")]
        .iter()
        .for_each(|mail| drop(desk.deliver(mail)));
    [pressing(RAVI, "Marzipan spill"), pressing(MIA, "Marzipan cake")]
        .iter()
        .for_each(|mail| deliver_at_home(&desk, mail));
    for time in ["2026-03-04T12:00:00Z", "2026-03-04T21:00:00Z"] {
        wake(&desk, &work, time).await;
    }
    for (receiver, own, other) in [(&work, WORK, HOME), (&personal, HOME, WORK)] {
        assert_has(&of_kind(receiver, "vip").concat(), &[own]);
        assert_has(&of_kind(receiver, "digest").concat(), &[own]);
        assert_lacks(&all_of(receiver), &[other]);
    }
}

#[tokio::test]
async fn the_evening_previews_each_spheres_tomorrow_on_its_own_channel() {
    let desk = two_accounts();
    let (work, personal) = (channel(&desk, "work"), channel(&desk, "personal"));
    desk.put_calendar("office", &[event("Zircon review", ":20260305T100000Z", ":20260305T110000Z", "")]);
    desk.put_calendar("family", &[event("Marzipan tasting", ":20260305T103000Z", ":20260305T120000Z", "")]);
    desk.ok(&["sphere", "office", "work"]);
    wake(&desk, &work, "2026-03-04T20:00:00Z").await;
    for (receiver, own, other) in [(&work, WORK, HOME), (&personal, HOME, WORK)] {
        assert_has(&of_kind(receiver, "review").concat(), &[own]);
        assert_lacks(&all_of(receiver), &[other]);
    }
}

#[tokio::test]
async fn before_a_one_to_one_at_work_nothing_is_quoted_from_a_personal_page() {
    for (sphere, is_quoted) in [("work", false), ("personal", true)] {
        let desk = two_accounts();
        let own = channel(&desk, sphere);
        desk.set("timezone", &zone_at_noon());
        let now = jiff::Timestamp::now();
        let at = |minutes| {
            (now + jiff::SignedDuration::from_mins(minutes)).strftime(":%Y%m%dT%H%M00Z").to_string()
        };
        let yesterday = now.in_tz(&zone_at_noon()).unwrap().date().yesterday().unwrap();
        let path = desk.path().join("memory/one-to-ones/dana@example.com.md");
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("## {yesterday}\n\n- Spoke of quinces\n")).unwrap();
        desk.put_calendar("office", &[event("Zircon 1:1", &at(5), &at(35), &invited("ACCEPTED"))]);
        desk.ok(&["sphere", "office", sphere]);
        wake(&desk, &own, &jiff::Timestamp::now().to_string()).await;
        assert_has(&all_of(&own), &["Zircon 1:1"]);
        assert_eq!(all_of(&own).contains("quinces"), is_quoted, "{}", all_of(&own));
    }
}
