//! An await that a macro places in an async block suspends that block, not the caller.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! deferred {
    ($e:expr) => {
        async { $e }
    };
}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<u32, impl Sized> {
    use ::unawait::machine::{
        Coroutine, Done, Ended, Live, Slot, Step, Suspended, any, forget, never, rest,
        second, Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label2 {
        Start,
        /// Line 14: `deferred!`, run as one opaque step
        Deferred,
        /// Line 16: `pause().await`
        Pause,
        /// Line 17: `job.await`
        Job,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame2<Job2, Pause, Job, Deferred> {
        job_2: Slot<Job2>,
        pause: Slot<Pause>,
        /// Crosses `Pause`: read at line 17.
        job: Slot<Job>,
        deferred: Slot<Deferred>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<u32>();
            }
            let job = second({}, deferred!(later(mark("deferred", 1)). await));
            println!("job made");
            pause().await;
            job.await + 1
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame2 {
            job_2: Slot::empty(),
            pause: Slot::empty(),
            job: Slot::empty(),
            deferred: Slot::empty(),
        };
        Coroutine::new(
            Label2::Start,
            frame,
            |label, frame, continuation| -> Step<u32> {
                loop {
                    match *label {
                        Label2::Start => {
                            frame
                                .deferred
                                .enter(|exit| async move {
                                    if false {
                                        return any::<u32>();
                                    }
                                    forget('ended: {
                                        match deferred!(later(mark("deferred", 1)). await) {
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
                            *label = Label2::Deferred;
                        }
                        Label2::Deferred => {
                            let ended = match frame.deferred.resume(continuation) {
                                Suspended => return Suspended,
                                Done(Ended::Return(returned)) => return Done(returned),
                                Done(returned) => returned,
                            };
                            let job = match { ended } {
                                Ended::Value(value) => value,
                                _ => never(),
                            };
                            frame.deferred.clear();
                            println!("job made");
                            frame.pause.begin(pause());
                            frame.job.save(job);
                            *label = Label2::Pause;
                        }
                        Label2::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            let job = frame.job.take();
                            frame.job_2.begin(job);
                            *label = Label2::Job;
                        }
                        Label2::Job => {
                            let Done(output) = frame.job_2.resume(continuation) else {
                                return Suspended;
                            };
                            return Done(output + 1);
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
                        &[("Start", 13), ("Deferred", 14), ("Pause", 16), ("Job", 17)],
                    );
                table.variable("job", frame.job.show(), &[Live(2..=2)]);
            },
        )
    }
}

fn main() {
    show(subject());
}
