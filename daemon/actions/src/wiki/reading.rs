//! Listing, opening and checking a wiki's pages.

use std::fmt;
use std::path::Path;

use matins_domain::Result;
use matins_domain::text::counted;
use matins_domain::wiki::{ARTICLES, LAYERS, OUTPUTS, RAW};
use matins_wiki::{INDEX, Report};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Workspace, given};
use crate::gate::Cleared;
use crate::{Action, Effect};

/// Lists the workspaces.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Wikis {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedWiki {
    pub name: String,
    pub folder: String,
    pub raw: usize,
    pub articles: usize,
    pub outputs: usize,
}

impl Action for Wikis {
    const NAME: &str = "wikis";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<ListedWiki>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        let listed = |Workspace { name, folder, .. }| {
            let count =
                |layer| folder.keys(layer).unwrap_or_default().iter().filter(|key| *key != INDEX).count();
            let [raw, articles, outputs] = [RAW, ARTICLES, OUTPUTS].map(count);
            ListedWiki { name, folder: folder.root().display().to_string(), raw, articles, outputs }
        };
        let all = cleared.app.wikis(&scene.config).into_iter();
        Ok(all.filter(|workspace| cleared.shows(&scene, &workspace.label)).map(listed).collect())
    }
}

impl fmt::Display for ListedWiki {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            counted(self.raw, "raw note"),
            counted(self.articles, "article"),
            counted(self.outputs, "answer"),
        ];
        write!(formatter, "@{}: {} in {}", self.name, counts.join(", "), self.folder)
    }
}

/// The paths of a workspace's pages, in order.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WikiPages {
    pub workspace: Option<String>,
}

impl Action for WikiPages {
    const NAME: &str = "wiki_pages";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<String>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let folder = cleared.wiki(&self.workspace)?.folder;
        Ok(LAYERS.iter().map(|layer| folder.keys(layer)).collect::<Result<Vec<_>>>()?.concat())
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WikiPage {
    pub workspace: Option<String>,
    /// As `wiki_pages` gives it.
    pub file: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OpenedWikiPage {
    pub title: String,
    pub source: Option<String>,
    /// Markdown, without its front matter.
    pub text: String,
}

impl Action for WikiPage {
    const NAME: &str = "wiki_page";
    const EFFECT: Effect = Effect::Read;
    type Output = OpenedWikiPage;

    fn run(self, cleared: &Cleared) -> Result<OpenedWikiPage> {
        let page = cleared.wiki(&self.workspace)?.folder.page(&self.file)?;
        Ok(OpenedWikiPage { title: page.title(), source: page.source(), text: page.body().to_owned() })
    }
}

/// Finds orphans, broken links and front-matter drift. It asks no model, and changes nothing.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct WikiLint {
    pub workspace: Option<String>,
    /// The full path of any folder of notes, in place of a workspace.
    pub folder: Option<String>,
}

impl Action for WikiLint {
    const NAME: &str = "wiki_lint";
    const EFFECT: Effect = Effect::Read;
    type Output = Report;

    fn run(self, cleared: &Cleared) -> Result<Report> {
        if let Some(folder) = given(&self.folder) {
            return matins_wiki::lint(Path::new(folder));
        }
        match cleared.wiki(&self.workspace)?.folder.root() {
            unused if !unused.exists() => Ok(Report::default()),
            root => matins_wiki::lint(root),
        }
    }
}
