//! The async functions that are measured, each with the attribute and without.

use std::cell::Cell;
use std::hint::black_box;
use std::pin::Pin;
use std::task::{Context, Poll};

macro_rules! twins {
    ($($function:item)*) => {
        /// Compiled by `#[suspend]`.
        pub mod ours {
            use super::*;
            $(#[unawait::suspend] $function)*
        }

        /// Compiled by rustc.
        pub mod native {
            use super::*;
            $($function)*
        }
    };
}

twins! {
    /// Counts its own resumes, for ever.
    pub async fn count_resumes(resumes: &Cell<u64>) {
        loop {
            Pause::default().await;
            resumes.set(resumes.get() + 1);
        }
    }

    /// Sums the numbers below `count`, and suspends before each.
    pub async fn sum_with_pauses(count: u64) -> u64 {
        let mut sum = 0;
        for number in 0..count {
            Pause::default().await;
            sum += number;
        }
        sum
    }

    /// Awaits three futures of 4 KB, one after the other.
    pub async fn three_in_turn() -> u8 {
        hold_a_page().await + hold_a_page().await + hold_a_page().await
    }

    /// Keeps three variables of 4 KB, each in a block of its own.
    pub async fn three_blocks() -> u8 {
        let mut sum = 0;
        {
            let first = black_box([1; 4096]);
            Pause::default().await;
            sum += first[0];
        }
        {
            let second = black_box([1; 4096]);
            Pause::default().await;
            sum += second[0];
        }
        {
            let third = black_box([1; 4096]);
            Pause::default().await;
            sum += third[0];
        }
        sum
    }

    /// Makes `count_resumes` the innermost of `depth` calls, two at least. rustc demands the box.
    pub async fn count_resumes_at(depth: u32, resumes: &Cell<u64>) {
        if depth > 2 {
            Box::pin(count_resumes_at(depth - 1, resumes)).await;
        } else {
            count_resumes(resumes).await;
        }
    }

    /// Returns without suspending.
    pub async fn successor(number: u64) -> u64 {
        number + 1
    }

    /// Counts to `calls` by calls that the optimiser cannot see through.
    pub async fn count_calls(calls: u64) -> u64 {
        let mut count = 0;
        while count < calls {
            count = black_box(successor(count)).await;
        }
        count
    }

    /// Goes to the back of the queue `turns` times.
    pub async fn take_turns(turns: u64) -> u64 {
        let mut taken = 0;
        while taken < turns {
            Yield::default().await;
            taken += 1;
        }
        taken
    }

    /// Waits for a runtime's timer. `timer` is a function, so it takes no room.
    pub async fn sleep<T: Future>(timer: impl FnOnce() -> T) -> u64 {
        timer().await;
        1
    }
}

async fn hold_a_page() -> u8 {
    let page = black_box([1; 4096]);
    Pause::default().await;
    page[0]
}

/// Counts as `count_calls` does, but calls through a box, as a `dyn` trait's async method does.
pub async fn count_boxed_calls(calls: u64) -> u64 {
    let mut count = 0;
    while count < calls {
        let call: Pin<Box<dyn Future<Output = u64>>> = Box::pin(native::successor(count));
        count = black_box(call).await;
    }
    count
}

/// Suspends once, and wakes nobody: the benchmark polls it again by itself.
#[derive(Default)]
pub(crate) struct Pause(bool);

impl Future for Pause {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        match std::mem::replace(&mut self.0, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        }
    }
}

/// Wakes itself and suspends once. Every runtime gets this one, as tokio's own is slower.
#[derive(Default)]
struct Yield(bool);

impl Future for Yield {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        if std::mem::replace(&mut self.0, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    }
}
