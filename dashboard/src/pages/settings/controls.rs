//! One setting, with the control that suits it.

use leptos::prelude::*;
use matins_actions::read::{Control, Setting};

use crate::kit::Rendered;
use crate::kit::draft::{Draft, choices, options};
use crate::kit::{Explained, in_textarea, words};
use crate::visit::Visit;

const DAYS: &[(&str, &str)] = &[
    ("mon", "Monday"),
    ("tue", "Tuesday"),
    ("wed", "Wednesday"),
    ("thu", "Thursday"),
    ("fri", "Friday"),
    ("sat", "Saturday"),
    ("sun", "Sunday"),
];
const OFF: &str = "off";

pub fn row(visit: &Visit, setting: &Setting) -> AnyView {
    let Setting { key, label, description, default, .. } = *setting;
    let draft = Draft { visit, id: key };
    let [field, name, hint] = ["value", "label", "hint"].map(|part| format!("{key}-{part}"));
    let described_by = if draft.refusal().is_some() { draft.error_id() } else { hint.clone() };
    let ties =
        Ties { id: field.clone(), label: name.clone(), described_by, is_refused: draft.refusal().is_some() };
    let control = control(setting, draft.value("value", &setting.value), &ties);

    // The last field of a name counts, so such a button overrules the control.
    let other = |value: &'static str, verb: &'static str| {
        view! { <button class="link" name="value" value=value formnovalidate aria-label=format!("{verb}: {label}")>{verb}</button> }
    };
    let (can_be_off, is_off) = (setting.control == Control::TimeOrOff, setting.value == OFF);
    let reset = (setting.value != default)
        .then(|| other(default, if can_be_off && is_off { "Turn on" } else { "Reset" }));
    let off = (can_be_off && !is_off).then(|| other(OFF, "Turn off"));
    let badge = (can_be_off && is_off).then(|| view! { <span class="badge">"Off"</span> });
    let unit = if let Control::Number { unit, .. } = setting.control {
        Some(view! { <span class="small">{unit}</span> })
    } else {
        None
    };
    let flaw = setting.flaw.clone().map(|failure| view! { <p class="flaw"><Explained failure /></p> });
    let about = view! {
        <input type="hidden" name="key" value=key />
        <div class="about"><label id=name for=field>{label}</label>" "{badge}<p class="small" id=hint>{description}</p></div>
    };
    // Save is the first button, and so the one that Enter presses.
    let entry = view! {
        <div class="entry">
            {control} {unit} {suggestions(setting)}
            <button class="primary save" aria-label=format!("Save: {label}")>"Save"</button>
            <span class="others">{off} {reset}</span>
        </div>
    };
    draft.form("configure", "setting", (about.rendered(), entry.rendered(), draft.error(), flaw))
}

/// What ties a control to its label, its hint and its error.
struct Ties {
    id: String,
    label: String,
    described_by: String,
    is_refused: bool,
}

impl Ties {
    fn on(&self, control: impl RenderHtml) -> AnyView {
        let named = control.attr("id", self.id.clone()).attr("aria-labelledby", self.label.clone());
        named
            .attr("aria-describedby", self.described_by.clone())
            .attr("aria-invalid", self.is_refused.then_some("true"))
            .rendered()
    }
}

fn control(setting: &Setting, value: String, ties: &Ties) -> AnyView {
    let select = |choices| ties.on(view! { <select name="value">{options(choices, &value)}</select> });
    let text = |example: &'static str, list: Option<String>| {
        ties.on(view! { <input name="value" value=value.clone() placeholder=example list=list autocomplete="off" spellcheck="false" /> })
    };
    let named = setting.choices.iter().cloned();
    match setting.control {
        Control::Text { example } => text(example, None),
        Control::Zone | Control::Language => text("", Some(list_id(setting))),
        Control::Route => text("The first model", Some(list_id(setting))),
        Control::Tier => text(setting.default, Some(list_id(setting))),
        Control::Prose => {
            ties.on(view! { <textarea name="value" rows="2" dir="auto">{in_textarea(&value)}</textarea> })
        }
        Control::Number { step, .. } => {
            ties.on(view! { <input type="number" name="value" value=value min="0" step=step required /> })
        }
        Control::Time | Control::TimeOrOff => ties
            .on(view! { <input type="time" name="value" value=(value != OFF).then_some(value) required /> }),
        Control::Day => select(choices(DAYS)),
        Control::Transport => select(named.map(|name| (name.clone(), words::capital(&name))).collect()),
        Control::Channel => {
            let is_gone = !value.is_empty() && !setting.choices.contains(&value);
            let gone = is_gone.then(|| (value.clone(), format!("{value} (not connected)")));
            let first = (String::new(), "The first one connected".to_owned());
            select([first].into_iter().chain(named.map(|name| (name.clone(), name))).chain(gone).collect())
        }
        Control::Days => days(&value, ties),
    }
}

/// The empty entry is all that is sent when no day is ticked.
fn days(value: &str, ties: &Ties) -> AnyView {
    let day = |(short, name): &(&'static str, &'static str)| {
        let tick = view! { <input type="checkbox" name="value[]" value=*short checked=value.contains(short) aria-label=*name /> };
        view! { <label>{tick} {words::capital(short)}</label> }
    };
    ties.on(view! { <fieldset class="days">{DAYS.iter().map(day).collect_view()}<input type="hidden" name="value[]" value="" /></fieldset> })
}

fn list_id(setting: &Setting) -> String {
    format!("{}-choices", setting.key)
}

fn suggestions(setting: &Setting) -> AnyView {
    let list = || {
        let options = setting.choices.iter().map(|choice| view! { <option>{choice.clone()}</option> });
        view! { <datalist id=list_id(setting)>{options.collect_view()}</datalist> }
    };
    matches!(setting.control, Control::Zone | Control::Language | Control::Route | Control::Tier)
        .then(list)
        .rendered()
}
