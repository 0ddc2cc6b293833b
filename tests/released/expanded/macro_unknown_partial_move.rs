//! An unknown macro moves a field.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! eat {
    ($v:expr) => {
        drop($v)
    };
}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<(), impl Sized> {
    use ::unawait::machine::{
        Coroutine, Destructor, Done, Ended, Live, LiveInUse, Parts, Slot, Step,
        Suspended, any, forget, rest, unchanged, Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label2 {
        Start,
        /// Line 16: `pause().await`
        Pause,
        /// Line 17: `eat!`, run as one opaque step
        Eat,
        /// Line 19: `pause().await`
        Pause2,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame2<Pause2, Eat, Pause, B, A> {
        pause_2: Slot<Pause2>,
        /// Crosses `Pause2` in place: kept for its destructor.
        eat: Slot<Eat>,
        pause: Slot<Pause>,
        /// Crosses 3 labels from `Pause` to `Pause2`: kept for its destructor.
        _b: Slot<B>,
        /// Crosses 3 labels from `Pause` to `Pause2` in place: read at line 14.
        a: Slot<A, Parts<A>>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<()>();
            }
            let a = (Noisy::new("a0"), Noisy::new("a1"));
            let _b = Noisy::new("b");
            pause().await;
            unchanged(&a);
            eat!(a.0);
            println!("after");
            pause().await;
            println!("end");
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame2 {
            pause_2: Slot::empty(),
            eat: Slot::empty(),
            pause: Slot::empty(),
            _b: Slot::empty(),
            a: Slot::empty(),
        };
        Coroutine::new(
            Label2::Start,
            frame,
            |label, frame, continuation| -> Step<()> {
                loop {
                    match *label {
                        Label2::Start => {
                            frame.a.save((Noisy::new("a0"), Noisy::new("a1")));
                            let _b = Noisy::new("b");
                            frame.pause.begin(pause());
                            frame._b.save(_b);
                            *label = Label2::Pause;
                        }
                        Label2::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            frame
                                .eat
                                .enter(|exit| async move {
                                    if false {
                                        return any::<()>();
                                    }
                                    let mut a = frame.a.take();
                                    let _b_scope = frame._b.scope();
                                    forget('ended: {
                                        eat!(a.0);
                                        if false {
                                            break 'ended ();
                                        }
                                        _b_scope.keep();
                                        exit.with(Ended::Value(())).await;
                                        break 'ended <_ as ::core::default::Default>::default();
                                    });
                                    rest().await
                                });
                            frame.eat.bequeath(&frame.a);
                            *label = Label2::Eat;
                        }
                        Label2::Eat => {
                            let _ = match frame.eat.resume(continuation) {
                                Suspended => return Suspended,
                                Done(Ended::Return(returned)) => return Done(returned),
                                Done(returned) => returned,
                            };
                            println!("after");
                            frame.pause_2.begin(pause());
                            *label = Label2::Pause2;
                        }
                        Label2::Pause2 => {
                            let Done(_) = frame.pause_2.resume(continuation) else {
                                return Suspended;
                            };
                            println!("end");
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
                        &[("Start", 13), ("Pause", 16), ("Eat", 17), ("Pause2", 19)],
                    );
                table
                    .variable(
                        "a",
                        frame.a.show(),
                        &[Live(1..=1), LiveInUse(2..=2), Destructor(3..=3)],
                    );
                table.variable("_b", frame._b.show(), &[Destructor(1..=3)]);
                table.variable("eat", frame.eat.show(), &[Destructor(3..=3)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
