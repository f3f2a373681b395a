//! Spares whoever asks about one mail or one person the working out of all the other loops.

use matins_domain::{Id, Person, Result, days, shifted};

use super::mail::LIFETIME;
use super::{Letter, LoopKind};
use crate::{Scene, is_same_person};

#[derive(Clone)]
pub(crate) enum Focus {
    Everything,
    AllButMail,
    Thread(u64),
    Person(Person),
}

impl Focus {
    pub(super) fn takes_in(&self, thread: &[Letter]) -> bool {
        let mut people = thread.iter().flat_map(|letter| letter.recipients().chain([letter.from]));
        match self {
            Self::Everything => true,
            Self::AllButMail => false,
            Self::Thread(only) => thread.iter().any(|letter| letter.item.thread == Some(*only)),
            Self::Person(person) => people.any(|other| is_same_person(person, other)),
        }
    }
}

impl Scene<'_> {
    /// Its loops include the one with this id, or all that rest on this item's thread. Others may be
    /// missing, and the weights do not know of other threads.
    pub fn focused_on(&self, id: Id) -> Result<Self> {
        let thread = match self.index.item(id)? {
            None if id.is_of_a_loop() => {
                let kinds = [LoopKind::Reply, LoopKind::Waiting];
                let is_its_mail = |mail| kinds.into_iter().any(|kind| kind.id_for(mail) == id);
                self.index.thread_of_latest(shifted(self.moment.now, -days(LIFETIME)), is_its_mail)?
            }
            item => item.and_then(|item| item.thread),
        };
        Ok(self.with_focus(thread.map_or(Focus::Everything, Focus::Thread)))
    }

    /// Its loops include all that are owed to this person or by them.
    pub fn focused_on_person(&self, person: &Person) -> Self {
        self.with_focus(Focus::Person(person.clone()))
    }

    pub(crate) fn with_focus(&self, focus: Focus) -> Self {
        let mut scene = self.clone();
        scene.focus = focus;
        scene
    }
}
