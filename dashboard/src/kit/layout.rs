use leptos::prelude::*;
use matins_domain::Failure;

use super::{Explained, Icon, Sentence};

/// The top of a page. Children, such as a button, stand to the right.
#[component]
pub fn Heading(
    #[prop(into)] title: String,
    #[prop(optional, into)] lede: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="heading">
            <div>
                <h1 dir="auto">{title}</h1>
                {(!lede.is_empty()).then(|| view! { <p class="lede">{lede}</p> })}
            </div>
            {children.map(|children| children())}
        </div>
    }
    .into_any()
}

/// A part of a page under a heading, which screen readers list as a landmark.
#[component]
pub fn Section(#[prop(into)] id: String, #[prop(into)] heading: String, children: Children) -> impl IntoView {
    view! { <section id=id aria-label=heading.clone()><h2>{heading.clone()}</h2>{children()}</section> }
        .into_any()
}

/// In place of a list that has nothing in it. Children say what to do about that.
#[component]
pub fn Empty(
    icon: &'static str,
    #[prop(into)] text: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! { <div class="empty"><Icon name=icon /><p><Sentence text /></p>{children.map(|children| children())}</div> }.into_any()
}

/// Something that is not working. Children are the way to its fix.
#[component]
pub fn Problem(failure: Failure, #[prop(optional)] children: Option<Children>) -> impl IntoView {
    view! {
        <div class="notice problem">
            <Icon name="alert" />
            <p><span class="unseen">"Problem: "</span><Explained failure /></p>
            {children.map(|children| children())}
        </div>
    }
    .into_any()
}
