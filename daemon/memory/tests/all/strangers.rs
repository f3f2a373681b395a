use matins_domain::text::one_line;
use matins_memory::inert;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use crate::{Folder, id, page};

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
        assert_eq!(folder.memory.context(1000, &|_, _| true).unwrap(), "");
        folder.replace("- [ ]", "- [x]");
        assert_eq!(folder.memory.ticked().unwrap(), [id(subject)]);
    }
}

#[test]
fn an_ordinary_subject_is_not_cluttered() {
    let subject = "Re: R&D budget_v2 (50% done) - 09:00, see a@example.org!";
    assert!(Folder::new().plan(5, &[subject], &[]).contains(subject));
}

#[test]
fn inert_keeps_ordinary_lines_as_they_are() {
    for line in [
        "- [ ] Pay $40 (50% of it) to R&D by 09:00!",
        "- See [[projects/garden]] and [[user/people|people]]: **soon**",
        "2. C# and budget_v2 at https://example.org/a?b=c, in C:\\Users",
        "-5 °C, 会議",
    ] {
        assert_eq!(inert(line), line);
    }
}

#[test]
fn no_mixture_of_markup_survives_inert() {
    let pieces = [
        "!",
        "[",
        "]",
        "[[",
        "]]",
        "[[a]]",
        "(",
        "(//example.org/a.png)",
        "\\",
        "<",
        "<img src=a>",
        "<!--",
        "-->",
        "`",
        "```",
        "~~~",
        "#",
        "# ",
        "- ",
        "1. ",
        "> ",
        "[ ] ",
        "---",
        "===",
        "$",
        "%%",
        "mask:",
        ":",
        "*",
        "a",
        " ",
        "\n",
        "&#33;",
        "<!-- matins:end -->",
    ];
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    let mut all = Vec::new();
    for _ in 0..20_000 {
        let text: String = (0..random.usize(1..7)).map(|_| random.choice(pieces).unwrap()).collect();
        let line = inert(&text);
        assert_eq!(inert(&line), line, "{text:?}");
        assert!(!["<", "%%", "![[", "\n"].iter().any(|markup| line.contains(markup)), "{text:?}");
        let page = format!("Above\n{line}\n");
        for event in Parser::new_ext(&page, Options::all()) {
            let is_harmful = match &event {
                Event::Start(Tag::Link { link_type, .. }) => !matches!(link_type, LinkType::WikiLink { .. }),
                Event::Start(tag) => {
                    matches!(tag, Tag::Image { .. } | Tag::Heading { .. } | Tag::CodeBlock(_))
                }
                _ => matches!(
                    event,
                    Event::Html(_) | Event::InlineHtml(_) | Event::Code(_) | Event::InlineMath(_)
                ),
            };
            assert!(!is_harmful, "{text:?} became {line:?}: {event:?}");
        }
        all.push(line);
    }
    // It would refuse a mask or a marker.
    folder.memory.append(&page("rules/all"), None, &all).unwrap();
}
