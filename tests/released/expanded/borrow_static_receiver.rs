//! Statics and unit structs are receivers of awaited methods.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

struct Client(u32);

static CLIENT: Client = Client(1);

static LAZY: std::sync::LazyLock<Client> = std::sync::LazyLock::new(|| Client(2));

struct Service;

impl Client {
    async fn get(&self, n: u32) -> &u32 {
        later(n).await;
        &self.0
    }
}

impl Service {
    async fn get(&self) -> u32 {
        later(3).await
    }
    async fn set(&mut self) -> u32 {
        later(4).await
    }
}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<u32, impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Done, Edition, Live, Slot, Step, Suspended, any, never,
        not_constant, Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 32: `later(1).await`
        Later,
        /// Line 32: `CLIENT.get(later(1).await).await`
        Get,
        /// Line 33: `LAZY.get(1).await`
        Get2,
        /// Line 33: `Service.get().await`
        Get3,
        /// Line 33: `Service.set().await`
        Set,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<
        Set,
        Get3,
        Operand,
        Get2,
        Operand3,
        Temporary2,
        Operand2,
        Temporary,
        R,
        Get,
        Later,
    > {
        set: Slot<Set>,
        get_3: Slot<Get3>,
        /// Crosses `Get3`: read at line 33.
        operand: Slot<Operand>,
        get_2: Slot<Get2>,
        /// Crosses no label, but needs a fixed place at line 33.
        operand_3: Slot<Operand3>,
        /// Crosses `Set` in place: borrowed at line 33.
        temporary_2: Slot<Temporary2>,
        /// Crosses `Set` in place: read at line 33.
        operand_2: Slot<Operand2>,
        /// Crosses `Get3` and `Set` in place: borrowed at line 33.
        temporary: Slot<Temporary>,
        /// Crosses `Get2`: read at line 33.
        r: Slot<R>,
        get: Slot<Get>,
        later: Slot<Later>,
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
                return any::<u32>();
            }
            let r: &'static u32 = CLIENT.get(later(1).await).await;
            r + LAZY.get(1).await + not_constant(Service).get().await
                + not_constant(Service).set().await
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            set: Slot::empty(),
            get_3: Slot::empty(),
            operand: Slot::empty(),
            get_2: Slot::empty(),
            operand_3: Slot::empty(),
            temporary_2: Slot::empty(),
            operand_2: Slot::empty(),
            temporary: Slot::empty(),
            r: Slot::empty(),
            get: Slot::empty(),
            later: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<u32> {
                loop {
                    match *label {
                        Label::Start => {
                            frame.later.begin(later(1));
                            *label = Label::Later;
                        }
                        Label::Later => {
                            let Done(output) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            frame.get.begin(CLIENT.get(output));
                            *label = Label::Get;
                        }
                        Label::Get => {
                            let Done(output) = frame.get.resume(continuation) else {
                                return Suspended;
                            };
                            let r: &'static u32 = output;
                            frame.get_2.begin(LAZY.get(1));
                            frame.r.save(r);
                            *label = Label::Get2;
                        }
                        Label::Get2 => {
                            let Done(output) = frame.get_2.resume(continuation) else {
                                return Suspended;
                            };
                            let r = frame.r.get();
                            let operand = r + output;
                            frame
                                .get_3
                                .begin(
                                    frame
                                        .temporary
                                        .hold(Service)
                                        .last_use(
                                            (),
                                            |mut receiver| {
                                                /// Never runs: the type below tells whether `get` consumes its receiver.
                                                never();
                                                |(), ()| {
                                                    _ = &*receiver;
                                                    (*receiver).get()
                                                }
                                            },
                                        )
                                        .call((), ()),
                                );
                            frame.operand.save(operand);
                            *label = Label::Get3;
                        }
                        Label::Get3 => {
                            let Done(output) = frame.get_3.resume(continuation) else {
                                return Suspended;
                            };
                            let operand = frame.operand.take();
                            frame.operand_2.save(operand + output);
                            frame
                                .set
                                .begin(
                                    frame
                                        .temporary_2
                                        .hold(Service)
                                        .last_use(
                                            (),
                                            |mut receiver| {
                                                /// Never runs: the type below tells whether `set` consumes its receiver.
                                                never();
                                                |(), ()| {
                                                    _ = &*receiver;
                                                    (*receiver).set()
                                                }
                                            },
                                        )
                                        .call((), ()),
                                );
                            *label = Label::Set;
                        }
                        Label::Set => {
                            let Done(output) = frame.set.resume(continuation) else {
                                return Suspended;
                            };
                            let value: u32 = {
                                let temporary_scope = frame.temporary.scope();
                                let operand_2_scope = frame.operand_2.scope();
                                let temporary_2_scope = frame.temporary_2.scope();
                                let operand_3_scope = frame.operand_3.scope();
                                frame.operand_3.save(output);
                                frame.operand_2.take() + frame.operand_3.take()
                            };
                            return Done(value);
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
                            ("Start", 31),
                            ("Later", 32),
                            ("Get", 32),
                            ("Get2", 33),
                            ("Get3", 33),
                            ("Set", 33),
                        ],
                    );
                table.variable("r", frame.r.show(), &[Live(3..=3)]);
                table.variable("temporary", frame.temporary.show(), &[Borrowed(4..=5)]);
                table.variable("operand_2", frame.operand_2.show(), &[Live(5..=5)]);
                table
                    .variable(
                        "temporary_2",
                        frame.temporary_2.show(),
                        &[Borrowed(5..=5)],
                    );
                table.variable("operand", frame.operand.show(), &[Live(4..=4)]);
            },
        )
    }
}

fn main() {
    cancel_at_each(subject);
}
