use std::fs::{self, File};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use matins_skills::{MOST_SKILLS, Origin};

use crate::Library;

#[test]
fn the_owners_come_before_the_built_in_ones_and_those_before_shared_ones() {
    let library = Library::new();
    for folder in ["own/mail", "own/tides", "shared/tides", "shared/memory", "shared/bees"] {
        library.install(folder, "Things");
    }
    let skills = library.look();
    let origins = ["mail", "Tides", "memory", "bees"].map(|name| skills.get(name).unwrap().origin);
    assert_eq!(origins, [Origin::Own, Origin::Own, Origin::BuiltIn, Origin::Shared]);
    assert_eq!(
        library.problems(),
        [
            "memory: a built-in skill has the name memory",
            "tides: another skill, which comes first, has the name tides"
        ]
    );
}

#[test]
fn what_is_misplaced_is_named_and_clutter_is_not() {
    let library = Library::new();
    library.put("own/small/skill.md", "---\ndescription: Things\n---\n");
    for file in ["README.md", ".DS_Store", ".git/HEAD", "LICENSE", "loose.md", "pack/a/SKILL.md", "pdf.zip"] {
        library.put(&format!("own/{file}"), "");
    }
    fs::remove_dir(library.path("shared")).unwrap();
    let problems = library.problems();
    let causes = [
        "loose-md: it is not in a folder",
        "pack: the folder has no",
        "pdf-zip: it is an archive",
        "shared: cannot open",
    ];
    assert!(
        problems.len() == 4 && problems.iter().zip(causes).all(|(it, cause)| it.starts_with(cause)),
        "{problems:?}"
    );
    assert_eq!(library.look().installed[0].name, "small");
}

#[cfg(unix)]
#[test]
fn a_folder_can_be_a_link() {
    let library = Library::new();
    library.install("elsewhere/tides", "Things");
    library.put("elsewhere/tides/ports.md", "Dover");
    fs::create_dir(library.path("own")).unwrap();
    for (link, target) in
        [("own/tides", "elsewhere/tides"), ("shared/tides", "elsewhere/tides"), ("own/gone", "none")]
    {
        std::os::unix::fs::symlink(library.path(target), library.path(link)).unwrap();
    }
    let tides = library.look().installed.remove(0);
    assert_eq!(
        (tides.files(), tides.file("ports.md").unwrap()),
        (vec!["ports.md".to_owned()], "Dover".to_owned())
    );
    assert_eq!(library.problems(), ["gone: the link leads nowhere"]);
}

#[test]
fn a_file_is_read_again_only_when_it_has_changed() {
    let library = Library::new();
    let current = || library.look().installed.remove(0);
    for description in ["One", "Two"] {
        library.install("own/tides", description);
        assert_eq!(current().description, description);
    }
    let file = library.path("own/tides/SKILL.md");
    let age = |seconds| {
        File::options()
            .write(true)
            .open(&file)
            .unwrap()
            .set_modified(UNIX_EPOCH + Duration::from_secs(seconds))
    };
    age(1000).unwrap();
    assert!(Arc::ptr_eq(&current(), &current()));
    library.install("own/tides", "Six");
    age(2000).unwrap();
    assert_eq!(current().description, "Six");
    fs::remove_dir_all(library.path("own/tides")).unwrap();
    assert!(library.look().get("tides").is_none());
}

#[test]
fn past_the_limit_the_rest_are_left_out_with_one_word() {
    let library = Library::new();
    (0..MOST_SKILLS + 2).for_each(|number| library.install(&format!("own/s{number}"), "Things"));
    assert_eq!(library.look().installed.len(), MOST_SKILLS);
    assert_eq!(library.problems(), ["own: there can be 1000 skills, so the last 2 are left out"]);
}
