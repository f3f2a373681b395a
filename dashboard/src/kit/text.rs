//! Text in a page. Leptos escapes all of it; this decides the little that becomes more than text.

use leptos::prelude::*;
use linkify::{LinkFinder, LinkKind};
use matins_domain::Failure;
use matins_domain::text::printable;

use super::Rendered;

pub fn title_or_placeholder(title: &str) -> String {
    if title.is_empty() { "(no title)" } else { title }.to_owned()
}

/// The only way from someone else's text to an `href`. Anything but http(s) gives no link.
pub fn web_link(address: &str, class: Option<&'static str>, label: impl IntoView) -> Option<AnyView> {
    let (scheme, _) = address.split_once("://")?;
    let is_web = ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web));
    let link = view! {
        <a class=class href=address.to_owned() target="_blank" rel="noopener noreferrer">
            {label}
        </a>
    };
    is_web.then(|| link.rendered())
}

/// The text with its web addresses as links, each of which shows where it leads.
pub fn linked(text: &str) -> AnyView {
    let piece = |span: linkify::Span| {
        let words = span.as_str();
        let link = span.kind().and_then(|_| web_link(words, None, words.to_owned()));
        link.unwrap_or_else(|| words.to_owned().rendered())
    };
    LinkFinder::new().kinds(&[LinkKind::Url]).spans(text).map(piece).collect_view().rendered()
}

/// An item's text with its line breaks.
#[component]
pub fn Verbatim(text: String) -> impl IntoView {
    view! { <div class="verbatim" dir="auto">{linked(printable(&text).trim_end())}</div> }.rendered()
}

/// What goes between the tags of a `<textarea>`, the one element whose children Leptos does not escape.
pub fn in_textarea(text: &str) -> String {
    // A browser drops one line break at the start (HTML, 13.1.2.5).
    format!("\n{}", text.replace('&', "&amp;").replace('<', "&lt;"))
}

/// A cause or a fix as a sentence, with what stands in backticks set as a command.
#[component]
pub fn Sentence(text: String) -> impl IntoView {
    let sentence = super::words::capital(text.trim_end_matches('.'));
    let piece = |(place, words): (usize, &str)| match (place % 2, words.to_owned()) {
        (0, words) => words.rendered(),
        (_, command) => view! { <code>{command}</code> }.rendered(),
    };
    format!("{sentence}.").split('`').enumerate().map(piece).collect_view().rendered()
}

/// Why a form was refused.
pub fn refusal(failure: Failure) -> AnyView {
    view! { <p class="error" role="alert"><Explained failure /></p> }.rendered()
}

/// A failure's cause, and then its fix.
#[component]
pub fn Explained(failure: Failure) -> impl IntoView {
    view! { <Sentence text=failure.cause /> " " {failure.fix.map(|text| view! { <Sentence text /> })} }
        .rendered()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verbatim(text: &str) -> String {
        view! { <Verbatim text=text.to_owned() /> }.to_html()
    }

    #[test]
    fn only_web_addresses_become_links() {
        let html =
            verbatim("See (https://example.com/a?b=1&c=2), javascript://x/%0aalert(1) or file:///etc.");
        assert_eq!(html.matches("<a ").count(), 1, "{html}");
        assert!(html.contains(r#"href="https://example.com/a?b=1&amp;c=2""#), "{html}");
        assert!(web_link("javascript:alert('https://example.com')", None, "Join").is_none());
    }

    #[test]
    fn markup_and_reversing_marks_have_no_effect() {
        let html = verbatim("<b>one</b>\n\u{202e}two");
        assert!(html.contains("&lt;b&gt;one&lt;/b&gt;\ntwo"), "{html}");
    }

    #[test]
    fn text_cannot_leave_a_textarea() {
        let html = view! { <textarea>{in_textarea("\n</textarea>&amp;")}</textarea> }.to_html();
        assert_eq!(html, "<textarea>\n\n&lt;/textarea>&amp;amp;</textarea>");
    }

    #[test]
    fn a_fix_shows_its_command_as_code() {
        let html = view! { <Sentence text="run `matins <sync>`.".to_owned() /> }.to_html().replace("<!>", "");
        assert_eq!(html, "Run <code>matins &lt;sync&gt;</code>.");
    }
}
