//! Compiles a wiki and answers from it. Its text is a stranger's, so these sessions have no tools and
//! are shown nothing else, not even the owner's notes.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use matins_actions::wiki::Workspace;
use matins_actions::{Occasion, Tally};
use matins_attention::Evidence;
use matins_config::Work;
use matins_domain::text::counted;
use matins_domain::{Failure, Remedy, Result, Turn};
use matins_wiki::{Answer, Catalogue, Due, Inquiry, Plan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::Agent;
use crate::process::{Process, RESEARCH, WIKI};

const PATIENCE: Duration = Duration::from_mins(10);
/// As many changes as one `undo` takes back.
const NOTES_PER_UNDO: usize = 50;
/// When so many notes in a row fail, it is not the notes that are at fault.
const MOST_REFUSED: usize = 3;
const MOST_LISTED: usize = 20;

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Compiled {
    pub workspace: String,
    pub notes: usize,
    pub unchanged: usize,
    pub articles: BTreeSet<String>,
    /// Why each note that is left out could not be read or written. It stays due.
    pub left_out: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Researched {
    pub workspace: String,
    /// Its citations, such as `[1]`, count the `sources`.
    pub text: String,
    pub sources: Vec<String>,
    /// Where it is saved.
    pub file: String,
    /// On what is missing from it.
    pub remark: Option<String>,
}

impl Agent {
    /// It may be dropped at any await point: the next one goes on from there.
    pub async fn compile_wiki(&self, workspace: Workspace, occasion: &Occasion) -> Result<Compiled> {
        let workspace = &self.app.wiki_to_write(workspace)?;
        let _turn = self.app.turn_to_sync(&format!("compiling {}", workspace.connection)).await;
        let Plan { due, unchanged, unreadable } = workspace.folder.plan(false)?;
        let left_out = unreadable.into_iter().map(|failure| failure.cause).collect();
        let mut compiled =
            Compiled { workspace: workspace.name.clone(), unchanged, left_out, ..Compiled::default() };
        let (mut catalogue, mut obstacle, mut refused) = (Catalogue::of(&workspace.folder)?, None, 0);
        for (place, note) in due.iter().enumerate() {
            obstacle = self.draft(workspace, note, &catalogue).await.err();
            refused = if obstacle.is_some() { refused + 1 } else { 0 };
            match &obstacle {
                Some(failure) if failure.remedy != Remedy::Fix || refused == MOST_REFUSED => break,
                Some(failure) => {
                    compiled.left_out.push(format!("{}: {failure}", note.page.key));
                    continue;
                }
                None => {}
            }
            let run =
                Occasion { key: format!("{} {}", occasion.key, place / NOTES_PER_UNDO), ..occasion.clone() };
            match self.app.keep_compiled(workspace, note, &mut catalogue, &run) {
                Ok(articles) => {
                    compiled.notes += 1;
                    compiled.articles.extend(articles);
                }
                Err(failure) => compiled.left_out.push(format!("{}: {failure}", note.page.key)),
            }
        }
        let indexed = self.app.keep_wiki_index(workspace, &catalogue);
        self.app.index_wiki(&workspace.connection);
        let Some(failure) = obstacle else { return indexed.map(|()| compiled) };
        let cause = format!("compiled {} of {}: {failure}", compiled.notes, counted(due.len(), "note"));
        let fix =
            format!("{} The next compile goes on from there.", failure.fix.as_deref().unwrap_or_default());
        Err(Failure { cause, ..failure }.with_fix(fix.trim_start()))
    }

    /// Gets and keeps an answer for each part of the note that has none yet.
    async fn draft(&self, workspace: &Workspace, note: &Due, catalogue: &Catalogue) -> Result<()> {
        let (parts, mut answers) = (note.parts(), workspace.folder.answers(note)?);
        for (part, number) in parts.iter().zip(1..).skip(answers.len()) {
            let titles =
                answers.iter().flat_map(|answer| answer.lines().filter_map(|line| line.strip_prefix("# ")));
            let articles =
                catalogue.listing_for(part) + &titles.map(|title| format!("- {title}\n")).collect::<String>();
            let quoted: String = part.lines().map(|line| format!("> {line}\n")).collect();
            let text = format!(
                "The wiki's articles:\n{}\nThe note \"{}\", part {number} of {}:\n{quoted}",
                if articles.is_empty() { "None yet.\n" } else { &articles },
                note.page.title(),
                parts.len()
            );
            answers.push(if part.is_empty() {
                String::new()
            } else {
                self.ask_about(workspace, &WIKI, &text).await?
            });
            workspace.folder.keep_answers(note, &answers)?;
        }
        Ok(())
    }

    pub async fn research(
        &self,
        workspace: Workspace,
        inquiry: Inquiry,
        occasion: &Occasion,
    ) -> Result<Researched> {
        let findings = workspace.folder.look_into(inquiry)?;
        let workspace = &self.app.wiki_to_write(workspace)?;
        let text = format!(
            "Passages:\n{}\nThe owner's task:\n{}",
            findings.passages().collect::<String>(),
            findings.inquiry.task()
        );
        let said = match self.ask_about(workspace, &RESEARCH, &text).await {
            Err(failure) if findings.needs_a_model() => return Err(failure),
            said => said,
        };
        let answer = findings.answer(said.as_deref().ok())?;
        let file = self.app.keep_answer(workspace, &answer, occasion)?;
        self.app.index_wiki(&workspace.connection);
        let Answer { text, sources, dropped, .. } = answer;
        let remark = match said {
            Err(failure) => Some(format!("This is what was found without a model: {failure}.")),
            Ok(_) => {
                (dropped > 0).then(|| format!("Removed for want of a source: {}.", counted(dropped, "line")))
            }
        };
        let sources = sources.into_iter().map(|(key, _)| key).collect();
        Ok(Researched { workspace: workspace.name.clone(), text, sources, file, remark })
    }

    /// One call, under the settings as they are now. Any tool that the answer names is ignored.
    async fn ask_about(
        &self,
        workspace: &Workspace,
        process: &'static Process,
        text: &str,
    ) -> Result<String> {
        let (scene, label) = (self.app.scene()?, &workspace.label);
        let mut model = self.model(&scene, process)?;
        if !model.may_see(label) {
            model.turn_to(Work::Process(process.name), label)?;
            model.terms = model.terms_in_force();
        }
        let mut dossier = model.dossier();
        if !dossier.passage(text, label) {
            return Err(Failure::fix(format_args!("the model may not read the wiki @{}", workspace.name)));
        }
        let mut request = model.bare_prefix("");
        request.turns.push(Turn::User(dossier.text.clone()));
        let mut session = model.begin(request, Tally::having_seen(dossier.about.clone()), None)?;
        let said = session.ask_for_text(Instant::now() + PATIENCE).await?;
        if said.trim().is_empty() {
            return Err(Failure::fix(format_args!("{} answered with no text", model.serving().connection)));
        }
        Ok(Evidence::new(dossier.text.clone(), true).vet(&said))
    }
}

impl fmt::Display for Compiled {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { workspace, notes, articles, left_out, .. } = self;
        match notes {
            0 if left_out.is_empty() => write!(formatter, "The wiki @{workspace} has nothing to compile.")?,
            _ => write!(
                formatter,
                "Compiled {} into {} in the wiki @{workspace}.",
                counted(*notes, "note"),
                counted(articles.len(), "article")
            )?,
        }
        articles.iter().take(MOST_LISTED).try_for_each(|key| write!(formatter, "\n- {key}"))?;
        if articles.len() > MOST_LISTED {
            write!(formatter, "\n+{}", articles.len() - MOST_LISTED)?;
        }
        left_out.iter().take(MOST_LISTED).try_for_each(|cause| write!(formatter, "\nLeft out: {cause}."))
    }
}

impl fmt::Display for Researched {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{}\n", self.text)?;
        self.sources.iter().zip(1..).try_for_each(|(key, number)| writeln!(formatter, "[{number}] {key}"))?;
        self.remark.iter().try_for_each(|remark| writeln!(formatter, "{remark}"))?;
        write!(formatter, "Saved as {} in the wiki @{}.", self.file, self.workspace)
    }
}
