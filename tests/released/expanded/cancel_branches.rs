//! Cancelling in a guard, an arm or after a conditional move drops each value once.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

#[allow(refining_impl_trait)]
fn subject(give_away: bool) -> ::unawait::Coroutine<(), impl Sized> {
    use ::unawait::machine::{
        Coroutine, Destructor, Done, Live, Next, Parts, Slot, Step, Suspended, This, any,
        bound as bound_2, forget, never, unit, Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 10: `later(gift).await`
        Later,
        /// Line 9: after the `if`
        AfterIf,
        /// Line 12: the head of the `loop`
        Loop,
        /// Line 15: `pause().await`
        Pause,
        /// Line 18: `pause().await`
        Pause2,
        /// Line 13: `later(give_away).await`
        Later2,
        /// Line 12: after the `loop`
        AfterLoop,
        /// Line 20: `pause().await`
        Pause3,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<
        Pause3,
        Later2,
        Pause2,
        Pause,
        Arm,
        Bound,
        Verdict,
        Answered,
        Temporary,
        Later,
        Gift,
    > {
        pause_3: Slot<Pause3>,
        later_2: Slot<Later2>,
        pause_2: Slot<Pause2>,
        pause: Slot<Pause>,
        /// Crosses `Pause`: kept for its destructor.
        _arm: Slot<Arm>,
        /// Crosses `Pause`: read at line 16.
        bound: Slot<Bound>,
        /// Crosses `Loop` in place: read at line 12.
        verdict: Slot<Verdict>,
        /// Crosses `Loop` and `Later2`: read at line 12.
        answered: Slot<Answered>,
        /// Crosses 4 labels from `Loop` to `Later2` in place: read at line 12.
        temporary: Slot<Temporary, Parts<Temporary>>,
        later: Slot<Later>,
        /// Crosses 7 labels from `AfterIf` to `Pause3` in place: kept for its destructor.
        gift: Slot<Gift>,
        /// Crosses 4 labels from `Later` to `Later2`: read at line 13.
        give_away: Slot<bool>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<()>();
            }
            let gift = Noisy::new("gift");
            if give_away {
                later(gift).await;
            }
            match (Noisy::new("bound"), Noisy::new("unbound")) {
                (bound, _) if later(give_away).await => {
                    let _arm = Noisy::new("arm");
                    pause().await;
                    bound.touch();
                }
                _ => pause().await,
            }
            pause().await;
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            pause_3: Slot::empty(),
            later_2: Slot::empty(),
            pause_2: Slot::empty(),
            pause: Slot::empty(),
            _arm: Slot::empty(),
            bound: Slot::empty(),
            verdict: Slot::empty(),
            answered: Slot::empty(),
            temporary: Slot::empty(),
            later: Slot::empty(),
            gift: Slot::empty(),
            give_away: Slot::new(give_away),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<()> {
                'resume: loop {
                    match *label {
                        Label::Start => {
                            let give_away = frame.give_away.get();
                            frame.gift.save(Noisy::new("gift"));
                            if give_away {
                                frame.later.begin(later(frame.gift.take()));
                                *label = Label::Later;
                                continue;
                            }
                            *label = Label::AfterIf;
                        }
                        Label::Later => {
                            let Done(_) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            *label = Label::AfterIf;
                        }
                        Label::AfterIf => {
                            frame
                                .temporary
                                .save((Noisy::new("bound"), Noisy::new("unbound")));
                            let mut answered = 0;
                            frame.verdict.save(false);
                            frame.answered.save(answered);
                            *label = Label::Loop;
                        }
                        Label::Loop => {
                            let give_away = frame.give_away.get();
                            let mut answered = frame.answered.take();
                            let mut asked = 0;
                            'guard: {
                                match ('bind: {
                                    match *frame.temporary.in_place() {
                                        (
                                            bound,
                                            _,
                                        ) if (if ({
                                            asked += 1;
                                            asked > answered
                                        }) {
                                            answered = asked;
                                            break 'guard;
                                        } else {
                                            asked == answered && *frame.verdict.in_place()
                                        })
                                            && {
                                                frame
                                                    .temporary
                                                    .replaying(|whole, moved| {
                                                        if moved.has(0) {
                                                            if let bound = whole.0 {
                                                                forget(bound);
                                                            }
                                                        }
                                                    });
                                                break 'bind This((
                                                    frame.temporary.moved(0, bound_2(&bound)),
                                                ));
                                            } => never(),
                                        _ if { break 'bind Next(()) } => never(),
                                        _ => never(),
                                    }
                                }) {
                                    This((bound,)) => {
                                        let _arm = Noisy::new("arm");
                                        frame.pause.begin(pause());
                                        frame.bound.save(bound);
                                        frame._arm.save(_arm);
                                        *label = Label::Pause;
                                        continue 'resume;
                                    }
                                    Next(()) => {
                                        frame.pause_2.begin(pause());
                                        *label = Label::Pause2;
                                        continue 'resume;
                                    }
                                }
                            };
                            frame.later_2.begin(later(give_away));
                            frame.answered.save(answered);
                            *label = Label::Later2;
                        }
                        Label::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            'done: {
                                {
                                    let bound = frame.bound.take();
                                    let _arm_scope = frame._arm.scope();
                                    bound.touch();
                                }
                                break 'done;
                            };
                            frame.temporary.clear();
                            *label = Label::AfterLoop;
                        }
                        Label::Pause2 => {
                            let Done(output) = frame.pause_2.resume(continuation) else {
                                return Suspended;
                            };
                            'done: {
                                unit(output);
                                break 'done;
                            };
                            frame.temporary.clear();
                            *label = Label::AfterLoop;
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
                        Label::AfterLoop => {
                            frame.pause_3.begin(pause());
                            *label = Label::Pause3;
                        }
                        Label::Pause3 => {
                            let Done(_) = frame.pause_3.resume(continuation) else {
                                return Suspended;
                            };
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
                        &[
                            ("Start", 7),
                            ("Later", 10),
                            ("AfterIf", 9),
                            ("Loop", 12),
                            ("Pause", 15),
                            ("Pause2", 18),
                            ("Later2", 13),
                            ("AfterLoop", 12),
                            ("Pause3", 20),
                        ],
                    );
                table
                    .variable(
                        "give_away",
                        frame.give_away.show(),
                        &[Live(0..=3), Live(6..=6)],
                    );
                table.variable("gift", frame.gift.show(), &[Destructor(2..=8)]);
                table
                    .variable(
                        "temporary",
                        frame.temporary.show(),
                        &[Live(3..=3), Destructor(4..=5), Live(6..=6)],
                    );
                table
                    .variable(
                        "answered",
                        frame.answered.show(),
                        &[Live(3..=3), Live(6..=6)],
                    );
                table.variable("verdict", frame.verdict.show(), &[Live(3..=3)]);
                table.variable("bound", frame.bound.show(), &[Live(4..=4)]);
                table.variable("_arm", frame._arm.show(), &[Destructor(4..=4)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(|| subject(true));
    cancel_at_each(|| subject(false));
}
