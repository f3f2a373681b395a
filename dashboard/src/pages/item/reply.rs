//! The reply box. What the owner sends from here needs no approval, so it shows whom it goes to.

use leptos::prelude::*;
use matins_domain::text::one_line;
use matins_domain::{Id, Person};

use crate::forms::OWN_FAILURE;
use crate::kit::{self, Act, Rendered, Section, in_textarea};
use crate::visit::Visit;

const FORM: &str = "answer";

#[component]
pub fn Reply(visit: Visit, id: Id, others: Vec<Person>, subject: String, has_model: bool) -> impl IntoView {
    let mut addresses = others.into_iter().map(|person| person.address);
    let to = visit.typed(FORM, "to").or(addresses.next()).unwrap_or_default();
    let rest = one_line(&addresses.collect::<Vec<_>>().join(", "), 600);
    let hint = (!rest.is_empty())
        .then(|| view! { <p class="small">"Not included unless you add them: " {rest}</p> });
    let fields = view! {
        <input type="hidden" name=OWN_FAILURE value=FORM />
        <input type="hidden" name="reply_to" value=id.to_string() />
        <div class="envelope">
            <label for="to">"To"</label>
            <input id="to" name="to" value=to inputmode="email" required />
            <label for="cc">"Cc"</label>
            <input id="cc" name="cc" value=visit.typed(FORM, "cc") inputmode="email" />
            <label for="subject">"Subject"</label>
            <input id="subject" name="subject" dir="auto" value=visit.typed(FORM, "subject").unwrap_or(subject) />
        </div>
    }
    .rendered();
    let body = in_textarea(&visit.typed(FORM, "body").unwrap_or_default());
    let refusal = visit.refusal(FORM).cloned();
    let refusal = refusal.map(kit::refusal);
    let ask = has_model.then(|| {
        view! { <Act action="/chat/say" with=[("text", format!("Draft a reply to [{id}]."))] label="Ask Matins for a draft" look="tinted" /> }
    });
    // Enter in a field presses the first button, which therefore only saves.
    view! {
        <Section id="reply" heading="Reply">
            <form id=FORM class="card stack" method="post" action="/do/mail_draft#reply" autocomplete="off" data-guard>
                {fields}
                {hint}
                <textarea name="body" rows="7" dir="auto" aria-label="Your reply" placeholder="Your reply" required>{body}</textarea>
                {refusal}
                <div class="row">
                    <button>"Save draft"</button>
                    <button class="primary" formaction="/do/mail_send#reply">"Send now"</button>
                </div>
            </form>
            {ask}
        </Section>
    }
    .rendered()
}
