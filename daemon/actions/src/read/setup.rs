//! What the wizard and the forms for connecting need to know.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use matins_domain::{Explain, Failure, Result, Suggestion, Topic};
use matins_memory::Page;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, App, Effect, block_on};

pub(crate) const PASSED_STEPS: &str = "setup";
/// How the line with the owner's name starts in the profile.
pub const NAME_LINE: &str = "- My name is ";
const MOST_SUGGESTIONS: usize = 8;
const MOST_FOLDERS: usize = 200;
const MOST_ENTRIES: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SetupStep {
    You,
    Mail,
    Calendar,
    Notes,
    Model,
    Chat,
    Memory,
    Brief,
    Login,
}

impl SetupStep {
    pub const ALL: [Self; 9] = [
        Self::You,
        Self::Mail,
        Self::Calendar,
        Self::Notes,
        Self::Model,
        Self::Chat,
        Self::Memory,
        Self::Brief,
        Self::Login,
    ];

    pub fn of(topic: Topic) -> Option<Self> {
        match topic {
            Topic::Mail => Some(Self::Mail),
            Topic::Calendar => Some(Self::Calendar),
            Topic::Notes | Topic::Code => Some(Self::Notes),
            Topic::Model => Some(Self::Model),
            Topic::Chat => Some(Self::Chat),
            Topic::Messages | Topic::Web | Topic::Speech | Topic::Embeddings | Topic::Tools => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Passed {
    Done,
    Skipped,
}

/// The steps that are no longer open. One with a connection is done, however that was made.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SetupProgress {}

impl Action for SetupProgress {
    const NAME: &str = "setup_progress";
    const EFFECT: Effect = Effect::Read;
    type Output = BTreeMap<SetupStep, Passed>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let (app, config) = (cleared.app, cleared.app.config.current());
        let mut passed: Self::Output = app.records.routine_state(PASSED_STEPS)?;
        let kinds = config.connections.iter().map(|known| app.wiring.integration(&known.connection.kind));
        let connected = kinds.flatten().filter_map(|integration| SetupStep::of(integration.describe().topic));
        passed.extend(connected.map(|step| (step, Passed::Done)));
        Ok(passed)
    }
}

/// The answers to the wizard's own questions, as they stand.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Basics {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct BasicsNow {
    pub name: String,
    /// By key, as they were written.
    pub settings: BTreeMap<&'static str, String>,
    /// Where memory is unless a setting says otherwise.
    pub memory_in_home: PathBuf,
}

impl Action for Basics {
    const NAME: &str = "basics";
    const EFFECT: Effect = Effect::Read;
    type Output = BasicsNow;

    fn run(self, cleared: &Cleared) -> Result<BasicsNow> {
        let (app, config) = (cleared.app, cleared.app.config.current());
        let keys = ["timezone", "language", "quiet_hours.start", "quiet_hours.end", "memory.folder"];
        let mut settings = BTreeMap::from(keys.map(|key| (key, config.as_written(key).unwrap_or_default())));
        // A time can be written as "10pm".
        let quiet = &config.settings.quiet_hours;
        for (key, time) in [("quiet_hours.start", quiet.start), ("quiet_hours.end", quiet.end)] {
            settings.insert(key, time.strftime("%H:%M").to_string());
        }
        let memory_in_home = app.home.memory(&matins_config::Settings::default());
        Ok(BasicsNow { name: app.owners_name().unwrap_or_default(), settings, memory_in_home })
    }
}

impl App {
    pub(crate) fn owners_name(&self) -> Option<String> {
        let profile = self.memory().read(&Page::profile()).ok()??;
        profile.lines().find_map(|line| Some(line.strip_prefix(NAME_LINE)?.trim().to_owned()))
    }
}

/// What could be connected as this kind without typing, and is not connected yet.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Suggestions {
    pub kind: String,
}

impl Action for Suggestions {
    const NAME: &str = "suggestions";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Suggestion>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let config = cleared.app.config.current();
        let is_new = |suggestion: &Suggestion| {
            let same_kind = config.connections.iter().filter(|known| known.connection.kind == self.kind);
            let mut targets = same_kind.filter_map(|known| known.connection.setting("target"));
            // A server's address is kept with the path of its API.
            let is_same = |target: &str| {
                [target, target.trim_end_matches("/v1/")].map(Some).contains(&suggestion.target.as_deref())
            };
            !targets.any(is_same)
        };
        let all = block_on(cleared.app.wiring.integration(&self.kind)?.suggest())?;
        let all: Vec<Suggestion> = all.into_iter().filter(is_new).collect();
        // For each group, so that what was found does not crowd out the providers.
        let groups = all.chunk_by(|first, second| first.group == second.group);
        Ok(groups.flat_map(|group| group.iter().take(MOST_SUGGESTIONS)).cloned().collect())
    }
}

/// The names of the folders in a folder, without hidden ones. It names no file.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Folders {
    /// The owner's home folder, unless given.
    #[serde(default)]
    pub path: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FolderListing {
    pub path: PathBuf,
    pub names: Vec<String>,
    pub has_more: bool,
}

impl Action for Folders {
    const NAME: &str = "folders";
    const EFFECT: Effect = Effect::Read;
    type Output = FolderListing;

    fn run(self, _: &Cleared) -> Result<FolderListing> {
        let home = std::env::home_dir().ok_or_else(|| Failure::fix("there is no home folder"))?;
        let typed = Path::new(self.path.trim());
        let path: PathBuf = home.join(typed.strip_prefix("~").unwrap_or(typed)).components().collect();
        let mut entries = path.read_dir().or_fix(format_args!("cannot open {}", path.display()))?.flatten();
        let is_folder = |entry: &std::fs::DirEntry| {
            entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && entry.path().is_dir())
        };
        let folders = entries.by_ref().take(MOST_ENTRIES).filter(is_folder);
        let mut names: Vec<String> =
            folders.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.retain(|name| !name.starts_with('.'));
        names.sort_by_cached_key(|name| name.to_lowercase());
        let has_more = names.len() > MOST_FOLDERS || entries.next().is_some();
        names.truncate(MOST_FOLDERS);
        Ok(FolderListing { path, names, has_more })
    }
}
