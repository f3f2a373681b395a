//! The `matins` binary: the command line, the daemon and its API.

mod allocator;
mod backup;
mod cli;
mod commands;
mod daemon;
mod databases;
mod demo;
mod disk;
mod edition;
#[cfg(feature = "embeddings")]
mod embedder;
mod eval;
mod executor;
mod follow;
mod handover;
mod line;
mod lock;
mod logging;
mod output;
mod platform;
mod qr;
mod server;
mod service;
mod token;
#[cfg(feature = "speech")]
mod transcriber;
mod wiring;

use std::process::ExitCode;

use clap::Parser;
use matins_domain::Remedy;

const WRONG_USAGE: u8 = 2;
/// `EX_TEMPFAIL` of sysexits.h.
const TRY_AGAIN_LATER: u8 = 75;

fn main() -> ExitCode {
    // Before all else, so that the child which reads attachments starts fast and knows nothing.
    if std::env::args_os().skip(1).eq([matins_documents::ARGUMENT]) {
        return matins_documents::serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    #[cfg(target_os = "linux")]
    if std::env::args_os().nth(1).is_some_and(|first| first == matins_workshop::ARGUMENT) {
        let status = matins_workshop::confine(std::env::args_os().skip(2));
        let status =
            status.inspect_err(|fault| output::remark(&format!("cannot start the sandbox: {fault}")));
        return status.map_or(ExitCode::FAILURE, |status| (status as u8).into());
    }
    #[cfg(feature = "speech")]
    if let [argument, folder] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..]
        && argument == matins_speech::ARGUMENT
    {
        return transcriber::serve(folder.as_ref()).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    #[cfg(feature = "embeddings")]
    if let [argument, folder, wording] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..]
        && argument == matins_embeddings::ARGUMENT
    {
        return embedder::serve(folder.as_ref(), wording).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let cli = cli::Cli::parse();
    let outcome = matins_actions::runtime().and_then(|runtime| {
        let outcome = runtime.block_on(commands::run(cli));
        // Whatever still runs is safe to cut off, and must not keep the owner waiting.
        runtime.shutdown_background();
        outcome
    });
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    output::complain("error", &failure);
    match failure.remedy {
        Remedy::Rephrase => WRONG_USAGE.into(),
        Remedy::Wait => TRY_AGAIN_LATER.into(),
        Remedy::Fix | Remedy::SignIn => ExitCode::FAILURE,
    }
}
