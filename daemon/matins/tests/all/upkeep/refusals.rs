//! What `restore` does not take.

use super::*;

const MANIFEST: &str = "matins-backup.json";

/// Uncompressed, so that its content can be found in it.
fn zipped(files: &Files) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in files {
        zip.start_file(name.as_str(), options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_damaged_foreign_escaping_or_newer_archive_changes_nothing() {
    let desk = lived_in();
    let file = back_up(&desk);
    let (bytes, good) = (fs::read(&file).unwrap(), unzipped(&file));
    let edited = |edit: &dyn Fn(&mut Files, &mut Value)| {
        let (mut files, mut manifest) = (good.clone(), serde_json::from_slice(&good[MANIFEST]).unwrap());
        edit(&mut files, &mut manifest);
        files.insert(MANIFEST.to_owned(), manifest.to_string().into());
        zipped(&files)
    };
    let with = |name: &str, content: &[u8]| {
        edited(&|files, manifest| {
            files.insert(name.to_owned(), content.to_owned());
            manifest["files"][name] = manifest["made_at"].clone();
        })
    };
    let mut flipped = zipped(&good);
    let place = flipped.windows(9).rposition(|window| window == b"- Paint t").unwrap();
    flipped[place] ^= 1;
    let mut newer = good["matins.db"].clone();
    // The header's `user_version`.
    newer[62] = 1;
    let outside = desk.scratch().join("escaped");
    let cases = [
        (bytes[..bytes.len() / 2].to_vec(), "cut short"),
        (Vec::new(), "not a backup"),
        (zipped(&[("config.toml".to_owned(), Vec::new())].into()), "not a backup"),
        (flipped, "damaged: memory/projects/boat.md"),
        (edited(&|files, _| drop(files.remove("matins.db"))), "matins.db is missing"),
        (with("matins.db", &good["matins.db"][..9000]), "matins.db is damaged"),
        (with("matins.db", &newer), "newer Matins"),
        (edited(&|_, manifest| *manifest = json!({ "format": 2 })), "newer Matins"),
        (with("memory/../../../../escaped", b"x"), "escaped"),
        (with(outside.to_str().unwrap(), b"x"), "escaped"),
        (with("token", b"x"), "token"),
    ];
    let before = files_in(&desk.path());
    for (archive, cause) in cases {
        put(&desk.scratch().join("bad.zip"), archive);
        assert_has(&refusal(&desk, &["restore", "bad.zip"]), &["bad.zip", cause, "Nothing was changed"]);
        assert!(files_in(&desk.path()) == before && !outside.exists(), "{cause}");
    }
    assert_has(&refusal(&desk, &["restore", "Maildir"]), &["not a backup"]);
    assert_has(&refusal(&desk, &["restore", "absent.zip"]), &["absent.zip"]);

    put(&desk.scratch().join("same.zip"), edited(&|_, _| ()));
    desk.ok(&["restore", "same.zip"]);
}
