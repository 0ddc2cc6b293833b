//! Random trees of jobs that spawn, cancel, panic and move between threads.

use std::collections::BTreeSet;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use fastrand::Rng;
use unawait::*;

use crate::seeded;

const PERMITS: usize = 2;

#[test]
fn on_real_threads_every_value_drops_once_and_every_failure_is_heard() {
    check_all((0..rounds()).map(|seed| run(&Runtime::new(), seed)));
}

#[test]
fn in_a_simulation_every_value_drops_once_and_every_failure_is_heard() {
    check_all((0..rounds()).map(|seed| run(&seeded(seed), seed)));
}

/// Set `STRESS_ROUNDS` for a longer run.
fn rounds() -> u64 {
    std::env::var("STRESS_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap())
}

fn check_all(runs: impl Iterator<Item = (usize, usize)>) {
    let (values, failures) = runs.fold((0, 0), |sum, run| (sum.0 + run.0, sum.1 + run.1));
    assert!(
        values > 10_000 && failures > 500,
        "too tame: {values} values, {failures} failures"
    );
}

/// Runs one random program, and gives the numbers of its values and of its failures.
fn run(runtime: &Runtime, seed: u64) -> (usize, usize) {
    let world = Arc::new(World {
        pool: Dispatcher::pool(4),
        semaphore: Semaphore::new(PERMITS),
        inside: AtomicUsize::new(0),
        drops: Default::default(),
        unheard: Default::default(),
        failures: AtomicUsize::new(0),
    });
    let mut random = Rng::with_seed(seed);
    let body = async {
        for _ in 0..30 {
            let job = act(world.value(), random.fork(), 4);
            JobBuilder::new().on(&world.pool).spawn(job);
        }
    };
    runtime.block_on(supervisor(body, |failure| world.hear(&failure)));

    let world = Arc::into_inner(world).expect("every value is gone");
    let drops = world.drops.into_inner().unwrap();
    assert!(drops.iter().all(|&count| count == 1), "seed {seed}");
    assert_eq!(
        world.unheard.into_inner().unwrap(),
        [].into(),
        "seed {seed}"
    );
    assert_eq!(world.semaphore.available(), PERMITS, "seed {seed}");
    (drops.len(), world.failures.into_inner())
}

type Actor = Pin<Box<dyn Future<Output = Value> + Send>>;

/// Does a few random things while it holds `kept`, and then returns it.
fn act(kept: Value, mut random: Rng, depth: u32) -> Actor {
    Box::pin(async move {
        let world = &kept.0;
        for _ in 0..random.u32(1..5) {
            let moment = Duration::from_micros(random.u64(..200));
            let choice = random.u32(..if depth == 0 { 5 } else { 16 });
            let mut child = || act(world.value(), random.fork(), depth - 1);
            match choice {
                0 | 1 => yield_now().await,
                2 => delay(moment).await,
                3 => {
                    let _permit = world.semaphore.acquire().await;
                    assert!(world.inside.fetch_add(1, Relaxed) < PERMITS);
                    scopeguard::defer!(_ = world.inside.fetch_sub(1, Relaxed));
                    yield_now().await;
                }
                4 if moment.as_micros() < 100 => {
                    std::panic::resume_unwind(Box::new(world.failure()));
                }
                4 => {
                    let failing = world.value();
                    try_spawn(async move { Err::<(), _>(failing.0.failure()) });
                }
                5 | 6 => drop(spawn(child())),
                7 => drop(spawn(child()).await),
                8 | 9 => {
                    let job = spawn(child());
                    delay(moment / 10).await;
                    job.cancel();
                    if choice == 8 {
                        drop(job.await);
                    }
                }
                10 => {
                    let job = spawn(child());
                    spawn(async move { job.cancel() });
                }
                11 => drop(
                    scope(child())
                        .await
                        .inspect_err(|failure| world.hear(failure)),
                ),
                12 => drop(supervisor(child(), |failure| world.hear(&failure)).await),
                13 => drop(timeout(moment, child()).await),
                14 => drop(with_context(&Dispatcher::main(), child()).await),
                _ => drop(with_context(&world.pool, child()).await),
            }
        }
        kept
    })
}

struct World {
    pool: Dispatcher,
    semaphore: Semaphore,
    inside: AtomicUsize,
    /// How often each value has been dropped.
    drops: std::sync::Mutex<Vec<u8>>,
    unheard: std::sync::Mutex<BTreeSet<String>>,
    failures: AtomicUsize,
}

impl World {
    fn value(self: &Arc<Self>) -> Value {
        let mut drops = self.drops.lock().unwrap();
        drops.push(0);
        Value(self.clone(), drops.len() - 1)
    }

    /// The message of a new failure.
    fn failure(&self) -> String {
        let message = self.failures.fetch_add(1, Relaxed).to_string();
        self.unheard.lock().unwrap().insert(message.clone());
        message
    }

    /// A failure that was not planned, or is heard twice, is left in the set to fail the test.
    fn hear(&self, failure: &Failure) {
        let mut unheard = self.unheard.lock().unwrap();
        if !unheard.remove(failure.message()) {
            unheard.insert(format!("unexpected: {failure}"));
        }
        drop(unheard);
        failure
            .suppressed()
            .iter()
            .for_each(|later| self.hear(later));
    }
}

struct Value(Arc<World>, usize);

impl Drop for Value {
    fn drop(&mut self) {
        self.0.drops.lock().unwrap()[self.1] += 1;
    }
}

/// The limit runs out at about the moment at which a job on another thread takes a message.
#[test]
fn a_timeout_drops_no_message_that_a_job_has_taken() {
    let (pool, pause) = (Dispatcher::pool(1), std::time::Duration::from_micros(200));
    let (sender, receiver) = channel(1);
    let got = block_on(async {
        JobBuilder::new()
            .on(&Dispatcher::pool(1))
            .spawn(async move {
                for message in 0..1000 {
                    sender.send(message).await.unwrap();
                    delay(pause).await;
                }
            });
        let mut got = Vec::new();
        loop {
            let receiver = receiver.clone();
            let take = with_context(&pool, async move { receiver.recv().await });
            match timeout(pause, take).await {
                Ok(Some(message)) => got.push(message),
                Ok(None) => return got,
                Err(_) => {}
            }
        }
    });
    assert_eq!(got, Vec::from_iter(0..1000));
}
