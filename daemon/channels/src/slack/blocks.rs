//! Writes a message in Block Kit. Rich text has its styles beside the text, so nothing in it is ever markup.

use matins_domain::Button;
use matins_domain::text::one_line;
use serde_json::{Value, json};

use crate::text::{Code, Span, unstyled, with_addresses};

/// Slack asks for at most 4,000 characters, and refuses an edit with more.
const LONGEST_TEXT: usize = 3900;
/// Slack publishes no figure for `msg_blocks_too_long`, so this is cautious.
const LONGEST_BLOCKS: usize = 10_000;
const LONGEST_LABEL: usize = 75;
const MOST_BUTTONS: usize = 25;

pub fn fits(spans: &[Span]) -> bool {
    fallback(spans).len() <= LONGEST_TEXT && rich_text(spans).to_string().len() <= LONGEST_BLOCKS
}

pub fn write(spans: &[Span], buttons: &[Button]) -> Value {
    let button = |(place, button): (usize, &Button)| {
        let label = json!({ "type": "plain_text", "text": one_line(&button.label, LONGEST_LABEL) });
        json!({ "type": "button", "action_id": place.to_string(), "text": label, "value": button.command })
    };
    let buttons: Vec<_> = buttons.iter().take(MOST_BUTTONS).enumerate().map(button).collect();
    let actions = (!buttons.is_empty()).then(|| json!({ "type": "actions", "elements": buttons }));
    message(&fallback(spans), [rich_text(spans)].into_iter().chain(actions).collect())
}

/// For a preview, Slack would fetch a stranger's link.
pub fn message(fallback: &str, blocks: Vec<Value>) -> Value {
    json!({ "text": fallback, "blocks": blocks, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false })
}

/// What notifications and screen readers get. Slack reads a mention into `<…>` there.
fn fallback(spans: &[Span]) -> String {
    matins_net::slack::escaped(&unstyled(spans))
}

fn rich_text(spans: &[Span]) -> Value {
    let is_block = |span: &Span| span.style.code == Some(Code::Block);
    let section = |spans: &[Span]| {
        let kind = if is_block(&spans[0]) { "rich_text_preformatted" } else { "rich_text_section" };
        json!({ "type": kind, "elements": spans.iter().flat_map(elements).collect::<Vec<_>>() })
    };
    let sections: Vec<_> = spans.chunk_by(|one, next| is_block(one) == is_block(next)).map(section).collect();
    json!({ "type": "rich_text", "elements": sections })
}

fn elements(Span { text, style }: &Span) -> Vec<Value> {
    let is_inline_code = style.code == Some(Code::Inline);
    let styles =
        [("bold", style.bold), ("italic", style.italic), ("strike", style.struck), ("code", is_inline_code)];
    let element = |text: &str, link: Option<&str>| {
        let mut element = match link {
            Some(url) => json!({ "type": "link", "url": url, "text": text }),
            None => json!({ "type": "text", "text": text }),
        };
        for (name, _) in styles.iter().filter(|(_, is_on)| *is_on) {
            element["style"][name] = true.into();
        }
        element
    };
    if style.link.is_some() || style.code.is_some() {
        return vec![element(text, style.link.as_deref())];
    }
    with_addresses(text).map(|(piece, is_address)| element(piece, is_address.then_some(piece))).collect()
}
