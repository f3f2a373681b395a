//! Time off work.

use leptos::prelude::*;
use matins_actions::read::Plans;

use crate::kit::{Act, Icon, Rendered};

const ENDS: [(&str, &str); 4] = [
    ("tomorrow", "For today"),
    ("Monday", "Until Monday"),
    ("in 2 weeks", "For two weeks"),
    ("", "Until I am back"),
];

pub fn menu(plans: &Plans) -> Option<AnyView> {
    let ends =
        ENDS.map(|(until, label)| view! { <Act action="off" with=[("until", until.to_owned())] label /> });
    plans.off.is_none().then(|| {
        view! { <details class="menu" id="time-off"><summary class="button">"Time off"</summary><div>{ends}</div></details> }.rendered()
    })
}

pub fn notice(plans: &Plans) -> Option<AnyView> {
    let until = plans.off.as_ref()?.until.as_ref().map(|until| crate::kit::time::near(until, &plans.now));
    let text = format!(
        "You are off work until {}. Personal things and reminders still come.",
        until.as_deref().unwrap_or("you are back")
    );
    Some(view! { <div class="notice"><Icon name="waiting" /><p>{text}</p><Act action="back" with=[("at", "work".to_owned())] label="Back at work" /></div> }.rendered())
}
