//! Variables and labels may be called frame, label, state, continuation, cx or result.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

#[allow(refining_impl_trait)]
fn subject(frame: u32, cx: &str, this: u32) -> ::unawait::Coroutine<String, impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Done, Live, Shared, Slot, Some, Step, Suspended, any,
        Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 9: `later("idle").await`
        Later,
        /// Line 14: the head of the `loop`
        Loop,
        /// Line 15: the head of the `for`
        For,
        /// Line 16: `later(1).await`
        Later2,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<
        Later2,
        Iter,
        Iterator,
        Result,
        Cx,
        State,
        Label,
        Frame,
        Output,
        Value,
        Poll,
        Future,
        Continuation,
        TState,
        Later,
        TLabel,
        TCx,
    > {
        later_2: Slot<Later2>,
        /// Crosses `Later2`: read at line 23.
        iter: Slot<Iter>,
        /// Crosses `For` and `Later2` in place: read at line 15.
        iterator: Slot<Iterator>,
        /// Crosses 3 labels from `Loop` to `Later2` in place: borrowed at line 23.
        result: Slot<Result>,
        /// Crosses 3 labels from `Loop` to `Later2`: read at line 26.
        __cx: Slot<Cx>,
        /// Crosses 3 labels from `Loop` to `Later2`: read at line 26.
        __state: Slot<State>,
        /// Crosses 3 labels from `Loop` to `Later2`: read at line 26.
        __label: Slot<Label>,
        /// Crosses 3 labels from `Loop` to `Later2`: read at line 26.
        __frame: Slot<Frame>,
        /// Crosses 3 labels from `Loop` to `Later2`: read at line 26.
        output: Slot<Output>,
        /// Crosses 3 labels from `Loop` to `Later2`: read at line 26.
        value: Slot<Value>,
        /// Crosses 3 labels from `Loop` to `Later2`: read at line 26.
        poll: Slot<Poll>,
        /// Crosses 3 labels from `Loop` to `Later2`: read at line 26.
        future: Slot<Future>,
        /// Crosses 3 labels from `Loop` to `Later2` in place: borrowed at line 23.
        continuation: Slot<Continuation>,
        /// Crosses 3 labels from `Loop` to `Later2`: read at line 27.
        state: Slot<TState>,
        later: Slot<Later>,
        /// Crosses 4 labels from `Later` to `Later2`: read at line 27.
        label: Slot<TLabel>,
        /// Crosses 4 labels from `Later` to `Later2`: read at line 26.
        this: Slot<u32>,
        /// Crosses 4 labels from `Later` to `Later2`: read at line 27.
        cx: Slot<TCx>,
        /// Crosses 4 labels from `Later` to `Later2` in place: borrowed at line 10.
        frame: Slot<u32>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            let cx = cx;
            if false {
                return any::<String>();
            }
            let mut label = 0;
            let state = later("idle").await;
            let continuation = |n: u32| n + frame;
            let (future, poll, value, output) = (1, 2, 3, 4);
            let (__frame, __label, __state, __cx) = (5, 6, 7, 8);
            let mut result = Vec::new();
            'dispatch: loop {
                'state: for iter in 0..3 {
                    label += later(1).await;
                    if label > 2 {
                        break 'dispatch;
                    }
                    if iter == 1 {
                        break 'state;
                    }
                    result.push(continuation(iter + label));
                }
            }
            let sum = this + future + poll + value + output + __frame + __label + __state
                + __cx;
            format!("{cx} {state} {label} {result:?} {sum}")
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame_2 = Frame {
            later_2: Slot::empty(),
            iter: Slot::empty(),
            iterator: Slot::empty(),
            result: Slot::empty(),
            __cx: Slot::empty(),
            __state: Slot::empty(),
            __label: Slot::empty(),
            __frame: Slot::empty(),
            output: Slot::empty(),
            value: Slot::empty(),
            poll: Slot::empty(),
            future: Slot::empty(),
            continuation: Slot::empty(),
            state: Slot::empty(),
            later: Slot::empty(),
            label: Slot::empty(),
            this: Slot::new(this),
            cx: Slot::new(cx),
            frame: Slot::new(frame),
        };
        Coroutine::new(
            Label::Start,
            frame_2,
            |label_2, frame_2, continuation_2| -> Step<String> {
                'resume: loop {
                    match *label_2 {
                        Label::Start => {
                            let mut label = 0;
                            frame_2.later.begin(later("idle"));
                            frame_2.label.save(label);
                            *label_2 = Label::Later;
                        }
                        Label::Later => {
                            let Done(state) = frame_2.later.resume(continuation_2) else {
                                return Suspended;
                            };
                            let continuation_scope = frame_2.continuation.scope();
                            frame_2
                                .continuation
                                .save({
                                    let frame = &*frame_2.frame.in_place();
                                    |n: u32| n + *frame
                                });
                            let (future, poll, value, output) = (1, 2, 3, 4);
                            let (__frame, __label, __state, __cx) = (5, 6, 7, 8);
                            let result_scope = frame_2.result.scope();
                            frame_2.result.save(Vec::new());
                            frame_2.state.save(state);
                            continuation_scope.keep();
                            frame_2.future.save(future);
                            frame_2.poll.save(poll);
                            frame_2.value.save(value);
                            frame_2.output.save(output);
                            frame_2.__frame.save(__frame);
                            frame_2.__label.save(__label);
                            frame_2.__state.save(__state);
                            frame_2.__cx.save(__cx);
                            result_scope.keep();
                            *label_2 = Label::Loop;
                        }
                        Label::Loop => {
                            frame_2.iterator.iterate(0..3);
                            *label_2 = Label::For;
                        }
                        Label::For => {
                            if let Some(iter) = frame_2.iterator.next() {
                                frame_2.later_2.begin(later(1));
                                frame_2.iter.save(iter);
                                *label_2 = Label::Later2;
                                continue;
                            }
                            *label_2 = Label::Loop;
                        }
                        Label::Later2 => {
                            let Done(output_2) = frame_2.later_2.resume(continuation_2)
                            else {
                                return Suspended;
                            };
                            let cx = frame_2.cx.get();
                            let this = frame_2.this.get();
                            let mut label = frame_2.label.take();
                            let state = frame_2.state.take();
                            let continuation = frame_2.continuation.in_place();
                            let continuation_scope = frame_2.continuation.scope();
                            let future = frame_2.future.get();
                            let poll = frame_2.poll.get();
                            let value = frame_2.value.get();
                            let output = frame_2.output.get();
                            let __frame = frame_2.__frame.get();
                            let __label = frame_2.__label.get();
                            let __state = frame_2.__state.get();
                            let __cx = frame_2.__cx.get();
                            let result = frame_2.result.in_place();
                            let result_scope = frame_2.result.scope();
                            'done: {
                                'done_2: {
                                    let iter = frame_2.iter.get();
                                    label += output_2;
                                    if label > 2 {
                                        break 'done;
                                    }
                                    if iter == 1 {
                                        break 'done_2;
                                    }
                                    (*result).push((*continuation)(iter + label));
                                    frame_2.label.save(label);
                                    frame_2.state.save(state);
                                    continuation_scope.keep();
                                    result_scope.keep();
                                    *label_2 = Label::For;
                                    continue 'resume;
                                };
                                frame_2.label.save(label);
                                frame_2.state.save(state);
                                continuation_scope.keep();
                                result_scope.keep();
                                *label_2 = Label::Loop;
                                continue 'resume;
                            };
                            let sum = this + future + poll + value + output + __frame
                                + __label + __state + __cx;
                            return Done(
                                format!(
                                    "{cx} {state} {label} {result:?} {sum}",
                                    result = *result,
                                ),
                            );
                        }
                    }
                }
            },
            |label_2, frame_2, table| {
                table
                    .function(
                        "subject",
                        ::core::file!(),
                        label_2 as usize,
                        &[
                            ("Start", 7),
                            ("Later", 9),
                            ("Loop", 14),
                            ("For", 15),
                            ("Later2", 16),
                        ],
                    );
                table
                    .variable(
                        "frame",
                        frame_2.frame.show(),
                        &[Live(0..=1), Borrowed(2..=4)],
                    );
                table.variable("cx", frame_2.cx.show(), &[Live(0..=4)]);
                table.variable("this", frame_2.this.show(), &[Live(0..=4)]);
                table.variable("label", frame_2.label.show(), &[Live(1..=4)]);
                table.variable("state", frame_2.state.show(), &[Live(2..=4)]);
                table
                    .variable(
                        "continuation",
                        frame_2.continuation.show(),
                        &[Shared(2..=4)],
                    );
                table.variable("future", frame_2.future.show(), &[Live(2..=4)]);
                table.variable("poll", frame_2.poll.show(), &[Live(2..=4)]);
                table.variable("value", frame_2.value.show(), &[Live(2..=4)]);
                table.variable("output", frame_2.output.show(), &[Live(2..=4)]);
                table.variable("__frame", frame_2.__frame.show(), &[Live(2..=4)]);
                table.variable("__label", frame_2.__label.show(), &[Live(2..=4)]);
                table.variable("__state", frame_2.__state.show(), &[Live(2..=4)]);
                table.variable("__cx", frame_2.__cx.show(), &[Live(2..=4)]);
                table.variable("result", frame_2.result.show(), &[Borrowed(2..=4)]);
                table.variable("iterator", frame_2.iterator.show(), &[Live(3..=4)]);
                table.variable("iter", frame_2.iter.show(), &[Live(4..=4)]);
            },
        )
    }
}

fn main() {
    show(subject(10, "context", 100));
}
