//! A value is moved out of a box, and a field out of a boxed pair.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<(), impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Destructor, Done, Live, LiveInUse, Parts, Slot, Step,
        Suspended, any, forget_part, never, Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 10: `pause().await`
        Pause,
        /// Line 13: `pause().await`
        Pause2,
        /// Line 16: `pause().await`
        Pause3,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Pause3, Pause2, L, Inner, Pause, P, B> {
        pause_3: Slot<Pause3>,
        pause_2: Slot<Pause2>,
        /// Crosses `Pause2` and `Pause3`: read at line 17.
        l: Slot<L>,
        /// Crosses `Pause2`: read at line 15.
        inner: Slot<Inner>,
        pause: Slot<Pause>,
        /// Crosses 3 labels from `Pause` to `Pause3` in place: borrowed at line 14.
        p: Slot<P, Parts<P>>,
        /// Crosses 3 labels from `Pause` to `Pause3` in place: read at line 11.
        b: Slot<B, Parts<B>>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<()>();
            }
            let b = Box::new(Noisy::new("b"));
            let mut p = Box::new((Noisy::new("l"), Noisy::new("r")));
            pause().await;
            let inner = *b;
            let l = p.0;
            pause().await;
            p.1.rename("rr");
            drop(inner);
            pause().await;
            l.touch();
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            pause_3: Slot::empty(),
            pause_2: Slot::empty(),
            l: Slot::empty(),
            inner: Slot::empty(),
            pause: Slot::empty(),
            p: Slot::empty(),
            b: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<()> {
                loop {
                    match *label {
                        Label::Start => {
                            frame.b.save(Box::new(Noisy::new("b")));
                            frame.p.save(Box::new((Noisy::new("l"), Noisy::new("r"))));
                            frame.pause.begin(pause());
                            *label = Label::Pause;
                        }
                        Label::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            let inner = frame
                                .b
                                .replaying(|whole, moved| {
                                    if moved.has(0) {
                                        forget_part(&raw const (*whole))((*whole));
                                    }
                                })
                                .take_part(0, |whole| &raw const (*(*whole)));
                            let l = frame
                                .p
                                .replaying(|whole, moved| {
                                    if moved.has(0) {
                                        forget_part(&raw const whole.0)(whole.0);
                                    }
                                })
                                .take_part(0, |whole| &raw const (*whole).0);
                            frame.pause_2.begin(pause());
                            frame.inner.save(inner);
                            frame.l.save(l);
                            *label = Label::Pause2;
                        }
                        Label::Pause2 => {
                            let Done(_) = frame.pause_2.resume(continuation) else {
                                return Suspended;
                            };
                            let inner = frame.inner.take();
                            let l_scope = frame.l.scope();
                            frame
                                .p
                                .replaying(|whole, moved| {
                                    if moved.has(0) {
                                        forget_part(&raw const whole.0)(whole.0);
                                    }
                                    if moved.has(1) {
                                        forget_part(&raw const whole.1)(whole.1);
                                    }
                                })
                                .last_use_of_part(
                                    1,
                                    |receiver| &raw const (*receiver).1,
                                    (),
                                    |mut receiver| {
                                        /// Never runs: the type below tells whether `rename` consumes its receiver.
                                        never();
                                        |(), (arg_0,)| {
                                            _ = &*receiver;
                                            (*receiver).rename(arg_0)
                                        }
                                    },
                                )
                                .call((), ("rr",));
                            drop(inner);
                            frame.pause_3.begin(pause());
                            l_scope.keep();
                            *label = Label::Pause3;
                        }
                        Label::Pause3 => {
                            let Done(_) = frame.pause_3.resume(continuation) else {
                                return Suspended;
                            };
                            let l = frame.l.take();
                            l.touch();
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
                        &[("Start", 7), ("Pause", 10), ("Pause2", 13), ("Pause3", 16)],
                    );
                table.variable("b", frame.b.show(), &[Live(1..=1), Destructor(2..=3)]);
                table
                    .variable(
                        "p",
                        frame.p.show(),
                        &[Live(1..=1), LiveInUse(2..=2), Borrowed(3..=3)],
                    );
                table.variable("inner", frame.inner.show(), &[Live(2..=2)]);
                table.variable("l", frame.l.show(), &[Live(2..=3)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
