//! A last use that borrows leaves the value alive; one that consumes does not.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

struct Request(Noisy);

impl Request {
    #[allow(refining_impl_trait)]
    fn peek(&self) -> ::unawait::Coroutine<usize, impl Sized> {
        use ::unawait::machine::{
            Borrowed, Coroutine, Done, Live, Slot, Step, Suspended, any, Await as _,
            Show as _,
        };
        /// Where `peek` goes on when it is resumed.
        enum Label {
            Start,
            /// Line 11: `later(self.0.name().len()).await`
            Later,
        }
        /// What `peek` keeps while it is suspended.
        struct Frame<Later, Temporary, This> {
            later: Slot<Later>,
            /// Crosses `Later` in place: borrowed at line 11.
            temporary: Slot<Temporary>,
            /// An argument, kept until `Start`.
            this: Slot<This>,
        }
        if false {
            /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
            #[allow(unused_doc_comments)]
            return Coroutine::checked(async move {
                let _ = &self;
                if false {
                    return any::<usize>();
                }
                later(self.0.name().len()).await
            });
        }
        #[allow(warnings, unused, clippy::all, clippy::pedantic)]
        #[allow(dangerous_implicit_autorefs)]
        unsafe {
            let frame = Frame {
                later: Slot::empty(),
                temporary: Slot::empty(),
                this: Slot::new(self),
            };
            Coroutine::new(
                Label::Start,
                frame,
                |label, frame, continuation| -> Step<usize> {
                    loop {
                        match *label {
                            Label::Start => {
                                let this = frame.this.get();
                                frame
                                    .later
                                    .begin(later((*frame.temporary.put(this.0.name())).len()));
                                *label = Label::Later;
                            }
                            Label::Later => {
                                let Done(output) = frame.later.resume(continuation) else {
                                    return Suspended;
                                };
                                return Done(output);
                            }
                        }
                    }
                },
                |label, frame, table| {
                    table
                        .function(
                            "peek",
                            ::core::file!(),
                            label as usize,
                            &[("Start", 10), ("Later", 11)],
                        );
                    table.variable("self", frame.this.show(), &[Live(0..=0)]);
                    table.variable("temporary", frame.temporary.show(), &[Borrowed(1..=1)]);
                },
            )
        }
    }

    #[allow(refining_impl_trait)]
    fn send(self) -> ::unawait::Coroutine<usize, impl Sized> {
        use ::unawait::machine::{
            Borrowed, Coroutine, Done, Live, Parts, Slot, Step, Suspended, any, forget,
            never, Await as _, Show as _, Unboxed as _,
        };
        /// Where `send` goes on when it is resumed.
        enum Label {
            Start,
            /// Line 16: `later(self.0.name().len()).await`
            Later,
        }
        /// What `send` keeps while it is suspended.
        struct Frame<Later, Temporary, This> {
            later: Slot<Later>,
            /// Crosses `Later` in place: borrowed at line 16.
            temporary: Slot<Temporary>,
            /// Crosses `Later` in place: borrowed at line 16.
            this: Slot<This, Parts<This>>,
        }
        if false {
            /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
            #[allow(unused_doc_comments)]
            return Coroutine::checked(async move {
                let _ = &self;
                if false {
                    return any::<usize>();
                }
                later(self.0.name().len()).await
            });
        }
        #[allow(warnings, unused, clippy::all, clippy::pedantic)]
        #[allow(dangerous_implicit_autorefs)]
        unsafe {
            let frame = Frame {
                later: Slot::empty(),
                temporary: Slot::empty(),
                this: Slot::new(self),
            };
            Coroutine::new(
                Label::Start,
                frame,
                |label, frame, continuation| -> Step<usize> {
                    loop {
                        match *label {
                            Label::Start => {
                                frame
                                    .later
                                    .begin(
                                        later(
                                            (*frame
                                                .temporary
                                                .put(
                                                    frame
                                                        .this
                                                        .replaying(|whole, moved| {
                                                            if moved.has(0) {
                                                                forget(move || _ = (&whole.0,));
                                                            }
                                                        })
                                                        .last_use_of_field(
                                                            0,
                                                            frame.this.boxed(),
                                                            |receiver| &raw const (*receiver).0,
                                                            |mut receiver| {
                                                                /// Never runs: the type below tells whether `name` consumes its receiver.
                                                                never();
                                                                |(), ()| {
                                                                    _ = &*receiver;
                                                                    (*receiver).0.name()
                                                                }
                                                            },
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
                                                .len(),
                                        ),
                                    );
                                *label = Label::Later;
                            }
                            Label::Later => {
                                let Done(output) = frame.later.resume(continuation) else {
                                    return Suspended;
                                };
                                return Done(output);
                            }
                        }
                    }
                },
                |label, frame, table| {
                    table
                        .function(
                            "send",
                            ::core::file!(),
                            label as usize,
                            &[("Start", 15), ("Later", 16)],
                        );
                    table
                        .variable(
                            "self",
                            frame.this.show(),
                            &[Live(0..=0), Borrowed(1..=1)],
                        );
                    table.variable("temporary", frame.temporary.show(), &[Borrowed(1..=1)]);
                },
            )
        }
    }
}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<usize, impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Done, Live, LiveInUse, Slot, Step, Suspended, any, never,
        Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 26: `pause().await`
        Pause,
        /// Line 29: `peeked.peek().await`
        Peek,
        /// Line 29: `request.send().await`
        Send,
        /// Line 30: `pause().await`
        Pause2,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<
        Pause2,
        Total,
        Send,
        Output,
        Peek,
        Pause,
        Consumed,
        Touched,
        Request,
        Peeked,
    > {
        pause_2: Slot<Pause2>,
        /// Crosses `Pause2`: read at line 31.
        total: Slot<Total>,
        send: Slot<Send>,
        /// Crosses `Send`: read at line 29.
        output: Slot<Output>,
        peek: Slot<Peek>,
        pause: Slot<Pause>,
        /// Crosses 4 labels from `Pause` to `Pause2` in place: borrowed at line 28.
        consumed: Slot<Consumed>,
        /// Crosses 4 labels from `Pause` to `Pause2` in place: borrowed at line 27.
        touched: Slot<Touched>,
        /// Crosses 4 labels from `Pause` to `Pause2` in place: borrowed at line 29.
        request: Slot<Request>,
        /// Crosses 4 labels from `Pause` to `Pause2` in place: borrowed at line 29.
        peeked: Slot<Peeked>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<usize>();
            }
            let peeked = Request(Noisy::new("peeked"));
            let request = Request(Noisy::new("sent"));
            let touched = Noisy::new("touched");
            let consumed = Noisy::new("consumed");
            pause().await;
            touched.touch();
            consumed.into_name();
            let total = peeked.peek().await + request.send().await;
            pause().await;
            mark("result", total)
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            pause_2: Slot::empty(),
            total: Slot::empty(),
            send: Slot::empty(),
            output: Slot::empty(),
            peek: Slot::empty(),
            pause: Slot::empty(),
            consumed: Slot::empty(),
            touched: Slot::empty(),
            request: Slot::empty(),
            peeked: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<usize> {
                loop {
                    match *label {
                        Label::Start => {
                            frame.peeked.save(Request(Noisy::new("peeked")));
                            frame.request.save(Request(Noisy::new("sent")));
                            frame.touched.save(Noisy::new("touched"));
                            frame.consumed.save(Noisy::new("consumed"));
                            frame.pause.begin(pause());
                            *label = Label::Pause;
                        }
                        Label::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            frame
                                .touched
                                .last_use(
                                    (),
                                    |mut receiver| {
                                        /// Never runs: the type below tells whether `touch` consumes its receiver.
                                        never();
                                        |(), ()| {
                                            _ = &*receiver;
                                            (*receiver).touch()
                                        }
                                    },
                                )
                                .call((), ());
                            frame
                                .consumed
                                .last_use(
                                    (),
                                    |mut receiver| {
                                        /// Never runs: the type below tells whether `into_name` consumes its receiver.
                                        never();
                                        |(), ()| {
                                            _ = &*receiver;
                                            (*receiver).into_name()
                                        }
                                    },
                                )
                                .call((), ());
                            frame
                                .peek
                                .begin(
                                    frame
                                        .peeked
                                        .last_use(
                                            (),
                                            |mut receiver| {
                                                /// Never runs: the type below tells whether `peek` consumes its receiver.
                                                never();
                                                |(), ()| {
                                                    _ = &*receiver;
                                                    (*receiver).peek()
                                                }
                                            },
                                        )
                                        .call((), ()),
                                );
                            *label = Label::Peek;
                        }
                        Label::Peek => {
                            let Done(output) = frame.peek.resume(continuation) else {
                                return Suspended;
                            };
                            frame
                                .send
                                .begin(
                                    frame
                                        .request
                                        .last_use(
                                            (),
                                            |mut receiver| {
                                                /// Never runs: the type below tells whether `send` consumes its receiver.
                                                never();
                                                |(), ()| {
                                                    _ = &*receiver;
                                                    (*receiver).send()
                                                }
                                            },
                                        )
                                        .call((), ()),
                                );
                            frame.output.save(output);
                            *label = Label::Send;
                        }
                        Label::Send => {
                            let Done(output_2) = frame.send.resume(continuation) else {
                                return Suspended;
                            };
                            let output = frame.output.take();
                            let total = output + output_2;
                            frame.pause_2.begin(pause());
                            frame.total.save(total);
                            *label = Label::Pause2;
                        }
                        Label::Pause2 => {
                            let Done(_) = frame.pause_2.resume(continuation) else {
                                return Suspended;
                            };
                            let total = frame.total.take();
                            return Done(mark("result", total));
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
                            ("Start", 21),
                            ("Pause", 26),
                            ("Peek", 29),
                            ("Send", 29),
                            ("Pause2", 30),
                        ],
                    );
                table
                    .variable(
                        "peeked",
                        frame.peeked.show(),
                        &[Live(1..=1), Borrowed(2..=4)],
                    );
                table
                    .variable(
                        "request",
                        frame.request.show(),
                        &[Live(1..=2), Borrowed(3..=4)],
                    );
                table
                    .variable(
                        "touched",
                        frame.touched.show(),
                        &[Live(1..=1), Borrowed(2..=4)],
                    );
                table
                    .variable(
                        "consumed",
                        frame.consumed.show(),
                        &[Live(1..=1), Borrowed(2..=4)],
                    );
                table.variable("output", frame.output.show(), &[LiveInUse(3..=3)]);
                table.variable("total", frame.total.show(), &[LiveInUse(4..=4)]);
            },
        )
    }
}

fn main() {
    show(subject());
}
