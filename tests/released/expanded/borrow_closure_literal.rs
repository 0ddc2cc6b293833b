//! A borrow of a closure or of a function is an argument of an awaited call.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

async fn apply(f: &dyn Fn(u32) -> u32) -> u32 {
    pause().await;
    f(1)
}

async fn apply_mut(f: &mut dyn FnMut(u32) -> u32) -> u32 {
    pause().await;
    f(1)
}

fn double(n: u32) -> u32 {
    n * 2
}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<u32, impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Done, Edition, Live, Slot, Step, Suspended, any, Await as _,
        Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 23: `apply(&|n| n + 1).await`
        Apply,
        /// Line 24: `apply(&double).await`
        Apply2,
        /// Line 25: `apply(&|n| n + k).await`
        Apply3,
        /// Line 30: `apply_mut(&mut |n| { k += n; k }).await`
        ApplyMut,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<
        ApplyMut,
        Operand2,
        Apply3,
        Operand,
        Apply2,
        Output,
        Apply,
        Temporary2,
        Temporary,
        K,
    > {
        apply_mut: Slot<ApplyMut>,
        /// Crosses `ApplyMut`: read at line 25.
        operand_2: Slot<Operand2>,
        apply_3: Slot<Apply3>,
        /// Crosses `Apply3`: read at line 24.
        operand: Slot<Operand>,
        apply_2: Slot<Apply2>,
        /// Crosses `Apply2`: read at line 23.
        output: Slot<Output>,
        apply: Slot<Apply>,
        /// Crosses `ApplyMut` in place: borrowed at line 26.
        temporary_2: Slot<Temporary2>,
        /// Crosses `Apply3` and `ApplyMut` in place: borrowed at line 25.
        temporary: Slot<Temporary>,
        /// Crosses 4 labels from `Apply` to `ApplyMut` in place: borrowed at line 25.
        k: Slot<K>,
    }
    if false {
        Edition::check({
            let local = ();
            Edition(&local).is_2024()
        });
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<u32>();
            }
            let mut k = 5;
            apply(&|n| n + 1).await + apply(&double).await + apply(&|n| n + k).await
                + apply_mut(
                        &mut |n| {
                            k += n;
                            k
                        },
                    )
                    .await + k
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            apply_mut: Slot::empty(),
            operand_2: Slot::empty(),
            apply_3: Slot::empty(),
            operand: Slot::empty(),
            apply_2: Slot::empty(),
            output: Slot::empty(),
            apply: Slot::empty(),
            temporary_2: Slot::empty(),
            temporary: Slot::empty(),
            k: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<u32> {
                loop {
                    match *label {
                        Label::Start => {
                            frame.k.save(5);
                            frame.apply.begin(apply(&|n| n + 1));
                            *label = Label::Apply;
                        }
                        Label::Apply => {
                            let Done(output) = frame.apply.resume(continuation) else {
                                return Suspended;
                            };
                            frame.apply_2.begin(apply(&double));
                            frame.output.save(output);
                            *label = Label::Apply2;
                        }
                        Label::Apply2 => {
                            let Done(output_2) = frame.apply_2.resume(continuation) else {
                                return Suspended;
                            };
                            let output = frame.output.take();
                            let operand = output + output_2;
                            frame
                                .apply_3
                                .begin(
                                    apply(
                                        frame
                                            .temporary
                                            .lend({
                                                let k = &mut *frame.k.in_place();
                                                |n| n + *k
                                            }),
                                    ),
                                );
                            frame.operand.save(operand);
                            *label = Label::Apply3;
                        }
                        Label::Apply3 => {
                            let Done(output_2) = frame.apply_3.resume(continuation) else {
                                return Suspended;
                            };
                            let operand = frame.operand.take();
                            let operand_2 = operand + output_2;
                            frame
                                .apply_mut
                                .begin(
                                    apply_mut(
                                        frame
                                            .temporary_2
                                            .lend_mut({
                                                let k = &mut *frame.k.in_place();
                                                |n| {
                                                    *k += n;
                                                    *k
                                                }
                                            }),
                                    ),
                                );
                            frame.operand_2.save(operand_2);
                            *label = Label::ApplyMut;
                        }
                        Label::ApplyMut => {
                            let Done(output_2) = frame.apply_mut.resume(continuation)
                            else {
                                return Suspended;
                            };
                            let k = frame.k.in_place();
                            let operand_2 = frame.operand_2.take();
                            return Done(operand_2 + output_2 + *k);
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
                        &[
                            ("Start", 21),
                            ("Apply", 23),
                            ("Apply2", 24),
                            ("Apply3", 25),
                            ("ApplyMut", 30),
                        ],
                    );
                table.variable("k", frame.k.show(), &[Live(1..=2), Borrowed(3..=4)]);
                table.variable("temporary", frame.temporary.show(), &[Borrowed(3..=4)]);
                table
                    .variable(
                        "temporary_2",
                        frame.temporary_2.show(),
                        &[Borrowed(4..=4)],
                    );
                table.variable("output", frame.output.show(), &[Live(2..=2)]);
                table.variable("operand", frame.operand.show(), &[Live(3..=3)]);
                table.variable("operand_2", frame.operand_2.show(), &[Live(4..=4)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
