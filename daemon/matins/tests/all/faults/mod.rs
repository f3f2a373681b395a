//! What Matins survives.

#[cfg(target_os = "linux")]
mod disks;
#[cfg(unix)]
mod fuzz;
#[cfg(target_os = "linux")]
mod keychain;
#[cfg(unix)]
mod kills;
#[cfg(target_os = "linux")]
mod limits;
mod stalls;
mod year;

use std::ops::Range;
use std::process::Command;

/// The command as `program` runs it, which gets it after its own arguments.
#[cfg(unix)]
fn under(program: &str, arguments: &[&str], command: &Command) -> Command {
    let mut outer = Command::new(program);
    outer.args(arguments).arg(command.get_program()).args(command.get_args());
    outer.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    outer.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    outer
}

/// Its heap and its stacks may not pass this size.
#[cfg(unix)]
fn capped(command: &Command, mib: u32) -> Command {
    under("/bin/sh", &["-c", &format!("ulimit -d {} && exec \"$@\"", mib << 10), "sh"], command)
}

/// Those in `MATINS_SEEDS`, such as `17` or `0..1000`, or else the usual ones.
fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(typed) = std::env::var("MATINS_SEEDS") else { return usual };
    let number = |digits: &str| digits.parse::<u64>().expect("MATINS_SEEDS is a number, or FIRST..END");
    match typed.split_once("..") {
        Some((first, end)) => number(first)..number(end),
        None => number(&typed)..number(&typed) + 1,
    }
}
