//! A connection's mode, and what serves it in the modes that are not its own.

use std::path::Path;

use matins_domain::{Connection, DELEGATED, Failure, Mode, wiki};
use serde_json::{Map, Value};

use crate::{Config, Connected};

pub const MODE: &str = "mode";
/// A table with the settings of a connection of the kind `delegated`.
pub const DELEGATE: &str = "delegate";
/// The MCP server through which a native source is reached.
pub const NATIVE_VIA: &str = "native_via";

impl Connected {
    /// What does its work: the connection itself, its delegate, or nothing.
    pub fn in_force(&self) -> Option<&Connection> {
        match self.connection.mode() {
            _ if self.connection.is_on() => Some(&self.connection),
            Mode::Delegated => self.delegate.as_ref(),
            _ => None,
        }
    }

    /// How it is delegated, or was last.
    pub fn delegation(&self) -> Option<&Connection> {
        Some(&self.connection).filter(|own| own.kind == DELEGATED).or(self.delegate.as_ref())
    }

    /// Takes the keys of its mode out of the connection's own settings.
    pub(crate) fn read_mode(mut self) -> Result<Self, String> {
        let Connection { name, kind, settings, chosen_mode, .. } = &mut self.connection;
        let mode = settings.remove(MODE).map(|mode| mode.as_str().unwrap_or_default().parse());
        *chosen_mode = mode.transpose().map_err(|failure: Failure| format!("{MODE}: {failure}"))?;
        let delegate = settings.remove(DELEGATE).map(serde_json::from_value::<Map<String, Value>>);
        self.delegate =
            delegate.transpose().map_err(|_| format!("{DELEGATE} must be a table"))?.map(|settings| {
                Connection {
                    name: name.clone(),
                    kind: DELEGATED.to_owned(),
                    settings,
                    ..Connection::default()
                }
            });
        self.native_via = settings.remove(NATIVE_VIA).and_then(|via| via.as_str().map(str::to_owned));
        match *chosen_mode {
            Some(mode) if mode == Mode::usual_for(kind) => Ok(self),
            Some(Mode::Direct) => Err("it cannot be direct".to_owned()),
            Some(Mode::Delegated) if self.delegate.is_none() => {
                Err(format!("it is delegated, but has no {DELEGATE}"))
            }
            _ => Ok(self),
        }
    }
}

impl Connected {
    /// The connection that it goes through in its present mode.
    pub fn server(&self) -> Option<&str> {
        let native = self.native_via.as_deref().filter(|_| self.connection.mode() == Mode::Native);
        self.in_force().and_then(|it| it.setting(Connection::VIA)).or(native)
    }

    /// How a chat could get, from the server, what this source's sphere keeps from it.
    pub fn way_around(&self, server: &Self) -> Option<Failure> {
        let (name, via, sphere) = (&self.connection.name, &server.connection.name, self.sphere.name());
        (self.sphere != server.sphere).then(|| {
            Failure::fix(format_args!(
                "\"{name}\" is {sphere}, but \"{via}\", which a chat can ask for the same, is not"
            ))
            .with_fix(format_args!("Run `matins sphere {via} {sphere}`."))
        })
    }
}

impl Config {
    /// The connection that items come from which the index has under this name.
    pub fn origin(&self, source: &str) -> Option<&Connected> {
        self.connection(Mode::owner_of_shelf(source).unwrap_or(source)).ok()
    }

    pub fn is_switched_off(&self, name: &str) -> bool {
        self.connection(name).is_ok_and(|known| known.in_force().is_none())
    }

    /// The connections whose folder or file this path is, or lies in.
    pub fn holders_of<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Connected> {
        self.connections.iter().filter(move |known| {
            let target = known.connection.setting("target").map(Path::new);
            target.is_some_and(|target| target.is_absolute() && path.starts_with(target))
        })
    }

    /// What a local-only server has said stays local, and so does that of one which the settings do not vouch for.
    /// A server that reaches a local-only source is local-only too, since a chat could ask it for the same.
    /// So is a wiki inside a local-only folder.
    pub(crate) fn inherit_privacy(&mut self) {
        let private =
            self.connections.iter().filter(|it| it.local_only && it.connection.mode() != Mode::Direct);
        let servers: Vec<String> = private.filter_map(Connected::server).map(str::to_owned).collect();
        self.connections
            .iter_mut()
            .for_each(|known| known.local_only |= servers.contains(&known.connection.name));
        let inherits = |known: &Connected| {
            let server = known.delegation().and_then(|delegation| delegation.setting(Connection::VIA));
            let is_served_privately = known.connection.mode() != Mode::Direct
                && server.is_some_and(|name| !self.connection(name).is_ok_and(|server| !server.local_only));
            let wiki = known.connection.setting("target").filter(|_| known.connection.kind == wiki::KIND);
            is_served_privately
                || wiki
                    .is_some_and(|folder| self.holders_of(Path::new(folder)).any(|around| around.local_only))
        };
        let inherited: Vec<bool> = self.connections.iter().map(inherits).collect();
        self.connections.iter_mut().zip(inherited).for_each(|(known, is_local)| known.local_only |= is_local);
    }
}
