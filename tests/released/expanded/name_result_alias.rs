//! `Result`, `Ok` and `Box` are the user's own.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

type Result<T> = std::result::Result<T, String>;
#[allow(non_snake_case)]
fn Ok<T>(t: T) -> Result<T> {
    println!("my ok");
    Result::Ok(t)
}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<Result<u32>, impl Sized> {
    use ::unawait::machine::{
        Break, Continue, Coroutine, Done, Live, Slot, Some, Step, Suspended, Try, any,
        Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 15: `later(Ok(1)).await`
        Later,
        /// Line 16: the head of the `for`
        For,
        /// Line 17: `later(Ok(i)).await`
        Later2,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Later2, Iterator, A, Later> {
        later_2: Slot<Later2>,
        /// Crosses `For` and `Later2` in place: read at line 16.
        iterator: Slot<Iterator>,
        /// Crosses `For` and `Later2` in place: read at line 19.
        a: Slot<A>,
        later: Slot<Later>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<Result<u32>>();
            }
            let a = later(Ok(1)).await?;
            for i in 0..a {
                later(Ok(i)).await?;
            }
            Ok(a)
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            later_2: Slot::empty(),
            iterator: Slot::empty(),
            a: Slot::empty(),
            later: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<Result<u32>> {
                loop {
                    match *label {
                        Label::Start => {
                            frame.later.begin(later(Ok(1)));
                            *label = Label::Later;
                        }
                        Label::Later => {
                            let Done(output) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            let a_scope = frame.a.scope();
                            frame
                                .a
                                .save(
                                    match Try::branch(output) {
                                        Continue(branch) => branch,
                                        Break(branch) => {
                                            return Done(::unawait::machine::residual(branch));
                                        }
                                    },
                                );
                            frame.iterator.iterate(0..frame.a.reuse());
                            a_scope.keep();
                            *label = Label::For;
                        }
                        Label::For => {
                            if let Some(i) = frame.iterator.next() {
                                frame.later_2.begin(later(Ok(i)));
                                *label = Label::Later2;
                                continue;
                            }
                            return Done(Ok(frame.a.take()));
                        }
                        Label::Later2 => {
                            let Done(output) = frame.later_2.resume(continuation) else {
                                return Suspended;
                            };
                            match Try::branch(output) {
                                Continue(branch) => branch,
                                Break(branch) => {
                                    return Done(::unawait::machine::residual(branch));
                                }
                            };
                            *label = Label::For;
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
                        &[("Start", 14), ("Later", 15), ("For", 16), ("Later2", 17)],
                    );
                table.variable("a", frame.a.show(), &[Live(2..=3)]);
                table.variable("iterator", frame.iterator.show(), &[Live(2..=3)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
