use leptos::prelude::*;
use matins_domain::Failure;

use super::{Content, Explained, Icon, Rendered, Sentence};

/// The top of a page. Content, such as a button, stand to the right.
#[component]
pub fn Heading(
    #[prop(into)] title: String,
    #[prop(optional, into)] lede: String,
    #[prop(optional)] children: Option<Content>,
) -> impl IntoView {
    view! {
        <div class="heading">
            <div>
                <h1 dir="auto">{title}</h1>
                {(!lede.is_empty()).then(|| view! { <p class="lede">{lede}</p> })}
            </div>
            {children.map(|children| children.0)}
        </div>
    }
    .rendered()
}

/// A part of a page under a heading, which screen readers list as a landmark.
#[component]
pub fn Section(#[prop(into)] id: String, #[prop(into)] heading: String, children: Content) -> impl IntoView {
    view! { <section id=id aria-label=heading.clone()><h2>{heading.clone()}</h2>{children.0}</section> }
        .rendered()
}

/// In place of a list that has nothing in it. Children say what to do about that.
#[component]
pub fn Empty(
    icon: &'static str,
    #[prop(into)] text: String,
    #[prop(optional)] children: Option<Content>,
) -> impl IntoView {
    view! { <div class="empty"><Icon name=icon /><p><Sentence text /></p>{children.map(|children| children.0)}</div> }.rendered()
}

/// Something that is not working. Children are the way to its fix.
#[component]
pub fn Problem(failure: Failure, #[prop(optional)] children: Option<Content>) -> impl IntoView {
    view! {
        <div class="notice problem">
            <Icon name="alert" />
            <p><span class="unseen">"Problem: "</span><Explained failure /></p>
            {children.map(|children| children.0)}
        </div>
    }
    .rendered()
}

/// The parts of a page that has several, as an address and a name each.
#[component]
pub fn Tabs(
    tabs: &'static [(&'static str, &'static str)],
    current: &'static str,
    #[prop(default = "Parts of this page")] label: &'static str,
) -> impl IntoView {
    let tab = |(address, name): &(&'static str, &'static str)| {
        view! { <a href=*address aria-current=(*address == current).then_some("page")>{*name}</a> }
    };
    view! { <nav class="tabs" aria-label=label>{tabs.iter().map(tab).collect_view()}</nav> }.rendered()
}

/// Whether an address asks, with `?all`, for the whole of a long list.
#[derive(serde::Deserialize)]
pub struct Wish {
    all: Option<String>,
}

impl Wish {
    /// Keeps the page light, and gives the link to what was left out.
    pub fn cut<T>(&self, list: &mut Vec<T>, most: usize, address: &'static str) -> AnyView {
        let hidden = list.split_off(if self.all.is_some() { list.len() } else { list.len().min(most) }).len();
        (hidden > 0)
            .then(|| view! { <a class="button quiet" href=address>{format!("Show {hidden} more")}</a> })
            .rendered()
    }
}
