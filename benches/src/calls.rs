//! Resumes and calls, with no runtime: the benchmark does the polling.

use std::cell::Cell;
use std::hint::black_box;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use corosensei::{Coroutine, Yielder};

use crate::Work;
use crate::functions::{count_boxed_calls, native, ours};

/// The lengths of the chains that are resumed.
pub const DEPTHS: [u32; 6] = [1, 4, 16, 64, 256, 1024];

const CALLS: u64 = 20_000;
const RESUMES: u64 = 50_000;

/// Resuming the innermost of `depth` calls, which then suspends again. The poll goes through
/// `dyn Future`, as an executor's does.
pub fn resume(depth: u32) -> [Work; 3] {
    let name = |contender| format!("resume {depth}/{contender}");
    // rustc's resume walks the chain, so fewer of them fill a sample.
    let few = RESUMES / u64::from(depth);
    [
        Work::new(name("unawait"), RESUMES, move || {
            resumer(RESUMES, move |resumes| match depth {
                1 => Box::pin(ours::count_resumes(resumes)),
                _ => Box::pin(ours::count_resumes_at(depth, resumes)),
            })
        }),
        Work::new(name("native"), few, move || {
            resumer(few, move |resumes| match depth {
                1 => Box::pin(native::count_resumes(resumes)),
                _ => Box::pin(native::count_resumes_at(depth, resumes)),
            })
        }),
        Work::new(name("corosensei"), RESUMES, move || {
            let mut stackful = Coroutine::new(move |yielder, ()| yield_at(depth, yielder));
            let mut resume = move || black_box(&mut stackful).resume(()).as_yield();
            resume();
            move || (0..RESUMES).for_each(|_| assert!(resume().is_some()))
        }),
    ]
}

type Task<T> = Pin<Box<dyn Future<Output = T>>>;

/// Polls a task that counts its own resumes.
pub(crate) fn resumer<T>(
    times: u64,
    start: impl Fn(&'static Cell<u64>) -> Task<T>,
) -> impl FnMut() {
    let resumes = &*Box::leak(Box::new(Cell::new(0)));
    let mut task = black_box(start(resumes));
    assert!(poll(task.as_mut()).is_pending());
    move || {
        resumes.set(0);
        let (mut task, mut context) = (task.as_mut(), Context::from_waker(Waker::noop()));
        (0..times).for_each(|_| _ = task.as_mut().poll(&mut context));
        assert_eq!(resumes.get(), times);
    }
}

fn yield_at(depth: u32, yielder: &Yielder<(), ()>) {
    if depth > 1 {
        return yield_at(black_box(depth - 1), yielder);
    }
    loop {
        yielder.suspend(());
    }
}

/// Resuming a `for` loop whose type the poller knows, so that rustc's own future can be inlined.
pub fn direct_resume() -> Vec<Work> {
    fn work<F: Future<Output = u64> + 'static>(contender: &str, sum: fn(u64) -> F) -> Work {
        let sample = move || {
            let mut future = pin!(sum(black_box(RESUMES)));
            let mut context = Context::from_waker(Waker::noop());
            // Without `black_box`, the optimiser would put a formula in place of rustc's loop.
            let total = loop {
                if let Poll::Ready(total) = black_box(future.as_mut()).poll(&mut context) {
                    break total;
                }
            };
            assert_eq!(total, (0..RESUMES).sum());
        };
        Work::new(format!("direct resume/{contender}"), RESUMES, move || {
            sample
        })
    }
    vec![
        work("unawait", ours::sum_with_pauses),
        work("native", native::sum_with_pauses),
    ]
}

/// The bytes of the frames that hold 4 KB three times in turn, and of rustc's futures.
pub fn frame_bytes() -> [(&'static str, usize); 4] {
    [
        (
            "frame awaits/unawait",
            ours::three_in_turn().frames()[0].size(),
        ),
        ("frame awaits/native", size_of_val(&native::three_in_turn())),
        (
            "frame blocks/unawait",
            ours::three_blocks().frames()[0].size(),
        ),
        ("frame blocks/native", size_of_val(&native::three_blocks())),
    ]
}

/// A call that returns without suspending.
pub fn call() -> Vec<Work> {
    fn work<F: Future<Output = u64> + 'static>(contender: &str, count: fn(u64) -> F) -> Work {
        let sample = move || assert_eq!(poll(pin!(count(CALLS))), Poll::Ready(CALLS));
        Work::new(format!("call/{contender}"), CALLS, move || sample)
    }
    vec![
        work("unawait", ours::count_calls),
        work("boxed", count_boxed_calls),
        work("native", native::count_calls),
    ]
}

/// Polls once, with a waker that does nothing.
pub fn poll<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}
