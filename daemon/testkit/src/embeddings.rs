//! The real intfloat/e5-small-v2, in a folder and on a stand-in hub.

use std::path::PathBuf;

use crate::speech::{StandInHub, fetched};

pub fn e5_small() -> PathBuf {
    fetched("e5-small-v2")
}

pub fn hub() -> StandInHub {
    StandInHub::serving("intfloat/e5-small-v2", e5_small())
}
