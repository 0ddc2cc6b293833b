//! A stored closure borrows one field of a local while another is changed.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

struct S {
    limit: u32,
    seen: Vec<u32>,
    name: Noisy,
}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<Vec<u32>, impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Done, Live, LiveInUse, Parts, Slot, Some, Step, Suspended,
        any, forget_part, never, Await as _, Show as _, SeePart as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 19: `later(..).await`
        Later,
        /// Line 21: the head of the `for`
        For,
        /// Line 22: `later(n).await`
        Later2,
        /// Line 21: after the `for`
        AfterFor,
        /// Line 28: `later(9).await`
        Later3,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Later3, Operand, Note, Later2, N, Iterator, Over, S, Later> {
        later_3: Slot<Later3>,
        /// Crosses `Later3`: read at line 28.
        operand: Slot<Operand>,
        /// Crosses `Later3` in place: borrowed at line 28.
        note: Slot<Note>,
        later_2: Slot<Later2>,
        /// Crosses `Later2`: read at line 23.
        n: Slot<N>,
        /// Crosses `For` and `Later2` in place: read at line 21.
        iterator: Slot<Iterator>,
        /// Crosses 4 labels from `For` to `Later3` in place: borrowed at line 22.
        over: Slot<Over>,
        /// Crosses 4 labels from `For` to `Later3` in place: borrowed at line 20.
        s: Slot<S, Parts<S>>,
        later: Slot<Later>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<Vec<u32>>();
            }
            let mut s = later(S {
                    limit: 1,
                    seen: vec![],
                    name: Noisy::new("s"),
                })
                .await;
            let over = |n: u32| n > s.limit;
            for n in 0..3 {
                if over(later(n).await) {
                    s.seen.push(n);
                }
            }
            let mut note = |n| s.seen.push(n);
            drop(s.name);
            note(later(9).await);
            s.seen
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            later_3: Slot::empty(),
            operand: Slot::empty(),
            note: Slot::empty(),
            later_2: Slot::empty(),
            n: Slot::empty(),
            iterator: Slot::empty(),
            over: Slot::empty(),
            s: Slot::empty(),
            later: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<Vec<u32>> {
                loop {
                    match *label {
                        Label::Start => {
                            frame
                                .later
                                .begin(
                                    later(S {
                                        limit: 1,
                                        seen: vec![],
                                        name: Noisy::new("s"),
                                    }),
                                );
                            *label = Label::Later;
                        }
                        Label::Later => {
                            let Done(s) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            frame.s.save(s);
                            frame
                                .over
                                .save({
                                    let s = &mut *frame.s.in_place();
                                    |n: u32| n > (*s).limit
                                });
                            frame.iterator.iterate(0..3);
                            *label = Label::For;
                        }
                        Label::For => {
                            if let Some(n) = frame.iterator.next() {
                                frame.later_2.begin(later(n));
                                frame.n.save(n);
                                *label = Label::Later2;
                                continue;
                            }
                            *label = Label::AfterFor;
                        }
                        Label::Later2 => {
                            let Done(output) = frame.later_2.resume(continuation) else {
                                return Suspended;
                            };
                            let s = frame.s.in_place();
                            let over = frame.over.in_place();
                            let n = frame.n.get();
                            if (*over)(output) {
                                (*s).seen.push(n);
                            }
                            *label = Label::For;
                        }
                        Label::AfterFor => {
                            frame
                                .note
                                .save({
                                    let s = &mut *frame.s.in_place();
                                    |n| (*s).seen.push(n)
                                });
                            drop(
                                frame
                                    .s
                                    .replaying(|whole, moved| {
                                        if moved.has(0) {
                                            forget_part(&raw const whole.name)(whole.name);
                                        }
                                    })
                                    .take_part(0, |whole| &raw const (*whole).name),
                            );
                            let operand = frame
                                .note
                                .last_use(
                                    (),
                                    |mut receiver| {
                                        /// Never runs: the type below tells whether the call consumes its receiver.
                                        never();
                                        |(), (arg_0,)| {
                                            _ = &*receiver;
                                            ((*receiver))(arg_0)
                                        }
                                    },
                                );
                            frame.later_3.begin(later(9));
                            frame.operand.save(operand);
                            *label = Label::Later3;
                        }
                        Label::Later3 => {
                            let Done(output) = frame.later_3.resume(continuation) else {
                                return Suspended;
                            };
                            let operand = frame.operand.take();
                            operand.call((), (output,));
                            return Done(
                                frame
                                    .s
                                    .replaying(|whole, moved| {
                                        if moved.has(0) {
                                            forget_part(&raw const whole.name)(whole.name);
                                        }
                                        if moved.has(1) {
                                            forget_part(&raw const whole.seen)(whole.seen);
                                        }
                                    })
                                    .take_part(1, |whole| &raw const (*whole).seen),
                            );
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
                            ("Start", 13),
                            ("Later", 19),
                            ("For", 21),
                            ("Later2", 22),
                            ("AfterFor", 21),
                            ("Later3", 28),
                        ],
                    );
                table.variable("s", frame.s.show(), &[Borrowed(2..=5)]);
                table.variable("over", frame.over.show(), &[Borrowed(2..=5)]);
                table.variable("iterator", frame.iterator.show(), &[Live(2..=3)]);
                table.variable("n", frame.n.show(), &[Live(3..=3)]);
                table.variable("note", frame.note.show(), &[Borrowed(5..=5)]);
                table.variable("operand", frame.operand.show(), &[LiveInUse(5..=5)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
