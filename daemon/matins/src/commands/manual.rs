//! Shell completions and man pages, drawn from the command line itself.

use std::path::Path;

use clap::CommandFactory;
use matins_domain::{Explain, Result};

use crate::cli::Cli;
use crate::output::{self, Output};

pub fn completions(shell: clap_complete::Shell) {
    // Not straight to stdout, where a closed pipe would be a panic.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "matins", &mut script);
    output::print(String::from_utf8_lossy(&script).trim_end());
}

pub fn man(output: Output, folder: Option<&Path>) -> Result<()> {
    let Some(folder) = folder else {
        let mut page = Vec::new();
        clap_mangen::Man::new(Cli::command()).render(&mut page).or_fix("cannot make the page")?;
        output::print(String::from_utf8_lossy(&page).trim_end());
        return Ok(());
    };
    let written =
        std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Cli::command(), folder));
    written.or_fix(format_args!("cannot write to {}", folder.display()))?;
    output.show(&serde_json::json!({ "folder": folder }), |_| {
        format!("The pages are in {}.", folder.display())
    });
    Ok(())
}
