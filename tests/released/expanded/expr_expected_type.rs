//! A call before an await takes its type from the parameter.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

fn take(a: Vec<u8>, b: String, c: u16, d: Option<Box<dyn std::fmt::Debug>>, e: u32) -> String {
    format!("{a:?}{b}{c}{d:?}{e}")
}

#[derive(Debug)]
struct Cfg {
    a: Box<dyn std::fmt::Debug>,
    s: &'static [u8],
    n: u32,
}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<String, impl Sized> {
    use ::unawait::machine::{
        Coroutine, Done, Edition, Live, Slot, Step, Suspended, any, consumed, Await as _,
        Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 22: `later(1).await`
        Later,
        /// Line 24: `later("x").await`
        Later2,
        /// Line 30: `later(1).await`
        Later3,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<
        Later3,
        Operand5,
        Operand4,
        Operand3,
        V,
        Later2,
        Operand2,
        C,
        Later,
        Operand,
    > {
        later_3: Slot<Later3>,
        /// Crosses `Later3`: read at line 28.
        operand_5: Slot<Operand5>,
        /// Crosses `Later3`: read at line 27.
        operand_4: Slot<Operand4>,
        /// Crosses `Later3`: read at line 26.
        operand_3: Slot<Operand3>,
        /// Crosses `Later3`: read at line 31.
        v: Slot<V>,
        later_2: Slot<Later2>,
        /// Crosses `Later2`: read at line 24.
        operand_2: Slot<Operand2>,
        /// Crosses `Later2` and `Later3`: read at line 31.
        c: Slot<C>,
        later: Slot<Later>,
        /// Crosses `Later`: read at line 20.
        operand: Slot<Operand>,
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
            let c = Cfg {
                a: Box::new(1),
                s: b"ab",
                n: later(1).await,
            };
            let v: Vec<Box<dyn std::fmt::Debug>> = vec![
                Box::new(1),
                Box::new(later("x").await),
            ];
            take(
                (1..3).collect(),
                "s".into(),
                "7".parse().unwrap(),
                None,
                later(1).await,
            ) + &format!("{c:?}{v:?}")
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    unsafe {
        let frame = Frame {
            later_3: Slot::empty(),
            operand_5: Slot::empty(),
            operand_4: Slot::empty(),
            operand_3: Slot::empty(),
            v: Slot::empty(),
            later_2: Slot::empty(),
            operand_2: Slot::empty(),
            c: Slot::empty(),
            later: Slot::empty(),
            operand: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<String> {
                loop {
                    match *label {
                        Label::Start => {
                            let operand = Box::new(1);
                            frame.later.begin(later(1));
                            frame.operand.save(operand);
                            *label = Label::Later;
                        }
                        Label::Later => {
                            let Done(output) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            let operand = frame.operand.take();
                            let c = Cfg {
                                a: operand,
                                s: b"ab",
                                n: output,
                            };
                            let operand_2 = Box::new(1);
                            frame.later_2.begin(later("x"));
                            frame.c.save(c);
                            frame.operand_2.save(operand_2);
                            *label = Label::Later2;
                        }
                        Label::Later2 => {
                            let Done(output) = frame.later_2.resume(continuation) else {
                                return Suspended;
                            };
                            let operand_2 = frame.operand_2.take();
                            let v: Vec<Box<dyn std::fmt::Debug>> = vec![
                                operand_2,
                                Box::new(output),
                            ];
                            let operand_3 = (1..3).collect();
                            let operand_4 = "s".into();
                            let operand_5 = consumed("7".parse()).unwrap();
                            frame.later_3.begin(later(1));
                            frame.v.save(v);
                            frame.operand_3.save(operand_3);
                            frame.operand_4.save(operand_4);
                            frame.operand_5.save(operand_5);
                            *label = Label::Later3;
                        }
                        Label::Later3 => {
                            let Done(output) = frame.later_3.resume(continuation) else {
                                return Suspended;
                            };
                            let c = frame.c.take();
                            let v = frame.v.take();
                            let operand_3 = frame.operand_3.take();
                            let operand_4 = frame.operand_4.take();
                            let operand_5 = frame.operand_5.take();
                            return Done(
                                take(operand_3, operand_4, operand_5, None, output)
                                    + &format!("{c:?}{v:?}"),
                            );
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
                        &[("Start", 18), ("Later", 22), ("Later2", 24), ("Later3", 30)],
                    );
                table.variable("operand", frame.operand.show(), &[Live(1..=1)]);
                table.variable("c", frame.c.show(), &[Live(2..=3)]);
                table.variable("operand_2", frame.operand_2.show(), &[Live(2..=2)]);
                table.variable("v", frame.v.show(), &[Live(3..=3)]);
                table.variable("operand_3", frame.operand_3.show(), &[Live(3..=3)]);
                table.variable("operand_4", frame.operand_4.show(), &[Live(3..=3)]);
                table.variable("operand_5", frame.operand_5.show(), &[Live(3..=3)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
