//! A field of a packed struct can be moved out and assigned again.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

#[repr(C, packed)]
struct Packed {
    _tag: u8,
    value: Noisy,
}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<(), impl Sized> {
    use ::unawait::machine::{
        Coroutine, Destructor, Done, Live, LiveInUse, Parts, Slot, Step, Suspended, any,
        forget_part, Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 19: `pause().await`
        Pause,
        /// Line 21: `pause().await`
        Pause2,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Pause2, Pause, Value, Packed> {
        pause_2: Slot<Pause2>,
        pause: Slot<Pause>,
        /// Crosses `Pause`: read at line 20.
        value: Slot<Value>,
        /// Crosses `Pause` and `Pause2` in place: read at line 18.
        packed: Slot<Packed, Parts<Packed>>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<()>();
            }
            let mut packed = Packed {
                _tag: 1,
                value: Noisy::new("packed"),
            };
            let value = packed.value;
            pause().await;
            packed.value = value;
            pause().await;
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            pause_2: Slot::empty(),
            pause: Slot::empty(),
            value: Slot::empty(),
            packed: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<()> {
                loop {
                    match *label {
                        Label::Start => {
                            frame
                                .packed
                                .save(Packed {
                                    _tag: 1,
                                    value: Noisy::new("packed"),
                                });
                            let value = frame
                                .packed
                                .replaying(|whole, moved| {
                                    if moved.has(0) {
                                        forget_part(&raw const whole.value)(whole.value);
                                    }
                                })
                                .take_part(0, |whole| &raw const (*whole).value);
                            frame.pause.begin(pause());
                            frame.value.save(value);
                            *label = Label::Pause;
                        }
                        Label::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            let value = frame.value.take();
                            frame
                                .packed
                                .refill(
                                    &[0],
                                    |whole| &raw mut (*whole).value,
                                    value,
                                    |whole, moved| {
                                        if moved.has(0) {
                                            forget_part(&raw const whole)(whole);
                                        }
                                    },
                                );
                            frame.pause_2.begin(pause());
                            *label = Label::Pause2;
                        }
                        Label::Pause2 => {
                            let Done(_) = frame.pause_2.resume(continuation) else {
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
                        &[("Start", 13), ("Pause", 19), ("Pause2", 21)],
                    );
                table
                    .variable(
                        "packed",
                        frame.packed.show(),
                        &[LiveInUse(1..=1), Destructor(2..=2)],
                    );
                table.variable("value", frame.value.show(), &[Live(1..=1)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
