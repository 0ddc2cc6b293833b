//! A panic drops all live locals while unwinding, not later when the future is dropped.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

#[allow(refining_impl_trait)]
fn subject(_parameter: Noisy, stage: u32) -> ::unawait::Coroutine<u32, impl Sized> {
    use ::unawait::machine::{
        Coroutine, Destructor, Done, Live, Slot, Step, Suspended, any, Await as _,
        Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 12: `pause().await`
        Pause,
        /// Line 18: `pause().await`
        Pause2,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Pause2, Second, Moved, Pause, First, Parameter> {
        pause_2: Slot<Pause2>,
        /// Crosses `Pause2`: kept for its destructor.
        _second: Slot<Second>,
        /// Crosses `Pause2`: read at line 19.
        moved: Slot<Moved>,
        pause: Slot<Pause>,
        /// Crosses `Pause` and `Pause2`: kept for its destructor.
        _first: Slot<First>,
        /// Crosses `Pause` and `Pause2`: read at line 21.
        stage: Slot<u32>,
        /// Crosses `Pause` and `Pause2`: kept for its destructor.
        _parameter: Slot<Parameter>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            #[allow(
                clippy::used_underscore_binding,
                clippy::no_effect_underscore_binding
            )]
            let _parameter = _parameter;
            if false {
                return any::<u32>();
            }
            let _first = Noisy::new("first");
            if stage == 0 {
                panic!("before any await");
            }
            pause().await;
            let moved = Noisy::new("moved");
            let _second = Noisy::new("second");
            if stage == 1 {
                panic!("at stage {stage}");
            }
            pause().await;
            drop(moved);
            let _third = Noisy::new("third");
            [10, 20, 30][5 - stage as usize]
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    unsafe {
        let frame = Frame {
            pause_2: Slot::empty(),
            _second: Slot::empty(),
            moved: Slot::empty(),
            pause: Slot::empty(),
            _first: Slot::empty(),
            stage: Slot::new(stage),
            _parameter: Slot::new(_parameter),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<u32> {
                loop {
                    match *label {
                        Label::Start => {
                            let stage = frame.stage.get();
                            let _first = Noisy::new("first");
                            if stage == 0 {
                                panic!("before any await");
                            }
                            frame.pause.begin(pause());
                            frame._first.save(_first);
                            *label = Label::Pause;
                        }
                        Label::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            let stage = frame.stage.get();
                            let moved = Noisy::new("moved");
                            let _second = Noisy::new("second");
                            if stage == 1 {
                                panic!("at stage {stage}");
                            }
                            frame.pause_2.begin(pause());
                            frame.moved.save(moved);
                            frame._second.save(_second);
                            *label = Label::Pause2;
                        }
                        Label::Pause2 => {
                            let Done(_) = frame.pause_2.resume(continuation) else {
                                return Suspended;
                            };
                            let stage = frame.stage.get();
                            let moved = frame.moved.take();
                            let _second_scope = frame._second.scope();
                            drop(moved);
                            let _third = Noisy::new("third");
                            return Done([10, 20, 30][5 - stage as usize]);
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
                        &[("Start", 7), ("Pause", 12), ("Pause2", 18)],
                    );
                table
                    .variable(
                        "_parameter",
                        frame._parameter.show(),
                        &[Destructor(0..=2)],
                    );
                table.variable("stage", frame.stage.show(), &[Live(0..=2)]);
                table.variable("_first", frame._first.show(), &[Destructor(1..=2)]);
                table.variable("moved", frame.moved.show(), &[Live(2..=2)]);
                table.variable("_second", frame._second.show(), &[Destructor(2..=2)]);
            },
        )
    }
}

fn main() {
    for stage in 0..4 {
        show_panic(subject(Noisy::new("parameter"), stage));
    }
}
