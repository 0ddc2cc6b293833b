//! A while condition that awaits is evaluated again after every pass and every continue.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

#[allow(refining_impl_trait)]
fn subject(limit: u32) -> ::unawait::Coroutine<Vec<u32>, impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Done, Live, Slot, Step, Suspended, any, Await as _,
        Show as _, SeePart as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 10: the head of the `while`
        While,
        /// Line 10: `later(mark("condition", n < limit)).await`
        Later,
        /// Line 18: `pause().await`
        Pause,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Pause, Later, N, Seen> {
        pause: Slot<Pause>,
        later: Slot<Later>,
        /// Crosses 3 labels from `While` to `Pause`: read at line 19.
        n: Slot<N>,
        /// Crosses 3 labels from `While` to `Pause` in place: borrowed at line 19.
        seen: Slot<Seen>,
        /// Crosses 3 labels from `While` to `Pause`: read at line 10.
        limit: Slot<u32>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<Vec<u32>>();
            }
            let mut seen = Vec::new();
            let mut n = 0;
            while later(mark("condition", n < limit)).await {
                n += 1;
                if n == 2 {
                    continue;
                }
                if n == 5 {
                    break;
                }
                pause().await;
                seen.push(n);
            }
            seen
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            pause: Slot::empty(),
            later: Slot::empty(),
            n: Slot::empty(),
            seen: Slot::empty(),
            limit: Slot::new(limit),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<Vec<u32>> {
                'resume: loop {
                    match *label {
                        Label::Start => {
                            frame.seen.save(Vec::new());
                            let mut n = 0;
                            frame.n.save(n);
                            *label = Label::While;
                        }
                        Label::While => {
                            let limit = frame.limit.get();
                            let mut n = frame.n.take();
                            frame.later.begin(later(mark("condition", n < limit)));
                            frame.n.save(n);
                            *label = Label::Later;
                        }
                        Label::Later => {
                            let Done(output) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            let mut n = frame.n.take();
                            'done: {
                                if output {
                                    'next: {
                                        n += 1;
                                        if n == 2 {
                                            break 'next;
                                        }
                                        if n == 5 {
                                            break 'done;
                                        }
                                        frame.pause.begin(pause());
                                        frame.n.save(n);
                                        *label = Label::Pause;
                                        continue 'resume;
                                    };
                                    frame.n.save(n);
                                    *label = Label::While;
                                    continue 'resume;
                                }
                            };
                            return Done(frame.seen.take());
                        }
                        Label::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            let seen = frame.seen.in_place();
                            let mut n = frame.n.take();
                            (*seen).push(n);
                            frame.n.save(n);
                            *label = Label::While;
                        }
                    }
                }
            },
            |label, frame, table| {
                table
                    .function(
                        "subject",
                        ::core::file!(),
                        label as usize,
                        &[("Start", 7), ("While", 10), ("Later", 10), ("Pause", 18)],
                    );
                table.variable("limit", frame.limit.show(), &[Live(0..=3)]);
                table.variable("seen", frame.seen.show(), &[Borrowed(1..=3)]);
                table.variable("n", frame.n.show(), &[Live(1..=3)]);
            },
        )
    }
}

fn main() {
    for limit in [0, 3, 9] {
        show(subject(limit));
    }
}
