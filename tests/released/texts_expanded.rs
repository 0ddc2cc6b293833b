//! Prints the texts that users store, for functions of many kinds.
#![allow(unused_imports)]
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Debug;

use unawait::inspect::Stepper;
use unawait::{Coroutine, suspend, yield_now};

#[derive(Debug, Default)]
struct Order {
    id: u32,
    items: Vec<String>,
}

impl Order {
    #[allow(refining_impl_trait)]
    fn total(
        &self,
        prices: &HashMap<&str, u32>,
    ) -> ::unawait::Coroutine<Option<u32>, impl Sized> {
        use ::unawait::machine::{
            Borrowed, Break, Continue, Coroutine, Destructor, Done, Live, Parts, Slot, Step,
            Suspended, Try, any, forget_part, standard, Await as _, Show as _,
        };
        /// Where `total` goes on when it is resumed.
        enum Label {
            Start,
            /// Line 19: the head of the `for`
            For,
            /// Line 20: `later(*prices.get(item.as_str())?).await`
            Later,
            /// Line 19: after the `for`
            AfterFor,
        }
        /// What `total` keeps while it is suspended.
        struct Frame<Later, Temporary, Item, Iterator, Total, Prices, This> {
            later: Slot<Later>,
            /// Crosses `Later` in place: kept for its destructor.
            temporary: Slot<Temporary, Parts<Temporary>>,
            /// Crosses `Later` in place: borrowed at line 20.
            item: Slot<Item>,
            /// Crosses `For` and `Later` in place: read at line 19.
            iterator: Slot<Iterator>,
            /// Crosses 3 labels from `For` to `AfterFor`: read at line 22.
            total: Slot<Total>,
            /// Crosses `For` and `Later`: read at line 20.
            prices: Slot<Prices>,
            /// An argument, kept until `Start`.
            this: Slot<This>,
        }
        if false {
            standard(&[Some(())], &[]);
            /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
            #[allow(unused_doc_comments)]
            return Coroutine::checked(async move {
                let _ = &self;
                let prices = prices;
                if false {
                    return any::<Option<u32>>();
                }
                let mut total = 0;
                for item in &self.items {
                    total += later(*prices.get(item.as_str())?).await;
                }
                Some(total)
            });
        }
        #[allow(warnings, unused, clippy::all, clippy::pedantic)]
        #[allow(dangerous_implicit_autorefs)]
        unsafe {
            let frame = Frame {
                later: Slot::empty(),
                temporary: Slot::empty(),
                item: Slot::empty(),
                iterator: Slot::empty(),
                total: Slot::empty(),
                prices: Slot::new(prices),
                this: Slot::new(self),
            };
            Coroutine::new(
                Label::Start,
                frame,
                |label, frame, continuation| -> Step<Option<u32>> {
                    loop {
                        match *label {
                            Label::Start => {
                                let this = frame.this.get();
                                let mut total = 0;
                                frame.iterator.iterate(&this.items);
                                frame.total.save(total);
                                *label = Label::For;
                            }
                            Label::For => {
                                let prices = frame.prices.get();
                                {
                                    let iterator_scope = frame.iterator.scope();
                                    if let Some(item) = frame.iterator.next() {
                                        let item_scope = frame.item.scope();
                                        let item = frame.item.put(item);
                                        let temporary_scope = frame.temporary.scope();
                                        frame
                                            .later
                                            .begin(
                                                later(
                                                    frame
                                                        .temporary
                                                        .hold(
                                                            match Try::branch(prices.get((*item).as_str())) {
                                                                Continue(branch) => branch,
                                                                Break(branch) => {
                                                                    return Done(::unawait::machine::residual(branch));
                                                                }
                                                            },
                                                        )
                                                        .replaying(|whole, moved| {
                                                            if moved.has(0) {
                                                                forget_part(&raw const (*whole))((*whole));
                                                            }
                                                        })
                                                        .take_part(0, |whole| &raw const (*(*whole))),
                                                ),
                                            );
                                        iterator_scope.keep();
                                        item_scope.keep();
                                        temporary_scope.keep();
                                        *label = Label::Later;
                                        continue;
                                    }
                                }
                                *label = Label::AfterFor;
                            }
                            Label::Later => {
                                let Done(output) = frame.later.resume(continuation) else {
                                    return Suspended;
                                };
                                let mut total = frame.total.take();
                                let item_scope = frame.item.scope();
                                {
                                    let temporary_scope = frame.temporary.scope();
                                    total += output;
                                    frame.temporary.clear();
                                }
                                frame.total.save(total);
                                *label = Label::For;
                            }
                            Label::AfterFor => {
                                let mut total = frame.total.take();
                                return Done(Some(total));
                            }
                        }
                    }
                },
                |label, frame, table| {
                    table
                        .function(
                            "total",
                            ::core::file!(),
                            label as usize,
                            &[("Start", 17), ("For", 19), ("Later", 20), ("AfterFor", 19)],
                        );
                    table.variable("self", frame.this.show(), &[Live(0..=0)]);
                    table.variable("prices", frame.prices.show(), &[Live(0..=2)]);
                    table.variable("total", frame.total.show(), &[Live(1..=3)]);
                    table.variable("iterator", frame.iterator.show(), &[Live(1..=2)]);
                    table.variable("item", frame.item.show(), &[Borrowed(2..=2)]);
                    table
                        .variable("temporary", frame.temporary.show(), &[Destructor(2..=2)]);
                },
            )
        }
    }

    #[allow(refining_impl_trait)]
    fn add(&mut self, item: &str) -> ::unawait::Coroutine<(), impl Sized> {
        use ::unawait::machine::{
            Coroutine, Done, Live, Slot, Step, Suspended, any, Await as _, Show as _,
        };
        /// Where `add` goes on when it is resumed.
        enum Label {
            Start,
            /// Line 27: `later(item.to_owned()).await`
            Later,
            /// Line 29: `yield_now().await`
            YieldNow,
        }
        /// What `add` keeps while it is suspended.
        struct Frame<YieldNow, Later, Item, This> {
            yield_now: Slot<YieldNow>,
            later: Slot<Later>,
            /// An argument, kept until `Start`.
            item: Slot<Item>,
            /// Crosses `Later`: read at line 28.
            this: Slot<This>,
        }
        if false {
            /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
            #[allow(unused_doc_comments)]
            return Coroutine::checked(async move {
                let _ = &self;
                let item = item;
                if false {
                    return any::<()>();
                }
                let item = later(item.to_owned()).await;
                self.items.push(item);
                yield_now().await;
            });
        }
        #[allow(warnings, unused, clippy::all, clippy::pedantic)]
        unsafe {
            let frame = Frame {
                yield_now: Slot::empty(),
                later: Slot::empty(),
                item: Slot::new(item),
                this: Slot::new(self),
            };
            Coroutine::new(
                Label::Start,
                frame,
                |label, frame, continuation| -> Step<()> {
                    loop {
                        match *label {
                            Label::Start => {
                                let item = frame.item.get();
                                frame.later.begin(later(item.to_owned()));
                                *label = Label::Later;
                            }
                            Label::Later => {
                                let Done(item_2) = frame.later.resume(continuation) else {
                                    return Suspended;
                                };
                                let this = frame.this.reuse();
                                this.items.push(item_2);
                                frame.yield_now.begin(yield_now());
                                *label = Label::YieldNow;
                            }
                            Label::YieldNow => {
                                let Done(_) = frame.yield_now.resume(continuation) else {
                                    return Suspended;
                                };
                                return Done(());
                            }
                        }
                    }
                },
                |label, frame, table| {
                    table
                        .function(
                            "add",
                            ::core::file!(),
                            label as usize,
                            &[("Start", 26), ("Later", 27), ("YieldNow", 29)],
                        );
                    table.variable("self", frame.this.show(), &[Live(0..=1)]);
                    table.variable("item", frame.item.show(), &[Live(0..=0)]);
                },
            )
        }
    }
}

#[allow(refining_impl_trait)]
fn later<T>(value: T) -> ::unawait::Coroutine<T, impl Sized> {
    use ::unawait::machine::{
        Coroutine, Done, Live, Slot, Step, Suspended, any, Await as _, Show as _,
    };
    /// Where `later` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 35: `yield_now().await`
        YieldNow,
    }
    /// What `later` keeps while it is suspended.
    struct Frame<YieldNow, Value> {
        yield_now: Slot<YieldNow>,
        /// Crosses `YieldNow`: read at line 36.
        value: Slot<Value>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            let value = value;
            if false {
                return any::<T>();
            }
            yield_now().await;
            value
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    unsafe {
        let frame = Frame {
            yield_now: Slot::empty(),
            value: Slot::new(value),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<T> {
                loop {
                    match *label {
                        Label::Start => {
                            frame.yield_now.begin(yield_now());
                            *label = Label::YieldNow;
                        }
                        Label::YieldNow => {
                            let Done(_) = frame.yield_now.resume(continuation) else {
                                return Suspended;
                            };
                            let value = frame.value.take();
                            return Done(value);
                        }
                    }
                }
            },
            |label, frame, table| {
                table
                    .function(
                        "later",
                        ::core::file!(),
                        label as usize,
                        &[("Start", 34), ("YieldNow", 35)],
                    );
                table.variable("value", frame.value.show(), &[Live(0..=1)]);
            },
        )
    }
}

#[allow(refining_impl_trait)]
fn retry(most: u32) -> ::unawait::Coroutine<Result<String, String>, impl Sized> {
    use ::unawait::machine::{
        Coroutine, Done, Live, Slot, Step, Suspended, any, standard, Await as _,
        Show as _,
    };
    /// Where `retry` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 42: the head of the `loop`
        Loop,
        /// Line 43: `later(..).await`
        Later,
        /// Line 45: `later(attempt).await`
        Later2,
    }
    /// What `retry` keeps while it is suspended.
    struct Frame<Later2, Text, Later, Attempt> {
        later_2: Slot<Later2>,
        /// Crosses `Later2`: read at line 45.
        text: Slot<Text>,
        later: Slot<Later>,
        /// Crosses `Loop` and `Later`: read at line 47.
        attempt: Slot<Attempt>,
        /// Crosses `Loop` and `Later`: read at line 46.
        most: Slot<u32>,
    }
    if false {
        standard(&[], &[Err(()), Ok(())]);
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<Result<String, String>>();
            }
            let mut attempt = 0;
            loop {
                let answer = later(if attempt < 2 { Err("busy") } else { Ok("done") })
                    .await;
                match answer {
                    Ok(text) => {
                        return Ok(format!("{text} after {}", later(attempt).await));
                    }
                    Err(error) if attempt == most => return Err(error.to_owned()),
                    Err(_) => attempt += 1,
                }
            }
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    unsafe {
        let frame = Frame {
            later_2: Slot::empty(),
            text: Slot::empty(),
            later: Slot::empty(),
            attempt: Slot::empty(),
            most: Slot::new(most),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<Result<String, String>> {
                loop {
                    match *label {
                        Label::Start => {
                            let mut attempt = 0;
                            frame.attempt.save(attempt);
                            *label = Label::Loop;
                        }
                        Label::Loop => {
                            let mut attempt = frame.attempt.take();
                            frame
                                .later
                                .begin(
                                    later(if attempt < 2 { Err("busy") } else { Ok("done") }),
                                );
                            frame.attempt.save(attempt);
                            *label = Label::Later;
                        }
                        Label::Later => {
                            let Done(answer) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            let most = frame.most.get();
                            let mut attempt = frame.attempt.take();
                            {
                                let answer = answer;
                                match answer {
                                    Ok(text) => {
                                        frame.later_2.begin(later(attempt));
                                        frame.text.save(text);
                                        *label = Label::Later2;
                                        continue;
                                    }
                                    Err(error) if attempt == most => {
                                        return Done(Err(error.to_owned()));
                                    }
                                    Err(_) => {
                                        attempt += 1;
                                    }
                                }
                            }
                            frame.attempt.save(attempt);
                            *label = Label::Loop;
                        }
                        Label::Later2 => {
                            let Done(output) = frame.later_2.resume(continuation) else {
                                return Suspended;
                            };
                            let text = frame.text.take();
                            return Done(Ok(format!("{text} after {}", { output })));
                        }
                    }
                }
            },
            |label, frame, table| {
                table
                    .function(
                        "retry",
                        ::core::file!(),
                        label as usize,
                        &[("Start", 40), ("Loop", 42), ("Later", 43), ("Later2", 45)],
                    );
                table.variable("most", frame.most.show(), &[Live(0..=2)]);
                table.variable("attempt", frame.attempt.show(), &[Live(1..=2)]);
                table.variable("text", frame.text.show(), &[Live(3..=3)]);
            },
        )
    }
}

#[allow(refining_impl_trait)]
fn borrowing(
    text: String,
    log: &RefCell<Vec<usize>>,
) -> ::unawait::Coroutine<usize, impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Done, Live, Shared, Slot, Step, Suspended, any, Await as _,
        Show as _,
    };
    /// Where `borrowing` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 56: `later(word.len()).await`
        Later,
        /// Line 56: `later(guard.len()).await`
        Later2,
        /// Line 59: `yield_now().await`
        YieldNow,
        /// Line 58: after the `if`
        AfterIf,
    }
    /// What `borrowing` keeps while it is suspended.
    struct Frame<YieldNow, Count, Later2, Output, Later, Guard, Word, Log> {
        yield_now: Slot<YieldNow>,
        /// Crosses `YieldNow` and `AfterIf`: read at line 61.
        count: Slot<Count>,
        later_2: Slot<Later2>,
        /// Crosses `Later2`: read at line 56.
        output: Slot<Output>,
        later: Slot<Later>,
        /// Crosses `Later` and `Later2` in place: borrowed at line 56.
        guard: Slot<Guard>,
        /// Crosses 4 labels from `Later` to `AfterIf`: read at line 61.
        word: Slot<Word>,
        /// Crosses 4 labels from `Later` to `AfterIf` in place: borrowed at line 55.
        log: Slot<Log>,
        /// Crosses 4 labels from `Later` to `AfterIf` in place: borrowed at line 54.
        text: Slot<String>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            let log = log;
            if false {
                return any::<usize>();
            }
            let word = text.trim();
            let guard = log.borrow();
            let count = later(word.len()).await + later(guard.len()).await;
            drop(guard);
            if count > 3 {
                yield_now().await;
            }
            count + word.len()
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            yield_now: Slot::empty(),
            count: Slot::empty(),
            later_2: Slot::empty(),
            output: Slot::empty(),
            later: Slot::empty(),
            guard: Slot::empty(),
            word: Slot::empty(),
            log: Slot::new(log),
            text: Slot::new(text),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<usize> {
                loop {
                    match *label {
                        Label::Start => {
                            let text = frame.text.in_place();
                            let log = frame.log.in_place();
                            let word = (*text).trim();
                            frame.guard.save((*log).borrow());
                            frame.later.begin(later(word.len()));
                            frame.word.save(word);
                            *label = Label::Later;
                        }
                        Label::Later => {
                            let Done(output) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            let guard = frame.guard.in_place();
                            frame.later_2.begin(later((*guard).len()));
                            frame.output.save(output);
                            *label = Label::Later2;
                        }
                        Label::Later2 => {
                            let Done(output_2) = frame.later_2.resume(continuation) else {
                                return Suspended;
                            };
                            let output = frame.output.take();
                            let count = output + output_2;
                            drop(frame.guard.take());
                            if count > 3 {
                                frame.yield_now.begin(yield_now());
                                frame.count.save(count);
                                *label = Label::YieldNow;
                                continue;
                            }
                            frame.count.save(count);
                            *label = Label::AfterIf;
                        }
                        Label::YieldNow => {
                            let Done(_) = frame.yield_now.resume(continuation) else {
                                return Suspended;
                            };
                            *label = Label::AfterIf;
                        }
                        Label::AfterIf => {
                            let word = frame.word.get();
                            let count = frame.count.take();
                            return Done(count + word.len());
                        }
                    }
                }
            },
            |label, frame, table| {
                table
                    .function(
                        "borrowing",
                        ::core::file!(),
                        label as usize,
                        &[
                            ("Start", 53),
                            ("Later", 56),
                            ("Later2", 56),
                            ("YieldNow", 59),
                            ("AfterIf", 58),
                        ],
                    );
                table
                    .variable(
                        "text",
                        frame.text.show(),
                        &[Live(0..=0), Borrowed(1..=4)],
                    );
                table.variable("log", frame.log.show(), &[Live(0..=0), Borrowed(1..=4)]);
                table.variable("word", frame.word.show(), &[Live(1..=4)]);
                table
                    .variable(
                        "guard",
                        frame.guard.show(),
                        &[Live(1..=1), Shared(2..=2)],
                    );
                table.variable("output", frame.output.show(), &[Live(2..=2)]);
                table.variable("count", frame.count.show(), &[Live(3..=4)]);
            },
        )
    }
}

#[allow(refining_impl_trait)]
fn in_parts(order: Order) -> ::unawait::Coroutine<(u32, usize), impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Destructor, Done, Live, LiveInUse, Parts, Slot, Step,
        Suspended, any, forget_part, never, Await as _, Show as _,
    };
    /// Where `in_parts` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 67: `yield_now().await`
        YieldNow,
        /// Line 69: `later(1).await`
        Later,
    }
    /// What `in_parts` keeps while it is suspended.
    struct Frame<Later, Operand2, Operand, Count, YieldNow, Items, Order> {
        later: Slot<Later>,
        /// Crosses `Later`: read at line 69.
        operand_2: Slot<Operand2>,
        /// Crosses `Later`: read at line 69.
        operand: Slot<Operand>,
        /// Crosses `Later` in place: borrowed at line 69.
        count: Slot<Count>,
        yield_now: Slot<YieldNow>,
        /// Crosses `YieldNow` and `Later` in place: borrowed at line 68.
        items: Slot<Items>,
        /// Crosses `YieldNow` and `Later` in place: read at line 69.
        order: Slot<Order, Parts<Order>>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            let order = order;
            if false {
                return any::<(u32, usize)>();
            }
            let items = order.items;
            yield_now().await;
            let count = |extra: usize| items.len() + extra;
            (order.id, count(later(1).await))
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            later: Slot::empty(),
            operand_2: Slot::empty(),
            operand: Slot::empty(),
            count: Slot::empty(),
            yield_now: Slot::empty(),
            items: Slot::empty(),
            order: Slot::new(order),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<(u32, usize)> {
                loop {
                    match *label {
                        Label::Start => {
                            frame
                                .items
                                .save(
                                    frame
                                        .order
                                        .replaying(|whole, moved| {
                                            if moved.has(0) {
                                                forget_part(&raw const whole.items)(whole.items);
                                            }
                                        })
                                        .take_part(0, |whole| &raw const (*whole).items),
                                );
                            frame.yield_now.begin(yield_now());
                            *label = Label::YieldNow;
                        }
                        Label::YieldNow => {
                            let Done(_) = frame.yield_now.resume(continuation) else {
                                return Suspended;
                            };
                            frame
                                .count
                                .save({
                                    let items = &mut *frame.items.in_place();
                                    |extra: usize| (*items).len() + extra
                                });
                            let operand = frame
                                .order
                                .replaying(|whole, moved| {
                                    if moved.has(0) {
                                        forget_part(&raw const whole.items)(whole.items);
                                    }
                                    if moved.has(1) {
                                        forget_part(&raw const whole.id)(whole.id);
                                    }
                                })
                                .take_part(1, |whole| &raw const (*whole).id);
                            let operand_2 = frame
                                .count
                                .last_use(
                                    (),
                                    |mut receiver| {
                                        /// Never runs: the type below tells whether the call consumes its receiver.
                                        never();
                                        |(), (arg_0,)| {
                                            _ = &*receiver;
                                            ((*receiver))(arg_0)
                                        }
                                    },
                                );
                            frame.later.begin(later(1));
                            frame.operand.save(operand);
                            frame.operand_2.save(operand_2);
                            *label = Label::Later;
                        }
                        Label::Later => {
                            let Done(output) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            let operand = frame.operand.take();
                            let operand_2 = frame.operand_2.take();
                            return Done((operand, operand_2.call((), (output,))));
                        }
                    }
                }
            },
            |label, frame, table| {
                table
                    .function(
                        "in_parts",
                        ::core::file!(),
                        label as usize,
                        &[("Start", 65), ("YieldNow", 67), ("Later", 69)],
                    );
                table
                    .variable(
                        "order",
                        frame.order.show(),
                        &[Live(0..=0), LiveInUse(1..=1), Destructor(2..=2)],
                    );
                table
                    .variable(
                        "items",
                        frame.items.show(),
                        &[Live(1..=1), Borrowed(2..=2)],
                    );
                table.variable("count", frame.count.show(), &[Borrowed(2..=2)]);
                table.variable("operand", frame.operand.show(), &[Live(2..=2)]);
                table.variable("operand_2", frame.operand_2.show(), &[LiveInUse(2..=2)]);
            },
        )
    }
}

macro_rules! twice {
    ($value:expr) => {
        later($value).await * 2
    };
}

#[allow(refining_impl_trait)]
fn with_macro(number: u32) -> ::unawait::Coroutine<u32, impl Sized> {
    use ::unawait::machine::{
        Coroutine, Done, Ended, Live, LiveInUse, Slot, Step, Suspended, any, forget,
        never, rest, second, unchanged, Await as _, Show as _,
    };
    /// Where `with_macro` goes on when it is resumed.
    enum Label2 {
        Start,
        /// Line 80: `twice!`, run as one opaque step
        Twice,
        /// Line 81: the head of the `while`
        While,
        /// Line 81: `later(false).await`
        Later,
    }
    /// What `with_macro` keeps while it is suspended.
    struct Frame2<Later, Doubled, Twice> {
        later: Slot<Later>,
        /// Crosses `While` and `Later`: read at line 82.
        doubled: Slot<Doubled>,
        twice: Slot<Twice>,
        /// Crosses 3 labels from `Twice` to `Later` in place: read at line 82.
        number: Slot<u32>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<u32>();
            }
            let doubled = second({}, twice!(number));
            while later(false).await {}
            doubled + number
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame2 {
            later: Slot::empty(),
            doubled: Slot::empty(),
            twice: Slot::empty(),
            number: Slot::new(number),
        };
        Coroutine::new(
            Label2::Start,
            frame,
            |label, frame, continuation| -> Step<u32> {
                loop {
                    match *label {
                        Label2::Start => {
                            frame
                                .twice
                                .enter(|exit| async move {
                                    if false {
                                        return any::<u32>();
                                    }
                                    let number = frame.number.get();
                                    forget('ended: {
                                        match twice!(number) {
                                            given => {
                                                if false {
                                                    break 'ended (unchanged(&number), ());
                                                }
                                                exit.with(Ended::Value(given)).await;
                                                break 'ended <_ as ::core::default::Default>::default();
                                            }
                                        }
                                    });
                                    rest().await
                                });
                            *label = Label2::Twice;
                        }
                        Label2::Twice => {
                            let ended = match frame.twice.resume(continuation) {
                                Suspended => return Suspended,
                                Done(Ended::Return(returned)) => return Done(returned),
                                Done(returned) => returned,
                            };
                            let doubled = match { ended } {
                                Ended::Value(value) => value,
                                _ => never(),
                            };
                            frame.twice.clear();
                            frame.doubled.save(doubled);
                            *label = Label2::While;
                        }
                        Label2::While => {
                            frame.later.begin(later(false));
                            *label = Label2::Later;
                        }
                        Label2::Later => {
                            let Done(output) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            let number = frame.number.in_place();
                            let doubled = frame.doubled.take();
                            if output {
                                {};
                                frame.doubled.save(doubled);
                                *label = Label2::While;
                                continue;
                            }
                            return Done(doubled + *number);
                        }
                    }
                }
            },
            |label, frame, table| {
                table
                    .function(
                        "with_macro",
                        ::core::file!(),
                        label as usize,
                        &[("Start", 79), ("Twice", 80), ("While", 81), ("Later", 81)],
                    );
                table
                    .variable(
                        "number",
                        frame.number.show(),
                        &[Live(0..=0), LiveInUse(1..=1), Live(2..=3)],
                    );
                table.variable("doubled", frame.doubled.show(), &[Live(2..=3)]);
            },
        )
    }
}

#[allow(refining_impl_trait)]
fn releasing(order: Order, _kept: Order) -> ::unawait::Coroutine<u32, impl Sized> {
    use ::unawait::machine::{
        Coroutine, Destructor, Done, Live, Parts, Slot, Step, Suspended, any, drop,
        forget_part, Await as _, Show as _, Release as _,
    };
    /// Where `releasing` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 88: `yield_now().await`
        YieldNow,
    }
    /// What `releasing` keeps while it is suspended.
    struct Frame<YieldNow, Id, Kept, Order> {
        yield_now: Slot<YieldNow>,
        /// Crosses `YieldNow`: read at line 89.
        id: Slot<Id>,
        /// Crosses `YieldNow`: kept for its destructor.
        _kept: Slot<Kept>,
        /// An argument, kept until `Start`.
        order: Slot<Order, Parts<Order>>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            let mut order = order;
            #[allow(
                clippy::used_underscore_binding,
                clippy::no_effect_underscore_binding
            )]
            let _kept = _kept;
            if false {
                return any::<u32>();
            }
            let id = order.id;
            yield_now()
                .after_release({
                    order = any();
                    drop(order);
                })
                .await;
            id
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            yield_now: Slot::empty(),
            id: Slot::empty(),
            _kept: Slot::new(_kept),
            order: Slot::new(order),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<u32> {
                loop {
                    match *label {
                        Label::Start => {
                            let id = frame
                                .order
                                .replaying(|whole, moved| {
                                    if moved.has(0) {
                                        forget_part(&raw const whole.id)(whole.id);
                                    }
                                })
                                .take_part(0, |whole| &raw const (*whole).id);
                            frame.yield_now.begin(yield_now());
                            frame.order.clear();
                            frame.id.save(id);
                            *label = Label::YieldNow;
                        }
                        Label::YieldNow => {
                            let Done(_) = frame.yield_now.resume(continuation) else {
                                return Suspended;
                            };
                            let id = frame.id.take();
                            return Done(id);
                        }
                    }
                }
            },
            |label, frame, table| {
                table
                    .function(
                        "releasing",
                        ::core::file!(),
                        label as usize,
                        &[("Start", 86), ("YieldNow", 88)],
                    );
                table.variable("order", frame.order.show(), &[Live(0..=0)]);
                table.variable("_kept", frame._kept.show(), &[Destructor(0..=1)]);
                table.variable("id", frame.id.show(), &[Live(1..=1)]);
            },
        )
    }
}

fn print<T: Debug, Source>(call: Coroutine<T, Source>) {
    println!("{}", call.outline());
    let mut stepper = Stepper::new(call);
    loop {
        println!("{}", stepper.snapshot());
        if let std::task::Poll::Ready(result) = stepper.step() {
            return println!("= {result:?}\n");
        }
    }
}

fn main() {
    let mut order = Order::default();
    print(order.add("tea"));
    print(order.total(&HashMap::from([("tea", 3)])));
    print(retry(3));
    print(borrowing(" word ".to_owned(), &RefCell::new(vec![1])));
    print(in_parts(order));
    print(with_macro(4));
    print(releasing(Order::default(), Order::default()));
}
