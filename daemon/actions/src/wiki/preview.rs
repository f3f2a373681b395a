//! What a compile would do, and cost.

use std::fmt;

use matins_attention::Scene;
use matins_config::Work;
use matins_domain::text::counted;
use matins_domain::{Result, Usage};
use matins_wiki::Due;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::gate::Cleared;
use crate::{Action, App, Effect, Served};

const BYTES_PER_TOKEN: u64 = 4;
/// The instructions and a usual list of articles, which go with each part of a note.
const TOKENS_PER_CALL: u64 = 1000;
/// The articles usually come to half of the note, within these bounds.
const ANSWER_TOKENS: (u64, u64) = (200, 2000);
const MOST_LISTED: usize = 20;

/// The notes that `compile` would read, the articles that it would rewrite, and the cost. No model is asked.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct WikiPreview {
    pub workspace: Option<String>,
    /// For a rebuild from every note.
    #[serde(default)]
    pub full: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DueNote {
    pub file: String,
    pub is_new: bool,
    /// Those that draw on it now. Which others it gets is the model's choice.
    pub articles: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CompilePreview {
    pub workspace: String,
    pub notes: Vec<DueNote>,
    pub unchanged: usize,
    /// Why each note that is left out cannot be read.
    pub unreadable: Vec<String>,
    pub calls: usize,
    /// An estimate, as is `usd`.
    pub tokens: u64,
    /// `None` if none may read this wiki.
    pub model: Option<String>,
    /// `None` if the model has no known price.
    pub usd: Option<f64>,
}

impl Action for WikiPreview {
    const NAME: &str = "wiki_preview";
    const EFFECT: Effect = Effect::Read;
    type Output = CompilePreview;

    fn run(self, cleared: &Cleared) -> Result<CompilePreview> {
        let (app, workspace) = (cleared.app, cleared.wiki(&self.workspace)?);
        let (plan, model) = (workspace.folder.plan(self.full)?, compiler(app, &app.scene()?, &workspace));
        let parts: Vec<u64> =
            plan.due.iter().flat_map(Due::parts).map(|part| part.len() as u64 / BYTES_PER_TOKEN).collect();
        let usage = Usage {
            input: parts.iter().map(|tokens| tokens + TOKENS_PER_CALL).sum(),
            output: parts.iter().map(|tokens| (tokens / 2).clamp(ANSWER_TOKENS.0, ANSWER_TOKENS.1)).sum(),
            ..Usage::default()
        };
        let note = |Due { page, articles, .. }| DueNote {
            file: page.key,
            is_new: articles.is_none(),
            articles: articles.unwrap_or_default(),
        };
        Ok(CompilePreview {
            workspace: workspace.name,
            notes: plan.due.into_iter().map(note).collect(),
            unchanged: plan.unchanged,
            unreadable: plan.unreadable.into_iter().map(|failure| failure.cause).collect(),
            calls: parts.len(),
            tokens: usage.input + usage.output,
            usd: model.as_ref().and_then(|model| model.price).map(|price| price.usd(usage)),
            model: model.as_ref().map(Served::name),
        })
    }
}

fn compiler(app: &App, scene: &Scene, workspace: &Workspace) -> Option<Served> {
    let lineup = app.wiring.lineup(&scene.config, scene.config.settings.models.of(Work::Process("wiki")));
    let mut served = lineup.iter().filter_map(|candidate| app.wiring.serve(&scene.config, candidate).ok()?);
    served.find(|served| !served.is_remote || scene.may_leave(&workspace.label))
}

impl CompilePreview {
    pub fn cost(&self) -> String {
        let size = format!("{}, about {} tokens", counted(self.calls, "call"), self.tokens);
        match (&self.model, self.usd) {
            (None, _) => format!("It takes {size}, but no model is connected that may read this wiki."),
            (Some(model), None) => format!("Cost: {size} of {model}, whose price is not known."),
            (Some(model), Some(0.0)) => format!("Cost: $0 for {size} of {model}."),
            (Some(model), Some(usd)) => format!("Cost: about ${:.2} for {size} of {model}.", usd.max(0.01)),
        }
    }
}

impl fmt::Display for DueNote {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.articles[..] {
            [] => write!(formatter, "{}{}", self.file, if self.is_new { " (new)" } else { "" }),
            articles => write!(formatter, "{} → {}", self.file, articles.join(", ")),
        }
    }
}

impl fmt::Display for CompilePreview {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { workspace, notes, unchanged, .. } = self;
        if notes.is_empty() {
            write!(formatter, "The wiki @{workspace} has nothing to compile.")?;
        } else {
            let due = counted(notes.len(), "note");
            writeln!(formatter, "To compile in the wiki @{workspace}: {due}, with {unchanged} unchanged.")?;
            // `{:#}` lists them all.
            let most = if formatter.alternate() { notes.len() } else { MOST_LISTED };
            notes.iter().take(most).try_for_each(|note| writeln!(formatter, "- {note}"))?;
            if notes.len() > most {
                writeln!(formatter, "+{}", notes.len() - most)?;
            }
            write!(formatter, "{}", self.cost())?;
        }
        self.unreadable
            .iter()
            .take(MOST_LISTED)
            .try_for_each(|cause| write!(formatter, "\nLeft out: {cause}."))
    }
}
