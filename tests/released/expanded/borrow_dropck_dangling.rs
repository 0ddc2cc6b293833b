//! A container outlives what it borrows, as std's may.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<usize, impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Done, Edition, Live, Slot, Step, Suspended, any, Await as _,
        Show as _, Unboxed as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 13: `pause().await`
        Pause,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Pause, N, Boxed, Refs> {
        pause: Slot<Pause>,
        /// Crosses `Pause` in place: borrowed at line 11.
        n: Slot<N>,
        /// Crosses `Pause`: read at line 14.
        boxed: Slot<Boxed>,
        /// Crosses `Pause` in place: borrowed at line 11.
        refs: Slot<Refs>,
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
                return any::<usize>();
            }
            let mut refs = Vec::new();
            let boxed;
            let n = Noisy::new("n");
            refs.push(&n);
            boxed = Box::new(&n);
            pause().await;
            refs.len() + boxed.name().len()
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            pause: Slot::empty(),
            n: Slot::empty(),
            boxed: Slot::empty(),
            refs: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<usize> {
                loop {
                    match *label {
                        Label::Start => {
                            let refs = frame.refs.put(Vec::new());
                            let boxed;
                            let n_scope = frame.n.scope();
                            let n = frame.n.put(Noisy::new("n"));
                            (*refs).push(&*n);
                            boxed = Box::new(&*n);
                            frame.pause.begin(pause());
                            frame.boxed.save(boxed);
                            n_scope.keep();
                            *label = Label::Pause;
                        }
                        Label::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            let refs = frame.refs.in_place();
                            let boxed = frame.boxed.take();
                            let n_scope = frame.n.scope();
                            return Done({ (*refs).len() + boxed.name().len() });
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
                        &[("Start", 7), ("Pause", 13)],
                    );
                table.variable("refs", frame.refs.show(), &[Borrowed(1..=1)]);
                table.variable("boxed", frame.boxed.show(), &[Live(1..=1)]);
                table.variable("n", frame.n.show(), &[Borrowed(1..=1)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
