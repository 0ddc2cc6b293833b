//! An operand may return, break or continue after others were made.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

fn three(_: Noisy, _: u32, _: Noisy) {}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<u32, impl Sized> {
    use ::unawait::machine::{
        Coroutine, Done, Live, Slot, Some, Step, Suspended, any, nothing, Await as _,
        Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 10: the head of the `for`
        For,
        /// Line 13: `later(i).await`
        Later,
        /// Line 10: after the `for`
        AfterFor,
        /// Line 23: `later(Noisy::new("y")).await`
        Later2,
        /// Line 24: `later(1).await`
        Later3,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Later3, Output, Later2, Operand2, Later, Operand, Iterator> {
        later_3: Slot<Later3>,
        /// Crosses `Later3`: read at line 23.
        output: Slot<Output>,
        later_2: Slot<Later2>,
        /// Crosses `Later2` and `Later3`: read at line 22.
        operand_2: Slot<Operand2>,
        later: Slot<Later>,
        /// Crosses `Later`: read at line 12.
        operand: Slot<Operand>,
        /// Crosses `For` and `Later` in place: read at line 10.
        iterator: Slot<Iterator>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<u32>();
            }
            for i in 0..3 {
                three(
                    Noisy::new("a"),
                    match later(i).await {
                        0 => continue,
                        1 => 5,
                        _ => break,
                    },
                    Noisy::new("c"),
                );
            }
            let _t = (
                Noisy::new("x"),
                later(Noisy::new("y")).await,
                return later(1).await,
            );
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            later_3: Slot::empty(),
            output: Slot::empty(),
            later_2: Slot::empty(),
            operand_2: Slot::empty(),
            later: Slot::empty(),
            operand: Slot::empty(),
            iterator: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<u32> {
                'resume: loop {
                    match *label {
                        Label::Start => {
                            frame.iterator.iterate(0..3);
                            *label = Label::For;
                        }
                        Label::For => {
                            if let Some(i) = frame.iterator.next() {
                                let operand = Noisy::new("a");
                                frame.later.begin(later(i));
                                frame.operand.save(operand);
                                *label = Label::Later;
                                continue;
                            }
                            *label = Label::AfterFor;
                        }
                        Label::Later => {
                            let Done(output_2) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            'done: {
                                'next: {
                                    let operand = frame.operand.take();
                                    three(
                                        operand,
                                        match { output_2 } {
                                            0 => break 'next,
                                            1 => 5,
                                            _ => break 'done,
                                        },
                                        Noisy::new("c"),
                                    );
                                };
                                *label = Label::For;
                                continue 'resume;
                            };
                            *label = Label::AfterFor;
                        }
                        Label::AfterFor => {
                            let operand_2 = Noisy::new("x");
                            frame.later_2.begin(later(Noisy::new("y")));
                            frame.operand_2.save(operand_2);
                            *label = Label::Later2;
                        }
                        Label::Later2 => {
                            let Done(output) = frame.later_2.resume(continuation) else {
                                return Suspended;
                            };
                            frame.later_3.begin(later(1));
                            frame.output.save(output);
                            *label = Label::Later3;
                        }
                        Label::Later3 => {
                            let Done(output_2) = frame.later_3.resume(continuation) else {
                                return Suspended;
                            };
                            let operand_2 = frame.operand_2.take();
                            let output = frame.output.take();
                            let _t = (operand_2, output, return Done(output_2));
                            return Done(nothing());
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
                            ("Start", 9),
                            ("For", 10),
                            ("Later", 13),
                            ("AfterFor", 10),
                            ("Later2", 23),
                            ("Later3", 24),
                        ],
                    );
                table.variable("iterator", frame.iterator.show(), &[Live(1..=2)]);
                table.variable("operand", frame.operand.show(), &[Live(2..=2)]);
                table.variable("operand_2", frame.operand_2.show(), &[Live(4..=5)]);
                table.variable("output", frame.output.show(), &[Live(5..=5)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
