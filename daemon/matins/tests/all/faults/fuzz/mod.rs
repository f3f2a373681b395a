//! Feeds each parser of Matins's own with damaged samples. A panic, a hang, a stack overflow or running
//! out of memory fails the test, which names the seed and keeps the input.

mod mutation;
mod parsers;

use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// For one input, on a busy machine and without optimisation.
const PATIENCE: Duration = Duration::from_secs(30);
const MEMORY_MIB: u32 = 512;
/// Set in the process that does the work, to the folder that it may use.
const FOLDER: &str = "MATINS_FUZZ_FOLDER";

/// The test runs itself again in a process of its own, which can be capped, and may abort.
fn fuzz(samples: Vec<&'static str>, parse: fn(&[u8], &Path)) {
    if let Some(folder) = std::env::var_os(FOLDER) {
        return feed(samples, parse, Path::new(&folder));
    }
    let folder = tempfile::tempdir().unwrap();
    let mut this_test = std::process::Command::new(std::env::current_exe().unwrap());
    this_test
        .args(["--exact", std::thread::current().name().unwrap(), "--nocapture"])
        .envs(std::env::vars_os());
    let output = super::capped(&this_test, MEMORY_MIB).env(FOLDER, folder.path()).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    let seed = std::fs::read_to_string(folder.path().join("seed")).unwrap();
    if !output.status.success() {
        panic!("MATINS_SEEDS={seed} fails, with {}:\n{said}", folder.keep().join("input").display());
    }
    print!("{said}");
}

fn feed(samples: Vec<&'static str>, parse: fn(&[u8], &Path), folder: &Path) {
    // Also for a panic that the product catches.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        std::process::exit(1);
    }));
    let (done, progress) = mpsc::channel();
    let folder = folder.to_owned();
    std::thread::spawn(move || {
        for seed in super::seeds(0..150) {
            let input = mutation::damaged(&samples, seed);
            std::fs::write(folder.join("seed"), seed.to_string()).unwrap();
            std::fs::write(folder.join("input"), &input).unwrap();
            let began = Instant::now();
            parse(&input, &folder);
            done.send((began.elapsed(), seed, input.len())).unwrap();
        }
    });
    let next = || match progress.recv_timeout(PATIENCE) {
        Err(mpsc::RecvTimeoutError::Timeout) => panic!("it has hung for {PATIENCE:?}"),
        outcome => outcome.ok(),
    };
    let (time, seed, length) = std::iter::from_fn(next).max().unwrap();
    eprintln!("the slowest was seed {seed}: {time:.2?} for {length} bytes");
}
