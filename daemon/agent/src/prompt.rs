//! Assembles all text that a model is sent. What it may not see is left out, and secrets are masked.

use std::collections::BTreeMap;
use std::io::Read;

use matins_actions::{ACTIONS, App, Effect};
use matins_config::{Key, Reach};
use matins_domain::text::of_file;
use matins_domain::{About, Completion, Id, Label, Mention, Purpose, ToolSpec};
use serde_json::Value;

use crate::model::Model;

const PERSONA: &str = include_str!("../../../agent-assets/persona.md");
const LARGEST_ASSET: u64 = 64_000;
const MEMORY_BYTES: usize = 2500;

/// The owner's copy of a file of `agent-assets/`, if they have one.
pub(crate) fn asset(app: &App, path: &str, built_in: &str) -> String {
    let path = app.home.root().join("agent-assets").join(path);
    let Ok(file) = std::fs::File::open(&path) else { return built_in.to_owned() };
    let text = std::io::read_to_string(file.take(LARGEST_ASSET + 1)).ok();
    let text =
        text.filter(|text| text.len() as u64 <= LARGEST_ASSET).and_then(|text| of_file(text.as_bytes()));
    text.unwrap_or_else(|| {
        tracing::warn!(
            "{} is not used: it must be UTF-8, of at most {} kB",
            path.display(),
            LARGEST_ASSET / 1000
        );
        built_in.to_owned()
    })
}

impl<'a> Model<'a> {
    pub fn may_see(&self, label: &Label) -> bool {
        self.terms.may_see(self.scene, label) && self.may_move(label, &self.serving()).is_ok()
    }

    pub fn mask(&self, text: &str) -> String {
        self.terms.mask(text)
    }

    /// A request with no turn yet, and the label of its text. Rules and settings are read anew each
    /// time; while they stay the same so does this, and providers can cache it.
    pub fn prefix(&self, tools: &[&str], addendum: &str) -> (Completion, Label) {
        let (app, settings) = (&self.agent.app, &self.scene.config.settings);
        let (notes, label) =
            app.starting_notes(self.scene, &self.terms_in_force(), MEMORY_BYTES).unwrap_or_default();
        let parts = [
            asset(app, "persona.md", PERSONA),
            asset(app, &format!("prompts/{}.md", self.process.name), self.process.prompt),
            addendum.to_owned(),
            self.scene
                .spheres()
                .only()
                .map(|sphere| {
                    format!(
                        "Only {} matters are shown here. Say so if the owner asks about others.",
                        sphere.name()
                    )
                })
                .unwrap_or_default(),
            self.scene.unsynced().join("\n"),
            if tools.contains(&"configure") && !self.is_read_only() {
                self.settings()
            } else {
                String::new()
            },
            if notes.is_empty() { notes } else { format!("The owner's own notes:\n{notes}") },
            settings.character.clone(),
            format!("The owner's language: {}.", settings.language),
            self.postscript.clone(),
        ];
        let parts: Vec<&str> = parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect();
        let request = Completion {
            model: self.serving().id.clone(),
            system: self.mask(&parts.join("\n\n")),
            tools: self.described(tools),
            turns: Vec::new(),
            max_output_tokens: self.process.output_tokens,
        };
        (request, label)
    }

    /// The same with the process's prompt alone, for a session that must learn nothing about the owner.
    pub fn bare_prefix(&self, addendum: &str) -> Completion {
        let prompt =
            asset(&self.agent.app, &format!("prompts/{}.md", self.process.name), self.process.prompt);
        Completion {
            model: self.serving().id.clone(),
            system: self
                .mask(&format!("{prompt}{addendum}\nWrite in {}.", self.scene.config.settings.language)),
            tools: self.described(&self.terms.tools),
            turns: Vec::new(),
            max_output_tokens: self.process.output_tokens,
        }
    }

    pub fn is_read_only(&self) -> bool {
        self.terms.occasion.as_ref().is_some_and(|occasion| occasion.is_read_only)
    }

    fn described(&self, tools: &[&str]) -> Vec<ToolSpec> {
        let offered = ACTIONS.iter().filter(|action| tools.contains(&action.name));
        let usable = offered.filter(|action| action.effect == Effect::Read || !self.is_read_only());
        usable.filter_map(|action| Some(action.tool?())).collect()
    }

    fn settings(&self) -> String {
        let config = &self.scene.config;
        let spoken =
            config.keys().filter(|name| Key::named(name).is_ok_and(|key| key.reach == Reach::Spoken));
        let (mut values, mut routes) = (Vec::new(), BTreeMap::<String, Vec<&str>>::new());
        for name in spoken {
            let value = self.scene.setting(name).unwrap_or_default();
            match name.strip_prefix("processes.") {
                // A routine's name may be private.
                Some(work) if work.starts_with("routines.") => {}
                Some(work) => routes.entry(value).or_default().push(work),
                None => values.push(format!("{name}={value}")),
            }
        }
        // Every request carries this, so the processes of one route are named together.
        values.extend(routes.iter().map(|(route, work)| match work[..] {
            [one] => format!("processes.{one}={route}"),
            _ => format!("processes.{{{}}}={route}", work.join(",")),
        }));
        let models = self.agent.app.wiring.serving(config, Purpose::Backend).map(|model| model.name.as_str());
        let choice = match &models.collect::<Vec<_>>()[..] {
            [] | [_] => String::new(),
            models => format!(
                "\nA process also takes a model ({}), or a list with fallbacks. So do processes.routines.NAME and \
                 processes.skills.NAME (code, for code reviews).",
                models.join(", ")
            ),
        };
        format!(
            "Settings (nothing unasked is sent in quiet hours; tiers, cheapest first: lite, medium, high):\n{}{choice}",
            values.join("; ")
        )
    }

    pub fn now(&self) -> String {
        let moment = &self.scene.moment;
        format!("Now: {}\n", moment.local(moment.now).strftime("%A %Y-%m-%d %H:%M"))
    }

    pub fn dossier(&'a self) -> Dossier<'a> {
        Dossier { model: self, heading: None, text: self.now(), entries: Vec::new(), about: About::default() }
    }

    pub fn tool_result(&self, result: Value) -> String {
        self.terms.masked(result).to_string()
    }
}

/// The first turn of a background session: the time, lists of items by id, and other passages.
pub(crate) struct Dossier<'a> {
    model: &'a Model<'a>,
    heading: Option<&'static str>,
    pub text: String,
    /// Each item that it holds, with what it says about it.
    pub entries: Vec<(Id, String)>,
    pub about: About,
}

impl Dossier<'_> {
    /// Written only if something follows.
    pub fn heading(&mut self, heading: &'static str) {
        self.heading = Some(heading);
    }

    /// The mention's line and `excerpt` are one line each, so an item cannot pose as the next one.
    pub fn add(&mut self, mention: Mention, excerpt: &str) {
        let Mention { id, line, label, .. } = &mention;
        let entry = if excerpt.is_empty() { line.clone() } else { format!("{line}\n  > {excerpt}") };
        let entry = self.model.mask(&entry);
        if self.write(&format!("[{id}] {entry}"), label) {
            self.entries.push((*id, entry));
            self.about.mention(mention);
        }
    }

    /// Says whether the model may see it.
    pub fn passage(&mut self, text: &str, label: &Label) -> bool {
        self.write(&self.model.mask(text), label)
    }

    fn write(&mut self, masked: &str, label: &Label) -> bool {
        let may_see = self.model.may_see(label);
        if may_see {
            self.text.extend(self.heading.take().map(|heading| format!("\n{heading}:\n")));
            self.text.extend([masked, "\n"]);
            self.about.label.absorb(label);
        }
        may_see
    }

    pub fn entry(&self, id: Id) -> Option<&str> {
        self.entries.iter().find(|(known, _)| *known == id).map(|(_, entry)| entry.as_str())
    }
}
