//! One scope that several jobs await, through the `Shared` of `futures`.

use std::time::Duration;

use futures::FutureExt;
use unawait::{Dispatcher, Runtime, Simulation, delay, now, spawn, timeout, with_context};

const SECOND: Duration = Duration::from_secs(1);

async fn lookup() -> u32 {
    delay(2 * SECOND).await;
    7
}

#[test]
fn cancelling_one_of_two_jobs_leaves_the_other_its_result() {
    for seed in 0..12 {
        let work = match seed % 2 {
            0 => timeout(9 * SECOND, lookup()).map(Result::unwrap).boxed(),
            _ => with_context(&Dispatcher::pool(1), lookup()).boxed(),
        };
        let race = async move {
            let work = work.shared();
            let mut jobs = [spawn(work.clone()), spawn(work)];
            jobs.rotate_left(usize::from(seed % 3 == 0));
            let [cancelled, other] = jobs;
            delay(SECOND).await;
            cancelled.cancel();
            assert_eq!((cancelled.await.is_err(), now()), (true, SECOND));
            assert_eq!((other.await.unwrap(), now()), (7, 2 * SECOND));
        };
        let runtime = Runtime::simulated(Simulation::new().seed(seed));
        runtime.block_on(with_context(&Dispatcher::pool(2), race));
    }
}
