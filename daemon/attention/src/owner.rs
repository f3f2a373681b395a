//! Who the owner is, in mail and invitations.

use matins_config::Config;
use matins_domain::{DELEGATED, FolderRole, Person};
use matins_store::{SentAs, Stored};

#[derive(Clone)]
pub(crate) struct Owner {
    pub addresses: Vec<String>,
    /// As the owner's own mail has them.
    pub names: Vec<String>,
    connections_with_sent: Vec<String>,
    /// They do not know where a mail is once their tool has stopped listing it.
    delegated: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    Owner,
    /// From the owner by its header, which proves nothing, and not among what they sent.
    Doubtful,
    Other,
}

impl Owner {
    pub fn new(config: &Config, sent_as: Vec<SentAs>) -> Self {
        let in_force = config.connections.iter().filter_map(|known| known.in_force());
        let mut owner = Self {
            addresses: config.own_addresses(),
            names: Vec::new(),
            connections_with_sent: Vec::new(),
            delegated: in_force.filter(|it| it.kind == DELEGATED).map(|it| it.name.clone()).collect(),
        };
        for SentAs { connection, person } in sent_as {
            owner.addresses.push(person.address);
            owner.names.extend(Some(person.name).filter(|name| !name.is_empty()));
            owner.connections_with_sent.push(connection);
        }
        owner
    }

    /// `name+anything@` is the same mailbox as `name@`.
    pub fn is(&self, person: &Person) -> bool {
        let untagged =
            person.address.split_once('+').and_then(|(user, rest)| Some((user, rest.split_once('@')?.1)));
        let same =
            |own: &String| *own == person.address || (untagged.is_some() && own.split_once('@') == untagged);
        self.addresses.iter().any(same)
    }

    /// Whether the person's address is at the domain of one of the owner's.
    pub fn shares_host(&self, person: &Person) -> bool {
        let Some((_, host)) = person.address.rsplit_once('@') else { return false };
        self.addresses.iter().any(|own| own.rsplit_once('@').is_some_and(|own| own.1 == host))
    }

    pub fn author_of(&self, mail: &Stored) -> Author {
        if !mail.from.as_ref().is_some_and(|from| self.is(from)) {
            return Author::Other;
        }
        let is_delegated = mail.connections.iter().any(|name| self.delegated.iter().any(|it| **name == *it));
        let was_delivered = mail.marks.is_in(FolderRole::Inbox)
            || mail.marks.is_in(FolderRole::Junk)
            || (is_delegated && mail.marks.is_in(FolderRole::Other));
        let has_sent = mail
            .connections
            .iter()
            .any(|name| self.connections_with_sent.iter().any(|known| **name == *known));
        if was_delivered && has_sent && !mail.marks.is_in(FolderRole::Sent) {
            Author::Doubtful
        } else {
            Author::Owner
        }
    }
}
