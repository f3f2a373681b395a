//! The pages of memory, for the owner's editor. A link that leads out of the folder is no page here.

use matins_domain::{Failure, Id, Result};
pub use matins_memory::Clash;
use matins_memory::{Edit, Memory, Page};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, Effect};

pub const CHANGES_SHOWN: usize = 30;

/// A page that exists by its exact path, whatever that is, or else any page by a name as it is typed.
pub(crate) fn named_page(memory: &Memory, name: &str) -> Result<Page> {
    let exact = Page::try_from(name.to_owned()).ok();
    exact.iter().try_for_each(|page| memory.confine(page))?;
    let page = exact.filter(|page| memory.path(page).exists()).map_or_else(|| Page::parse(name), Ok)?;
    memory.confine(&page).map(|()| page)
}

/// The path of every page, in order.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Pages {}

impl Action for Pages {
    const NAME: &str = "pages";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<String>;

    fn run(self, cleared: &Cleared) -> Result<Vec<String>> {
        Ok(cleared.app.memory().confined_pages()?.iter().map(Page::to_string).collect())
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PageText {
    pub file: String,
    /// With `\n` line ends. `None` if the page has yet to be made.
    pub text: Option<String>,
    /// Why `save_page` would not take it.
    pub too_long: Option<Failure>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct OpenPage {
    pub file: String,
}

impl Action for OpenPage {
    const NAME: &str = "page";
    const EFFECT: Effect = Effect::Read;
    type Output = PageText;

    fn run(self, cleared: &Cleared) -> Result<PageText> {
        let memory = cleared.app.memory();
        let page = named_page(&memory, &self.file)?;
        let text = memory.open(&page)?;
        let too_long = text.as_deref().and_then(|text| matins_memory::check_editable(text).err());
        Ok(PageText { file: page.to_string(), text, too_long })
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Clashing {
    pub clashes: Vec<Clash>,
    /// What `save_page` takes as `seen`.
    pub seen: Id,
}

/// Where an edit and the file have changed the same lines of `base` in different ways.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Clashes {
    pub file: String,
    pub base: String,
    pub text: String,
}

impl Action for Clashes {
    const NAME: &str = "clashes";
    const EFFECT: Effect = Effect::Read;
    type Output = Clashing;

    fn run(self, cleared: &Cleared) -> Result<Clashing> {
        let memory = cleared.app.memory();
        let edit = Edit { base: &self.base, text: &self.text };
        let clashes = memory.clashes(&named_page(&memory, &self.file)?, &edit)?;
        Ok(Clashing { seen: Clash::fingerprint(&clashes), clashes })
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PageChange {
    pub version: i64,
    pub file: String,
    pub time: String,
    /// `owner` or `matins`.
    pub author: String,
    pub is_empty: bool,
}

/// As `history`, but without the differences, and from any version back.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PageChanges {
    pub file: Option<String>,
    pub newest: Option<i64>,
}

impl Action for PageChanges {
    const NAME: &str = "page_changes";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<PageChange>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let (scene, memory) = (cleared.app.scene()?, cleared.app.memory());
        let page = self.file.map(|name| named_page(&memory, &name)).transpose()?;
        let newest = self.newest.unwrap_or(i64::MAX);
        let versions = scene.records.versions(page.as_ref().map(Page::as_str), newest, CHANGES_SHOWN)?;
        let describe = |version: matins_store::Version| PageChange {
            version: version.number,
            time: scene.moment.stamp(version.at),
            is_empty: version.text.is_empty(),
            file: version.page,
            author: version.author,
        };
        Ok(versions.into_iter().map(describe).collect())
    }
}
