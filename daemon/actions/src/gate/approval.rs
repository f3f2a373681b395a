//! Puts a call before the owner.

use jiff::Timestamp;
use matins_attention::Scene;
use matins_domain::{About, Button, Id, Label, Message, Result, days, kind, shifted};
use matins_store::{Approval, Outgoing, Payload, Stage};
use serde_json::Value;

use crate::App;

/// A call that needs the owner.
pub struct Proposal {
    /// All that it would do.
    pub shown: String,
    /// Whom it would reach: mail addresses or hosts.
    pub destinations: Vec<String>,
}

impl Proposal {
    pub(crate) fn local(shown: String) -> Self {
        Self { shown, destinations: Vec::new() }
    }

    /// Values stay in JSON's quotes, so that none can pose as a further line.
    pub(crate) fn plain(tool: &str, arguments: &Value) -> Self {
        let fields = arguments.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let fields: Vec<String> = fields.map(|(name, value)| format!("{name} {value}")).collect();
        Self::local(format!("{tool}: {}", fields.join(", ")))
    }

    /// A grant for `@example.org` covers every address there.
    pub(super) fn is_granted(&self, scene: &Scene, tool: &str) -> Result<bool> {
        let grants = scene.records.grants(scene.moment.now)?;
        let is_covered = |destination: &String| {
            let domain = destination.rsplit_once('@').map(|(_, domain)| format!("@{domain}"));
            let mut granted =
                grants.iter().filter(|grant| grant.tool == tool).map(|grant| &grant.destination);
            granted
                .any(|granted| granted.eq_ignore_ascii_case(destination) || Some(granted) == domain.as_ref())
        };
        Ok(!self.destinations.is_empty() && self.destinations.iter().all(is_covered))
    }
}

pub(crate) fn file(
    app: &App,
    session: Option<i64>,
    calls: Vec<Payload>,
    shown: String,
    label: Label,
) -> Result<Approval> {
    let at = app.clock.now();
    // Asked twice, as after a crash, it must not be able to run twice.
    let is_same = |pending: &Approval| pending.calls == calls && pending.shown == shown;
    if let Some(pending) = app.records.pending_approvals(at)?.into_iter().find(is_same) {
        return Ok(pending);
    }
    let approval = Approval {
        id: Id::from_bits(fastrand::u64(..)),
        expires: shifted(at, days(1)),
        session,
        stage: Stage::Pending,
        at,
        calls,
        shown,
        label,
    };
    app.records.add_approval(&approval).map(|()| approval)
}

impl App {
    /// The message that asks for an approval.
    pub fn ask_for(&self, scene: &Scene, approval: &Approval) -> Outgoing {
        let Approval { id, shown, .. } = approval;
        let text = format!("{}\n{shown}\n\n/approve {id} · /deny {id}", scene.phrases.get("approval"));
        let button = |verb: &str| Button {
            label: scene.phrases.get(&format!("button_{verb}")).to_owned(),
            command: format!("/{verb} {id}"),
        };
        let buttons = vec![button("approve"), button("deny")];
        let message = Message { buttons, ..Message::new(kind::APPROVAL, &id.to_string(), text) };
        let about = About { session: approval.session, ..approval.label.clone().into() };
        Outgoing::new(message, about, scene.moment.now, approval.expires)
    }
}

/// For a process that has just taken the lock: whatever was running may or may not have happened.
pub(crate) fn give_up_on_interrupted(app: &App) -> Result<()> {
    for Approval { id, shown, label, .. } in app.records.running_approvals()? {
        let scene = app.scene()?;
        let text = format!("{}\n{shown}", scene.phrases.get("outcome_unknown"));
        let message = Message::new(kind::APPROVAL, &format!("{id} unknown"), text);
        app.records.enqueue(&Outgoing::new(message, label.into(), scene.moment.now, Timestamp::MAX))?;
        app.records.move_approval(id, Stage::Running, Stage::Unknown)?;
    }
    Ok(())
}
