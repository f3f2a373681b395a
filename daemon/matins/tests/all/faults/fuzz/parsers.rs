//! Each parser with its samples, and with what the product goes on to do with its result.

use std::fs;
use std::path::Path;

use jiff::tz::TimeZone;
use matins_bookings::{Cover, Parties};
use matins_channels::text;
use matins_domain::{
    Claim, Class, Connection, Details, Id, Integration, Label, Message, Moment, Port, days, shifted,
};
use matins_memory::{Edit, Memory, Page, Plan};
use matins_store::{Access, Index, Query};
use matins_testkit::sink::MemorySink;

use super::fuzz;

macro_rules! samples {
    ($file:literal) => {
        include_str!(concat!("../../../samples/", $file)).split("\n%%\n").collect::<Vec<_>>()
    };
}

fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The day before the clocks change.
fn moment() -> Moment {
    Moment { now: "2027-03-27T09:15:00Z".parse().unwrap(), zone: TimeZone::get("Europe/Berlin").unwrap() }
}

/// Syncs a folder that holds this one file.
fn sync(integration: &dyn Integration, folder: &Path, name: &str, bytes: &[u8]) {
    let folder = folder.join("source");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(name), bytes).unwrap();
    let target = if name.ends_with("mbox") { folder.join(name) } else { folder };
    let settings = serde_json::json!({ "target": target });
    let connection = Connection::new("fuzzed", integration.describe().kind, &settings, None).unwrap();
    let Ok(Port::Source(mut source)) = integration.open(&connection) else { panic!("it is no source") };
    drop(matins_actions::block_on(source.sync(&mut MemorySink::default())).unwrap());
}

#[test]
fn time_phrases() {
    let cases = include_str!("../../../../../when/tests/all/phrases.txt").lines();
    fuzz(cases.filter_map(|line| Some(line.split_once(" | ")?.0)).collect(), |bytes, _| {
        let (phrase, moment) = (text_of(bytes), moment());
        if let Ok(matins_when::When { first, repeat: Some(repeat) }) = matins_when::parse(&phrase, &moment) {
            let next = repeat.next_after(&Moment { now: first, ..moment.clone() });
            assert!(next > first, "{repeat} ({}) does not move on", repeat.rule());
        }
        drop((matins_when::split(&phrase, &moment), matins_when::days(&phrase, &moment)));
        drop((
            matins_when::duration(&phrase),
            matins_when::zone_of(&phrase, moment.now),
            moment.parse(&phrase),
        ));
    });
}

#[test]
fn calendars_with_their_zones_and_recurrence() {
    fuzz(samples!("calendars.txt"), |bytes, _| {
        let Moment { now, zone } = moment();
        for item in matins_calendar::parse(bytes, "fuzzed").unwrap_or_default().items {
            let Details::Event(series) = item.details else { panic!("it is no event") };
            for from in [now, item.time] {
                matins_recurrence::expand(&series, &zone, from, shifted(from, days(40)));
            }
        }
    });
}

#[test]
fn bookings_and_receipts() {
    fn claims<T>(all: Vec<T>) -> Vec<Claim<T>> {
        let (mail, time, from) = (Id::from_bits(1), moment().now, "post@acme.example");
        let claim = |about| Claim {
            about,
            mail,
            from: from.into(),
            is_forged: false,
            time,
            known_at: time,
            label: Label::OUTSIDE,
        };
        all.into_iter().map(claim).collect()
    }
    fuzz(samples!("bookings.txt"), |bytes, _| {
        let (text, moment, parties) = (text_of(bytes), moment(), Parties::new(&[]));
        let cover =
            Cover { name: "Acme", address: "post@acme.example", subject: "Your receipt", text: &text };
        let mut read = matins_bookings::read(cover, &[&text], &[bytes]);
        matins_bookings::complete_receipt(&mut read, cover, Class::Receipt, &[]);
        for papers in [read, matins_bookings::checked_answer(&text, cover, moment.today())] {
            let legs = matins_bookings::legs(claims(papers.bookings), &parties, &moment.zone);
            matins_bookings::itineraries(legs, &moment.zone);
            matins_bookings::ledger(claims(papers.purchases), &parties, &moment.zone);
        }
    });
}

#[test]
fn kindle_clippings() {
    let lines = include_str!("../../../../../imports/tests/all/metadata.txt").lines();
    let entry =
        |line| &*format!("Emma (Austen, Jane)\n{line}\n\nSilly things.\n==========\n").repeat(2).leak();
    fuzz(lines.filter_map(|line| Some(entry(line.split_once(" => ")?.0))).collect(), |bytes, _| {
        let books = matins_imports::kindle::Clippings::parse(&text_of(bytes)).books;
        for book in &books {
            book.merged_into(&book.merged_into("", &Default::default()).text, &Default::default());
        }
        matins_imports::kindle::taste(&books);
    });
}

#[test]
fn the_front_matter_of_skills() {
    fuzz(samples!("pages.txt"), |bytes, folder| {
        fs::create_dir_all(folder.join("skills/plan")).unwrap();
        fs::write(folder.join("skills/plan/SKILL.md"), bytes).unwrap();
        let folders = [(matins_skills::Origin::Own, folder.join("skills"))];
        let catalogue = matins_skills::Shelf::default().look(&folders, &[]);
        drop((catalogue.get("plan").map(|skill| skill.instructions()), catalogue.suggest(&text_of(bytes))));
    });
}

#[test]
fn notes_and_wiki_pages() {
    fuzz(samples!("pages.txt"), |bytes, folder| {
        sync(&matins_notes::NotesIntegration, folder, "2027-03-27.md", bytes);
        drop(matins_wiki::lint(&folder.join("source")));
    });
}

#[test]
fn pages_of_memory() {
    fuzz(samples!("pages.txt"), |bytes, folder| {
        let folder = tempfile::tempdir_in(folder).unwrap();
        let (memory, text, page) = (Memory::new(folder.path().join("memory")), text_of(bytes), Page::today());
        memory.create_if_new().unwrap();
        fs::write(memory.today_path(), bytes).unwrap();
        drop((memory.ticked(), memory.own_tasks(), memory.context(2500, &|_, _| true)));
        drop(memory.clashes(&page, &Edit { base: "# Today\n", text: &text.replace("\n\n", "\n") }));
        // Each write waits a moment for editors, so only some inputs get one.
        if bytes.len().is_multiple_of(8) {
            drop(
                memory
                    .append(&page, Some("Tasks"), &["Buy milk".into()])
                    .map(|it| memory.apply(&it.inverse())),
            );
            drop(memory.write_plan(&Plan { date: moment().today(), sections: Vec::new() }));
        }
        drop((matins_memory::inert(&text), matins_memory::disarmed(&text), matins_memory::inert_note(&text)));
        drop(Page::parse(&text));
    });
}

#[test]
fn search_queries() {
    fuzz(samples!("queries.txt").concat().leak().lines().collect(), |bytes, folder| {
        thread_local!(static INDEX: std::cell::OnceCell<Index> = const { std::cell::OnceCell::new() });
        INDEX.with(|index| {
            let index = index.get_or_init(|| Index::open(folder, Access::Write).unwrap());
            for read in [Query::parse, Query::exact] {
                // Nothing that is typed is a syntax error.
                index.search(&read(&text_of(bytes), None, &moment()), None, 5, |_, text| text).unwrap();
            }
        });
    });
}

#[test]
fn markdown_for_chat_apps() {
    fuzz(samples!("pages.txt"), |bytes, _| {
        let text = text_of(bytes);
        let spans = text::spans(&Message { markdown: 0..text.len(), text, ..Message::default() });
        let letters = |spans: &[text::Span]| -> String {
            spans.iter().flat_map(|span| span.text.split_whitespace()).collect()
        };
        let parts = text::split(&spans, |part| text::utf16_length(&text::unstyled(part)) <= 4096);
        assert!(letters(&parts.concat()) == letters(&spans), "splitting has lost text");
    });
}

#[test]
fn settings() {
    fuzz(samples!("config.txt"), |bytes, _| {
        let config = matins_config::Config::parse(&text_of(bytes));
        config.keys().for_each(|key| drop((config.get(key), config.as_written(key))));
    });
}

#[test]
fn prose_and_masking() {
    let cases = [
        include_str!("../../../../../prose/tests/cases/masking.txt"),
        include_str!("../../../../../prose/tests/cases/own-text.txt"),
        include_str!("../../../../../prose/tests/cases/reading-english.txt"),
        include_str!("../../../../../prose/tests/cases/reading-other.txt"),
    ];
    let unmarked = cases.concat().replace(['⟦', '⟧'], "").replace('⏎', "\n").replace("\n+", "\n").leak();
    fuzz(unmarked.split("\n== ").chain(samples!("queries.txt")).collect(), |bytes, _| {
        use matins_prose::*;
        let text = text_of(bytes);
        let (subject, body) = text.split_once('\n').unwrap_or_default();
        drop((read(subject, body), own_text(body), unquoted(body), mask(&text), shorten(&text, 100)));
        drop((commitments(subject, body), deadlines(subject, body), dates(&text), minutes(&text, "Dana")));
        let _ = (split_subject(subject), is_robot_address(subject, body), is_unlike_name(subject, body));
        let _ = (matins_recall::passages(&text).count(), matins_recall::day_written(subject, subject, body));
    });
}

#[test]
fn mail_and_mbox() {
    fuzz(samples!("mails.txt"), |bytes, folder| {
        sync(&matins_mail::MailIntegration, folder, "in.mbox", bytes)
    });
}

#[test]
fn html_of_mail_and_the_web() {
    fuzz([samples!("mails.txt"), samples!("bookings.txt")].concat(), |bytes, _| {
        use matins_domain::Fetcher;
        drop((matins_mail::html_to_text(&text_of(bytes)), matins_web::WebFetcher.read_html(bytes)));
    });
}
