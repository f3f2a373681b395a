//! The versions of the pages of memory.

use matins_attention::Scene;
use matins_domain::{Failure, Result};
use matins_memory::Page;
use matins_store::Version;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, Effect};

const VERSIONS_SHOWN: usize = 50;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Revision {
    pub version: i64,
    pub file: String,
    pub time: String,
    /// `owner` or `matins`.
    pub author: String,
    /// Against the version before it, in unified form.
    pub diff: String,
}

impl Revision {
    fn new(scene: &Scene, Version { number, page, at, author, text }: Version) -> Result<Self> {
        let before = scene.records.versions(Some(&page), number - 1, 1)?.pop().map(|before| before.text);
        let diff = matins_memory::diff(&before.unwrap_or_default(), &text);
        Ok(Self { version: number, file: page, time: scene.moment.stamp(at), author, diff })
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct History {
    pub file: Option<String>,
}

impl Action for History {
    const NAME: &str = "history";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Revision>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let page = self.file.map(|typed| Page::try_from(typed.clone()).or_else(|_| Page::parse(&typed)));
        let (scene, page) = (cleared.app.scene()?, page.transpose()?);
        let versions = scene.records.versions(page.as_ref().map(Page::as_str), i64::MAX, VERSIONS_SHOWN)?;
        versions.into_iter().map(|version| Revision::new(&scene, version)).collect()
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    pub version: i64,
}

impl Action for Diff {
    const NAME: &str = "diff";
    const EFFECT: Effect = Effect::Read;
    type Output = Revision;

    fn run(self, cleared: &Cleared) -> Result<Revision> {
        let scene = cleared.app.scene()?;
        Revision::new(&scene, version(&scene, self.version)?)
    }
}

pub(crate) fn version(scene: &Scene, number: i64) -> Result<Version> {
    scene.records.versions(None, number, 1)?.pop().filter(|version| version.number == number).ok_or_else(
        || {
            Failure::fix(format_args!("memory has no version {number}"))
                .with_fix("`matins memory history` lists them.")
        },
    )
}
