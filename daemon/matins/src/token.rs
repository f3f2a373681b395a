use std::fs;

use matins_config::Home;
use matins_domain::{Explain, Failure, Result, Secret};
use matins_net::token::{LENGTH, random};

/// The owner's token for the HTTP API, made on first use.
pub fn of(home: &Home) -> Result<Secret> {
    let path = home.root().join("token");
    if !path.exists() {
        home.write_new(&path, &random()?).or_fix("cannot write the token")?;
    }
    let token = fs::read_to_string(&path).or_fix("cannot read the token")?.trim().to_owned();
    let damaged = || {
        Failure::fix(format_args!("{} is damaged", path.display())).with_fix("Delete it to get a new token.")
    };
    (token.len() == LENGTH).then(|| Secret::new(token)).ok_or_else(damaged)
}
