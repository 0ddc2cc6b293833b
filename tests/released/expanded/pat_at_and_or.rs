//! At-bindings and or-patterns bind the right part, and a guard runs once per alternative.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

#[allow(refining_impl_trait)]
fn subject(pair: (u32, u32)) -> ::unawait::Coroutine<String, impl Sized> {
    use ::unawait::machine::{
        Coroutine, Done, Live, See, Slot, Step, Suspended, any, Await as _, Show as _,
        SeePart as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 8: the head of the `loop`
        Loop,
        /// Line 10: `pause().await`
        Pause,
        /// Line 13: `later(digit).await`
        Later,
        /// Line 15: `pause().await`
        Pause2,
        /// Line 14: `later(mark("guard", n > 50)).await`
        Later2,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Later2, Pause2, N, Later, Pause, Whole, Verdict, Answered, N2> {
        later_2: Slot<Later2>,
        pause_2: Slot<Pause2>,
        /// Crosses `Pause2`: read at line 16.
        n: Slot<N>,
        later: Slot<Later>,
        pause: Slot<Pause>,
        /// Crosses `Pause`: read at line 11.
        whole: Slot<Whole>,
        /// Crosses `Loop` in place: read at line 8.
        verdict: Slot<Verdict>,
        /// Crosses `Loop` and `Later2`: read at line 8.
        answered: Slot<Answered>,
        /// Crosses no label, but needs a fixed place at line 14.
        n_2: Slot<N2>,
        /// Crosses `Loop` and `Later2` in place: read at line 8.
        pair: Slot<(u32, u32)>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<String>();
            }
            match pair {
                whole @ (0, _) => {
                    pause().await;
                    format!("starts at zero {whole:?}")
                }
                (digit @ 1..=3, 0) | (9, digit @ ..5) => {
                    format!("digit {}", later(digit).await)
                }
                (n, _) | (_, n) if later(mark("guard", n > 50)).await => {
                    pause().await;
                    format!("large {n}")
                }
                _ => "plain".to_string(),
            }
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            later_2: Slot::empty(),
            pause_2: Slot::empty(),
            n: Slot::empty(),
            later: Slot::empty(),
            pause: Slot::empty(),
            whole: Slot::empty(),
            verdict: Slot::empty(),
            answered: Slot::empty(),
            n_2: Slot::empty(),
            pair: Slot::new(pair),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<String> {
                'resume: loop {
                    match *label {
                        Label::Start => {
                            let mut answered = 0;
                            frame.verdict.save(false);
                            frame.answered.save(answered);
                            *label = Label::Loop;
                        }
                        Label::Loop => {
                            let pair = frame.pair.in_place();
                            let mut answered = frame.answered.take();
                            let mut asked = 0;
                            'guard: {
                                match *pair {
                                    whole @ (0, _) => {
                                        frame.pause.begin(pause());
                                        frame.whole.save(whole);
                                        *label = Label::Pause;
                                        continue 'resume;
                                    }
                                    (digit @ 1..=3, 0) | (9, digit @ ..5) => {
                                        frame.later.begin(later(digit));
                                        *label = Label::Later;
                                        continue 'resume;
                                    }
                                    (n, _)
                                    | (
                                        _,
                                        n,
                                    ) if if ({
                                        asked += 1;
                                        asked > answered
                                    }) {
                                        frame.n_2.save(See(&n).seen());
                                        answered = asked;
                                        break 'guard;
                                    } else {
                                        asked == answered && *frame.verdict.in_place()
                                    } => {
                                        frame.pause_2.begin(pause());
                                        frame.n.save(n);
                                        *label = Label::Pause2;
                                        continue 'resume;
                                    }
                                    _ => return Done("plain".to_string()),
                                };
                            };
                            frame
                                .later_2
                                .begin(later(mark("guard", *frame.n_2.binding() > 50)));
                            frame.answered.save(answered);
                            *label = Label::Later2;
                        }
                        Label::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            let whole = frame.whole.get();
                            return Done(format!("starts at zero {whole:?}"));
                        }
                        Label::Later => {
                            let Done(output) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            { return Done(format!("digit {}", { output })) };
                        }
                        Label::Pause2 => {
                            let Done(_) = frame.pause_2.resume(continuation) else {
                                return Suspended;
                            };
                            let n = frame.n.get();
                            return Done(format!("large {n}"));
                        }
                        Label::Later2 => {
                            let Done(output) = frame.later_2.resume(continuation) else {
                                return Suspended;
                            };
                            'next: {
                                frame.verdict.save(output);
                                break 'next;
                            };
                            *label = Label::Loop;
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
                            ("Start", 7),
                            ("Loop", 8),
                            ("Pause", 10),
                            ("Later", 13),
                            ("Pause2", 15),
                            ("Later2", 14),
                        ],
                    );
                table.variable("pair", frame.pair.show(), &[Live(0..=1), Live(5..=5)]);
                table
                    .variable(
                        "answered",
                        frame.answered.show(),
                        &[Live(1..=1), Live(5..=5)],
                    );
                table.variable("verdict", frame.verdict.show(), &[Live(1..=1)]);
                table.variable("whole", frame.whole.show(), &[Live(2..=2)]);
                table.variable("n", frame.n.show(), &[Live(4..=4)]);
            },
        )
    }
}

fn main() {
    for pair in [(0, 7), (2, 0), (9, 4), (60, 1), (5, 70), (5, 5)] {
        show(subject(pair));
    }
}
