//! Overloaded compound assignment evaluates the place first, then the right side.
#![allow(unused_imports)]
mod probe;
use probe::*;
use std::time::Duration;
use unawait::suspend;

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<([String; 2], [Duration; 1]), impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Done, Live, LiveInUse, Slot, Step, Suspended, any,
        value_comes_first, Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 10: `later("x").await`
        Later,
        /// Line 11: `later(mark("suffix", "y")).await`
        Later2,
        /// Line 13: `later(mark("index", 0)).await`
        Later3,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<
        Later3,
        Operand3,
        Target3,
        Waits,
        Later2,
        Operand2,
        Target2,
        Later,
        Operand,
        Target,
        Lines,
    > {
        later_3: Slot<Later3>,
        /// Crosses `Later3` in place: read at line 13.
        operand_3: Slot<Operand3>,
        /// Crosses no label, but needs a fixed place at line 13.
        target_3: Slot<Target3>,
        /// Crosses `Later3` in place: read at line 14.
        waits: Slot<Waits>,
        later_2: Slot<Later2>,
        /// Crosses no label, but needs a fixed place at line 11.
        operand_2: Slot<Operand2>,
        /// Crosses `Later2` in place: read at line 11.
        target_2: Slot<Target2>,
        later: Slot<Later>,
        /// Crosses no label, but needs a fixed place at line 10.
        operand: Slot<Operand>,
        /// Crosses `Later` in place: read at line 10.
        target: Slot<Target>,
        /// Crosses 3 labels from `Later` to `Later3` in place: borrowed at line 10.
        lines: Slot<Lines>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<([String; 2], [Duration; 1])>();
            }
            let mut lines = [String::from("a"), String::from("b")];
            lines[0] += later("x").await;
            lines[mark("index", 1)] += later(mark("suffix", "y")).await;
            let mut waits = [Duration::from_secs(1)];
            waits[later(mark("index", 0)).await]
                += mark("extra", Duration::from_secs(2));
            (lines, waits)
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            later_3: Slot::empty(),
            operand_3: Slot::empty(),
            target_3: Slot::empty(),
            waits: Slot::empty(),
            later_2: Slot::empty(),
            operand_2: Slot::empty(),
            target_2: Slot::empty(),
            later: Slot::empty(),
            operand: Slot::empty(),
            target: Slot::empty(),
            lines: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<([String; 2], [Duration; 1])> {
                loop {
                    match *label {
                        Label::Start => {
                            let lines = frame
                                .lines
                                .put([String::from("a"), String::from("b")]);
                            if !value_comes_first(&frame.target, &frame.operand) {
                                frame.target.save(&raw mut (*lines)[0]);
                            }
                            frame.later.begin(later("x"));
                            *label = Label::Later;
                        }
                        Label::Later => {
                            let Done(output) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            let lines = frame.lines.in_place();
                            frame.operand.save(output);
                            if value_comes_first(&frame.target, &frame.operand) {
                                frame.target.save(&raw mut (*lines)[0]);
                            }
                            **frame.target.in_place() += frame.operand.take();
                            frame.operand.clear();
                            let operand_2_scope = frame.operand_2.scope();
                            if !value_comes_first(&frame.target_2, &frame.operand_2) {
                                frame.target_2.save(&raw mut (*lines)[mark("index", 1)]);
                            }
                            frame.later_2.begin(later(mark("suffix", "y")));
                            operand_2_scope.keep();
                            *label = Label::Later2;
                        }
                        Label::Later2 => {
                            let Done(output) = frame.later_2.resume(continuation) else {
                                return Suspended;
                            };
                            let lines = frame.lines.in_place();
                            frame.operand_2.save(output);
                            if value_comes_first(&frame.target_2, &frame.operand_2) {
                                frame.target_2.save(&raw mut (*lines)[mark("index", 1)]);
                            }
                            **frame.target_2.in_place() += frame.operand_2.take();
                            frame.operand_2.clear();
                            let waits_scope = frame.waits.scope();
                            frame.waits.save([Duration::from_secs(1)]);
                            let operand_3_scope = frame.operand_3.scope();
                            if value_comes_first(&frame.target_3, &frame.operand_3) {
                                frame.operand_3.save(mark("extra", Duration::from_secs(2)));
                            }
                            frame.later_3.begin(later(mark("index", 0)));
                            waits_scope.keep();
                            operand_3_scope.keep();
                            *label = Label::Later3;
                        }
                        Label::Later3 => {
                            let Done(output) = frame.later_3.resume(continuation) else {
                                return Suspended;
                            };
                            let waits = frame.waits.in_place();
                            frame.target_3.save(&raw mut (*waits)[output]);
                            if !value_comes_first(&frame.target_3, &frame.operand_3) {
                                frame.operand_3.save(mark("extra", Duration::from_secs(2)));
                            }
                            **frame.target_3.in_place() += frame.operand_3.take();
                            frame.operand_3.clear();
                            return Done((frame.lines.take(), frame.waits.take()));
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
                        &[("Start", 8), ("Later", 10), ("Later2", 11), ("Later3", 13)],
                    );
                table.variable("lines", frame.lines.show(), &[Borrowed(1..=3)]);
                table.variable("target", frame.target.show(), &[LiveInUse(1..=1)]);
                table.variable("target_2", frame.target_2.show(), &[LiveInUse(2..=2)]);
                table.variable("waits", frame.waits.show(), &[Live(3..=3)]);
                table.variable("operand_3", frame.operand_3.show(), &[LiveInUse(3..=3)]);
            },
        )
    }
}

fn main() {
    show(subject());
}
