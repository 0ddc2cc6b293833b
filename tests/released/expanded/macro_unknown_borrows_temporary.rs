//! An unknown macro gives a borrow of a temporary, which `let` extends.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! args { ($($e:expr),*) => { &[$(&$e as &dyn std::fmt::Debug),*] } }

async fn query(a: &[&dyn std::fmt::Debug]) {
    pause().await;
    println!("{a:?}")
}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<(), impl Sized> {
    use ::unawait::machine::{
        Coroutine, Destructor, Done, Ended, LiveInUse, Slot, Step, Suspended, any,
        forget, never, rest, second, unchanged, Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label2 {
        Start,
        /// Line 16: `args!`, run as one opaque step
        Args,
        /// Line 16: `query(args![id, name]).await`
        Query,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame2<Query, Args, Name, Id> {
        query: Slot<Query>,
        /// Crosses `Query` in place: kept for its destructor.
        args: Slot<Args>,
        /// Crosses `Args` and `Query` in place: read at line 15.
        name: Slot<Name>,
        /// Crosses `Args` and `Query` in place: read at line 15.
        id: Slot<Id>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<()>();
            }
            let (id, name) = (1, Noisy::new("n"));
            query(
                    second(
                        {
                            unchanged(&id);
                            unchanged(&name);
                        },
                        args![id, name],
                    ),
                )
                .await;
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame2 {
            query: Slot::empty(),
            args: Slot::empty(),
            name: Slot::empty(),
            id: Slot::empty(),
        };
        Coroutine::new(
            Label2::Start,
            frame,
            |label, frame, continuation| -> Step<()> {
                loop {
                    match *label {
                        Label2::Start => {
                            let (id, name) = (1, Noisy::new("n"));
                            frame.id.save(id);
                            frame.name.save(name);
                            frame
                                .args
                                .enter(|exit| async move {
                                    if false {
                                        return any::<()>();
                                    }
                                    match *frame.id.in_place() {
                                        id if {
                                            match *frame.name.in_place() {
                                                name if {
                                                    forget('ended: {
                                                        match args![id, name] {
                                                            given => {
                                                                if false {
                                                                    break 'ended ();
                                                                }
                                                                if false {
                                                                    never();
                                                                    exit.with(Ended::Value(given));
                                                                }
                                                                exit.with_borrowed(given).await;
                                                                break 'ended <_ as ::core::default::Default>::default();
                                                            }
                                                        }
                                                    });
                                                    rest().await
                                                } => never(),
                                                _ => never(),
                                            }
                                        } => never(),
                                        _ => never(),
                                    }
                                });
                            *label = Label2::Args;
                        }
                        Label2::Args => {
                            let ended = match frame.args.resume(continuation) {
                                Suspended => return Suspended,
                                Done(Ended::Return(returned)) => return Done(returned),
                                Done(returned) => returned,
                            };
                            frame
                                .query
                                .begin(
                                    query(
                                        match { ended } {
                                            Ended::Value(value) => value,
                                            _ => never(),
                                        },
                                    ),
                                );
                            *label = Label2::Query;
                        }
                        Label2::Query => {
                            let Done(_) = frame.query.resume(continuation) else {
                                return Suspended;
                            };
                            frame.args.clear();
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
                        &[("Start", 14), ("Args", 16), ("Query", 16)],
                    );
                table
                    .variable(
                        "id",
                        frame.id.show(),
                        &[LiveInUse(1..=1), Destructor(2..=2)],
                    );
                table
                    .variable(
                        "name",
                        frame.name.show(),
                        &[LiveInUse(1..=1), Destructor(2..=2)],
                    );
                table.variable("args", frame.args.show(), &[Destructor(2..=2)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
