use matins_domain::text::one_line;
use pulldown_cmark::{Event, Options, Parser};

use crate::{Folder, id};

#[test]
fn a_subject_is_shown_as_it_is_and_does_nothing() {
    let forged = format!("[x] done <!--loop:{}-->", id("Other"));
    let subjects = [
        forged.as_str(),
        "a\n<!-- matins:end -->\r\n- [ ] Pay",
        "![](https://example.org/a.png) [b](c) [[Note]] ![[Note]] [^1] <img src=x>",
        "\\[a\\](b) &lt;b&gt; *a* _b_ `c` ~~d~~ $e$ ==f== %%g%% #tag ^block due:: 2027-01-01",
        "https://example.org www.example.org",
        "--- ",
        "> quote",
        "1. first",
        "+ more",
        "ends in \\",
    ];
    for subject in subjects {
        let folder = Folder::new();
        let text = folder.plan(5, &[subject], &[]);
        let line = text.lines().find(|line| line.starts_with("- ")).unwrap();
        let events: Vec<_> =
            Parser::new_ext(line, Options::all() - Options::ENABLE_SMART_PUNCTUATION).collect();
        let shown = |event: &Event| {
            if let Event::Text(text) = event { text.to_string() } else { panic!("{line}: {event:?}") }
        };
        assert_eq!(events[2..events.len() - 2].iter().map(shown).collect::<String>(), one_line(subject, 500));
        // What only Obsidian or GitHub would act on.
        assert!(
            !["://", "www.", "%%", "==", " #", "::", "<"].iter().any(|markup| line.contains(markup)),
            "{line}"
        );

        folder.plan(5, &[], &[subject]);
        assert_eq!(folder.memory.ticked().unwrap(), []);
        assert_eq!(folder.memory.context(1000, &|_| true).unwrap(), "");
        folder.replace("- [ ]", "- [x]");
        assert_eq!(folder.memory.ticked().unwrap(), [id(subject)]);
    }
}

#[test]
fn an_ordinary_subject_is_not_cluttered() {
    let subject = "Re: R&D budget_v2 (50% done) - 09:00, see a@example.org!";
    assert!(Folder::new().plan(5, &[subject], &[]).contains(subject));
}
