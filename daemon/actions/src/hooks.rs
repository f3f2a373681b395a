//! The one place where an event is put together for a hook.

use matins_domain::{Connection, HookEvent, Id, Label, Purpose, Result};
use serde_json::{Value, json};

use crate::{App, Terms};

/// What a hook is told of a text that it may not see.
const HARMLESS: [&str; 5] = ["loop", "message", "task", "kind", "state"];

impl App {
    pub fn hooks_on(&self, event: HookEvent) -> Vec<String> {
        let config = self.config.current();
        let wants = |hook: &&Connection| HookEvent::of(hook).is_ok_and(|events| events.contains(&event));
        let hooks = self.wiring.serving(&config, Purpose::Hook).filter(wants);
        hooks.filter(|_| !self.is_replay()).map(|hook| hook.name.clone()).collect()
    }

    /// `label` is that of the text in `details`. A failure here must not undo what has happened.
    pub fn tell_hooks(&self, event: HookEvent, label: &Label, details: Value) {
        for hook in self.hooks_on(event) {
            if let Err(failure) = self.tell_hook(&hook, event, label, &details) {
                tracing::error!("cannot keep an event for {hook}: {failure}");
            }
        }
    }

    fn tell_hook(&self, hook: &str, event: HookEvent, label: &Label, details: &Value) -> Result<()> {
        let scene = self.scene()?;
        if !scene.config.connection(hook)?.carries.covers(scene.spheres_of(label)) {
            return Ok(());
        }
        let (id, time) = (Id::from_bits(fastrand::u64(..)), scene.moment.stamp(scene.moment.now));
        let terms = self.memory().masks().ok().filter(|_| scene.may_leave(label));
        let terms = terms.map(|masks| Terms { masks, ..Terms::default() });
        let mut whole = json!({ "event": event.name(), "id": id, "time": time, "private": terms.is_none() });
        for (name, value) in details.as_object().into_iter().flatten() {
            match &terms {
                _ if HARMLESS.contains(&name.as_str()) => whole[name] = value.clone(),
                Some(terms) => whole[name] = terms.masked(value.clone()),
                None => {}
            }
        }
        self.records.queue_firing(hook, &whole, scene.moment.now)?;
        self.hooks_due.notify_one();
        Ok(())
    }
}
