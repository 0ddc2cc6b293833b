//! A macro called `join` may join strings.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! join { ($($s:expr),*) => { [$($s.to_string()),*].join("/") } }

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<String, impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Done, Edition, Ended, LiveInUse, Slot, Step, Suspended, any,
        forget, never, rest, second, Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label2 {
        Start,
        /// Line 11: `join!`, run as one opaque step
        Join,
        /// Line 12: `pause().await`
        Pause,
        /// Line 13: `join!`, run as one opaque step
        Join2,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame2<Join2, Operand2, Temporary, Operand, Pause, S, Join, A> {
        join_2: Slot<Join2>,
        /// Crosses no label, but needs a fixed place at line 13.
        operand_2: Slot<Operand2>,
        /// Crosses no label, but needs a fixed place at line 1.
        temporary: Slot<Temporary>,
        /// Crosses `Join2` in place: read at line 13.
        operand: Slot<Operand>,
        pause: Slot<Pause>,
        /// Crosses `Pause`: read at line 13.
        s: Slot<S>,
        join: Slot<Join>,
        /// Crosses 3 labels from `Join` to `Join2` in place: borrowed at line 11.
        a: Slot<A>,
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
                return any::<String>();
            }
            let a = Noisy::new("a");
            let s = join!(a.name(), Noisy::new("t").name());
            pause().await;
            s + &second({}, join!(later(1). await, 2))
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame2 {
            join_2: Slot::empty(),
            operand_2: Slot::empty(),
            temporary: Slot::empty(),
            operand: Slot::empty(),
            pause: Slot::empty(),
            s: Slot::empty(),
            join: Slot::empty(),
            a: Slot::empty(),
        };
        Coroutine::new(
            Label2::Start,
            frame,
            |label, frame, continuation| -> Step<String> {
                loop {
                    match *label {
                        Label2::Start => {
                            frame.a.save(Noisy::new("a"));
                            frame
                                .join
                                .begin({
                                    let a = frame.a.detach();
                                    async move {
                                        join!(
                                            a.last_use((), | mut receiver | { #[doc =
                                            " Never runs: the type below tells whether `name` consumes its receiver."]
                                            never(); | (), () | { _ = & * receiver; (* receiver).name()
                                            } }).call((), ()), Noisy::new("t").name()
                                        )
                                    }
                                });
                            *label = Label2::Join;
                        }
                        Label2::Join => {
                            let Done(s) = frame.join.resume(continuation) else {
                                return Suspended;
                            };
                            frame.pause.begin(pause());
                            frame.s.save(s);
                            *label = Label2::Pause;
                        }
                        Label2::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            let s = frame.s.take();
                            let operand_scope = frame.operand.scope();
                            frame.operand.save(s);
                            frame
                                .join_2
                                .enter(|exit| async move {
                                    if false {
                                        return any::<String>();
                                    }
                                    forget('ended: {
                                        match join!(later(1). await, 2) {
                                            given => {
                                                if false {
                                                    break 'ended ();
                                                }
                                                exit.with(Ended::Value(given)).await;
                                                break 'ended <_ as ::core::default::Default>::default();
                                            }
                                        }
                                    });
                                    rest().await
                                });
                            operand_scope.keep();
                            *label = Label2::Join2;
                        }
                        Label2::Join2 => {
                            let ended = match frame.join_2.resume(continuation) {
                                Suspended => return Suspended,
                                Done(Ended::Return(returned)) => return Done(returned),
                                Done(returned) => returned,
                            };
                            let value: String = {
                                let operand_scope = frame.operand.scope();
                                let temporary_scope = frame.temporary.scope();
                                let join_2_scope = frame.join_2.scope();
                                frame
                                    .operand_2
                                    .save(
                                        frame
                                            .temporary
                                            .lend(
                                                match { ended } {
                                                    Ended::Value(value_2) => value_2,
                                                    _ => never(),
                                                },
                                            ),
                                    );
                                frame.operand.take() + *frame.operand_2.in_place()
                            };
                            return Done(value);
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
                        &[("Start", 9), ("Join", 11), ("Pause", 12), ("Join2", 13)],
                    );
                table.variable("a", frame.a.show(), &[Borrowed(1..=3)]);
                table.variable("s", frame.s.show(), &[LiveInUse(2..=2)]);
                table.variable("operand", frame.operand.show(), &[LiveInUse(3..=3)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
