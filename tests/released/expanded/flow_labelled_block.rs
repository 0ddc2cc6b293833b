//! Breaking out of a labelled block from an inner loop skips the rest of the block.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

#[allow(refining_impl_trait)]
fn subject(items: &[i32]) -> ::unawait::Coroutine<i32, impl Sized> {
    use ::unawait::machine::{
        Coroutine, Destructor, Done, Live, Slot, Some, Step, Suspended, any, Await as _,
        Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 13: the head of the `for`
        For,
        /// Line 14: `later(item > 10).await`
        Later,
        /// Line 15: `later(item).await`
        Later2,
        /// Line 8: after the `block`
        AfterBlock,
        /// Line 22: `later(found <= 0).await`
        Later3,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Later3, Found, Later2, Later, Item, Iterator, Scope, Items> {
        later_3: Slot<Later3>,
        /// Crosses `AfterBlock` and `Later3`: read at line 27.
        found: Slot<Found>,
        later_2: Slot<Later2>,
        later: Slot<Later>,
        /// Crosses `Later`: read at line 15.
        item: Slot<Item>,
        /// Crosses 3 labels from `For` to `Later2` in place: read at line 13.
        iterator: Slot<Iterator>,
        /// Crosses 3 labels from `For` to `Later2`: kept for its destructor.
        _scope: Slot<Scope>,
        /// An argument, kept until `Start`.
        items: Slot<Items>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            let items = items;
            if false {
                return any::<i32>();
            }
            let found = 'search: {
                let _scope = Noisy::new("search");
                if items.is_empty() {
                    break 'search -1;
                }
                for &item in items {
                    if later(item > 10).await {
                        break 'search later(item).await;
                    }
                }
                println!("nothing large");
                0
            };
            'search: {
                if later(found <= 0).await {
                    break 'search;
                }
                println!("found {found}");
            }
            found
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            later_3: Slot::empty(),
            found: Slot::empty(),
            later_2: Slot::empty(),
            later: Slot::empty(),
            item: Slot::empty(),
            iterator: Slot::empty(),
            _scope: Slot::empty(),
            items: Slot::new(items),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<i32> {
                'resume: loop {
                    match *label {
                        Label::Start => {
                            let items = frame.items.get();
                            let found = 'search: {
                                let _scope = Noisy::new("search");
                                if items.is_empty() {
                                    break 'search -1;
                                }
                                let iterator_scope = frame.iterator.scope();
                                frame.iterator.iterate(items);
                                frame._scope.save(_scope);
                                iterator_scope.keep();
                                *label = Label::For;
                                continue 'resume;
                            };
                            frame.found.save(found);
                            *label = Label::AfterBlock;
                        }
                        Label::For => {
                            let found = {
                                let _scope_scope = frame._scope.scope();
                                {
                                    let iterator_scope = frame.iterator.scope();
                                    if let Some(&item) = frame.iterator.next() {
                                        frame.later.begin(later(item > 10));
                                        _scope_scope.keep();
                                        iterator_scope.keep();
                                        frame.item.save(item);
                                        *label = Label::Later;
                                        continue;
                                    }
                                }
                                println!("nothing large");
                                0
                            };
                            frame.found.save(found);
                            *label = Label::AfterBlock;
                        }
                        Label::Later => {
                            let Done(output) = frame.later.resume(continuation) else {
                                return Suspended;
                            };
                            let item = frame.item.get();
                            if output {
                                frame.later_2.begin(later(item));
                                *label = Label::Later2;
                                continue;
                            }
                            *label = Label::For;
                        }
                        Label::Later2 => {
                            let Done(output) = frame.later_2.resume(continuation) else {
                                return Suspended;
                            };
                            let found = 'search: {
                                let _scope_scope = frame._scope.scope();
                                let iterator_scope = frame.iterator.scope();
                                break 'search output;
                            };
                            frame.found.save(found);
                            *label = Label::AfterBlock;
                        }
                        Label::AfterBlock => {
                            let found = frame.found.take();
                            frame.later_3.begin(later(found <= 0));
                            frame.found.save(found);
                            *label = Label::Later3;
                        }
                        Label::Later3 => {
                            let Done(output) = frame.later_3.resume(continuation) else {
                                return Suspended;
                            };
                            let found = frame.found.take();
                            'search: {
                                if output {
                                    break 'search;
                                }
                                println!("found {found}");
                            };
                            return Done(found);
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
                            ("Start", 7),
                            ("For", 13),
                            ("Later", 14),
                            ("Later2", 15),
                            ("AfterBlock", 8),
                            ("Later3", 22),
                        ],
                    );
                table.variable("items", frame.items.show(), &[Live(0..=0)]);
                table.variable("_scope", frame._scope.show(), &[Destructor(1..=3)]);
                table
                    .variable(
                        "iterator",
                        frame.iterator.show(),
                        &[Live(1..=2), Destructor(3..=3)],
                    );
                table.variable("item", frame.item.show(), &[Live(2..=2)]);
                table.variable("found", frame.found.show(), &[Live(4..=5)]);
            },
        )
    }
}

fn main() {
    show(subject(&[]));
    show(subject(&[1, 20, 30]));
    show(subject(&[1, 2]));
}
