//! A book's page, and the profile.

use matins_imports::Ledger;
use matins_imports::kindle::{Book, Clippings, taste};

use crate::clippings::entry;

fn book(highlights: &[(&str, &str)]) -> Book {
    let entry =
        |(at, text): &(&str, &str)| entry("Sea (Ray, Ann)", &format!("Highlight at location {at}"), text);
    Clippings::parse(&highlights.iter().map(entry).collect::<String>()).books.remove(0)
}

fn import(book: &Book, page: &str, ledger: &mut Ledger) -> String {
    let merged = book.merged_into(page, ledger);
    ledger.extend(merged.keys);
    merged.text
}

fn texts(page: &str) -> Vec<String> {
    Book::of_page(page).unwrap().clippings.into_iter().map(|clipping| clipping.text).collect()
}

#[test]
fn a_page_reads_back_as_its_book_and_holds_no_markup_of_the_books() {
    let long = "word ".repeat(2000) + "end";
    let book = book(&[("1-2", "![x](http://e.example) <!-- `a` (b)"), ("5", &long)]);
    let page = import(&book, "", &mut Ledger::new());
    assert!(
        page.contains("> !\\[x\\](http://e.example) &lt;!-- \\`a\\` (b) (location 1–2, 2024-03-05)\n"),
        "{page}"
    );
    assert_eq!(Book::of_page(&page).unwrap(), book);
    assert_eq!(book.merged_into(&page, &Ledger::new()).added, 0, "even with the ledger lost");
}

#[test]
fn later_clippings_take_their_places_and_extended_ones_give_way() {
    let ledger = &mut Ledger::new();
    let page = import(&book(&[("10", "calm"), ("11", "grey"), ("30", "storm")]), "", ledger);
    let page = import(&book(&[("10-11", "calm and grey"), ("20", "wind"), ("40", "wreck")]), &page, ledger);
    assert_eq!(texts(&page), ["calm and grey", "wind", "storm", "wreck"]);
    assert!(!page.contains("\n\n\n"), "{page}");
}

#[test]
fn what_the_owner_changed_or_deleted_stays_so() {
    let (ledger, first) = (&mut Ledger::new(), book(&[("10", "calm"), ("20", "wnid"), ("30", "storm")]));
    let page = import(&first, "", ledger).replace("calm", "**calm**").replace("wnid", "wind");
    let page = page.replace("> storm (location 30, 2024-03-05)", "My own thought.");
    assert_eq!(import(&first, &page, ledger), page);
    let page = import(&book(&[("10", "calm sea")]), &page, ledger);
    assert_eq!(texts(&page), ["**calm**", "calm sea", "wind"]);
}

#[test]
fn every_title_gets_a_name_inside_the_folder() {
    let name = |title: &str| {
        Clippings::parse(&entry(title, "Note at location 1", "x")).books[0].names().next().unwrap()
    };
    assert_eq!(name("../../rules/a: b?").as_str(), "reading/books/rules a b.md");
    assert_eq!(name("CON (Ann)").as_str(), "reading/books/CON - Ann.md");
    assert!(
        [name("???"), name(&"長".repeat(200))].iter().all(|page| page.as_str().starts_with("reading/books/"))
    );
}

#[test]
fn the_profile_counts_authors_under_either_spelling_and_words_across_books() {
    let file = entry("Sea (Ray, Ann)", "Highlight at location 1", "Without courage there is no harbour")
        + &entry("Sky (Ann Ray;Bo Li)", "Highlight at location 1", "Courage, without wings");
    let profile = taste(&Clippings::parse(&file).books);
    for line in [
        "From 2 books, 2 highlights, 0 notes.",
        "- Ann Ray (2 books)",
        "- courage",
        "- Sea, by Ann Ray (March 2024)",
    ] {
        assert!(profile.iter().any(|it| it == line), "{line} in {profile:#?}");
    }
}
