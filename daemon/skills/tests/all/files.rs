use crate::Library;

#[test]
fn only_text_inside_the_folder_is_read() {
    let library = Library::new();
    library.install("own/tides", "Things");
    library.put("own/tides/references/ports.md", "\u{feff}Dover\r\n");
    library.put("own/tides/assets/chart.png", b"\x89PNG\0");
    library.put("own/tides/assets/all.csv", "1".repeat(500_001));
    for hidden in ["own/tides/.env", "own/tides/.git/config", "own/tides-2/key", "key"] {
        library.put(hidden, "private");
    }
    #[cfg(unix)]
    for (link, target) in [("out", "key"), ("up", "own"), ("env", "own/tides/.env")] {
        std::os::unix::fs::symlink(library.path(target), library.path("own/tides").join(link)).unwrap();
    }
    let tides = library.look().installed.remove(0);
    assert_eq!(tides.files(), ["assets/all.csv", "assets/chart.png", "references/ports.md"]);
    assert_eq!(tides.file("./references/ports.md").unwrap(), "Dover\n");

    let key = library.path("key");
    for path in [
        "../../key",
        "../tides-2/key",
        key.to_str().unwrap(),
        ".env",
        ".git/config",
        "out",
        "up/tides-2/key",
        "env",
        "a\0b",
    ] {
        assert!(tides.file(path).unwrap_err().cause.contains("has no file"), "{path}");
    }
    for (path, cause) in
        [("assets/chart.png", "not UTF-8"), ("assets/all.csv", "500 kB"), ("assets", "not a file")]
    {
        assert!(tides.file(path).unwrap_err().cause.contains(cause), "{path}");
    }
}
