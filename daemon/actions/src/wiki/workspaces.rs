//! Finding a workspace by its name, and making one.

use std::path::{Path, PathBuf};

use matins_attention::Scene;
use matins_config::{Config, Editor, SPHERE};
use matins_domain::wiki::{KIND, PREFIX};
use matins_domain::{Connection, Explain, Failure, Label, Result, Sphere};
use matins_wiki::Folder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::given;
use crate::change::Confirmation;
use crate::gate::Cleared;
use crate::{Action, App, Effect};

pub const DEFAULT: &str = "default";
/// In the home. The other internal ones are below `wikis/`.
const DEFAULT_FOLDER: &str = "wiki";
const LONGEST_NAME: usize = 32;

#[derive(Debug, Clone)]
pub struct Workspace {
    pub name: String,
    pub connection: String,
    pub folder: Folder,
    /// Of all that it holds.
    pub label: Label,
}

impl App {
    /// The default one comes first, even before it has been used.
    pub fn wikis(&self, config: &Config) -> Vec<Workspace> {
        let connections = config.connections.iter().map(|known| &known.connection);
        let workspace = |connection: &Connection| {
            Some(Workspace {
                name: connection.name.strip_prefix(PREFIX).unwrap_or(&connection.name).to_owned(),
                connection: connection.name.clone(),
                folder: Folder::new(self.located(connection.setting("target")?)),
                label: Label::of(&[&connection.name]),
            })
        };
        let mut all: Vec<_> = connections.filter(|it| it.kind == KIND).filter_map(workspace).collect();
        let default = all.iter().position(|known| known.name == DEFAULT).map(|place| all.remove(place));
        all.insert(0, default.unwrap_or_else(|| self.unconnected_wiki(config)));
        all
    }

    fn unconnected_wiki(&self, config: &Config) -> Workspace {
        let connection = format!("{PREFIX}{DEFAULT}");
        let folder = Folder::new(self.located(DEFAULT_FOLDER));
        // A section that is gone, or cannot be read, may have kept it local.
        let was_connected = folder.is_laid_out() || config.broken_connection(&connection).is_some();
        Workspace {
            label: if was_connected { Label::of(&[&connection]) } else { Label::OUTSIDE.or_personal() },
            name: DEFAULT.to_owned(),
            folder,
            connection,
        }
    }

    pub(super) fn located(&self, target: &str) -> PathBuf {
        let in_own_home = target.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        in_own_home.unwrap_or_else(|| self.home.root().join(target))
    }

    /// With or without its `@`. It is refused if the scene's channel does not carry it.
    pub fn wiki(&self, scene: &Scene, name: Option<&str>) -> Result<Workspace> {
        let name = name.map(|name| name.trim().trim_start_matches('@')).filter(|name| !name.is_empty());
        let (name, mut all) = (name.unwrap_or(DEFAULT), self.wikis(&scene.config));
        let Some(place) = all.iter().position(|known| known.name.to_lowercase() == name.to_lowercase())
        else {
            let shown = all.iter().filter(|known| scene.covers(&known.label));
            let names: String = shown.map(|known| format!("There is @{}. ", known.name)).collect();
            return Err(Failure::rephrase(format_args!("there is no wiki @{name}")).with_fix(format_args!(
                "{names}`matins wiki new {name}`, or /wiki new in a chat, makes it."
            )));
        };
        let workspace = all.swap_remove(place);
        if !scene.covers(&workspace.label) {
            return Err(Failure::fix(scene.held_back()));
        }
        if let Some(flaw) = scene.config.broken_connection(&workspace.connection) {
            return Err(flaw.failure.clone());
        }
        if let Ok(known) = scene.config.connection(&workspace.connection) {
            known.connection.check_on()?;
            workspace.folder.require()?;
        }
        Ok(workspace)
    }

    /// Makes the default workspace when it is first written to.
    pub fn wiki_to_write(&self, workspace: Workspace) -> Result<Workspace> {
        if self.config.current().connection(&workspace.connection).is_ok() {
            return workspace.folder.lay_out().map(|()| workspace);
        }
        if workspace.folder.is_laid_out() {
            return Err(Failure::fix("the wiki @default is disconnected")
                .with_fix("`matins wiki new default` takes it up again, with --local-only if you like."));
        }
        self.connect_wiki(DEFAULT, DEFAULT_FOLDER, false, None)?;
        Ok(Workspace { label: Label::of(&[&workspace.connection]), ..workspace })
    }

    fn connect_wiki(&self, name: &str, target: &str, local_only: bool, sphere: Option<Sphere>) -> Result<()> {
        let (_editing, name) = (self.editing(), format!("{PREFIX}{name}"));
        let mut editor = Editor::open(&self.home.config())?;
        Folder::new(self.located(target)).lay_out()?;
        editor.connect(&Connection::new(&name, KIND, &json!({ "target": target }), None)?, local_only)?;
        sphere
            .iter()
            .try_for_each(|sphere| editor.set(&format!("connections.{name}.{SPHERE}"), sphere.name()))?;
        editor.save()?;
        self.records.set_kept(&name, false).inspect(|()| self.stirred.notify_one())
    }

    /// Makes its pages searchable at once. If that fails, the next sync has them.
    pub fn index_wiki(&self, connection: &str) {
        if let Err(failure) = crate::outward::refresh(self, connection) {
            tracing::warn!("cannot index {connection}: {failure}");
        }
        self.pulse.beat();
    }
}

impl Cleared<'_> {
    /// Whatever the action then says counts as quoting it.
    pub(super) fn wiki(&self, name: &Option<String>) -> Result<Workspace> {
        self.app.wiki(&self.app.scene()?, given(name)).inspect(|workspace| self.quotes(&workspace.label))
    }
}

/// Makes a workspace, or takes up the one that a folder holds.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct WikiNew {
    pub name: String,
    /// A full path, such as in an Obsidian vault. Without one, it is kept in the home.
    pub folder: Option<String>,
    #[serde(default)]
    pub local_only: bool,
    /// `work` or `personal`. Without it, that of the notes around the folder, or of the channel.
    pub sphere: Option<String>,
}

impl Action for WikiNew {
    const NAME: &str = "wiki_new";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, config) = (cleared.app, cleared.app.config.current());
        let name = self.name.trim().trim_start_matches('@').to_lowercase();
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        if !is_plain || !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            return Err(Failure::rephrase(format_args!("\"{name}\" cannot be a wiki's name"))
                .with_fix(format_args!("Use up to {LONGEST_NAME} letters, digits, - and _.")));
        }
        let (connection, mut known) = (format!("{PREFIX}{name}"), app.wikis(&config));
        known.retain(|known| config.connection(&known.connection).is_ok());
        if config.connection(&connection).is_ok() || known.iter().any(|known| known.name == name) {
            return Err(Failure::rephrase(format_args!("there is a wiki \"{name}\" already")));
        }
        let target = match given(&self.folder) {
            Some(folder) => outside_folder(app, folder.trim())?,
            None if name == DEFAULT => DEFAULT_FOLDER.to_owned(),
            None => format!("wikis/{name}"),
        };
        let root = app.located(&target);
        if let Some(other) =
            known.iter().find(|known| known.folder.root().canonicalize().is_ok_and(|it| it == root))
        {
            return Err(Failure::rephrase(format_args!(
                "{} is the wiki @{} already",
                root.display(),
                other.name
            )));
        }
        let around = config.holders_of(&root).next().map(|notes| notes.sphere);
        let sphere = given(&self.sphere).map(str::parse).transpose()?.or(around).or(app.spheres().only());
        // It stays so if the notes around it are disconnected.
        let local_only = self.local_only || config.holders_of(&root).any(|notes| notes.local_only);
        app.connect_wiki(&name, &target, local_only, sphere)?;
        app.index_wiki(&connection);
        Ok(cleared.confirm(connection, format!("The wiki @{name} is in {}.", root.display()), None))
    }
}

/// Only its last part is made, so that a slip in a vault's path is noticed.
fn outside_folder(app: &App, typed: &str) -> Result<String> {
    if !typed.starts_with("~/") && !Path::new(typed).is_absolute() {
        return Err(Failure::rephrase(format_args!("\"{typed}\" is not a full path")));
    }
    let (folder, doing) = (app.located(typed), format!("cannot use the folder \"{typed}\""));
    if !folder.is_dir() {
        std::fs::create_dir(&folder).or_fix(&doing)?;
    }
    Ok(folder.canonicalize().or_fix(doing)?.display().to_string())
}
