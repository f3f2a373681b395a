use matins_testkit::attachments::{pdf_saying, sample};
use matins_testkit::loopback::{End, Loopback, json_response, streamed_response};

use super::*;

#[test]
fn files_pages_and_piped_text_are_taken_once_each() {
    let home = home();
    let utf16 = format!("\u{feff}Oats\r\n\r\n{RYE}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let server = Loopback::start(|_| {
        Some(streamed_response("application/pdf", vec![pdf_saying("Emmer is old")], End::Clean))
    });
    home.ok(&["config", "set", "web.allow_hosts", &server.url().replace("http://", "")]);
    for (name, bytes) in [
        ("paper.pdf", pdf_saying("Spelt is nutty")),
        ("notes.txt", utf16),
        ("saved.html", b"<title>../Barley</title><p>Malt <img src=x> ![a](http://x.example/a)".to_vec()),
    ] {
        fs::write(home.scratch().join(name), bytes).unwrap();
    }
    let sources = ["paper.pdf", "notes.txt", "saved.html", &server.url()];
    let ingest_all = || home.json(&[&["wiki", "ingest"], &sources[..]].concat());
    let keys = column(&ingest_all(), "name");
    for (key, words) in keys.iter().zip(["Spelt is nutty", RYE, "Malt", "Emmer is old"]) {
        assert_has(&read(&home, key), &[words, "source: "]);
        assert_lacks(&read(&home, key), &["\r", "<img", "![a]("]);
    }
    assert_eq!(column(&ingest_all(), "name"), keys);

    home.run_with_input(&["wiki", "ingest", "-"], "Millet\n![a](http://x.example/a)").succeeded();
    assert_lacks(&home.ok(&["show", &found(&home, "millet")]), &["![a]("]);
    assert_eq!(count(&home, "10_raw"), 5);
    home.ok(&["undo"]);
    assert_eq!(count(&home, "10_raw"), 4);
}

#[test]
fn what_cannot_be_read_is_named_with_its_cause_and_the_rest_is_taken() {
    let home = home();
    let server = Loopback::start(|request| {
        Some(match request.uri.path() {
            "/gone" => json_response(404, serde_json::Value::Null),
            "/photo" => streamed_response("image/png", vec!["PNG"], End::Clean),
            _ => streamed_response("text/html", vec!["<script>draw()</script>"], End::Clean),
        })
    });
    let [gone, photo, app] = ["/gone", "/photo", "/app"].map(|path| server.url() + path);
    assert_has(&refusal(&home, &["wiki", "ingest", &app]), &["web.allow_hosts"]);
    home.ok(&["config", "set", "web.allow_hosts", &server.url().replace("http://", "")]);
    for (name, bytes) in [
        ("cut.pdf", b"%PDF-1.4\n1 0 obj".to_vec()),
        ("old.doc", sample("lease.doc")),
        ("photo.jpg", vec![0xff, 0xd8, 0, 0]),
        ("long.txt", "word ".repeat(300_000).into()),
        ("fine.txt", RYE.into()),
    ] {
        fs::write(home.scratch().join(name), bytes).unwrap();
    }
    for (source, cause) in [
        (gone.as_str(), "404"),
        (&photo, "image/png"),
        (&app, "no text"),
        ("missing.pdf", "No such file"),
        ("cut.pdf", "cut.pdf is damaged"),
        ("old.doc", "old binary Office format"),
        ("photo.jpg", "is not text"),
        ("long.txt", "at most 1 MiB"),
    ] {
        assert_has(&refusal(&home, &["wiki", "ingest", source]), &[cause]);
    }
    assert_eq!(count(&home, "10_raw"), 0);
    assert_has(&refusal(&home, &["wiki", "ingest", "cut.pdf", "fine.txt"]), &["cut.pdf"]);
    assert_eq!(count(&home, "10_raw"), 1);

    let _model = connect_model(&home, "openai", librarian);
    fs::write(path(&home, "10_raw/Latin.md"), b"Gr\xf6\xdfe").unwrap();
    assert_has(&home.ok(&["wiki", "compile"]), &["Compiled 1 note", "Left out: 10_raw/Latin.md is not text"]);
}
