//! A closure that waits for a later operand has already taken what it will drop.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

fn two(_: impl FnOnce(), _: u32) {}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<(), impl Sized> {
    use ::unawait::machine::{
        Coroutine, Destructor, Done, Live, LiveInUse, Parts, Slot, Step, Suspended, any,
        forget, leaking, never, Await as _, Show as _, Unboxed as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 12: `later(1).await`
        Later,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Later, Operand, Newer, P> {
        later: Slot<Later>,
        /// Crosses `Later`: read at line 12.
        operand: Slot<Operand>,
        /// Crosses `Later`: kept for its destructor.
        _newer: Slot<Newer>,
        /// Crosses `Later` in place: read at line 13.
        p: Slot<P, Parts<P>>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<()>();
            }
            let p = (Noisy::new("a"), Noisy::new("b"));
            let _newer = Noisy::new("newer");
            two(|| drop(p.1), later(1).await);
            p.0.touch();
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            later: Slot::empty(),
            operand: Slot::empty(),
            _newer: Slot::empty(),
            p: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<()> {
                loop {
                    match *label {
                        Label::Start => {
                            frame.p.save((Noisy::new("a"), Noisy::new("b")));
                            let _newer = Noisy::new("newer");
                            let operand = leaking(|give| async {
                                let p = frame
                                    .p
                                    .replaying(|whole, moved| {
                                        if moved.has(0) {
                                            forget(move || _ = (&whole.1,));
                                        }
                                    })
                                    .duplicate(0);
                                give.give(|| drop(p.1)).await
                            });
                            frame.later.begin(later(1));
                            frame._newer.save(_newer);
                            frame.operand.save(operand);
                            *label = Label::Later;
                        }
                        Label::Later => {
                            let Done(output) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            let operand = frame.operand.take();
                            two(operand, output);
                            frame
                                .p
                                .replaying(|whole, moved| {
                                    if moved.has(0) {
                                        if moved.has(1) {
                                            forget(move || _ = (&whole.1, &whole.0));
                                        } else {
                                            forget(move || _ = (&whole.1,));
                                        }
                                    } else {
                                        if moved.has(1) {
                                            forget(move || _ = (&whole.0,));
                                        }
                                    }
                                })
                                .last_use_of_field(
                                    1,
                                    frame.p.boxed(),
                                    |receiver| &raw const (*receiver).0,
                                    |mut receiver| {
                                        /// Never runs: the type below tells whether `touch` consumes its receiver.
                                        never();
                                        |(), ()| {
                                            _ = &*receiver;
                                            (*receiver).0.touch()
                                        }
                                    },
                                    |mut receiver| {
                                        /// Never runs: the type below tells whether `touch` consumes its receiver.
                                        never();
                                        |(), ()| {
                                            _ = &*receiver;
                                            (*receiver).touch()
                                        }
                                    },
                                )
                                .call((), ());
                            return Done(());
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
                        &[("Start", 9), ("Later", 12)],
                    );
                table.variable("p", frame.p.show(), &[LiveInUse(1..=1)]);
                table.variable("_newer", frame._newer.show(), &[Destructor(1..=1)]);
                table.variable("operand", frame.operand.show(), &[Live(1..=1)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
