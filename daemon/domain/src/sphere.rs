//! Work and home. A source belongs to one, and a channel carries one or both.

use std::ops::{BitAnd, BitOr, BitOrAssign};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Failure;
use crate::text::one_line;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sphere {
    Work,
    Personal,
}

/// What a channel carries, or a text draws on. The default is a channel's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Spheres {
    Neither,
    Work,
    Personal,
    #[default]
    Both,
}

impl Sphere {
    pub const ALL: [Self; 2] = [Self::Work, Self::Personal];

    /// For a connection of this kind, until the owner says otherwise.
    pub fn usual_for(kind: &str) -> Self {
        match kind.split('-').next() {
            Some("git" | "github" | "slack") => Self::Work,
            _ => Self::Personal,
        }
    }

    pub fn name(self) -> &'static str {
        Spheres::from(self).name()
    }
}

impl Spheres {
    fn those(is_among: impl Fn(Sphere) -> bool) -> Self {
        match Sphere::ALL.map(is_among) {
            [false, false] => Self::Neither,
            [true, false] => Self::Work,
            [false, true] => Self::Personal,
            [true, true] => Self::Both,
        }
    }

    pub fn has(self, sphere: Sphere) -> bool {
        self == Self::Both || self == sphere.into()
    }

    pub fn covers(self, other: Self) -> bool {
        self | other == self
    }

    /// `None` for neither, and for both.
    pub fn only(self) -> Option<Sphere> {
        Sphere::ALL.into_iter().find(|sphere| self == Self::from(*sphere))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Neither => "neither",
            Self::Work => "work",
            Self::Personal => "personal",
            Self::Both => "both",
        }
    }
}

impl From<Sphere> for Spheres {
    fn from(sphere: Sphere) -> Self {
        match sphere {
            Sphere::Work => Self::Work,
            Sphere::Personal => Self::Personal,
        }
    }
}

impl BitOr for Spheres {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::those(|sphere| self.has(sphere) || other.has(sphere))
    }
}

impl BitOrAssign for Spheres {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Spheres {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::those(|sphere| self.has(sphere) && other.has(sphere))
    }
}

impl FromStr for Spheres {
    type Err = Failure;

    fn from_str(typed: &str) -> Result<Self, Failure> {
        let is_meant = |spheres: &Self| spheres.name().eq_ignore_ascii_case(typed.trim());
        [Self::Work, Self::Personal, Self::Both].into_iter().find(is_meant).ok_or_else(|| {
            Failure::rephrase(format_args!("\"{}\" is not work, personal or both", one_line(typed, 40)))
        })
    }
}

impl FromStr for Sphere {
    type Err = Failure;

    fn from_str(typed: &str) -> Result<Self, Failure> {
        typed.parse().ok().and_then(Spheres::only).ok_or_else(|| {
            Failure::rephrase(format_args!("\"{}\" is not work or personal", one_line(typed, 40)))
        })
    }
}
