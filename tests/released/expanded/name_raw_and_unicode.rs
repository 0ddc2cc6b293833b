//! Raw and non-ASCII identifiers work as functions, parameters, variables and labels.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

#[allow(refining_impl_trait)]
fn r#match(r#type: &str, größe: u32) -> ::unawait::Coroutine<String, impl Sized> {
    use ::unawait::machine::{
        Coroutine, Destructor, Done, Live, Slot, Some, Step, Suspended, any, Await as _,
        Show as _,
    };
    /// Where `r#match` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 8: `later(1).await`
        Later,
        /// Line 11: the head of the `for`
        For,
        /// Line 12: `pause().await`
        Pause,
        /// Line 11: after the `for`
        AfterFor,
        /// Line 18: `later(r#type.to_uppercase()).await`
        Later2,
        /// Line 19: `pause().await`
        Pause2,
    }
    /// What `r#match` keeps while it is suspended.
    struct Frame<
        Pause2,
        Type3,
        Later2,
        Pause,
        Шаг,
        Iterator,
        T合計,
        Plain,
        Await2,
        Later,
        Type2,
    > {
        pause_2: Slot<Pause2>,
        /// Crosses `Pause2`: read at line 20.
        type_3: Slot<Type3>,
        later_2: Slot<Later2>,
        pause: Slot<Pause>,
        /// Crosses `Pause`: read at line 16.
        шаг: Slot<Шаг>,
        /// Crosses `For` and `Pause` in place: read at line 11.
        iterator: Slot<Iterator>,
        /// Crosses 5 labels from `For` to `Pause2`: read at line 20.
        合計: Slot<T合計>,
        /// Crosses 5 labels from `For` to `Pause2`: read at line 20.
        plain: Slot<Plain>,
        /// Crosses 5 labels from `For` to `Pause2` in place: read at line 16.
        await_2: Slot<Await2>,
        later: Slot<Later>,
        /// Crosses 6 labels from `Later` to `Pause2`: read at line 20.
        größe: Slot<u32>,
        /// Crosses 4 labels from `Later` to `AfterFor`: read at line 18.
        type_2: Slot<Type2>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            let r#type = r#type;
            if false {
                return any::<String>();
            }
            let r#await = later(1).await;
            let r#plain = 2;
            let mut 合計 = 0;
            'r#loop: for шаг in 0..größe {
                pause().await;
                if шаг == 2 {
                    break 'r#loop;
                }
                合計 += шаг + r#await + plain;
            }
            let r#type = later(r#type.to_uppercase()).await;
            pause().await;
            format!("{type} {größe} {合計} {plain}")
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            pause_2: Slot::empty(),
            type_3: Slot::empty(),
            later_2: Slot::empty(),
            pause: Slot::empty(),
            шаг: Slot::empty(),
            iterator: Slot::empty(),
            合計: Slot::empty(),
            plain: Slot::empty(),
            await_2: Slot::empty(),
            later: Slot::empty(),
            größe: Slot::new(größe),
            type_2: Slot::new(r#type),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<String> {
                'resume: loop {
                    match *label {
                        Label::Start => {
                            frame.later.begin(later(1));
                            *label = Label::Later;
                        }
                        Label::Later => {
                            let Done(await_2) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            let größe = frame.größe.get();
                            frame.await_2.save(await_2);
                            let plain = 2;
                            let mut 合計 = 0;
                            frame.iterator.iterate(0..größe);
                            frame.plain.save(plain);
                            frame.合計.save(合計);
                            *label = Label::For;
                        }
                        Label::For => {
                            if let Some(шаг) = frame.iterator.next() {
                                frame.pause.begin(pause());
                                frame.шаг.save(шаг);
                                *label = Label::Pause;
                                continue;
                            }
                            *label = Label::AfterFor;
                        }
                        Label::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            let plain = frame.plain.get();
                            let mut 合計 = frame.合計.take();
                            'done: {
                                let шаг = frame.шаг.get();
                                if шаг == 2 {
                                    break 'done;
                                }
                                合計 += шаг + frame.await_2.reuse() + plain;
                                frame.合計.save(合計);
                                *label = Label::For;
                                continue 'resume;
                            };
                            frame.合計.save(合計);
                            *label = Label::AfterFor;
                        }
                        Label::AfterFor => {
                            let type_2 = frame.type_2.get();
                            frame.later_2.begin(later(type_2.to_uppercase()));
                            *label = Label::Later2;
                        }
                        Label::Later2 => {
                            let Done(type_3) = frame.later_2.resume(continuation) else {
                                return Suspended;
                            };
                            frame.pause_2.begin(pause());
                            frame.type_3.save(type_3);
                            *label = Label::Pause2;
                        }
                        Label::Pause2 => {
                            let Done(_) = frame.pause_2.resume(continuation) else {
                                return Suspended;
                            };
                            let größe = frame.größe.get();
                            let plain = frame.plain.get();
                            let mut 合計 = frame.合計.take();
                            let type_3 = frame.type_3.take();
                            return Done(
                                format!(
                                    "{type} {größe} {合計} {plain}",
                                    r#type = type_3,
                                ),
                            );
                        }
                    }
                }
            },
            |label, frame, table| {
                table
                    .function(
                        "match",
                        ::core::file!(),
                        label as usize,
                        &[
                            ("Start", 7),
                            ("Later", 8),
                            ("For", 11),
                            ("Pause", 12),
                            ("AfterFor", 11),
                            ("Later2", 18),
                            ("Pause2", 19),
                        ],
                    );
                table.variable("type", frame.type_2.show(), &[Live(0..=4)]);
                table.variable("größe", frame.größe.show(), &[Live(0..=6)]);
                table
                    .variable(
                        "await",
                        frame.await_2.show(),
                        &[Live(2..=3), Destructor(4..=6)],
                    );
                table.variable("plain", frame.plain.show(), &[Live(2..=6)]);
                table.variable("合計", frame.合計.show(), &[Live(2..=6)]);
                table.variable("iterator", frame.iterator.show(), &[Live(2..=3)]);
                table.variable("шаг", frame.шаг.show(), &[Live(3..=3)]);
                table.variable("type", frame.type_3.show(), &[Live(6..=6)]);
            },
        )
    }
}

fn main() {
    show(r#match("kind", 5));
}
