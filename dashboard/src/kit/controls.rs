use leptos::prelude::*;
use matins_actions::read::Waiting;

use super::{Content, Icon, Rendered, time};

/// A button that performs an action with these arguments, and comes back to the page.
#[component]
pub fn Act(
    /// An action's name, or an address.
    action: &'static str,
    #[prop(optional, into)] with: Vec<(&'static str, String)>,
    #[prop(into)] label: String,
    /// What it acts on, for a screen reader, where several buttons have the same label.
    #[prop(optional, into)]
    about: String,
    /// `primary`, `quiet` or `danger`.
    #[prop(optional)]
    look: &'static str,
) -> impl IntoView {
    let address = if action.starts_with(['/', '?']) { action.to_owned() } else { format!("/do/{action}") };
    let fields =
        with.into_iter().map(|(name, value)| view! { <input type="hidden" name=name value=value /> });
    let spoken = (!about.is_empty()).then(|| format!("{label}: {about}"));
    view! {
        <form method="post" action=address class="act">
            {fields.collect_view()}
            <button class=look aria-label=spoken>{label}</button>
        </form>
    }
    .rendered()
}

/// Further buttons and links, behind one button.
#[component]
pub fn Menu(#[prop(into)] about: String, children: Content) -> impl IntoView {
    view! {
        <details class="menu">
            <summary class="button quiet square" aria-label=format!("More: {about}")><Icon name="more" /></summary>
            <div>{children.0}</div>
        </details>
    }
    .rendered()
}

#[component]
pub fn ApprovalCard(approval: Waiting) -> impl IntoView {
    let id = || vec![("id", approval.id.to_string())];
    let about = approval.text.lines().next().unwrap_or_default().to_owned();
    view! {
        <div class="card approval" id=format!("approval-{}", approval.id)>
            <p class="eyebrow"><Icon name="shield" />"Needs your approval"</p>
            <div class="payload" dir="auto">{approval.text.clone()}</div>
            <div class="row">
                <Act action="approve" with=id() label="Approve" about=about.clone() look="primary" />
                <Act action="deny" with=id() label="Deny" about />
                <span class="small">{format!("Until {}", time::short(&approval.expires))}</span>
            </div>
        </div>
    }
    .rendered()
}
