//! A borrowed constant lives for ever, not in the frame.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

const PORTS: [u32; 3] = [80, 443, 8080];

#[allow(refining_impl_trait)]
fn pick(table: &[u32]) -> ::unawait::Coroutine<&u32, impl Sized> {
    use ::unawait::machine::{
        Coroutine, Done, Live, Slot, Step, Suspended, any, Await as _, Show as _,
    };
    /// Where `pick` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 10: `pause().await`
        Pause,
    }
    /// What `pick` keeps while it is suspended.
    struct Frame<Pause, Table> {
        pause: Slot<Pause>,
        /// Crosses `Pause`: read at line 11.
        table: Slot<Table>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            let table = table;
            if false {
                return any::<&u32>();
            }
            pause().await;
            &table[1]
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    unsafe {
        let frame = Frame {
            pause: Slot::empty(),
            table: Slot::new(table),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<&u32> {
                loop {
                    match *label {
                        Label::Start => {
                            frame.pause.begin(pause());
                            *label = Label::Pause;
                        }
                        Label::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            let table = frame.table.get();
                            return Done(&table[1]);
                        }
                    }
                }
            },
            |label, frame, table_2| {
                table_2
                    .function(
                        "pick",
                        ::core::file!(),
                        label as usize,
                        &[("Start", 9), ("Pause", 10)],
                    );
                table_2.variable("table", frame.table.show(), &[Live(0..=1)]);
            },
        )
    }
}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<&'static u32, impl Sized> {
    use ::unawait::machine::{Coroutine, Done, Slot, Step, Suspended, any, Await as _};
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 16: `pick(&PORTS).await`
        Pick,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Pick> {
        pick: Slot<Pick>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<&'static u32>();
            }
            pick(&PORTS).await
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    unsafe {
        let frame = Frame { pick: Slot::empty() };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<&'static u32> {
                loop {
                    match *label {
                        Label::Start => {
                            frame.pick.begin(pick(&PORTS));
                            *label = Label::Pick;
                        }
                        Label::Pick => {
                            let Done(output) = frame.pick.resume(continuation) else {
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
                        "subject",
                        ::core::file!(),
                        label as usize,
                        &[("Start", 15), ("Pick", 16)],
                    );
            },
        )
    }
}

fn main() {
    show(subject());
}
