//! The daemon's own loop lives through a year on a laptop that is badly treated. Only the clock,
//! the sources, the model and the channels are doubles. A seed decides what happens when.

mod clock;
mod doubles;
mod episodes;
mod laptop;
mod log;
mod plan;
mod post;
mod promises;
mod world;

use std::sync::Mutex;

use self::laptop::Laptop;
use self::plan::Plan;
use self::promises::Tally;

fn live(seed: u64) -> Tally {
    // For the product's own jitter and ids.
    fastrand::seed(seed);
    let plan = Plan::of(seed);
    let mut laptop = Laptop::new(seed, &plan);
    for (time, happening) in plan.happenings {
        laptop.wait_until(time);
        laptop.undergo(happening);
    }
    let tally = laptop.end();
    println!("seed {seed}: {tally:.2?}");
    tally
}

#[test]
fn the_promises_hold_for_a_year() {
    let (seeds, failed) = (Mutex::new(super::seeds(0..2)), Mutex::new(Vec::new()));
    let tallies = Mutex::new(Vec::new());
    let next = || seeds.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(seed) = next() {
                    let thread = std::thread::Builder::new().name(format!("seed {seed}"));
                    match thread.spawn(move || live(seed)).unwrap().join() {
                        Ok(tally) => tallies.lock().unwrap().push(tally),
                        Err(_) => failed.lock().unwrap().push(seed),
                    }
                }
            });
        }
    });
    let failed = failed.into_inner().unwrap();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}. Run one again with MATINS_SEEDS=N");
    let tallies = tallies.into_inner().unwrap();
    assert!(tallies.len() == 1 || tallies.iter().any(Tally::proves_much), "too little has happened");
}
