//! A field or an element is read before the await that changes it.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

struct S {
    n: u32,
    v: Vec<u32>,
}

impl S {
    async fn bump(&mut self) -> u32 {
        pause().await;
        self.n += 10;
        self.v[0] += 10;
        1
    }
    #[allow(refining_impl_trait)]
    fn run(&mut self) -> ::unawait::Coroutine<Vec<u32>, impl Sized> {
        use ::unawait::machine::{
            Coroutine, Destructor, Done, Live, LiveInUse, Slot, Step, Suspended, any,
            compared, copied, never, Await as _, Show as _,
        };
        /// Where `run` goes on when it is resumed.
        enum Label {
            Start,
            /// Line 20: `self.bump().await`
            Bump,
            /// Line 21: `self.bump().await`
            Bump2,
            /// Line 22: `self.bump().await`
            Bump3,
            /// Line 23: `self.bump().await`
            Bump4,
            /// Line 24: `self.bump().await`
            Bump5,
            /// Line 25: `self.bump().await`
            Bump6,
            /// Line 26: `self.bump().await`
            Bump7,
            /// Line 27: `self.bump().await`
            Bump8,
        }
        /// What `run` keeps while it is suspended.
        struct Frame<
            Bump8,
            Operand13,
            Operand12,
            Operand11,
            Operand10,
            Operand9,
            Operand8,
            Bump7,
            Operand7,
            E,
            Bump6,
            Operand6,
            D,
            Bump5,
            Operand5,
            Bump4,
            C,
            Bump3,
            Operand4,
            Operand3,
            B,
            Bump2,
            Operand2,
            A,
            Bump,
            Operand,
            This,
        > {
            bump_8: Slot<Bump8>,
            /// Crosses `Bump8`: read at line 27.
            operand_13: Slot<Operand13>,
            /// Crosses `Bump8`: read at line 27.
            operand_12: Slot<Operand12>,
            /// Crosses `Bump8`: read at line 27.
            operand_11: Slot<Operand11>,
            /// Crosses `Bump8`: read at line 27.
            operand_10: Slot<Operand10>,
            /// Crosses `Bump8`: read at line 27.
            operand_9: Slot<Operand9>,
            /// Crosses `Bump8`: read at line 27.
            operand_8: Slot<Operand8>,
            bump_7: Slot<Bump7>,
            /// Crosses `Bump7`: read at line 26.
            operand_7: Slot<Operand7>,
            /// Crosses `Bump7`: read at line 27.
            e: Slot<E>,
            bump_6: Slot<Bump6>,
            /// Crosses `Bump6`: read at line 1.
            operand_6: Slot<Operand6>,
            /// Crosses `Bump6` and `Bump7`: read at line 27.
            d: Slot<D>,
            bump_5: Slot<Bump5>,
            /// Crosses `Bump5` in place: read at line 1.
            operand_5: Slot<Operand5>,
            bump_4: Slot<Bump4>,
            /// Crosses 5 labels from `Bump4` to `Bump8`: read at line 27.
            c: Slot<C>,
            bump_3: Slot<Bump3>,
            /// Crosses `Bump3`: read at line 22.
            operand_4: Slot<Operand4>,
            /// Crosses `Bump3`: read at line 22.
            operand_3: Slot<Operand3>,
            /// Crosses 5 labels from `Bump3` to `Bump7`: read at line 27.
            b: Slot<B>,
            bump_2: Slot<Bump2>,
            /// Crosses `Bump2`: read at line 21.
            operand_2: Slot<Operand2>,
            /// Crosses 6 labels from `Bump2` to `Bump7`: read at line 27.
            a: Slot<A>,
            bump: Slot<Bump>,
            /// Crosses `Bump`: read at line 20.
            operand: Slot<Operand>,
            /// Crosses 7 labels from `Bump` to `Bump7` in place: read at line 27.
            this: Slot<This>,
        }
        if false {
            /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
            #[allow(unused_doc_comments)]
            return Coroutine::checked(async move {
                let _ = &self;
                if false {
                    return any::<Vec<u32>>();
                }
                let a = self.n + self.bump().await;
                let b = self.v[0] * self.bump().await;
                let c = (self.n as u64, -(self.n as i32), self.bump().await);
                self.n += self.bump().await;
                let d = self.n.min(self.bump().await + 1000);
                let e = self.n < self.bump().await + self.n - 5;
                self.n = self.n + self.bump().await;
                vec![a, b, c.0 as u32, d, e as u32, self.n, self.bump().await]
            });
        }
        #[allow(warnings, unused, clippy::all, clippy::pedantic)]
        #[allow(dangerous_implicit_autorefs)]
        unsafe {
            let frame = Frame {
                bump_8: Slot::empty(),
                operand_13: Slot::empty(),
                operand_12: Slot::empty(),
                operand_11: Slot::empty(),
                operand_10: Slot::empty(),
                operand_9: Slot::empty(),
                operand_8: Slot::empty(),
                bump_7: Slot::empty(),
                operand_7: Slot::empty(),
                e: Slot::empty(),
                bump_6: Slot::empty(),
                operand_6: Slot::empty(),
                d: Slot::empty(),
                bump_5: Slot::empty(),
                operand_5: Slot::empty(),
                bump_4: Slot::empty(),
                c: Slot::empty(),
                bump_3: Slot::empty(),
                operand_4: Slot::empty(),
                operand_3: Slot::empty(),
                b: Slot::empty(),
                bump_2: Slot::empty(),
                operand_2: Slot::empty(),
                a: Slot::empty(),
                bump: Slot::empty(),
                operand: Slot::empty(),
                this: Slot::new(self),
            };
            Coroutine::new(
                Label::Start,
                frame,
                |label, frame, continuation| -> Step<Vec<u32>> {
                    loop {
                        match *label {
                            Label::Start => {
                                let this = frame.this.in_place();
                                let operand = (*this).n;
                                frame.bump.begin((*this).bump());
                                frame.operand.save(operand);
                                *label = Label::Bump;
                            }
                            Label::Bump => {
                                let Done(output) = frame.bump.resume(continuation) else {
                                    return Suspended;
                                };
                                let this = frame.this.in_place();
                                let operand = frame.operand.take();
                                let a = operand + output;
                                let operand_2 = (*this).v[0];
                                frame.bump_2.begin((*this).bump());
                                frame.a.save(a);
                                frame.operand_2.save(operand_2);
                                *label = Label::Bump2;
                            }
                            Label::Bump2 => {
                                let Done(output) = frame.bump_2.resume(continuation) else {
                                    return Suspended;
                                };
                                let this = frame.this.in_place();
                                let operand_2 = frame.operand_2.take();
                                let b = operand_2 * output;
                                let operand_3 = (*this).n as u64;
                                let operand_4 = -((*this).n as i32);
                                frame.bump_3.begin((*this).bump());
                                frame.b.save(b);
                                frame.operand_3.save(operand_3);
                                frame.operand_4.save(operand_4);
                                *label = Label::Bump3;
                            }
                            Label::Bump3 => {
                                let Done(output) = frame.bump_3.resume(continuation) else {
                                    return Suspended;
                                };
                                let this = frame.this.in_place();
                                let operand_3 = frame.operand_3.get();
                                let operand_4 = frame.operand_4.get();
                                let c = (operand_3, operand_4, output);
                                frame.bump_4.begin((*this).bump());
                                frame.c.save(c);
                                *label = Label::Bump4;
                            }
                            Label::Bump4 => {
                                let Done(output) = frame.bump_4.resume(continuation) else {
                                    return Suspended;
                                };
                                let this = frame.this.in_place();
                                (*this).n += output;
                                let operand_5_scope = frame.operand_5.scope();
                                frame.operand_5.save(copied(&(*this).n));
                                frame.bump_5.begin((*this).bump());
                                operand_5_scope.keep();
                                *label = Label::Bump5;
                            }
                            Label::Bump5 => {
                                let Done(output) = frame.bump_5.resume(continuation) else {
                                    return Suspended;
                                };
                                let this = frame.this.in_place();
                                let operand_5_scope = frame.operand_5.scope();
                                let d = frame
                                    .operand_5
                                    .last_use(
                                        (),
                                        |mut receiver| {
                                            /// Never runs: the type below tells whether `min` consumes its receiver.
                                            never();
                                            |(), (arg_0,)| {
                                                _ = &*receiver;
                                                (*receiver).min(arg_0)
                                            }
                                        },
                                    )
                                    .call((), (output + 1000,));
                                let operand_6 = compared(&(*this).n);
                                frame.bump_6.begin((*this).bump());
                                frame.d.save(d);
                                frame.operand_6.save(operand_6);
                                *label = Label::Bump6;
                            }
                            Label::Bump6 => {
                                let Done(output) = frame.bump_6.resume(continuation) else {
                                    return Suspended;
                                };
                                let this = frame.this.in_place();
                                let operand_6 = frame.operand_6.take();
                                let e = *{ operand_6 } < output + (*this).n - 5;
                                let operand_7 = (*this).n;
                                frame.bump_7.begin((*this).bump());
                                frame.e.save(e);
                                frame.operand_7.save(operand_7);
                                *label = Label::Bump7;
                            }
                            Label::Bump7 => {
                                let Done(output) = frame.bump_7.resume(continuation) else {
                                    return Suspended;
                                };
                                let this = frame.this.in_place();
                                let a = frame.a.take();
                                let b = frame.b.take();
                                let c = frame.c.take();
                                let d = frame.d.take();
                                let e = frame.e.get();
                                let operand_7 = frame.operand_7.take();
                                (*this).n = operand_7 + output;
                                let operand_8 = a;
                                let operand_9 = b;
                                let operand_10 = c.0 as u32;
                                let operand_11 = d;
                                let operand_12 = e as u32;
                                let operand_13 = (*this).n;
                                frame.bump_8.begin((*this).bump());
                                frame.c.save(c);
                                frame.operand_8.save(operand_8);
                                frame.operand_9.save(operand_9);
                                frame.operand_10.save(operand_10);
                                frame.operand_11.save(operand_11);
                                frame.operand_12.save(operand_12);
                                frame.operand_13.save(operand_13);
                                *label = Label::Bump8;
                            }
                            Label::Bump8 => {
                                let Done(output) = frame.bump_8.resume(continuation) else {
                                    return Suspended;
                                };
                                let operand_8 = frame.operand_8.take();
                                let operand_9 = frame.operand_9.take();
                                let operand_10 = frame.operand_10.get();
                                let operand_11 = frame.operand_11.take();
                                let operand_12 = frame.operand_12.get();
                                let operand_13 = frame.operand_13.take();
                                return Done(
                                    vec![
                                        operand_8,
                                        operand_9,
                                        operand_10,
                                        operand_11,
                                        operand_12,
                                        operand_13,
                                        output,
                                    ],
                                );
                            }
                        }
                    }
                },
                |label, frame, table| {
                    table
                        .function(
                            "run",
                            ::core::file!(),
                            label as usize,
                            &[
                                ("Start", 19),
                                ("Bump", 20),
                                ("Bump2", 21),
                                ("Bump3", 22),
                                ("Bump4", 23),
                                ("Bump5", 24),
                                ("Bump6", 25),
                                ("Bump7", 26),
                                ("Bump8", 27),
                            ],
                        );
                    table
                        .variable(
                            "self",
                            frame.this.show(),
                            &[Live(0..=0), LiveInUse(1..=7)],
                        );
                    table.variable("operand", frame.operand.show(), &[LiveInUse(1..=1)]);
                    table.variable("a", frame.a.show(), &[LiveInUse(2..=7)]);
                    table.variable("operand_2", frame.operand_2.show(), &[LiveInUse(2..=2)]);
                    table.variable("b", frame.b.show(), &[LiveInUse(3..=7)]);
                    table.variable("operand_3", frame.operand_3.show(), &[Live(3..=3)]);
                    table.variable("operand_4", frame.operand_4.show(), &[Live(3..=3)]);
                    table
                        .variable(
                            "c",
                            frame.c.show(),
                            &[LiveInUse(4..=7), Destructor(8..=8)],
                        );
                    table.variable("operand_5", frame.operand_5.show(), &[LiveInUse(5..=5)]);
                    table.variable("d", frame.d.show(), &[LiveInUse(6..=7)]);
                    table.variable("operand_6", frame.operand_6.show(), &[LiveInUse(6..=6)]);
                    table.variable("e", frame.e.show(), &[Live(7..=7)]);
                    table.variable("operand_7", frame.operand_7.show(), &[LiveInUse(7..=7)]);
                    table.variable("operand_8", frame.operand_8.show(), &[LiveInUse(8..=8)]);
                    table.variable("operand_9", frame.operand_9.show(), &[LiveInUse(8..=8)]);
                    table.variable("operand_10", frame.operand_10.show(), &[Live(8..=8)]);
                    table
                        .variable(
                            "operand_11",
                            frame.operand_11.show(),
                            &[LiveInUse(8..=8)],
                        );
                    table.variable("operand_12", frame.operand_12.show(), &[Live(8..=8)]);
                    table
                        .variable(
                            "operand_13",
                            frame.operand_13.show(),
                            &[LiveInUse(8..=8)],
                        );
                },
            )
        }
    }
}

fn main() {
    show(S { n: 1, v: vec![1] }.run());
}
