//! A whole runtime in safe Rust: a queue of jobs, a list of timers and a virtual clock.
//!
//! It drives the same machines as `unawait::block_on`, and prints each turn.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use unawait::suspend;

fn main() {
    run(breakfast(), |turn| println!("{turn}"));
}

#[suspend]
async fn breakfast() {
    spawn("tea", cook(vec![3, 2]));
    spawn("toast", cook(vec![2]));
    cook(vec![4]).await;
}

#[suspend]
async fn cook(steps: Vec<u64>) {
    for seconds in steps {
        sleep(seconds).await;
    }
}

thread_local! {
    /// The jobs that are ready, in the order of their turns. A waker may push from any thread.
    static READY: Queue = Queue::default();
    /// Every job, by its number. The place is empty while the job runs, and once it has ended.
    static JOBS: RefCell<Vec<Option<Job>>> = RefCell::default();
    /// Whom to wake at each time.
    static TIMERS: RefCell<BTreeMap<u64, Vec<Waker>>> = RefCell::default();
    /// The clock, in seconds. It moves only when no job is ready.
    static NOW: Cell<u64> = Cell::default();
}

type Queue = Arc<Mutex<VecDeque<usize>>>;

struct Job {
    name: &'static str,
    future: Pin<Box<dyn Future<Output = ()>>>,
    waker: Waker,
}

/// What is behind a job's waker. To wake the job is to put its number in the queue.
struct Ticket(usize, Queue);

impl Wake for Ticket {
    fn wake(self: Arc<Self>) {
        self.1.lock().unwrap().push_back(self.0);
    }
}

/// Adds a job at the back of the queue. None of it runs yet.
fn spawn(name: &'static str, future: impl Future<Output = ()> + 'static) {
    let number = JOBS.with_borrow(Vec::len);
    let waker = Waker::from(Arc::new(Ticket(number, READY.with(Arc::clone))));
    waker.wake_by_ref();
    let future = Box::pin(future);
    let job = Job {
        name,
        future,
        waker,
    };
    JOBS.with_borrow_mut(|jobs| jobs.push(Some(job)));
}

/// Suspends until the clock has moved on by `seconds`.
fn sleep(seconds: u64) -> impl Future<Output = ()> {
    let deadline = NOW.get() + seconds;
    poll_fn(move |context| {
        if NOW.get() >= deadline {
            return Poll::Ready(());
        }
        // A future that is pending must leave its waker with whatever will end the wait.
        let waker = context.waker().clone();
        TIMERS.with_borrow_mut(|timers| timers.entry(deadline).or_default().push(waker));
        Poll::Pending
    })
}

/// Runs `main` and all that it spawns, until no job is ready and no timer is set.
fn run(main: impl Future<Output = ()> + 'static, mut report: impl FnMut(String)) {
    spawn("main", main);
    loop {
        while let Some(number) = READY.with(|ready| ready.lock().unwrap().pop_front()) {
            give_turn(number, &mut report);
        }
        // A real runtime would put its thread to sleep here. This one jumps to the next timer.
        let Some((deadline, wakers)) = TIMERS.with_borrow_mut(BTreeMap::pop_first) else {
            return;
        };
        NOW.set(deadline);
        wakers.into_iter().for_each(Waker::wake);
    }
}

/// Resumes a job once. It keeps the thread until it suspends or returns.
fn give_turn(number: usize, report: &mut impl FnMut(String)) {
    // The job is taken out for its turn, because it may call `spawn`, which changes the list.
    let Some(mut job) = JOBS.with_borrow_mut(|jobs| jobs[number].take()) else {
        return;
    };
    let mut context = Context::from_waker(&job.waker);
    let ended = job.future.as_mut().poll(&mut context).is_ready();
    let outcome = if ended { "returns" } else { "suspends" };
    report(format!("{} s: {} {outcome}", NOW.get(), job.name));
    if !ended {
        JOBS.with_borrow_mut(|jobs| jobs[number] = Some(job));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jobs_take_turns_in_order_and_their_waits_overlap() {
        let mut turns = Vec::new();
        run(breakfast(), |turn| turns.push(turn));
        let expected = [
            "0 s: main suspends",
            "0 s: tea suspends",
            "0 s: toast suspends",
            "2 s: toast returns",
            "3 s: tea suspends",
            "4 s: main returns",
            "5 s: tea returns",
        ];
        assert_eq!(turns, expected);
    }
}
