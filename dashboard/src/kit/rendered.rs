//! Views that are HTML already.
//!
//! Leptos's own `into_any` and `Children` keep, for each view, the code to build, update and hydrate
//! it in a browser. None of that ever runs here, and it would be a third of the binary.

use leptos::children::ToChildren;
use leptos::prelude::{AnyView, IntoAny, RenderHtml};
use leptos::tachys::html::InertElement;

pub trait Rendered: RenderHtml + Sized {
    fn rendered(self) -> AnyView {
        markup(self.to_html())
    }
}

impl<View: RenderHtml> Rendered for View {}

fn markup(html: String) -> AnyView {
    InertElement::new(html).into_any()
}

/// A component's children.
pub struct Content(pub AnyView);

impl<Make: FnOnce() -> View, View: RenderHtml> ToChildren<Make> for Content {
    fn to_children(make: Make) -> Self {
        Self(make().rendered())
    }
}
