//! Whether a message is made once, or once for work and once for home.

use matins_attention::Scene;
use matins_domain::{Label, Rank, Result, Spheres, kind};
use matins_store::OwnRoutine;

use super::{Line, Switchboard, group_of};
use crate::App;

const APART: [Spheres; 2] = [Spheres::Personal, Spheres::Work];

impl Switchboard {
    /// One, if a channel may have all of it and the owner has not chosen another for this kind.
    fn audiences(&self, scene: &Scene, kind: &str) -> Vec<Spheres> {
        let chosen =
            [group_of(kind).and_then(|group| self.routes.get(group)), Some(&scene.config.settings.channel)];
        let takes_all = |line: &Line| !line.is_public && line.carries == Spheres::Both;
        let is_whole =
            match chosen.into_iter().find_map(|name| self.line(name?)).filter(|line| !line.is_public) {
                Some(chosen) => takes_all(chosen),
                None => self.lines.iter().any(|line| takes_all(line) && line.rank != Rank::Aside),
            };
        // A problem may have to take any channel, so it is worded for those that carry less.
        if is_whole && kind != kind::PROBLEM { vec![Spheres::Both] } else { APART.into() }
    }
}

impl App {
    fn audiences(&self, scene: &Scene, kind: &str) -> Result<Vec<Spheres>> {
        Ok(match scene.is_divided() {
            true => Switchboard::of(self, scene)?.audiences(scene, kind),
            false => vec![Spheres::Both],
        })
    }

    /// A scene for each message of this kind that is to be made. Unless the owner has `asked`, work is
    /// left out while they are off.
    pub fn scenes(&self, kind: &str, asked: bool) -> Result<Vec<Scene<'_>>> {
        let scene = self.scene()?;
        let audiences = self.audiences(&scene, kind)?;
        Ok(if asked { scene } else { scene.unasked() }.for_each_of(&audiences))
    }

    /// For whom a routine runs: those who may see its prompt and its repository.
    pub fn audiences_of(&self, scene: &Scene, routine: &OwnRoutine) -> Result<Vec<Spheres>> {
        let own = scene.carriers.iter().find(|carrier| Some(&carrier.name) == routine.channel.as_ref());
        let mut audiences = match own.filter(|own| !own.is_public) {
            Some(own) => vec![own.carries],
            None => self.audiences(scene, kind::ROUTINE)?,
        };
        let needed = spheres_of_routine(scene, routine);
        audiences.retain(|audience| audience.covers(needed));
        Ok(if audiences.is_empty() { vec![needed] } else { audiences })
    }
}

/// Neither, for one that the owner set where both are carried. A follow-up is then personal, as a reminder is.
pub fn spheres_of_routine(scene: &Scene, routine: &OwnRoutine) -> Spheres {
    let label = if routine.name.is_some() { routine.label.clone() } else { routine.mention().label };
    scene.spheres_of(&label) | scene.spheres_of(&Label::of(routine.repository.as_slice()))
}
