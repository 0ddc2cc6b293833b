//! A `Copy` receiver behind a pointer is read before the await that changes it.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<u32, impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Done, LiveInUse, Slot, Step, Suspended, any, copied,
        Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 17: `async { pause().await; *p = 100; 1 }.await`
        Future,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Future, Operand, P, N> {
        future: Slot<Future>,
        /// Crosses `Future`: read at line 1.
        operand: Slot<Operand>,
        /// Crosses `Future` in place: borrowed at line 11.
        p: Slot<P>,
        /// Crosses `Future` in place: borrowed at line 9.
        n: Slot<N>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<u32>();
            }
            let mut n = 1u32;
            let p = &raw mut n;
            unsafe {
                (*p)
                    .wrapping_add(
                        async {
                            pause().await;
                            *p = 100;
                            1
                        }
                            .await,
                    )
            }
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            future: Slot::empty(),
            operand: Slot::empty(),
            p: Slot::empty(),
            n: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<u32> {
                loop {
                    match *label {
                        Label::Start => {
                            let n = frame.n.put(1u32);
                            let p = frame.p.put(&raw mut *n);
                            let operand = copied(&(**p));
                            frame
                                .future
                                .begin({
                                    let p = &mut *frame.p.in_place();
                                    async {
                                        pause().await;
                                        **p = 100;
                                        1
                                    }
                                });
                            frame.operand.save(operand);
                            *label = Label::Future;
                        }
                        Label::Future => {
                            let Done(output) = frame.future.resume(continuation) else {
                                return Suspended;
                            };
                            let operand = frame.operand.take();
                            return Done(operand.wrapping_add(output));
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
                        &[("Start", 7), ("Future", 17)],
                    );
                table.variable("n", frame.n.show(), &[Borrowed(1..=1)]);
                table.variable("p", frame.p.show(), &[Borrowed(1..=1)]);
                table.variable("operand", frame.operand.show(), &[LiveInUse(1..=1)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
