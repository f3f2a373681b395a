//! What an integration asks on the way: a secret, a choice, or a link to be opened.

use leptos::prelude::*;
use matins_domain::{Choice, Failure, Field, Offer, Pairing, Place};
use qrcodegen::{QrCode, QrCodeEcc};

use super::fields::{described, hidden, labelled, pick, select, told};
use crate::kit::{Icon, Rendered, web_link};

/// More than this many go into a menu.
const MOST_PICKS: usize = 12;
/// The quiet zone that ISO/IEC 18004 asks for, in modules.
const MARGIN: i32 = 4;

/// The form around a question. Its first button is the one that Enter presses.
pub fn question(id: &'static str, number: i64, content: AnyView, onward: AnyView) -> AnyView {
    view! {
        <form class="card connect" id=id method="post">
            {hidden("attempt", number)}
            {content}
            <div class="row">{onward}<button class="quiet" name="back">"Cancel"</button>{checking()}</div>
        </form>
    }
    .rendered()
}

pub fn connect_button() -> AnyView {
    view! { <button class="primary">"Connect"</button> }.rendered()
}

/// Seen only while its form is being sent.
pub fn checking() -> AnyView {
    view! { <span class="small waiting checking">"Checking…"</span> }.rendered()
}

/// For a page that waits for the owner to do something elsewhere.
pub fn waiting(number: i64) -> AnyView {
    view! {
        <p class="small waiting" role="status">"Waiting for you. This page moves on by itself."</p>
        <noscript><a href=format!("?attempt={number}")>"I have done that"</a></noscript>
    }
    .rendered()
}

pub fn secret(
    number: i64,
    field: Option<Field>,
    said: &[String],
    what: &str,
    error: Option<Failure>,
) -> AnyView {
    let field = field.unwrap_or(Field::secret("Password", Place::WhenAsked, ""));
    let said = said.iter().map(|sentence| view! { <div>{told(sentence)}</div> }).collect_view();
    let content = view! {
        <div class="said">{said}<div>{format!("Enter {what}.")}</div></div>
        {described(Field::SECRET, &field, "", error, true)}
    };
    question("secret", number, content.rendered(), connect_button())
}

pub fn choice(number: i64, Choice { label, hint, offers }: Choice) -> AnyView {
    let content = if offers.len() > MOST_PICKS {
        let option = |offer: Offer| (offer.value, format!("{} ({})", offer.label, offer.detail));
        labelled("chosen", label, hint, None, |ties| {
            select("chosen", ties, offers.into_iter().map(option), "")
        })
    } else {
        let row = |(place, it): (usize, Offer)| pick("chosen", it.value, it.label, it.detail, place == 0);
        let rows = offers.into_iter().enumerate().map(row).collect_view();
        view! { <fieldset class="field"><legend>{label}</legend><div class="picks">{rows}</div><p class="small">{hint}</p></fieldset> }
            .rendered()
    };
    question("choice", number, content, connect_button())
}

pub fn pairing(number: i64, Pairing { sentence, link, code, step }: Pairing) -> AnyView {
    let (heading, steps, open) = match step {
        Some(step) => (
            "Scan this with your phone, or open it here",
            view! {
                <p>{format!("Next, {step}:")}</p>
                <p><code id="code">{code}</code></p>
            }
            .rendered(),
            Some(web_link(&link, Some("button"), view! { <Icon name="chat" />"Open on this device" })),
        ),
        None => ("Scan this from within the app", view! { <p>{sentence}</p> }.rendered(), None),
    };
    let content = view! {
        <div class="pairing">{qr_code(&link)}<div class="stack"><h2>{heading}</h2>{steps}{waiting(number)}</div></div>
    };
    question("pairing", number, content.rendered(), open.rendered())
}

pub fn download(number: i64, done: u64, total: u64) -> AnyView {
    let count = format!("{} of {} MB", done / 1_000_000, total / 1_000_000);
    let content = view! {
        <label class="stack" data-poll><strong>"Downloading"</strong><progress value=done max=total></progress><span class="small">{count}</span></label>
        <noscript><a href=format!("?attempt={number}")>"Look again"</a></noscript>
    };
    question("download", number, content.rendered(), ().rendered())
}

/// Dark on white in either theme, since not every scanner reads it inverted.
fn qr_code(link: &str) -> Option<AnyView> {
    let code = QrCode::encode_text(link, QrCodeEcc::Low).ok()?;
    let modules = (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y)));
    let strokes: String =
        modules.filter(|(x, y)| code.get_module(*x, *y)).map(|(x, y)| format!("M{x} {y}.5h1")).collect();
    let square = format!("-{MARGIN} -{MARGIN} {0} {0}", code.size() + 2 * MARGIN);
    Some(view! { <svg class="qr" viewBox=square role="img" aria-label="The pairing link as a QR code"><path d=strokes /></svg> }.rendered())
}
