//! One mail, as a move in a conversation.

use std::cell::OnceCell;
use std::collections::HashSet;

use matins_domain::{Details, FolderRole, Id, Mail, Origin, Person, Result};
use matins_prose::{Reading, is_robot_address, split_subject};
use matins_store::Stored;

use crate::owner::Author;
use crate::{LoopKind, Scene};

pub(crate) struct Letter<'a> {
    pub item: &'a Stored,
    pub mail: &'a Mail,
    pub from: &'a Person,
    pub is_own: bool,
    reading: OnceCell<Result<Reading>>,
}

impl<'a> Letter<'a> {
    /// `None` for what neither asks nor answers: drafts, junk, bounces, automatic replies, and copies that
    /// are shelved.
    pub fn of(scene: &Scene, item: &'a Stored) -> Option<Self> {
        let (Details::Mail(mail), Some(from)) = (&item.details, &item.from) else { return None };
        let is_in = |role| item.marks.is_in(role);
        let author = scene.owner.author_of(item);
        let is_kept = is_in(FolderRole::Inbox) || is_in(FolderRole::Sent);
        // A draft that was saved over ends up flagged as deleted.
        let is_void = is_in(FolderRole::Drafts) || is_in(FolderRole::Junk) || item.marks.flags().draft;
        let counts = (is_kept || !is_void) && author != Author::Doubtful && mail.origin != Origin::AutoReply;
        (counts && !item.is_shelved()).then(|| Self {
            item,
            mail,
            from,
            is_own: author == Author::Owner,
            reading: OnceCell::new(),
        })
    }

    /// Looked up only for the few mails whose headers leave the matter open.
    pub fn reading(&self, scene: &Scene) -> Result<&Reading> {
        self.reading.get_or_init(|| scene.index.reading(self.item)).as_ref().map_err(Clone::clone)
    }

    pub fn is_discarded(&self) -> bool {
        let is_in = |role| self.item.marks.is_in(role);
        is_in(FolderRole::Trash) && !is_in(FolderRole::Inbox) && !is_in(FolderRole::Sent)
    }

    /// By its headers, a person wrote it to particular people.
    pub fn is_personal(&self) -> bool {
        self.mail.origin == Origin::Direct && !is_robot(self.from)
    }

    /// The same, or posted it to a discussion list.
    pub fn is_from_a_person(&self) -> bool {
        matches!(self.mail.origin, Origin::Direct | Origin::List) && !is_robot(self.from)
    }

    pub fn is_child_of(&self, other: &Letter) -> bool {
        self.mail.ancestors.last().is_some_and(|parent| Some(parent) == other.mail.message_id.as_ref())
    }

    pub fn recipients(&self) -> impl Iterator<Item = &'a Person> + use<'a> {
        self.mail.to.iter().chain(&self.mail.cc)
    }

    pub fn goes_to(&self, person: &Person) -> bool {
        self.recipients().any(|recipient| recipient.address == person.address)
    }

    pub fn goes_to_any(&self, addresses: &HashSet<&str>) -> bool {
        self.recipients().any(|recipient| addresses.contains(recipient.address.as_str()))
    }

    pub fn loop_id(&self, kind: LoopKind) -> Id {
        kind.id_for(self.item.id)
    }

    pub fn is_answered_in(&self, later: &[Letter]) -> bool {
        later.iter().any(|next| next.is_own && next.responds_to(self))
    }

    /// Its sender, or for the owner's own mail the first other person whom it is to.
    pub fn other_party(&self, scene: &Scene) -> Option<&'a Person> {
        if self.is_own { self.recipients().find(|person| !scene.owner.is(person)) } else { Some(self.from) }
    }

    /// Whether it is addressed to the author of an earlier mail in the thread. A direct reply
    /// counts wherever Reply-To sent it; passing the mail on to someone else does not.
    pub fn responds_to(&self, earlier: &Letter) -> bool {
        let is_child = self.is_child_of(earlier);
        let is_aside =
            || self.recipients().all(|person| earlier.goes_to(person)) && self.recipients().next().is_some();
        self.goes_to(earlier.from) || (is_child && !split_subject(&self.item.title).is_forward && !is_aside())
    }
}

pub(crate) fn host(person: &Person) -> &str {
    person.address.rsplit('@').next().unwrap_or_default()
}

pub(crate) fn is_robot(person: &Person) -> bool {
    is_robot_address(&person.address, &person.name)
}
