//! Reading the file.

use std::fs;

use matins_imports::kindle::{Clippings, Span};

pub fn entry(title: &str, what: &str, text: &str) -> String {
    format!("{title}\n- Your {what} | Added on Tuesday, 5 March 2024 21:12:45\n\n{text}\n==========\n")
}

fn texts(clippings: &Clippings) -> Vec<&str> {
    clippings.books.iter().flat_map(|book| &book.clippings).map(|clipping| clipping.text.as_str()).collect()
}

fn read(bytes: &[u8]) -> matins_domain::Result<Clippings> {
    let drive = tempfile::tempdir().unwrap();
    fs::create_dir(drive.path().join("documents")).unwrap();
    fs::write(drive.path().join("documents/My Clippings.txt"), bytes).unwrap();
    Clippings::read(drive.path())
}

#[test]
fn each_language_gives_kind_place_and_date() {
    for case in include_str!("metadata.txt").lines().filter(|line| !line.starts_with('#')) {
        let (line, expected) = case.split_once(" => ").unwrap();
        let all = Clippings::parse(&format!("Title\n{line}\n\nText\n==========\n"));
        if expected.starts_with("Bookmark") {
            assert_eq!((all.counts.bookmarks, all.books.len()), (1, 0), "{line}");
            continue;
        }
        let it = &all.books.first().expect(line).clippings[0];
        let span = |span: Option<Span>| span.map_or("-".into(), |Span(start, end)| format!("{start}-{end}"));
        let date = it.date.map_or("-".into(), |date| date.to_string());
        assert_eq!(
            format!("{:?} {} {} {date}", it.kind, span(it.page), span(it.location)),
            expected,
            "{line}"
        );
    }
}

#[test]
fn the_author_is_in_the_last_parentheses() {
    for (line, title, author) in [
        ("Tales (Second Edition) (E. (Ed) Hill;)", "Tales (Second Edition)", Some("E. (Ed) Hill")),
        ("草枕（夏目 漱石）", "草枕", Some("夏目 漱石")),
        ("scan (Unknown)", "scan", None),
        ("(All of it)", "(All of it)", None),
        ("Smile :)", "Smile :)", None),
        ("Open (", "Open (", None),
        ("- A | B", "- A | B", None),
    ] {
        let book = Clippings::parse(&entry(line, "Highlight at location 1", "x")).books.remove(0);
        assert_eq!((book.title.as_str(), book.author.as_deref()), (title, author));
    }
}

#[test]
fn only_what_another_at_the_same_place_holds_is_a_duplicate() {
    let all = Clippings::parse(
        &[
            ("Highlight at location 10-10", "“the sea was calm"),
            ("Highlight at location 9-12", "At dawn the sea was calm, and grey."),
            ("Highlight at location 10-12", "calm, and grey"),
            ("Highlight at location 12-13", "and grey. Then it rose."),
            ("Note at location 12", "calm"),
            ("Note at location 12", "calm again?"),
            ("Highlight at location 90-90", "the sea was calm"),
        ]
        .map(|(what, text)| entry("Sea", what, text))
        .concat(),
    );
    let kept =
        ["At dawn the sea was calm, and grey.", "and grey. Then it rose.", "calm again?", "the sea was calm"];
    assert_eq!((texts(&all), all.counts.duplicates), (kept.to_vec(), 3));
}

#[test]
fn what_has_no_text_or_is_damaged_is_named_and_the_rest_is_read() {
    let notice = "<You have reached the clipping limit for this item>";
    let file = [
        entry("A", "Highlight at location 1", notice),
        entry("A", "Highlight at location 2", &format!("Half of it {notice}")),
        entry("A", "Highlight at location 3", ""),
        "torn off\n==========\n".to_owned(),
        entry("", "Note at location 4", "one\n\ntwo <b>").replace("==========\n", ""),
    ];
    let all = Clippings::parse(&file.concat());
    assert_eq!((all.counts.entries, texts(&all)), (5, vec!["Half of it", "one two <b>"]));
    let left: Vec<_> = all.left.iter().map(|left| left.what.as_str()).collect();
    assert_eq!(left, ["line 1, A", "line 11, A", "line 16, torn off"]);
}

#[test]
fn however_it_was_saved_it_reads_the_same() {
    let clean = [1, 2]
        .map(|at| entry("Café (Zoé)", &format!("Highlight at location {at}"), "Déjà vu, “très” sûr"))
        .concat();
    let utf16 = "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [
        clean.replace("Café", "\u{feff}Café").replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', " \r").into_bytes(),
        clean.replacen("é", "e\u{301}", 2).into_bytes(),
        utf16,
    ] {
        assert_eq!(read(&bytes).unwrap().books, Clippings::parse(&clean).books);
    }
    assert!(read(b"Caf\xe9 (Zo\xe9)").unwrap_err().fix.unwrap().contains("save it as UTF-8"));
}

#[test]
fn another_kind_of_file_is_refused() {
    assert!(read(b"Shopping\n- milk\n").unwrap_err().cause.contains("no entry that a Kindle wrote"));
    assert!(read(b"PK\x03\x04\0\0\0\0").unwrap_err().cause.contains("is not text"));
    assert_eq!(read(b"").unwrap().counts.entries, 0);
}
