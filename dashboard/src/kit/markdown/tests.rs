use super::*;

fn html(text: &str) -> String {
    let files =
        ["projects/Garden plan.md", "projects/work.md", "roadmap.md", "user/people.md", "user/work.md"];
    let wiki = Wiki::new("projects/shed.md", &files.map(String::from));
    view! { <Markdown text wiki /> }.to_html().replace("<!>", "")
}

#[test]
fn links_lead_where_obsidian_leads() {
    for (text, address) in [
        ("[[roadmap]]", "/memory/roadmap.md"),
        ("[[People]]", "/memory/user/people.md"),
        ("[[work]]", "/memory/projects/work.md"),
        ("[[user/work|my job]]", "/memory/user/work.md"),
        ("[[./garden plan#Beds & paths]]", "/memory/projects/Garden%20plan.md#h-beds-paths"),
        ("[[../roadmap.md]]", "/memory/roadmap.md"),
        ("![[roadmap]]", "/memory/roadmap.md"),
        ("[[#Next steps]]", "#h-next-steps"),
        ("[plan](Garden%20plan.md)", "/memory/projects/Garden%20plan.md"),
        ("| a |\n|---|\n| [[roadmap\\|plans]] |", "/memory/roadmap.md"),
        ("See https://example.com/a_b_c.", "https://example.com/a_b_c"),
    ] {
        let html = html(text);
        assert!(html.contains(&format!("href=\"{address}\"")) && !html.contains("missing"), "{text}: {html}");
    }
    assert!(html("## Next *steps*").contains("id=\"h-next-steps\""));
    let missing = html("[[./people]]");
    assert!(missing.contains("/memory/projects/people.md") && missing.contains("missing"), "{missing}");
}

#[test]
fn nothing_runs_loads_or_leads_elsewhere() {
    for text in [
        "<script>f()</script>",
        "a <img src=x onerror=f()> b",
        "<!-- --><iframe src=//example.com>",
        "```\n</pre><script>f()</script>\n```",
        "[a](javascript:f()) [b](JAVASCRIPT://x/%0af()) [c](data:text/html,x) <file:///etc/hosts>",
        "[a](//example.com) [b](/logout) [c](\\\\example.com) [d](%2e%2e/%2e%2e/config)",
        "[[../../config]] [[/etc/hosts]] [[.hidden]] [[a/../../../b]] [[javascript:f()]]",
        "![a](x.png) ![[photo.png]]",
        "https:\\//example.com",
    ] {
        let html = html(text);
        assert!(["<a ", "<img", "<script", "<iframe"].iter().all(|tag| !html.contains(tag)), "{html}");
    }
    let image = html("![Fig](https://example.com/a.png)");
    assert!(image.contains(">Image: Fig</a>") && !image.contains("<img"), "{image}");
}

#[test]
fn a_file_from_windows_reads_like_any_other() {
    let text = "---\ntype: note\n---\n# Shed\n\n<!-- a\nhint -->\n- [x] Paint <!--loop:a-->\n";
    assert_eq!(html(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), html(text));
    assert!(html(text).contains("Paint") && !html(text).contains("hint") && !html(text).contains("loop"));
}

#[test]
fn huge_and_deep_input_is_bounded() {
    let deep = html(&format!("{} bottom", ">".repeat(10_000)));
    assert!(deep.matches("<blockquote").count() == DEEPEST && deep.contains("bottom"));
    for text in ["word ".repeat(1 << 20), "- a\n".repeat(50_000), "> - ".repeat(50_000)] {
        let html = html(&text);
        assert!(html.contains("too long to show") && html.len() < 2 * LONGEST, "{}", html.len());
    }
}
