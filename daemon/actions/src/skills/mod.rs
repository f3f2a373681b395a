//! Skills: instructions that a model loads when it needs them. None is ever a permission.

mod list;
mod tools;

pub use matins_skills::{Catalogue, Origin, invoked};

pub use self::list::{ListedSkill, OpenSkill, OpenedSkill, Skills};
pub use self::tools::{LoadSkill, ReadSkillFile};
use crate::App;

impl App {
    /// As the folders have them now.
    pub fn skills(&self) -> Catalogue {
        let config = self.config.current();
        let own = [self.home.skills(), self.home.root().join("agent-assets/skills")];
        let shared = config.settings.skill_folders.iter().map(|folder| (Origin::Shared, folder.clone()));
        let folders: Vec<_> = own.into_iter().map(|folder| (Origin::Own, folder)).chain(shared).collect();
        let connections = config.connections.iter().map(|known| &known.connection);
        let connected: Vec<_> = connections
            .filter_map(|it| Some((it.name.as_str(), self.wiring.integration(&it.kind).ok()?.describe())))
            .collect();
        self.shelf.look(&folders, &connected)
    }
}
