//! A panic in a guard, an iterator or `into_future` drops everything in order.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

struct Bad(Noisy);

impl IntoFuture for Bad {
    type Output = ();
    type IntoFuture = Later<()>;
    fn into_future(self) -> Later<()> {
        panic!("into")
    }
}

fn boom<T>() -> T {
    panic!("boom")
}

#[allow(refining_impl_trait)]
fn run(k: u32, _p: Noisy) -> ::unawait::Coroutine<(), impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Destructor, Done, Live, Next, Parts, Slot, Step, Suspended,
        This, any, bound, forget, never, standard, unit, Await as _, Show as _,
    };
    /// Where `run` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 23: `later(&a).await`
        Later,
        /// Line 26: `Bad(Noisy::new("bad")).await`
        Bad,
        /// Line 28: the head of the `for`
        For,
        /// Line 36: `pause().await`
        Pause,
        /// Line 39: `later(Some(Noisy::new("s"))).await`
        Later2,
        /// Line 39: the head of the `loop`
        Loop,
        /// Line 40: `later(true).await`
        Later3,
        /// Line 47: `later(Noisy::new("t2")).await`
        Later4,
    }
    /// What `run` keeps while it is suspended.
    struct Frame<
        Later4,
        Operand2,
        Operand,
        Temporary3,
        Temporary2,
        Later3,
        Verdict,
        Answered,
        Later2,
        Temporary,
        Pause,
        X,
        TX,
        Iterator,
        Bad,
        B,
        Later,
        A,
        P,
    > {
        later_4: Slot<Later4>,
        /// Crosses `Later4`: read at line 46.
        operand_2: Slot<Operand2>,
        /// Crosses `Later4`: read at line 45.
        operand: Slot<Operand>,
        /// Crosses `Later4` in place: borrowed at line 46.
        temporary_3: Slot<Temporary3>,
        /// Crosses `Later4` in place: borrowed at line 46.
        temporary_2: Slot<Temporary2>,
        later_3: Slot<Later3>,
        /// Crosses `Loop` in place: read at line 39.
        verdict: Slot<Verdict>,
        /// Crosses `Loop` and `Later3`: read at line 39.
        answered: Slot<Answered>,
        later_2: Slot<Later2>,
        /// Crosses `Loop` and `Later3` in place: read at line 39.
        temporary: Slot<Temporary, Parts<Temporary>>,
        pause: Slot<Pause>,
        /// Crosses `Pause`: kept for its destructor.
        _x: Slot<X>,
        /// Crosses `Pause`: kept for its destructor.
        x: Slot<TX>,
        /// Crosses `For` and `Pause` in place: read at line 28.
        iterator: Slot<Iterator>,
        bad: Slot<Bad>,
        /// Crosses 7 labels from `Bad` to `Later4`: kept for its destructor.
        _b: Slot<B>,
        later: Slot<Later>,
        /// Crosses 8 labels from `Later` to `Later4` in place: borrowed at line 23.
        a: Slot<A>,
        /// Crosses 8 labels from `Later` to `Later4`: kept for its destructor.
        _p: Slot<P>,
        /// Crosses `Later`: read at line 25.
        k: Slot<u32>,
    }
    if false {
        standard(&[Some(())], &[]);
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            #[allow(
                clippy::used_underscore_binding,
                clippy::no_effect_underscore_binding
            )]
            let _p = _p;
            if false {
                return any::<()>();
            }
            let a = Noisy::new("a");
            later(&a).await;
            let _b = Noisy::new("b");
            match k {
                0 => Bad(Noisy::new("bad")).await,
                1 => {
                    for x in (0..2)
                        .map({
                            let n = Noisy::new("it");
                            move |i| {
                                n.touch();
                                if i == 1 { boom() } else { i }
                            }
                        })
                    {
                        let _x = Noisy::new("x");
                        pause().await;
                    }
                }
                2 => {
                    match later(Some(Noisy::new("s"))).await {
                        Some(n) if later(true).await && boom() => drop(n),
                        _ => {}
                    }
                }
                _ => {
                    let _t = (
                        Noisy::new("t1"),
                        Noisy::new("tmp").name().len(),
                        later(Noisy::new("t2")).await,
                        boom::<u8>(),
                    );
                }
            }
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            later_4: Slot::empty(),
            operand_2: Slot::empty(),
            operand: Slot::empty(),
            temporary_3: Slot::empty(),
            temporary_2: Slot::empty(),
            later_3: Slot::empty(),
            verdict: Slot::empty(),
            answered: Slot::empty(),
            later_2: Slot::empty(),
            temporary: Slot::empty(),
            pause: Slot::empty(),
            _x: Slot::empty(),
            x: Slot::empty(),
            iterator: Slot::empty(),
            bad: Slot::empty(),
            _b: Slot::empty(),
            later: Slot::empty(),
            a: Slot::empty(),
            _p: Slot::new(_p),
            k: Slot::new(k),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<()> {
                'resume: loop {
                    match *label {
                        Label::Start => {
                            let a = frame.a.put(Noisy::new("a"));
                            frame.later.begin(later(&*a));
                            *label = Label::Later;
                        }
                        Label::Later => {
                            let Done(_) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            let k = frame.k.get();
                            let _b = Noisy::new("b");
                            match k {
                                0 => {
                                    frame.bad.begin(Bad(Noisy::new("bad")));
                                    frame._b.save(_b);
                                    *label = Label::Bad;
                                }
                                1 => {
                                    let iterator_scope = frame.iterator.scope();
                                    frame
                                        .iterator
                                        .iterate(
                                            (0..2)
                                                .map({
                                                    let n = Noisy::new("it");
                                                    move |i| {
                                                        n.touch();
                                                        if i == 1 { boom() } else { i }
                                                    }
                                                }),
                                        );
                                    frame._b.save(_b);
                                    iterator_scope.keep();
                                    *label = Label::For;
                                }
                                2 => {
                                    frame.later_2.begin(later(Some(Noisy::new("s"))));
                                    frame._b.save(_b);
                                    *label = Label::Later2;
                                }
                                _ => {
                                    let temporary_2_scope = frame.temporary_2.scope();
                                    let temporary_3_scope = frame.temporary_3.scope();
                                    let operand = Noisy::new("t1");
                                    let operand_2 = (*frame
                                        .temporary_3
                                        .put(
                                            frame
                                                .temporary_2
                                                .hold(Noisy::new("tmp"))
                                                .last_use(
                                                    (),
                                                    |mut receiver| {
                                                        /// Never runs: the type below tells whether `name` consumes its receiver.
                                                        never();
                                                        |(), ()| {
                                                            _ = &*receiver;
                                                            (*receiver).name()
                                                        }
                                                    },
                                                )
                                                .call((), ()),
                                        ))
                                        .len();
                                    frame.later_4.begin(later(Noisy::new("t2")));
                                    frame._b.save(_b);
                                    temporary_2_scope.keep();
                                    temporary_3_scope.keep();
                                    frame.operand.save(operand);
                                    frame.operand_2.save(operand_2);
                                    *label = Label::Later4;
                                }
                            }
                        }
                        Label::Bad => {
                            let Done(output) = frame.bad.resume(continuation) else {
                                return Suspended;
                            };
                            unit(output);
                            return Done(());
                        }
                        Label::For => {
                            {
                                let iterator_scope = frame.iterator.scope();
                                if let Some(x) = frame.iterator.next() {
                                    let _x = Noisy::new("x");
                                    frame.pause.begin(pause());
                                    iterator_scope.keep();
                                    frame.x.save(x);
                                    frame._x.save(_x);
                                    *label = Label::Pause;
                                    continue;
                                }
                            }
                            return Done(());
                        }
                        Label::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            let x_scope = frame.x.scope();
                            {
                                let _x_scope = frame._x.scope();
                            }
                            *label = Label::For;
                        }
                        Label::Later2 => {
                            let Done(output) = frame.later_2.resume(continuation) else {
                                return Suspended;
                            };
                            frame.temporary.save(output);
                            let mut answered = 0;
                            frame.verdict.save(false);
                            frame.answered.save(answered);
                            *label = Label::Loop;
                        }
                        Label::Loop => {
                            let _p_scope = frame._p.scope();
                            let a_scope = frame.a.scope();
                            let _b_scope = frame._b.scope();
                            {
                                let temporary_scope = frame.temporary.scope();
                                let mut answered = frame.answered.take();
                                'done: {
                                    let mut asked = 0;
                                    'guard: {
                                        match ('bind: {
                                            match *frame.temporary.in_place() {
                                                Some(
                                                    n,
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
                                                                    if let Some(n) = whole {
                                                                        forget(n);
                                                                    }
                                                                }
                                                            });
                                                        break 'bind This((frame.temporary.moved(0, bound(&n)),));
                                                    } => never(),
                                                _ if { break 'bind Next(()) } => never(),
                                                _ => never(),
                                            }
                                        }) {
                                            This((n,)) => drop(n),
                                            Next(()) => {}
                                        }
                                        break 'done;
                                    };
                                    frame.later_3.begin(later(true));
                                    _p_scope.keep();
                                    a_scope.keep();
                                    _b_scope.keep();
                                    temporary_scope.keep();
                                    frame.answered.save(answered);
                                    *label = Label::Later3;
                                    continue 'resume;
                                };
                                frame.temporary.clear();
                            }
                            return Done(());
                        }
                        Label::Later3 => {
                            let Done(output) = frame.later_3.resume(continuation) else {
                                return Suspended;
                            };
                            'next: {
                                frame.verdict.save(output && boom());
                                break 'next;
                            };
                            *label = Label::Loop;
                        }
                        Label::Later4 => {
                            let Done(output) = frame.later_4.resume(continuation) else {
                                return Suspended;
                            };
                            {
                                let operand = frame.operand.take();
                                let operand_2 = frame.operand_2.take();
                                let _t = (operand, operand_2, output, boom::<u8>());
                                _ = (frame.temporary_3.scope(), frame.temporary_2.scope());
                            }
                            return Done(());
                        }
                    }
                }
            },
            |label, frame, table| {
                table
                    .function(
                        "run",
                        ::core::file!(),
                        label as usize,
                        &[
                            ("Start", 21),
                            ("Later", 23),
                            ("Bad", 26),
                            ("For", 28),
                            ("Pause", 36),
                            ("Later2", 39),
                            ("Loop", 39),
                            ("Later3", 40),
                            ("Later4", 47),
                        ],
                    );
                table.variable("k", frame.k.show(), &[Live(0..=1)]);
                table.variable("_p", frame._p.show(), &[Destructor(0..=8)]);
                table.variable("a", frame.a.show(), &[Borrowed(1..=8)]);
                table.variable("_b", frame._b.show(), &[Destructor(2..=8)]);
                table.variable("iterator", frame.iterator.show(), &[Live(3..=4)]);
                table.variable("x", frame.x.show(), &[Destructor(4..=4)]);
                table.variable("_x", frame._x.show(), &[Destructor(4..=4)]);
                table.variable("temporary", frame.temporary.show(), &[Live(6..=7)]);
                table.variable("answered", frame.answered.show(), &[Live(6..=7)]);
                table.variable("verdict", frame.verdict.show(), &[Live(6..=6)]);
                table
                    .variable(
                        "temporary_2",
                        frame.temporary_2.show(),
                        &[Borrowed(8..=8)],
                    );
                table
                    .variable(
                        "temporary_3",
                        frame.temporary_3.show(),
                        &[Borrowed(8..=8)],
                    );
                table.variable("operand", frame.operand.show(), &[Live(8..=8)]);
                table.variable("operand_2", frame.operand_2.show(), &[Live(8..=8)]);
            },
        )
    }
}

fn main() {
    for k in 0..4 {
        show_panic(run(k, Noisy::new("p")));
    }
}
